//! Making `move_components` move the machine that has exited.
//!
//! Bevy clones a `Clone` component first and removes the original afterwards, so the copy would be in states whose
//! `OnExit` has run. A plugin cannot change how `M` is cloned, but it can have `M` require a component that sees the move.

use std::marker::PhantomData;

use bevy_app::App;
use bevy_ecs::component::{ComponentCloneBehavior, Immutable, StorageType};
use bevy_ecs::entity::{ComponentCloneCtx, SourceComponent};
use bevy_ecs::lifecycle::{ComponentHook, HookContext};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use crate::MachineComponent;

/// Goes wherever the machine goes.
struct Escort<M>(PhantomData<M>);

impl<M: MachineComponent> Component for Escort<M> {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Immutable;

    fn clone_behavior() -> ComponentCloneBehavior {
        ComponentCloneBehavior::Custom(set_out::<M>)
    }

    fn on_discard() -> Option<ComponentHook> {
        Some(pick_up::<M>)
    }

    fn on_insert() -> Option<ComponentHook> {
        Some(put_down::<M>)
    }
}

/// The moves of running machines that are under way. An `OnExit`'s commands may make one within another.
#[derive(Resource)]
struct Moves<M: MachineComponent>(Vec<Move<M>>);

struct Move<M> {
    source: Entity,
    target: Entity,
    exited: Option<M>,
}

pub(crate) fn follow_moves<M: MachineComponent>(app: &mut App) {
    app.insert_resource(Moves::<M>(Vec::new())).add_observer(send_away::<M>);
    if app.world_mut().try_register_required_components_with::<M, _>(|| Escort::<M>(PhantomData)).is_err() {
        log::warn!(target: "fsm", "`{}` was spawned before its `MachinePlugin` was added", M::CHART.name());
    }
}

fn set_out<M: MachineComponent>(_: &SourceComponent, clone: &mut ComponentCloneCtx) {
    // A clone gets an escort only if it gets the machine, which requires one.
    if clone.moving() {
        clone.write_target_component(Escort::<M>(PhantomData));
        let (source, target) = (clone.source(), clone.target());
        clone.queue_deferred(move |world, _| {
            if world.get::<M>(source).is_some_and(M::is_running) {
                world.resource_mut::<Moves<M>>().0.push(Move { source, target, exited: None });
            }
        });
    }
}

/// `Discard` hooks run after the observer that exits the machine.
fn pick_up<M: MachineComponent>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(index) = world.resource::<Moves<M>>().0.iter().position(|each| each.source == entity)
        && let Some(mut machine) = world.get_mut::<M>(entity).filter(|machine| !machine.is_running())
    {
        let exited = std::mem::take(&mut *machine);
        world.resource_mut::<Moves<M>>().0[index].exited = Some(exited);
    }
}

/// `Insert` hooks run before any observer sees the copy.
fn put_down<M: MachineComponent>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(index) = world.resource::<Moves<M>>().0.iter().position(|each| each.target == entity)
        && let Some(exited) = world.resource_mut::<Moves<M>>().0.remove(index).exited
        && let Some(mut copy) = world.get_mut::<M>(entity)
    {
        *copy = exited;
    }
}

/// Bevy leaves a required component behind, and does not move one to an entity that has it.
fn send_away<M: MachineComponent>(remove: On<Remove<M>>, mut commands: Commands) {
    if remove.trigger().new_archetype.is_some() {
        commands.entity(remove.entity).queue_silenced(|mut entity: EntityWorldMut| {
            if !entity.contains::<M>() {
                entity.remove::<Escort<M>>();
            }
        });
    }
}
