//! The periods that an `OnEvery` or a fuzzy region runs in one tick.

use fsm_model::layout::{MAX_TOLERANCE, Timer, flag, tolerance};

use super::{Fsm, Model};

/// The most periods of one timer that a tick runs.
const MAX_PERIODS: u64 = 1000;

/// The periods that are due. Each stays owed until [`Fsm::begin_period`].
#[derive(Default)]
pub(super) struct Periods {
    left: u64,
    /// How many have raised events, and the room that the last of those took.
    rounds: u16,
    room_taken: usize,
    /// The room that was free as the last one began.
    free: usize,
}

impl<M: Model> Fsm<'_, M> {
    /// The periods that had ended this long ago.
    #[inline(always)]
    pub(super) fn periods_due(&mut self, timer: &Timer, ago: u64) -> Periods {
        let due = if self.had_ended(timer, ago) { self.count_periods(timer, ago) } else { 0 };
        if due > MAX_PERIODS {
            self.drop_periods(timer, ago, MAX_PERIODS);
        }
        Periods { left: due.min(MAX_PERIODS), rounds: 0, room_taken: 1, free: 0 }
    }

    /// Spends the next period, unless there is none or its events might not fit in the queue.
    #[inline(always)]
    pub(super) fn begin_period(&mut self, timer: &Timer, periods: &mut Periods) -> bool {
        if periods.left == 0 {
            return false;
        }
        let overdue = self.overdue(timer);
        if uses!(M, flag::QUEUES | flag::SUB) && timer.raises && !self.has_room_for_period(periods) {
            // A timer that ends together with this period must wait for it too.
            self.timing.past_owed_period = self.timing.past_owed_period.max(overdue.saturating_add(MAX_TOLERANCE + 1));
            return false;
        }
        periods.left -= 1;
        self.timing.late = overdue;
        self.set_time(timer.elapsed, self.time(timer.elapsed).saturating_sub(self.length(timer)));
        true
    }

    /// The events of one period may lead every `raise` in the machine to run, so each counts as a round of them all.
    #[inline(always)]
    fn has_room_for_period(&self, periods: &mut Periods) -> bool {
        let free = self.mail.free(true);
        if free < periods.free {
            (periods.rounds, periods.room_taken) = (periods.rounds + 1, periods.free - free);
        }
        periods.free = free;
        self.mail.capacity(true) == 0 || (free >= periods.room_taken && periods.rounds < self.mail.room.rounds)
    }

    #[inline(always)]
    fn count_periods(&self, timer: &Timer, ago: u64) -> u64 {
        let (counted, length) = (self.time(timer.elapsed).saturating_sub(ago), self.length(timer));
        counted.saturating_add(tolerance(length)).checked_div(length).unwrap_or(1)
    }

    /// Forgets all but `kept` of the periods that had ended this long ago.
    #[inline(always)]
    pub(super) fn drop_periods(&mut self, timer: &Timer, ago: u64, kept: u64) {
        self.set_time(timer.elapsed, self.without_periods(timer, ago, kept));
    }

    /// The time that [`Fsm::drop_periods`] would leave on a timer.
    #[inline(always)]
    pub(super) fn without_periods(&self, timer: &Timer, ago: u64, kept: u64) -> u64 {
        let dropped = self.count_periods(timer, ago).saturating_sub(kept).saturating_mul(self.length(timer));
        let elapsed = self.time(timer.elapsed);
        elapsed - dropped.min(elapsed.saturating_sub(ago))
    }
}
