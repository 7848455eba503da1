//! Transitions that follow from an entry, and the flip-flop that stops them.

use core::marker::PhantomData;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, ROOT_CURSOR, flag};

use super::fsm::NO_REQUEST;
use super::{Any, Flow, Follow, Fsm, Handlers, Memory, Model, Place, Run, Visit, Watch, Way};
use crate::error::Trail;

/// The bits of a pending word: the request of `OnEnter`, counted from 1 within its state,
/// and the two kinds of line still to be tested.
pub(crate) const REQUEST: u16 = (1 << 14) - 1;
pub(crate) const ON_ENTER: u16 = 1 << 14;
pub(crate) const ON_DONE: u16 = 1 << 15;

impl<M: Model> Fsm<'_, M> {
    /// Keeps what an entry asks for until it is complete.
    #[inline(always)]
    pub(super) fn note_entered(&mut self, node: &Node) {
        self.keep_request(node);
        if node.has(flag::ON_ENTER) {
            self.mark(node, ON_ENTER);
        }
    }

    /// Keeps the request of `OnEnter` or `OnResume`, if it made one.
    #[inline(always)]
    pub(super) fn keep_request(&mut self, node: &Node) {
        let route = core::mem::replace(&mut self.request, NO_REQUEST);
        if route != NO_REQUEST {
            self.mark(node, (route - node.routes) as u16 + 1);
            if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
                self.cells.parked_mut()[usize::from(node.parked)] = self.asked_args.take();
            }
        }
    }

    /// Notes when in this tick a final state was reached, or a sub-machine was done.
    #[inline(always)]
    pub(super) fn note_finish(&mut self) {
        self.timing.latest_finish = self.timing.latest_finish.min(self.timing.late);
    }

    /// Has the `on done` lines tested of a state, and of the parallel states that it may complete.
    pub(super) fn note_done(&mut self, state: Id) {
        let mut node = self.layout().node(state);
        loop {
            if node.has(flag::ON_DONE) {
                self.mark(node, ON_DONE);
            }
            let parent = self.layout().node(node.parent);
            if node.id == ROOT || !parent.has(flag::PARALLEL) {
                return;
            }
            node = parent;
        }
    }

    #[inline(always)]
    pub(super) fn drop_pending(&mut self, node: &Node) {
        if node.has(flag::CHAINS) {
            *self.word_mut(node.pending_word()) = 0;
            if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
                self.cells.parked_mut()[usize::from(node.parked)] = None;
            }
        }
    }

    #[inline(always)]
    fn mark(&mut self, node: &Node, bits: u16) {
        *self.word_mut(node.pending_word()) |= bits;
        self.is_unsettled = true;
    }
}

/// The transitions that one has led to so far.
struct Chain {
    count: u32,
    trail: Trail,
}

/// Deals with the first thing pending on or below a track, children before parents, and says whether there was one.
struct Next<'r, R>(&'r mut R, &'r mut Chain);

impl<M: Handlers<C>, C, O: Watch + ?Sized> Visit<M> for Next<'_, Run<'_, M, C, O>> {
    type Out = bool;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) -> bool {
        let Self(run, chain) = self;
        let node = node!(run, L, leaf);
        if has!(L, node, flag::SPLIT) && has!(L, node, flag::CHAINS_WITHIN) && run.next_in_region(node, chain) {
            return true;
        }
        run.next_upward::<L, L>(node.id, node.id, chain)
    }
}

/// A chained request by the state `P`, whose track's leaf is `L`.
struct Link<'r, R, L, P>(&'r mut R, &'r mut Chain, Id, PhantomData<(L, P)>);

impl<M: Handlers<C>, C, O: Watch + ?Sized, L: Place<M>, P: Place<M>> Follow<M> for Link<'_, Run<'_, M, C, O>, L, P> {
    type Out = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow<W: Way<M>>(self, index: u32) {
        let Self(run, chain, leaf, _) = self;
        let route = route!(run, W, index);
        if !(has!(W, route, flag::CHAINED)) || run.intercept::<P, W>(index, None).is_some() {
            return;
        }
        chain.trail.push(route.target);
        if chain.count >= M::MAX_TRANSITIONS {
            run.fsm.fault = Some(chain.trail.into_error());
            return;
        }
        chain.count += 1;
        let steers = has!(W, route, flag::INWARD) && run.fsm.steered_child(route.source, route.target).is_some();
        if !route.has(flag::BY_STACK | flag::BY_CREDIT) && !steers {
            run.fsm.note_turn(run.fsm.layout().node(route.domain));
        }
        run.take::<L, P, W, true>(leaf, index, None);
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Takes chained transitions until none is left, and says how much of `origin`'s lineage they exited.
    /// `first` is the target of the transition that began the chain, if one did.
    #[inline(never)]
    pub(super) fn settle(&mut self, origin: Id, first: Option<Id>) -> Flow {
        let mut chain = Chain { count: u32::from(first.is_some()), trail: Trail::new(M::NAMES) };
        chain.trail.push(first.unwrap_or(ROOT));
        self.fsm.watch_lineage(origin);
        if uses!(M, flag::CHAINS) {
            while Self::with_leaf(self.fsm.layout(), self.fsm.word(ROOT_CURSOR), Next(self, &mut chain)) == Some(true) {
            }
        }
        self.fsm.is_unsettled = false;
        if self.fsm.is_aborted() { Flow::ABORT } else { self.fsm.cut }
    }

    #[inline(never)]
    fn next_in_region(&mut self, owner: &Node, chain: &mut Chain) -> bool {
        self.fsm.view().candidates(owner).filter(|child| child.has(flag::CHAINS_WITHIN)).any(|child| {
            let (layout, cursor) = (self.fsm.layout(), self.fsm.cursor(child));
            <Any as Place<M>>::with_leaf(layout, cursor, Next(self, chain)) == Some(true)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_upward<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, chain: &mut Chain) -> bool {
        let node = node!(self, P, state);
        if has!(P, node, flag::CHAINS) && self.fsm.word(node.pending_word()) != 0 {
            if self.fsm.is_aborted() {
                self.fsm.drop_pending(node);
                return true;
            }
            let route = self.next_request::<P>(node.id);
            if route != NO_REQUEST {
                P::with_route(route, Link::<_, L, P>(self, chain, leaf, PhantomData));
            }
            return true;
        }
        if has!(P, node, flag::TRACK) { false } else { self.next_upward::<L, P::Parent>(leaf, node.parent, chain) }
    }

    /// Crosses off the first thing that a state has pending, and gives the route that it asks for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_request<P: Place<M>>(&mut self, state: Id) -> u32 {
        let node = node!(self, P, state);
        let word = self.fsm.word_mut(node.pending_word());
        let pending = *word;
        if pending & REQUEST != 0 {
            *word &= !REQUEST;
            if has!(P, node, flag::PARKS) {
                self.fsm.asked_args = self.fsm.cells.parked_mut()[usize::from(node.parked)].take();
            }
            return node.routes + u32::from(pending & REQUEST) - 1;
        }
        if has!(P, node, flag::ON_ENTER) && pending & ON_ENTER != 0 {
            *word &= !ON_ENTER;
            call!(self, on_enter(node.id));
        } else {
            *word = 0;
            if has!(P, node, flag::ON_DONE) && self.fsm.view().is_done(node) {
                if has!(P, node, flag::PARALLEL) {
                    self.fsm.timing.late = self.fsm.timing.late.min(self.fsm.timing.latest_finish);
                }
                call!(self, on_done(node.id));
            }
        }
        core::mem::replace(&mut self.fsm.request, NO_REQUEST)
    }
}
