use serde::{Deserialize, Serialize};

fsm_runtime::state_machine! {
    machine Melee() { State Punch {} }

    #[derive(Serialize, Deserialize)]
    machine Guard() { State Fight { machine Melee(); } }
}

fn main() {}
