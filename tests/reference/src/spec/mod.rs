//! Random machines as plain data. The build script prints them as source, and the interpreter runs them as they are.

mod items;
mod source;
mod tree;

use std::ops::{Index, Range};

/// The machines that an ordinary build compiles.
#[allow(dead_code, reason = "only the build script and the coverage tests read it")]
pub const DEFAULT_SEEDS: Range<u64> = 0..200;

/// A state's place in [`Spec::states`]. In source it is named `S{id}`.
pub type Id = usize;

/// Names an item in traces: a hundred times its state, plus its place in that state.
pub type Site = usize;

pub fn site(state: Id, place: usize) -> Site {
    state * 100 + place
}

pub fn state_of(site: Site) -> Id {
    site / 100
}

/// What a body asks the probe before it raises its event. Its requests ask by their index.
pub const RAISE_QUESTION: u64 = 9;

/// One machine and its sub-machines, as one tree in declaration order. State 0 is the root.
pub struct Spec {
    pub seed: u64,
    pub states: Vec<State>,
    pub queue: Option<usize>,
    uses: Uses,
}

/// What a machine may use. The engine leaves out the code for what it does not, so mixes need testing too.
struct Uses {
    chains: bool,
    queue: bool,
    latency: bool,
    data: bool,
    history: bool,
    finals: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    #[default]
    Leaf,
    Finite,
    Fuzzy,
    Stack,
    Concurrent,
    Parallel,
    /// Its only child is the root of a sub-machine.
    Host,
}

pub const KINDS: [Kind; 6] = [Kind::Finite, Kind::Fuzzy, Kind::Stack, Kind::Concurrent, Kind::Parallel, Kind::Host];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum History {
    #[default]
    None,
    Shallow,
    Deep,
}

#[derive(Default)]
pub struct State {
    /// The root of the machine that declares this state.
    pub root: Id,
    /// For the root of a sub-machine, its host.
    pub parent: Option<Id>,
    pub children: Vec<Id>,
    pub kind: Kind,
    pub history: History,
    pub is_initial: bool,
    pub is_final: bool,
    pub priority: Option<u32>,
    pub credits: u32,
    pub max_active: Option<usize>,
    pub fuzzy_period: Option<Time>,
    pub latency: Option<Time>,
    pub has_parameter: bool,
    pub has_local: bool,
    pub items: Vec<Item>,
    /// Only on a root.
    pub max_transitions: Option<usize>,
    /// Only on a root: the machine has no events.
    pub is_deaf: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Time {
    Millis(u64),
    /// Read from the context on entry.
    Computed(Site),
}

/// A handler or a line.
pub struct Item {
    pub site: Site,
    pub trigger: Trigger,
    pub guard: Option<Guard>,
    pub chance: Option<Chance>,
    pub effect: Effect,
    /// A handler's body, or a line's `do` block.
    pub body: Option<Body>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Enter,
    Exit,
    Pause,
    Resume,
    Done,
    /// `OnUpdate`, or a polled line.
    Tick,
    /// With the site that names its condition.
    When(Site),
    After(Time),
    Every(Time),
    Before(Pattern),
    Event(Pattern),
    /// `OnMember`, or a `by` line.
    Member,
}

pub enum Effect {
    Handler,
    Defer,
    Go(Goal),
    Choose(Vec<Goal>),
    Best(Vec<Goal>),
    /// A `by` line to this sibling.
    Flow(Id),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Stay,
    To(Id),
    Push(Id),
    Pop,
    Clear(Id),
}

#[derive(Clone, Copy)]
pub enum Guard {
    Asked,
    IsIn(Id),
}

#[derive(Clone, Copy)]
pub enum Chance {
    Never,
    Always,
    Asked,
}

/// Notes a reading, then asks the context whether to raise the event and to make each request.
pub struct Body {
    pub reading: Reading,
    pub raise: Option<Event>,
    pub requests: Vec<Goal>,
    /// In `OnMember`, the sibling to move membership to.
    pub flow: Option<Id>,
}

/// What a body writes into the trace.
#[derive(Clone, Copy)]
pub enum Reading {
    Nothing,
    Dt,
    TimeInState,
    Source,
    Target,
    Field,
    Degree,
    IsActive,
    IsIn(Id),
    Parameter(Id),
    Local(Id),
}

/// The events of every generated machine.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Event {
    A(u64),
    B { n: u64 },
    C,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    A,
    B,
    AOrB,
    BareA,
    C,
    Any,
}

impl Goal {
    pub fn named(self) -> Option<Id> {
        match self {
            Goal::To(state) | Goal::Push(state) | Goal::Clear(state) => Some(state),
            Goal::Stay | Goal::Pop => None,
        }
    }
}

impl Item {
    /// Where a transition line may lead.
    pub fn goals(&self) -> &[Goal] {
        match &self.effect {
            Effect::Go(goal) => std::slice::from_ref(goal),
            Effect::Choose(goals) | Effect::Best(goals) => goals,
            Effect::Handler | Effect::Defer | Effect::Flow(_) => &[],
        }
    }

    pub fn is_handler(&self) -> bool {
        matches!(self.effect, Effect::Handler)
    }

