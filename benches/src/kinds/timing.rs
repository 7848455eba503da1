//! Timers, latency, chance, chains and raised events.

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Stream, state_machine};

use super::{ByHand, Key, SEED, World, pair};
use crate::guard::DT;

const DT_MS: u32 = DT.as_millis() as u32;

state_machine! {
    machine Timers(world: &mut World) {
        events Key;
        State Aim { OnEvery(100ms) { world.act(1); } transition Fire after 500ms; transition Fire on A; }
        State Fire { OnEnter { world.act(2); } transition Aim after 200ms; }
    }

    machine Inertial(world: &mut World) {
        events Key;
        State Calm { latency 100ms; OnUpdate { world.act(1); } transition Alert if world.level > 128; }
        State Alert { latency 200ms; OnUpdate { world.act(2); } transition Calm if world.level <= 128; }
    }

    machine Lucky(world: &mut World) {
        events Key;
        State Walk { OnUpdate { world.act(1); } transition Look chance 5%; }
        State Look { OnUpdate { world.act(2); } transition best { Walk: world.level, Sit: 128 } on _; }
        State Sit { OnUpdate { world.act(3); } transition Walk on A | B chance 50%; }
    }

    machine Chained(world: &mut World) {
        events Key;
        State Wait { OnUpdate { world.act(1); } transition Decide on A | B; }
        State Decide { transition Shout on enter if world.level > 128; transition Wait on enter; }
        State Shout { OnEnter { world.act(2); fsm.raise(D); } transition Wait on D do { world.act(3); }; }
    }
}

#[derive(Default)]
struct TimersByHand {
    is_firing: bool,
    clock: u32,
    period: u32,
}

impl TimersByHand {
    fn fire(&mut self, late: u32, world: &mut World) {
        *self = Self { is_firing: true, clock: late, period: 0 };
        world.act(2);
    }
}

impl ByHand for TimersByHand {
    fn tick(&mut self, world: &mut World) {
        self.clock += DT_MS;
        if self.is_firing {
            if self.clock >= 200 {
                let late = self.clock - 200;
                *self = Self { is_firing: false, clock: late, period: late };
            }
            return;
        }
        self.period += DT_MS;
        let late = self.clock.saturating_sub(500);
        while self.period >= 100 + late {
            self.period -= 100;
            world.act(1);
        }
        if self.clock >= 500 {
            self.fire(late, world);
        }
    }

    fn react(&mut self, key: Key, world: &mut World) {
        if key == Key::A && !self.is_firing {
            self.fire(0, world);
        }
    }
}

#[derive(Default)]
struct InertialByHand {
    is_alert: bool,
    waited: Option<u32>,
}

impl ByHand for InertialByHand {
    fn tick(&mut self, world: &mut World) {
        let (action, latency) = if self.is_alert { (2, 200) } else { (1, 100) };
        world.act(action);
        self.waited = ((world.level > 128) != self.is_alert).then(|| self.waited.map_or(0, |waited| waited + DT_MS));
        if self.waited >= Some(latency) {
            *self = Self { is_alert: !self.is_alert, waited: None };
        }
    }
}

enum Pastime {
    Walk = 1,
    Look,
    Sit,
}

struct LuckyByHand(Pastime, Stream);

impl Default for LuckyByHand {
    fn default() -> Self {
        Self(Pastime::Walk, Stream::seeded(SEED))
    }
}

impl ByHand for LuckyByHand {
    fn tick(&mut self, world: &mut World) {
        match self.0 {
            Pastime::Walk => {
                world.act(1);
                if self.1.random::<f32>() < 0.05 {
                    self.0 = Pastime::Look;
                }
            }
            Pastime::Look => world.act(2),
            Pastime::Sit => world.act(3),
        }
    }

    fn react(&mut self, key: Key, world: &mut World) {
        match (&self.0, key) {
            (Pastime::Look, _) => self.0 = if world.level >= 128 { Pastime::Walk } else { Pastime::Sit },
            (Pastime::Sit, Key::A | Key::B) if self.1.random::<f32>() < 0.5 => self.0 = Pastime::Walk,
            _ => {}
        }
    }
}

/// Every chain ends where it began, so by hand there is no state at all.
#[derive(Default)]
struct ChainedByHand;

impl ByHand for ChainedByHand {
    fn tick(&mut self, world: &mut World) {
        world.act(1);
    }

    fn react(&mut self, key: Key, world: &mut World) {
        if matches!(key, Key::A | Key::B) && world.level > 128 {
            world.act(2);
            world.act(3);
        }
    }
}

pub fn run() {
    pair::<TimersByHand, Timers>("timers");
    pair::<InertialByHand, Inertial>("latency");
    pair::<LuckyByHand, Lucky>("chance and best");
    pair::<ChainedByHand, Chained>("chains and raised events");
}
