//! Literal ports of Listings 4.4 to 4.6 of "Sistema Baseado em Macros para Máquinas de Estados Hierárquicas",
//! run beside the same machines in the language. A crate of its own, so that it can be optimised.
#![cfg(test)]

mod finite;
mod fuzzy;

use std::time::Duration;

use fsm_runtime::Stream;
use fsm_runtime::rand::RngExt;

const TICK: Duration = Duration::from_millis(16);

/// What the C++ `runMachine` is called with.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Enter,
    Update,
    Exit,
}

const IDLE: usize = 0;
const CHASE: usize = 1;
const ATTACK: usize = 2;
const REST: usize = 3;

/// The agent that the listings control, and what it has been made to do.
#[derive(Default)]
struct Npc {
    enemy_dist: f32,
    health: f32,
    actions: Vec<&'static str>,
}

impl Npc {
    fn act(&mut self, action: &'static str) {
        self.actions.push(action);
    }

    /// Takes random readings, in steps that land on the listings' thresholds, and forgets its actions.
    fn sense(&mut self, rng: &mut Stream) {
        self.enemy_dist = f32::from(rng.random_range(1..=30_u8) * 5);
        self.health = f32::from(rng.random_range(1..=20_u8) * 5);
        self.actions.clear();
    }

    fn twin(&self) -> Self {
        Self { actions: Vec::new(), ..*self }
    }
}
