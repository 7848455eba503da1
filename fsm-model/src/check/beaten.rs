//! Lines that an earlier line always beats.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::time::Duration;

use super::{Cover, Taker, route};
use crate::chart::{Chance, Chart, Edge, Target, Time, Trigger};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

pub(super) fn check<Loc: Clone>(draft: &Draft<Loc>, takers: &[Taker<Loc>]) -> Vec<Diagnostic<Loc>> {
    let mut found = Vec::new();
    for of_one_state in takers.chunk_by(|a, b| a.source == b.source) {
        check_takers(draft.chart(), of_one_state, &mut found);
    }
    for id in draft.chart().ids() {
        check_eventless(draft, draft.chart().edges_of(id), &mut found);
    }
    found
}

/// Whether the line matches whenever its trigger is due.
pub(super) fn always_matches(chart: Chart<'_, String>, edge: &Edge<String>) -> bool {
    edge.guard.is_none() && is_sure_past_its_guard(chart, edge)
}

/// Whether nothing but its trigger and its `if` can keep the line from matching.
pub(super) fn is_sure_past_its_guard(chart: Chart<'_, String>, edge: &Edge<String>) -> bool {
    let is_never_refused = match edge.target {
        Target::State(target) => !route::moves_credit(chart, edge.source, target),
        Target::Stay | Target::Clear(_) => true,
        Target::Push(_) | Target::Pop => false,
    };
    let passes_roll = matches!(edge.chance, None | Some(Chance::Percent(100.0..)));
    is_never_refused && passes_roll && edge.weight.is_none()
}

fn beaten<Loc: Clone>(loser: &Loc, winner: &Loc, why: &str) -> Diagnostic<Loc> {
    Diagnostic::new(Kind::Beaten, loser.clone(), format!("this is never reached: an earlier line always {why}"))
        .with_related(winner.clone(), "that one")
        .with_help("put this one first, or give the earlier one a condition")
}

fn check_takers<Loc: Clone>(chart: Chart<'_, String>, takers: &[Taker<Loc>], found: &mut Vec<Diagnostic<Loc>>) {
    let mut winners: BTreeMap<&Cover, &Loc> = BTreeMap::new();
    for taker in takers {
        let winner_of = |cover: &Cover| {
            let whole = match cover {
                Cover::Part(name, _) => winners.get(&Cover::Whole(name.clone())),
                Cover::Any | Cover::Whole(_) => None,
            };
            winners.get(cover).or(whole).or(winners.get(&Cover::Any)).copied()
        };
        let rivals: Option<Vec<_>> = taker.covers.iter().map(winner_of).collect();
        if let Some([winner, ..]) = rivals.as_deref() {
            let why = match &taker.covers[0] {
                Cover::Any => "takes every event".into(),
                Cover::Whole(name) | Cover::Part(name, _) => format!("takes `{name}`"),
            };
            found.push(beaten(&taker.loc, winner, &why));
        } else if !taker.is_guarded && taker.edge.is_none_or(|edge| always_matches(chart, &chart.edges[edge])) {
            for cover in &taker.covers {
                winners.entry(cover).or_insert(&taker.loc);
            }
        }
    }
}

/// The lines so far that always match, by trigger, as edge indices.
#[derive(Default)]
struct Winners {
    polled: Option<usize>,
    enter: Option<usize>,
    done: Option<usize>,
    /// The soonest `after` line that exits the state.
    after: Option<(Duration, usize)>,
    every: BTreeMap<Duration, usize>,
}

impl Winners {
    fn over(&self, chart: Chart<'_, String>, edge: &Edge<String>) -> Option<(usize, &'static str)> {
        let hides = |&winner: &usize| hides_when_due_together(chart, &chart.edges[winner], edge);
        let polled = self.polled.map(|edge| (edge, "matches on every tick"));
        match &edge.trigger {
            Trigger::Enter => self.enter.map(|edge| (edge, "matches on entry")),
            Trigger::Done => self.done.map(|edge| (edge, "matches when the state is done")),
            Trigger::After(Time::Fixed(time)) => {
                let sooner = self.after.filter(|(sooner, _)| sooner <= time);
                polled.or(sooner.map(|(_, edge)| (edge, "leaves the state by then")))
            }
            Trigger::Every(Time::Fixed(period)) => {
                let divides = |shorter: &Duration| period.as_nanos().is_multiple_of(shorter.as_nanos());
                let shorter = self.every.range(..=period).find(|(shorter, edge)| divides(shorter) && hides(edge));
                polled.or(shorter.map(|(_, &edge)| (edge, "matches on the same ticks")))
            }
            Trigger::Polled | Trigger::After(_) | Trigger::Every(_) => polled,
            Trigger::Event(_) | Trigger::When(_) | Trigger::Call(_) => None,
        }
    }

    fn add(&mut self, chart: Chart<'_, String>, index: usize) {
        let edge = &chart.edges[index];
        match edge.trigger {
            Trigger::Polled => self.polled = Some(index),
            Trigger::Enter => self.enter = Some(index),
            Trigger::Done => self.done = Some(index),
            // An `after` line is spent once it matches, so it beats others only by taking the state away.
            Trigger::After(Time::Fixed(time)) if exits_at_once(chart, edge) => self.after = Some((time, index)),
            Trigger::Every(Time::Fixed(period)) => drop(self.every.insert(period, index)),
            _ => {}
        }
    }
}

/// Whether a `when`, `after` or `every` line that matches is sure to hide one below it that fires at the same moment.
pub(super) fn hides_when_due_together(chart: Chart<'_, String>, winner: &Edge<String>, loser: &Edge<String>) -> bool {
    match (winner.target, loser.target) {
        _ if winner.trigger == loser.trigger => true,
        (Target::Stay, _) => false,
        (_, Target::Stay) => exits_at_once(chart, winner),
        _ => true,
    }
}

/// Whether taking the edge exits its source without a wait.
pub(super) fn exits_at_once(chart: Chart<'_, String>, edge: &Edge<String>) -> bool {
    let exits = |target| route::turn(chart, edge.source, target) != edge.source;
    chart.state(edge.source).latency.is_none() && matches!(edge.target, Target::State(target) if exits(target))
}

fn check_eventless<Loc: Clone>(draft: &Draft<Loc>, edges: core::ops::Range<usize>, found: &mut Vec<Diagnostic<Loc>>) {
    let chart = draft.chart();
    let mut winners = Winners::default();
    let mut last_line = None;
    for index in edges {
        let edge = &chart.edges[index];
        if edge.moves_membership() || last_line.replace(edge.line) == Some(edge.line) {
            continue;
        }
        if let Some((winner, why)) = winners.over(chart, edge) {
            found.push(beaten(&draft.edge_locs[index], &draft.edge_locs[winner], why));
        } else if always_matches(chart, edge) {
            winners.add(chart, index);
        }
    }
}
