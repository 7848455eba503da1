//! An event: past every `OnBefore` from the root down, then to the states from the leaves up.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, flag};

use super::fsm::NO_REQUEST;
use super::nested::Op;
use super::{Handlers, Place, Reply, Run, Verdict, Visit, Watch};

struct Before<'r, R, E>(&'r mut R, &'r E);

struct Offer<'r, R, E>(&'r mut R, &'r E);

impl<M: Handlers<C>, C, O: Watch + ?Sized> Visit<M> for Before<'_, Run<'_, M, C, O>, M::Event> {
    type Out = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) {
        let Self(run, event) = self;
        let node = node!(run, L, leaf);
        if run.is_over::<L>(node) {
            return;
        }
        run.descend_before::<L>(node.id, event);
        if has!(L, node, flag::SPLIT) {
            run.before_region(node, event);
        } else if has!(L, node, flag::SUB) {
            run.call_sub(node, Op::Before(event));
        }
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Visit<M> for Offer<'_, Run<'_, M, C, O>, M::Event> {
    type Out = Reply;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) -> Reply {
        let Self(run, event) = self;
        let node = node!(run, L, leaf);
        if run.is_over::<L>(node) {
            return Reply::IGNORED;
        }
        if has!(L, node, flag::SPLIT | flag::SUB) {
            let reply = run.offer_region::<L>(node, event);
            if reply != Reply::IGNORED {
                return reply;
            }
        }
        run.ascend_offer::<L, L>(node.id, node.id, event)
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Shows the event to every active `OnBefore`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn before(&mut self, event: &M::Event) {
        if uses!(M, flag::BEFORE | flag::SUB) {
            self.before_track(self.fsm.layout().node(ROOT), event);
        }
    }

    /// Offers the event to the machine. `None`, with nothing done, if it has states left to enter or has stopped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn offer(&mut self, event: &M::Event) -> Option<Reply> {
        let root = self.fsm.layout().node(ROOT);
        if uses!(M, flag::GUARDED | flag::QUEUES) {
            self.offer_track(root, event)
        } else {
            self.offer_track_inline(root, event)
        }
    }

    #[inline(never)]
    pub(super) fn offer_track(&mut self, track: &Node, event: &M::Event) -> Option<Reply> {
        self.offer_track_inline(track, event)
    }

    #[inline(always)]
    fn offer_track_inline(&mut self, track: &Node, event: &M::Event) -> Option<Reply> {
        Self::with_leaf(self.fsm.layout(), self.fsm.cursor(track), Offer(self, event))
    }

    #[inline(always)]
    fn before_track(&mut self, track: &Node, event: &M::Event) {
        Self::with_leaf(self.fsm.layout(), self.fsm.cursor(track), Before(self, event));
    }

    #[inline(never)]
    fn before_region(&mut self, owner: &Node, event: &M::Event) {
        for child in self.fsm.layout().children(owner) {
            if self.fsm.view().is_active_child(owner, child) {
                self.before_track(child, event);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend_before<P: Place<M>>(&mut self, state: Id, event: &M::Event) {
        let node = node!(self, P, state);
        if has!(P, node, flag::TRACK) {
        } else {
            self.descend_before::<P::Parent>(node.parent, event);
        }
        if has!(P, node, flag::BEFORE) {
            call!(self, before(node.id, event));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offer_region<L: Place<M>>(&mut self, node: &'a Node, event: &M::Event) -> Reply {
        if has!(L, node, flag::PARALLEL) {
            self.offer_parallel(node, event)
        } else if has!(L, node, flag::CONCURRENT) {
            self.offer_concurrent(node, event)
        } else if has!(L, node, flag::STACK) {
            self.fsm.view().top(node).and_then(|top| self.offer_track(top, event)).unwrap_or(Reply::IGNORED)
        } else if has!(L, node, flag::SUB) {
            self.step_sub(node, Op::Offer(event))
        } else {
            Reply::IGNORED
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ascend_offer<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, event: &M::Event) -> Reply {
        let node = node!(self, P, state);
        if has!(P, node, flag::OFFER) {
            call!(self, offer(node.id, event));
            let verdict = self.fsm.verdict;
            self.fsm.verdict = Verdict::Ignored;
            if has!(P, node, flag::ASKS) && self.fsm.request != NO_REQUEST {
                let reply = self.answer::<L, P, true>(leaf, Some(event));
                // Only an `OnEvent` can ask for what is refused, and it has consumed the event.
                return if matches!(reply.verdict, Verdict::Ignored) { Reply::still(verdict) } else { reply };
            }
            if !matches!(verdict, Verdict::Ignored) {
                return Reply::still(verdict);
            }
        }
        if has!(P, node, flag::TRACK) {
            Reply::IGNORED
        } else {
            self.ascend_offer::<L, P::Parent>(leaf, node.parent, event)
        }
    }
}
