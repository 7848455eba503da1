//! Finding the machines that cannot run because part of their context is absent.

use std::marker::PhantomData;

use bevy_ecs::archetype::{Archetype, ArchetypeId, Archetypes};
use bevy_ecs::component::Components;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use crate::context::Source;
use crate::journal::Journal;
use crate::report::Reason;
use crate::{Failed, MachineComponent};

/// The entities that have the machine, whether or not they have its context.
#[derive(SystemParam)]
pub(crate) struct Owners<'w, 's, M: MachineComponent, C: Source> {
    entities: Query<'w, 's, (Entity, &'static Archetype), With<M>>,
    archetypes: &'w Archetypes,
    components: &'w Components,
    survey: Local<'s, Survey>,
    context: PhantomData<fn(C)>,
}

/// Each archetype is looked at once, so entities that have their context cost nothing.
#[derive(Default)]
struct Survey {
    seen: usize,
    incomplete: Vec<ArchetypeId>,
}

impl<M: MachineComponent, C: Source> Owners<'_, '_, M, C> {
    pub(crate) fn all(&self) -> impl Iterator<Item = Entity> {
        self.entities.iter().map(|(entity, _)| entity)
    }

    /// The failures of those that lack a component of the context.
    pub(crate) fn incomplete(&mut self) -> impl Iterator<Item = Failed<M>> {
        let machine = self.components.component_id::<M>();
        for archetype in self.archetypes.iter().skip(self.survey.seen) {
            if machine.is_some_and(|id| archetype.contains(id)) && C::missing(self.components, archetype).is_some() {
                self.survey.incomplete.push(archetype.id());
            }
        }
        self.survey.seen = self.archetypes.len();
        let entities = self.survey.incomplete.iter().flat_map(|&id| self.archetypes[id].entities());
        entities.filter_map(|entity| self.failure(entity.id()))
    }

    /// The failure of an entity that is known not to match the context. `None` if it is disabled or has no machine.
    pub(crate) fn failure(&self, entity: Entity) -> Option<Failed<M>> {
        let (_, archetype) = self.entities.get(entity).ok()?;
        Some(Failed::lacking(entity, C::missing(self.components, archetype)))
    }
}

/// Why each machine could not run at the last tick.
#[derive(Default)]
pub(crate) struct Stalls(EntityHashMap<Reason>);

impl Stalls {
    /// Takes all of this tick's failures, and reports those that are new.
    pub(crate) fn report<M: MachineComponent>(
        &mut self,
        failures: impl Iterator<Item = Failed<M>>,
        journal: &mut Journal<M>,
    ) {
        let earlier = std::mem::take(&mut self.0);
        for failure in failures {
            self.0.insert(failure.entity, failure.reason());
            if earlier.get(&failure.entity) != Some(&failure.reason()) {
                journal.add_failure(failure);
            }
        }
    }
}
