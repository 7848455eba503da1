//! A hierarchical machine: a guard who idles, chases, attacks and rests. Prints each transition.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

struct Npc {
    enemy_dist: f32,
    health: f32,
    has_target: bool,
}

state_machine! {
    /// The first line that matches wins, so the most urgent comes first.
    machine Guard(npc: &mut Npc) {
        State Idle {
            transition Chase if npc.enemy_dist <= 100.0;
        }
        State Chase {
            OnEnter { npc.has_target = true; }
            OnUpdate { npc.enemy_dist -= 15.0; }
            OnExit { npc.has_target = false; }
            transition Rest if npc.health <= 25.0;
            transition Attack if npc.enemy_dist <= 30.0;
            transition Idle if npc.enemy_dist > 100.0;
        }
        State Attack {
            OnUpdate { npc.health -= 15.0; }
            State Punch { transition Kick after 400ms; }
            State Kick { transition Punch after 1s; }
            transition Rest if npc.health <= 25.0;
            transition Chase if npc.enemy_dist > 30.0;
        }
        State Rest {
            OnEnter { npc.enemy_dist = 300.0; }
            OnUpdate { npc.health += 25.0; }
            transition Idle if npc.health >= 100.0;
        }
    }
}

fn main() -> Result<(), Error> {
    let dt = Duration::from_millis(500);
    let mut npc = Npc { enemy_dist: 150.0, health: 100.0, has_target: false };
    let mut guard = Guard::new();
    for tick in 1..=20 {
        let before = guard.state();
        if before == GuardState::Idle {
            npc.enemy_dist -= 20.0;
        }
        guard.process(dt, &mut npc)?;
        if guard.state() != before {
            let seconds = (dt * tick).as_secs_f32();
            let Npc { enemy_dist, health, has_target } = npc;
            let target = if has_target { ", has a target" } else { "" };
            println!(
                "{seconds:4.1} s  {before:<5} -> {:<5}  enemy at {enemy_dist:3}, health {health:3}{target}",
                guard.state()
            );
        }
    }
    Ok(())
}
