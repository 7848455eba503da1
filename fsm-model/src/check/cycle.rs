//! Transitions on entry that chain without end.

use alloc::{format, string::String, vec, vec::Vec};

use super::{beaten, route};
use crate::chart::{Caller, Chart, History, Id, Region, Trigger};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

/// What a state asks for once it has been entered.
#[derive(Clone, Copy, PartialEq)]
enum OnEntry {
    Nothing,
    Unknown,
    /// It always exits by the edge with this index.
    Takes(usize),
}

pub(super) fn check<Loc: Clone>(draft: &Draft<Loc>, sure_calls: &[usize]) -> Vec<Diagnostic<Loc>> {
    let chart = draft.chart();
    let requests: Vec<_> = chart.ids().map(|id| on_entry(chart, id, sure_calls)).collect();
    let leaves = initial_leaves(chart);
    // Each edge has at most one successor, so one walk from each finds every cycle.
    let mut walk_of_edge = vec![None; chart.edges.len()];
    let mut found = Vec::new();
    for (walk, request) in requests.iter().enumerate() {
        let OnEntry::Takes(first) = *request else { continue };
        let mut path = Vec::new();
        let mut next = Some(first);
        while let Some(edge) = next.filter(|&edge| walk_of_edge[edge].is_none()) {
            walk_of_edge[edge] = Some(walk);
            path.push(edge);
            next = successor(chart, edge, &requests, &leaves);
        }
        if let Some(start) = path.iter().position(|&edge| Some(edge) == next) {
            found.push(describe(draft, &path[start..]));
        }
    }
    found
}

fn on_entry(chart: Chart<'_, String>, id: Id, sure_calls: &[usize]) -> OnEntry {
    let with = |trigger: Trigger<String>| chart.edges_of(id).filter(move |&edge| chart.edges[edge].trigger == trigger);
    let sure = if with(Trigger::Call(Caller::Enter)).next().is_some() {
        with(Trigger::Call(Caller::Enter)).find(|edge| sure_calls.binary_search(edge).is_ok())
    } else if let Some(first) = with(Trigger::Enter).next() {
        Some(first)
    } else if with(Trigger::Done).next().is_some() {
        None
    } else {
        return OnEntry::Nothing;
    };
    let exits = |&edge: &usize| {
        beaten::always_matches(chart, &chart.edges[edge]) && beaten::exits_at_once(chart, &chart.edges[edge])
    };
    sure.filter(exits).map_or(OnEntry::Unknown, OnEntry::Takes)
}

/// For each state, the one leaf that entering it ends in, where that is certain.
fn initial_leaves(chart: Chart<'_, String>) -> Vec<Option<Id>> {
    let mut leaves = vec![None; chart.states.len()];
    for id in chart.ids().rev() {
        let state = chart.state(id);
        let is_plain = matches!(state.region, Region::Finite | Region::Stack) && state.history == History::None;
        leaves[usize::from(id)] = match chart.children(id).find(|&child| chart.state(child).is_initial) {
            Some(child) => leaves[usize::from(child)].filter(|_| is_plain),
            None => Some(id),
        };
    }
    leaves
}

/// The edge that is sure to be taken right after `edge`.
fn successor(chart: Chart<'_, String>, edge: usize, requests: &[OnEntry], leaves: &[Option<Id>]) -> Option<usize> {
    let edge = &chart.edges[edge];
    let target = edge.target.state()?;
    let turn = route::turn(chart, edge.source, target);
    // Elsewhere the target may resume instead of entering, or a sibling's request may come first.
    let enters_one_child = |id| matches!(chart.state(id).region, Region::Finite | Region::Fuzzy { .. });
    if !route::below(chart, turn, target).all(|id| enters_one_child(chart.state(id).parent)) {
        return None;
    }
    let entered = route::below(chart, turn, leaves[usize::from(target)]?);
    match entered.map(|id| requests[usize::from(id)]).find(|&request| request != OnEntry::Nothing)? {
        OnEntry::Takes(next) => Some(next),
        OnEntry::Nothing | OnEntry::Unknown => None,
    }
}

fn describe<Loc: Clone>(draft: &Draft<Loc>, edges: &[usize]) -> Diagnostic<Loc> {
    let chart = draft.chart();
    let sources = edges.iter().chain(&edges[..1]).map(|&edge| chart.edges[edge].source);
    let names: Vec<_> = sources.map(|id| chart.state(id).name.as_str()).collect();
    let message = format!("transitions on entry chain in a cycle that never ends: {}", names.join(" -> "));
    Diagnostic::new(Kind::ChainCycle, draft.edge_locs[edges[0]].clone(), message)
        .with_help("give one of them a condition")
}
