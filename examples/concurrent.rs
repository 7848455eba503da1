//! A soldier with two credits to spend, and so any two of three activities at once.

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Soldier {
        events { Wounded, Healed, UnderFire, Safe }
        concurrent max 2;

        State Shoot {
            credits 2;
            transition Heal on Wounded;
            transition Cover on UnderFire;
        }
        State Heal { transition Shoot on Healed; }
        State Cover { transition Shoot on Safe; }
    }
}

fn main() -> Result<(), Error> {
    use SoldierEvent::{Healed, Safe, UnderFire, Wounded};
    let mut soldier = Soldier::new();
    for event in [UnderFire, Wounded, Healed, Safe] {
        print!("{:10}", format!("{event:?}"));
        soldier.send(event)?;
        for state in SoldierState::ALL {
            print!("  {state} {:·<2}", "●".repeat(soldier.credits(state) as usize));
        }
        println!();
    }
    Ok(())
}
