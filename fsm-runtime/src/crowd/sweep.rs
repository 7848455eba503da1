//! The loop that gives each agent who is awake its turn, a block at a time and state by state.

use alloc::vec::Vec;
use core::time::Duration;

use fsm_model::chart::Id;
use fsm_model::layout::{flag, nanos};

use super::keys::{self, Keys};
use super::sleep::{self, Clock, PAGE, Page};
use super::turn::Seat;
use super::{AgentId, Crowd, Ran, Tick};
use crate::by_state::{self, BLOCK, Places, cursor, take_group};
use crate::engine::call::layout;
use crate::engine::{Place, Visit, Watch, idle};
use crate::{Error, Machine};

/// Whole pages of a crowd.
pub(super) struct Span<'a, M, D> {
    pub pages: &'a mut [Page],
    pub keys: &'a mut [Keys],
    pub machines: &'a mut [M],
    pub data: &'a mut [D],
    pub ids: &'a [AgentId],
    pub clock: &'a Clock,
}

impl<M: Machine, D> Crowd<M, D> {
    /// Lends all pages for a sweep.
    #[inline(always)]
    pub(super) fn with_span<T>(&mut self, sweep: impl FnOnce(Span<'_, M, D>) -> T) -> T {
        let Self { machines, data, roster, sleep, keys, is_unfiled, .. } = self;
        if core::mem::replace(is_unfiled, true) {
            machines
                .iter()
                .enumerate()
                .for_each(|(place, machine)| keys[place / BLOCK].set::<M>(place % BLOCK, by_state::key(machine)));
        }
        let result =
            sweep(Span { pages: &mut sleep.pages, keys, machines, data, ids: roster.ids(), clock: &sleep.clock });
        *is_unfiled = false;
        result
    }
}

impl<M: Machine, D> Span<'_, M, D> {
    /// Ticks each agent who is awake.
    #[inline(always)]
    pub fn tick<const BY_LEAF: bool, O: Watch + ?Sized>(
        self,
        dt: Duration,
        observer: &mut O,
        mut lend: impl FnMut(Tick<'_, '_, M, O>, &mut D) -> Ran,
    ) -> Vec<(AgentId, Error)> {
        self.sweep::<BY_LEAF>(
            nanos(dt),
            #[inline(always)]
            move |machine, cursor, id, data| {
                lend(Tick { seat: &mut Seat { machine, id, dt, observer }, cursor }, data).0
            },
        )
    }

    /// Calls `turn` on each agent who is awake, with its root's cursor, and lets those sleep who would then be idle
    /// through a tick of `dt`. With `BY_LEAF`, each leaf of a small machine gets a loop of its own.
    #[inline(always)]
    pub fn sweep<const BY_LEAF: bool>(
        self,
        dt: u64,
        mut turn: impl FnMut(&mut M, u16, &AgentId, &mut D) -> Result<(), Error>,
    ) -> Vec<(AgentId, Error)> {
        let Self { pages, keys, machines, data, ids, clock } = self;
        sweep::<M, D, BY_LEAF>(machines, data, ids, (pages, keys), clock, dt, &mut turn)
    }
}

/// A function of its own, so that the optimiser knows that its arguments do not overlap.
#[inline(never)]
fn sweep<M: Machine, D, const BY_LEAF: bool>(
    machines: &mut [M],
    data: &mut [D],
    ids: &[AgentId],
    (pages, keys): (&mut [Page], &mut [Keys]),
    clock: &Clock,
    dt: u64,
    turn: &mut impl FnMut(&mut M, u16, &AgentId, &mut D) -> Result<(), Error>,
) -> Vec<(AgentId, Error)> {
    let mut faults = Vec::new();
    // With equal lengths, one bounds check serves all three.
    let (data, ids) = (&mut data[..machines.len()], &ids[..machines.len()]);
    for (number, keys) in keys.iter_mut().enumerate() {
        let start = number * BLOCK;
        let page = &mut pages[start / PAGE];
        let (machines, data, ids) = (&mut machines[start..], &mut data[start..], &ids[start..]);
        let places = Places(Places::first(machines.len().min(BLOCK)).0 & !page.asleep[start % PAGE / BLOCK].0);
        if places.0 != 0 {
            let books = Books { keys, page, start: start as u8, clock, dt, faults: &mut faults };
            Group { places, machines, data, ids, turn, books }.split::<BY_LEAF>();
        }
    }
    faults
}

