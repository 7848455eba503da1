//! Which agents of a block are in which state, kept from tick to tick so that grouping need not read the machines.

use fsm_model::layout::{ROOT_CURSOR, flag};

use crate::by_state::{Places, key_bits};
use crate::engine::Compiled;
use crate::engine::call::layout;

/// In a machine with more states than these bits can number, some share a group.
const MAX_BITS: usize = 6;

/// Whether all agents with this key, and no others, have the root's cursor on the state with that id.
pub(super) const fn is_leaf<M: Compiled>(key: usize) -> bool {
    let nodes = layout::<M>().nodes;
    key_bits::<M>() <= MAX_BITS
        && key < nodes.len()
        && nodes[key].cursor as usize == ROOT_CURSOR
        && !nodes[key].has(flag::INLINE | flag::SPLIT)
}

/// The low bits of each agent's [`key`](crate::by_state::key).
#[derive(Clone, Copy, Default)]
pub(super) struct Keys([Places; MAX_BITS]);

impl Keys {
    /// For each bit of a key, the places that have it.
    #[inline(always)]
    pub fn planes<M: Compiled>(&self) -> &[Places] {
        &self.0[..const { key_bits::<M>() }.min(MAX_BITS)]
    }

    /// Those of `places` that have this key.
    #[inline(always)]
    pub fn select<M: Compiled>(&self, places: Places, key: usize) -> Places {
        let planes = self.planes::<M>().iter().enumerate();
        Places(
            planes.fold(places.0, |places, (bit, plane)| places & if key >> bit & 1 == 0 { !plane.0 } else { plane.0 }),
        )
    }

    #[inline(always)]
    pub fn set<M: Compiled>(&mut self, place: usize, key: usize) {
        for bit in 0..self.planes::<M>().len() {
            self.0[bit].set(place, key >> bit & 1 != 0);
        }
    }
}
