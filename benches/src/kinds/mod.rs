//! Each kind of machine beside a hand-written one that does the same.

mod regions;
mod timing;

use std::hint::black_box;

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Drive, Machine};

use crate::guard::DT;
use crate::harness::{compare, contender, random};

/// The events of all these machines.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    A,
    B,
    C,
    D,
}

/// What a machine reads, and a checksum of its actions.
#[derive(Default)]
pub struct World {
    pub level: u8,
    sum: u64,
}

impl World {
    #[inline(always)]
    pub fn act(&mut self, action: u64) {
        self.sum = self.sum.rotate_left(1).wrapping_add(action);
    }
}

/// A hand-written machine. Its default has entered its initial states.
pub trait ByHand: Default {
    fn tick(&mut self, world: &mut World);

    fn react(&mut self, _key: Key, _world: &mut World) {}
}

/// A frame is a tick, after an event one time in four.
pub struct Frame {
    key: Option<Key>,
    level: u8,
}

pub fn frames() -> Vec<Frame> {
    let mut random = random();
    let mut level = 128_u8;
    let frame = |_| {
        level = level.saturating_add_signed(random.random_range(-24..=24));
        Frame { key: [Key::A, Key::B, Key::C, Key::D].get(random.random_range(0..16)).copied(), level }
    };
    (0..50_000).map(frame).collect()
}

#[inline(always)]
pub fn play<T>(
    frames: &[Frame],
    machine: &mut T,
    react: impl Fn(&mut T, Key, &mut World),
    tick: impl Fn(&mut T, &mut World),
) -> u64 {
    let mut world = World::default();
    for frame in frames {
        world.level = frame.level;
        if let Some(key) = frame.key {
            react(black_box(machine), key, &mut world);
        }
        tick(black_box(machine), &mut world);
    }
    world.sum
}

/// The seed of both machines of a pair.
const SEED: u64 = 5;

pub fn pair<H: ByHand, M: Machine<Event = Key> + for<'w> Drive<(&'w mut World,)>>(title: &str) {
    let frames = frames();
    let (mut by_hand, mut machine) = (H::default(), M::seeded(SEED));
    machine.start((&mut World::default(),)).unwrap();
    let react = |machine: &mut M, key, world: &mut World| _ = machine.send(key, (world,)).unwrap();
    let tick = |machine: &mut M, world: &mut World| machine.process(DT, (world,)).unwrap();
    let contenders = vec![
        contender("hand-written match", || play(&frames, &mut by_hand, H::react, H::tick)),
        contender("fsm-runtime", || play(&frames, &mut machine, react, tick)),
    ];
    compare(title, frames.len(), contenders);
}

pub fn run() {
    timing::run();
    regions::run();
}
