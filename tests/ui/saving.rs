use serde::{Deserialize, Serialize};

fsm_runtime::state_machine! {
    machine Melee() { State Punch {} }

    #[derive(Serialize, Deserialize)]
    machine Guard() { State Fight { machine Melee(); } }
}

fn main() {}

fsm_runtime::state_machine! {
    #[fsm(was = "Older")]
    machine Renamed(#[serde(skip)] speed: u32) {
        #[fsm(was = Doze)]
        State Sleep { transition Walk after 1s; }
        #[fsm(was = "Sleep", was = "Stroll")]
        State Walk { transition Run after 1s; }
        #[fsm(was = "Stroll", was = "Run", was = "Guard::Jog")]
        State Run {
            #[serde(with = "hex")]
            let steps: u32 = speed;
            #[serde(alias = "steps")]
            let paces: u32 = 0;
            #[serde(rename = "breaks")]
            let rests: u32 = 0;
            #[cfg_attr(test, serde(skip))]
            let falls: u32 = 0;
            #[serde(alias)]
            let trips: u32 = 0;
        }
    }
}