    pub fn raises(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.raise.is_some())
    }
}

impl State {
    pub fn timed_lines(&self) -> impl Iterator<Item = &Item> {
        self.items
            .iter()
            .filter(|item| !item.is_handler() && matches!(item.trigger, Trigger::After(_) | Trigger::Every(_)))
    }

    pub fn has_done_line(&self) -> bool {
        self.items.iter().any(|item| item.trigger == Trigger::Done)
    }
}

impl Index<Id> for Spec {
    type Output = State;

    fn index(&self, state: Id) -> &State {
        &self.states[state]
    }
}

impl Spec {
    /// The machine for a seed. Any 42 seeds in a row hold every pair of outer and inner kind.
    pub fn generate(seed: u64) -> Spec {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut spec = tree::grow(seed, &mut rng);
        for state in spec.ids() {
            spec.states[state].items = items::invent(&spec, state, &mut rng);
        }
        spec
    }

    pub fn ids(&self) -> Range<Id> {
        0..self.states.len()
    }

    pub fn is_root(&self, state: Id) -> bool {
        self[state].root == state
    }

    /// The named states of the machine with this root.
    pub fn members(&self, root: Id) -> Vec<Id> {
        self.ids().filter(|&state| self[state].root == root && state != root).collect()
    }

    /// The parent within the same machine.
    pub fn parent(&self, state: Id) -> Option<Id> {
        self[state].parent.filter(|_| !self.is_root(state))
    }

    /// The state, then its ancestors up to the root of its own machine.
    pub fn lineage(&self, state: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(state), |&state| self.parent(state))
    }

    pub fn is_below(&self, state: Id, ancestor: Id) -> bool {
        self.lineage(state).skip(1).any(|above| above == ancestor)
    }

    /// The child of `region` that is or contains `state`.
    pub fn child_toward(&self, region: Id, state: Id) -> Option<Id> {
        self.lineage(state).find(|&above| self.parent(above) == Some(region))
    }

    /// One past the last state inside this one.
    pub fn end(&self, state: Id) -> Id {
        self[state].children.last().map_or(state + 1, |&last| self.end(last))
    }

    /// Whether a state inside this one raises events or runs a sub-machine.
    pub fn may_raise_below(&self, state: Id) -> bool {
        let inside = &self.states[state + 1..self.end(state)];
        !self[self[state].root].is_deaf
            && inside.iter().any(|inner| inner.kind == Kind::Host || inner.items.iter().any(Item::raises))
    }

    /// Whether a transition is sure not to exit its source.
    pub fn keeps_entered(&self, source: Id, goal: Goal) -> bool {
        matches!(goal, Goal::Push(_)) || goal.named().is_some_and(|target| self.is_below(target, source))
    }

    /// Whether two goals lie in different children of a parallel state at or below their source.
    pub fn are_independent(&self, source: Id, goals: [Goal; 2]) -> bool {
        let [Goal::To(first), Goal::To(second)] = goals else { return false };
        let fork = self.lineage(first).find(|&above| above == second || self.is_below(second, above));
        fork.is_some_and(|fork| {
            let is_within_source = fork == source || self.is_below(fork, source);
            self[fork].kind == Kind::Parallel && fork != first && fork != second && is_within_source
        })
    }

    pub fn may_be_refused(&self, source: Id, goal: Goal) -> bool {
        let Goal::To(target) = goal else { return matches!(goal, Goal::Push(_) | Goal::Pop) };
        let turn = self.turn(source, target);
        turn != source && self[turn].kind == Kind::Concurrent
    }

    pub fn parent_kind(&self, state: Id) -> Option<Kind> {
        self.parent(state).map(|parent| self[parent].kind)
    }

    pub fn initial_child(&self, state: Id) -> Id {
        let children = &self[state].children;
        children.iter().copied().find(|&child| self[child].is_initial).unwrap_or(children[0])
    }

    pub fn initial_credits(&self, child: Id) -> u32 {
        let Some(region) = self.parent(child).filter(|&region| self[region].kind == Kind::Concurrent) else { return 0 };
        let siblings = &self[region].children;
        let none_declared = siblings.iter().all(|&sibling| self[sibling].credits == 0);
        if none_declared { u32::from(child == siblings[0]) } else { self[child].credits }
    }

    /// The innermost state that a plain transition leaves active.
    pub fn turn(&self, source: Id, target: Id) -> Id {
        if self.is_below(target, source) {
            return source;
        }
        let turns_here =
            |&state: &Id| self.is_below(target, state) && (self[state].kind != Kind::Parallel || self.is_root(state));
        self.lineage(source).skip(1).find(turns_here).expect("the root contains every state")
    }

    /// Whether priorities let `pushed` go on top of its sibling `top`.
    pub fn outranks(&self, pushed: Id, top: Id) -> bool {
        let stack = self.parent(pushed).expect("a pushed state is in a stack");
        let ranked = self[stack].children.iter().any(|&child| self[child].priority.is_some());
        !ranked || self[pushed].priority.unwrap_or(0) > self[top].priority.unwrap_or(0)
    }
}
