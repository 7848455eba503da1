//! Who is asleep, since when and until when, in three bytes and a bit for each agent.
//!
//! A sleeper's clocks stand still. It remembers the number of the last tick that it had, from which the crowd's
//! [`Clock`] gives the exact time that it has missed. Its alarm is coarse and only ever rings early: the machine
//! itself then says whether it is time. Both are small numbers, so a page renews them before they can overflow.

use alloc::vec::Vec;

use fsm_model::layout::{ROOT_CURSOR, flag};

use crate::by_state::BLOCK;
use crate::engine::call::layout;
use crate::engine::{Compiled, Memory, idle};

/// Alarms count in units of 2^20 nanoseconds, about a millisecond. They are signed since SSE2 compares those.
const ALARM_SHIFT: u32 = 20;
/// An alarm that does not ring before its page is renewed.
const LATER: i16 = i16::MAX;

/// The most ticks between two renewals of a page.
const MAX_TICKS: u8 = u8::MAX - 1;

const WORDS: usize = BLOCK / 64;

#[inline(always)]
fn alarm(nanos: u64) -> i16 {
    (nanos >> ALARM_SHIFT).min(LATER as u64) as i16
}

/// The root's cursor, by which agents are grouped.
#[inline(always)]
pub(super) fn cursor<M: Compiled>(machine: &M) -> u16 {
    machine.parts().0.words()[ROOT_CURSOR]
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

/// A set of places in a page.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Places([u64; WORDS]);

impl Places {
    /// The first `len` places.
    #[inline(always)]
    fn first(len: usize) -> Self {
        Self(core::array::from_fn(|word| !u64::MAX.unbounded_shl(len.saturating_sub(word * 64) as u32)))
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0 == [0; WORDS]
    }

    #[inline(always)]
    fn contains(&self, place: u8) -> bool {
        self.0[usize::from(place / 64)] >> (place % 64) & 1 != 0
    }

    #[inline(always)]
    fn set(&mut self, place: u8, is_in: bool) {
        let word = &mut self.0[usize::from(place / 64)];
        *word = *word & !(1 << (place % 64)) | u64::from(is_in) << (place % 64);
    }

    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(u8)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit((word * 64) as u8 | bits.trailing_zeros() as u8);
                bits &= bits - 1;
            }
        }
    }
}

/// The sleep of up to [`BLOCK`] agents that are side by side.
#[derive(Clone)]
pub(super) struct Page {
    pub asleep: Places,
    /// The nanoseconds since the page was renewed, from which its alarms count.
    age: u64,
    /// No alarm is before this.
    earliest: i16,
    ticks_left: u8,
    alarms: [i16; BLOCK],
    /// The last tick that each sleeper's clocks include.
    ticks: [u8; BLOCK],
}

impl Page {
    fn new(number: usize) -> Self {
        // Pages take turns to be renewed, so that no one tick pays for all.
        let ticks_left = (number % usize::from(MAX_TICKS)) as u8;
        Self {
            asleep: Places::default(),
            age: 0,
            earliest: LATER,
            ticks_left,
            alarms: [LATER; BLOCK],
            ticks: [0; BLOCK],
        }
    }

    /// Those who are awake, among `len` agents.
    #[inline(always)]
    pub fn awake(&self, len: usize) -> Places {
        let present = Places::first(len);
        Places(core::array::from_fn(|word| present.0[word] & !self.asleep.0[word]))
    }

    #[inline(always)]
    fn missed(&self, place: u8, clock: &Clock) -> Option<u64> {
        clock.since(self.ticks[usize::from(place)]).filter(|_| self.asleep.contains(place))
    }

    /// Lets an agent whose clocks are up to date sleep, if it would be idle through a tick of `dt`.
    #[inline(always)]
    pub fn settle(&mut self, place: u8, idle: u64, dt: u64, clock: &Clock) {
        let is_idle = idle > dt;
        let alarm = if is_idle { alarm(self.age.saturating_add(idle)) } else { LATER };
        self.asleep.set(place, is_idle);
        self.alarms[usize::from(place)] = alarm;
        self.ticks[usize::from(place)] = clock.tick;
        self.earliest = self.earliest.min(alarm);
    }

