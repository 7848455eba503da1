//! Who is asleep, since when and until when, in three bytes and a bit for each agent.
//!
//! A sleeper's clocks stand still. It remembers the number of the last tick that it had, from which the crowd's
//! [`Clock`] gives the exact time that it has missed. Its alarm is coarse and only ever rings early: the machine
//! itself then says whether it is time. Both are small numbers, so a page renews them before they can overflow.

use alloc::vec::Vec;

use fsm_model::layout::flag;

use crate::by_state::{BLOCK, Places};
use crate::engine::call::layout;
use crate::engine::{Compiled, idle};

/// Alarms count in units of 2^20 nanoseconds, about a millisecond. They are signed since SSE2 compares those.
const ALARM_SHIFT: u32 = 20;
/// An alarm that does not ring before its page is renewed.
const LATER: i16 = i16::MAX;

/// The most ticks between two renewals of a page.
const MAX_TICKS: u8 = u8::MAX;

/// How many agents a page has: as many as a byte can number.
pub(super) const PAGE: usize = 256;
const BLOCKS: usize = PAGE / BLOCK;

#[inline(always)]
fn alarm(nanos: u64) -> i16 {
    (nanos >> ALARM_SHIFT).min(LATER as u64) as i16
}

/// Whether a running machine of this type can ever be idle.
pub(super) const fn can_rest<M: Compiled>() -> bool {
    let (nodes, mut id) = (layout::<M>().nodes, 0);
    while id < nodes.len() && (nodes[id].has(flag::INLINE) || !idle::may_rest::<M>(&nodes[id])) {
        id += 1;
    }
    id < nodes.len()
}

/// Makes up for the ticks that a machine has missed, and gives its idle time.
#[inline(never)]
pub(super) fn catch_up<M: Compiled>(machine: &mut M, missed: Option<u64>) -> u64 {
    idle::rest(machine, missed)
}

/// The time at the end of each of the last 256 ticks.
#[derive(Clone)]
pub(super) struct Clock {
    /// Nanoseconds, which wrap.
    times: [u64; 256],
    tick: u8,
}

impl Clock {
    /// The time that has passed since a tick, unless that was the last.
    #[inline(always)]
    fn since(&self, tick: u8) -> Option<u64> {
        (tick != self.tick).then(|| self.times[usize::from(self.tick)].wrapping_sub(self.times[usize::from(tick)]))
    }
}

/// The sleep of up to [`PAGE`] agents that are side by side.
#[derive(Clone)]
pub(super) struct Page {
    /// For each block.
    pub asleep: [Places; BLOCKS],
    /// The nanoseconds since the page was renewed, from which its alarms count.
    age: u64,
    /// No alarm is before this.
    earliest: i16,
    ticks_left: u8,
    alarms: [i16; PAGE],
    /// The last tick that each sleeper's clocks include.
    ticks: [u8; PAGE],
}

/// The places in a page that are in the set of their block.
#[inline(always)]
fn for_each_place(blocks: [Places; BLOCKS], mut visit: impl FnMut(u8)) {
    // Two blocks at a time, since each loop's end is mispredicted and few places are set.
    for (pair, &[low, high]) in blocks.as_chunks().0.iter().enumerate() {
        let mut bits = u128::from(high.0) << BLOCK | u128::from(low.0);
        while bits != 0 {
            visit((pair * 2 * BLOCK) as u8 | bits.trailing_zeros() as u8);
            bits &= bits - 1;
        }
    }
}

impl Page {
    fn new(number: usize) -> Self {
        // Pages take turns to be renewed, so that no one tick pays for all.
        let ticks_left = (number % usize::from(MAX_TICKS)) as u8;
        Self {
            asleep: Default::default(),
            age: 0,
            earliest: LATER,
            ticks_left,
            alarms: [LATER; PAGE],
            ticks: [0; PAGE],
        }
    }

    #[inline(always)]
    fn is_asleep(&self, place: u8) -> bool {
        self.asleep[usize::from(place) / BLOCK].0 >> (usize::from(place) % BLOCK) & 1 != 0
    }

    #[inline(always)]
    fn missed(&self, place: u8, clock: &Clock) -> Option<u64> {
        clock.since(self.ticks[usize::from(place)]).filter(|_| self.is_asleep(place))
    }

    /// Lets an agent whose clocks are up to date sleep, if it would be idle through a tick of `dt`.
    #[inline(always)]
    pub fn settle(&mut self, place: u8, idle: u64, dt: u64, clock: &Clock) {
        let is_idle = idle > dt;
        let alarm = if is_idle { alarm(self.age.saturating_add(idle)) } else { LATER };
        self.asleep[usize::from(place) / BLOCK].set(usize::from(place) % BLOCK, is_idle);
        self.alarms[usize::from(place)] = alarm;
        self.ticks[usize::from(place)] = clock.tick;
        self.earliest = self.earliest.min(alarm);
    }

