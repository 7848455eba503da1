//! In a long tick, the timers of a state stop where a timed line is to exit or suspend it.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, Route, Timer, TimerKind, flag, nanos, tolerance};

use super::{Fsm, Handlers, Model, Place, Run, Watch};
use crate::live::facts::{lines_of, routes_of};

/// Where time stops for a state, counted back from the end of the tick.
#[derive(Clone, Copy)]
pub(crate) struct Stops {
    /// For `OnEvery` and fuzzy steps: at the first timed line that may be taken.
    pub periods: u64,
    /// For timed lines and waits: at the first deadline.
    pub lines: u64,
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Where time stops for `state`. `leaf` was its track's leaf as the tick began, and the states from `next` on have yet to tick.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn stops<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, next: Id) -> Stops {
        let node = node!(self, P, state);
        let mut stops = self.fsm.timing.host_stops;
        if has!(P, node, flag::DEADLINE) && self.may_stop::<L>(leaf, next) {
            let root = self.fsm.layout().node(ROOT);
            stops = self.aside::<P, _>(|run| run.fsm.stops_within(root, node, next, stops));
        }
        stops
    }

    /// A quick test that spares most ticks the search. It looks at `state` and its ancestors, and gives up at other tracks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn may_stop<P: Place<M>>(&self, state: Id, next: Id) -> bool {
        let node = node!(self, P, state);
        let mut may = has!(P, node, flag::SPLIT);
        if has!(P, node, flag::AFTER | flag::EVERY) {
            let to_come = if node.id >= next { nanos(self.fsm.dt) } else { 0 };
            for timer in self.fsm.timers(node) {
                may |= matches!(timer.kind, TimerKind::After | TimerKind::Every)
                    && self.fsm.time(timer.elapsed).saturating_add(to_come) > self.fsm.length(timer);
            }
        }
        may || if has!(P, node, flag::TRACK) { node.id != ROOT } else { self.may_stop::<P::Parent>(node.parent, next) }
    }
}

impl<'a, M: Model> Fsm<'a, M> {
    #[inline(never)]
    fn stops_within(&self, source: &'a Node, state: &Node, next: Id, mut stops: Stops) -> Stops {
        let has_ticked = source.contains(state.id);
        if source.has(flag::AFTER | flag::EVERY) && !source.has(flag::LATENCY) && (has_ticked || source.id >= next) {
            for line in lines_of(*self.layout(), source) {
                let due = self.due_in_this_tick(source, &line[0], has_ticked);
                let interrupts = |route| self.would_interrupt(route, state);
                if due > stops.periods && line.iter().any(|route| interrupts(route) || self.would_finish(route, state))
                {
                    stops.periods = due;
                }
                let is_deadline = line[0].has(flag::AFTER) && line[0].has(flag::DEADLINE);
                if due > stops.lines && is_deadline && line.iter().all(interrupts) {
                    stops.lines = due;
                }
            }
        }
        if source.has(flag::INLINE | flag::SPLIT) {
            for child in self.view().active_children(source) {
                stops = self.stops_within(child, state, next, stops);
            }
        }
        stops
    }

    /// How long before the end of this tick a timed line comes due in it; zero if it does not.
    fn due_in_this_tick(&self, source: &Node, route: &Route, has_ticked: bool) -> u64 {
        if !route.has(flag::AFTER | flag::EVERY) {
            return 0;
        }
        let (timer, untested) = (self.timer_of(route), self.untested(source));
        let elapsed = match timer.kind {
            TimerKind::After if self.is_latched(route) || self.was_held_back(timer, untested) => return 0,
            _ if has_ticked => self.time(timer.elapsed),
            TimerKind::Every => self.without_periods(timer, untested, 0).saturating_add(nanos(self.dt)),
            _ => self.time(timer.elapsed).saturating_add(nanos(self.dt)),
        };
        self.since_due(route, timer, elapsed)
    }

    /// How long ago a timed line came due, with this time on its timer. An `if` or a roll speaks only for the latest period.
    #[inline(always)]
    pub(super) fn since_due(&self, route: &Route, timer: &Timer, elapsed: u64) -> u64 {
        let length = self.length(timer);
        let ended = match elapsed.saturating_add(tolerance(length)).checked_div(length) {
            _ if route.has(flag::AFTER) => 1,
            None => return 0,
            Some(periods) if !route.has(flag::DEADLINE) => periods.max(1),
            Some(_) => 1,
        };
        elapsed.saturating_sub(ended * length)
    }

    /// How much of this tick a state's timed lines leave for later, so as to come after the periods that are owed.
    #[cold]
    pub(super) fn wait_for_owed_periods(&self, source: &Node) -> u64 {
        let (owing, mut routes) = (self.layout().node(self.timing.owing), routes_of(*self.layout(), source).iter());
        let waits = routes.any(|route| route.has(flag::AFTER | flag::EVERY) && self.would_interrupt(route, owing));
        if waits { self.timing.before_owed_period } else { 0 }
    }

    fn would_finish(&self, route: &Route, state: &Node) -> bool {
        let target = self.layout().node(route.target);
        !route.has(flag::STAY | flag::POP) && target.has(flag::FINAL) && state.contains(target.parent)
    }

    /// Whether a route that is taken now would exit or suspend an active state.
    fn would_interrupt(&self, route: &Route, state: &Node) -> bool {
        let layout = self.layout();
        if route.has(flag::BY_CREDIT) {
            return layout.node(route.from).contains(state.id) && self.exits_its_child(route);
        }
        if route.has(flag::STAY) || self.holds(route) || !self.__allows(route.index) {
            return false;
        }
        let steered = if route.has(flag::INWARD) { self.steered_child(route.source, route.target) } else { None };
        let region = steered.or(self.stack_to_pop(route)).unwrap_or(layout.node(route.domain));
        region.id != state.id && region.contains(state.id)
    }
}
