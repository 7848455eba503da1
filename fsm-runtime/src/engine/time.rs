//! Clocks and periods, in whole nanoseconds that saturate.

use core::time::Duration;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Length, MAX_TOLERANCE, Node, Route, Timer, TimerKind, end_of, flag, nanos};

use super::deadline::Stops;
use super::periods::MAX_PERIODS;
use super::{Fsm, Memory, Model, Packed};

/// Ticks up to this long put a loop of shorter states behind by no more than this.
const SHORT_TICK: u64 = 100_000_000;

/// The computed length of a timer that a game update has added to an entered state, until that state's next tick.
pub(crate) const UNMEASURED: u64 = u64::MAX - 1;

/// How far a period has come once an update has changed its length. One that is already over ends once, on the next tick.
pub(crate) fn carried_over(elapsed: u64, length: u64) -> u64 {
    elapsed.min(end_of(length).saturating_sub(1))
}

/// A saturated count stands for any longer time.
#[inline(always)]
pub(crate) const fn duration(nanos: u64) -> Duration {
    if nanos == u64::MAX { Duration::MAX } else { Duration::from_nanos(nanos) }
}

/// Where in the current tick things happen. Each time is counted back from the tick's end.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// When the transition under way came due. The states that it enters start with this time.
    pub late: u64,
    /// When the last final state was reached, or the last sub-machine was done.
    pub latest_finish: u64,
    /// Where time stops because of the machines around this one.
    pub host_stops: Stops,
    /// Where it stops for the lines that are being tested, or the sub-machine that is being ticked.
    pub stops: Stops,
    /// Just before the first period that stays owed for want of room in the queue, and the last state that owes one.
    pub before_owed_period: u64,
    pub owing: Id,
    /// Whether periods have stopped for a line that may not be taken.
    pub has_put_off: bool,
}

impl Timing {
    /// Nothing is late or stopped. A constant would be copied through the stack on every call, which stalls.
    #[inline(always)]
    pub const fn on_time() -> Self {
        Self {
            late: 0,
            latest_finish: u64::MAX,
            host_stops: Stops { periods: 0, lines: 0 },
            stops: Stops { periods: 0, lines: 0 },
            before_owed_period: 0,
            owing: ROOT,
            has_put_off: false,
        }
    }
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

    /// Has the transition that code may now ask for pass on no time, unless its line says otherwise.
    #[inline(always)]
    pub(super) fn clear_lateness(&mut self) {
        if uses!(M, flag::TIMED | flag::SUB | flag::FINAL) {
            self.timing.late = 0;
        }
    }

    /// The timer of an `after` or `every` line.
    #[inline(always)]
    pub(super) fn timer_of(&self, route: &Route) -> &'a Timer {
        &self.layout().timers[route.timer as usize]
    }

    /// The time that a timer must reach in order to end.
    #[inline(always)]
    pub(super) fn end(&self, timer: &Timer) -> u64 {
        end_of(self.length(timer))
    }

    /// Whether a timer had ended this long ago.
    #[inline(always)]
    pub(super) fn had_ended(&self, timer: &Timer, ago: u64) -> bool {
        let (counted, length) = (self.time(timer.elapsed).saturating_sub(ago), self.length(timer));
        // The first test is the cheaper for a computed length, and nearly always fails.
        counted >= length.saturating_sub(MAX_TOLERANCE) && counted >= self.end(timer)
    }

    #[inline(always)]
    pub(super) fn has_ended_timer(&self, node: &Node) -> bool {
        let mut has_ended = false;
        for timer in self.timers(node) {
            has_ended |= self.had_ended(timer, 0);
        }
        has_ended
    }

    /// How long ago a timer, or the first of its periods, ended. A period of zero ends with each tick.
    #[inline(always)]
    pub(super) fn overdue(&self, timer: &Timer) -> u64 {
        let length = self.length(timer);
        if length == 0 && timer.kind != TimerKind::After { 0 } else { self.time(timer.elapsed).saturating_sub(length) }
    }

    /// Has the transition of a timer pass on the time by which it is late, as far as a machine catches up on that.
    #[inline(always)]
    pub(super) fn pass_on(&mut self, timer: &Timer, mut late: u64) {
        if late > SHORT_TICK {
            let (length, dt) = (self.length(timer), nanos(self.dt));
            let inherited = if dt <= SHORT_TICK { late.saturating_add(length) - dt } else { late };
            late = late.min(inherited.min(length.saturating_mul(MAX_PERIODS)).max(SHORT_TICK));
        }
        self.timing.late = late;
    }

    /// Keeps a transition from passing on time for which a state that it leaves has run periods.
    #[inline(always)]
    pub(super) fn keep_used_time(&mut self, node: &Node) {
        for timer in self.timers(node) {
            if matches!(timer.kind, TimerKind::OnEvery | TimerKind::FuzzyStep) && self.length(timer) > 0 {
                self.timing.late = self.timing.late.min(self.time(timer.elapsed));
            }
        }
    }

    /// The time for which a state's lines have yet to be tested. It is all of it, if no timer of theirs can be passed over.
    #[inline(always)]
    pub(super) fn untested(&self, node: &Node) -> u64 {
        if has!(node, flag::HOLDS_BACK) { self.time(node.untested_time()) } else { u64::MAX }
    }

    /// Notes that a state's lines have been tested for all but the last `uncounted` time.
    #[inline(always)]
    pub(super) fn note_tested(&mut self, node: &Node, uncounted: u64) {
        if has!(node, flag::HOLDS_BACK) {
            self.set_time(node.untested_time(), self.untested(node).min(uncounted));
        }
    }

    /// Whether a timer had already ended when its state's lines were last tested.
    #[inline(always)]
    pub(super) fn was_held_back(&self, timer: &Timer, untested: u64) -> bool {
        self.time(timer.elapsed) > untested && self.had_ended(timer, untested)
    }

    /// Lets time pass in one state.
    #[inline(always)]
    pub(crate) fn advance(&mut self, node: &Node, nanos: u64) {
        self.drop_tested_periods(node);
        self.add_time(node, nanos);
    }

    #[inline(always)]
    pub(super) fn add_time(&mut self, node: &Node, nanos: u64) {
        for time in &mut self.cells.times_mut()[node.times.range()] {
            *time = Packed(time.0.saturating_add(nanos));
        }
    }

    /// A state that a late transition suspends gives that time back, since the state on top now has it.
    #[inline(always)]
    pub(super) fn give_time_back(&mut self, node: &Node) {
        let late = self.timing.late;
        if late > 0 {
            self.drop_tested_periods(node);
            for time in &mut self.cells.times_mut()[node.times.range()] {
                *time = Packed(time.0.saturating_sub(late));
            }
        }
    }

    /// An `every` line has one test for all the periods that have ended.
    #[inline(always)]
    pub(super) fn drop_tested_periods(&mut self, node: &Node) {
        if has!(node, flag::EVERY) {
            let untested = self.untested(node);
            for timer in self.timers(node) {
                if timer.kind == TimerKind::Every && self.had_ended(timer, untested) {
                    self.drop_periods(timer, untested, 0);
                }
            }
        }
    }
}
