//! States that nothing leads to.

use alloc::{format, string::String, vec, vec::Vec};

use crate::chart::{Chart, Id, ROOT};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

/// Reports only the states at which an unreachable part begins: a way into them mends the rest.
pub(super) fn check<Loc: Clone>(draft: &Draft<Loc>, external: &[Id]) -> Vec<Diagnostic<Loc>> {
    let chart = draft.chart();
    let mut reached = vec![false; chart.states.len()];
    for &id in external.iter().chain(&[ROOT]) {
        spread(chart, id, &mut reached);
    }
    let is_targeted = targeted(chart);
    let untargeted = chart.ids().filter(|&id| !is_targeted[usize::from(id)]);
    let mut found = Vec::new();
    for id in untargeted.chain(chart.ids()) {
        let state = chart.state(id);
        if reached[usize::from(id)] || state.is_initial {
            continue;
        }
        let message = if is_targeted[usize::from(id)] {
            format!("nothing leads to state `{}`, except states that are unreachable too", state.name)
        } else {
            format!("nothing leads to state `{}`", state.name)
        };
        found.push(Diagnostic::new(Kind::Unreachable, draft.state_loc(id), message));
        spread(chart, id, &mut reached);
    }
    found
}

/// Marks `start` and all that follows from it.
fn spread(chart: Chart<'_, String>, start: Id, reached: &mut [bool]) {
    let mut pending = vec![start];
    while let Some(id) = pending.pop() {
        if core::mem::replace(&mut reached[usize::from(id)], true) {
            continue;
        }
        pending.push(chart.state(id).parent);
        pending.extend(chart.children(id).filter(|&child| chart.state(child).is_initial));
        pending.extend(chart.edges[chart.edges_of(id)].iter().filter_map(|edge| edge.target.state()));
    }
}

/// For each state, whether an edge from outside it leads to it or into it.
fn targeted(chart: Chart<'_, String>) -> Vec<bool> {
    let mut is_targeted = vec![false; chart.states.len()];
    for edge in chart.edges {
        let path = edge.target.state().into_iter().flat_map(|target| chart.lineage(target));
        for id in path.take_while(|&id| !chart.contains(id, edge.source)) {
            is_targeted[usize::from(id)] = true;
        }
    }
    is_targeted
}
