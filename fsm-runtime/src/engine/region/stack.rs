//! Stack regions: children suspend and resume one another.
//!
//! The owner's word holds the top, and each child's the state under it, so the stack cannot overflow.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, Route, flag};

use crate::engine::nested::Control;
use crate::engine::{Any, Change, Fsm, Handlers, Model, Place, Run, View, Watch, Way};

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
    #[inline(always)]
    pub(crate) fn entered_top(self, owner: &Node) -> Option<&'a Node> {
        self.top(owner).and_then(|top| if self.is_on_track(top) { Some(top) } else { self.under(top) })
    }

    #[inline(always)]
    pub(crate) fn has_suspended(self, owner: &Node) -> bool {
        self.top(owner).is_some_and(|top| self.under(top).is_some())
    }
}

impl<'a, M: Model> Fsm<'a, M> {
    #[inline(always)]
    pub(in crate::engine) fn may_push(&self, route: &Route) -> bool {
        let (view, target) = (self.view(), self.layout().node(route.target));
        let top = view.top(self.layout().node(route.domain));
        !view.is_on_track(target) && (target.priority.is_none() || top.is_none_or(|top| target.priority > top.priority))
    }

    /// The owner of the stack that a route would pop: its source's own, or else the one around it.
    #[inline(always)]
    pub(in crate::engine) fn stack_to_pop(&self, route: &Route) -> Option<&'a Node> {
        let (own, around) = (self.layout().node(route.source), self.layout().node(route.domain));
        if !route.has(flag::POP) {
            None
        } else if own.has(flag::STACK) && self.view().has_suspended(own) {
            Some(own)
        } else {
            (around.has(flag::STACK) && self.view().has_suspended(around)).then_some(around)
        }
    }

    /// Makes `child` the top, above whatever is still entered.
    #[inline(always)]
    pub(crate) fn put_on_top(&mut self, owner: &Node, child: &Node) {
        self.drop_unentered_top(owner);
        let top = core::mem::replace(self.word_mut(owner.region_word()), child.id + 1);
        *self.word_mut(child.cursor as usize + 1) = top;
    }

    /// Unlinks a top that has exited. Until then, the state under it does not count as active.
    #[inline(always)]
    pub(in crate::engine) fn drop_unentered_top(&mut self, owner: &Node) {
        *self.word_mut(owner.region_word()) = self.view().entered_top(owner).map_or(0, |top| top.id + 1);
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Takes a `push`, a `clear`, or a plain transition between the stack's children.
    #[inline]
    pub(in crate::engine) fn take_on_stack<W: Way<M>>(&mut self, index: u32, event: Option<&M::Event>) {
        let route = route!(self, W, index);
        let (owner, to) = (self.fsm.layout().node(route.domain), node!(self, W::To, route.to));
        let top = node!(self, W::From, self.fsm.word(owner.region_word()) - 1);
        if has!(W, route, flag::PUSH) {
            self.pause::<W::From>(top.id);
            // From here on the paused states are not active, as the `do` block sees.
            self.fsm.put_on_top(owner, to);
        } else if has!(W, route, flag::CLEAR) {
            self.exit_stack(owner, None);
        } else if to.id == top.id || !self.fsm.view().is_on_track(to) {
            self.exit_track_at::<W::From>(top.id);
        } else {
            self.exit_stack(owner, Some(to));
            if route.target == to.id && !to.has(flag::PARAMS) {
                self.act::<W>(route, event);
                self.fsm.drop_unentered_top(owner);
                return self.resume_top(to);
            }
            self.fsm.drop_unentered_top(owner);
            self.exit_track(to);
        }
        self.act::<W>(route, event);
        self.enter_to::<W::Target>(owner.id, route.target);
    }

    #[inline]
    pub(crate) fn pop<W: Way<M>>(&mut self, route: &Route, event: Option<&M::Event>) {
        let route = if W::IS_KNOWN { W::ROUTE } else { route };
        let Some(owner) = self.fsm.stack_to_pop(route) else { return };
        let top = node!(self, W::From, self.fsm.word(owner.region_word()) - 1);
        let Some(under) = self.fsm.view().under(top) else { return };
        self.announce(route.source, under.id);
        self.exit_track_at::<W::From>(top.id);
        self.act::<W>(route, event);
        self.fsm.drop_unentered_top(owner);
        self.resume_top(under);
    }

    /// A state that was suspended in a save may have gained children since.
    #[inline(always)]
    fn resume_top(&mut self, top: &'a Node) {
        self.resume(top);
        if M::IS_LOADABLE && top.has(flag::INLINE | flag::SPLIT | flag::SUB) {
            self.repair(top);
        }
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
    #[inline]
    pub(crate) fn pause<P: Place<M>>(&mut self, state: Id) {
        let node = node!(self, P, state);
        if has!(P, node, flag::SUB) {
            self.call_sub::<Any>(node.id, Control::Pause);
        } else if has!(P, node, flag::INLINE | flag::SPLIT) {
            for child in self.fsm.view().candidates(node).rev() {
                if self.fsm.view().is_active_child(node, child) {
                    self.pause::<Any>(child.id);
                }
            }
        }
        if has!(P, node, flag::PAUSE) {
            call!(self, pause(node.id));
        }
        if uses!(M, flag::CHAINS) {
            self.fsm.drop_pending(node);
        }
        if has!(P, node, flag::TIMED) {
            self.fsm.keep_used_time(node);
            self.fsm.give_time_back(node);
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
        self.fsm.note_new(node, node.depth);
        if has!(node, flag::TIMED) {
            self.fsm.add_time(node, self.fsm.timing.late);
        }
        // A load may have left it lines to test.
        self.fsm.is_unsettled |= M::IS_LOADABLE && has!(node, flag::CHAINS) && self.fsm.word(node.pending_word()) != 0;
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
        if has!(node, flag::SUB) {
            self.call_sub::<Any>(node.id, Control::Resume);
        } else if has!(node, flag::INLINE | flag::SPLIT) {
            for child in self.fsm.view().candidates(node) {
                if self.fsm.view().is_active_child(node, child) {
                    self.resume(child);
                }
            }
        }
    }
}
