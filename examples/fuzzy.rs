//! A fuzzy machine: membership flows among a guard's moods, and a draw picks the one that acts.

use std::time::Duration;

use fsm_runtime::{Error, fuzzy_eval, state_machine};

struct Npc {
    enemy_dist: f32,
    health: f32,
    action: &'static str,
}

state_machine! {
    machine Mood(npc: &mut Npc) {
        fuzzy every 500ms;
        State Idle {
            OnUpdate { npc.action = "waits"; }
            transition Chase by fuzzy_eval(npc.enemy_dist, 90.0);
        }
        State Chase {
            OnUpdate { npc.action = "runs"; }
            transition Idle by fuzzy_eval(npc.enemy_dist, 90.0);
            transition Attack by fuzzy_eval(npc.enemy_dist, 25.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Attack {
            OnUpdate { npc.action = "strikes"; }
            transition Chase by fuzzy_eval(npc.enemy_dist, 35.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Rest {
            OnUpdate { npc.action = "rests"; }
            transition Idle by fuzzy_eval(npc.health, 100.0);
        }
    }
}

/// What happens, as the enemy's distance and the guard's health at each step.
const SCENES: [(&str, &[[u8; 2]]); 5] = [
    ("All is quiet.", &[[200, 100]]),
    (
        "An enemy darts in and out, and each feint draws the guard further in.",
        &[
            [60, 100],
            [20, 95],
            [60, 95],
            [20, 90],
            [60, 90],
            [20, 80],
            [60, 80],
            [20, 75],
            [60, 75],
            [20, 65],
            [20, 60],
        ],
    ),
    ("The enemy backs away.", &[[50, 60], [45, 55], [45, 50]]),
    ("An arrow hits.", &[[50, 35], [50, 30], [200, 45]]),
    ("The wound heals.", &[[200, 55], [200, 65], [200, 85], [200, 100]]),
];

fn main() -> Result<(), Error> {
    let mut mood = Mood::seeded(7);
    println!("enemy health  {}The guard", MoodState::ALL.map(|state| format!("{state:<17}")).concat());
    for (title, steps) in SCENES {
        println!("{title}");
        for &[enemy_dist, health] in steps {
            let mut npc = Npc { enemy_dist: enemy_dist.into(), health: health.into(), action: "" };
            mood.process(Duration::from_millis(500), &mut npc)?;
            let bars = MoodState::ALL.map(|state| bar(mood.degree(state))).concat();
            println!("{enemy_dist:5} {health:6}  {bars}{}, then draws {}", npc.action, mood.state());
        }
    }
    Ok(())
}

fn bar(degree: f32) -> String {
    format!("{:·<10} {degree:.2}  ", "█".repeat((degree * 10.0).round() as usize))
}
