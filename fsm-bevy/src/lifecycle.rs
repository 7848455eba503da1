//! What happens when an entity gets a machine, and when it loses one.

use std::marker::PhantomData;

use bevy_ecs::archetype::Archetype;
use bevy_ecs::component::Components;
use bevy_ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{ParamBuilder, ParamSetBuilder};
use bevy_ecs::world::DeferredWorld;
use fsm_runtime::__private::layout::ROOT_CURSOR;
use fsm_runtime::__private::{Memory, give_own_stream};
use fsm_runtime::Stream;

use crate::backlog::Supplies;
use crate::call::{Order, make};
use crate::context::Context;
use crate::tick::Agents;
use crate::{Cause, Failed, MachineComponent};

type AgentsOrMachines<'w, 's, M, C> =
    ParamSet<'w, 's, (Agents<'static, 'static, M, C>, Query<'static, 'static, (&'static M, &'static Archetype)>)>;

/// Gives a machine a stream of its own, since clones of one would all roll alike.
pub(crate) fn welcome<M: MachineComponent>(insert: On<Insert<M>>, mut world: DeferredWorld) {
    if let Some(mut machine) = world.get_mut::<M>(insert.entity) {
        give_own_stream(machine.bypass_change_detection(), Stream::unique());
    }
}

/// Has a machine exit when its entity loses it.
///
/// A `Param` may be built from resources that are not there yet, so its observer waits until Bevy builds the systems.
pub(crate) fn dismiss_on_discard<M: MachineComponent, C: Context<M>>(world: &mut World) {
    if C::MAY_KEEP_STATE {
        let stand_in = world.add_observer(report_early_discard::<M>).id();
        world.insert_resource(StandIn::<M>(stand_in, PhantomData));
    } else {
        spawn_dismissal::<M, C>(world);
    }
}

/// The observer that is there until [`LateDismissal`] replaces it.
#[derive(Resource)]
struct StandIn<M: MachineComponent>(Entity, PhantomData<M>);

/// As a system's `Local`, spawns the observer when that system is built.
pub(crate) struct LateDismissal<M, C>(PhantomData<fn(M, C)>);

impl<M: MachineComponent, C: Context<M>> FromWorld for LateDismissal<M, C> {
    fn from_world(world: &mut World) -> Self {
        if let Some(StandIn::<M>(stand_in, _)) = world.remove_resource() {
            world.despawn(stand_in);
            spawn_dismissal::<M, C>(world);
        }
        Self(PhantomData)
    }
}

/// A machine can be running this early only if it was loaded, cloned or started by hand.
fn report_early_discard<M: MachineComponent>(
    discard: On<Discard<M>>,
    machines: Query<&M, Allow<Disabled>>,
    Supplies { mut journal, .. }: Supplies<M, ()>,
) {
    if machines.get(discard.entity).is_ok_and(M::is_running) {
        journal.fail(discard.entity, Cause::MissingParam);
    }
}

/// Spawns the observer that runs [`dismiss`], for disabled entities too.
fn spawn_dismissal<M: MachineComponent, C: Context<M>>(world: &mut World) {
    // `Allow` takes a type, and the game's disabling components are known only by id.
    let filters = std::mem::replace(&mut *world.resource_mut(), DefaultQueryFilters::empty());
    let machines = ParamSetBuilder((QueryState::new(world), QueryState::new(world)));
    *world.resource_mut() = filters;
    let state = (machines, ParamBuilder, ParamBuilder).build_state(world);
    world.spawn(Observer::new(state.build_any_system::<_, On<Discard<M>>, (), _>(dismiss::<M, C>)));
}

/// Exits a machine that is being removed, replaced or despawned, while its context is still there.
fn dismiss<M: MachineComponent, C: Context<M>>(
    discard: On<Discard<M>>,
    mut machines: AgentsOrMachines<M, C>,
    components: &Components,
    Supplies { mut journal, param, .. }: Supplies<M, C>,
) {
    let missing = match machines.p1().get(discard.entity) {
        Ok((machine, archetype)) if machine.is_running() => C::missing(components, archetype),
        _ => return,
    };
    match (machines.p0().get_mut(discard.entity), param) {
        (Ok((entity, mut machine, mut data)), Ok(mut param)) => {
            make::<M, C, _, _>(Order::Stop, entity, &mut machine, &mut data, &mut *param, &mut journal);
            // Nobody asked it to stay stopped: if it is inserted again, it starts by itself like a new one.
            // One whose `OnExit` panicked is still running, in the states that it has left to exit.
            if !machine.is_running() {
                machine.parts_mut().0.words_mut()[ROOT_CURSOR] = 0;
            }
        }
        (Err(_), _) => journal.add_failure(Failed::lacking(discard.entity, missing)),
        (_, Err(_)) => journal.fail(discard.entity, Cause::MissingParam),
    }
}
