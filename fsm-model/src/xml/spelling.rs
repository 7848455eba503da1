//! Names that look like slips of the hand.

use alloc::{format, string::String, vec::Vec};
use core::hash::BuildHasher;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::limits::MAX_NAME_LENGTH;
use super::lower::{Flat, Role};
use super::problem::{Log, quoted};
use crate::definition::Word;
use crate::diagnostic::nearest;

/// Shorter names, such as `RUN` and `GUN`, differ by one letter on purpose. Nobody types longer ones.
const LENGTHS: core::ops::RangeInclusive<usize> = 4..=64;

/// The end of a message about the unknown `name`: the nearest candidate, if any is near.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(twin) = candidates.iter().find(|&&other| other != name && other.nfd().eq(name.nfd())) {
        return format!("; {} looks the same, but its accents are encoded differently, so copy that one", quoted(twin));
    }
    nearest(name, candidates).map_or_else(String::new, |near| format!("; did you mean {}?", quoted(near)))
}

/// Suggests names until a fixed amount of work is spent, since each unknown name is compared with every known one.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    work: usize,
}

impl Hints {
    /// Enough for a thousand hints among 50 names of ten letters, or about twenty among 4,096.
    const MOST_WORK: usize = 50_000_000;

    /// Whether there will be no more hints.
    pub fn are_spent(&self) -> bool {
        self.work >= Self::MOST_WORK
    }

    /// What [`did_you_mean`] says, or nothing once the hints are spent.
    pub fn did_you_mean<'a>(&mut self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
        if self.are_spent() {
            return String::new();
        }
        // A comparison takes the product of the lengths, and some time to set up.
        let size = |text: &str| text.len().min(MAX_NAME_LENGTH) + 16;
        let count = |candidate: &&str| self.work = self.work.saturating_add(size(name) * size(candidate));
        did_you_mean(name, candidates.into_iter().inspect(count))
    }
}

/// Warns of two names in one role that differ by a letter, or by letter case or the encoding of accents alone.
pub(super) fn check(flat: &Flat, log: &mut Log) {
    for role in Role::ALL {
        let mut counts = HashMap::<&str, usize>::new();
        for word in flat.uses(role) {
            *counts.entry(&word.text).or_default() += 1;
        }
        for (first, second) in similar(&flat.names(role)) {
            // The rarer spelling is the likelier slip.
            let (usual, odd) =
                if counts[&*first.text] < counts[&*second.text] { (second, first) } else { (first, second) };
            let (odd_name, usual_name) = (quoted(&odd.text), quoted(&usual.text));
            let message =
                format!("{} {odd_name} is spelt almost like {usual_name}; is one a misspelling?", role.noun());
            log.warning(&odd.place, message);
        }
    }
}

/// Takes linear time: two names are a letter apart only if leaving one out of either or both makes them equal.
fn similar<'a>(names: &[&'a Word]) -> Vec<(&'a Word, &'a Word)> {
    let lowercase: Vec<String> = names.iter().map(|name| name.text.to_lowercase().nfc().collect()).collect();
    let (mut seen, mut pairs, mut shortened) = (HashMap::new(), Vec::new(), String::new());
    for (index, name) in lowercase.iter().enumerate() {
        let gaps = name.match_indices(char::is_alphabetic).map(|(at, letter)| at..at + letter.len());
        let gaps = gaps.take(if LENGTHS.contains(&name.len()) { usize::MAX } else { 0 });
        let mut earlier = None;
        for gap in core::iter::once(0..0).chain(gaps) {
            shortened.clear();
            shortened.extend([&name[..gap.start], &name[gap.end..]]);
            let other = *seen.entry(seen.hasher().hash_one(&shortened)).or_insert(index);
            earlier = earlier.or((other != index && is_slip(name, &lowercase[other])).then_some(other));
        }
        pairs.extend(earlier.map(|other| (names[other], names[index])));
    }
    pairs
}

/// `ATTACK_A` and `ATTACK_B` are a series, as `ATTACK1` and `ATTACK2` are.
fn is_slip(a: &str, b: &str) -> bool {
    let is_series = |name: &str| name.chars().nth_back(1).is_some_and(|before| !before.is_alphabetic());
    let stem = |name: &str| name.floor_char_boundary(name.len() - 1);
    a == b || (strsim::osa_distance(a, b) == 1 && !(is_series(a) && a[..stem(a)] == b[..stem(b)]))
}
