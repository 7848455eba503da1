//! What a plain transition exits and enters.

use alloc::string::String;

use crate::chart::{Chart, Id, Region};
pub(crate) use crate::layout::routes::turn;

/// The states from `inner` outwards that lie strictly inside `outer`.
pub(crate) fn below(chart: Chart<'_, String>, outer: Id, inner: Id) -> impl Iterator<Item = Id> {
    chart.lineage(inner).take_while(move |&id| id != outer)
}

/// Whether a plain transition needs a credit, which its region may refuse.
pub(super) fn moves_credit(chart: Chart<'_, String>, source: Id, target: Id) -> bool {
    let turn = turn(chart, source, target);
    turn != source && matches!(chart.state(turn).region, Region::Concurrent { .. })
}
