//! The compiler checks the variants of a shared enum, and a misspelt one is no binding.

use fsm_runtime::state_machine;

enum Event {
    Noise(f32),
    Die,
}

state_machine! {
    machine Guard {
        events Event;
        State Idle {
            transition Idle on Dei;
            OnEvent(Nosie(_)) {}
            OnEnter { fsm.raise(Dye); }
        }
    }
}

fn main() {}
