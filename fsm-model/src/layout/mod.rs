//! Where a chart's states keep their progress: the tables that the runtime walks.
//!
//! A machine's memory is three flat arrays, all zero at first: 16-bit *words*, *times* in
//! nanoseconds, and *degrees*. States that are never entered together share cells.
//!
//! A *track* is the root, or a child of a stack, concurrent or parallel region, with all that lies below
//! it through finite and fuzzy regions. One word, its *cursor*, holds its innermost entered state.
//! A word that holds a state holds its id plus one, so that zero means none.

#[cfg(feature = "alloc")]
mod deadlines;
pub mod flag;
mod packed;
#[cfg(feature = "alloc")]
mod plan;
#[cfg(feature = "alloc")]
pub(crate) mod routes;

#[cfg(feature = "alloc")]
pub use plan::{Needs, Period, Plan, Shares, share};

use crate::chart::Id;
use flag::Flags;

/// The root's cursor.
pub const ROOT_CURSOR: usize = 0;
/// The word that a [`flag::GUARDED`] machine sets during a call.
pub const BUSY_WORD: usize = 1;

/// A duration in nanoseconds, saturating at about 584 years.
#[inline(always)]
pub const fn nanos(duration: core::time::Duration) -> u64 {
    duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos() as u64)
}

/// The most that [`tolerance`] gives.
pub const MAX_TOLERANCE: u64 = 1_000_000;

/// How near its end a timer of this length has ended. A `dt` is cut to whole nanoseconds, so up to a thousand ticks
/// a second lose less than a millionth of their time.
#[inline(always)]
pub const fn tolerance(length: u64) -> u64 {
    match length {
        ..2000 => length / 2,
        2000..1_000_000_000 => 1000,
        1_000_000_000..1_000_000_000_000 => length / 1_000_000,
        _ => MAX_TOLERANCE,
    }
}

/// The time at which a timer of this length has ended.
#[inline(always)]
pub const fn end_of(length: u64) -> u64 {
    length - tolerance(length)
}

/// The tables of one machine.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// One node for each state of the chart.
    pub nodes: &'a [Node],
    /// One route for each edge of the chart.
    pub routes: &'a [Route],
    /// The timers of each state in turn: its latency, its fuzzy period, its `OnEvery`s, then its lines.
    pub timers: &'a [Timer],
}

/// A run of cells or table rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The first index.
    pub start: u32,
    /// How many there are.
    pub len: u32,
}

/// What the runtime needs to know of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// What the state has.
    pub flags: Flags,
    /// The state.
    pub id: Id,
    /// Its parent.
    pub parent: Id,
    /// One past its last descendant.
    pub end: Id,
    /// Its first initial child; itself if it has none.
    pub initial: Id,
    /// How many states contain it.
    pub depth: u8,
    /// The word with its track's cursor. A stack's child has the state under it in the next word;
    /// a concurrent child has its marks for this step in the next two.
    pub cursor: u32,
    /// The words that its entry clears. See [`Node::pending_word`] and the methods after it.
    pub words: Run,
    /// Its running times: its clock first, if it has one, and [`Node::untested_time`] last. Its computed lengths follow them.
    pub times: Run,
    /// Its rows in [`Layout::timers`].
    pub timers: Run,
    /// Its first row in [`Layout::routes`].
    pub routes: u32,
    /// The word with its last active child, if it remembers one.
    pub last: u32,
    /// The cell with its share of its region: a degree, or a word of credits.
    pub share: u32,
    /// The first of its two places for kept arguments: those of a chained request, then those of a waiting one.
    pub parked: u16,
    /// The credits that it starts with.
    pub credits: u16,
    /// The most children that may be active together in its concurrent region.
    pub max: u16,
    /// Its priority on a stack, if any sibling declares one.
    pub priority: Option<i32>,
}

/// What the runtime needs to know of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// What the route has.
    pub flags: Flags,
    /// Its row in [`Layout::routes`].
    pub index: u32,
    /// The declaring state.
    pub source: Id,
    /// The named state; the source for `stay` and `pop`.
    pub target: Id,
    /// The innermost state that is sure to stay active: where the transition turns.
    pub domain: Id,
    /// The child of the domain that contains the source; the domain if that is the source.
    pub from: Id,
    /// The child of the domain that contains the target.
    pub to: Id,
    /// The line's number in its source.
    pub line: u16,
    /// Its bit among its source's latches, if it is [`flag::LATCHED`].
    pub latch: u16,
    /// Its row in [`Layout::timers`], for `after` and `every`.
    pub timer: u32,
}

/// A length of time that a state waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer {
    /// What it is for.
    pub kind: TimerKind,
    /// The time cell that runs toward it.
    pub elapsed: u32,
    /// How long it is.
    pub length: Length,
    /// Whether its periods may raise events.
    pub raises: bool,
}

