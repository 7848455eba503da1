//! One attack, declared once, that a knight and an ogre both run.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Melee(name: &str, wind_up: Duration) {
        State WindUp {
            OnEnter { println!("{name} winds up"); }
            transition Struck after (wind_up) do { println!("{name} strikes"); };
        }
        State Struck { final; }
    }

    machine Knight {
        State Attack { machine Melee("the knight", Duration::from_millis(200)); transition Guard on done; }
        State Guard { transition Attack after 300ms; }
    }

    machine Ogre {
        State Attack { machine Melee("the ogre", Duration::from_millis(900)); transition Spent on done; }
        State Spent { final; }
    }
}

fn main() -> Result<(), Error> {
    let (mut knight, mut ogre) = (Knight::new(), Ogre::new());
    while !ogre.is_done() {
        knight.process(Duration::from_millis(100))?;
        ogre.process(Duration::from_millis(100))?;
    }
    Ok(())
}
