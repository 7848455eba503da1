//! Adding a machine to an app.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::{ScheduleSystem, SystemParamItem};

use crate::context::{Context, ParallelContext};
use crate::inbox::{Due, collect};
use crate::lifecycle::{dismiss, welcome};
use crate::tick::{deliver, tick, tick_in_parallel};
use crate::{Entered, Exited, Failed, Inbox, MachineComponent, Paused, Resumed};

/// Runs every entity's machine `M`. The tuple `C` says where its parameters come from: see [`context`](crate::context).
///
/// Add it before spawning any. It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` have.
pub struct MachinePlugin<M, C> {
    schedule: InternedScheduleLabel,
    tick: fn() -> ScheduleConfigs<ScheduleSystem>,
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
        Self { schedule: schedule.intern(), tick: || tick::<M, C>.into_configs(), types: PhantomData }
    }

    /// Spreads each tick over Bevy's compute threads. It compiles only if they can share the context.
    #[must_use]
    pub fn parallel(self) -> Self
    where
        M: MachineComponent,
        C: ParallelContext<M>,
        for<'w, 's> SystemParamItem<'w, 's, C::Param>: Sync,
    {
        Self { tick: || tick_in_parallel::<M, C>.into_configs(), ..self }
    }
}

impl<M: MachineComponent, C: Context<M>> Plugin for MachinePlugin<M, C> {
    fn build(&self, app: &mut App) {
        let systems = (collect::<M>, deliver::<M, C>, (self.tick)()).chain();
        app.insert_resource(Inbox::<M>(Vec::new()))
            .insert_resource(Due::<M>(Vec::new()))
            .add_message::<Entered<M>>()
            .add_message::<Exited<M>>()
            .add_message::<Paused<M>>()
            .add_message::<Resumed<M>>()
            .add_message::<Failed<M>>()
            .add_observer(welcome::<M>)
            .add_observer(dismiss::<M, C>)
            .add_systems(self.schedule, systems.in_set(MachineSystems::of::<M>()));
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
