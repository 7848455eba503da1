//! Deadlines: in a long tick, the timers of a state stop at the `after` line that is sure to end it.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, Route, TimerKind, flag, nanos};

use super::{Fsm, Handlers, Model, Place, Run, Watch};
use crate::live::facts::routes_of;

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// How much of this tick lies past the first deadline that will exit or suspend `state`. `leaf` was its track's leaf
    /// as the tick began, and the states from `next` on have yet to tick.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn past_deadline<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, next: Id) -> u64 {
        let node = node!(self, P, state);
        let mut past = self.fsm.timing.past_host_deadline;
        if has!(P, node, flag::DEADLINE) && self.may_reach_deadline::<L>(leaf, next) {
            let root = self.fsm.layout().node(ROOT);
            past = past.max(self.aside::<P, _>(|run| run.fsm.past_deadlines_within(root, node, next)));
        }
        past
    }

    /// A quick test that spares most ticks the search. It looks at `state` and its ancestors, and gives up at other tracks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn may_reach_deadline<P: Place<M>>(&self, state: Id, next: Id) -> bool {
        let node = node!(self, P, state);
        let mut may = has!(P, node, flag::SPLIT);
        if has!(P, node, flag::AFTER) {
            let clock = self.fsm.clock_after_tick(node, next);
            for timer in self.fsm.timers(node) {
                may |= timer.kind == TimerKind::After && clock > self.fsm.length(timer);
            }
        }
        may || if has!(P, node, flag::TRACK) {
            node.id != ROOT
        } else {
            self.may_reach_deadline::<P::Parent>(node.parent, next)
        }
    }
}

impl<'a, M: Model> Fsm<'a, M> {
    /// A state's clock once it has had this tick, which the states from `next` on have yet to.
    #[inline(always)]
    fn clock_after_tick(&self, node: &Node, next: Id) -> u64 {
        self.time(node.times.start).saturating_add(if node.id >= next { nanos(self.dt) } else { 0 })
    }

    #[inline(never)]
    fn past_deadlines_within(&self, source: &'a Node, state: &Node, next: Id) -> u64 {
        let mut past = 0;
        if source.has(flag::AFTER) && (source.contains(state.id) || source.id >= next) {
            let clock = self.clock_after_tick(source, next);
            for line in routes_of(*self.layout(), source).chunk_by(|left, right| left.line == right.line) {
                if line.iter().all(|route| route.has(flag::DEADLINE)) {
                    let timer = self.timer_of(&line[0]);
                    let overdue = clock.saturating_sub(self.length(timer));
                    let is_new = !self.is_latched(&line[0]) && !self.was_held_back(timer, self.untested(source));
                    if overdue > past && is_new && line.iter().all(|route| self.would_interrupt(route, state)) {
                        past = overdue;
                    }
                }
            }
        }
        if source.has(flag::INLINE | flag::SPLIT) {
            for child in self.view().active_children(source) {
                past = past.max(self.past_deadlines_within(child, state, next));
            }
        }
        past
    }

    /// Whether a route that is taken now would exit or suspend an active state.
    fn would_interrupt(&self, route: &Route, state: &Node) -> bool {
        let layout = self.layout();
        if route.has(flag::BY_CREDIT) {
            return layout.node(route.from).contains(state.id) && self.exits_its_child(route);
        }
        if self.holds(route) || !self.__allows(route.index) {
            return false;
        }
        let steered = if route.has(flag::INWARD) { self.steered_child(route.source, route.target) } else { None };
        let region = steered.or(self.stack_to_pop(route)).unwrap_or(layout.node(route.domain));
        region.id != state.id && region.contains(state.id)
    }
}
