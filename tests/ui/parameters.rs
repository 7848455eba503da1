//! States with parameters, and locals.

use fsm_runtime::state_machine;

state_machine! {
    machine Arguments {
        State Idle {
            let steps = 0;
            let rest: u8;
            OnUpdate { *steps += 1; *rest += 1; }
            transition Chase after 1s;
            transition Idle(1) when true;
            transition Sprint;
        }
        State Chase(target: u32) { State Sprint {} }
    }

    machine Untyped(speed) {
        State Idle { OnUpdate { *speed += 1.0; } }
    }

    machine Hidden {
        fuzzy;
        State Idle {
            let steps: u32 = 0;
            OnMember { *steps += 1; }
            transition Idle do { *steps += 1; };
        }
    }

    machine Initial {
        State Chase(target: u32) { OnUpdate { *target += 1; } }
    }

    machine Resumed {
        history;
        State Idle { transition Chase(1); }
        State Chase(target: u32) {}
    }

    machine Drawn {
        fuzzy;
        State Idle { transition Chase by 0.5; }
        State Chase(target: u32) {}
    }

    machine Holder {
        concurrent;
        State Chase(target: u32) { credits 1; }
    }

    machine Parallel {
        parallel;
        State Chase(target: u32) {}
    }
}

fn main() {
    Untyped::new().start(&mut 1.0).unwrap();
}
