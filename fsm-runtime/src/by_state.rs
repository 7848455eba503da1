//! Visiting machines state by state, so that the processor can predict their branches.

use core::hint::select_unpredictable;
use core::num::NonZero;

use fsm_model::layout::{ROOT_CURSOR, flag};

use crate::StateEnum;
use crate::engine::call::{layout, view};
use crate::engine::{Compiled, Memory};

/// How many items are grouped at a time: one for each bit of a [`Places`].
pub(crate) const BLOCK: usize = 64;

/// A set of places in a block. As an iterator, it gives them in order.
///
/// It lives in a register. Lists of places in memory measured two to three times slower.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Places(pub u64);

impl Places {
    /// The first `len` places.
    #[inline(always)]
    pub fn first(len: usize) -> Self {
        Self(!u64::MAX.unbounded_shl(len as u32))
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn set(&mut self, place: usize, is_in: bool) {
        self.0 = self.0 & !(1 << place) | u64::from(is_in) << place;
    }
}

impl Iterator for Places {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let place = NonZero::new(self.0)?.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(place)
    }
}

/// How many bits tell this many keys apart.
#[inline(always)]
const fn bits_for(keys: usize) -> usize {
    keys.next_power_of_two().trailing_zeros() as usize
}

/// The root's cursor.
#[inline(always)]
pub(crate) fn cursor<M: Compiled>(machine: &M) -> u16 {
    machine.parts().0.words()[ROOT_CURSOR]
}

/// How many bits a [`key`] has.
pub(crate) const fn key_bits<M: Compiled>() -> usize {
    bits_for(layout::<M>().nodes.len() + 1)
}

/// What machines are grouped by: the id that the root's cursor is on or, if that state's children have cursors, the id
/// that its first active child's is on. A machine that is not running has the number after all ids.
#[inline(always)]
pub(crate) fn key<M: Compiled>(machine: &M) -> usize {
    let view = view(machine);
    let mut cursor = cursor(machine);
    if const { M::USES & flag::SPLIT != 0 }
        && let Some(child) = view.state_in(ROOT_CURSOR).and_then(|leaf| view.first_track(leaf))
    {
        cursor = view.words[child.cursor as usize];
    }
    usize::from(cursor.wrapping_sub(1)).min(view.layout.nodes.len())
}

/// Takes from `left` the places with the lowest key. `planes` has, for each bit of a key, the places with that bit.
#[inline(always)]
pub(crate) fn take_group(left: &mut Places, planes: &[Places]) -> Option<Places> {
    let mut places = NonZero::new(left.0)?.get();
    for plane in planes.iter().rev() {
        let without = places & !plane.0;
        places = select_unpredictable(without == 0, places, without);
    }
    left.0 &= !places;
    Some(Places(places))
}

/// Each bit of the index, as the top bit of a quarter of the value.
const SPREAD: [u64; 16] = {
    let (mut spread, mut index) = ([0; 16], 0);
    while index < 16 {
        spread[index] = ((index as u64 * 0x0000_2000_4000_8001) & 0x0001_0001_0001_0001) << 15;
        index += 1;
    }
    spread
};

/// Fills the planes of up to a block of keys. Sixteen keys at a time are shifted into four planes at once.
#[inline(always)]
fn read_keys<T>(block: &[T], planes: &mut [Places], mut key: impl FnMut(&T) -> usize) {
    planes.fill(Places(0));
    for (number, items) in block.chunks(16).enumerate() {
        let mut quarters = [0; 4];
        for key in items.iter().map(&mut key) {
            for (nibble, quarters) in quarters[..planes.len().div_ceil(4)].iter_mut().enumerate() {
                *quarters = *quarters >> 1 | SPREAD[key >> (4 * nibble) & 15];
            }
        }
        for (bit, plane) in planes.iter_mut().enumerate() {
            let quarter = quarters[bit / 4] >> (16 * (bit % 4)) & 0xFFFF;
            plane.0 |= quarter >> (16 - items.len()) << (16 * number);
        }
    }
}

/// Calls `visit` once on every item, taking together those for which `state` gives the same answer.
///
/// A plain loop over machines in mixed states spends most of its time on mispredicted branches. This takes the
/// slice 64 items at a time and visits those state by state. Where it finds a long run of items in one state, it
/// only samples them. The order depends on nothing but the items' states. Nothing is moved or allocated.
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
    for_each_by_key(
        items,
        const { bits_for(S::ALL.len()) },
        &mut Progress::default(),
        #[inline(always)]
        |item| state(item).index(),
        #[inline(always)]
        |_, item| visit(item),
    );
}

/// How far a loop has come, so that its caller can go on after a visit that panics.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The index at which the block begins.
    start: usize,
    /// The place being visited, and the rest of its group.
    group: Places,
    later_groups: Places,
}

impl Progress {
    /// The index of the item that was being visited.
    pub fn current(self) -> usize {
        self.start + self.group.0.trailing_zeros() as usize
    }

    /// The indices of those that were still to come, of `len` items.
    pub fn unvisited(self, len: usize) -> impl Iterator<Item = usize> {
        let places = self.group.skip(1).chain(self.later_groups);
        places.map(move |place| self.start + place).chain(self.start + BLOCK..len)
    }
}

/// Like [`for_each_by_state`], for an engine that keeps machines in a column and needs each one's index.
#[inline(always)]
pub fn for_each_machine<M: Compiled>(machines: &mut [M], progress: &mut Progress, visit: impl FnMut(usize, &mut M)) {
    for_each_by_key(machines, const { key_bits::<M>() }, progress, key, visit);
}

#[inline(always)]
fn for_each_by_key<T>(
    items: &mut [T],
    bits: usize,
    progress: &mut Progress,
    mut key: impl FnMut(&T) -> usize,
    mut visit: impl FnMut(usize, &mut T),
) {
    let mut planes = [Places(0); u16::BITS as usize];
    let planes = &mut planes[..bits];
    let mut is_in_run = false;
    for (number, block) in items.chunks_mut(BLOCK).enumerate() {
        let (all, last) = (Places::first(block.len()), block.len() - 1);
        is_in_run = is_in_run && [last / 3, last / 3 * 2, last].iter().all(|&at| key(&block[at]) == key(&block[0]));
        // In a run, the last block's planes still say that all are alike.
        if !is_in_run {
            read_keys(block, planes, &mut key);
        }
        let mut left = all;
        while let Some(places) = take_group(&mut left, planes) {
            is_in_run = places == all;
            *progress = Progress { start: number * BLOCK, group: places, later_groups: left };
            while progress.group.0 != 0 {
                let place = progress.group.0.trailing_zeros() as usize;
                visit(number * BLOCK + place, &mut block[place]);
                progress.group.next();
            }
        }
    }
}
