//! Which agents of a block are in which state, kept from tick to tick so that grouping need not read the machines.

use fsm_model::layout::ROOT_CURSOR;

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

/// Whether the key of a running machine is its whole cursor.
pub(super) const fn is_exact<M: Compiled>() -> bool {
    bits_needed::<M>() <= MAX_BITS
}

/// The low bits of each agent's cursor. A stopped agent has the key 0, like one that has yet to start.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys([Places; MAX_BITS]);

impl Keys {
    /// For each bit of a key, the places that have it.
    #[inline(always)]
    pub fn planes<M: Compiled>(&self) -> &[Places] {
        &self.0[..const { bits_needed::<M>() }.min(MAX_BITS)]
    }

    #[inline(always)]
    pub fn set<M: Compiled>(&mut self, place: usize, machine: &M) {
        let key = u64::from(cursor(machine).wrapping_add(1).saturating_sub(1));
        for bit in 0..self.planes::<M>().len() {
            self.0[bit].set(place, key >> bit & 1 != 0);
        }
    }
}
