//! Which states each monster is in and has lately been in, kept for all so that any can be inspected.

use std::collections::BTreeMap;
use std::time::Duration;

use super::State;

const TRANSITIONS_KEPT: usize = 6;

/// A monster's time in one set of innermost states.
#[derive(Clone, Copy)]
struct Stay {
    set: u32,
    since: f32,
}

#[derive(Default)]
pub struct Census {
    /// Each set of innermost states seen so far, and how many monsters are in it.
    sets: Vec<(Vec<State>, usize)>,
    /// For each monster, the latest first. Set 0, the empty one, stands for no stay.
    stays: Vec<[Stay; TRANSITIONS_KEPT + 1]>,
}

pub struct Transition {
    pub seconds: f32,
    pub from: Vec<State>,
    pub to: Vec<State>,
}

impl Census {
    /// Monsters are first noted in order.
    pub(super) fn note(&mut self, index: usize, states: &[State], time: Duration) {
        if index == self.stays.len() {
            let set = self.intern(&[]);
            self.stays.push([Stay { set, since: 0.0 }; _]);
            self.sets[set as usize].1 += 1;
        }
        let last = self.stays[index][0].set as usize;
        if self.sets[last].0 != states {
            let set = self.intern(states);
            self.sets[last].1 -= 1;
            self.sets[set as usize].1 += 1;
            self.stays[index].rotate_right(1);
            self.stays[index][0] = Stay { set, since: time.as_secs_f32() };
        }
    }

    fn intern(&mut self, states: &[State]) -> u32 {
        let known = self.sets.iter().position(|set| set.0 == states);
        known.unwrap_or_else(|| {
            self.sets.push((states.to_vec(), 0));
            self.sets.len() - 1
        }) as u32
    }

    /// Each set of innermost states that has been seen.
    pub fn sets(&self) -> impl Iterator<Item = &[State]> {
        self.sets.iter().map(|set| &set.0[..])
    }

    /// The place in [`Census::sets`] of a monster's set.
    pub fn set_of(&self, index: usize) -> usize {
        self.stays[index][0].set as usize
    }

    /// How many monsters are in each state that has been seen, by name.
    pub fn counts(&self) -> BTreeMap<State, usize> {
        let mut counts = BTreeMap::new();
        for (states, monsters) in &self.sets {
            states.iter().for_each(|&state| *counts.entry(state).or_default() += monsters);
        }
        counts
    }

    /// A monster's last transitions, the latest first.
    pub fn transitions(&self, index: usize) -> impl Iterator<Item = Transition> {
        let only_in = |a: Stay, b: Stay| -> Vec<State> {
            let [a, b] = [a, b].map(|stay| &self.sets[stay.set as usize].0);
            a.iter().copied().filter(|state| !b.contains(state)).collect()
        };
        let pairs = self.stays[index].array_windows().filter(|[new, old]| new.set != 0 && old.set != 0);
        pairs.map(move |&[new, old]| Transition { seconds: new.since, from: only_in(old, new), to: only_in(new, old) })
    }
}
