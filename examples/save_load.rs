//! Saves a guard in the middle of a chase, and loads it into a later edition of the game.

use std::error::Error;
use std::time::Duration;

mod release {
    use serde::{Deserialize, Serialize};

    fsm_runtime::state_machine! {
        #[derive(Serialize, Deserialize)]
        pub machine Guard() {
            events { Seen(u32) }

            State Idle { transition Chase(*id) on Seen(id); }
            State Chase(target: u32) {
                OnEnter { println!("starts to chase {target}"); }
                transition Idle after 1s;
            }
        }
    }
}

mod update {
    use serde::{Deserialize, Serialize};

    fsm_runtime::state_machine! {
        #[derive(Serialize, Deserialize)]
        pub machine Guard() {
            events { Bored, Seen(u32) }

            State Patrol { transition Chase(*id) on Seen(id); }
            State Idle { transition Patrol on Bored; }
            State Chase(target: u32) {
                OnEnter { println!("starts to chase {target}"); }
                OnExit { println!("gives up on {target}"); }
                transition Idle after 1s;
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut guard = release::Guard::new();
    guard.send(release::GuardEvent::Seen(7))?;
    guard.process(Duration::from_millis(400))?;
    let save = serde_json::to_string(&guard)?;
    println!("saved: {save}");

    let mut guard: update::Guard = serde_json::from_str(&save)?;
    for tick in 1..=3 {
        guard.process(Duration::from_millis(200))?;
        println!("{} ms after loading: {}", tick * 200, guard.state());
    }

    if let Err(error) = serde_json::from_str::<update::Guard>(&save.replace("Chase", "Hunt")) {
        println!("a save from some other game: {error}");
    }
    Ok(())
}
