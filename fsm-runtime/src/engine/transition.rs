//! From a request to a transition.

use core::marker::PhantomData;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Route, flag};

use super::fsm::NO_REQUEST;
use super::{Any, Flow, Follow, Fsm, Handlers, Place, Reply, Run, Verdict, Watch, Way};

/// The routes that may come to less than a transition wherever they are declared.
const INTERCEPTED: flag::Flags = flag::REFUSABLE | flag::STAY | flag::HOLDS;

/// A request by the state `P`. `L` was its track's leaf, and still is if `EXACT`.
struct Answer<'r, R, E, L, P, const EXACT: bool> {
    run: &'r mut R,
    leaf: Id,
    event: Option<&'r E>,
    places: PhantomData<(L, P)>,
}

impl<M: Handlers<C>, C, O: Watch + ?Sized, L: Place<M>, P: Place<M>, const EXACT: bool> Follow<M>
    for Answer<'_, Run<'_, M, C, O>, M::Event, L, P, EXACT>
{
    type Out = Reply;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow<W: Way<M>>(self, index: u32) -> Reply {
        let Self { run, leaf, event, .. } = self;
        if const { W::MAY & INTERCEPTED != 0 || P::MAY & flag::LATENCY != 0 }
            && let Some(verdict) = run.intercept::<P, W>(index, event)
        {
            return Reply::still(verdict);
        }
        run.take_and_settle::<L, P, W, EXACT>(leaf, index, event)
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Deals with the request that the code of `state` has just made.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn answer<L: Place<M>, P: Place<M>, const EXACT: bool>(
        &mut self,
        leaf: Id,
        event: Option<&M::Event>,
    ) -> Reply {
        let route = self.fsm.request;
        self.fsm.request = NO_REQUEST;
        P::with_route(route, Answer::<_, _, L, P, EXACT> { run: self, leaf, event, places: PhantomData })
    }

    /// Deals with a request that makes no transition now: it is refused, stays, holds or waits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn intercept<P: Place<M>, W: Way<M>>(
        &mut self,
        index: u32,
        event: Option<&M::Event>,
    ) -> Option<Verdict> {
        let route = route!(self, W, index);
        let source = node!(self, P, route.source);
        if has!(W, route, flag::REFUSABLE) && !self.fsm.__allows(route.index) {
            return Some(Verdict::Ignored);
        }
        if has!(W, route, flag::STAY) || (has!(W, route, flag::HOLDS) && self.fsm.holds(route)) {
            if has!(P, source, flag::LATENCY) {
                self.fsm.overrule_wait(source);
            }
            if has!(W, route, flag::STAY) {
                if uses!(M, flag::CONCURRENT) {
                    self.fsm.note_stay(source);
                }
                if uses!(M, flag::READS_ENDS) {
                    self.fsm.ends = (source.id, ROOT);
                }
                self.act::<W>(route, event);
            }
            return Some(Verdict::Handled);
        }
        if has!(P, source, flag::LATENCY) && self.fsm.has_latency(source) {
            self.fsm.begin_wait(source, route);
            return Some(Verdict::Waiting);
        }
        None
    }

    /// Takes a transition, and then those that it chains.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take_and_settle<L: Place<M>, P: Place<M>, W: Way<M>, const EXACT: bool>(
        &mut self,
        leaf: Id,
        index: u32,
        event: Option<&M::Event>,
    ) -> Reply {
        let route = route!(self, W, index);
        if has!(W, route, flag::BY_STACK | flag::BY_CREDIT) {
            self.fsm.watch_lineage(route.source);
        }
        self.take::<L, P, W, EXACT>(leaf, index, event);
        let mut flow = if has!(W, route, flag::BY_STACK | flag::BY_CREDIT) {
            self.fsm.cut
        } else {
            Flow(self.fsm.layout().node(route.domain).depth + 1)
        };
        if uses!(M, flag::CHAINS | flag::SUB) && self.fsm.is_unsettled {
            flow = flow.and(self.aside::<P, _>(|run| run.settle(route.source, Some(route.target))));
        }
        Reply { verdict: Verdict::Transitioned, flow }
    }

    /// Exits, runs the `do` block and enters.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take<L: Place<M>, P: Place<M>, W: Way<M>, const EXACT: bool>(
        &mut self,
        leaf: Id,
        index: u32,
        event: Option<&M::Event>,
    ) {
        let route = route!(self, W, index);
        if uses!(M, flag::PARAMS) {
            self.fsm.args = self.fsm.asked_args.take();
        }
        if has!(W, route, flag::POP) {
            return self.aside::<P, _>(|run| run.pop::<W>(route, event));
        }
        self.announce(route.source, route.target);
        if has!(W, route, flag::BY_STACK) {
            return self.aside::<P, _>(|run| run.take_on_stack::<W>(index, event));
        }
        if has!(W, route, flag::BY_CREDIT) {
            return self.aside::<P, _>(|run| run.move_credit::<W>(index, event));
        }
        if has!(W, route, flag::INWARD)
            && Fsm::<M>::MAY_STEER
            && let Some(child) = self.fsm.steered_child(route.source, route.target)
        {
            return self.aside::<P, _>(|run| run.steer(child, route.target, |run| run.act::<W>(route, event)));
        }
        if has!(W, route, flag::LEAVES_TRACK) {
            self.aside::<P, _>(|run| run.exit_children(route.domain));
        } else {
            if const { P::MAY & (flag::INLINE | flag::SPLIT | flag::SUB) != 0 } {
                self.exit_below::<L, P, EXACT>(leaf, route.source);
            }
            if has!(W, route, flag::INWARD) {
            } else {
                self.exit_up::<P>(route.source, route.domain);
            }
        }
        if has!(W, route, flag::ACTS) {
            self.act::<W>(route, event);
        }
        self.enter_to::<W::Target>(route.domain, route.target);
    }

    #[inline(always)]
    pub(crate) fn act<W: Way<M>>(&mut self, route: &Route, event: Option<&M::Event>) {
        if has!(W, route, flag::ACTS) {
            call!(self, act(route.index, event));
        }
    }

    /// Tells handlers, deferred events and the observer that a transition begins.
    #[inline(always)]
    pub(super) fn announce(&mut self, source: Id, target: Id) {
        self.fsm.has_moved = true;
        if const { M::USES & flag::READS_ENDS != 0 || O::IS_ACTIVE } {
            let source = if source == ROOT { self.fsm.innermost() } else { source };
            self.fsm.ends = (source, target);
            if let Some(observer) = self.observer.observer() {
                observer.transition(M::describe(self.data, source), M::describe(self.data, target));
            }
        }
    }

    /// A transition forced from outside.
    pub(crate) fn force(&mut self, target: Id) {
        self.announce(ROOT, target);
        if let Some(child) = self.fsm.steered_child(ROOT, target) {
            self.steer(child, target, |_| {});
        } else {
            self.exit_children(ROOT);
            self.enter_to::<Any>(ROOT, target);
        }
        if uses!(M, flag::CHAINS | flag::SUB) && self.fsm.is_unsettled {
            self.settle(ROOT, Some(target));
        }
    }
}
