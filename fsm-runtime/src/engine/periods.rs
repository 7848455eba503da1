//! The periods that an `OnEvery` or a fuzzy region runs in one tick.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{MAX_TOLERANCE, Node, Timer, flag, tolerance};

use super::{Any, Flow, Fsm, Handlers, Model, Place, Run, Watch};

/// The most periods of one timer that a tick runs.
pub(super) const MAX_PERIODS: u64 = 1000;

/// When periods run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Tick,
    /// After the tick, since a line that they stopped for was not taken.
    PutOff,
}

/// The periods that are due. Each stays owed until [`Fsm::begin_period`].
#[derive(Default)]
pub(super) struct Periods {
    state: Id,
    left: u64,
    /// The room in the queue that the next one needs, and that was free as the last one began.
    room_needed: usize,
    free: usize,
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// The periods of a state's timer that are to run now. See [`Run::stops`] for `leaf` and `next`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn periods_due<L: Place<M>, P: Place<M>>(
        &mut self,
        (leaf, state, next): (Id, Id, Id),
        timer: &Timer,
        pass: Pass,
    ) -> Periods {
        let of_host = self.fsm.timing.host_stops.periods;
        if !self.fsm.had_ended(timer, of_host) || (pass == Pass::PutOff && self.fsm.length(timer) == 0) {
            return Periods::default();
        }
        let stop = if pass == Pass::Tick { self.stops::<L, P>(leaf, state, next).periods } else { of_host };
        let due = self.fsm.count_periods(timer, stop);
        if stop > of_host && self.fsm.count_periods(timer, of_host) > due {
            self.fsm.timing.has_put_off = true;
        }
        if due > MAX_PERIODS {
            self.fsm.drop_periods(timer, stop, MAX_PERIODS);
        }
        Periods { state, left: due.min(MAX_PERIODS), room_needed: 1, free: 0 }
    }

    /// Ends a tick in which periods were put off.
    #[cold]
    pub(super) fn run_put_off_periods(&mut self) {
        let root = self.fsm.layout().node(ROOT);
        if !self.fsm.is_aborted() && !self.fsm.view().is_done(root) && self.fsm.timing.before_owed_period == 0 {
            self.run_put_off_within(root);
        }
    }

    fn run_put_off_within(&mut self, node: &Node) -> Flow {
        if self.fsm.is_new(node) {
            return Flow::ON;
        }
        let mut progress = self.run_every_handlers::<Any, Any>(self.fsm.cursor(node) - 1, node.id, Pass::PutOff);
        for child in self.fsm.layout().children(node) {
            if progress.ticking.keeps(node) && self.fsm.view().is_active_child(node, child) {
                let flow = self.run_put_off_within(child);
                progress = progress.after(if flow.keeps(node) { Flow::ON } else { flow });
            }
        }
        if has!(node, flag::FUZZY) && progress.ticking.keeps(node) {
            progress = progress.after(self.step_fuzzy::<Any>(node.id, Pass::PutOff));
        }
        progress.flow
    }
}

impl<M: Model> Fsm<'_, M> {
    pub(super) const MAY_PUT_OFF: bool = M::USES & flag::DEADLINE != 0 && M::USES & (flag::PERIODIC | flag::FUZZY) != 0;

    /// Spends the next period, unless there is none or its events might not fit in the queue.
    #[inline(always)]
    pub(super) fn begin_period(&mut self, timer: &Timer, periods: &mut Periods) -> bool {
        if periods.left == 0 {
            return false;
        }
        let overdue = self.overdue(timer);
        if uses!(M, flag::QUEUES | flag::SUB) && timer.raises && !self.has_room_for_period(periods) {
            // A timer that ends together with this period must wait for it too.
            self.note_owed(periods.state, overdue.saturating_add(MAX_TOLERANCE + 1));
            return false;
        }
        periods.left -= 1;
        self.pass_on(timer, overdue);
        self.set_time(timer.elapsed, self.time(timer.elapsed).saturating_sub(self.length(timer)));
        true
    }

    #[inline(always)]
    pub(super) fn note_owed(&mut self, state: Id, before: u64) {
        (self.timing.owing, self.timing.before_owed_period) = (state, self.timing.before_owed_period.max(before));
    }

    /// Once a period has raised events, the next must leave a place for each other `raise` in the machine.
    #[inline(always)]
    fn has_room_for_period(&self, periods: &mut Periods) -> bool {
        let free = self.mail.free(true);
        if free < periods.free {
            periods.room_needed = periods.free - free + usize::from(self.mail.room.raises) - 1;
        }
        periods.free = free;
        self.mail.capacity(true) == 0 || free >= periods.room_needed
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
