//! Inertia: requests that wait before they are taken.

use core::marker::PhantomData;

use fsm_model::chart::Id;
use fsm_model::layout::{Node, Route, Timer, flag};

use super::{Follow, Fsm, Handlers, Memory, Model, Place, Reply, Run, Watch, Way};

/// The bit of a wait word that says the request was made or renewed in this tick.
/// The others hold its route, counted from 1 within its state.
pub(crate) const FRESH: u16 = 1 << 15;

impl<'a, M: Model> Fsm<'a, M> {
    /// Renews the wait of a polled line that has already rolled, if that is the line that waits.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __renews(&mut self, route: u32) -> bool {
        let route = self.route(route);
        let source = self.layout().node(route.source);
        let is_waiting = self.waiting(source).is_some_and(|waiting| waiting.line == route.line);
        if is_waiting {
            *self.word_mut(source.wait_word()) |= FRESH;
        }
        is_waiting
    }

    /// Whether a line above this one waits, and would ask again if this one replaced it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __is_outranked(&self, route: u32) -> bool {
        let route = self.route(route);
        self.waiting(self.layout().node(route.source)).is_some_and(|old| old.line < route.line && self.is_latched(old))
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
        let old = self.waiting(node);
        if old.is_none_or(|old| old.line != route.line) {
            self.set_time(self.latency(node).elapsed, self.timing.late);
            if uses!(M, flag::LATCHED)
                && let Some(old) = old.filter(|old| !self.beats(route, old))
            {
                self.__ask_again(old.index);
            }
        }
        self.cancel_wait(node);
        *self.word_mut(node.wait_word()) = ((route.index - node.routes) as u16 + 1) | FRESH;
        if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
            self.cells.parked_mut()[usize::from(node.parked) + 1] = self.asked_args.take();
        }
        if uses!(M, flag::READS_EVENT) && route.has(flag::READS_EVENT) {
            *self.word_mut(node.wait_word() + 1) = self.mail.lend().hold().map_or(0, |index| index as u16 + 1);
        }
    }

    /// Whether a `when` line would have used up another, had both turned true together.
    #[inline(always)]
    fn beats(&self, winner: &Route, loser: &Route) -> bool {
        winner.has(flag::WHEN) && loser.has(flag::WHEN) && winner.line < loser.line && self.competes(loser, winner)
    }

    /// Cancels a wait that a `stay` or a hold has overruled.
    #[inline(always)]
    pub(super) fn overrule_wait(&mut self, node: &Node) {
        if uses!(M, flag::LATCHED)
            && let Some(route) = self.waiting(node)
        {
            self.__ask_again(route.index);
        }
        self.cancel_wait(node);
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
            self.mail.lend().release(usize::from(index));
        }
    }
}

/// A request by the state `P` that has waited long enough. `L` was its track's leaf as the tick began.
struct Due<'r, R, L, P>(&'r mut R, Id, PhantomData<(L, P)>);

impl<M: Handlers<C>, C, O: Watch + ?Sized, L: Place<M>, P: Place<M>> Follow<M> for Due<'_, Run<'_, M, C, O>, L, P> {
    type Out = Reply;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow<W: Way<M>>(self, index: u32) -> Reply {
        let Self(run, leaf, _) = self;
        let route = route!(run, W, index);
        let node = node!(run, P, route.source);
        if has!(W, route, flag::STAY) || !run.fsm.__allows(route.index) {
            return Reply::IGNORED;
        }
        if has!(P, node, flag::PARKS) {
            run.fsm.asked_args = run.fsm.cells.parked_mut()[usize::from(node.parked) + 1].take();
        }
        // The event leaves its place while the `do` block reads it, and returns if others still wait with it.
        let held = if has!(W, route, flag::READS_EVENT) { run.fsm.word(node.wait_word() + 1) } else { 0 };
        let held = usize::from(held).wrapping_sub(1);
        let event = run.fsm.mail.held.get_mut(held).and_then(|held| held.event.take());
        run.fsm.cancel_wait(node);
        let reply = if run.fsm.holds(route) {
            Reply::IGNORED
        } else {
            run.take_and_settle::<L, P, W, false>(leaf, route.index, event.as_ref())
        };
        if let Some(held) = run.fsm.mail.held.get_mut(held).filter(|held| held.holders > 0) {
            held.event = event;
        }
        reply
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// The end of a tick: cancels a wait that was not renewed, and takes one that has lasted.
    /// `untested` is what [`Fsm::untested`] gave before this tick's lines were tested.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn review_wait<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, untested: u64) -> Reply {
        let node = node!(self, P, state);
        let Some(route) = self.fsm.waiting(node) else { return Reply::IGNORED };
        if !self.fsm.has_asked_this_tick(node) && route.has(flag::RENEWS) {
            self.fsm.cancel_wait(node);
        } else if has!(P, node, flag::ASKS) && self.fsm.had_ended(self.fsm.latency(node), self.fsm.timing.stops.lines) {
            let latency = self.fsm.latency(node);
            let was_refused = route.has(flag::REFUSABLE) && self.fsm.was_held_back(latency, untested);
            self.fsm.pass_on(latency, if was_refused { 0 } else { self.fsm.overdue(latency) });
            return P::with_route(route.index, Due::<_, L, P>(self, leaf, PhantomData));
        }
        Reply::IGNORED
    }
}
