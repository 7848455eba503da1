//! What happens when an entity gets a machine, and when it loses one.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::{Deferred, StaticSystemParam};
use bevy_ecs::world::DeferredWorld;
use fsm_runtime::Stream;

use crate::call::{Order, make};
use crate::context::Context;
use crate::inbox::Letter;
use crate::journal::Journal;
use crate::tick::Agents;
use crate::{Cause, Inbox, MachineComponent};

type AgentsOrMachines<'w, 's, M, C> = ParamSet<
    'w,
    's,
    (Agents<'static, 'static, M, C, Allow<Disabled>>, Query<'static, 'static, &'static M, Allow<Disabled>>),
>;

/// Gives a machine a stream of its own, since clones of one would all roll alike.
pub(crate) fn welcome<M: MachineComponent>(insert: On<Insert<M>>, mut world: DeferredWorld) {
    if let Some(mut machine) = world.get_mut::<M>(insert.entity).filter(|machine| !machine.is_seeded()) {
        machine.set_stream(Stream::unique());
    }
    world.resource_mut::<Inbox<M>>().0.push(Letter::Welcome(insert.entity));
}

/// Stops a machine that is being removed, replaced or despawned, while its context is still there.
pub(crate) fn dismiss<M: MachineComponent, C: Context<M>>(
    discard: On<Discard<M>>,
    mut journal: Deferred<Journal<M>>,
    mut machines: AgentsOrMachines<M, C>,
    mut param: StaticSystemParam<C::Param>,
) {
    if !machines.p1().get(discard.entity).is_ok_and(M::is_running) {
        return;
    }
    match machines.p0().get_mut(discard.entity) {
        Ok(mut agent) => make::<M, C, _, _>(Order::Stop, &mut agent, &mut *param, &mut journal),
        Err(_) => journal.fail(discard.entity, Cause::MissingComponent),
    }
}
