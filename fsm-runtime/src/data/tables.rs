//! All that a cycle looks up, worked out once for each blueprint.

use core::ops::Range;
use std::sync::OnceLock;
use std::{format, string::String, vec, vec::Vec};

use fsm_model::chart::{Chance, Chart, Edge, Id, ROOT, State};
use fsm_model::definition::Word;
use fsm_model::layout::{Needs, Node, Plan, flag};
use fsm_model::xml::{Checked, Flat, FlatState, Hints, LoadError, Problem, Role};

use super::shortcuts::Shortcuts;
use super::{Name, Vocabulary};
use crate::observe::StateRef;

/// Up to this many choices, a scan beats a binary search.
const SHORT: usize = 8;

pub(super) struct Tables<V: Vocabulary> {
    pub checked: Checked,
    pub plan: Plan,
    /// By [`Id`].
    pub states: Vec<StateRow<V>>,
    /// By route.
    pub edges: Vec<EdgeRow<V>>,
    /// Each state's edges again, those of one event together and in file order.
    choices: Vec<Choice<V>>,
    /// For each concurrent machine, the states that list each event: those of one event together and in file order.
    listeners: Vec<Choice<V, Id>>,
    /// The most actions in a cycle in which no event comes twice.
    pub most_actions: usize,
    pub shortcuts: Option<Shortcuts<V>>,
    /// The name in each `S_Was`, and its state.
    pub former_names: Vec<(Id, String)>,
    chart_states: Vec<State<String>>,
    chart_edges: Vec<Edge<String>>,
    /// By [`Id`], what the paths of a state's children start with. Only observers need them.
    prefixes: OnceLock<Vec<String>>,
}

pub(super) struct StateRow<V: Vocabulary> {
    /// `None` for the root.
    pub name: Option<V::State>,
    pub action: Option<V::Action>,
    pub in_action: Option<V::Action>,
    pub out_action: Option<V::Action>,
    /// The callback of the machine that the state belongs to.
    pub callback: V::Callback,
    choices: Range<u32>,
    /// Those of the concurrent machine that the state runs.
    listeners: Range<u32>,
}

pub(super) struct EdgeRow<V: Vocabulary> {
    pub event: V::Event,
    pub action: Option<V::Action>,
    /// From 0 to 1, if the transition rolls.
    pub chance: Option<f32>,
}

/// A transition on one event, and what taking it means: by default, its route.
pub(super) struct Choice<V: Vocabulary, Then = u32> {
    pub event: V::Event,
    pub then: Then,
}

#[inline(always)]
pub(super) fn rows<'a, T>(table: &'a [T], range: &Range<u32>) -> &'a [T] {
    &table[range.start as usize..range.end as usize]
}

pub(super) fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = table.len() as u32;
    table.extend(rows);
    start..table.len() as u32
}

/// Those of one state's choices that list `event`, in file order.
#[inline(always)]
pub(super) fn listing<V: Vocabulary, Then>(
    all: &[Choice<V, Then>],
    event: V::Event,
) -> impl Iterator<Item = &Choice<V, Then>> {
    let start = if all.len() <= SHORT {
        all.iter().position(|choice| choice.event == event).unwrap_or(all.len())
    } else {
        all.partition_point(|choice| choice.event.key() < event.key())
    };
    all[start..].iter().take_while(move |choice| choice.event == event)
}

impl<V: Vocabulary> Tables<V> {
    /// Fails if the machine has a name that `V` lacks.
    pub fn new(checked: Checked) -> Result<Self, LoadError> {
        let flat = checked.flatten();
        let unknown = [
            unknown::<V::State>(&flat, Role::State),
            unknown::<V::Event>(&flat, Role::Event),
            unknown::<V::Action>(&flat, Role::Action),
            unknown::<V::Callback>(&flat, Role::Callback),
        ];
        let chart = flat.draft.chart();
        let states = chart.ids().map(|id| StateRow::new(&flat, id)).collect::<Option<Vec<_>>>();
        let edge = |(&(event, action), edge): (_, &Edge<String>)| {
            let chance = if let Some(Chance::Percent(percent)) = edge.chance { Some(percent / 100.0) } else { None };
            Some(EdgeRow { event: resolve(Some(event))?, action: resolve(action), chance })
        };
        let edges = flat.edges.iter().zip(chart.edges).map(edge).collect::<Option<Vec<_>>>();
        let Some((mut states, edges)) = states.zip(edges).filter(|_| unknown.iter().all(Vec::is_empty)) else {
            return Err(unknown.into_iter().flatten().collect());
        };
        let acts = |index: usize| if edges[index].action.is_some() { flag::ACTS } else { 0 };
        let plan = Plan::new(chart, |id| needs(&flat.states[usize::from(id)]), acts);
        let tables = Self {
            choices: choices(chart, &edges),
            listeners: listeners(&plan, chart, &edges, &mut states),
            most_actions: most_actions(&plan),
            shortcuts: None,
            former_names: former_names(&flat),
            plan,
            states,
            edges,
            chart_states: flat.draft.states,
            chart_edges: flat.draft.edges,
            prefixes: OnceLock::new(),
            checked,
        };
        Ok(Self { shortcuts: Shortcuts::new(&tables), ..tables })
    }

