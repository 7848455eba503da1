//! Finds the states whose timers a timed line may stop, so that no other state looks for one.

use alloc::{vec, vec::Vec};

use super::{Node, Route, flag};
use crate::chart::ROOT;

/// Sets [`flag::DEADLINE`] on those states.
pub(super) fn mark(nodes: &mut [Node], routes: &[Route]) {
    let timed_exits = routes.iter().filter(|route| route.has(flag::AFTER | flag::EVERY) && !route.has(flag::STAY));
    let deadlines = timed_exits.clone().filter(|route| route.has(flag::AFTER) && route.has(flag::DEADLINE));
    let (stops_periods, stops_lines) = (reach(nodes, timed_exits), reach(nodes, deadlines));
    for (id, node) in nodes.iter_mut().enumerate() {
        let has_periods = node.has(flag::PERIODIC | flag::SUB) || (node.has(flag::FUZZY) && node.timers.len > 0);
        // A deadline does not stop itself.
        let has_lines = node.timers.len > u32::from(stops_lines[id] == Reach::Own);
        if (has_periods && stops_periods[id] != Reach::None) || (has_lines && stops_lines[id] != Reach::None) {
            node.flags |= flag::DEADLINE;
        }
    }
}

/// Whose lines may exit, suspend or finish a state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    Own,
    Others,
}

fn reach<'a>(nodes: &[Node], routes: impl Iterator<Item = &'a Route>) -> Vec<Reach> {
    let node = |id| &nodes[usize::from(id)];
    let mut reach = vec![Reach::None; nodes.len()];
    let mut reaches_below = vec![false; nodes.len()];
    for route in routes.filter(|route| !node(route.source).has(flag::LATENCY)) {
        let mut above = node(route.source);
        reaches_below[usize::from(above.id)] = true;
        reach[usize::from(above.id)] = reach[usize::from(above.id)].max(Reach::Own);
        while above.id != route.domain {
            above = node(above.parent);
            reaches_below[usize::from(above.id)] |= above.has(flag::PARALLEL | flag::CONCURRENT);
            if above.id != route.domain {
                reach[usize::from(above.id)] = Reach::Others;
            }
        }
        let mut finished = node(route.target);
        while node(route.target).has(flag::FINAL) && finished.id != ROOT {
            finished = node(finished.parent);
            reach[usize::from(finished.id)] = Reach::Others;
        }
    }
    for (id, node) in nodes.iter().enumerate().skip(1) {
        if reaches_below[usize::from(node.parent)] {
            (reach[id], reaches_below[id]) = (Reach::Others, true);
        }
    }
    reach
}
