//! Transitions that leave states active below their source: one that steers a child of a parallel state, and one that
//! moves a spare credit. Those states must still get the tick, and those that were just entered must not.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, flag};

use super::{Any, Flow, Fsm, Handlers, Memory, Model, Run, Watch};

impl<'a, M: Model> Fsm<'a, M> {
    /// Whether a line or handler of the machine can steer.
    pub(super) const MAY_STEER: bool = M::USES & flag::PARALLEL != 0 && M::USES & flag::INWARD != 0;
    pub(super) const MAY_SPARE_STATES: bool = Self::MAY_STEER || M::USES & flag::BY_CREDIT != 0;
    /// Whether a step may have to tell the states that it has entered from the others.
    pub(super) const NOTES_ENTRIES: bool = Self::MAY_SPARE_STATES || Self::MAY_PUT_OFF;

    /// For a transition to a descendant, the child that holds the target in the innermost active parallel state on the way.
    #[inline(always)]
    pub(super) fn steered_child(&self, source: Id, target: Id) -> Option<&'a Node> {
        let (layout, view) = (self.layout(), self.view());
        let mut child = layout.node(target);
        while uses!(M, flag::PARALLEL) && child.id != source {
            let parent = layout.node(child.parent);
            if parent.has(flag::PARALLEL) && view.is_active(child.id) {
                return Some(child);
            }
            child = parent;
        }
        None
    }

    /// Whether the request that was just made would leave states active below its source.
    #[inline(always)]
    pub(super) fn request_spares_states(&mut self) -> bool {
        let route = self.route(self.request);
        let spares = if route.has(flag::BY_CREDIT) {
            !self.exits_its_child(route)
        } else {
            route.has(flag::INWARD) && self.steered_child(route.source, route.target).is_some()
        };
        self.has_spared_states |= spares;
        spares
    }

    #[inline(always)]
    pub(super) fn begin_noting_entries(&mut self) {
        self.new_depths.insert(self.cells.copy_words()).as_mut().fill(0);
        self.has_spared_states = false;
    }

    /// Notes that what is on a state's track from this depth down has just been entered or resumed.
    #[inline(always)]
    pub(super) fn note_new(&mut self, node: &Node, depth: u8) {
        if Self::NOTES_ENTRIES
            && let Some(depths) = &mut self.new_depths
        {
            // Zero stands for none, and more for further out.
            let noted = &mut depths.as_mut()[node.cursor as usize];
            *noted = (*noted).max(u16::from(u8::MAX - depth));
        }
    }

    /// Whether this step has entered or resumed an active state.
    pub(super) fn is_new(&self, node: &Node) -> bool {
        self.new_depth(node).is_some_and(|depth| depth <= node.depth)
    }

    /// The depth from which a state's track is new, if any of it is.
    pub(super) fn new_depth(&self, node: &Node) -> Option<u8> {
        let noted = self.new_depths.as_ref()?.as_ref()[node.cursor as usize];
        (noted > 0).then(|| u8::MAX - noted as u8)
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Takes a transition that changes one child of a parallel state.
    pub(super) fn steer(&mut self, child: &Node, target: Id, act: impl FnOnce(&mut Self)) {
        if Fsm::<M>::MAY_STEER {
            self.fsm.has_spared_states = true;
            self.fsm.note_new(child, child.depth + 1);
        }
        if child.id == target {
            self.exit_track(child);
            act(self);
            self.enter_one::<Any>(target);
            self.enter_below::<Any>(target);
        } else {
            self.fsm.note_turn(child);
            self.exit_children(child.id);
            act(self);
            self.enter_to::<Any>(child.id, target);
        }
    }

    /// The whole tick of a state, but for what was entered in it.
    #[inline(never)]
    pub(super) fn tick_unless_new(&mut self, node: &Node) -> Flow {
        if self.fsm.is_new(node) {
            return Flow::ON;
        }
        let leaf = self.fsm.cursor(node) - 1;
        let mut progress = self.begin_tick::<Any, Any>(leaf, node.id);
        if progress.ticking.keeps(node) {
            progress = progress.after(self.tick_children_unless_new(node.id));
        }
        self.end_tick::<Any, Any>(leaf, node.id, progress).flow
    }

    #[inline(never)]
    pub(super) fn tick_children_unless_new(&mut self, state: Id) -> Flow {
        let node = self.fsm.layout().node(state);
        if node.has(flag::INLINE) {
            self.fsm.view().only_child(node).map_or(Flow::ON, |child| self.tick_unless_new(child))
        } else {
            self.tick_region::<Any>(state)
        }
    }
}