    pub fn chart(&self) -> Chart<'_, String> {
        Chart { states: &self.chart_states, edges: &self.chart_edges }
    }

    /// A state, for an observer.
    pub fn describe(&self, id: Id) -> StateRef<'_> {
        let chart = self.chart();
        let prefixes = self.prefixes.get_or_init(|| {
            let mut prefixes = vec![String::new(); chart.states.len()];
            for (index, state) in chart.states.iter().enumerate().filter(|(_, state)| state.sub_machine.is_some()) {
                prefixes[index] = format!("{}{}/", prefixes[usize::from(state.parent)], state.name);
            }
            prefixes
        });
        StateRef { within: &prefixes[usize::from(chart.state(id).parent)], ..StateRef::new(chart, id) }
    }

    #[inline(always)]
    pub fn state(&self, id: Id) -> &StateRow<V> {
        &self.states[usize::from(id)]
    }

    #[inline(always)]
    pub fn choices_of(&self, state: &StateRow<V>) -> &[Choice<V>] {
        rows(&self.choices, &state.choices)
    }

    /// The transitions of `state` that list `event`, in file order.
    #[inline(always)]
    pub fn choices(&self, state: Id, event: V::Event) -> impl Iterator<Item = &Choice<V>> {
        listing(self.choices_of(self.state(state)), event)
    }

    /// The states of a concurrent machine that list `event`, in file order.
    #[inline(always)]
    pub fn listeners(&self, owner: Id, event: V::Event) -> impl Iterator<Item = Id> {
        listing(rows(&self.listeners, &self.state(owner).listeners), event).map(|listener| listener.then)
    }
}

impl<V: Vocabulary> StateRow<V> {
    fn new(flat: &Flat, id: Id) -> Option<Self> {
        let (chart, state) = (flat.draft.chart(), &flat.states[usize::from(id)]);
        let edges = chart.edges_of(id);
        Some(Self {
            name: resolve(state.name),
            action: resolve(state.action),
            in_action: resolve(state.in_action),
            out_action: resolve(state.out_action),
            callback: resolve(flat.states[usize::from(chart.state(id).parent)].callback)?,
            choices: edges.start as u32..edges.end as u32,
            listeners: 0..0,
        })
    }
}

fn former_names(flat: &Flat) -> Vec<(Id, String)> {
    let states = (0..).zip(&flat.states);
    states.flat_map(|(id, state)| state.former_names.iter().map(move |name| (id, name.text.clone()))).collect()
}

fn resolve<N: Name>(word: Option<&Word>) -> Option<N> {
    N::from_name(&word?.text)
}

fn unknown<N: Name>(flat: &Flat, role: Role) -> Vec<Problem> {
    let mut hints = Hints::default();
    let problem = |word: &Word| {
        let hint = hints.did_you_mean(&word.text, N::ALL.iter().map(|known| known.name()));
        let hint = if hint.is_empty() { "; rebuild the game to add it" } else { &hint };
        Problem::error(&word.place, format!("the game was compiled without the {} `{}`{hint}", role.noun(), word.text))
    };
    flat.names(role).into_iter().filter(|word| N::from_name(&word.text).is_none()).map(problem).collect()
}

fn needs(state: &FlatState) -> Needs {
    let on_entry = if state.in_action.is_some() { flag::ENTER | flag::RESUME } else { 0 };
    let on_exit = if state.out_action.is_some() { flag::EXIT | flag::PAUSE | flag::RESUME } else { 0 };
    Needs { flags: on_entry | on_exit, ..Needs::default() }
}

fn choices<V: Vocabulary>(chart: Chart<'_, String>, rows: &[EdgeRow<V>]) -> Vec<Choice<V>> {
    let mut choices: Vec<Choice<V>> = (0..).zip(rows).map(|(then, row)| Choice { event: row.event, then }).collect();
    choices.sort_by_key(|choice| (chart.edges[choice.then as usize].source, choice.event.key()));
    choices
}

fn listeners<V: Vocabulary>(
    plan: &Plan,
    chart: Chart<'_, String>,
    edges: &[EdgeRow<V>],
    states: &mut [StateRow<V>],
) -> Vec<Choice<V, Id>> {
    let mut all = Vec::new();
    for owner in plan.nodes.iter().filter(|node| node.has(flag::CONCURRENT)) {
        let listed = |state| edges[chart.edges_of(state)].iter().map(move |edge| (edge.event, state));
        let mut pairs: Vec<_> = chart.children(owner.id).flat_map(listed).collect();
        pairs.sort_by_key(|&(event, state)| (event.key(), state));
        pairs.dedup();
        let listeners = pairs.into_iter().map(|(event, then)| Choice { event, then });
        states[usize::from(owner.id)].listeners = append(&mut all, listeners);
    }
    all
}

/// Each state that can be active may give *in* as the machine starts, then *out*, *in* and *state*.
fn most_actions(plan: &Plan) -> usize {
    // For each state: how many of its descendants can be active together, and how many transitions they can make.
    let mut below = vec![(0, 0); plan.nodes.len()];
    for node in plan.nodes.iter().rev().filter(|node| node.has(flag::FINITE | flag::SPLIT)) {
        let of_child = |child: &Node| below[usize::from(child.id)];
        let children = plan.layout().children(node);
        below[usize::from(node.id)] = if node.has(flag::CONCURRENT) {
            let credits: usize = children.clone().map(|child| usize::from(child.credits)).sum();
            let edges = plan.routes.partition_point(|route| route.source < node.end) - node.routes as usize;
            let sum = |(states, moves), (more_states, more_moves)| (states + more_states + 1, moves + more_moves);
            children.map(of_child).fold((0, credits.min(edges)), sum)
        } else {
            let max = |(states, moves): (usize, usize), (other, others)| (states.max(other + 1), moves.max(others));
            children.map(of_child).fold((0, 1), max)
        };
    }
    let (states, moves) = below[usize::from(ROOT)];
    4 * states + moves
}
