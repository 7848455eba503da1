//! Faulty times, chances and attributes.

use fsm_runtime::state_machine;

state_machine! {
    #[fsm(queue = 0, max_transition = 5)]
    machine Guard {
        events { #[cfg(test)] Hit }
        #[cfg(test)]
        State Idle {
            #[cfg(test)]
            OnEvent(Hit) {}
            #[cfg(test)]
            transition Idle after 2;
            transition Idle after 2 s;
            transition Idle after 2sec;
            transition Idle after DELAY;
            transition Idle every 0s;
            transition Idle chance 150%;
            transition Idle chance 0.5;
            transition Idle chance (25.0);
        }
    }
}

fn main() {}
