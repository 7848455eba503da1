//! Two states that send the machine straight back to each other, and the error that names them.

use std::time::Duration;

use fsm_runtime::state_machine;

state_machine! {
    /// The two thresholds overlap, so between 40 and 60 neither state will keep the machine.
    machine Coward(health: u32) {
        State Fight {
            transition Flee on enter if health < 60;
            transition Flee if health < 60;
        }
        State Flee {
            transition Fight on enter if health > 40;
        }
    }
}

fn main() {
    let mut coward = Coward::new();
    for health in [100, 50, 20] {
        match coward.process(Duration::from_millis(16), health) {
            Ok(()) => println!("health {health}: {}", coward.state()),
            Err(error) => println!("health {health}: error: {error}"),
        }
    }
}
