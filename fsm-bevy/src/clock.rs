//! Where a tick's `dt` comes from.

use std::time::Duration;

use bevy_app::{FixedFirst, FixedLast, FixedMain, FixedPostUpdate, FixedPreUpdate, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::SystemParam;
use bevy_time::{Real, Time, Virtual};

use crate::Cause;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Clock {
    /// The `Time` that the schedule sees: virtual or fixed.
    Game,
    Real,
}

#[derive(SystemParam)]
pub(crate) struct Clocks<'w> {
    game: Option<Res<'w, Time>>,
    virtual_time: Option<Res<'w, Time<Virtual>>>,
    real: Option<Res<'w, Time<Real>>>,
}

impl Clocks<'_> {
    /// The length of this tick, or `None` if the clock is paused.
    pub(crate) fn dt(&self, clock: Clock) -> Result<Option<Duration>, Cause> {
        let dt = match clock {
            Clock::Game => self.game.as_ref().map(|time| time.delta()),
            Clock::Real => self.real.as_ref().map(|time| time.delta()),
        };
        let dt = dt.ok_or(Cause::MissingTime)?;
        let is_paused = clock == Clock::Game && self.virtual_time.as_ref().is_some_and(|time| time.was_paused());
        // A paused game may still be stepped by hand, as by running `FixedMain`.
        Ok((!is_paused || !dt.is_zero()).then_some(dt))
    }
}

/// Whether the schedule runs once for each fixed step, and so not once a frame.
pub(crate) fn is_fixed(schedule: InternedScheduleLabel) -> bool {
    let fixed: [&dyn ScheduleLabel; 6] =
        [&FixedMain, &FixedFirst, &FixedPreUpdate, &FixedUpdate, &FixedPostUpdate, &FixedLast];
    fixed.contains(&&*schedule)
}
