//! States, kinds and edges as plain data.
//!
//! `Text` is `&'static str` in a compiled machine's `CHART` and `String` in a chart built at run time.

use core::time::Duration;

/// A state's index in [`Chart::states`].
///
/// States are numbered in declaration order, parents first, so a state's descendants are a range.
pub type Id = u16;

/// The machine's own body, which contains every other state.
pub const ROOT: Id = 0;
/// The most states that a machine may have, the root aside.
pub const MAX_STATES: usize = 4096;
/// The deepest that states may nest.
pub const MAX_LEVELS: usize = 64;
/// The most edges that may leave one state.
pub const MAX_EDGES_PER_STATE: usize = 16_000;

/// A machine's states and edges.
#[derive(Debug, PartialEq)]
pub struct Chart<'a, Text = &'static str> {
    /// Every state, by [`Id`]. The first is the root and bears the machine's name.
    pub states: &'a [State<Text>],
    /// Every edge, sorted by source and then in written order.
    pub edges: &'a [Edge<Text>],
}

/// One state of a [`Chart`].
#[derive(Clone, Debug, PartialEq)]
pub struct State<Text = &'static str> {
    /// The name, as written.
    pub name: Text,
    /// The state that contains this one. The root is its own parent.
    pub parent: Id,
    /// One past the last descendant.
    pub end: Id,
    /// How the children take turns.
    pub region: Region<Text>,
    /// What the state recalls when it is entered again.
    pub history: History,
    /// Whether the parent starts here: one child of most regions, each child that starts
    /// active in a concurrent one, and every child of a parallel one.
    pub is_initial: bool,
    /// Whether the parent is done while this state is active.
    pub is_final: bool,
    /// Whether entering takes arguments.
    pub has_params: bool,
    /// The declared priority in a stack region.
    pub priority: Option<i32>,
    /// The credits held at first in a concurrent region, the default included.
    pub credits: u16,
    /// The delay on the transitions declared here.
    pub latency: Option<Time<Text>>,
    /// The name of the separately declared machine that runs here.
    /// In a chart from XML, that machine's states are this one's children.
    pub sub_machine: Option<Text>,
}

/// The kind of region that a state's children form.
#[derive(Clone, Debug, PartialEq)]
pub enum Region<Text = &'static str> {
    /// One child is active. A state without children counts as finite.
    Finite,
    /// Children hold degrees of membership, and a draw picks the active one.
    Fuzzy {
        /// The period of a step; without one, each tick is a step.
        every: Option<Time<Text>>,
    },
    /// Children suspend and resume one another.
    Stack,
    /// Children are active while they hold credits.
    Concurrent {
        /// The most children that may be active together.
        max: u16,
    },
    /// All children are active.
    Parallel,
}

/// What a state recalls when it is entered with no deeper target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// Nothing.
    None,
    /// Its last active child.
    Shallow,
    /// The last active states at every level below.
    Deep,
}

/// A length of time.
#[derive(Clone, Debug, PartialEq)]
pub enum Time<Text = &'static str> {
    /// Written as a literal.
    Fixed(Duration),
    /// The source text of an expression that is evaluated on entry.
    Computed(Text),
}

/// One way out of a state. A `choose` or `best` line has an edge for each of its options.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge<Text = &'static str> {
    /// The declaring state.
    pub source: Id,
    /// The line's number among those of its source, from 0. Options of one line share it.
    pub line: u16,
    /// When the line is tested.
    pub trigger: Trigger<Text>,
    /// Where it leads.
    pub target: Target,
    /// The source text of the `if`.
    pub guard: Option<Text>,
    /// The roll that the line must pass.
    pub chance: Option<Chance<Text>>,
    /// The source text of what weighs this edge.
    pub weight: Option<Weight<Text>>,
}

/// When a line is tested.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger<Text = &'static str> {
    /// `on PATTERN`, with the pattern's source text or the event's name.
    Event(Text),
    /// On every tick, or on every fuzzy step for a `by` line.
    Polled,
    /// `after TIME`.
    After(Time<Text>),
    /// `every TIME`.
    Every(Time<Text>),
    /// `when EXPR`, with the expression's source text.
    When(Text),
    /// `on enter`.
    Enter,
    /// `on done`.
    Done,
    /// A handler calls `fsm.set_state`, `fsm.push` or `fsm.pop`.
    /// Calls in one handler with one target are one edge.
    Call(Caller<Text>),
}

