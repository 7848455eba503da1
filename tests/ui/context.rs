//! The context is lent to each handler, so it cannot be moved.

use fsm_runtime::state_machine;

struct Npc;

state_machine! {
    machine Owned(npc: Npc) {
        State Idle { OnEnter {} OnUpdate {} }
    }

    machine Optional(score: Option<&mut u32>) {
        State Idle { OnUpdate {} }
    }
}

fn main() {}