    /// Wakes those who have something to do in the coming tick.
    #[inline]
    fn ring<M: Compiled>(&mut self, machines: &mut [M], dt: u64, clock: &Clock) {
        let now = alarm(self.age.saturating_add(dt));
        let is_renewed = now == LATER || self.ticks_left == 0;
        if is_renewed {
            (self.age, self.earliest, self.ticks_left) = (0, LATER, MAX_TICKS);
        }
        if is_renewed || self.earliest <= now {
            for_each_place(if is_renewed { self.asleep } else { self.take_due(now) }, |place| {
                let idle = idle::rest(&mut machines[usize::from(place)], clock.since(self.ticks[usize::from(place)]));
                self.settle(place, idle, dt, clock);
            });
        }
        self.ticks_left -= 1;
        self.age = self.age.saturating_add(dt);
    }

    /// The sleepers whose alarms have rung, which the caller must settle. Written so that it vectorises.
    fn take_due(&mut self, now: i16) -> [Places; BLOCKS] {
        // Alarms that have rung wrap around, to come after all others.
        let ahead = self.alarms.iter().map(|&alarm| alarm.wrapping_sub(now + 1) ^ i16::MIN).fold(i16::MAX, i16::min);
        self.earliest = (((ahead ^ i16::MIN) as u16).saturating_add(now as u16 + 1)).min(LATER as u16) as i16;
        let blocks = self.alarms.as_chunks::<BLOCK>().0;
        core::array::from_fn(|block| {
            let is_due: [u8; BLOCK] = core::array::from_fn(|place| u8::from(blocks[block][place] <= now));
            // The product has the low bit of each of eight bytes in its top byte.
            let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) & 0xFF << 56;
            Places(is_due.as_chunks().0.iter().fold(0, |bits, &bytes| bits >> 8 | gather(bytes)))
        })
    }
}

/// The sleep of a whole crowd.
#[derive(Clone)]
pub(super) struct Sleep {
    pub pages: Vec<Page>,
    pub clock: Clock,
}

impl Sleep {
    pub const fn new() -> Self {
        Self { pages: Vec::new(), clock: Clock { times: [0; 256], tick: 0 } }
    }

    pub fn reserve(&mut self, agents: usize) {
        self.pages.reserve(agents.div_ceil(PAGE).saturating_sub(self.pages.len()));
    }

    /// Adds or drops a page, so that there is just room for `agents`.
    pub fn fit(&mut self, agents: usize) {
        let number = self.pages.len();
        self.pages.resize_with(agents.div_ceil(PAGE), || Page::new(number));
    }

    pub fn sleepers(&self) -> usize {
        self.pages.iter().flat_map(|page| page.asleep).map(|places| places.0.count_ones() as usize).sum()
    }

    pub fn is_asleep(&self, place: usize) -> bool {
        self.pages[place / PAGE].is_asleep(place as u8)
    }

    /// The time of the ticks that an agent has missed, if it has missed any.
    pub fn missed(&self, place: usize) -> Option<u64> {
        self.pages[place / PAGE].missed(place as u8, &self.clock)
    }

    /// Brings an agent's clocks up to date, and leaves it awake.
    pub fn wake<M: Compiled>(&mut self, place: usize, machine: &mut M) {
        if let missed @ Some(_) = self.missed(place) {
            catch_up(machine, missed);
        }
        self.pages[place / PAGE].settle(place as u8, 0, 0, &self.clock);
    }

    pub fn wake_all<M: Compiled>(&mut self, machines: &mut [M]) {
        for number in 0..self.pages.len() {
            for_each_place(self.pages[number].asleep, |place| {
                let place = number * PAGE + usize::from(place);
                self.wake(place, &mut machines[place]);
            });
        }
    }

    /// Lets an agent that is awake sleep, if it is idle.
    pub fn settle<M: Compiled>(&mut self, place: usize, machine: &mut M) {
        self.pages[place / PAGE].settle(place as u8, catch_up(machine, None), 0, &self.clock);
    }

    /// Begins a tick: wakes those who need it, and counts it as missed for the rest.
    ///
    /// No handler runs until this is done, so one that panics cannot leave pages out of step with the clock.
    pub fn begin_tick<M: Compiled>(&mut self, machines: &mut [M], dt: u64) {
        for (page, machines) in self.pages.iter_mut().zip(machines.chunks_mut(PAGE)) {
            page.ring(machines, dt, &self.clock);
        }
        let Clock { times, tick } = &mut self.clock;
        let now = times[usize::from(*tick)].wrapping_add(dt);
        *tick = tick.wrapping_add(1);
        times[usize::from(*tick)] = now;
    }
}
