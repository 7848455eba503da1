//! A sub-machine must share its parent's events, and be given its context.

use fsm_runtime::state_machine;

state_machine! {
    machine Melee {
        events { Parry }
        State Swing { transition Swing on Parry; }
    }

    machine Walk(speed: f32) {
        State Step {}
    }

    machine Guard {
        events { Noise }
        State Fight {
            machine Melee();
            transition Patrol on Noise;
        }
        State Patrol { machine Walk("fast"); }
    }

    machine Thief {
        State Hide { machine Meele(); }
    }
}

fn main() {}
