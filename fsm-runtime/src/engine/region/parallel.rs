//! Parallel regions: all children are active.

use core::ops::Range;

use fsm_model::chart::Id;
use fsm_model::layout::{Node, Route, flag};

use crate::engine::entry::Mode;
use crate::engine::{Flow, Fsm, Handlers, Memory, Model, Reply, Run, Verdict, Watch};

impl<M: Model> Fsm<'_, M> {
    /// Whether the route would exit a parallel state in which a child has already moved on this event.
    #[inline(always)]
    pub(in crate::engine) fn is_shielded(&self, route: &Route) -> bool {
        if !uses!(M, flag::PARALLEL) || self.shield == 0 || route.has(flag::CHAINED) {
            return false;
        }
        let domain = match self.stack_to_pop(route) {
            Some(stack) => stack,
            None if route.has(flag::BY_CREDIT) && !self.exits_its_child(route) => return false,
            None => self.layout().node(route.domain),
        };
        domain.depth < self.shield
    }

    /// Fixes what `fsm.is_in` answers, unless a parallel state around this one has. True if it did.
    #[inline(always)]
    fn take_snapshot(&mut self) -> bool {
        let is_needed = uses!(M, flag::READS_STATES) && self.snapshot.is_none();
        if is_needed {
            self.snapshot = Some(self.cells.copy_words());
        }
        is_needed
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Enters the children whose ids are in `range`.
    pub(in crate::engine) fn enter_parallel(&mut self, owner: &Node, range: Range<Id>, mode: Mode) {
        for child in self.fsm.layout().children(owner).filter(|child| range.contains(&child.id)) {
            self.enter_child(child, mode);
        }
    }

    #[inline]
    pub(in crate::engine) fn tick_parallel(&mut self, owner: &Node) -> Flow {
        let owns_snapshot = self.fsm.take_snapshot();
        let mut result = Flow::ON;
        for child in self.fsm.layout().children(owner) {
            let flow = self.tick_track(child).unwrap_or(Flow::ON);
            if !flow.keeps(child) {
                result = flow;
                break;
            }
        }
        if owns_snapshot {
            self.fsm.snapshot = None;
        }
        result
    }

    #[inline]
    pub(in crate::engine) fn offer_parallel(&mut self, owner: &Node, event: &M::Event) -> Reply {
        let owns_snapshot = self.fsm.take_snapshot();
        let outer_shield = self.fsm.shield;
        let mut result = Reply::IGNORED;
        for child in self.fsm.layout().children(owner) {
            let reply = self.offer_track(child, event).unwrap_or(Reply::IGNORED);
            result.verdict = result.verdict.max(reply.verdict);
            if !reply.flow.keeps(child) {
                result.flow = reply.flow;
                break;
            }
            if reply.verdict == Verdict::Transitioned {
                self.fsm.shield = child.depth;
            }
        }
        self.fsm.shield = outer_shield;
        if owns_snapshot {
            self.fsm.snapshot = None;
        }
        result
    }
}
