//! Stack regions: children suspend and resume one another.
//!
//! The owner's word holds the top, and each child's the state under it, so the stack cannot overflow.

use fsm_model::layout::{Node, Route, flag};

use crate::engine::nested::Op;
use crate::engine::{Any, Change, Fsm, Handlers, Model, Run, View, Watch};

impl<'a> View<'a, '_> {
    #[inline(always)]
    pub(crate) fn top(self, owner: &Node) -> Option<&'a Node> {
        self.state_in(owner.region_word())
    }

    #[inline(always)]
    pub(crate) fn under(self, child: &Node) -> Option<&'a Node> {
        self.state_in(child.cursor as usize + 1)
    }

    /// The top, passing over one whose entry or exit a panic cut short.
    pub(crate) fn entered_top(self, owner: &Node) -> Option<&'a Node> {
        self.top(owner).and_then(|top| if self.is_on_track(top) { Some(top) } else { self.under(top) })
    }

    #[inline(always)]
    pub(crate) fn has_suspended(self, owner: &Node) -> bool {
        self.top(owner).is_some_and(|top| self.under(top).is_some())
    }
}

impl<'a, M: Model> Fsm<'a, M> {
    #[inline]
    pub(in crate::engine) fn may_push(&self, route: &Route) -> bool {
        let (view, target) = (self.view(), self.layout().node(route.target));
        let top = view.top(self.layout().node(route.domain));
        !view.is_on_track(target) && (target.priority.is_none() || top.is_none_or(|top| target.priority > top.priority))
    }

    /// The owner of the stack that a route would pop: its source's own, or else the one around it.
    #[inline]
    pub(in crate::engine) fn stack_to_pop(&self, route: &Route) -> Option<&'a Node> {
        let owners = [route.source, route.domain].map(|owner| self.layout().node(owner));
        owners
            .into_iter()
            .find(|owner| route.has(flag::POP) && owner.has(flag::STACK) && self.view().has_suspended(owner))
    }

    /// Makes `child` the top, above whatever is still entered.
    #[inline]
    pub(crate) fn put_on_top(&mut self, owner: &Node, child: &Node) {
        self.drop_unentered_top(owner);
        let top = core::mem::replace(self.word_mut(owner.region_word()), child.id + 1);
        *self.word_mut(child.cursor as usize + 1) = top;
    }

    /// Unlinks a top that has exited. Until then, the state under it does not count as active.
    #[inline]
    pub(in crate::engine) fn drop_unentered_top(&mut self, owner: &Node) {
        *self.word_mut(owner.region_word()) = self.view().entered_top(owner).map_or(0, |top| top.id + 1);
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Takes a `push`, a `clear`, or a plain transition between the stack's children.
    pub(in crate::engine) fn take_on_stack(&mut self, route: &Route, event: Option<&M::Event>) {
        let layout = self.fsm.layout();
        let (owner, to) = (layout.node(route.domain), layout.node(route.to));
        let Some(top) = self.fsm.view().top(owner) else { return };
        if route.has(flag::PUSH) {
            self.pause(top);
            // From here on the paused states are not active, as the `do` block sees.
            self.fsm.put_on_top(owner, to);
        } else if route.has(flag::CLEAR) {
            self.exit_stack(owner, None);
        } else if to.id == top.id || !self.fsm.view().is_on_track(to) {
            self.exit_track(top);
        } else {
            self.exit_stack(owner, Some(to));
            if route.target == to.id && !to.has(flag::PARAMS) {
                self.act::<Any>(route, event);
                self.fsm.drop_unentered_top(owner);
                return self.resume(to);
            }
            self.fsm.drop_unentered_top(owner);
            self.exit_track(to);
        }
        self.act::<Any>(route, event);
        self.enter_to::<Any>(owner.id, route.target);
    }

    pub(crate) fn pop(&mut self, route: &Route, event: Option<&M::Event>) {
        let Some(owner) = self.fsm.stack_to_pop(route) else { return };
        let view = self.fsm.view();
        let Some((top, under)) = view.top(owner).and_then(|top| Some((top, view.under(top)?))) else { return };
        self.announce(route.source, under.id);
        self.exit_track(top);
        self.act::<Any>(route, event);
        self.fsm.drop_unentered_top(owner);
        self.resume(under);
    }

    /// Resumes the state under a top whose entry or exit a panic cut short.
    pub(in crate::engine) fn uncover_top(&mut self, owner: &Node) {
        let covering = self.fsm.view().top(owner).filter(|top| !self.fsm.view().is_on_track(top));
        self.fsm.drop_unentered_top(owner);
        if let Some(under) = covering.and_then(|top| self.fsm.view().under(top)) {
            self.resume(under);
        }
    }

    /// Exits the stack from the top down, stopping above `kept`.
    pub(in crate::engine) fn exit_stack(&mut self, owner: &Node, kept: Option<&Node>) {
        while let Some(top) = self.fsm.view().entered_top(owner).filter(|top| kept.is_none_or(|kept| kept.id != top.id))
        {
            self.fsm.drop_unentered_top(owner);
            self.exit_track(top);
        }
    }

    /// Suspends an active state and those below it, innermost first.
    pub(crate) fn pause(&mut self, node: &'a Node) {
        if has!(node, flag::SUB) {
            self.call_sub(node, Op::Pause);
        }
        for child in self.fsm.view().candidates(node).rev() {
            if self.fsm.view().is_active_child(node, child) {
                self.pause(child);
            }
        }
        if has!(node, flag::PAUSE) {
            call!(self, pause(node.id));
        }
        if uses!(M, flag::CHAINS) {
            self.fsm.drop_pending(node);
        }
        self.fsm.note_left(node);
        self.observer.note(Change::Pause, node.id);
        if O::IS_ACTIVE {
            self.report(node.id, |observer, state| observer.pause(state));
        }
    }

    /// Resumes a state and those below it, outermost first.
    pub(in crate::engine) fn resume(&mut self, node: &'a Node) {
        self.note_active::<Any>(node.id);
        self.observer.note(Change::Resume, node.id);
        if O::IS_ACTIVE {
            self.report(node.id, |observer, state| observer.resume(state));
        }
        if has!(node, flag::RESUME) {
            call!(self, resume(node.id));
            if has!(node, flag::CHAINS) {
                self.fsm.keep_request(node);
            }
        }
        for child in self.fsm.view().candidates(node) {
            if self.fsm.view().is_active_child(node, child) {
                self.resume(child);
            }
        }
        if has!(node, flag::SUB) {
            self.call_sub(node, Op::Resume);
        }
    }
}
