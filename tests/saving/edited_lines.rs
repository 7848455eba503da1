//! Lines and timers keep their progress when an update edits them.

use fsm_runtime::{Crowd, state_machine};
use serde::{Deserialize, Serialize};

use crate::support::Event::{Back, Go, Hit};
use crate::support::{Event, Saved, World, editions, from_json, json, loaded, ms, played};

/// What a save says on each of these ticks once it is loaded as `New`, and then the states that it is in.
#[track_caller]
fn ticks<New: Saved>(old: &impl Serialize, ticks: &[u64]) -> String {
    let [first, second, third] = loaded::<New>(old);
    let [again, ..] = loaded::<New>(&first);
    let logs = [first, second, third, again].map(|mut machine| {
        let world = &mut World::default();
        for &dt in ticks {
            machine.process(ms(dt), (world,)).unwrap();
            world.say("|");
        }
        machine.active_states().for_each(|state| world.say(state));
        world.log.join(" ")
    });
    assert!(logs.iter().all(|log| *log == logs[0]), "{logs:?}");
    logs[0].clone()
}

fn aged<M: Saved>(ticks: &[u64]) -> M {
    let mut machine = M::default();
    ticks.iter().for_each(|&dt| machine.process(ms(dt), (&mut World::default(),)).unwrap());
    machine
}

#[test]
fn a_waiting_request_outlives_its_latency_and_edits_of_its_line() {
    editions! { world;
        Slow { State Alive { latency 1s; transition Dead on Go; transition Dead on Back; } State Dead {} }
        Quick { State Alive { transition Dead on Go do { world.say("dies"); }; } State Dead {} }
        Wider { State Alive { latency 1s; transition Dead on Go | Hit(_); } State Dead {} }
        Both { State Alive { transition Dead on Hit(_) | Go if world.hp > 5; } State Dead {} }
        Handled { State Alive { OnEvent(Go) { fsm.set_state(Dead); } } State Dead {} }
        Redirected { State Alive { latency 1s; transition Dying on Go; } State Dying {} }
        Removed { State Alive { latency 1s; transition Dead on Back; } State Dead {} }
    }
    let waiting = played::<Slow>(&[Go]);
    assert_eq!(ticks::<Quick>(&waiting, &[0]), "dies | Dead");
    assert_eq!([899, 900].map(|dt| ticks::<Wider>(&waiting, &[dt])), ["| Alive", "| Dead"]);
    assert_eq!([ticks::<Both>(&waiting, &[0]), ticks::<Handled>(&waiting, &[0])], ["| Dead"; 2]);
    assert_eq!(ticks::<Redirected>(&waiting, &[900]), "| Dying");
    assert_eq!(ticks::<Removed>(&waiting, &[900]), "| Alive");
}

#[test]
fn requests_outlive_their_latencies_in_every_kind_of_region() {
    macro_rules! check {
        ($($latency:tt)*) => {
            editions! { world;
                Inner { State Up { $($latency)* transition Down on Go; } State Down { OnEnter { world.say("down"); } } }
                Outer {
                    parallel;
                    State Host { machine Inner(world); }
                    State Pool { concurrent; State Aim { credits 2; $($latency)* transition Heal on Go; } State Heal {} }
                    State Pile {
                        stack;
                        transition push Eat on Back;
                        State Walk { $($latency)* transition Run(7) on Go; }
                        State Run(speed: u32) { OnEnter { world.say(speed); } }
                        State Eat { transition pop after 300ms; }
                    }
                }
                Around { State Within { machine Outer(world); } }
            }
        };
    }
    let (plain, nested) = {
        check!(latency 1s;);
        (played::<Outer>(&[Go, Back]), played::<Around>(&[Go, Back]))
    };
    check!();
    assert_eq!(ticks::<Outer>(&plain, &[0, 200, 0]), "down | | 7 | Host Pool Aim Heal Pile Run");
    assert_eq!(ticks::<Around>(&nested, &[0, 200, 0]), "down | | 7 | Within");
}

#[test]
fn a_request_whose_state_has_exited_is_not_taken() {
    editions! { world;
        Slow { State Work { latency 1s; transition Rest on Go; } State Rest {} }
        Quick { State Work { transition Rest on Go; } State Rest {} }
    }
    for mut machine in loaded::<Quick>(&played::<Slow>(&[Go])) {
        let world = &mut World::default();
        machine.reset(world).unwrap();
        machine.process(ms(1), world).unwrap();
        assert_eq!(machine.state(), QuickState::Work);
    }
}

