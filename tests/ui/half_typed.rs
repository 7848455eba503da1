//! A half-typed line or handler is one error, and the rest of the file still resolves.

use fsm_runtime::state_machine;

struct Npc {
    health: f32,
}

state_machine! {
    machine Guard(npc: &mut Npc) {
        events { Noise, Die }
        State Idle {
            transition Chase on
            transition Dead on Die;
        }
        State Chase {
            OnUpdate { npc. }
            transition Idle if npc.;
            transition Idle if npc.health > 0.0;
        }
        State Dead {
            OnEnter { fsm. }
            OnUpdate { let health = }
            OnExit
        }
    }
}

fn main() {
    let mut guard = Guard::new();
    guard.send(GuardEvent::Die, &mut Npc { health: 1.0 }).unwrap();
    assert_eq!(guard.state(), GuardState::Dead);
}
