//! Parallel regions: all children are active.

use core::ops::Range;

use fsm_model::chart::Id;
use fsm_model::layout::{Node, flag};

use crate::engine::entry::Mode;
use crate::engine::step::Step;
use crate::engine::{Each, Fsm, Handlers, Memory, Model, Place, Reply, Run, Watch};

impl<M: Model> Fsm<'_, M> {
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

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Enters the children whose ids are in `range`.
    pub(in crate::engine) fn enter_parallel(&mut self, owner: &Node, range: Range<Id>, mode: Mode) {
        for child in self.fsm.layout().children(owner).filter(|child| range.contains(&child.id)) {
            self.enter_child(child, mode);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::engine) fn step_parallel<P: Place<M>, S: Step<M::Event>>(&mut self, owner: &Node, step: S) -> Reply {
        let owns_snapshot = self.fsm.take_snapshot();
        let layout = self.fsm.layout();
        let mut turns = Turns { run: self, step, result: Reply::IGNORED };
        P::each_child(layout, owner, &mut turns);
        let result = turns.result;
        if owns_snapshot {
            self.fsm.snapshot = None;
        }
        result
    }
}

/// Gives each child its turn in a step, until one exits them all.
struct Turns<'r, R, S> {
    run: &'r mut R,
    step: S,
    result: Reply,
}

impl<M: Handlers<C>, C, O: Watch + ?Sized, S: Step<M::Event>> Each<M> for Turns<'_, Run<'_, M, C, O>, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<T: Place<M>>(&mut self, child: Id) -> bool {
        let child = node!(self.run, T, child);
        let reply = self.run.step_track::<T, S>(child.id, self.step);
        self.result.verdict = self.result.verdict.max(reply.verdict);
        if !reply.flow.keeps(child) {
            self.result.flow = reply.flow;
        }
        reply.flow.keeps(child)
    }
}
