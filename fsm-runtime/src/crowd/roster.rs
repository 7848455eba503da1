//! Stable ids for agents that are stored side by side, and so move when one leaves.

use alloc::vec::Vec;
use core::fmt;

/// Names one agent of one [`Crowd`](super::Crowd). Once that agent is removed it names none, for good.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId {
    index: u32,
    generation: u32,
}

impl AgentId {
    /// A small number that no other agent has while this one is in the crowd, for arrays of your own.
    /// Agents count from 0, and a new one takes over the index of one that was removed.
    #[inline]
    pub const fn index(self) -> usize {
        self.index as usize
    }

    /// The id as one number, which is what observers are told.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    /// The id that gave `bits`.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl fmt::Debug for AgentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "AgentId({self})")
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_bits().fmt(formatter)
    }
}

/// Which agent is at which place.
#[derive(Clone, Default)]
pub(super) struct Roster {
    /// The id at each place, then the ids that new agents will get.
    pub ids: Vec<AgentId>,
    /// By an id's index, the place where it last was.
    pub places: Vec<u32>,
    /// The indices that have had every generation.
    pub retired: Vec<u32>,
    pub len: usize,
}

impl Roster {
    pub fn reserve(&mut self, more: usize) {
        let new = (self.len.saturating_add(more)).saturating_sub(self.ids.len());
        self.ids.reserve(new);
        self.places.reserve(new);
    }

    /// The id at each place.
    #[inline]
    pub fn ids(&self) -> &[AgentId] {
        &self.ids[..self.len]
    }

    #[inline]
    pub fn place(&self, id: AgentId) -> Option<usize> {
        let place = *self.places.get(id.index())? as usize;
        (self.ids().get(place) == Some(&id)).then_some(place)
    }

    /// Names a new last place.
    pub fn push(&mut self) -> AgentId {
        if self.len == self.ids.len() {
            let index = u32::try_from(self.places.len()).expect("a crowd has at most 2^32 agents");
            self.ids.push(AgentId { index, generation: 0 });
            self.places.push(0);
        }
        let id = self.ids[self.len];
        self.places[id.index()] = self.len as u32;
        self.len += 1;
        id
    }

    /// Frees the id at `place`, and moves the last there.
    pub fn swap_remove(&mut self, place: usize) {
        self.len -= 1;
        self.ids.swap(place, self.len);
        self.places[self.ids[place].index()] = place as u32;
        match self.ids[self.len].generation.checked_add(1) {
            Some(generation) => self.ids[self.len].generation = generation,
            // The index is never used again, rather than let an old id name a new agent.
            None => self.retired.push(self.ids.swap_remove(self.len).index),
        }
    }
}
