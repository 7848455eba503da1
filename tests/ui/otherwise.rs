//! A line has no `else`, though an expression in it may.

use fsm_runtime::state_machine;

state_machine! {
    machine Guard(health: u32) {
        State Idle { transition Fight if health > 1 else Flee; }
        State Fight { transition Idle if if health > 9 { true } else { health == 0 }; }
        State Flee { transition Idle after 1s else Fight; }
    }
}

fn main() {}
