//! One agent's part in a call on its crowd, and what can go wrong in it.

use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::AgentId;
use crate::by_state::cursor;
use crate::engine::{Unobserved, Watch, call};
use crate::{Drive, Error, Machine, Outcome};

/// One agent's tick, which lacks only its context.
// A pair of scalars: where `cursor` is a constant, the optimiser then sees how little is left of the closure that
// takes this, and inlines it.
pub struct Tick<'a, 'b, M, O: ?Sized = Unobserved> {
    pub(super) seat: &'a mut Seat<'b, M, O>,
    /// The root's cursor.
    pub(super) cursor: u16,
}

/// An event for one agent, which lacks only its context.
pub struct Delivery<'a, M: Machine, O: ?Sized = Unobserved> {
    pub(super) seat: Seat<'a, M, O>,
    pub(super) event: M::Event,
}

pub(super) struct Seat<'a, M, O: ?Sized> {
    pub machine: &'a mut M,
    pub id: &'a AgentId,
    pub dt: Duration,
    pub observer: &'a mut O,
}

/// Shows that a [`Tick`] or [`Delivery`] was run. Return it to the crowd.
#[must_use = "return this from the closure"]
pub struct Ran<T = ()>(pub(super) Result<T, Error>);

impl<M, O: Watch + ?Sized> Seat<'_, M, O> {
    #[inline(always)]
    fn announce(&mut self) {
        if O::IS_ACTIVE
            && let Some(observer) = self.observer.observer()
        {
            observer.agent(self.id.to_bits());
        }
    }
}

macro_rules! queries {
    () => {
        /// Whose turn it is.
        #[inline(always)]
        pub fn id(&self) -> AgentId {
            *self.seat.id
        }

        /// The agent's machine, before the call.
        #[inline(always)]
        pub fn machine(&self) -> &M {
            self.seat.machine
        }
    };
}

impl<M: Machine, O: Watch + ?Sized> Tick<'_, '_, M, O> {
    queries!();

    /// Ticks the agent. `context` is the tuple of the machine's parameters, such as `(npc, &world)` or `(npc,)`.
    #[inline(always)]
    pub fn run<C>(self, context: C) -> Ran
    where
        M: Drive<C>,
    {
        self.seat.announce();
        let Seat { machine, dt, observer, .. } = self.seat;
        let machine = &mut **machine;
        // This shows the optimiser which state's code is needed.
        assert!(cursor(machine) == self.cursor);
        Ran(call::process(machine, *dt, context, *observer))
    }
}

impl<M: Machine, O: Watch + ?Sized> Delivery<'_, M, O> {
    queries!();

    /// Sends the agent the event. `context` is the tuple of the machine's parameters.
    #[inline(always)]
    pub fn run<C>(mut self, context: C) -> Ran<Outcome>
    where
        M: Drive<C>,
    {
        self.seat.announce();
        Ran(call::send(self.seat.machine, self.event, context, self.seat.observer))
    }
}

/// The errors of the agents that had one in a call on a crowd, in order of id. All other agents had their turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Faults(Vec<(AgentId, Error)>);

impl Faults {
    pub(super) fn result(mut faults: Vec<(AgentId, Error)>) -> Result<(), Self> {
        faults.sort_unstable_by_key(|fault| fault.0);
        if faults.is_empty() { Ok(()) } else { Err(Self(faults)) }
    }
}

impl core::ops::Deref for Faults {
    type Target = [(AgentId, Error)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl IntoIterator for Faults {
    type Item = (AgentId, Error);
    type IntoIter = alloc::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, error) = &self[0];
        write!(formatter, "agent {id}: {error}")?;
        if self.len() > 1 { write!(formatter, " (the first of {} agents with an error)", self.len()) } else { Ok(()) }
    }
}

impl core::error::Error for Faults {}
