//! An event: past every `OnBefore` from the root down, then to the states from the leaves up.

use fsm_model::chart::Id;
use fsm_model::layout::flag;

use super::fsm::NO_REQUEST;
use super::step::Step;
use super::{Handlers, Place, Reply, Run, Verdict, Watch};

/// Shows an event to every active `OnBefore`.
pub struct Before<'e, E>(pub &'e E);

/// Offers an event to the active states.
pub struct Offer<'e, E>(pub &'e E);

impl<E> Copy for Before<'_, E> {}

impl<E> Clone for Before<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Offer<'_, E> {}

impl<E> Clone for Offer<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Step<E> for Before<'_, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_leaf<M: Handlers<C, Event = E>, C, O: Watch + ?Sized, L: Place<M>>(
        self,
        run: &mut Run<'_, M, C, O>,
        leaf: Id,
    ) -> Reply {
        run.descend_before::<L>(leaf, self.0);
        run.step_region::<L, _>(leaf, self)
    }
}

impl<E> Step<E> for Offer<'_, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_leaf<M: Handlers<C, Event = E>, C, O: Watch + ?Sized, L: Place<M>>(
        self,
        run: &mut Run<'_, M, C, O>,
        leaf: Id,
    ) -> Reply {
        let node = node!(run, L, leaf);
        if has!(L, node, flag::SPLIT | flag::SUB) {
            let reply = run.step_region::<L, _>(node.id, self);
            if reply != Reply::IGNORED {
                return reply;
            }
        }
        run.ascend_offer::<L, L>(node.id, node.id, self.0)
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Shows the event to every active `OnBefore`.
    #[inline(always)]
    pub(super) fn before(&mut self, event: &M::Event) {
        if uses!(M, flag::BEFORE | flag::SUB) {
            self.step(Before(event));
        }
    }

    /// Offers the event to the machine. `None`, with nothing done, if it has states left to enter or has stopped.
    #[inline(always)]
    pub(super) fn offer(&mut self, event: &M::Event) -> Option<Reply> {
        self.step(Offer(event))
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
