//! From definitions to a chart, in which a sub-machine's states are the children of the state that runs it.

use alloc::{collections::BTreeMap, collections::BTreeSet, string::String, vec::Vec};

use super::Place;
use crate::chart::{Chance, Edge, Id, ROOT, Region, State, Target, Time, Trigger};
use crate::definition::{Definition, EventDef, Kind, StateDef, TransitionDef, Word};
use crate::draft::Draft;

/// A data machine's chart, and the names that hang on it.
///
/// A transition has one edge for each of its events, and they share its line.
/// State names are unique only among siblings.
pub struct Flat<'a> {
    /// The chart.
    pub draft: Draft<Place>,
    /// By [`Id`].
    pub states: Vec<FlatState<'a>>,
    /// The event and the action of each edge.
    pub edges: Vec<(&'a Word, Option<&'a Word>)>,
}

/// What the chart does not say of a state.
#[derive(Clone, Copy, Default)]
pub struct FlatState<'a> {
    /// `None` for the root.
    pub name: Option<&'a Word>,
    /// Each `S_Was`.
    pub former_names: &'a [Word],
    /// `S_Action`.
    pub action: Option<&'a Word>,
    /// `S_inAction`.
    pub in_action: Option<&'a Word>,
    /// `S_outAction`.
    pub out_action: Option<&'a Word>,
    /// The callback of the machine that its children form.
    pub callback: Option<&'a Word>,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    State,
    Event,
    Action,
    Callback,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 4] = [Self::State, Self::Event, Self::Action, Self::Callback];

    /// The word for it in a message.
    pub fn noun(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Event => "event",
            Self::Action => "action",
            Self::Callback => "callback",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// Leave sub-machines out.
    One,
    All,
}

impl<'a> Flat<'a> {
    /// `machine` must be within the limits. Transitions that name an unknown state are left out.
    pub(super) fn new(machine: &'a Definition, depth: Depth) -> Self {
        let mut flat = Self { draft: Draft::default(), states: Vec::new(), edges: Vec::new() };
        flat.push(State::new(machine.id.text.clone(), ROOT, 1, true), FlatState::default(), &machine.id.place);
        let mut lowered_edges = Vec::new();
        flat.add_machine(ROOT, machine, depth, &mut lowered_edges);
        lowered_edges.sort_by_key(|(edge, ..)| edge.source);
        for (edge, event, transition) in lowered_edges {
            flat.draft.edges.push(edge);
            flat.draft.edge_locs.push(event.id.place.clone());
            flat.edges.push((&event.id, transition.action.as_ref()));
        }
        flat
    }

    /// Every use of a name in `role`.
    pub(super) fn uses(&self, role: Role) -> Vec<&'a Word> {
        let (states, edges) = (self.states.iter(), self.edges.iter());
        match role {
            Role::State => states.filter_map(|state| state.name).collect(),
            Role::Callback => states.filter_map(|state| state.callback).collect(),
            Role::Event => edges.map(|&(event, _)| event).collect(),
            Role::Action => {
                let of_states = states.flat_map(|state| [state.in_action, state.action, state.out_action]);
                of_states.chain(edges.map(|&(_, action)| action)).flatten().collect()
            }
        }
    }

    /// The first use of each name in `role`.
    pub fn names(&self, role: Role) -> Vec<&'a Word> {
        let mut seen = BTreeSet::new();
        self.uses(role).into_iter().filter(|word| seen.insert(&word.text)).collect()
    }

    fn push(&mut self, state: State<String>, names: FlatState<'a>, place: &Place) {
        self.draft.states.push(state);
        self.draft.state_locs.push(place.clone());
        self.states.push(names);
    }

    fn add_machine(&mut self, owner: Id, machine: &'a Definition, depth: Depth, lowered_edges: &mut Vec<Lowered<'a>>) {
        let mut ids = BTreeMap::new();
        for state in &machine.states {
            let id = self.states.len() as Id;
            self.add_state(id, owner, machine.kind, state);
            // A repeated state is one error, so it must not count against the most that may start active.
            self.draft.states[usize::from(id)].is_initial &= *ids.entry(&state.name.text).or_insert(id) == id;
            if let Some(inner) = state.machine().filter(|_| depth == Depth::All) {
                self.draft.states[usize::from(id)].sub_machine = Some(inner.id.text.clone());
                self.add_machine(id, inner, depth, lowered_edges);
            }
        }
        self.states[usize::from(owner)].callback = Some(&machine.callback);
        let state = &mut self.draft.states[usize::from(owner)];
        state.end = self.states.len() as Id;
        state.region = match machine.kind {
            Kind::Classic | Kind::Inertial => Region::Finite,
            Kind::Stack => Region::Stack,
            Kind::Concurrent { max } => Region::Concurrent { max },
        };
        add_edges(machine, &ids, lowered_edges);
    }

    fn add_state(&mut self, id: Id, owner: Id, kind: Kind, state: &'a StateDef) {
        let mut lowered = State::new(state.name.text.clone(), owner, id + 1, state.is_initial);
        let names = FlatState {
            name: Some(&state.name),
            former_names: &state.former_names,
            action: state.action.as_ref(),
            in_action: state.in_action.as_ref(),
            out_action: state.out_action.as_ref(),
            callback: None,
        };
        match kind {
            Kind::Classic => {}
            Kind::Inertial => lowered.latency = (!state.latency.is_zero()).then_some(Time::Fixed(state.latency)),
            Kind::Stack => lowered.priority = Some(state.priority),
            Kind::Concurrent { .. } => {
                // The credits of a state that is not initial lie idle until a transition reaches it.
                lowered.credits = state.first_credits();
                lowered.is_initial &= lowered.credits > 0;
            }
        }
        self.push(lowered, names, &state.name.place);
    }
}

/// An edge, and the event and transition that it was made of.
type Lowered<'a> = (Edge<String>, &'a EventDef, &'a TransitionDef);

fn add_edges<'a>(machine: &'a Definition, ids: &BTreeMap<&String, Id>, lowered_edges: &mut Vec<Lowered<'a>>) {
    let mut lines = BTreeMap::<Id, u16>::new();
    for transition in machine.transitions.iter().filter(|transition| !transition.events.is_empty()) {
        let ends = ids.get(&transition.origin.text).zip(ids.get(&transition.destination.text));
        let Some((&source, &destination)) = ends else { continue };
        let line = lines.entry(source).or_default();
        let rolls = machine.is_probabilistic && transition.probability < 100.0;
        let mut listed = BTreeSet::new();
        // An event that is listed twice must not roll twice.
        for event in transition.events.iter().filter(|event| listed.insert(&event.id.text)) {
            let target = match machine.kind {
                _ if source == destination => Target::Stay,
                Kind::Stack if event.is_stackable => Target::Push(destination),
                _ => Target::State(destination),
            };
            let edge = Edge::new(source, *line, Trigger::Event(event.id.text.clone()), target);
            let chance = rolls.then_some(Chance::Percent(transition.probability));
            lowered_edges.push((Edge { chance, ..edge }, event, transition));
        }
        *line = line.saturating_add(1);
    }
}
