//! What a guard does, however its machine is written. About one tick in thirty changes its state.

use fsm_runtime::Stream;
use fsm_runtime::rand::RngExt;

/// An app with a crowd in it.
pub trait Game {
    fn frame(&mut self);

    /// The agents, in the order that they were spawned.
    fn npcs(&self) -> Vec<Npc>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Idle,
    Chase,
    Attack,
    Rest,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Npc {
    enemy_dist: f32,
    health: f32,
    speed: f32,
}

impl Npc {
    pub fn wait(&mut self) {
        self.enemy_dist -= self.speed;
    }

    pub fn run(&mut self) {
        self.enemy_dist -= 2.0 * self.speed;
    }

    pub fn fight(&mut self) {
        self.health -= 2.0;
    }

    pub fn heal(&mut self) {
        self.health += 3.0;
        self.enemy_dist += 4.0;
    }

    pub fn sees_enemy(&self) -> bool {
        self.enemy_dist <= 100.0
    }

    pub fn reaches_enemy(&self) -> bool {
        self.enemy_dist <= 30.0
    }

    pub fn is_hurt(&self) -> bool {
        self.health <= 25.0
    }

    pub fn is_well(&self) -> bool {
        self.health >= 100.0
    }
}

/// The hand-written machine: does one tick, and gives the next state if there is one.
#[inline(always)]
pub fn tick(mode: Mode, npc: &mut Npc) -> Option<Mode> {
    match mode {
        Mode::Idle => {
            npc.wait();
            npc.sees_enemy().then_some(Mode::Chase)
        }
        Mode::Chase => {
            npc.run();
            npc.reaches_enemy().then_some(Mode::Attack)
        }
        Mode::Attack => {
            npc.fight();
            npc.is_hurt().then_some(Mode::Rest)
        }
        Mode::Rest => {
            npc.heal();
            npc.is_well().then_some(Mode::Idle)
        }
    }
}

/// Guards at random points of their cycle, or all idle, so far from the enemy that they stay so.
pub fn crowd(count: usize, is_mixed: bool) -> Vec<(Mode, Npc)> {
    let mut random = Stream::seeded(2027);
    let guard = |_| {
        let enemy_dist = if is_mixed { 130.0 } else { 1e6 };
        let (mut mode, mut npc) = (Mode::Idle, Npc { enemy_dist, health: 100.0, speed: random.random_range(0.8..1.2) });
        for _ in 0..random.random_range(0..500) {
            mode = tick(mode, &mut npc).unwrap_or(mode);
        }
        (mode, npc)
    };
    (0..count).map(guard).collect()
}
