//! What machines did while a system ran, kept until the world can be told.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemBuffer, SystemMeta};
use bevy_ecs::world::DeferredWorld;
use fsm_runtime::__private::Change;
use log::Level;

use crate::{Cause, Entered, Exited, Failed, MachineComponent, Paused, Resumed};

/// It is published when the system's commands are applied.
pub(crate) struct Journal<M: MachineComponent> {
    changes: Vec<(Entity, Change, M::State)>,
    failures: Vec<Failed<M>>,
}

impl<M: MachineComponent> Default for Journal<M> {
    fn default() -> Self {
        Self { changes: Vec::new(), failures: Vec::new() }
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
        self.failures.push(Failed { entity, cause, machine: PhantomData });
    }

    pub(crate) fn append(&mut self, other: &mut Self) {
        self.changes.append(&mut other.changes);
        self.failures.append(&mut other.failures);
    }

    /// Makes the order independent of which thread finished first.
    pub(crate) fn sort_by_entity(&mut self) {
        self.changes.sort_by_key(|change| change.0.index_u32());
        self.failures.sort_by_key(|failure| failure.entity.index_u32());
    }

    fn publish(&mut self, world: &mut World) {
        // Every message is written before any observer can despawn an entity, which would write later ones.
        let is_observed = [
            self.write(world, Change::Enter, |entity, state| Entered::<M> { entity, state }),
            self.write(world, Change::Exit, |entity, state| Exited::<M> { entity, state }),
            self.write(world, Change::Pause, |entity, state| Paused::<M> { entity, state }),
            self.write(world, Change::Resume, |entity, state| Resumed::<M> { entity, state }),
        ];
        if is_observed.contains(&true) {
            self.trigger(world);
        }
        self.changes.clear();
        for failure in self.failures.drain(..) {
            let level = if failure.cause == Cause::NoMachine { Level::Debug } else { Level::Error };
            log::log!(target: "fsm", level, "{failure}");
            world.write_message(failure);
            world.trigger(failure);
        }
    }

    /// Writes the messages of one kind, and says whether anything has ever observed that kind.
    fn write<R: Message + Event>(
        &self,
        world: &mut World,
        kind: Change,
        report: impl Fn(Entity, M::State) -> R,
    ) -> bool {
        let mut changes = self.changes.iter().filter(|change| change.1 == kind).peekable();
        if changes.peek().is_none() {
            return false;
        }
        world.write_message_batch(changes.map(|&(entity, _, state)| report(entity, state)));
        world.event_key::<R>().is_some()
    }

    fn trigger(&self, world: &mut World) {
        for &(entity, change, state) in &self.changes {
            match change {
                Change::Enter => world.trigger(Entered::<M> { entity, state }),
                Change::Exit => world.trigger(Exited::<M> { entity, state }),
                Change::Pause => world.trigger(Paused::<M> { entity, state }),
                Change::Resume => world.trigger(Resumed::<M> { entity, state }),
            }
        }
    }
}

impl<M: MachineComponent> SystemBuffer for Journal<M> {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        self.publish(world);
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let mut journal = std::mem::take(self);
        world.commands().queue(move |world: &mut World| journal.publish(world));
    }
}
