//! What machines did while a system ran, and telling the world of it.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use fsm_runtime::__private::Change;
use log::Level;

use crate::panic::{Payload, catch, hand_to_bevy, to_error};
use crate::{Cause, Entered, Exited, Failed, MachineComponent, Paused, Resumed};

pub(crate) struct Journal<M: MachineComponent> {
    changes: Vec<(Entity, Change, M::State)>,
    failures: Vec<Failed<M>>,
    panics: Vec<BevyError>,
}

impl<M: MachineComponent> Default for Journal<M> {
    fn default() -> Self {
        Self { changes: Vec::new(), failures: Vec::new(), panics: Vec::new() }
    }
}

impl<M: MachineComponent> Journal<M> {
    #[cold]
    #[inline(never)]
    pub(crate) fn note(&mut self, entity: Entity, change: Change, state: M::State) {
        self.changes.push((entity, change, state));
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn fail(&mut self, entity: Entity, cause: Cause) {
        self.add_failure(Failed::new(entity, cause));
    }

    pub(crate) fn add_failure(&mut self, failure: Failed<M>) {
        self.failures.push(failure);
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn panic(&mut self, entity: Entity, payload: Payload) {
        self.fail(entity, Cause::Panicked);
        self.panics.push(to_error(&format!("`{}`", M::CHART.name()), entity, payload));
    }

    pub(crate) fn append(&mut self, other: &mut Self) {
        self.changes.append(&mut other.changes);
        self.failures.append(&mut other.failures);
        self.panics.append(&mut other.panics);
    }

    /// Makes the order independent of which thread finished first.
    pub(crate) fn sort_by_entity(&mut self) {
        self.changes.sort_by_key(|change| change.0.index_u32());
        self.failures.sort_by_key(|failure| failure.entity.index_u32());
    }

    /// Moves each report to the journal of its entity.
    pub(crate) fn split_into(&mut self, journals: &mut EntityHashMap<Self>) {
        self.changes.drain(..).for_each(|change| journals.entry(change.0).or_default().changes.push(change));
        self.failures.drain(..).for_each(|failure| journals.entry(failure.entity).or_default().failures.push(failure));
    }

    /// Writes the messages and the log.
    pub(crate) fn write(&self, world: &mut World) {
        self.write_kind(world, Change::Enter, |entity, state| Entered::<M> { entity, state });
        self.write_kind(world, Change::Exit, |entity, state| Exited::<M> { entity, state });
        self.write_kind(world, Change::Pause, |entity, state| Paused::<M> { entity, state });
        self.write_kind(world, Change::Resume, |entity, state| Resumed::<M> { entity, state });
        let mut last_reason = None;
        for &failure in &self.failures {
            let is_repeated = last_reason.replace(failure.reason()) == Some(failure.reason());
            let level = match failure.cause {
                Cause::NoMachine => Level::Debug,
                // One missing thing fails a whole crowd, and needs only one error.
                Cause::MissingComponent | Cause::MissingParam | Cause::MissingTime if is_repeated => Level::Debug,
                _ => Level::Error,
            };
            log::log!(target: "fsm", level, "{failure}");
            world.write_message(failure);
        }
    }

    fn write_kind<R: Message>(&self, world: &mut World, kind: Change, report: impl Fn(Entity, M::State) -> R) {
        let mut changes = self.changes.iter().filter(|change| change.1 == kind).peekable();
        if changes.peek().is_some() {
            world.write_message_batch(changes.map(|&(entity, _, state)| report(entity, state)));
        }
    }

    /// Empties the journal by running the observers, and then Bevy's error handler. Their commands are left in the world's queue.
    pub(crate) fn trigger(&mut self, world: &mut World) {
        let keys = [
            world.event_key::<Entered<M>>(),
            world.event_key::<Exited<M>>(),
            world.event_key::<Paused<M>>(),
            world.event_key::<Resumed<M>>(),
        ];
        // An event has no key until something observes it.
        if keys.iter().all(Option::is_none) {
            self.changes.clear();
        }
        for (entity, change, state) in self.changes.drain(..) {
            match change {
                Change::Enter => trigger::<M, _>(Entered::<M> { entity, state }, world),
                Change::Exit => trigger::<M, _>(Exited::<M> { entity, state }, world),
                Change::Pause => trigger::<M, _>(Paused::<M> { entity, state }, world),
                Change::Resume => trigger::<M, _>(Resumed::<M> { entity, state }, world),
            }
        }
        self.failures.drain(..).for_each(|failure| trigger::<M, _>(failure, world));
        self.panics.drain(..).for_each(|error| hand_to_bevy::<M>(error, world));
    }
}

/// An observer that panics must not take the remaining reports with it.
fn trigger<'a, M: MachineComponent, R: EntityEvent<Trigger<'a>: Default>>(report: R, world: &mut World) {
    let entity = report.event_target();
    if let Err(payload) = catch(|| world.trigger(report)) {
        hand_to_bevy::<M>(to_error(&format!("an observer of `{}`", M::CHART.name()), entity, payload), world);
    }
}
