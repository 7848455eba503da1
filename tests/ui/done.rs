//! A done machine ignores ticks and events, and a period ends whenever one that divides it does.

use fsm_runtime::state_machine;

state_machine! {
    machine Player {
        events { Die, Revive }
        State Alive { transition Dead on Die; }
        State Dead {
            final;
            transition Alive after 3s;
            OnEvent(Revive) {}
            State Fading { OnUpdate {} }
        }
    }

    machine Dog {
        State Bark {
            transition Bark every 100ms;
            transition Sleep every 1s;
        }
        State Sleep {}
    }
}

fn main() {}
