//! Visiting machines state by state, so that the processor can predict their branches.

use crate::StateEnum;

/// How many items are grouped at a time: few enough to stay in the cache, and to be numbered by a byte.
pub(crate) const BLOCK: usize = 256;

/// How many bits of a key one pass of the sort takes.
const LANE_BITS: u32 = 5;

/// Up to this many keys, each has a lane to itself.
pub(crate) const LANES: usize = 1 << LANE_BITS;

/// Every place in a block, in order.
const IN_ORDER: [u8; BLOCK] = {
    let (mut places, mut place) = ([0; BLOCK], 0);
    while place < BLOCK {
        places[place] = place as u8;
        place += 1;
    }
    places
};

/// The places of a block's items, sorted by key.
pub(crate) struct Lanes {
    lens: [u32; LANES],
    places: [[u8; BLOCK]; LANES],
}

impl Lanes {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self { lens: [0; LANES], places: [[0; BLOCK]; LANES] }
    }

    /// Sorts a whole block by `key`, which is below `keys`.
    #[inline(always)]
    pub(crate) fn sort_block<T>(&mut self, keys: usize, block: &[T], mut key: impl FnMut(&T) -> usize) {
        self.clear();
        let Some(first) = block.first().map(&mut key) else { return };
        // Without an early exit inside a chunk, the test vectorises.
        if block.chunks(32).all(|chunk| chunk.iter().fold(true, |is_same, item| is_same & (key(item) == first))) {
            self.places[first % LANES] = IN_ORDER;
            self.lens[first % LANES] = block.len() as u32;
            return;
        }
        for (place, item) in block.iter().enumerate() {
            self.deal(place as u8, key(item));
        }
        self.finish(keys, |place| key(&block[usize::from(place)]));
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.lens = [0; LANES];
    }

    /// Adds a place to the lane of its key.
    #[inline(always)]
    pub(crate) fn deal(&mut self, place: u8, key: usize) {
        let len = self.lens[key % LANES];
        self.places[key % LANES][len as usize % BLOCK] = place;
        self.lens[key % LANES] = len + 1;
    }

    /// The later passes of a stable radix sort, after which the lanes, in turn, hold the places in order of key.
    #[inline(always)]
    pub(crate) fn finish(&mut self, keys: usize, mut key: impl FnMut(u8) -> usize) {
        let mut shift = LANE_BITS;
        while keys > 1 << shift {
            let (mut dealt, mut len) = ([0; BLOCK], 0);
            for lane in (0..LANES).map(|lane| self.lane(lane)) {
                dealt[len..][..lane.len()].copy_from_slice(lane);
                len += lane.len();
            }
            self.clear();
            dealt[..len].iter().for_each(|&place| self.deal(place, key(place) >> shift));
            shift += LANE_BITS;
        }
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> &[u8] {
        &self.places[lane][..self.lens[lane] as usize]
    }
}

/// Calls `visit` once on every item, taking together those for which `state` gives the same answer.
///
/// A plain loop over machines in mixed states spends most of its time on mispredicted branches. This takes the
/// slice 256 items at a time and visits those state by state, each state's in slice order. The order depends only
/// on the states that the items are in. Nothing is moved and nothing is allocated.
///
/// ```
/// # use core::time::Duration;
/// use fsm_runtime::{for_each_by_state, state_machine};
///
/// state_machine! {
///     machine Guard(health: &mut u32) {
///         State Patrol { transition Rest if *health < 50; }
///         State Rest { OnUpdate { *health += 1; } transition Patrol if *health == 100; }
///     }
/// }
/// struct Npc { brain: Guard, health: u32 }
///
/// let mut npcs = [80, 20, 90].map(|health| Npc { brain: Guard::new(), health });
/// let dt = Duration::from_millis(16);
/// for_each_by_state(&mut npcs, |npc| npc.brain.state(), |npc| npc.brain.process(dt, &mut npc.health).unwrap());
/// assert_eq!(npcs[1].brain.state(), GuardState::Rest);
/// ```
#[inline]
pub fn for_each_by_state<T, S: StateEnum>(
    items: &mut [T],
    mut state: impl FnMut(&T) -> S,
    mut visit: impl FnMut(&mut T),
) {
    let mut lanes = Lanes::new();
    for block in items.chunks_mut(BLOCK) {
        lanes.sort_block(S::ALL.len(), block, |item| state(item).index());
        for lane in 0..S::ALL.len().min(LANES) {
            for &place in lanes.lane(lane) {
                visit(&mut block[usize::from(place)]);
            }
        }
    }
}
