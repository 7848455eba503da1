//! Concurrent regions: children are active while they hold credits.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, Route, flag};

use crate::engine::entry::Mode;
use crate::engine::place::for_children;
use crate::engine::step::Step;
use crate::engine::{Any, Each, Fsm, Handlers, Memory, Model, Place, Reply, Run, View, Watch, Way};

/// The bits of a child's marks: it is still to be visited in this step; it has taken a `stay`.
const DUE: u16 = 1;
const STAYED: u16 = 2;
/// The marks of a child that is active but is left out of this step.
#[cfg(feature = "xml")]
const SITS_OUT: u16 = 4;

#[inline(always)]
const fn marks(child: &Node) -> usize {
    child.cursor as usize + 1
}

/// The word with how many credits reached the child in this step.
#[inline(always)]
const fn arrivals(child: &Node) -> usize {
    child.cursor as usize + 2
}

impl View<'_, '_> {
    #[inline(always)]
    pub(crate) fn credits(self, child: &Node) -> u16 {
        self.words[child.share as usize]
    }

    #[inline]
    pub(crate) fn count_entered(self, owner: &Node) -> usize {
        self.layout.children(owner).filter(|child| self.is_on_track(child)).count()
    }

    /// After a panic, a child with parameters may hold credits and yet be impossible to enter.
    fn is_stranded(self, child: &Node) -> bool {
        child.has(flag::PARAMS) && !self.is_on_track(child)
    }

    /// A child's credits, once the first entered child has taken those of the stranded ones.
    pub(in crate::engine) fn repaired_credits(self, owner: &Node, child: &Node) -> u16 {
        let children = self.layout.children(owner);
        let is_heir = children.clone().find(|child| self.is_on_track(child)).is_some_and(|heir| heir.id == child.id);
        let inherited = children.filter(|other| is_heir && self.is_stranded(other)).map(|other| self.credits(other));
        if self.is_stranded(child) { 0 } else { self.credits(child) + inherited.sum::<u16>() }
    }

    /// Whether the region has been active before, and could be entered as it was left.
    pub(in crate::engine) fn can_restore_credits(self, owner: &Node) -> bool {
        let mut holders = self.layout.children(owner).filter(|child| self.credits(child) > 0).peekable();
        holders.peek().is_some() && holders.all(|child| !child.has(flag::PARAMS))
    }
}