/// What a [`Timer`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimerKind {
    /// `latency`.
    Latency,
    /// `fuzzy every`.
    FuzzyStep,
    /// `OnEvery`.
    OnEvery,
    /// An `after` line, which reads the state's clock.
    After,
    /// An `every` line.
    Every,
}

/// The length of a [`Timer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Nanoseconds.
    Fixed(u64),
    /// The time cell that is filled on entry.
    Computed(u32),
}

impl Run {
    /// No cells.
    pub const EMPTY: Self = Self { start: 0, len: 0 };

    /// The indices.
    #[inline(always)]
    pub const fn range(self) -> core::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl Node {
    /// All zero.
    pub const BLANK: Self = Self {
        flags: 0,
        id: 0,
        parent: 0,
        end: 0,
        initial: 0,
        depth: 0,
        cursor: 0,
        words: Run::EMPTY,
        times: Run::EMPTY,
        timers: Run::EMPTY,
        routes: 0,
        last: 0,
        share: 0,
        parked: 0,
        credits: 0,
        max: 0,
        priority: None,
    };

    /// Whether the state has any of `flags`.
    #[inline(always)]
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags & flags != 0
    }

    /// Whether `id` is this state or one of its descendants.
    #[inline(always)]
    pub const fn contains(&self, id: Id) -> bool {
        self.id <= id && id < self.end
    }

    /// The word with what the state still has to ask for, if it has [`flag::CHAINS`].
    #[inline(always)]
    pub const fn pending_word(&self) -> usize {
        self.words.start as usize
    }

    /// The word with its waiting request, if it has [`flag::LATENCY`]. The next holds that request's event.
    #[inline(always)]
    pub const fn wait_word(&self) -> usize {
        self.pending_word() + self.has(flag::CHAINS) as usize
    }

    /// The word with the top of its stack, or with whether its sub-machine is done.
    #[inline(always)]
    pub const fn region_word(&self) -> usize {
        self.wait_word() + 2 * self.has(flag::LATENCY) as usize
    }

    /// The first word of its latches. The words of its children's tracks follow them.
    #[inline(always)]
    pub const fn latch_word(&self) -> usize {
        self.region_word() + self.has(flag::STACK | flag::SUB) as usize
    }

    /// The cell with the time for which its lines have yet to be tested, if it has [`flag::HOLDS_BACK`].
    #[inline(always)]
    pub const fn untested_time(&self) -> u32 {
        self.times.start + self.times.len - 1
    }
}

impl Route {
    /// All zero.
    pub const BLANK: Self =
        Self { flags: 0, index: 0, source: 0, target: 0, domain: 0, from: 0, to: 0, line: 0, latch: 0, timer: 0 };

    /// Whether the route has any of `flags`.
    #[inline(always)]
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags & flags != 0
    }
}

impl<'a> Layout<'a> {
    /// The node of a state.
    #[inline(always)]
    pub const fn node(&self, id: Id) -> &'a Node {
        &self.nodes[id as usize]
    }

    /// The children of a state, in declaration order.
    #[inline(always)]
    pub const fn children(&self, parent: &Node) -> Children<'a> {
        Children { nodes: self.nodes, next: parent.id + 1, end: parent.end }
    }

    /// One child, or none, as [`Children`].
    #[inline(always)]
    pub const fn only(&self, child: Option<&Node>) -> Children<'a> {
        match child {
            Some(child) => Children { nodes: self.nodes, next: child.id, end: child.end },
            None => Children { nodes: self.nodes, next: 0, end: 0 },
        }
    }

    /// The child of `parent` that contains its descendant `id`.
    #[inline]
    pub const fn child_toward(&self, parent: Id, id: Id) -> &'a Node {
        let mut node = self.node(id);
        while node.parent != parent && node.depth > 0 {
            node = self.node(node.parent);
        }
        node
    }
}

/// The children of a state, from either end.
#[derive(Clone, Debug)]
pub struct Children<'a> {
    nodes: &'a [Node],
    next: Id,
    end: Id,
}

impl<'a> Iterator for Children<'a> {
    type Item = &'a Node;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a Node> {
        if self.next >= self.end {
            return None;
        }
        let child = &self.nodes[self.next as usize];
        self.next = child.end;
        Some(child)
    }
}

impl<'a> DoubleEndedIterator for Children<'a> {
    #[inline]
    fn next_back(&mut self) -> Option<&'a Node> {
        if self.next >= self.end {
            return None;
        }
        let layout = Layout { nodes: self.nodes, routes: &[], timers: &[] };
        let child = layout.child_toward(layout.node(self.next).parent, self.end - 1);
        self.end = child.id;
        Some(child)
    }
}
