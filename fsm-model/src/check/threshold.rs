//! A threshold that hides a stricter one below it, as `hp < 50` does `hp <= 0`.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use super::beaten::{hides_when_due_together, is_sure_past_its_guard};
use crate::chart::{Chart, Edge, Target, Trigger};
use crate::diagnostic::{Diagnostic, Kind};
use crate::draft::Draft;

/// The operators that bind no tighter than a comparison, as the source text of a chart spaces them.
const LOOSE: [&str; 11] = ["<", "<=", ">", ">=", "==", "!=", "&&", "||", "=", "let", "if"];

/// Names, and names of functions, that suggest a value that differs each time it is read.
const RANDOM_NAMES: [&str; 2] = ["rng", "dice"];
const RANDOM_FUNCTIONS: [&str; 4] = ["roll", "rand", "random", "next"];

/// `subject` is below a limit, or above it. One that must be equal to it is both.
#[derive(Clone, Copy)]
struct Bound<'a> {
    subject: &'a str,
    is_upper: bool,
    limit: f64,
    includes_limit: bool,
}

impl Bound<'_> {
    /// Whether every value within `other`, a bound on the same side of the same subject, is within this one.
    fn contains(self, other: Self) -> bool {
        let is_beyond = if self.is_upper { self.limit > other.limit } else { self.limit < other.limit };
        is_beyond || (self.limit == other.limit && (self.includes_limit || !other.includes_limit))
    }
}

pub(super) fn check<Loc: Clone>(draft: &Draft<Loc>) -> Vec<Diagnostic<Loc>> {
    let (chart, mut found) = (draft.chart(), Vec::new());
    for state in chart.ids() {
        // The loosest bound that is sure to win, for each list of lines, subject and side.
        let mut winners: BTreeMap<_, (Bound<'_>, usize)> = BTreeMap::new();
        let mut last_line = None;
        for index in chart.edges_of(state) {
            let edge = &chart.edges[index];
            let Some(text) = condition(edge).filter(|_| last_line.replace(edge.line) != Some(edge.line)) else {
                continue;
            };
            let is_polled = edge.trigger == Trigger::Polled;
            let hider = required(text).into_iter().find_map(|bound| {
                let &(loosest, winner) = winners.get(&(is_polled, bound.subject, bound.is_upper))?;
                let hides = is_polled || hides_when_due_together(chart, &chart.edges[winner], edge);
                (hides && loosest.contains(bound)).then_some(winner)
            });
            if let Some(winner) = hider {
                found.push(describe(draft, winner, index));
            } else if always_wins(chart, edge) {
                for bound in sufficient(text) {
                    let loosest = winners.entry((is_polled, bound.subject, bound.is_upper)).or_insert((bound, index));
                    if bound.contains(loosest.0) {
                        *loosest = (bound, index);
                    }
                }
            }
        }
    }
    found
}

fn describe<Loc: Clone>(draft: &Draft<Loc>, winner: usize, loser: usize) -> Diagnostic<Loc> {
    let [looser, stricter] = [winner, loser].map(|edge| condition(&draft.edges[edge]).unwrap_or_default());
    let message = format!("an earlier line hides this one: whenever `{stricter}` is true, so is `{looser}`");
    let help = if looser == stricter {
        "join the two lines, or give the earlier one a further condition"
    } else {
        "swap the lines, so that the stricter threshold comes first"
    };
    Diagnostic::new(Kind::Beaten, draft.edge_locs[loser].clone(), message)
        .with_related(draft.edge_locs[winner].clone(), "that one")
        .with_help(help)
}

fn condition(edge: &Edge<String>) -> Option<&str> {
    match &edge.trigger {
        Trigger::Polled if !edge.moves_membership() => edge.guard.as_deref(),
        Trigger::When(condition) => Some(condition),
        _ => None,
    }
}

/// Whether the line matches, and may hide others, whenever its condition is met.
fn always_wins(chart: Chart<'_, String>, edge: &Edge<String>) -> bool {
    let may_hide = edge.trigger == Trigger::Polled || (edge.guard.is_none() && edge.target != Target::Stay);
    may_hide && is_sure_past_its_guard(chart, edge)
}

/// The bounds that hold whenever the condition does.
fn required(condition: &str) -> Vec<Bound<'_>> {
    let [only] = split(condition, &["||"])[..] else { return Vec::new() };
    split(only, &["&&"])
        .into_iter()
        .filter_map(comparison)
        .flat_map(|(bound, other)| other.into_iter().chain([bound]))
        .collect()
}