/// Where what comes of a block's turns is written down.
struct Books<'a> {
    keys: &'a mut Keys,
    page: &'a mut Page,
    /// Where the block starts in its page.
    start: u8,
    clock: &'a Clock,
    dt: u64,
    faults: &'a mut Vec<(AgentId, Error)>,
}

/// Some agents of one block.
struct Group<'a, 'b, M, D, F> {
    places: Places,
    machines: &'a mut [M],
    data: &'a mut [D],
    ids: &'a [AgentId],
    turn: &'a mut F,
    books: Books<'b>,
}

impl<M: Machine, D, F> Visit<M> for &mut Group<'_, '_, M, D, F>
where
    F: FnMut(&mut M, u16, &AgentId, &mut D) -> Result<(), Error>,
{
    type Out = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) {
        // If the whole block is in this state, a plain loop is faster. The length rules out its bounds checks.
        if self.places == Places::first(BLOCK) && self.machines.len() >= BLOCK {
            self.run(Some(leaf + 1), 0..BLOCK);
        } else {
            self.run(Some(leaf + 1), self.places);
        }
    }
}

impl<M: Machine, D, F: FnMut(&mut M, u16, &AgentId, &mut D) -> Result<(), Error>> Group<'_, '_, M, D, F> {
    /// Runs the agents state by state.
    #[inline(always)]
    fn split<const BY_LEAF: bool>(mut self) {
        let (mut left, keys) = (self.places, *self.books.keys);
        // One leaf's loop follows another's in the code, since a jump to each would be mispredicted.
        macro_rules! by_leaf {
            ($($high:literal)*) => { $(by_leaf!($high: 0 1 2 3 4 5 6 7);)* };
            ($high:literal: $($low:literal)*) => {$(
                if const { BY_LEAF && M::IS_SPECIALISED && keys::is_leaf::<M>($high * 8 + $low) } {
                    self.places = keys.select::<M>(left, $high * 8 + $low);
                    left.0 &= !self.places.0;
                    M::with_leaf($high * 8 + $low + 1, &mut self);
                }
            )*};
        }
        by_leaf!(0 1 2 3 4 5 6 7);
        while let Some(places) = take_group(&mut left, keys.planes::<M>()) {
            self.places = places;
            self.run(None, places);
        }
    }

    /// Runs agents that all have one key.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&mut self, known_cursor: Option<u16>, places: impl Iterator<Item = usize>) {
        let books = &mut self.books;
        // Any agent's will do: they are alike in the bits that are kept.
        let key_before =
            if known_cursor.is_some() { 0 } else { by_state::key(&self.machines[self.places.0.ilog2() as usize]) };
        for place in places {
            let (machine, id) = (&mut self.machines[place], &self.ids[place]);
            let result = (self.turn)(machine, known_cursor.unwrap_or(cursor(machine)), id, &mut self.data[place]);
            let may_rest = match known_cursor {
                // The usual case, in which this is a constant.
                Some(before) if before == cursor(machine) => may_rest(machine, usize::from(before) - 1),
                _ => {
                    let key = by_state::key(machine);
                    if known_cursor.is_some() || key != key_before {
                        books.keys.set::<M>(place, key);
                    }
                    (const { sleep::can_rest::<M>() } || known_cursor.is_none()) && may_rest(machine, key)
                }
            };
            if may_rest {
                books.page.settle(books.start | place as u8, sleep::catch_up(machine, None), books.dt, books.clock);
            }
            if let Err(error) = result {
                note(books.faults, *id, error);
            }
        }
    }
}

/// A quick test that rules out most agents who have work on every tick.
#[inline(always)]
fn may_rest<M: Machine>(machine: &M, key: usize) -> bool {
    let nodes = layout::<M>().nodes;
    let leaf = nodes.get(usize::from(cursor(machine).wrapping_sub(1)));
    leaf.is_none_or(idle::may_be_done::<M>) || nodes.get(key).is_some_and(|node| !node.has(flag::RESTLESS))
}

#[cold]
#[inline(never)]
fn note(faults: &mut Vec<(AgentId, Error)>, id: AgentId, error: Error) {
    faults.push((id, error));
}
