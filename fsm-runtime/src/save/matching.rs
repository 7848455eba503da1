//! Finds the lines and timers of a save in a machine that an update may have edited.
//!
//! Names that are unchanged are paired first. Each name that is gone then gets the new one that is most like it.

use alloc::{collections::BTreeMap, collections::BTreeSet, vec::Vec};

use fsm_model::chart::Target;

use super::names::{Keys, Names, squeezed};

/// What a line waits for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Polled,
    Event,
    When,
    After,
    /// An `every` line or a fuzzy region's step.
    Every,
    OnEvery,
    OnEnter,
    OnDone,
    /// A request in a handler that takes no pattern or period.
    Handler,
}

/// The words that follow the target in a name.
const TRIGGERS: [(&str, Kind); 8] = [
    ("on ", Kind::Event),
    ("in OnEvent(", Kind::Event),
    ("when ", Kind::When),
    ("after ", Kind::After),
    ("every ", Kind::Every),
    ("OnEvery(", Kind::OnEvery),
    ("in OnEvery(", Kind::OnEvery),
    ("in On", Kind::Handler),
];

/// A name, taken apart: `TARGET TRIGGER if GUARD @HASH #NUMBER`. The machine may no longer have the line.
pub(super) struct Line<'a> {
    /// An `OnEvery` has none. Nor has a `when` that was true, or a timer, in version 1.
    pub target: Option<&'a str>,
    pub kind: Kind,
    /// The trigger's pattern, condition or time.
    detail: &'a str,
    guard: &'a str,
    hash: Option<u16>,
    number: usize,
}

impl<'a> Line<'a> {
    pub fn parse(name: &'a str) -> Self {
        let numbered = name.rsplit_once(" #").and_then(|(rest, number)| Some((rest, number.parse().ok()?)));
        let (name, number) = numbered.unwrap_or((name, 1));
        let hashed = name.rsplit_once(" @").and_then(|(rest, hash)| Some((rest, u16::from_str_radix(hash, 16).ok()?)));
        let (name, hash) = hashed.map_or((name, None), |(rest, hash)| (rest, Some(hash)));
        let mut line = Self { target: Some(name), kind: Kind::Polled, detail: "", guard: "", hash, number };
        for start in [0].into_iter().chain(name.match_indices(' ').map(|(at, _)| at + 1)) {
            let (target, rest) = (name[..start].strip_suffix(' '), &name[start..]);
            if let Some(guard) = rest.strip_prefix("if ") {
                return Self { target, guard, ..line };
            } else if let Some(&(words, kind)) = TRIGGERS.iter().find(|(words, _)| rest.starts_with(words)) {
                let rest = &rest[words.len()..];
                (line.detail, line.guard) = match rest.strip_suffix(')') {
                    Some(inside) if words.ends_with('(') => (inside, ""),
                    // A computed time may hold an `if` of its own.
                    _ if rest.starts_with('(') => {
                        rest.find(") if ").map_or((rest, ""), |at| (&rest[..=at], &rest[at + 5..]))
                    }
                    _ => rest.split_once(" if ").unwrap_or((rest, "")),
                };
                let kind = match (kind, line.detail) {
                    (Kind::Event, "enter") => Kind::OnEnter,
                    (Kind::Event, "done") => Kind::OnDone,
                    _ => kind,
                };
                return Self { target, kind, ..line };
            }
        }
        line
    }

    pub fn has_trigger_of(&self, other: &Self) -> bool {
        self.kind == other.kind && squeezed(self.detail).eq(squeezed(other.detail))
    }

    /// Its time, unless that is computed.
    pub fn nanos(&self) -> Option<u64> {
        let (whole, fraction) =
            self.detail.strip_suffix('s').map(|time| time.split_once('.').unwrap_or((time, "0")))?;
        let scale = 10_u64.pow(9_u32.checked_sub(fraction.len().try_into().ok()?)?);
        let fraction = fraction.parse::<u64>().ok()? * scale;
        Some(whole.parse::<u64>().ok()?.saturating_mul(1_000_000_000).saturating_add(fraction))
    }

    /// The names and numbers in its trigger.
    fn words(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.detail.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
    }

