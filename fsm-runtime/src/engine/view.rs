//! Questions about which states are active.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Children, Layout, Node, ROOT_CURSOR, flag};

use super::Packed;
use super::entry::Mode;

/// The root's cursor in a machine that has been stopped.
pub(crate) const STOPPED: u16 = u16::MAX;

/// A machine's tables and words.
#[derive(Clone, Copy)]
pub struct View<'a, 'w> {
    pub(crate) layout: &'a Layout<'a>,
    pub(crate) words: &'w [u16],
}

/// How a state stands between calls.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Out,
    Active,
    /// The next call will enter it, since the machine has yet to start or a handler panicked.
    Due(Mode),
}

impl<'a, 'w> View<'a, 'w> {
    /// A view of `words`.
    #[inline(always)]
    pub fn new(layout: &'a Layout<'a>, words: &'w [u16]) -> Self {
        Self { layout, words }
    }

    /// The state that a word holds.
    #[inline(always)]
    pub(crate) fn state_in(self, word: usize) -> Option<&'a Node> {
        self.layout.nodes.get(usize::from(self.words[word].wrapping_sub(1)))
    }

    /// Whether the machine has started and not stopped.
    #[inline(always)]
    pub fn is_running(self) -> bool {
        !matches!(self.words[ROOT_CURSOR], 0 | STOPPED)
    }

    /// Whether a state is entered, given that the owner of its track is.
    #[inline(always)]
    pub(crate) fn is_on_track(self, node: &Node) -> bool {
        node.contains(self.words[node.cursor as usize].wrapping_sub(1))
    }

    /// Whether the child of an active state is active.
    #[inline(always)]
    pub(crate) fn is_active_child(self, parent: &Node, child: &Node) -> bool {
        self.is_on_track(child) && (!parent.has(flag::STACK) || self.words[parent.region_word()] == child.id + 1)
    }

    /// Whether a state is active at this very moment, which may be in the middle of a transition.
    #[inline]
    pub(crate) fn is_active(self, state: Id) -> bool {
        let mut node = self.layout.node(state);
        while node.id != ROOT {
            let parent = self.layout.node(node.parent);
            if !self.is_active_child(parent, node) {
                return false;
            }
            node = parent;
        }
        self.is_running()
    }

    /// The active child of an active finite, fuzzy or stack region.
    #[inline]
    pub(crate) fn only_child(self, parent: &Node) -> Option<&'a Node> {
        if parent.has(flag::STACK) {
            return self.top(parent).filter(|top| self.is_on_track(top));
        }
        let leaf =
            self.state_in(parent.cursor as usize).filter(|leaf| leaf.id != parent.id && parent.contains(leaf.id))?;
        Some(self.layout.child_toward(parent.id, leaf.id))
    }

    /// The active children of an active state, in declaration order.
    #[inline]
    pub(crate) fn active_children(self, parent: &'a Node) -> impl DoubleEndedIterator<Item = &'a Node> + use<'a, 'w> {
        self.candidates(parent).filter(move |child| self.is_active_child(parent, child))
    }

    /// The children that may be active. It saves a search in regions that have only one.
    #[inline]
    pub(crate) fn candidates(self, parent: &Node) -> Children<'a> {
        if parent.has(flag::PARALLEL | flag::CONCURRENT) {
            self.layout.children(parent)
        } else {
            self.layout.only(self.only_child(parent))
        }
    }

    pub(super) fn has_entered_child(self, parent: &Node) -> bool {
        self.layout.children(parent).any(|child| self.is_on_track(child))
    }

    /// Whether a region with some children entered should have this one too.
    pub(super) fn is_owed(self, parent: &Node, child: &Node) -> bool {
        parent.has(flag::PARALLEL)
            || (parent.has(flag::CONCURRENT) && self.credits(child) > 0 && !child.has(flag::PARAMS))
    }

    /// The child that a region remembers.
    pub(crate) fn last_child(self, node: &Node) -> Option<&'a Node> {
        if node.has(flag::REMEMBERS) { self.state_in(node.last as usize) } else { None }
    }

    /// Whether an active state's region or sub-machine has finished.
    pub fn is_done(self, node: &'a Node) -> bool {
        if node.has(flag::SUB) {
            self.words[node.region_word()] != 0
        } else if node.has(flag::PARALLEL) {
            self.layout
                .children(node)
                .all(|child| self.is_on_track(child) && (child.has(flag::FINAL) || self.is_done(child)))
        } else {
            self.active_children(node).any(|child| child.has(flag::FINAL))
        }
    }

    /// The innermost active state, or the one that the next call will enter. The first declared, if there are several.
    /// If a start will draw it by the `degrees` that history has kept, the likeliest.
    #[inline]
    pub fn innermost(self, degrees: &[Packed<f32>]) -> Id {
        let mut cursor = ROOT_CURSOR;
        while let Some(leaf) = self.state_in(cursor) {
            if leaf.end == leaf.id + 1 {
                return leaf.id;
            }
            let Some(track) = self.first_track(leaf) else { break };
            cursor = track.cursor as usize;
        }
        self.search_innermost(degrees)
    }

    /// The top of an active stack, or the first child of an active concurrent or parallel region that is active
    /// or, after a panic, ought to be.
    #[inline(always)]
    pub(crate) fn first_track(self, owner: &Node) -> Option<&'a Node> {
        if owner.has(flag::STACK) {
            self.top(owner)
        } else if owner.has(flag::SPLIT) {
            self.layout.children(owner).find(|child| self.is_on_track(child) || self.is_owed(owner, child))
        } else {
            None
        }
    }

    fn search_innermost(self, degrees: &[Packed<f32>]) -> Id {
        let mut node = self.layout.node(ROOT);
        let mut presence = if self.is_running() { Presence::Active } else { Presence::Due(Mode::Fresh) };
        let mut are_degrees_kept = false;
        loop {
            if let Presence::Due(mode) = presence
                && node.has(flag::FUZZY)
                && !self.is_running()
            {
                let restores = mode.at(node).restores() && self.last_child(node).is_some();
                let is_inner = node.has(flag::IN_FUZZY);
                let is_drawn = is_inner && !restores && (are_degrees_kept || node.has(flag::HISTORY));
                are_degrees_kept = if is_inner { are_degrees_kept || node.has(flag::DEEP) } else { restores };
                if is_drawn && let Some(child) = self.likeliest_child(node, degrees) {
                    (node, presence) = (child, Presence::Due(Mode::Fresh));
                    continue;
                }
            }
            // Where several children can be active, a panic may have left an earlier one due.
            let has_one = presence == Presence::Active && !node.has(flag::PARALLEL | flag::CONCURRENT);
            let active = if has_one { self.only_child(node) } else { None };
            let mut children = active.map_or_else(|| self.layout.children(node), |child| self.layout.only(Some(child)));
            let present =
                |child| Some((child, self.presence_in(node, presence, child))).filter(|found| found.1 != Presence::Out);
            match children.find_map(present) {
                Some(found) => (node, presence) = found,
                None => return node.id,
            }
        }
    }

    /// The first child with the most membership, if any has some.
    fn likeliest_child(self, owner: &Node, degrees: &[Packed<f32>]) -> Option<&'a Node> {
        let share = |child: &Node| degrees[child.share as usize].0;
        self.layout
            .children(owner)
            .rev()
            .filter(|child| share(child) > 0.0)
            .max_by(|a, b| share(a).total_cmp(&share(b)))
    }

    /// Whether a state is active between calls. After a handler's panic, what the next call will enter counts.
    #[inline]
    pub fn is_in(self, state: Id) -> bool {
        match self.plain_leaf() {
            Some(leaf) => self.layout.node(state).contains(leaf.id),
            None => self.presence(self.layout.node(state)) != Presence::Out,
        }
    }

    /// The state that the root's cursor is on, if it has no children. Then only it and its ancestors are active.
    #[inline(always)]
    fn plain_leaf(self) -> Option<&'a Node> {
        self.state_in(ROOT_CURSOR).filter(|leaf| leaf.end == leaf.id + 1)
    }

    /// The states for which [`View::is_in`] holds, without the root.
    pub fn active_states(self) -> ActiveStates<'a, 'w> {
        ActiveStates { view: self, next: ROOT + 1, due_until: if self.is_running() { ROOT } else { Id::MAX } }
    }

    fn presence(self, node: &Node) -> Presence {
        if node.id == ROOT {
            return if self.is_running() { Presence::Active } else { Presence::Out };
        }
        let parent = self.layout.node(node.parent);
        self.presence_in(parent, self.presence(parent), node)
    }

    fn presence_in(self, parent: &Node, parents: Presence, child: &Node) -> Presence {
        let mode = match parents {
            Presence::Out => return Presence::Out,
            Presence::Due(mode) => mode,
            Presence::Active if parent.has(flag::STACK) && self.entered_top(parent).is_some() => {
                let is_top = self.entered_top(parent).is_some_and(|top| top.id == child.id);
                return if is_top { Presence::Active } else { Presence::Out };
            }
            Presence::Active if self.is_on_track(child) => return Presence::Active,
            Presence::Active if parent.has(flag::INLINE) && self.only_child(parent).is_some() => return Presence::Out,
            Presence::Active if self.has_entered_child(parent) => {
                return if self.is_owed(parent, child) { Presence::Due(Mode::Fresh) } else { Presence::Out };
            }
            Presence::Active => Mode::Fresh,
        };
        self.presence_on_entry(parent, mode.at(parent), child)
    }

    fn presence_on_entry(self, parent: &Node, mode: Mode, child: &Node) -> Presence {
        let restored = if !mode.restores() {
            None
        } else if parent.has(flag::PARALLEL) {
            Some(true)
        } else if parent.has(flag::CONCURRENT) {
            self.can_restore_credits(parent).then(|| self.credits(child) > 0)
        } else {
            self.last_child(parent).map(|last| last.id == child.id)
        };
        match restored {
            Some(true) => Presence::Due(mode.below()),
            None if child.has(flag::INITIAL) => Presence::Due(Mode::Fresh),
            _ => Presence::Out,
        }
    }

    /// A state's absolute degree of membership, between calls.
    pub fn degree(self, degrees: &[Packed<f32>], state: Id) -> f32 {
        let mut node = self.layout.node(state);
        let mut share = 1.0;
        let mut is_initial = true;
        while node.has(flag::IN_FUZZY) {
            share *= degrees[node.share as usize].0;
            is_initial &= node.has(flag::INITIAL);
            node = self.layout.node(node.parent);
        }
        let presence = self.presence(node);
        if presence == Presence::Out {
            return 0.0;
        }
        // A region that has yet to be entered has no degrees.
        if node.id != state && (presence != Presence::Active || self.only_child(node).is_none()) {
            share = f32::from(is_initial);
        }
        if node.id == ROOT { share } else { share * self.degree(degrees, node.parent) }
    }

    /// The degree of a state whose code is running.
    #[inline]
    pub(crate) fn product_of_degrees(self, degrees: &[Packed<f32>], state: Id) -> f32 {
        let mut node = self.layout.node(state);
        let mut product = 1.0;
        while node.id != ROOT {
            if node.has(flag::IN_FUZZY) {
                product *= degrees[node.share as usize].0;
            }
            node = self.layout.node(node.parent);
        }
        product
    }

    /// The credits that a state holds, between calls; none unless it is a child of an active concurrent region.
    pub fn credits_of(self, state: Id) -> u32 {
        let node = self.layout.node(state);
        let parent = self.layout.node(node.parent);
        let mode = match self.presence(parent) {
            Presence::Out => return 0,
            _ if !parent.has(flag::CONCURRENT) => return 0,
            Presence::Active if self.has_entered_child(parent) => return self.repaired_credits(parent, node).into(),
            Presence::Active => Mode::Fresh,
            Presence::Due(mode) => mode,
        };
        let restores = mode.at(parent).restores() && self.can_restore_credits(parent);
        u32::from(if restores { self.credits(node) } else { node.credits })
    }

    /// The suspended children of each active stack, bottom first.
    pub fn suspended(self) -> impl Iterator<Item = Id> + use<'a, 'w> {
        let owners = self.layout.nodes.iter().filter(move |node| node.has(flag::STACK) && self.is_active(node.id));
        owners.flat_map(move |owner| {
            let from_top = move || core::iter::successors(self.entered_top(owner), move |node| self.under(node));
            (1..from_top().count()).rev().filter_map(move |depth| from_top().nth(depth)).map(|node| node.id)
        })
    }
}

/// The ids of the active states, in declaration order.
#[derive(Clone)]
pub struct ActiveStates<'a, 'w> {
    view: View<'a, 'w>,
    next: Id,
    /// Below this id, the parent of the next state may not be active yet.
    due_until: Id,
}

impl Iterator for ActiveStates<'_, '_> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        let Some(leaf) = self.view.plain_leaf() else { return self.search() };
        let state = (self.next <= leaf.id).then(|| self.view.layout.child_toward(self.next - 1, leaf.id).id)?;
        self.next = state + 1;
        Some(state)
    }
}

impl ActiveStates<'_, '_> {
    fn search(&mut self) -> Option<Id> {
        loop {
            let node = self.view.layout.nodes.get(usize::from(self.next))?;
            let presence = if node.id < self.due_until {
                self.view.presence(node)
            } else {
                self.view.presence_in(self.view.layout.node(node.parent), Presence::Active, node)
            };
            if let Presence::Due(_) = presence {
                self.due_until = self.due_until.max(node.end);
            }
            if presence != Presence::Out {
                self.next += 1;
                return Some(node.id);
            }
            self.next = node.end;
        }
    }
}