#[test]
fn an_agent_does_not_sleep_through_a_request_whose_latency_is_gone() {
    editions! { world;
        Slow { State Alive { latency 1s; transition Dead on Go; } State Dead {} }
        Quick { State Alive { transition Dead on Go; } State Dead {} }
    }
    for mut crowd in loaded::<Crowd<Quick>>(&[(played::<Slow>(&[Go]), ())].into_iter().collect::<Crowd<_>>()) {
        crowd.process(ms(1), |turn, ()| turn.run((&mut World::default(),))).unwrap();
        assert_eq!(crowd.count(QuickState::Dead), 1);
    }
}

#[test]
fn a_request_that_needs_its_event_needs_a_latency_of_some_length() {
    editions! { world;
        Slow { State Up { latency 1s; transition Down on Hit(force) do { world.say(force); }; } State Down {} }
        Quick { State Up { transition Down on Hit(force) do { world.say(force); }; } State Down {} }
        Instant { State Up { latency 1ms; transition Down on Hit(force) do { world.say(force); }; } State Down {} }
    }
    let waiting = played::<Slow>(&[Hit(4)]);
    let error = from_json::<Quick>(&json(&waiting)).unwrap_err().to_string();
    assert!(error.ends_with("state `Up` waits with an event that only a latency can keep; give it one, however short"));
    assert_eq!(ticks::<Instant>(&waiting, &[0]), "4 | Down");
}

#[test]
fn a_when_that_has_fired_does_not_fire_again_but_a_new_one_does() {
    editions! { world;
        Old { State Fight { transition stay when world.hp < 25 do { world.say(world.hp); }; } }
        Renamed { State Fight { transition stay when health(world) < 25 do { world.say(world.hp); }; } }
        Rewritten { let health: u32 = 0; State Fight { transition stay when *health < 25 do { world.say(health); }; } }
        Added {
            State Fight {
                transition stay when world.hp < 20 do { world.say("new"); };
                transition stay when world.hp < 30 do { world.say(world.hp); };
            }
        }
        Replaced { State Fight { transition stay when world.log.is_empty() do { world.say("new"); }; } }
    }
    fn health(world: &World) -> u32 {
        world.hp
    }
    let fired = aged::<Old>(&[1]);
    assert_eq!([ticks::<Renamed>(&fired, &[1]), ticks::<Rewritten>(&fired, &[1])], ["| Fight"; 2]);
    assert_eq!([ticks::<Added>(&fired, &[1, 1]), ticks::<Replaced>(&fired, &[1, 1])], ["new | | Fight"; 2]);
}

#[test]
fn a_spent_after_stays_spent_when_it_is_tuned() {
    editions! { world;
        Old {
            State Cast {
                transition stay after 1s do { world.say("spark"); };
                transition stay after 2s do { world.say("blast"); };
            }
        }
        Tuned {
            State Cast {
                transition stay after 1.1s do { world.say("SPARK"); };
                transition stay after 2s do { world.say("blast"); };
            }
        }
        Shifted {
            State Cast {
                transition stay after 2s do { world.say("spark"); };
                transition stay after 3s do { world.say("blast"); };
            }
        }
        Shortened { State Cast { transition stay after 1.9s do { world.say("BLAST"); }; } }
    }
    let spent = aged::<Old>(&[1000]);
    assert_eq!(ticks::<Tuned>(&spent, &[500, 500]), "| blast | Cast");
    assert_eq!(ticks::<Shifted>(&spent, &[1000, 1000]), "| blast | Cast");
    assert_eq!(ticks::<Shortened>(&spent, &[1000]), "BLAST | Cast");
}

