//! Misuses of `fsm`.

use fsm_runtime::state_machine;

fn think<T>(_: T) {}

state_machine! {
    machine Guard {
        events { Hit }
        OnBefore(Hit) { fsm.set_state(Idle); }
        State Idle {
            OnEnter { fsm.target(); }
            OnExit { fsm.set_state(Idle); }
            OnUpdate {
                let next = GuardState::Idle;
                fsm.set_state(next);
                fsm.set_state(GuardState::Idle);
                fsm.setstate(Idle);
                fsm.source().is_some();
                think(fsm);
            }
            transition Idle if { fsm.set_state(Idle); true };
            transition Idle on Hit do { fsm.set_state(Idle); };
        }
    }
}

fn main() {}
