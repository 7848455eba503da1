//! Works out where each edge turns, and which rules apply to it.

use super::Route;
use super::flag::{self, Flags};
use crate::chart::{Caller, Chart, Edge, Id, ROOT, Region, Target, Trigger};

/// The routes that may leave their source entered.
const MAY_STAY: Flags = flag::STAY | flag::INWARD | flag::BY_STACK | flag::BY_CREDIT;

/// The route of one edge, without its timer and latch.
pub(super) fn route<Text>(chart: Chart<'_, Text>, index: usize, flags: Flags) -> Route {
    let edge = &chart.edges[index];
    let source = edge.source;
    let target = edge.target.state().unwrap_or(source);
    let domain = domain(chart, source, edge.target);
    let child_toward = |id| chart.lineage(id).take_while(|&id| id != domain).last().unwrap_or(domain);
    let mut flags = flags | verb_flags(chart, edge, domain) | trigger_flags(&edge.trigger);
    let is_event = matches!(edge.trigger, Trigger::Event(_) | Trigger::Call(Caller::Event(_)));
    if !is_event && domain == source && matches!(edge.target, Target::State(_) | Target::Clear(_)) {
        flags |= flag::HOLDS;
    }
    if flags & (flag::AFTER | flag::EVERY) != 0 && edge.guard.is_none() && edge.chance.is_none() {
        flags |= flag::DEADLINE;
    }
    if needs_latch(chart, edge, flags) {
        flags |= flag::LATCHED;
    }
    let (from, to) = (child_toward(source), child_toward(target));
    Route { flags, index: index as u32, source, target, domain, from, to, line: edge.line, latch: 0, timer: 0 }
}

/// The innermost state that a request neither exits nor enters.
pub(crate) fn domain<Text>(chart: Chart<'_, Text>, source: Id, target: Target) -> Id {
    let is_stack = |&id: &Id| matches!(chart.state(id).region, Region::Stack);
    match target {
        Target::Stay => source,
        Target::Push(target) | Target::Clear(target) => chart.state(target).parent,
        Target::Pop => chart.lineage(source).skip(1).find(is_stack).unwrap_or(source),
        Target::State(target) => turn(chart, source, target),
    }
}

/// The [`domain`] of a plain transition.
pub(crate) fn turn<Text>(chart: Chart<'_, Text>, source: Id, target: Id) -> Id {
    if source != target && chart.contains(source, target) {
        return source;
    }
    let is_parallel = |id| matches!(chart.state(id).region, Region::Parallel);
    let keeps = |&id: &Id| id != target && chart.contains(id, target) && !is_parallel(id);
    chart.lineage(source).skip(1).find(keeps).unwrap_or(ROOT)
}

fn verb_flags<Text>(chart: Chart<'_, Text>, edge: &Edge<Text>, domain: Id) -> Flags {
    let is_split = |id| !matches!(chart.state(id).region, Region::Finite | Region::Fuzzy { .. });
    match (edge.target, &chart.state(domain).region) {
        (Target::Stay, _) => flag::STAY,
        (Target::Push(_), _) => flag::PUSH | flag::BY_STACK,
        (Target::Pop, _) => flag::POP | flag::BY_STACK,
        (Target::Clear(_), _) => flag::CLEAR | flag::BY_STACK,
        (Target::State(_), _) if domain == edge.source => flag::INWARD,
        (Target::State(_), Region::Stack) => flag::BY_STACK,
        (Target::State(_), Region::Concurrent { .. }) => flag::BY_CREDIT,
        (Target::State(_), _) => {
            let crosses = chart.lineage(edge.source).skip(1).take_while(|&id| id >= domain).any(is_split);
            if crosses { flag::LEAVES_TRACK } else { 0 }
        }
    }
}

fn trigger_flags<Text>(trigger: &Trigger<Text>) -> Flags {
    match trigger {
        Trigger::Polled | Trigger::Call(Caller::Update) => flag::RENEWS,
        Trigger::Enter | Trigger::Done | Trigger::Call(Caller::Enter | Caller::Resume) => flag::CHAINED,
        Trigger::When(_) => flag::WHEN,
        Trigger::After(_) => flag::AFTER,
        Trigger::Every(_) => flag::EVERY,
        _ => 0,
    }
}

/// Whether a timer of the state may have ended on a tick that leaves the state active.
pub(super) fn may_hold_back<Text>(chart: Chart<'_, Text>, state: Id, routes: &[Route]) -> bool {
    let any = |flags| routes.iter().any(|route| route.has(flags));
    if chart.state(state).latency.is_some() {
        return any(flag::AFTER | flag::EVERY | flag::REFUSABLE);
    }
    let holds_back = |route: &Route| {
        let edge = &chart.edges[route.index as usize];
        let may_stay = route.has(MAY_STAY);
        match edge.trigger {
            Trigger::After(_) => may_stay || edge.guard.is_some(),
            Trigger::Polled => may_stay && !edge.moves_membership(),
            _ => false,
        }
    };
    any(flag::EVERY) || (any(flag::AFTER) && routes.iter().any(holds_back))
}

/// An `after` line that is sure to exit its state has nothing to remember.
fn needs_latch<Text>(chart: Chart<'_, Text>, edge: &Edge<Text>, flags: Flags) -> bool {
    match edge.trigger {
        Trigger::When(_) => true,
        Trigger::After(_) => {
            flags & MAY_STAY != 0
                || edge.chance.is_some()
                || edge.weight.is_some()
                || chart.state(edge.source).latency.is_some()
        }
        _ => false,
    }
}
