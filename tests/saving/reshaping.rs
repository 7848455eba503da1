//! Updates that wrap states in new ones, or change the kind of a region.

use fsm_runtime::state_machine;
use serde::{Deserialize, Serialize};

use crate::support::Event::{Back, Go};
use crate::support::{Event, Saved, World, editions, from_json, json, loaded, played};

fn refusal<New: Saved>(old: &impl Serialize) -> String {
    let error = from_json::<New>(&json(old)).err().expect("it loaded").to_string();
    error.strip_prefix("the save does not fit the machine: ").unwrap().into()
}

#[test]
fn a_new_state_takes_over_the_credits_and_degrees_of_those_that_it_wraps() {
    editions! { world;
        Squad { concurrent; State Aim { credits 3; transition Heal on Go; } State Heal {} }
        Medics { concurrent; State Aim { credits 3; transition Heal on Go; } State Care { State Heal {} } }
        Mood { fuzzy; State Calm { transition Angry by 0.5; transition Sad by 0.5; } State Angry {} State Sad {} }
        Moods {
            fuzzy;
            State Calm { transition Upset by 0.5; }
            State Upset { State Angry { transition Sad on Go; } State Sad {} }
        }
    }
    for medics in loaded::<Medics>(&played::<Squad>(&[Go, Go])) {
        assert_eq!([MedicsState::Aim, MedicsState::Care].map(|state| medics.credits(state)), [1, 2]);
        assert!(medics.is_in(MedicsState::Heal));
    }
    for moods in loaded::<Moods>(&played::<Mood>(&[])) {
        assert_eq!([MoodsState::Calm, MoodsState::Upset].map(|state| moods.degree(state)), [0.25, 0.75]);
    }
}

#[test]
fn deep_history_leads_through_a_new_state() {
    editions! { world;
        Miner {
            State Work { history deep; transition Rest on Back; State Dig { transition Haul on Go; } State Haul {} }
            State Rest { transition Work on Back; }
        }
        Employed {
            State Work {
                history deep;
                transition Rest on Back;
                State Job { State Dig { transition Haul on Go; } State Haul {} }
            }
            State Rest { transition Work on Back; }
        }
    }
    for mut miner in loaded::<Employed>(&played::<Miner>(&[Go, Back])) {
        miner.send(Back, &mut World::default()).unwrap();
        assert_eq!(miner.state(), EmployedState::Haul);
    }
}

#[test]
fn states_cannot_go_on_to_a_stack_or_off_one_without_their_handlers() {
    editions! { world;
        Stacked { stack; State Walk { transition push Eat on Go; } State Eat {} }
        Together { parallel; State Walk {} State Eat {} }
    }
    let off = "`Walk` is suspended under `Eat`, and they are no longer on a stack";
    assert_eq!(refusal::<Together>(&played::<Stacked>(&[Go])), off);
    assert_eq!(
        refusal::<Stacked>(&played::<Together>(&[])),
        "`Walk` and `Eat` are both active, and they are now on a stack"
    );
    assert!(from_json::<Together>(&json(&played::<Stacked>(&[]))).is_ok());
}

#[test]
fn a_running_sub_machine_cannot_be_removed() {
    editions! { world;
        Melee { State Wind { transition Strike on Go; } State Strike {} }
        Knight { State Fight { machine Melee(world); } }
        Inlined { State Fight { State Wind { transition Strike on Go; } State Strike {} } }
    }
    assert_eq!(
        refusal::<Inlined>(&played::<Knight>(&[Go])),
        "a sub-machine was running in `Fight`, which now has none"
    );
}