/// The bounds of which any one makes the condition true.
fn sufficient(condition: &str) -> impl Iterator<Item = Bound<'_>> {
    let comparisons = split(condition, &["||"]).into_iter().filter_map(comparison);
    comparisons.filter(|(_, other)| other.is_none()).map(|(bound, _)| bound)
}

/// What a comparison of an expression with a literal says: one bound, or two for `==`.
fn comparison(text: &str) -> Option<(Bound<'_>, Option<Bound<'_>>)> {
    let text = unwrapped(text);
    let [left, right] = split(text, &LOOSE)[..] else { return None };
    let operator = text[left.len()..text.len() - right.len()].trim();
    let (subject, limit, is_upper) = match (number(left), number(right)) {
        (None, Some(limit)) => (left, limit, operator.starts_with('<')),
        (Some(limit), None) => (right, limit, operator.starts_with('>')),
        _ => return None,
    };
    if seems_random(subject) {
        return None;
    }
    let bound = Bound { subject, is_upper, limit, includes_limit: operator.ends_with('=') };
    match operator {
        "<" | "<=" | ">" | ">=" => Some((bound, None)),
        "==" => Some((bound, Some(Bound { is_upper: !is_upper, ..bound }))),
        _ => None,
    }
}

fn seems_random(expression: &str) -> bool {
    expression.split_inclusive(|next: char| !next.is_alphanumeric() && next != '_').any(|name| {
        let mut words = name.split(|next: char| !next.is_alphanumeric());
        words.any(|word| {
            RANDOM_NAMES.contains(&word) || (RANDOM_FUNCTIONS.contains(&word) && name.ends_with(['(', ':']))
        })
    })
}

/// The text without the parentheses around all of it.
fn unwrapped(text: &str) -> &str {
    let inner = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inner.filter(|inner| depths(inner).all(|(_, depth)| depth >= 0)).unwrap_or(text)
}

/// A decimal literal, unless it is too large for `f64` to tell it from its neighbours.
fn number(text: &str) -> Option<f64> {
    let digits = text.split(['f', 'i', 'u']).next()?.replace('_', "");
    let is_literal = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(|part| part.is_ascii_alphanumeric() || "_.-".contains(part));
    digits.parse().ok().filter(|number: &f64| is_literal && number.abs() < 9e15)
}

/// The parts of a text between these words, where they stand alone and outside any brackets.
fn split<'a>(text: &'a str, separators: &[&str]) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in depths(text).filter(|&(at, depth)| depth == 0 && text[at..].starts_with(' ')) {
        let word = text[at + 1..].split(' ').next().unwrap_or_default();
        if at >= start && separators.contains(&word) {
            parts.push(&text[start..at]);
            start = (at + word.len() + 2).min(text.len());
        }
    }
    parts.push(&text[start..]);
    parts
}

/// Each character's place, and how many brackets are open after it. What is in quotes counts as in brackets.
fn depths(text: &str) -> impl Iterator<Item = (usize, i32)> {
    let (mut depth, mut is_quoted) = (0, false);
    text.char_indices().map(move |(at, character)| {
        is_quoted ^= character == '"';
        if !is_quoted {
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        }
        (at, depth + i32::from(is_quoted))
    })
}
