//! A fuzzy machine: membership flows among a guard's moods, and a draw picks the one that acts.

use std::time::Duration;

use fsm_runtime::{Error, fuzzy_eval, state_machine};

struct Npc {
    enemy_dist: f32,
    health: f32,
}

state_machine! {
    machine Mood(npc: &mut Npc) {
        fuzzy every 500ms;
        State Idle {
            transition Chase by fuzzy_eval(npc.enemy_dist, 90.0);
        }
        State Chase {
            OnUpdate { npc.enemy_dist = (npc.enemy_dist - 20.0).max(20.0); }
            transition Idle by fuzzy_eval(npc.enemy_dist, 90.0);
            transition Attack by fuzzy_eval(npc.enemy_dist, 25.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Attack {
            OnUpdate { npc.health = (npc.health - 20.0).max(20.0); }
            transition Chase by fuzzy_eval(npc.enemy_dist, 35.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Rest {
            OnUpdate { npc.health = (npc.health + 15.0).min(100.0); npc.enemy_dist += 25.0; }
            transition Idle by fuzzy_eval(npc.health, 100.0);
        }
    }
}

fn main() -> Result<(), Error> {
    let mut npc = Npc { enemy_dist: 160.0, health: 100.0 };
    let mut mood = Mood::seeded(7);
    println!("enemy health  {}active", MoodState::ALL.map(|state| format!("{state:<17}")).concat());
    for _ in 0..30 {
        // The enemy circles in to where an idle guard still notices it.
        if mood.state() == MoodState::Idle && npc.enemy_dist > 70.0 {
            npc.enemy_dist -= 20.0;
        }
        mood.process(Duration::from_millis(500), &mut npc)?;
        let bars = MoodState::ALL.map(|state| bar(mood.degree(state))).concat();
        println!("{:5} {:6}  {bars}{}", npc.enemy_dist, npc.health, mood.state());
    }
    Ok(())
}

fn bar(degree: f32) -> String {
    format!("{:·<10} {degree:.2}  ", "█".repeat((degree * 10.0).round() as usize))
}
