//! Adding a machine to an app.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::{ScheduleSystem, SystemParamItem};

use crate::backlog::{Backlog, release_entity};
use crate::context::{Context, ParallelContext};
use crate::inbox::Due;
use crate::lifecycle::{dismissal, welcome};
use crate::moving::follow_moves;
use crate::systems::systems;
use crate::tick::{tick, tick_in_parallel};
use crate::{Entered, Exited, Failed, Inbox, MachineComponent, Paused, Resumed};

/// Runs every entity's machine `M`. The tuple `C` says where its parameters come from: see [`context`](crate::context).
///
/// Add it before spawning any. It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` have.
pub struct MachinePlugin<M, C> {
    schedule: InternedScheduleLabel,
    systems: fn() -> ScheduleConfigs<ScheduleSystem>,
    types: PhantomData<fn(M, C)>,
}

// With the bounds on the methods, a context that does not fit gets our message rather than "no such function".
impl<M, C> MachinePlugin<M, C> {
    /// Ticks each time that `schedule` runs, by the `Time` that it sees: `FixedUpdate` gives fixed steps.
    pub fn new(schedule: impl ScheduleLabel) -> Self
    where
        M: MachineComponent,
        C: Context<M>,
    {
        Self { schedule: schedule.intern(), systems: || systems::<M, C>(tick::<M, C>), types: PhantomData }
    }

    /// Spreads each tick over Bevy's compute threads. It compiles only if they can share the context.
    #[must_use]
    pub fn parallel(self) -> Self
    where
        M: MachineComponent,
        C: ParallelContext<M> + Context<M>,
        for<'w, 's> SystemParamItem<'w, 's, C::Param>: Sync,
    {
        Self { systems: || systems::<M, C>(tick_in_parallel::<M, C>), ..self }
    }
}

impl<M: MachineComponent, C: Context<M>> Plugin for MachinePlugin<M, C> {
    fn build(&self, app: &mut App) {
        app.insert_resource(Inbox::<M>(Vec::new()))
            .insert_resource(Due::<M>(Vec::new()))
            .init_resource::<Backlog<M>>()
            .add_message::<Entered<M>>()
            .add_message::<Exited<M>>()
            .add_message::<Paused<M>>()
            .add_message::<Resumed<M>>()
            .add_message::<Failed<M>>()
            .add_observer(welcome::<M>)
            .add_observer(release_entity::<M>)
            .add_systems(self.schedule, (self.systems)().in_set(MachineSystems::of::<M>()));
        let dismissal = dismissal::<M, C>(app.world_mut());
        app.world_mut().spawn(dismissal);
        follow_moves::<M>(app);
    }

    /// The same for every context, so that Bevy refuses a second plugin that would tick `M` again.
    fn name(&self) -> &str {
        std::any::type_name::<MachinePlugin<M, ()>>()
    }
}

/// The systems that deliver one machine type's events and tick it, to order others by or to put a run condition on.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MachineSystems(TypeId, &'static str);

impl MachineSystems {
    /// Those of `M`.
    pub fn of<M: MachineComponent>() -> Self {
        Self(TypeId::of::<M>(), M::CHART.name())
    }
}
