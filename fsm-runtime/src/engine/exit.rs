//! Exiting states, innermost first.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, flag};

use super::nested::Control;
use super::{Any, Change, Flow, Fsm, Handlers, Memory, Model, Place, Run, Visit, Watch};

/// Exits from a leaf up to a state on its track, which stays.
struct ExitTo<'r, R>(&'r mut R, Id);

impl<M: Handlers<C>, C, O: Watch + ?Sized> Visit<M> for ExitTo<'_, Run<'_, M, C, O>> {
    type Out = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) {
        let Self(run, state) = self;
        run.exit_region::<L>(leaf);
        if leaf != state {
            run.exit_up::<L>(leaf, state);
        }
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Exits all below `state`. `L` was its track's leaf, and still is if `EXACT`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn exit_below<L: Place<M>, P: Place<M>, const EXACT: bool>(&mut self, leaf: Id, state: Id) {
        let node = node!(self, P, state);
        if has!(P, node, flag::INLINE) {
            if const { P::IS_KNOWN && P::MAY & flag::EXIT_BELOW == 0 && !O::TAKES_NOTES } {
                self.fsm.cells.words_mut()[node.cursor as usize] = node.id + 1;
            } else if EXACT || (L::IS_KNOWN && self.fsm.cursor(node) == leaf + 1) {
                ExitTo(self, node.id).visit::<L>(leaf);
            } else {
                self.aside::<P, _>(|run| run.exit_children_at::<P>(state));
            }
        } else {
            self.exit_region::<P>(node.id);
        }
    }

    /// Exits all below `state`, even if an entry was cut short there.
    pub(crate) fn exit_children(&mut self, state: Id) {
        let leaf = self.fsm.cursor(self.fsm.layout().node(state)) - 1;
        ExitTo(self, state).visit::<Any>(leaf);
    }

    /// Exits all below `state`, whose entry is complete.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn exit_children_at<P: Place<M>>(&mut self, state: Id) {
        let node = node!(self, P, state);
        if P::IS_KNOWN {
            P::with_leaf(self.fsm.layout(), self.fsm.cursor(node), ExitTo(self, node.id));
        } else {
            self.exit_children(state);
        }
    }

    /// Exits a track's state with all below it, if it is entered.
    pub(crate) fn exit_track(&mut self, track: &Node) {
        self.exit_track_at::<Any>(track.id);
    }

    /// See [`Run::exit_track`].
    #[inline]
    pub(super) fn exit_track_at<T: Place<M>>(&mut self, track: Id) {
        let track = node!(self, T, track);
        if self.fsm.view().is_on_track(track) {
            self.exit_children_at::<T>(track.id);
            self.exit_one::<T>(track.id);
            self.fsm.note_left(track);
        }
    }

    /// Exits the tracks or the sub-machine below a leaf.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit_region<L: Place<M>>(&mut self, leaf: Id) {
        let node = node!(self, L, leaf);
        if has!(L, node, flag::SPLIT | flag::SUB) {
            self.aside::<L, _>(|run| run.exit_tracks(node));
        }
    }

    fn exit_tracks(&mut self, owner: &Node) {
        if has!(owner, flag::STACK) {
            self.exit_stack(owner, None);
        } else if has!(owner, flag::CONCURRENT) {
            self.exit_concurrent(owner);
        } else if has!(owner, flag::PARALLEL) {
            self.fsm.layout().children(owner).rev().for_each(|child| self.exit_track(child));
        } else if has!(owner, flag::SUB) {
            self.call_sub::<Any>(owner.id, Control::Stop);
        }
    }

    /// Exits `state`, whose children have exited, and its ancestors below `domain`, which is on its track.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn exit_up<P: Place<M>>(&mut self, state: Id, domain: Id) {
        let node = node!(self, P, state);
        self.exit_one::<P>(node.id);
        if has!(P, node, flag::TRACK) {
        } else if node.parent != domain {
            self.exit_up::<P::Parent>(node.parent, domain);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit_one<P: Place<M>>(&mut self, state: Id) {
        let node = node!(self, P, state);
        if has!(P, node, flag::EXIT) {
            call!(self, exit(node.id));
        }
        self.fsm.cells.words_mut()[node.cursor as usize] = if has!(P, node, flag::TRACK) { 0 } else { node.parent + 1 };
        if O::TAKES_NOTES {
            self.observer.note(Change::Exit, node.id);
        }
        if O::IS_ACTIVE {
            self.report_lapsed_degrees(node);
            self.report(node.id, |observer, state| observer.exit(state));
        }
        if has!(P, node, flag::LATENCY) {
            self.fsm.cancel_wait(node);
        }
        if has!(P, node, flag::PERIODIC | flag::FUZZY) {
            self.fsm.keep_used_time(node);
        }
        if has!(P, node, flag::PARKS) {
            self.fsm.drop_pending(node);
        }
        if has!(P, node, flag::DATA) {
            M::drop_data(node.id, self.data);
        }
    }
}

impl<M: Model> Fsm<'_, M> {
    /// Starts to note in [`Fsm::cut`] how much of this state's lineage exits.
    #[inline(always)]
    pub(super) fn watch_lineage(&mut self, origin: Id) {
        (self.origin, self.cut) = (origin, Flow::ON);
    }

    /// Notes that all below `domain` exits.
    #[inline(always)]
    pub(super) fn note_turn(&mut self, domain: &Node) {
        if domain.contains(self.origin) {
            self.cut = self.cut.and(Flow(domain.depth + 1));
        }
    }

    /// Notes that `node` has exited or been suspended.
    #[inline(always)]
    pub(super) fn note_left(&mut self, node: &Node) {
        if node.contains(self.origin) {
            self.cut = self.cut.and(Flow(node.depth));
        }
    }
}
