//! Transitions that follow from an entry, and the flip-flop that stops them.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, flag};

use super::fsm::NO_REQUEST;
use super::{Any, Flow, Fsm, Handlers, Memory, Model, Run, Watch};
use crate::error::Trail;

/// The bits of a pending word: the request of `OnEnter`, counted from 1 within its state,
/// and the two kinds of line still to be tested.
const REQUEST: u16 = (1 << 14) - 1;
const ON_ENTER: u16 = 1 << 14;
const ON_DONE: u16 = 1 << 15;

impl<'a, M: Model> Fsm<'a, M> {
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

    /// Has the `on done` lines tested of a state, and of the parallel states that it may complete.
    pub(super) fn note_done(&mut self, mut node: &'a Node) {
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

    /// The first active state with something pending, children before parents.
    fn next_pending(&self, node: &'a Node) -> Option<&'a Node> {
        if !node.has(flag::CHAINS_WITHIN) {
            return None;
        }
        let below = self.view().active_children(node).find_map(|child| self.next_pending(child));
        below.or_else(|| (node.has(flag::CHAINS) && self.word(node.pending_word()) != 0).then_some(node))
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Takes chained transitions until none is left, and says how much of `origin`'s lineage they exited.
    /// `first` is the target of the transition that began the chain, if one did.
    #[inline(never)]
    pub(super) fn settle(&mut self, origin: Id, first: Option<Id>) -> Flow {
        let root = self.fsm.layout().node(ROOT);
        let mut trail = Trail::new(M::NAMES);
        let mut count = u32::from(first.is_some());
        trail.push(first.unwrap_or(ROOT));
        self.fsm.watch_lineage(origin);
        while let Some(node) = self.fsm.next_pending(root) {
            if self.fsm.is_aborted() {
                self.fsm.drop_pending(node);
                continue;
            }
            let route = self.next_request(node);
            if route == NO_REQUEST || self.intercept::<Any, Any>(route, None).is_some() {
                continue;
            }
            trail.push(self.fsm.route(route).target);
            if count < M::MAX_TRANSITIONS {
                count += 1;
                self.take::<Any, Any, Any, false>(node.id, route, None);
            } else {
                self.fsm.fault = Some(trail.into_error());
            }
        }
        self.fsm.is_unsettled = false;
        if self.fsm.is_aborted() { Flow::ABORT } else { self.fsm.cut }
    }

    /// Crosses off the first thing that a state has pending, and gives the route that it asks for.
    fn next_request(&mut self, node: &Node) -> u32 {
        let word = self.fsm.word_mut(node.pending_word());
        let pending = *word;
        if pending & REQUEST != 0 {
            *word &= !REQUEST;
            if uses!(M, flag::PARKS) && node.has(flag::PARKS) {
                self.fsm.asked_args = self.fsm.cells.parked_mut()[usize::from(node.parked)].take();
            }
            return node.routes + u32::from(pending & REQUEST) - 1;
        }
        if pending & ON_ENTER != 0 {
            *word &= !ON_ENTER;
            call!(self, on_enter(node.id));
        } else {
            *word = 0;
            if uses!(M, flag::ON_DONE) && self.fsm.view().is_done(node) {
                call!(self, on_done(node.id));
            }
        }
        core::mem::replace(&mut self.fsm.request, NO_REQUEST)
    }
}
