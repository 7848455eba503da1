//! A sub-machine is written in the macro, and does not run its host.

use fsm_runtime::state_machine;

state_machine! {
    #[allow(deprecated)]
    machine Loaded from "stack.xml";
}

state_machine! {
    #[derive(PartialEq, serde::Serialize, serde::Deserialize)]
    machine Host { State Inside { machine Loaded(); } }

    machine Rock { State Beats { machine Scissors(); } }
    machine Scissors { State Beats { machine Paper(); } }
    machine Paper { State Beats { machine Rock(); } }

    machine Mirror<const N: usize> { State Looks { machine Mirror<N>(); } }
}

fn main() {}
