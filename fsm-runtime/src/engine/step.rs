//! Passing a tick or an event down to the active tracks, whatever kind of region holds them.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, flag};

use super::nested::Op;
use super::{Fsm, Handlers, Place, Reply, Run, Visit, Watch};

/// A tick, the `OnBefore` pass of an event, or its offer.
pub(super) trait Step<E>: Op<E> + Copy {
    /// Does the step on the track whose leaf is `L`.
    fn on_leaf<M: Handlers<C, Event = E>, C, O: Watch + ?Sized, L: Place<M>>(
        self,
        run: &mut Run<'_, M, C, O>,
        leaf: Id,
    ) -> Reply;

    /// Does the step on a track that may have changed since the step began. `None` if [`Step::on_leaf`] will do.
    fn on_changed_track<M: Handlers<C, Event = E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'_, M, C, O>,
        track: &Node,
    ) -> Option<Reply> {
        run.fsm.new_depth(track).map(|_| Reply::IGNORED)
    }
}

struct OnLeaf<'r, R, S>(&'r mut R, S);

struct OnTrack<'r, R, S>(&'r mut R, S);

impl<M: Handlers<C>, C, O: Watch + ?Sized, S: Step<M::Event>> Visit<M> for OnLeaf<'_, Run<'_, M, C, O>, S> {
    type Out = Reply;

    #[inline(always)]
    fn visit<L: Place<M>>(self, leaf: Id) -> Reply {
        let Self(run, step) = self;
        if uses!(M, flag::FINAL | flag::SUB) && run.is_over::<L>(leaf) {
            Reply::IGNORED
        } else {
            step.on_leaf::<M, C, O, L>(run, leaf)
        }
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized, S: Step<M::Event>> Visit<M> for OnTrack<'_, Run<'_, M, C, O>, S> {
    type Out = Reply;

    #[inline(always)]
    fn visit<T: Place<M>>(self, track: Id) -> Reply {
        self.0.step_track::<T, S>(track, self.1)
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Does a step on the whole machine. `None`, with nothing done, if it has states left to enter or has stopped.
    #[inline(always)]
    pub(super) fn step<S: Step<M::Event>>(&mut self, step: S) -> Option<Reply> {
        if Fsm::<M>::NOTES_ENTRIES {
            self.fsm.begin_noting_entries();
        }
        Self::with_leaf(self.fsm.layout(), self.fsm.word(fsm_model::layout::ROOT_CURSOR), OnLeaf(self, step))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn step_track<T: Place<M>, S: Step<M::Event>>(&mut self, track: Id, step: S) -> Reply {
        let track = node!(self, T, track);
        if Fsm::<M>::MAY_SPARE_STATES
            && self.fsm.has_spared_states
            && let Some(reply) = self.aside::<T, _>(|run| step.on_changed_track(run, track))
        {
            return reply;
        }
        let cursor = self.fsm.cursor(track);
        T::with_leaf(self.fsm.layout(), cursor, OnLeaf(self, step)).unwrap_or(Reply::IGNORED)
    }

    /// Does a step on the tracks or the sub-machine below a leaf.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn step_region<L: Place<M>, S: Step<M::Event>>(&mut self, leaf: Id, step: S) -> Reply {
        let node = node!(self, L, leaf);
        if has!(L, node, flag::PARALLEL) {
            self.step_parallel::<L, S>(node, step)
        } else if has!(L, node, flag::CONCURRENT) {
            self.step_concurrent::<L, S>(node, step)
        } else if has!(L, node, flag::STACK) {
            L::with_child(self.fsm.word(node.region_word()) - 1, OnTrack(self, step))
        } else if has!(L, node, flag::SUB) {
            self.step_sub::<L>(node.id, step)
        } else {
            Reply::IGNORED
        }
    }

    /// Whether the root's cursor is on this leaf and the machine is done.
    #[inline(always)]
    pub(super) fn is_over<L: Place<M>>(&self, leaf: Id) -> bool {
        let node: &Node = node!(self, L, leaf);
        has!(L, node, flag::MAY_END) && (node.id != ROOT || self.fsm.view().is_done(node))
    }
}