impl<M: Model> Fsm<'_, M> {
    #[inline(always)]
    pub(in crate::engine) fn may_move_credit(&self, route: &Route) -> bool {
        let (layout, view) = (self.layout(), self.view());
        let (owner, from, to) = (layout.node(route.domain), layout.node(route.from), layout.node(route.to));
        if from.id == to.id {
            return true;
        }
        let credits = view.credits(from);
        let is_pinned = credits <= self.word(arrivals(from)) || (credits == 1 && self.word(marks(from)) & STAYED != 0);
        // A chained transition is a step of its own.
        if is_pinned && !route.has(flag::CHAINED) {
            return false;
        }
        credits == 1 || view.is_on_track(to) || view.count_entered(owner) < usize::from(owner.max)
    }

    /// Whether a route within a concurrent region exits the child that it starts from.
    #[inline(always)]
    pub(in crate::engine) fn exits_its_child(&self, route: &Route) -> bool {
        route.from == route.to || self.view().credits(self.layout().node(route.from)) <= 1
    }

    #[inline(always)]
    pub(in crate::engine) fn note_stay(&mut self, node: &Node) {
        if node.id != ROOT && self.layout().node(node.parent).has(flag::CONCURRENT) {
            *self.word_mut(marks(node)) |= STAYED;
        }
    }

    pub(in crate::engine) fn give_all_credits(&mut self, owner: &Node, holder: &Node) {
        let total = self.layout().children(owner).map(|child| child.credits).fold(0, u16::saturating_add);
        for child in self.layout().children(owner) {
            *self.word_mut(child.share as usize) = if child.id == holder.id { total } else { 0 };
        }
    }

    pub(in crate::engine) fn reclaim_stranded_credits(&mut self, owner: &Node) {
        let Some(heir) = self.layout().children(owner).find(|child| self.view().is_on_track(child)) else { return };
        for child in self.layout().children(owner) {
            if self.view().is_stranded(child) {
                *self.word_mut(heir.share as usize) += core::mem::take(self.word_mut(child.share as usize));
            }
        }
    }

    /// Marks the children that are active as a step begins.
    #[inline(always)]
    pub(crate) fn begin_concurrent_step<P: Place<M>>(&mut self, owner: &Node) {
        for_children::<M, P>(
            self.layout(),
            owner,
            #[inline(always)]
            |child| _ = self.mark_for_step(child),
        );
    }

    /// Readies one child for a step, and says whether it is active.
    #[inline(always)]
    pub(crate) fn mark_for_step(&mut self, child: &Node) -> bool {
        let is_active = self.cursor(child) != 0;
        self.set_marks(child, if is_active { DUE } else { 0 });
        is_active
    }

    /// Replaces a child's marks, and forgets the credits that have reached it.
    #[inline(always)]
    pub(crate) fn set_marks(&mut self, child: &Node, bits: u16) {
        self.cells.words_mut()[marks(child)..arrivals(child) + 1].copy_from_slice(&[bits, 0]);
    }

    /// Leaves an active child out of the rest of this step.
    #[cfg(feature = "xml")]
    pub(crate) fn sit_out_step(&mut self, child: &Node) {
        *self.word_mut(marks(child)) = SITS_OUT;
    }

    #[cfg(feature = "xml")]
    pub(crate) fn sits_out_step(&self, child: &Node) -> bool {
        self.word(marks(child)) == SITS_OUT
    }

    /// Whether the child has been active since the step began.
    #[inline(always)]
    pub(crate) fn is_due_in_step(&self, child: &Node) -> bool {
        self.word(marks(child)) & DUE != 0
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    pub(in crate::engine) fn enter_concurrent(&mut self, owner: &Node, mode: Mode) {
        let restores = mode.restores() && self.fsm.view().can_restore_credits(owner);
        if !restores {
            for child in self.fsm.layout().children(owner) {
                *self.fsm.word_mut(child.share as usize) = child.credits;
            }
        }
        for child in self.fsm.layout().children(owner) {
            if restores && self.fsm.view().credits(child) > 0 {
                self.enter_child(child, mode.below());
            } else if !restores && child.has(flag::INITIAL) {
                self.enter_child(child, Mode::Fresh);
            }
        }
    }

    #[inline]
    pub(in crate::engine) fn move_credit<W: Way<M>>(&mut self, index: u32, event: Option<&M::Event>) {
        let route = route!(self, W, index);
        let (from, to) = (node!(self, W::From, route.from), node!(self, W::To, route.to));
        if self.fsm.exits_its_child(route) {
            self.leave_step::<W::From>(from);
        }
        if from.id != to.id {
            *self.fsm.word_mut(from.share as usize) -= 1;
            *self.fsm.word_mut(to.share as usize) += 1;
            *self.fsm.word_mut(arrivals(to)) = self.fsm.word(arrivals(to)).saturating_add(1);
            if route.has(flag::CHAINED) {
                *self.fsm.word_mut(arrivals(from)) = self.fsm.word(arrivals(from)).saturating_sub(1);
            }
            if route.target != to.id || to.has(flag::PARAMS) {
                self.leave_step::<W::To>(to);
            }
        }
        self.act::<W>(route, event);
        if !self.fsm.view().is_on_track(to) {
            self.enter_one::<W::To>(to.id);
            if route.target == to.id {
                self.enter_below::<W::To>(to.id);
            } else {
                if has!(W::To, to, flag::FUZZY) {
                    self.fsm.reset_degrees(to);
                }
                self.enter_to::<W::Target>(to.id, route.target);
            }
        }
    }

    /// Exits a child. If it enters again, this step does not visit it.
    #[inline(always)]
    fn leave_step<T: Place<M>>(&mut self, child: &Node) {
        self.exit_track_at::<T>(child.id);
        *self.fsm.word_mut(marks(child)) = 0;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::engine) fn step_concurrent<P: Place<M>, S: Step<M::Event>>(
        &mut self,
        owner: &Node,
        step: S,
    ) -> Reply {
        self.fsm.begin_concurrent_step::<P>(owner);
        let layout = self.fsm.layout();
        let mut turns = Turns { run: self, step, result: Reply::IGNORED };
        P::each_child(layout, owner, &mut turns);
        turns.result
    }

    pub(in crate::engine) fn exit_concurrent(&mut self, owner: &Node) {
        for child in self.fsm.layout().children(owner).rev() {
            self.leave_step::<Any>(child);
        }
    }
}

/// Gives its turn in a step to each child that was active as it began, until one exits the region.
struct Turns<'r, R, S> {
    run: &'r mut R,
    step: S,
    result: Reply,
}

impl<M: Handlers<C>, C, O: Watch + ?Sized, S: Step<M::Event>> Each<M> for Turns<'_, Run<'_, M, C, O>, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<T: Place<M>>(&mut self, child: Id) -> bool {
        let child = node!(self.run, T, child);
        if !self.run.fsm.is_due_in_step(child) {
            return true;
        }
        let reply = self.run.step_track::<T, S>(child.id, self.step);
        self.result.verdict = self.result.verdict.max(reply.verdict);
        let keeps_owner = reply.flow.keeps(node!(self.run, T::Parent, child.parent));
        if !keeps_owner {
            self.result.flow = reply.flow;
        }
        keeps_owner
    }
}
