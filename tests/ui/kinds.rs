//! Constructs outside the kind of region that they need.

use fsm_runtime::state_machine;

state_machine! {
    machine Finite {
        State Idle {
            priority 1;
            credits 1;
            OnMember {}
            OnUpdate { fsm.degree(); fsm.set_state(Busy, 0.5); }
            transition Busy by 0.5;
            transition push Busy;
            transition clear Busy;
            transition pop;
            transition Busy on done;
        }
        State Busy {
            transition Idle on done;
            State Step { stack; history; }
        }
    }

    machine Fuzzy {
        fuzzy;
        State Calm {
            OnMember { fsm.set_state(Angry); fsm.time_in_state(); }
            transition Angry every 1s by 0.5;
            transition Furious by 0.5;
        }
        State Angry {
            fuzzy every 1s;
            State Furious {}
        }
    }

    machine Parallel {
        parallel;
        stack;
        history;
        transition Legs on done;
        State Arms { initial; final; }
        State Legs {
            machine Finite();
            State Stand {}
        }
    }
}

fn main() {}