    /// Whether the other's trigger could be this one's after one edit, going by the triggers alone.
    fn resembles(&self, other: &Self) -> bool {
        let is_number = |word: &&str| word.starts_with(char::is_numeric);
        let is_within = |percent: u64| {
            let times = self.nanos().zip(other.nanos());
            times.is_none_or(|(old, new)| old.abs_diff(new) <= (old.min(new) / 100).saturating_mul(percent))
        };
        match self.kind {
            Kind::When => {
                let operators = |line: &Self| squeezed(line.detail).filter(|&it| "<>=!&|".contains(it));
                let has_names_of = |line: &Self, other: &Self| {
                    other.words().all(|word| is_number(&word) || line.words().any(|own| own == word))
                };
                let has_same_numbers = self.words().filter(is_number).eq(other.words().filter(is_number));
                let is_renamed = has_same_numbers && operators(self).eq(operators(other));
                is_renamed || has_names_of(self, other) || has_names_of(other, self)
            }
            Kind::Event => {
                let mut variants = self.words().filter(|word| word.starts_with(char::is_uppercase));
                other.detail == "_" || variants.any(|variant| other.words().any(|word| word == variant))
            }
            Kind::After => is_within(25),
            Kind::Every | Kind::OnEvery => self.target == Some("fuzzy") || is_within(100),
            Kind::Handler => false,
            Kind::Polled | Kind::OnEnter | Kind::OnDone => true,
        }
    }

    /// How far the triggers differ, in nanoseconds or in words.
    fn distance(&self, other: &Self) -> u64 {
        let missing = |from: &Self, to: &Self| from.words().filter(|&word| to.words().all(|it| it != word)).count();
        match (self.nanos(), other.nanos()) {
            (Some(old), Some(new)) => old.abs_diff(new),
            (None, None) => (missing(self, other) + missing(other, self)) as u64,
            _ => u64::MAX,
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<Text: AsRef<str>> Names<'_, Text> {
    /// Whether two lines lead to the same place, though its state may have been renamed.
    pub(super) fn is_same_target(&self, old: &Line<'_>, new: &Line<'_>) -> bool {
        let Some((old, new)) = old.target.zip(new.target) else { return true };
        let find = |target: &str| {
            let verb = ["push ", "clear "].into_iter().find(|verb| target.starts_with(verb)).unwrap_or("");
            Some((verb, self.find(&target[verb.len()..])?))
        };
        old == new || find(old).is_some_and(|old| Some(old) == find(new))
    }

    /// How unlike two lines are, or `None` if the new one is no edit of the old.
    fn difference(&self, old: &Line<'_>, new: &Line<'_>) -> Option<impl Ord + use<Text>> {
        if old.kind != new.kind {
            return None;
        }
        let (target, trigger) = (self.is_same_target(old, new), old.has_trigger_of(new));
        let code = old.hash.is_some() && old.hash == new.hash;
        let guard = squeezed(old.guard).eq(squeezed(new.guard));
        let is_edit = match (target, trigger) {
            (true, true) => true,
            (true, false) => code || old.resembles(new),
            // Two `after` lines often have the same time and nothing else in common.
            (false, true) => code || (guard && old.kind != Kind::After),
            (false, false) => false,
        };
        is_edit.then(|| (!target, !code, !trigger, !guard, old.distance(new)))
    }

    /// Whether this is a `when` line that cannot have fired in a state that is still entered.
    fn leaves_at_once(&self, line: &Line<'_>, row: u32) -> bool {
        line.kind == Kind::When && {
            let edge = &self.chart.edges[row as usize];
            let leaves = matches!(edge.target, Target::State(target) if !self.chart.contains(edge.source, target));
            leaves && edge.guard.is_none() && edge.chance.is_none() && self.chart.state(edge.source).latency.is_none()
        }
    }

    /// The row of each of the `saved` names that the machine still has.
    pub(super) fn pair<'s>(&self, saved: impl Iterator<Item = &'s str>, keys: &Keys) -> BTreeMap<&'s str, u32> {
        let (mut pairs, mut taken, mut gone) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        for name in saved {
            match keys.find(name) {
                Some(row) => _ = (pairs.insert(name, row), taken.insert((row, true))),
                None => _ = gone.insert(name),
            }
        }
        if gone.is_empty() {
            return pairs;
        }
        let lines: Vec<_> = keys.iter().map(|(row, key)| (row, key.is_option, Line::parse(&key.name))).collect();
        let mut edits = Vec::new();
        for (name, old) in gone.into_iter().map(|name| (name, Line::parse(name))) {
            // Version 1 may name one line twice: with its target for a wait, and without for its `when`.
            let is_whole = old.target.is_some() || old.kind == Kind::OnEvery;
            let mut alike = 0;
            for (row, _, new) in lines.iter().filter(|(_, is_option, _)| is_whole || !is_option) {
                if !is_whole && !old.has_trigger_of(new) && self.leaves_at_once(new, *row) {
                    continue;
                }
                alike += usize::from(old.has_trigger_of(new));
                let number = if is_whole { new.number } else { alike };
                let difference = self.difference(&old, new);
                edits.extend(difference.map(|it| (it, old.number.abs_diff(number), (*row, is_whole), name)));
            }
        }
        edits.sort_unstable();
        for (_, _, place, name) in edits {
            if !pairs.contains_key(name) && taken.insert(place) {
                pairs.insert(name, place.0);
            }
        }
        pairs
    }
}
