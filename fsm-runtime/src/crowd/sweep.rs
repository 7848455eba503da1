//! The loop that gives each agent who is awake its turn, a block at a time and state by state.

use alloc::vec::Vec;
use core::time::Duration;

use fsm_model::chart::Id;
use fsm_model::layout::nanos;

use super::keys::{self, Keys, cursor};
use super::sleep::{self, Clock, PAGE, Page};
use super::turn::Seat;
use super::{AgentId, Crowd, Ran, Tick};
use crate::by_state::{BLOCK, Places, take_group};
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
            machines.iter().enumerate().for_each(|(place, machine)| keys[place / BLOCK].set(place % BLOCK, machine));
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
            |machine, cursor, id, data| lend(Tick { seat: &mut Seat { machine, id, dt, observer }, cursor }, data).0,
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
        let mut faults = Vec::new();
        for (number, (machines, keys)) in self.machines.chunks_mut(BLOCK).zip(self.keys).enumerate() {
            let (start, len) = (number * BLOCK, machines.len());
            let page = &mut self.pages[start / PAGE];
            let mut left = Places(Places::first(len).0 & !page.asleep[start % PAGE / BLOCK].0);
            if left.0 == 0 {
                continue;
            }
            // With equal lengths, one bounds check serves all three.
            let (data, ids) = (&mut self.data[start..][..len], &self.ids[start..][..len]);
            let (start, clock, faults, turn) = (start as u8, self.clock, &mut faults, &mut turn);
            let mut group = Group { places: left, machines, data, ids, keys, page, start, clock, dt, faults, turn };
            // A turn changes only the key of an agent that is no longer left.
            while let Some((key, places)) = take_group(&mut left, group.keys.planes::<M>()) {
                group.places = places;
                if const { BY_LEAF && M::IS_SPECIALISED && keys::is_exact::<M>() }
                    && M::with_leaf(key, &mut group).is_some()
                {
                    continue;
                }
                group.run(None);
            }
        }
        faults
    }
}

/// The agents of one block that are in one state.
struct Group<'a, M, D, F> {
    places: Places,
    machines: &'a mut [M],
    data: &'a mut [D],
    ids: &'a [AgentId],
    keys: &'a mut Keys,
    page: &'a mut Page,
    /// Where the block starts in its page.
    start: u8,
    clock: &'a Clock,
    dt: u64,
    faults: &'a mut Vec<(AgentId, Error)>,
    turn: &'a mut F,
}

impl<M: Machine, D, F: FnMut(&mut M, u16, &AgentId, &mut D) -> Result<(), Error>> Visit<M> for &mut Group<'_, M, D, F> {
    type Out = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) {
        self.run(Some(leaf + 1));
    }
}

impl<M: Machine, D, F: FnMut(&mut M, u16, &AgentId, &mut D) -> Result<(), Error>> Group<'_, M, D, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&mut self, known_cursor: Option<u16>) {
        for place in self.places {
            let (machine, id) = (&mut self.machines[place], &self.ids[place]);
            let before = known_cursor.unwrap_or(cursor(machine));
            if let Err(error) = (self.turn)(machine, before, id, &mut self.data[place]) {
                note(self.faults, *id, error);
            }
            // The usual case comes first, where it is a constant.
            let may_rest = if cursor(machine) == before {
                may_rest::<M>(before)
            } else {
                self.keys.set(place, machine);
                let can_rest = const { sleep::can_rest::<M>() };
                can_rest && may_rest::<M>(cursor(machine))
            };
            if may_rest {
                self.page.settle(self.start | place as u8, sleep::catch_up(machine, None), self.dt, self.clock);
            }
        }
    }
}

#[inline(always)]
fn may_rest<M: Machine>(cursor: u16) -> bool {
    layout::<M>().nodes.get(usize::from(cursor.wrapping_sub(1))).is_none_or(idle::may_rest::<M>)
}

#[cold]
#[inline(never)]
fn note(faults: &mut Vec<(AgentId, Error)>, id: AgentId, error: Error) {
    faults.push((id, error));
}
