//! Which agents of a block are in which state, kept from tick to tick so that grouping need not read the machines.

use fsm_model::layout::{ROOT_CURSOR, flag};

use crate::by_state::{Places, bits_for};
use crate::engine::call::layout;
use crate::engine::{Compiled, Memory};

/// In a machine with more states than these bits can number, some share a group.
const MAX_BITS: usize = 6;

/// The root's cursor.
#[inline(always)]
pub(super) fn cursor<M: Compiled>(machine: &M) -> u16 {
    machine.parts().0.words()[ROOT_CURSOR]
}

const fn bits_needed<M: Compiled>() -> usize {
    bits_for(layout::<M>().nodes.len() + 1)
}

/// Whether this key is the id of a leaf, and of no other state.
pub(super) const fn is_leaf<M: Compiled>(key: usize) -> bool {
    let nodes = layout::<M>().nodes;
    bits_needed::<M>() <= MAX_BITS && key < nodes.len() && !nodes[key].has(flag::INLINE)
}

/// The low bits of the id that each agent's cursor is on. Agents that are not running have the next after all ids.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys([Places; MAX_BITS]);

impl Keys {
    /// For each bit of a key, the places that have it.
    #[inline(always)]
    pub fn planes<M: Compiled>(&self) -> &[Places] {
        &self.0[..const { bits_needed::<M>() }.min(MAX_BITS)]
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
    pub fn set<M: Compiled>(&mut self, place: usize, machine: &M) {
        let key = usize::from(cursor(machine).wrapping_sub(1)).min(layout::<M>().nodes.len());
        for bit in 0..self.planes::<M>().len() {
            self.0[bit].set(place, key >> bit & 1 != 0);
        }
    }
}
