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
        Rewritten { let health: u32 = 0; State Fight { transition stay when *health < 30 do { world.say(health); }; } }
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
