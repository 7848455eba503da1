//! Adding a machine to an app.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::{ScheduleSystem, SystemParamItem};

use crate::backlog::{Backlog, release_entity};
use crate::clock::{Clock, is_fixed};
use crate::context::{Context, ParallelContext};
use crate::inbox::Due;
use crate::lifecycle::{dismiss_on_discard, welcome};
use crate::moving::follow_moves;
use crate::systems::systems;
use crate::tick::{tick, tick_in_parallel};
use crate::{Entered, Exited, Failed, Inbox, MachineComponent, Paused, Resumed};

/// Runs every entity's machine `M`. The tuple `C` says where its parameters come from: see [`context`](crate::context).
///
/// Add it before spawning any. It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` have.
pub struct MachinePlugin<M, C> {
    schedule: InternedScheduleLabel,
    clock: Clock,
    systems: fn(Clock) -> ScheduleConfigs<ScheduleSystem>,
    types: PhantomData<fn(M, C)>,
}

// With the bounds on the methods, a context that does not fit gets our message rather than "no such function".
impl<M, C> MachinePlugin<M, C> {
    /// Ticks each time that `schedule` runs, by the `Time` that it sees: `FixedUpdate` gives fixed steps.
    /// There are no ticks while virtual time is paused.
    pub fn new(schedule: impl ScheduleLabel) -> Self
    where
        M: MachineComponent,
        C: Context<M>,
    {
        Self {
            schedule: schedule.intern(),
            clock: Clock::Game,
            systems: |clock| systems::<M, C>(tick::<M, C>, clock),
            types: PhantomData,
        }
    }

    /// Spreads each tick over Bevy's compute threads. It compiles only if they can share the context.
    #[must_use]
    pub fn parallel(self) -> Self
    where
        M: MachineComponent,
        C: ParallelContext<M> + Context<M>,
        for<'w, 's> SystemParamItem<'w, 's, C::Param>: Sync,
    {
        Self { systems: |clock| systems::<M, C>(tick_in_parallel::<M, C>, clock), ..self }
    }

    /// Ticks by `Time<Real>`, which goes on while the game is paused or slowed, as a menu needs.
    ///
    /// A fixed schedule does not run in real time. There, this logs an error and the steps stay fixed.
    #[must_use]
    pub fn real_time(self) -> Self {
        Self { clock: Clock::Real, ..self }
    }
}

impl<M: MachineComponent, C: Context<M>> Plugin for MachinePlugin<M, C> {
    fn build(&self, app: &mut App) {
        let name = M::CHART.name();
        // Bevy refuses the same plugin twice in this way, but takes one with another context for a different plugin.
        assert!(!app.world().contains_resource::<Due<M>>(), "`{name}` has a `MachinePlugin` already");
        let mut clock = self.clock;
        if clock == Clock::Real && is_fixed(self.schedule) {
            log::error!(target: "fsm", "`{name}` cannot use `real_time` in `{:?}`; run it in `Update`", self.schedule);
            clock = Clock::Game;
        }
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
            .add_systems(self.schedule, (self.systems)(clock).in_set(MachineSystems::of::<M>()));
        dismiss_on_discard::<M, C>(app.world_mut());
        follow_moves::<M>(app);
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