    /// Wakes those who have something to do in the coming tick.
    #[inline]
    fn ring<M: Compiled>(&mut self, machines: &mut [M], dt: u64, clock: &Clock) {
        let now = alarm(self.age.saturating_add(dt));
        let due = if now == LATER || self.ticks_left == 0 {
            (self.age, self.earliest, self.ticks_left) = (0, LATER, MAX_TICKS);
            self.asleep
        } else {
            self.ticks_left -= 1;
            if self.earliest <= now { self.take_due(now) } else { Places::default() }
        };
        if !due.is_empty() {
            due.for_each(|place| {
                let idle = idle::rest(&mut machines[usize::from(place)], clock.since(self.ticks[usize::from(place)]));
                self.settle(place, idle, dt, clock);
            });
        }
        self.age = self.age.saturating_add(dt);
    }

    /// The sleepers whose alarms have rung, which the caller must settle. Written so that it vectorises.
    fn take_due(&mut self, now: i16) -> Places {
        self.earliest = self.alarms.iter().map(|&alarm| if alarm > now { alarm } else { LATER }).fold(LATER, i16::min);
        let mut is_due = [0; BLOCK];
        for (is_due, &alarm) in is_due.iter_mut().zip(&self.alarms) {
            *is_due = u8::from(alarm <= now);
        }
        // The product has the low bit of each byte in its top byte.
        let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bytes = is_due.as_chunks::<8>().0.as_chunks::<8>().0;
        Places(core::array::from_fn(|word| bytes[word].iter().rev().fold(0, |bits, bytes| bits << 8 | gather(bytes))))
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
        self.pages.reserve(agents.div_ceil(BLOCK).saturating_sub(self.pages.len()));
    }

    /// Adds or drops a page, so that there is just room for `agents`.
    pub fn fit(&mut self, agents: usize) {
        let number = self.pages.len();
        self.pages.resize_with(agents.div_ceil(BLOCK), || Page::new(number));
    }

    pub fn sleepers(&self) -> usize {
        self.pages.iter().flat_map(|page| page.asleep.0).map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn is_asleep(&self, place: usize) -> bool {
        self.pages[place / BLOCK].asleep.contains(place as u8)
    }

    /// The time of the ticks that an agent has missed, if it has missed any.
    pub fn missed(&self, place: usize) -> Option<u64> {
        self.pages[place / BLOCK].missed(place as u8, &self.clock)
    }

    /// Brings an agent's clocks up to date, and leaves it awake.
    pub fn wake<M: Compiled>(&mut self, place: usize, machine: &mut M) {
        if let missed @ Some(_) = self.missed(place) {
            catch_up(machine, missed);
        }
        self.pages[place / BLOCK].settle(place as u8, 0, 0, &self.clock);
    }

    pub fn wake_all<M: Compiled>(&mut self, machines: &mut [M]) {
        for number in 0..self.pages.len() {
            let places = self.pages[number].asleep;
            places.for_each(|place| {
                let place = number * BLOCK + usize::from(place);
                self.wake(place, &mut machines[place]);
            });
        }
    }

    /// Lets an agent that is awake sleep, if it is idle.
    pub fn settle<M: Compiled>(&mut self, place: usize, machine: &mut M) {
        self.pages[place / BLOCK].settle(place as u8, catch_up(machine, None), 0, &self.clock);
    }

    /// Begins a tick: wakes those who need it, and counts it as missed for the rest.
    ///
    /// No handler runs until this is done, so one that panics cannot leave pages out of step with the clock.
    pub fn begin_tick<M: Compiled>(&mut self, machines: &mut [M], dt: u64) {
        for (page, machines) in self.pages.iter_mut().zip(machines.chunks_mut(BLOCK)) {
            page.ring(machines, dt, &self.clock);
        }
        let Clock { times, tick } = &mut self.clock;
        let now = times[usize::from(*tick)].wrapping_add(dt);
        *tick = tick.wrapping_add(1);
        times[usize::from(*tick)] = now;
    }
}
