//! Ten thousand villagers gather food for one store. Most of them are resting at any time, and cost nothing then.

use std::time::Duration;

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Crowd, state_machine};

/// What each villager has to itself.
#[derive(Default)]
struct Body {
    carried: u32,
}

/// What they all share.
#[derive(Default)]
struct Village {
    food: u32,
}

state_machine! {
    machine Villager(body: &mut Body, village: &mut Village) {
        events { Bell }

        State Rest {
            transition Gather after (Duration::from_millis(fsm.rng().random_range(2_000..12_000)));
            transition Hide on Bell;
        }
        State Gather {
            OnUpdate { body.carried += 1; }
            transition Rest if body.carried >= 40 do { village.food += std::mem::take(&mut body.carried); };
            transition Hide on Bell;
        }
        State Hide { transition Gather after 3s; }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut village = Village::default();
    let mut villagers = Crowd::seeded(7);
    villagers.extend((0..10_000).map(|_| (Villager::new(), Body::default())));

    for second in 1..=12 {
        for _ in 0..50 {
            villagers.process(Duration::from_millis(20), |turn, body| turn.run((body, &mut village)))?;
        }
        if second == 8 {
            println!("the bell rings");
            villagers.broadcast(VillagerEvent::Bell, |turn, body| turn.run((body, &mut village)))?;
        }
        let counts = VillagerState::ALL.map(|state| format!("{state} {:>5}", villagers.count(state))).join("  ");
        println!("{second:>2} s  {counts}  asleep {:>5}  food {:>6}", villagers.sleepers(), village.food);
    }
    Ok(())
}
