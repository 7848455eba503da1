//! Inertia: requests that wait before they are taken.

use fsm_model::layout::{Node, Route, Timer, flag};

use super::{Any, Fsm, Handlers, Memory, Model, Reply, Run, Watch};

/// The bit of a wait word that says the request was made or renewed in this tick.
/// The others hold its route, counted from 1 within its state.
const FRESH: u16 = 1 << 15;

impl<'a, M: Model> Fsm<'a, M> {
    /// Renews the wait of a polled line that has already rolled, if that is the line that waits.
    #[doc(hidden)]
    #[inline]
    pub fn __renews(&mut self, route: u32) -> bool {
        let route = self.route(route);
        let source = self.layout().node(route.source);
        let is_waiting = self.waiting(source).is_some_and(|waiting| waiting.line == route.line);
        if is_waiting {
            *self.word_mut(source.wait_word()) |= FRESH;
        }
        is_waiting
    }

    #[inline(always)]
    pub(crate) fn latency(&self, node: &Node) -> &'a Timer {
        &self.layout().timers[node.timers.start as usize]
    }

    #[inline(always)]
    pub(super) fn has_latency(&self, node: &Node) -> bool {
        uses!(M, flag::LATENCY) && node.has(flag::LATENCY) && self.length(self.latency(node)) > 0
    }

    /// The route of the request that waits in a state with a latency.
    #[inline(always)]
    pub(crate) fn waiting(&self, node: &Node) -> Option<&'a Route> {
        let route = (self.word(node.wait_word()) & !FRESH).checked_sub(1)?;
        Some(self.route(node.routes + u32::from(route)))
    }

    /// Begins a tick, in which the request has yet to be renewed.
    #[inline(always)]
    pub(crate) fn age_wait(&mut self, node: &Node) {
        *self.word_mut(node.wait_word()) &= !FRESH;
    }

    #[inline(always)]
    pub(super) fn has_asked_this_tick(&self, node: &Node) -> bool {
        self.word(node.wait_word()) & FRESH != 0
    }

    #[inline(always)]
    pub(super) fn begin_wait(&mut self, node: &Node, route: &Route) {
        if self.waiting(node).is_none_or(|waiting| waiting.line != route.line) {
            self.set_time(self.latency(node).elapsed, 0);
        }
        self.cancel_wait(node);
        *self.word_mut(node.wait_word()) = ((route.index - node.routes) as u16 + 1) | FRESH;
        if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
            self.cells.parked_mut()[usize::from(node.parked) + 1] = self.asked_args.take();
        }
        if uses!(M, flag::READS_EVENT) && route.has(flag::READS_EVENT) {
            *self.word_mut(node.wait_word() + 1) = self.mail.hold().map_or(0, |index| index as u16 + 1);
        }
    }

    #[inline(always)]
    pub(crate) fn cancel_wait(&mut self, node: &Node) {
        *self.word_mut(node.wait_word()) = 0;
        if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
            self.cells.parked_mut()[usize::from(node.parked) + 1] = None;
        }
        if uses!(M, flag::READS_EVENT)
            && let Some(index) = core::mem::take(self.word_mut(node.wait_word() + 1)).checked_sub(1)
        {
            self.mail.release(usize::from(index));
        }
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// The end of step 4: cancels a wait that was not renewed, and takes one that has lasted.
    #[inline(always)]
    pub(crate) fn review_wait(&mut self, node: &Node) -> Reply {
        let Some(route) = self.fsm.waiting(node) else { return Reply::IGNORED };
        if route.has(flag::RENEWS) && !self.fsm.has_asked_this_tick(node) {
            self.fsm.cancel_wait(node);
        } else if self.fsm.is_elapsed(self.fsm.latency(node)) {
            return self.end_wait(node, route);
        }
        Reply::IGNORED
    }

    fn end_wait(&mut self, node: &Node, route: &Route) -> Reply {
        if !self.fsm.__allows(route.index) {
            return Reply::IGNORED;
        }
        if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
            self.fsm.asked_args = self.fsm.cells.parked_mut()[usize::from(node.parked) + 1].take();
        }
        // The event leaves its place while the `do` block reads it, and returns if others still wait with it.
        let held = usize::from(self.fsm.word(node.wait_word() + 1)).wrapping_sub(1);
        let event = self.fsm.mail.held.get_mut(held).and_then(|held| held.event.take());
        self.fsm.cancel_wait(node);
        let reply = if self.fsm.holds(route) {
            Reply::IGNORED
        } else {
            self.take_and_settle::<Any, Any, Any, false>(node.id, route.index, event.as_ref())
        };
        if let Some(held) = self.fsm.mail.held.get_mut(held).filter(|held| held.holders > 0) {
            held.event = event;
        }
        reply
    }
}