/// A handler that may ask for a transition.
#[derive(Clone, Debug, PartialEq)]
pub enum Caller<Text = &'static str> {
    /// `OnEnter`.
    Enter,
    /// `OnUpdate`.
    Update,
    /// `OnEvery(TIME)`.
    Every(Time<Text>),
    /// `OnEvent(PATTERN)`, with the pattern's source text.
    Event(Text),
    /// `OnResume`.
    Resume,
    /// `OnMember`, whose calls move membership.
    Member,
}

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A plain transition.
    State(Id),
    /// Nothing exits or enters.
    Stay,
    /// Suspends the top of the target's stack.
    Push(Id),
    /// Exits the top of a stack.
    Pop,
    /// Exits the target's whole stack first.
    Clear(Id),
}

/// The probability of a roll.
#[derive(Clone, Debug, PartialEq)]
pub enum Chance<Text = &'static str> {
    /// A literal, from 0 to 100.
    Percent(f32),
    /// The source text of an expression from 0 to 1.
    Computed(Text),
}

/// The source text of an expression that weighs an edge.
#[derive(Clone, Debug, PartialEq)]
pub enum Weight<Text = &'static str> {
    /// A weight in `choose { … }`.
    Choose(Text),
    /// A score in `best { … }`.
    Best(Text),
    /// The share of membership that a `by` line moves.
    By(Text),
}

impl<Text> State<Text> {
    /// A finite state with nothing declared in it.
    pub const fn new(name: Text, parent: Id, end: Id, is_initial: bool) -> Self {
        Self {
            name,
            parent,
            end,
            region: Region::Finite,
            history: History::None,
            is_initial,
            is_final: false,
            has_params: false,
            priority: None,
            credits: 0,
            latency: None,
            sub_machine: None,
        }
    }
}

impl<Text> Edge<Text> {
    /// An edge with no guard, chance or weight.
    pub const fn new(source: Id, line: u16, trigger: Trigger<Text>, target: Target) -> Self {
        Self { source, line, trigger, target, guard: None, chance: None, weight: None }
    }

    /// Whether the edge moves fuzzy membership instead of making a transition.
    pub const fn moves_membership(&self) -> bool {
        matches!(self.weight, Some(Weight::By(_))) || matches!(self.trigger, Trigger::Call(Caller::Member))
    }
}

impl Edge {
    /// A plain transition with no chance or weight, in few tokens. An empty guard is none.
    #[doc(hidden)]
    pub const fn plain(source: Id, line: u16, trigger: Trigger, target: Id, guard: &'static str) -> Self {
        let guard = if guard.is_empty() { None } else { Some(guard) };
        Self { source, line, trigger, target: Target::State(target), guard, chance: None, weight: None }
    }
}

impl Target {
    /// The state that the target names.
    pub const fn state(self) -> Option<Id> {
        match self {
            Self::State(id) | Self::Push(id) | Self::Clear(id) => Some(id),
            Self::Stay | Self::Pop => None,
        }
    }
}

impl<Text> Clone for Chart<'_, Text> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Text> Copy for Chart<'_, Text> {}

impl<'a, Text> Chart<'a, Text> {
    /// The state with this id.
    pub const fn state(self, id: Id) -> &'a State<Text> {
        &self.states[id as usize]
    }

    /// Every id, the root's included.
    pub fn ids(self) -> core::ops::Range<Id> {
        ROOT..self.state(ROOT).end
    }

    /// The children of `id`, in declaration order.
    pub fn children(self, id: Id) -> impl Iterator<Item = Id> + Clone + use<'a, Text> {
        let end = self.state(id).end;
        let before_end = move |child: Id| (child < end).then_some(child);
        core::iter::successors(before_end(id + 1), move |&child| before_end(self.state(child).end))
    }

    /// `id`, its parent, and so on to the root.
    pub fn lineage(self, id: Id) -> impl Iterator<Item = Id> + Clone + use<'a, Text> {
        core::iter::successors(Some(id), move |&id| (id != ROOT).then(|| self.state(id).parent))
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub const fn contains(self, outer: Id, inner: Id) -> bool {
        outer <= inner && inner < self.state(outer).end
    }

    /// The indices in [`Chart::edges`] of the edges declared in `id`.
    pub fn edges_of(self, id: Id) -> core::ops::Range<usize> {
        self.edges.partition_point(|edge| edge.source < id)..self.edges.partition_point(|edge| edge.source <= id)
    }
}

impl<'a, Text: AsRef<str>> Chart<'a, Text> {
    /// The machine's name.
    pub fn name(self) -> &'a str {
        self.state(ROOT).name.as_ref()
    }
}
