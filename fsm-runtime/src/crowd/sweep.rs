//! The loop that gives each agent who is awake its turn, a page at a time and state by state.

use alloc::vec::Vec;
use core::time::Duration;

use fsm_model::layout::nanos;

use super::sleep::{self, Clock, Page, cursor};
use super::{AgentId, Crowd, Ran, Tick, Turn};
use crate::by_state::{BLOCK, LANES, Lanes};
use crate::engine::call::layout;
use crate::engine::{Watch, idle};
use crate::{Error, Machine};

/// Whole pages of a crowd.
pub(super) struct Span<'a, M, D> {
    pub pages: &'a mut [Page],
    pub machines: &'a mut [M],
    pub data: &'a mut [D],
    pub ids: &'a [AgentId],
    pub clock: &'a Clock,
}

impl<M: Machine, D> Crowd<M, D> {
    #[inline(always)]
    pub(super) fn span(&mut self) -> Span<'_, M, D> {
        let Self { machines, data, roster, sleep, .. } = self;
        Span { pages: &mut sleep.pages, machines, data, ids: roster.ids(), clock: &sleep.clock }
    }
}

/// A stopped machine's cursor wraps around to the first key.
#[inline(always)]
fn key<M: Machine>(machine: &M) -> usize {
    cursor(machine).wrapping_add(1).into()
}

impl<M: Machine, D> Span<'_, M, D> {
    const KEYS: usize = layout::<M>().nodes.len() + 2;

    /// Ticks each agent who is awake.
    #[inline(always)]
    pub fn tick<O: Watch + ?Sized>(
        self,
        dt: Duration,
        observer: &mut O,
        mut lend: impl FnMut(Turn<'_, M, Tick, O>, &mut D) -> Ran,
    ) -> Vec<(AgentId, Error)> {
        self.sweep(nanos(dt), |machine, id, data| lend(Turn { machine, id, input: Tick(dt), observer }, data).0)
    }

    /// Calls `turn` on each agent who is awake, and lets those sleep who would then be idle through a tick of `dt`.
    #[inline(always)]
    pub fn sweep(
        self,
        dt: u64,
        mut turn: impl FnMut(&mut M, &AgentId, &mut D) -> Result<(), Error>,
    ) -> Vec<(AgentId, Error)> {
        let mut faults = Vec::new();
        let mut lanes = Lanes::new();
        let agents = self.machines.chunks_mut(BLOCK).zip(self.data.chunks_mut(BLOCK)).zip(self.ids.chunks(BLOCK));
        for (page, ((machines, data), ids)) in self.pages.iter_mut().zip(agents) {
            if !Self::group(page, machines, &mut lanes) {
                continue;
            }
            // With equal lengths, one bounds check serves all three.
            let (data, ids) = (&mut data[..machines.len()], &ids[..machines.len()]);
            for lane in 0..Self::KEYS.min(LANES) {
                for &place in lanes.lane(lane) {
                    let index = usize::from(place);
                    let machine = &mut machines[index];
                    if let Err(error) = turn(machine, &ids[index], &mut data[index]) {
                        note(&mut faults, ids[index], error);
                    }
                    if Self::may_rest(machine) {
                        page.settle(place, sleep::catch_up(machine, None), dt, self.clock);
                    }
                }
            }
        }
        faults
    }

    /// Sorts a page's waking agents into `lanes`. False if it has none.
    #[inline(never)]
    fn group(page: &Page, machines: &[M], lanes: &mut Lanes) -> bool {
        let key = |place: u8| key(&machines[usize::from(place)]);
        if page.asleep.is_empty() {
            lanes.sort_block(Self::KEYS, machines, self::key);
            return true;
        }
        let awake = page.awake(machines.len());
        if !awake.is_empty() {
            lanes.clear();
            awake.for_each(|place| lanes.deal(place, key(place)));
            lanes.finish(Self::KEYS, key);
        }
        !awake.is_empty()
    }

    #[inline(always)]
    fn may_rest(machine: &M) -> bool {
        let leaf = layout::<M>().nodes.get(usize::from(cursor(machine).wrapping_sub(1)));
        let can_rest = const { sleep::can_rest::<M>() };
        can_rest && leaf.is_none_or(idle::may_rest::<M>)
    }
}

#[cold]
#[inline(never)]
fn note(faults: &mut Vec<(AgentId, Error)>, id: AgentId, error: Error) {
    faults.push((id, error));
}
