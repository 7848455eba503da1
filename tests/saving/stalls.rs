//! A game update leaves no loaded agent waiting for a moment that has passed.

use fsm_runtime::state_machine;
use serde::{Deserialize, Serialize};

use crate::support::Event::{Go, Hit};
use crate::support::{Event, Saved, World, editions, from_json, json, loaded, ms, played};

/// What a save says, and the states that it is in, after it is loaded as `New` and gets two ticks of 400 ms.
#[track_caller]
fn goes_on<New: Saved>(old: &impl Serialize) -> String {
    let [first, second, third] = loaded::<New>(old).map(|mut machine| {
        let world = &mut World::default();
        (0..2).for_each(|_| machine.process(ms(400), (world,)).unwrap());
        machine.active_states().for_each(|state| world.say(state));
        world.log.join(" ")
    });
    assert_eq!([&first, &first], [&second, &third]);
    first
}

#[test]
fn a_state_that_an_update_has_made_done_takes_its_on_done() {
    editions! { world;
        Quest {
            State Tasks {
                parallel;
                transition Won on done;
                State Kill { State Hunt { transition Killed on Go; } State Killed { final; } }
                State Fetch { State Seek { transition Fetched on Hit(_); } State Fetched { final; } }
            }
            State Won {}
        }
        ShortQuest {
            State Tasks {
                parallel;
                transition Won on done;
                State Kill { State Hunt { transition Killed on Go; } State Killed { final; } }
            }
            State Won {}
        }
        Timed { State Work { State End { transition Rest after 1s; } } State Rest {} }
        Ending { State Work { transition Rest on done; State End { final; } } State Rest {} }
        Brief { State Over { final; } }
        Host { State Work { machine Brief(world); } }
        Heeding { State Work { machine Brief(world); transition Rest on done; } State Rest {} }
    }
    assert_eq!(goes_on::<ShortQuest>(&played::<Quest>(&[Go])), "Won");
    assert_eq!(goes_on::<ShortQuest>(&played::<Quest>(&[Hit(0)])), "Tasks Kill Hunt");
    assert_eq!(goes_on::<Ending>(&played::<Timed>(&[])), "Rest");
    assert_eq!(goes_on::<Heeding>(&played::<Host>(&[])), "Rest");
}

#[test]
fn on_enter_and_on_done_are_tested_after_a_load_only_if_they_are_new() {
    editions! { world;
        Plain { State Work { State End { final; } } }
        Talking {
            State Work {
                transition stay on enter do { world.say("entered"); };
                transition stay on done do { world.say("done"); };
                State End { final; }
            }
        }
    }
    assert_eq!(goes_on::<Talking>(&played::<Plain>(&[])), "entered done Work End");
    assert_eq!(goes_on::<Talking>(&played::<Talking>(&[])), "Work End");
}

#[test]
fn the_trigger_of_a_dropped_request_asks_again() {
    macro_rules! check {
        ($($trigger:tt)*) => {{
            editions! { world;
                Slow { State Alive { latency 500ms; transition Dead $($trigger)*; State End { final; } } State Dead {} }
                Quick { State Alive { transition Dead $($trigger)*; State End { final; } } State Dead {} }
                Renamed { State Alive { latency 300ms; transition Dying $($trigger)*; State End { final; } } State Dying {} }
            }
            let waiting = played::<Slow>(&[]);
            assert_eq!([goes_on::<Quick>(&waiting), goes_on::<Renamed>(&waiting)], ["Dead", "Dying"]);
        }};
    }
    check!(when 2 > 1);
    check!(when 2 > 1 if 3 > 2);
    check!(after 50ms chance 100%);
    check!(on enter);
    check!(on done);
}

#[test]
fn a_handlers_request_is_taken_once_its_latency_is_gone_and_other_lines_stay_spent() {
    editions! { world;
        Slow {
            State Alive { latency 500ms; OnEnter { fsm.set_state(Dead); } }
            State Dead {}
        }
        Quick { State Alive { OnEnter { fsm.set_state(Dead); } } State Dead {} }
        Warned {
            State Alive {
                latency 500ms;
                transition stay when world.hp < 5 do { world.say("ouch"); };
                transition stay after 50ms do { world.say("reward"); };
                transition Dead after 50ms;
            }
            State Dead {}
        }
        Hurried {
            State Alive {
                transition stay when world.hp < 5 do { world.say("ouch"); };
                transition stay after 50ms do { world.say("reward"); };
                transition Dead after 50ms;
            }
            State Dead {}
        }
    }
    assert_eq!(goes_on::<Quick>(&played::<Slow>(&[])), "Dead");
    let mut warned = played::<Warned>(&[]);
    warned.process(ms(100), &mut World::default()).unwrap();
    assert_eq!(goes_on::<Hurried>(&warned), "Dead");
}

#[test]
fn a_suspended_state_asks_again_when_it_resumes() {
    editions! { world;
        Slow {
            stack;
            State Wake { latency 2s; transition Walk on enter; }
            transition push Yawn on Hit(_);
            State Yawn { transition pop after 300ms; }
            State Walk {}
        }
        Quick {
            stack;
            State Wake { transition Walk on enter if true; }
            State Yawn { transition pop after 300ms; }
            State Walk { transition push Yawn on Go; }
        }
    }
    assert_eq!(goes_on::<Quick>(&played::<Slow>(&[Hit(0)])), "Walk");
}

#[test]
fn a_wait_whose_do_block_now_needs_its_event_is_an_error() {
    editions! { world;
        Silent { State Up { latency 1s; transition Down on Hit(force) if *force > 3; } State Down {} }
        Loud {
            State Up { latency 1s; transition Down on Hit(force) if *force > 3 do { world.say(force); }; }
            State Down {}
        }
    }
    assert_eq!(
        from_json::<Loud>(&json(&played::<Silent>(&[Hit(4)]))).unwrap_err().to_string(),
        "the save does not fit the machine: state `Up` waits for a line whose `do` now reads an event that was not kept"
    );
}
