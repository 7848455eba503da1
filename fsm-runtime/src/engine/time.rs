//! Clocks and periods, in whole nanoseconds that saturate.

use core::time::Duration;

use fsm_model::layout::{Length, Node, Timer, TimerKind, flag, nanos};

use super::{Fsm, Memory, Model, Packed};

/// The most periods of one timer that a tick runs.
const MAX_PERIODS: u64 = 1000;

/// The computed length of a timer that a game update has added to an entered state, until that state's next tick.
pub(crate) const UNMEASURED: u64 = u64::MAX - 1;

/// How far a period has come once an update has changed its length. One that is already over ends once, on the next tick.
pub(crate) fn carried_over(elapsed: u64, length: u64) -> u64 {
    elapsed.min(length.saturating_sub(10_000))
}

/// A saturated count stands for any longer time.
#[inline(always)]
pub(crate) const fn duration(nanos: u64) -> Duration {
    if nanos == u64::MAX { Duration::MAX } else { Duration::from_nanos(nanos) }
}

impl<'a, M: Model> Fsm<'a, M> {
    /// Stores a timer's computed length.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __set_length(length: Duration, timer: u32, fsm: &mut Self) {
        if let Length::Computed(cell) = fsm.layout().timers[timer as usize].length {
            let length = nanos(length);
            fsm.set_time(cell, if M::IS_LOADABLE && length == UNMEASURED { u64::MAX } else { length });
        }
    }

    #[inline(always)]
    pub(super) fn is_unmeasured(&self, timer: &Timer) -> bool {
        M::IS_LOADABLE && matches!(timer.length, Length::Computed(cell) if self.time(cell) == UNMEASURED)
    }

    /// Fits the progress of a period into a length that has just been measured.
    #[inline(always)]
    pub(super) fn fit_period(&mut self, timer: &Timer) {
        if !matches!(timer.kind, TimerKind::Latency | TimerKind::After) {
            self.set_time(timer.elapsed, carried_over(self.time(timer.elapsed), self.length(timer)));
        }
    }

    #[inline(always)]
    pub(crate) fn time(&self, cell: u32) -> u64 {
        self.cells.times()[cell as usize].0
    }

    #[inline(always)]
    pub(crate) fn set_time(&mut self, cell: u32, nanos: u64) {
        self.cells.times_mut()[cell as usize] = Packed(nanos);
    }

    #[inline(always)]
    pub(crate) fn timers(&self, node: &Node) -> &'a [Timer] {
        &self.layout().timers[node.timers.range()]
    }

    #[inline(always)]
    pub(crate) fn length(&self, timer: &Timer) -> u64 {
        match timer.length {
            Length::Fixed(nanos) => nanos,
            Length::Computed(cell) => self.time(cell),
        }
    }

    #[inline(always)]
    pub(crate) fn is_elapsed(&self, timer: &Timer) -> bool {
        self.time(timer.elapsed) >= self.length(timer)
    }

    /// Lets time pass in one state.
    #[inline(always)]
    pub(crate) fn advance(&mut self, node: &Node, nanos: u64) {
        if uses!(M, flag::EVERY) && node.has(flag::EVERY) {
            // An `every` line is due only on the tick in which its period ends.
            for timer in self.timers(node) {
                if timer.kind == TimerKind::Every && self.is_elapsed(timer) {
                    self.drop_periods(timer, 0);
                }
            }
        }
        for time in &mut self.cells.times_mut()[node.times.range()] {
            *time = Packed(time.0.saturating_add(nanos));
        }
    }

    /// How many periods this tick is to run. Each stays owed until [`Fsm::spend_period`].
    #[inline(always)]
    pub(super) fn periods_due(&mut self, timer: &Timer) -> u64 {
        if !self.is_elapsed(timer) {
            return 0;
        }
        let due = self.time(timer.elapsed).checked_div(self.length(timer)).unwrap_or(1);
        if due > MAX_PERIODS {
            self.drop_periods(timer, MAX_PERIODS);
        }
        due.min(MAX_PERIODS)
    }

    #[inline(always)]
    pub(super) fn spend_period(&mut self, timer: &Timer) {
        self.set_time(timer.elapsed, self.time(timer.elapsed).saturating_sub(self.length(timer)));
    }

    /// Forgets all but `kept` of the completed periods.
    #[inline(always)]
    fn drop_periods(&mut self, timer: &Timer, kept: u64) {
        let length = self.length(timer);
        self.set_time(timer.elapsed, self.time(timer.elapsed).checked_rem(length).unwrap_or(0) + kept * length);
    }
}
