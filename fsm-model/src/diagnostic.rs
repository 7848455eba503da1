//! What a check finds, wherever the chart was written.

use alloc::string::String;

use crate::chart::Id;

/// One fault. Its words suit every source; a reader may reword [`help`](Self::help) in its own terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic<Loc> {
    /// What kind of fault it is.
    pub kind: Kind,
    /// What is wrong, in lowercase and without a full stop.
    pub message: String,
    /// Where it is.
    pub loc: Loc,
    /// How to fix it.
    pub help: Option<String>,
    /// Another place that takes part in it.
    pub related: Option<Related<Loc>>,
}

/// A second place in a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq)]
pub struct Related<Loc> {
    /// What stands there, as a noun phrase: "the first".
    pub label: String,
    /// Where it is.
    pub loc: Loc,
}

/// The kind of a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The machine has only its root.
    NoStates,
    /// This state has the name of an earlier one.
    DuplicateState(Id),
    /// There are more than [`MAX_STATES`](crate::chart::MAX_STATES) states.
    TooManyStates,
    /// States nest deeper than [`MAX_LEVELS`](crate::chart::MAX_LEVELS).
    TooDeep,
    /// More than [`MAX_EDGES_PER_STATE`](crate::chart::MAX_EDGES_PER_STATE) edges leave a state.
    TooManyEdges,
    /// More children of this concurrent state start active than its `max` allows.
    TooManyHolders(Id),
    /// Nothing leads to a state.
    Unreachable,
    /// An earlier line always wins.
    Beaten,
    /// The rules of the stack always refuse a push.
    ForbiddenPush,
    /// Transitions on entry chain without end.
    ChainCycle,
}

impl<Loc> Diagnostic<Loc> {
    /// A diagnostic with no help and no related place.
    pub fn new(kind: Kind, loc: Loc, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), loc, help: None, related: None }
    }

    /// Sets how to fix the fault.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Sets the second place.
    #[must_use]
    pub fn with_related(self, loc: Loc, label: impl Into<String>) -> Self {
        Self { related: Some(Related { label: label.into(), loc }), ..self }
    }
}

/// The candidate that `name` is most likely a misspelling of, if any is close. The first wins a tie.
///
/// Letter case and underscores do not count.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes quadratic time, and nobody misspells a longer name by hand.
    const LONGEST: usize = 128;
    let fold = |text: &str| -> String { text.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect() };
    if name.len() > LONGEST {
        return None;
    }
    let name = fold(name);
    let length = name.chars().count();
    let distance_to = |candidate: &str| {
        let candidate = fold(candidate);
        let other_length = candidate.chars().count();
        let allowed = (length.max(other_length) + 1) / 3;
        (length.abs_diff(other_length) <= allowed)
            .then(|| strsim::osa_distance(&name, &candidate))
            .filter(|&distance| distance <= allowed)
    };
    let close = candidates.into_iter().filter_map(|candidate| Some((distance_to(candidate)?, candidate)));
    close.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}
