//! What generated code calls for a line with `when`, `after` or `every`: when it asks, what it hides and what it passes on.

use fsm_model::chart::ROOT;
use fsm_model::layout::{Route, flag, tolerance};

use super::fsm::NO_REQUEST;
use super::{Fsm, Model};
use crate::live::facts::{latch, routes_of, unserved_bit};

#[doc(hidden)]
impl<M: Model> Fsm<'_, M> {
    /// Takes the value of a `when` line's expression, and says whether the line asks. If so, it is used up.
    #[inline(always)]
    pub fn __rises(value: bool, route: u32, fsm: &mut Self) -> bool {
        let route = fsm.route(route);
        if !value {
            fsm.set_latch(route, false, false);
        } else if fsm.may_ask(route) {
            fsm.set_latch(route, true, false);
            return true;
        }
        false
    }

    /// Whether the time of an `every` line, or of an `after` line that is not spent, has come.
    #[inline(always)]
    pub fn __is_due(&self, route: u32) -> bool {
        let route = self.route(route);
        self.had_ended(self.timer_of(route), self.timing.stops.lines) && self.may_ask(route)
    }

    /// Spends an `after` line.
    #[inline(always)]
    pub fn __spend(&mut self, route: u32) {
        let route = self.route(route);
        if route.has(flag::LATCHED) {
            self.set_latch(route, true, false);
        }
    }

    /// Has a `when` or `after` line that was not served ask again.
    #[inline(always)]
    pub fn __ask_again(&mut self, route: u32) {
        let route = self.route(route);
        if self.is_latched(route) {
            self.set_latch(route, false, true);
        }
    }

    /// Has the transition of an `after` or `every` line pass on the time by which it is late.
    #[inline(always)]
    pub fn __pass_on(&mut self, route: u32) {
        let route = self.route(route);
        let (timer, untested) = (self.timer_of(route), self.untested(self.layout().node(route.source)));
        let was_held_back = route.has(flag::AFTER) && self.was_held_back(timer, untested);
        self.pass_on(timer, if was_held_back { 0 } else { self.since_due(route, timer, self.time(timer.elapsed)) });
    }

    /// Whether a line whose trigger has fired is tested, given any line above it that has won.
    #[inline(always)]
    pub fn __reaches(&mut self, route: u32) -> bool {
        if self.request == NO_REQUEST {
            return true;
        }
        let (line, winner) = (self.route(route), self.route(self.request));
        if line.has(flag::WHEN) && !self.competes(line, winner) {
            self.__ask_again(route);
        } else if line.has(flag::EVERY) && !self.competes(line, winner) {
            // Its period ends again on the next tick, and so falls out of step with the winner's.
            let timer = self.timer_of(line);
            self.set_time(timer.elapsed, self.end(timer).saturating_sub(1));
        }
        false
    }

    /// The same for a `stay`, which undoes nothing, and so may run before the winner's transition.
    #[inline(always)]
    pub fn __reaches_stay(&self, route: u32) -> bool {
        self.request == NO_REQUEST || self.runs_before(self.route(route), self.route(self.request))
    }

    /// Does all that such a `stay` does, but for its `do` block.
    #[inline(always)]
    pub fn __stay(&mut self, route: u32) {
        let route = self.route(route);
        // A line above it that has won may already count on the credit.
        if uses!(M, flag::CONCURRENT) && route.has(flag::WHEN) && self.request == NO_REQUEST {
            self.note_stay(self.layout().node(route.source));
        }
        if uses!(M, flag::READS_ENDS) {
            self.ends = (route.source, ROOT);
        }
    }
}

impl<M: Model> Fsm<'_, M> {
    #[inline(always)]
    fn runs_before(&self, stay: &Route, winner: &Route) -> bool {
        let stays_entered = winner.has(flag::PUSH | flag::HOLDS) || self.has_latency(self.layout().node(stay.source));
        stays_entered
            || !stay.has(flag::WHEN) && {
                let (own, winners) = (self.timer_of(stay), self.timer_of(winner));
                self.overdue(own) > self.overdue(winners).saturating_add(tolerance(self.length(winners)))
            }
    }

    /// Whether a line that loses to `winner` could undo it by asking again.
    #[inline(always)]
    pub(super) fn competes(&self, loser: &Route, winner: &Route) -> bool {
        let layout = self.layout();
        let steers_another_child = |route: &Route| {
            let mut fork = layout.node(route.target);
            while !fork.contains(winner.target) {
                fork = layout.node(fork.parent);
            }
            route.has(flag::INWARD) && fork.has(flag::PARALLEL) && fork.id != route.target && fork.id != winner.target
        };
        let mut options = routes_of(*layout, layout.node(loser.source)).iter().filter(|route| route.line == loser.line);
        !(winner.has(flag::PUSH) || (Self::MAY_STEER && winner.has(flag::INWARD) && options.all(steers_another_child)))
    }

    #[inline(always)]
    fn may_ask(&self, route: &Route) -> bool {
        let source = self.layout().node(route.source);
        let (word, bit) = latch(source, route);
        let is_behind_wait = has!(source, flag::LATENCY) && self.waiting(source).is_some();
        !route.has(flag::LATCHED) || self.word(word) & (if is_behind_wait { bit | unserved_bit(bit) } else { bit }) == 0
    }

    #[inline(always)]
    fn set_latch(&mut self, route: &Route, is_used_up: bool, is_unserved: bool) {
        let source = self.layout().node(route.source);
        let (word, used_up) = latch(source, route);
        let unserved = if has!(source, flag::LATENCY) { unserved_bit(used_up) } else { 0 };
        let word = self.word_mut(word);
        *word = *word & !(used_up | unserved) | (used_up * u16::from(is_used_up)) | (unserved * u16::from(is_unserved));
    }

    #[inline(always)]
    pub(crate) fn is_latched(&self, route: &Route) -> bool {
        let (word, bit) = latch(self.layout().node(route.source), route);
        route.has(flag::LATCHED) && self.word(word) & bit != 0
    }
}
