//! Entering states, outermost first: to a target, then down through initial or remembered children.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, flag};

use super::nested::Control;
use super::{Any, Change, Handlers, Memory, Packed, Place, Run, View, Watch};

/// How a region picks its children when no target names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// By `initial`.
    Fresh,
    /// As it last was.
    Shallow,
    /// As it last was, at every level.
    Deep,
    /// By its degrees, as the rest of a draw in the fuzzy region around it.
    Drawn,
}

impl Mode {
    /// This mode, with the history that `node` declares.
    pub(super) fn at(self, node: &Node) -> Self {
        match self {
            Self::Drawn if node.has(flag::FUZZY) => self,
            _ if node.has(flag::DEEP) => Self::Deep,
            Self::Fresh | Self::Drawn if node.has(flag::HISTORY) => Self::Shallow,
            Self::Drawn => Self::Fresh,
            _ => self,
        }
    }

    /// Whether the region goes back to where it last was.
    pub(super) const fn restores(self) -> bool {
        matches!(self, Self::Shallow | Self::Deep)
    }

    /// The mode for the children of a region that was entered in this one.
    pub(super) const fn below(self) -> Self {
        if matches!(self, Self::Shallow) { Self::Fresh } else { self }
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Enters the states below `domain` that lead to `target`, and all that they bring with them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter_to<T: Place<M>>(&mut self, domain: Id, target: Id) {
        self.enter_path::<T>(domain, target);
        if const { T::MAY & (flag::INLINE | flag::SPLIT | flag::SUB) != 0 } {
            self.enter_below::<T>(target);
        }
        if uses!(M, flag::PARALLEL) {
            self.enter_later_siblings::<T>(domain, target);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_path<P: Place<M>>(&mut self, domain: Id, state: Id) {
        let node = node!(self, P, state);
        let parent = node!(self, P::Parent, node.parent);
        if const { P::IS_KNOWN && P::NODE.depth <= 1 } {
        } else if node.parent != domain {
            self.enter_path::<P::Parent>(domain, node.parent);
        }
        if has!(P::Parent, parent, flag::STACK) {
            self.fsm.put_on_top(parent, node);
        } else if has!(P::Parent, parent, flag::PARALLEL | flag::CONCURRENT | flag::FUZZY) {
            self.aside::<P, _>(|run| run.make_way(parent, node, parent.id != domain));
        }
        self.enter_one::<P>(node.id);
    }

    /// Readies a region for a child that is on the path to a target.
    fn make_way(&mut self, owner: &Node, child: &Node, is_owner_new: bool) {
        if has!(owner, flag::PARALLEL) {
            self.enter_parallel(owner, owner.id..child.id, Mode::Fresh);
        } else if has!(owner, flag::CONCURRENT) {
            self.fsm.give_all_credits(owner, child);
        } else if has!(owner, flag::FUZZY) {
            self.give_whole_membership(owner, child, is_owner_new);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_later_siblings<P: Place<M>>(&mut self, domain: Id, state: Id) {
        let node = node!(self, P, state);
        let parent = node!(self, P::Parent, node.parent);
        if has!(P::Parent, parent, flag::PARALLEL) {
            self.aside::<P, _>(|run| run.enter_parallel(parent, node.end..parent.end, Mode::Fresh));
        }
        if const { P::IS_KNOWN && P::NODE.depth <= 1 } {
        } else if node.parent != domain {
            self.enter_later_siblings::<P::Parent>(domain, node.parent);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter_below<P: Place<M>>(&mut self, state: Id) {
        let node = node!(self, P, state);
        if has!(P, node, flag::HISTORY | flag::FUZZY | flag::SPLIT | flag::SUB) {
            self.aside::<P, _>(|run| run.enter_region(node!(run, P, state), Mode::Fresh));
        } else if has!(P, node, flag::FINITE) {
            self.enter_one::<P::Initial>(node.initial);
            self.enter_below::<P::Initial>(node.initial);
        }
    }

    /// Enters a state that its region has picked, and all below it.
    pub(crate) fn enter_child(&mut self, node: &'a Node, mode: Mode) {
        self.enter_one::<Any>(node.id);
        if node.has(flag::INLINE | flag::SPLIT | flag::SUB) {
            self.enter_region(node, mode);
        }
    }

    /// Enters the children or the sub-machine of a state that has none entered.
    pub(crate) fn enter_region(&mut self, node: &'a Node, mode: Mode) {
        let mode = mode.at(node);
        if has!(node, flag::PARALLEL) {
            self.enter_parallel(node, node.id..node.end, mode.below());
        } else if has!(node, flag::CONCURRENT) {
            self.enter_concurrent(node, mode);
        } else if has!(node, flag::SUB) {
            self.start_sub(node, mode);
        } else if has!(node, flag::INLINE | flag::STACK) {
            let last = if mode.restores() { self.last_child(node) } else { None };
            let (child, mode) = match last {
                Some(child) => {
                    if O::IS_ACTIVE && has!(node, flag::FUZZY) {
                        self.report_degrees(node);
                    }
                    (child, mode.below())
                }
                None if has!(node, flag::FUZZY) => self.first_member(node, mode),
                None => (self.fsm.layout().node(node.initial), Mode::Fresh),
            };
            if has!(node, flag::STACK) {
                self.fsm.put_on_top(node, child);
            }
            self.enter_child(child, mode);
        }
    }

    fn last_child(&self, node: &Node) -> Option<&'a Node> {
        let last = match self.fsm.recall {
            Some(words) if !node.has(flag::REMEMBERS) => View::new(self.fsm.layout(), words).only_child(node),
            _ => self.fsm.view().last_child(node),
        };
        last.filter(|child| !child.has(flag::PARAMS))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter_one<P: Place<M>>(&mut self, state: Id) {
        let node = node!(self, P, state);
        if has!(P, node, flag::CELLS) {
            self.fsm.cells.words_mut()[node.words.range()].fill(0);
            self.fsm.cells.times_mut()[node.times.range()].fill(Packed(self.fsm.timing.late));
        }
        if const { M::LOAD_CELLS.is_some() } {
            self.fsm.forget_overdue(node.id);
        }
        self.fsm.note_new(node, node.depth);
        if has!(P, node, flag::INIT) {
            call!(self, init(node.id));
        }
        self.fsm.cells.words_mut()[node.cursor as usize] = node.id + 1;
        if has!(P, node, flag::REMEMBERED | flag::FINAL) {
            self.note_active::<P>(node.id);
        }
        if O::TAKES_NOTES {
            self.observer.note(Change::Enter, node.id);
        }
        if O::IS_ACTIVE {
            self.report(node.id, |observer, state| observer.enter(state));
        }
        if has!(P, node, flag::ENTER) {
            call!(self, enter(node.id));
        }
        if has!(P, node, flag::CHAINS) {
            self.fsm.note_entered(node);
        }
    }

    /// What a state's entry or resumption means for its parent.
    #[inline(always)]
    pub(super) fn note_active<P: Place<M>>(&mut self, state: Id) {
        let node = node!(self, P, state);
        if has!(P, node, flag::REMEMBERED) {
            *self.fsm.word_mut(node!(self, P::Parent, node.parent).last as usize) = node.id + 1;
        }
        if has!(P, node, flag::FINAL) {
            self.fsm.note_finish();
            if uses!(M, flag::ON_DONE) {
                self.aside::<P, _>(|run| run.fsm.note_done(node.parent));
            }
        }
    }

    /// Enters what a handler's panic left unentered below an active state.
    pub(super) fn repair(&mut self, node: &'a Node) {
        if has!(node, flag::STACK) {
            self.uncover_top(node);
        }
        let view = self.fsm.view();
        if has!(node, flag::SUB) {
            self.call_sub::<Any>(node.id, Control::Repair);
        } else if !view.has_entered_child(node) {
            self.enter_region(node, Mode::Fresh);
        } else {
            if has!(node, flag::CONCURRENT) {
                self.fsm.reclaim_stranded_credits(node);
            }
            for child in self.fsm.layout().children(node) {
                let view = self.fsm.view();
                if view.is_active_child(node, child) {
                    self.repair(child);
                } else if view.is_owed(node, child) {
                    self.enter_child(child, Mode::Fresh);
                }
            }
        }
    }
}
