//! Unknown, duplicate and reserved names.

use fsm_runtime::state_machine;

state_machine! {
    machine Unknown {
        events { Open }
        State Shut {
            transition Ajar on Open;
            transition Shut on Knock;
            transition Open;
            OnUpdate { fsm.raise(Opne); fsm.is_in(Shutt); }
        }
    }

    machine Duplicates {
        events {
            Go,
            Go,
        }
        State Idle {
            initial;
            OnEnter {}
            OnEnter {}
            transition Walk on Go;
        }
        State Walk {
            initial;
            State Idle {}
        }
    }

    machine Empty {}

    machine Eventless {
        State Idle { transition Idle on Go; }
    }

    machine Reserved {
        State stay { let fsm: u8 = 0; }
        State type {}
    }

    machine Empty { State Idle {} }
}

fn main() {
    let _ = (Unknown::new(), Duplicates::new(), Empty::new(), Eventless::new(), Reserved::new());
}
