//! What a machine stores must have the traits that it derives.

use fsm_runtime::state_machine;

enum Event {
    Fire,
}

state_machine! {
    #[derive(PartialEq)]
    machine Shared { events Event; State Reload { defer Fire; } }

    #[derive(Hash)]
    machine Declared { events { Noise(f32) } State Sleep { defer Noise; } }

    machine Melee { State Punch {} }

    #[derive(PartialEq)]
    machine Host { State Fight { machine Melee(); } }
}

fn main() {}
