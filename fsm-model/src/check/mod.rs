//! The checks on a chart, shared by every source of one.
//!
//! A check reports only what is certain, so a machine that could work is never refused.

mod beaten;
mod cycle;
pub mod limits;
mod push;
mod reach;
pub(crate) mod route;
mod states;
mod threshold;

use alloc::{string::String, vec, vec::Vec};

use crate::chart::{Id, Trigger};
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;

pub use states::check_states;

/// What the checks need to know that a chart does not say.
#[derive(Clone, Debug)]
pub struct Facts<Loc> {
    /// The states that may be entered by other means than the chart's edges.
    pub external: Vec<Id>,
    /// Everything that consumes events, sorted by source and then in written order.
    pub takers: Vec<Taker<Loc>>,
    /// The edges that an `OnEnter` asks for whenever it runs, in ascending order.
    pub sure_calls: Vec<usize>,
}

/// A line, handler or `defer` that consumes events.
#[derive(Clone, Debug)]
pub struct Taker<Loc> {
    /// The declaring state.
    pub source: Id,
    /// Where it is written.
    pub loc: Loc,
    /// The first edge of a line.
    pub edge: Option<usize>,
    /// The events that it matches.
    pub covers: Vec<Cover>,
    /// Whether a condition that `edge` does not show may let an event pass.
    pub is_guarded: bool,
}

/// The events that one alternative of a pattern matches.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    /// Every event.
    Any,
    /// Every event of this name.
    Whole(String),
    /// The events of this name whose fields match the pattern with this text.
    Part(String, String),
}

impl<Loc: Clone> Facts<Loc> {
    /// The facts of a chart that holds no code, in which each [`Trigger::Event`] is the name of one event.
    pub fn of(draft: &Draft<Loc>) -> Self {
        let takers = draft.edges.iter().zip(&draft.edge_locs).enumerate().filter_map(|(index, (edge, loc))| {
            let Trigger::Event(name) = &edge.trigger else { return None };
            let covers = vec![Cover::Whole(name.clone())];
            Some(Taker { source: edge.source, loc: loc.clone(), edge: Some(index), covers, is_guarded: false })
        });
        Self { external: Vec::new(), takers: takers.collect(), sure_calls: Vec::new() }
    }
}

/// Runs every check on a chart that holds no code.
pub fn check<Loc: Clone>(draft: &Draft<Loc>) -> Vec<Diagnostic<Loc>> {
    let mut found = check_states(draft);
    if limits::check(draft).is_none() {
        found.extend(check_edges(draft, &Facts::of(draft)));
    }
    found
}

/// Finds unreachable states, beaten lines, thresholds in the wrong order, forbidden pushes and endless chains in a chart within the [`limits`].
pub fn check_edges<Loc: Clone>(draft: &Draft<Loc>, facts: &Facts<Loc>) -> Vec<Diagnostic<Loc>> {
    let mut found = reach::check(draft, &facts.external);
    found.extend(beaten::check(draft, &facts.takers));
    found.extend(threshold::check(draft));
    found.extend(push::check(draft));
    found.extend(cycle::check(draft, &facts.sure_calls));
    found
}
