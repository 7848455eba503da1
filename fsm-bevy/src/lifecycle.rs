//! What happens when an entity gets a machine, and when it loses one.

use bevy_ecs::entity_disabling::DefaultQueryFilters;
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
use crate::inbox::{Due, Letter};
use crate::tick::Agents;
use crate::{Cause, MachineComponent};

type AgentsOrMachines<'w, 's, M, C> =
    ParamSet<'w, 's, (Agents<'static, 'static, M, C>, Query<'static, 'static, &'static M>)>;

/// Gives a machine a stream of its own, since clones of one would all roll alike.
pub(crate) fn welcome<M: MachineComponent>(insert: On<Insert<M>>, mut world: DeferredWorld) {
    if let Some(mut machine) = world.get_mut::<M>(insert.entity) {
        give_own_stream(machine.bypass_change_detection(), Stream::unique());
    }
    world.resource_mut::<Due<M>>().0.push(Letter::Welcome(insert.entity));
}

/// The observer that runs [`dismiss`], for disabled entities too.
pub(crate) fn dismissal<M: MachineComponent, C: Context<M>>(world: &mut World) -> Observer {
    // `Allow` takes a type, and the game's disabling components are known only by id.
    let filters = std::mem::replace(&mut *world.resource_mut(), DefaultQueryFilters::empty());
    let machines = ParamSetBuilder((QueryState::new(world), QueryState::new(world)));
    *world.resource_mut() = filters;
    let state = (machines, ParamBuilder).build_state(world);
    Observer::new(state.build_any_system::<_, On<Discard<M>>, (), _>(dismiss::<M, C>))
}

/// Exits a machine that is being removed, replaced or despawned, while its context is still there.
fn dismiss<M: MachineComponent, C: Context<M>>(
    discard: On<Discard<M>>,
    mut machines: AgentsOrMachines<M, C>,
    Supplies { mut journal, param, .. }: Supplies<M, C>,
) {
    if !machines.p1().get(discard.entity).is_ok_and(M::is_running) {
        return;
    }
    match (machines.p0().get_mut(discard.entity), param) {
        (Ok(mut agent), Ok(mut param)) => {
            make::<M, C, _, _>(Order::Stop, &mut agent, &mut *param, &mut journal);
            // Nobody asked it to stay stopped: if it is inserted again, it starts by itself like a new one.
            agent.1.parts_mut().0.words_mut()[ROOT_CURSOR] = 0;
        }
        (Err(_), _) => journal.fail(discard.entity, Cause::MissingComponent),
        (_, Err(_)) => journal.fail(discard.entity, Cause::MissingParam),
    }
}
