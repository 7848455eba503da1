//! Holding reports back from observers until the handlers' commands have been applied.
//!
//! Those commands may despawn an entity, whose exits must be heard after what its machine did before.

use std::marker::PhantomData;
use std::mem::take;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::observer::ObservedBy;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{
    Deferred, StaticSystemParam, SystemBuffer, SystemMeta, SystemParam, SystemParamValidationError,
};
use bevy_ecs::world::DeferredWorld;

use crate::MachineComponent;
use crate::context::Source;
use crate::journal::Journal;

/// What handlers need besides their entity. Bevy applies the fields' buffers in this order.
#[derive(SystemParam)]
pub(crate) struct Supplies<'w, 's, M: MachineComponent, C: Source> {
    pub(crate) journal: Deferred<'s, Journal<M>>,
    /// Without the `Result`, Bevy would panic or skip the system, and no entity would be named.
    pub(crate) param: Result<StaticSystemParam<'w, 's, <C as Source>::Param>, SystemParamValidationError>,
    _release: Deferred<'s, Release<M>>,
}

/// The reports that observers have yet to hear.
#[derive(Resource)]
pub(crate) struct Backlog<M: MachineComponent> {
    /// How many runs of handlers are having their commands applied, one within another.
    holds: usize,
    reports: Journal<M>,
    /// Earlier reports, split up so that a crowd which despawns itself is not searched once for each member.
    by_entity: EntityHashMap<Journal<M>>,
}

impl<M: MachineComponent> Default for Backlog<M> {
    fn default() -> Self {
        Self { holds: 0, reports: Journal::default(), by_entity: EntityHashMap::new() }
    }
}

fn hold<M: MachineComponent>(journal: &mut Journal<M>, world: &mut World) {
    journal.write(world);
    let mut backlog = world.resource_mut::<Backlog<M>>();
    backlog.holds += 1;
    backlog.reports.append(journal);
}

fn release<M: MachineComponent>(world: &mut World) {
    let mut backlog = world.resource_mut::<Backlog<M>>();
    backlog.holds -= 1;
    if backlog.holds > 0 {
        return;
    }
    let mut earlier = Vec::from_iter(take(&mut backlog.by_entity));
    let mut reports = take(&mut backlog.reports);
    earlier.sort_by_key(|(entity, _)| entity.index_u32());
    earlier.iter_mut().for_each(|(_, reports)| reports.trigger(world));
    reports.trigger(world);
    // It is empty now, and keeps its capacity.
    world.resource_mut::<Backlog<M>>().reports = reports;
    world.flush();
}

/// An entity's own observers are despawned just after it, so they cannot wait for the release.
pub(crate) fn release_entity<M: MachineComponent>(
    remove: On<Remove<ObservedBy>>,
    backlog: Res<Backlog<M>>,
    mut commands: Commands,
) {
    let entity = remove.entity;
    if backlog.holds == 0 || remove.trigger().new_archetype.is_some() {
        return;
    }
    commands.queue(move |world: &mut World| {
        let backlog = world.resource_mut::<Backlog<M>>().into_inner();
        backlog.reports.split_into(&mut backlog.by_entity);
        if let Some(mut reports) = backlog.by_entity.remove(&entity) {
            reports.trigger(world);
        }
    });
}

impl<M: MachineComponent> SystemBuffer for Journal<M> {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        hold(self, world);
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let mut journal = take(self);
        world.commands().queue(move |world: &mut World| hold(&mut journal, world));
    }
}

/// Ends the hold that a journal began.
struct Release<M>(PhantomData<M>);

impl<M> Default for Release<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: MachineComponent> SystemBuffer for Release<M> {
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        release::<M>(world);
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        world.commands().queue(release::<M>);
    }
}
