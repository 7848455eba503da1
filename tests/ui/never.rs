//! What can never happen, or never stop.

use fsm_runtime::state_machine;

state_machine! {
    machine Unreachable {
        events { Unheard }
        State Idle {}
        State Lost { transition Beyond; }
        State Beyond {}
    }

    machine Beaten {
        events { Hit(u8) }
        State Idle {
            OnEvent(Hit(_)) {}
            transition Hurt on Hit(9);
        }
        State Hurt {
            transition Idle after 1s;
            transition stay after 2s;
        }
    }

    machine Cycle {
        State Ping { transition Pong on enter; }
        State Pong { OnEnter { fsm.set_state(Ping); } }
    }

    machine Priorities {
        stack;
        State Fight { priority 2; transition push Rest after 9s; }
        State Rest { priority 1; transition push Rest after 9s; }
    }

    machine Holders {
        concurrent max 1;
        State Walk { credits 1; }
        State Talk { credits 1; }
    }
}

fn main() {}
