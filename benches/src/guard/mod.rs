//! A polled guard with two levels: idle, chase, attack (punch or kick) and rest.

mod peers;

use std::hint::black_box;
use std::time::Duration;

use fsm_runtime::rand::RngExt;
use fsm_runtime::state_machine;

use crate::harness::{Contender, ROUND, compare, contender, random};

pub const DT: Duration = Duration::from_millis(16);

/// What a guard sees, and a checksum of what it has done.
#[derive(Clone, Copy, Default)]
pub struct Npc {
    pub enemy_dist: f32,
    pub health: f32,
    pub work: u32,
}

/// The things that a guard does.
#[derive(Clone, Copy)]
pub enum Deed {
    Aim = 1,
    Run = 3,
    Forget = 7,
    Punch = 17,
    Kick = 41,
    Hide = 97,
    Heal = 211,
}

impl Npc {
    #[inline(always)]
    pub fn act(&mut self, deed: Deed) {
        self.work = self.work.rotate_left(1).wrapping_add(deed as u32);
    }

    #[inline(always)]
    pub fn act_all(&mut self, deeds: &[Deed]) {
        deeds.iter().for_each(|&deed| self.act(deed));
    }
}

/// The guard, however it is written.
pub trait Polled: Default {
    const NAME: &'static str;

    fn tick(&mut self, npc: &mut Npc);
}

state_machine! {
    pub machine Guard(npc: &mut Npc) {
        State Idle { transition Chase if npc.enemy_dist <= 100.0; }
        State Chase {
            OnEnter { npc.act(Deed::Aim); }
            OnUpdate { npc.act(Deed::Run); }
            OnExit { npc.act(Deed::Forget); }
            transition Rest if npc.health <= 25.0;
            transition Attack if npc.enemy_dist <= 30.0;
            transition Idle if npc.enemy_dist > 100.0;
        }
        State Attack {
            State Punch { OnUpdate { npc.act(Deed::Punch); } transition Kick if npc.enemy_dist > 15.0; }
            State Kick { OnUpdate { npc.act(Deed::Kick); } transition Punch if npc.enemy_dist <= 15.0; }
            transition Rest if npc.health <= 25.0;
            transition Chase if npc.enemy_dist > 30.0;
        }
        State Rest {
            OnEnter { npc.act(Deed::Hide); }
            OnUpdate { npc.act(Deed::Heal); }
            transition Idle if npc.health >= 100.0;
        }
    }
}

impl Polled for Guard {
    const NAME: &'static str = "fsm-runtime";

    #[inline(always)]
    fn tick(&mut self, npc: &mut Npc) {
        self.process(DT, npc).unwrap();
    }
}

/// Distances and healths that wander, changing by at most `pace` a tick.
fn senses(pace: f32) -> Vec<(f32, f32)> {
    let mut random = random();
    let mut now = (120.0_f32, 100.0_f32);
    let mut step = move |value: f32, most: f32| (value + random.random_range(-pace..pace)).clamp(0.0, most);
    (0..ROUND)
        .map(|_| {
            now = (step(now.0, 140.0), step(now.1, 100.0));
            now
        })
        .collect()
}

fn one<G: Polled + 'static>(senses: &[(f32, f32)]) -> Contender<'_> {
    let (mut guard, mut npc) = (G::default(), Npc::default());
    contender(G::NAME, move || {
        for &sense in senses {
            (npc.enemy_dist, npc.health) = sense;
            // As in a game, the machine lives in memory between frames.
            black_box(&mut guard).tick(&mut npc);
        }
        npc.work.into()
    })
}

pub fn run() {
    use peers::{Boxed, ByHand, RustFsm, Smlang, Statig};
    for (title, pace) in [("polled guard, calm input", 4.0), ("polled guard, restless input", 60.0)] {
        let senses = senses(pace);
        let contenders = [one::<ByHand>, one::<Guard>, one::<Statig>, one::<Smlang>, one::<RustFsm>, one::<Boxed>];
        compare(title, senses.len(), contenders.map(|contender| contender(&senses)).into());
    }
}
