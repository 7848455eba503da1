//! The limits on a chart's size. A reader that stops at a limit reports it with these functions.

use alloc::format;

use crate::chart::{MAX_EDGES_PER_STATE, MAX_LEVELS, MAX_STATES};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

/// The fault of the first state past [`MAX_STATES`].
pub fn too_many_states<Loc>(loc: Loc) -> Diagnostic<Loc> {
    Diagnostic::new(Kind::TooManyStates, loc, format!("too many states: the limit is {MAX_STATES} in a machine"))
        .with_help("split it into several machines")
}

/// The fault of the first state deeper than [`MAX_LEVELS`].
pub fn too_deep<Loc>(loc: Loc) -> Diagnostic<Loc> {
    Diagnostic::new(Kind::TooDeep, loc, format!("states nest too deeply: the limit is {MAX_LEVELS} levels"))
        .with_help("move the inner states further out")
}

/// The fault of a state's first edge past [`MAX_EDGES_PER_STATE`].
pub fn too_many_edges<Loc>(loc: Loc) -> Diagnostic<Loc> {
    let message = format!("too many transitions: the limit is {MAX_EDGES_PER_STATE} in a state");
    Diagnostic::new(Kind::TooManyEdges, loc, message).with_help("spread them over several states")
}

/// The first limit that the chart passes.
pub(super) fn check<Loc: Clone>(draft: &Draft<Loc>) -> Option<Diagnostic<Loc>> {
    if let Some(loc) = draft.state_locs.get(MAX_STATES + 1) {
        return Some(too_many_states(loc.clone()));
    }
    let chart = draft.chart();
    if let Some(id) = chart.ids().find(|&id| chart.lineage(id).nth(MAX_LEVELS + 1).is_some()) {
        return Some(too_deep(draft.state_loc(id)));
    }
    let excess = chart.ids().find_map(|id| chart.edges_of(id).nth(MAX_EDGES_PER_STATE))?;
    Some(too_many_edges(draft.edge_locs[excess].clone()))
}
