//! Finds the states whose timers a deadline may stop, so that no other state looks for one.

use alloc::vec;

use super::{Node, Route, flag};
use crate::chart::ROOT;

/// Sets [`flag::DEADLINE`] on those states.
pub(super) fn mark(nodes: &mut [Node], routes: &[Route]) {
    let mut is_marked = vec![false; nodes.len()];
    let mut marks_descendants = vec![false; nodes.len()];
    for route in routes.iter().filter(|route| route.has(flag::DEADLINE)) {
        let source = &nodes[usize::from(route.source)];
        marks_descendants[usize::from(source.id)] = true;
        // A deadline does not stop itself.
        is_marked[usize::from(source.id)] |=
            source.id != route.domain && (source.timers.len > 1 || source.has(flag::SUB));
        let mut above = source;
        while above.id != route.domain && above.id != ROOT {
            above = &nodes[usize::from(above.parent)];
            is_marked[usize::from(above.id)] |= above.id != route.domain;
            marks_descendants[usize::from(above.id)] |= above.has(flag::PARALLEL | flag::CONCURRENT);
        }
    }
    for (id, node) in nodes.iter_mut().enumerate().skip(1) {
        let inherits = marks_descendants[usize::from(node.parent)];
        marks_descendants[id] |= inherits;
        if (inherits || is_marked[id]) && (node.timers.len > 0 || node.has(flag::SUB)) {
            node.flags |= flag::DEADLINE;
        }
    }
}
