//! Pushes that a stack always refuses.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use super::route;
use crate::chart::{Chart, Id, Target};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

pub(super) fn check<Loc: Clone>(draft: &Draft<Loc>) -> Vec<Diagnostic<Loc>> {
    let chart = draft.chart();
    let mut lowest_by_owner = BTreeMap::new();
    let mut found = Vec::new();
    for (index, edge) in chart.edges.iter().enumerate() {
        let Target::Push(target) = edge.target else { continue };
        let owner = chart.state(target).parent;
        let lowest = *lowest_by_owner.entry(owner).or_insert_with(|| lowest_priority(chart, owner));
        let top = route::below(chart, owner, edge.source).last();
        if let Some((why, help)) = refusal(chart, top, target, lowest) {
            let message = format!("this push is never taken: {why}");
            let loc = draft.edge_locs[index].clone();
            found.push(Diagnostic::new(Kind::ForbiddenPush, loc, message).with_help(help));
        }
    }
    found
}

/// The lowest priority in a stack, if it uses priorities.
fn lowest_priority(chart: Chart<'_, String>, owner: Id) -> Option<i32> {
    let declared = chart.children(owner).map(|child| chart.state(child).priority);
    declared.clone().flatten().next()?;
    declared.map(Option::unwrap_or_default).min()
}

/// Why `target` can never go on `top`, and the fix. A push by the stack's owner has no one `top`.
fn refusal(chart: Chart<'_, String>, top: Option<Id>, target: Id, lowest: Option<i32>) -> Option<(String, String)> {
    let name = &chart.state(target).name;
    if top == Some(target) {
        let why = format!("`{name}` is already on the stack here, and can be on it only once");
        return Some((why, "use a plain transition to enter it again".into()));
    }
    let priority_of = |id| chart.state(id).priority.unwrap_or_default();
    let (priority, lowest) = (priority_of(target), lowest?);
    let floor = top.map_or(lowest, priority_of);
    (priority <= floor).then(|| {
        let under = top.map_or("any sibling".into(), |top| format!("`{}` ({floor})", chart.state(top).name));
        let why = format!("the priority of `{name}` ({priority}) is not above that of {under}");
        (why, format!("give `{name}` a priority above {floor}, or use a plain transition"))
    })
}
