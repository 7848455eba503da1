//! One call on one entity's machine, with its changes written down.

use std::time::Duration;

use bevy_ecs::prelude::*;
use fsm_runtime::__private::{Change, Watch, call};
use fsm_runtime::chart::Id;
use fsm_runtime::{Drive, Error, Observer, StateEnum};

use crate::context::Fits;
use crate::journal::Journal;
use crate::panic::catch;
use crate::{Cause, MachineComponent};

/// Something to do with a machine, whatever its context.
pub trait Call<M: MachineComponent> {
    fn make<C>(self, machine: &mut M, context: C, scribe: &mut Scribe<'_, M>) -> Result<(), Error>
    where
        M: Drive<C>;
}

/// A tick.
impl<M: MachineComponent> Call<M> for Duration {
    #[inline(always)]
    fn make<C>(self, machine: &mut M, context: C, scribe: &mut Scribe<'_, M>) -> Result<(), Error>
    where
        M: Drive<C>,
    {
        call::process(machine, self, context, scribe)
    }
}

/// Any call but a tick.
pub(crate) enum Order<M: MachineComponent> {
    Send(M::Event),
    SetState(M::State),
    Start,
    Reset,
    Stop,
}

impl<M: MachineComponent> Call<M> for Order<M> {
    fn make<C>(self, machine: &mut M, context: C, scribe: &mut Scribe<'_, M>) -> Result<(), Error>
    where
        M: Drive<C>,
    {
        match self {
            Self::Send(event) => call::send(machine, event, context, scribe).map(drop),
            Self::SetState(state) => call::set_state(machine, state, context, scribe),
            Self::Start => call::start(machine, context, scribe),
            Self::Reset => call::reset(machine, context, scribe),
            Self::Stop => {
                call::stop(machine, context, scribe);
                Ok(())
            }
        }
    }
}

/// Writes the changes of one call in the journal.
pub struct Scribe<'a, M: MachineComponent> {
    entity: Entity,
    /// Absent only while it is lent to a copy.
    journal: Option<&'a mut Journal<M>>,
    /// How many sub-machines deep the call is.
    depth: i8,
    has_changed: bool,
}

impl<M: MachineComponent> Watch for Scribe<'_, M> {
    const IS_ACTIVE: bool = false;

    fn observer(&mut self) -> Option<&mut dyn Observer> {
        None
    }

    #[inline(always)]
    fn note(&mut self, change: Change, state: Id) {
        self.has_changed = true;
        if let (0, Some(state), Some(journal)) = (self.depth, M::State::from_id(state), &mut self.journal) {
            journal.note(self.entity, change, state);
        }
    }

    #[inline(always)]
    fn nest(&mut self, levels: i8) {
        self.depth += levels;
    }

    #[inline(always)]
    fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = Self { journal: self.journal.take(), ..*self };
        let result = work(&mut copy);
        (self.journal, self.has_changed) = (copy.journal, copy.has_changed);
        result
    }
}

/// Makes a call, and marks the machine as changed only if its active states did, or may have before a panic.
#[inline(always)]
pub(crate) fn make<M: MachineComponent, C: Fits<M, D, P>, D, P>(
    call: impl Call<M>,
    entity: Entity,
    machine: &mut Mut<M>,
    data: D,
    param: P,
    journal: &mut Journal<M>,
) {
    let outcome = catch(
        #[inline(always)]
        || make_unmarked::<M, C, _, _>(call, entity, machine.bypass_change_detection(), data, param, journal),
    );
    match outcome {
        Ok(false) => return,
        Ok(true) => {}
        Err(payload) => journal.panic(entity, payload),
    }
    machine.set_changed();
}

/// Makes a call, and says whether the active states changed.
#[inline(always)]
pub(crate) fn make_unmarked<M: MachineComponent, C: Fits<M, D, P>, D, P>(
    call: impl Call<M>,
    entity: Entity,
    machine: &mut M,
    data: D,
    param: P,
    journal: &mut Journal<M>,
) -> bool {
    let mut scribe = Scribe { entity, journal: Some(&mut *journal), depth: 0, has_changed: false };
    let result = C::make(call, machine, data, param, &mut scribe);
    let has_changed = scribe.has_changed;
    if let Err(error) = result {
        journal.fail(entity, Cause::Machine(error));
    }
    has_changed
}
