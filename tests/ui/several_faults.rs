//! Every fault is reported in one pass, and the types are still there.

use fsm_runtime::state_machine;

struct Npc {
    health: f32,
}

state_machine! {
    machine Guard(npc: &mut Npc) {
        events { Noise(f32), Die, Yawn }
        transition Dead on Dei;

        State Idle {
            transition Chsae on Noise(_);
        }
        State Chase {
            OnUpdat { npc.health -= 1.0; }
            OnExit { fsm.set_state(Idle); }
            transition Idle after 2;
        }
        State Dead { final; }
        State Sleep {}
    }
}

fn main() {
    let mut guard = Guard::new();
    guard.send(GuardEvent::Noise(0.5), &mut Npc { health: 1.0 }).unwrap();
    assert_eq!(guard.state(), GuardState::Chase);
}
