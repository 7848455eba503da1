//! A `do` block runs after the exits, so the data of those states is gone.

use fsm_runtime::state_machine;

fn report(_: &u32) {}

state_machine! {
    machine Guard {
        events { Hit, Miss, Rest }
        stack;
        State Fight {
            let blows: u32 = 0;
            transition Flee on Hit do { println!("{blows} blows"); };
            transition Flee on Miss do { report(blows); };
            transition push Flee on Rest do { report(blows); };
        }
        State Flee {
            let steps: u32 = 0;
            transition pop on Rest do { if steps != &0 { return; } };
        }
    }
}

fn main() {}