#[test]
fn a_period_that_is_tuned_keeps_its_progress() {
    macro_rules! farms {
        ($($name:ident $time:tt)*) => {
            editions! { world; $($name {
                State Farm { OnEvery($time) { world.say("crop"); } transition stay every $time do { world.say("tax"); }; }
            })* }
        };
    }
    farms!(Old 600s Tuned 590s Short 10s Computed (ms(10_000)) Long 700s);
    let old = aged::<Old>(&[580_000]);
    assert_eq!(ticks::<Tuned>(&old, &[9_999, 1]), "| crop tax | Farm");
    assert_eq!([ticks::<Short>(&old, &[1, 9_000]), ticks::<Computed>(&old, &[1, 9_000])], ["crop tax | | Farm"; 2]);
    assert_eq!(ticks::<Long>(&aged::<Old>(&[610_000]), &[689_000, 1000]), "| crop tax | Farm");
}

#[test]
fn a_line_that_takes_the_place_of_an_unrelated_one_starts_afresh() {
    editions! { world;
        Old {
            State Up {
                latency 9s;
                transition Down on Go;
                transition stay when world.hp < 25 do { world.say("ouch"); };
                transition stay after 1s do { world.say("warn"); };
                OnEvery(600s) { world.say("restock"); }
            }
            State Down {}
        }
        Updated {
            State Up {
                latency 9s;
                transition Down on Back;
                transition stay when world.log.len() < 5 do { world.say("quiet"); };
                transition stay after 1.5s do { world.say("reward"); };
                OnEvery(10s) { world.say("poison"); }
            }
            State Down {}
        }
    }
    let mut old = aged::<Old>(&[580_000]);
    old.send(Go, &mut World::default()).unwrap();
    assert_eq!(ticks::<Updated>(&old, &[9000, 1000]), "quiet reward | poison | Up");
}

/// A save of format version 1 whose state `Up` has these entries.
fn version_1(entries: &str) -> serde_json::Value {
    let states = format!(r#"{{ "self": [{{ "entered": ["Up"] }}], "Up": [{entries}] }}"#);
    let progress = format!(r#"{{ "status": "running", "states": {states}, "stream": null }}"#);
    serde_json::from_str(&format!(r#"{{ "version": 1, "progress": {progress} }}"#)).unwrap()
}

#[track_caller]
fn ticks_from_version_1<New: Saved>(entries: &str, times: &[u64]) -> String {
    ticks::<New>(&from_json::<New>(&version_1(entries).to_string()).unwrap(), times)
}

#[test]
fn a_line_that_a_version_1_save_does_not_name_keeps_clear_of_a_removed_one() {
    editions! { world;
        Dying { State Up { transition Down when world.hp < 99; } State Down {} }
        Crushed { State Up { latency 1s; transition Down on Back; } State Down {} }
        Attacking { State Up { latency 1s; transition Down on Go if world.hp > 1000; } State Down {} }
        Booming { State Up { transition stay after 2s do { world.say("boom"); }; } }
    }
    let wait = |line: &str| format!(r#"{{ "wait": {{ "line": "{line}", "elapsed": 0, "event": null }} }}"#);
    assert_eq!(ticks_from_version_1::<Dying>(r#"{ "latched": "when world.hp < 150" }"#, &[1]), "| Down");
    assert_eq!(ticks_from_version_1::<Crushed>(&wait("Down on Go"), &[1000]), "| Up");
    assert_eq!(ticks_from_version_1::<Attacking>(&wait("Shop on Go if world.hp > 0"), &[1000]), "| Up");
    let spent = r#"{ "clock": 1200000000 }, { "latched": "stay after 1s" }"#;
    assert_eq!(ticks_from_version_1::<Booming>(spent, &[800]), "boom | Up");
}

#[test]
fn a_period_that_was_a_little_short_in_a_version_1_save_still_ends() {
    editions! { world; Ticking { State Up { transition stay every 100ms do { world.say("tick"); }; } } }
    let said =
        |nanos: u64| ticks_from_version_1::<Ticking>(&format!(r#"{{ "elapsed": ["every 0.1s", {nanos}] }}"#), &[16]);
    assert_eq!([said(99_999_996), said(100_000_000)], ["tick | Up", "| Up"]);
}

#[test]
fn an_after_that_is_tuned_to_before_the_saved_clock_passes_on_no_more_than_a_tick() {
    editions! { world;
        Old { State Up { transition Down after 600s; } State Down {} }
        Updated { State Up { transition Down after 10s; } State Down { OnEnter { world.say(fsm.time_in_state().as_millis()); } } }
    }
    assert_eq!(ticks::<Updated>(&aged::<Old>(&[580_000]), &[16]), "16 | Down");
}
