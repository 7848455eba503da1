//! The checks that need no edges.

use alloc::{collections::BTreeMap, format, vec, vec::Vec};

use super::limits;
use crate::chart::{Id, ROOT, Region};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

/// Finds a passed limit, a lack of states, duplicate names and concurrent regions that start over their `max`.
pub fn check_states<Loc: Clone>(draft: &Draft<Loc>) -> Vec<Diagnostic<Loc>> {
    if let Some(passed) = limits::check(draft) {
        return vec![passed];
    }
    if draft.states.len() == 1 {
        let message = format!("machine `{}` has no states", draft.chart().name());
        return vec![Diagnostic::new(Kind::NoStates, draft.state_loc(ROOT), message)];
    }
    let mut found = duplicates(draft);
    found.extend(draft.chart().ids().filter_map(|id| excess_holder(draft, id)));
    found
}

fn duplicates<Loc: Clone>(draft: &Draft<Loc>) -> Vec<Diagnostic<Loc>> {
    let chart = draft.chart();
    let mut firsts = BTreeMap::new();
    let duplicate = |id: Id| {
        let name = &chart.state(id).name;
        let first = *firsts.entry(name).or_insert(id);
        (first != id).then(|| {
            Diagnostic::new(Kind::DuplicateState(id), draft.state_loc(id), format!("duplicate state `{name}`"))
                .with_related(draft.state_loc(first), "the first")
                .with_help("rename one, as names are unique in the whole machine")
        })
    };
    chart.ids().skip(1).filter_map(duplicate).collect()
}

fn excess_holder<Loc: Clone>(draft: &Draft<Loc>, owner: Id) -> Option<Diagnostic<Loc>> {
    let chart = draft.chart();
    let Region::Concurrent { max } = chart.state(owner).region else { return None };
    let holders = chart.children(owner).filter(|&child| chart.state(child).is_initial);
    let excess = holders.clone().nth(max.into())?;
    let (count, name) = (holders.count(), &chart.state(owner).name);
    let message = format!("{count} states of `{name}` start with credits, but at most {max} may be active");
    let help = format!("raise the maximum to {count}, or take the credits from `{}`", chart.state(excess).name);
    Some(Diagnostic::new(Kind::TooManyHolders(owner), draft.state_loc(excess), message).with_help(help))
}
