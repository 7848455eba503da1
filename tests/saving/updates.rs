//! A save opens after the game has changed.

use fsm_runtime::{Crowd, state_machine};
use serde::{Deserialize, Serialize};

use crate::kinds::{Concurrent, Fuzzy, FuzzyState, Hierarchical, Inertial, Parallel, Stack, after};
use crate::support::Event::{Back, Go, Hit};
use crate::support::{Event, World, from_json, json, loaded, ms};

state_machine! {
    #[derive(Serialize)]
    machine Boss(world: &mut World) {
        events Event;
        let first: u8 = 1;
        let second: u8 = 2;
        OnEvery((ms(500))) { world.say("half"); }
        OnEvery((ms(if fsm.is_in(Fight) { 9000 } else { 700 }))) { world.say("rare"); }
        transition stay when world.hp < 66 do { world.say("hurt"); };
        transition stay when world.hp < 33 do { world.say("rage"); };
        State Fight {
            transition stay after 100ms do { world.say("early"); };
            transition stay after 600ms do { world.say("late"); };
            transition stay every 3s;
        }
    }

    #[derive(Deserialize)]
    machine PatchedBoss(world: &mut World) {
        events Event;
        let second: u8 = 0;
        let first: u8 = 0;
        OnEvent(Go) { world.say(format!("{first} {second}")); }
        OnEvery((ms(if fsm.is_in(Fight) { 9000 } else { 700 }))) { world.say("rare"); }
        OnEvery((ms(120))) { world.say("computed period"); }
        OnEvery((ms(500))) { world.say("half"); }
        OnEvery(250ms) { world.say("new period"); }
        transition stay when world.hp < 33 do { world.say("rage"); };
        transition stay when world.hp<66 do { world.say("hurt"); };
        State Sleep { transition Fight on Hit(_); }
        State Awake {
            OnEnter { world.say("awake"); }
            State Fight {
                transition stay after 600ms do { world.say("late"); };
                transition stay after 100ms do { world.say("early"); };
                State Jab { OnEnter { world.say("jab"); } }
            }
        }
    }

    #[derive(Deserialize)]
    machine PatchedParallel(world: &mut World) {
        events Event;
        parallel;
        State Head { OnEnter { world.say("head"); } OnUpdate { world.say("look"); } }
        State Legs { State Run { transition Still after 1s; } State Still {} }
    }

    #[derive(Deserialize)]
    machine PatchedFuzzy(_world: &mut World) {
        events Event;
        fuzzy every 150ms;
        State Bored { transition Calm by 0.5; transition Angry by 0.5; }
        State Angry { fuzzy; State Shout {} }
        State Calm { fuzzy; State Hum { transition Doze by 0.5; } State Doze {} }
    }

    #[derive(Deserialize)]
    machine PatchedStack(world: &mut World) {
        events Event;
        stack;
        State Walk {
            parallel;
            State Left { OnEnter { world.say("left"); } OnUpdate { world.say("step"); } }
            State Right { machine Swing(world); }
            transition push Eat on Go;
        }
        State Eat { let bites: u32 = 0; transition pop on Back; }
    }

    #[derive(Deserialize)]
    machine Swing(world: &mut World) {
        OnResume { world.say("resumed before it started"); }
        State Arm { OnEnter { world.say("arm"); } }
    }

    #[derive(Deserialize)]
    machine PatchedConcurrent(world: &mut World) {
        events Event;
        concurrent max 3;
        State Cook { credits 1; OnEnter { world.say("cook"); } }
        State Scout { transition Guard after 1s; }
        State Guard { credits 3; transition Scout on Go; }
    }

    #[derive(Deserialize)]
    machine PatchedHistory(_world: &mut World) {
        events Event;
        State Work { history deep; State Dig { transition Haul on Go; } State Haul { State Lift {} } }
        State Rest { initial; transition Work on Back; }
    }

    #[derive(Deserialize)]
    machine PatchedInertial(world: &mut World) {
        events Event;
        State Stand {
            latency 500ms;
            transition Sit on Go;
            transition Fall(*force) on Hit(force) do { world.say(force); };
        }
        State Sit {}
        State Fall(force: u32) {}
    }

    #[derive(Deserialize)]
    machine Unshakable(world: &mut World) {
        events Event;
        State Stand { latency 1s; transition Fall(0) when world.hp == 1; }
        State Fall(force: u32) {}
    }

    #[derive(Serialize)]
    machine Slow(_world: &mut World) {
        events Event;
        State Stand { latency 1s; transition Fall(*force) on Hit(force); }
        State Fall(force: u32) {}
    }

    #[derive(Deserialize, Serialize)]
    machine Quick(_world: &mut World) {
        events Event;
        State Stand { defer Go; transition Fall(*force) on Hit(force); }
        State Fall(force: u32) {}
    }
}

#[test]
fn a_request_whose_latency_is_gone_is_taken_with_its_arguments() {
    let mut slow = Slow::new();
    slow.send(Hit(9), &mut World::default()).unwrap();
    for mut machine in loaded::<Quick>(&slow) {
        machine.process(ms(5000), &mut World::default()).unwrap();
        assert_eq!(machine.state(), QuickState::Fall);
        assert!(json(&machine).ends_with(r#""data:Fall":{"force":9}}"#));
    }
}

#[test]
fn lines_timers_locals_and_states_are_found_by_name() {
    let (mut boss, mut world) = (Boss::new(), World { hp: 50, ..World::default() });
    boss.process(ms(0), &mut world).unwrap();
    boss.process(ms(400), &mut world).unwrap();
    assert_eq!(world.take(), ["hurt", "early"]);
    for mut boss in loaded::<PatchedBoss>(&boss) {
        assert_eq!(boss.state(), PatchedBossState::Jab);
        boss.send(Go, &mut world).unwrap();
        assert_eq!(world.take(), ["jab", "1 2"]);
        let ticks = [100, 100, 50, 50].map(|dt| {
            boss.process(ms(dt), &mut world).unwrap();
            world.take()
        });
        assert_eq!(ticks, [&["half"][..], &["computed period", "late"], &["computed period", "new period"], &["rare"]]);
    }
}

#[test]
fn a_new_parallel_child_is_entered_by_the_next_call_and_a_gone_one_is_dropped() {
    use PatchedParallelState::{Head, Legs, Run, Still};
    for mut machine in loaded::<PatchedParallel>(&after::<Parallel>(&[Hit(1), Go])) {
        let mut world = World::default();
        assert_eq!(machine.active_states().collect::<Vec<_>>(), [Head, Legs, Run]);
        machine.process(ms(600), &mut world).unwrap();
        assert_eq!(world.take(), ["head", "look"]);
        assert!(machine.is_in(Still));
    }
}

#[test]
fn a_new_fuzzy_sibling_has_no_membership_and_a_gone_one_leaves_its_own() {
    use PatchedFuzzyState::{Angry, Bored, Calm, Doze, Hum, Shout};
    let mut old = after::<Fuzzy>(&[Go]);
    while old.state() != FuzzyState::Shout {
        old.process(ms(150), &mut World::default()).unwrap();
    }
    assert!(old.degree(FuzzyState::Sulk) > 0.0);
    let (calm, angry) = (old.degree(FuzzyState::Calm), old.degree(FuzzyState::Angry));
    for machine in loaded::<PatchedFuzzy>(&old) {
        let degrees = [Bored, Calm, Hum, Doze, Angry, Shout].map(|state| machine.degree(state));
        assert_eq!(degrees, [0.0, calm, calm, 0.0, angry, angry]);
    }
}

#[test]
fn what_is_new_in_a_suspended_state_is_entered_when_it_resumes() {
    for mut machine in loaded::<PatchedStack>(&after::<Stack>(&[Go])) {
        let mut world = World::default();
        machine.process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), [""; 0]);
        machine.send(Back, &mut world).unwrap();
        machine.process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), ["left", "arm", "step"]);
    }
}

#[test]
fn a_new_concurrent_child_brings_its_credits() {
    for mut machine in loaded::<PatchedConcurrent>(&after::<Concurrent>(&[Go])) {
        let mut world = World::default();
        machine.process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), ["cook"]);
        assert_eq!(PatchedConcurrentState::ALL.map(|state| machine.credits(state)), [1, 1, 2]);
    }
}

#[test]
fn history_forgets_only_the_state_that_is_gone() {
    for mut machine in loaded::<PatchedHistory>(&after::<Hierarchical>(&[Go, Go, Back])) {
        machine.send(Back, &mut World::default()).unwrap();
        assert_eq!(machine.state(), PatchedHistoryState::Lift);
    }
}

#[test]
fn a_wait_follows_its_line_and_ends_with_it() {
    let (old, mut world) = (after::<Inertial>(&[Hit(9)]), World::default());
    for mut machine in loaded::<PatchedInertial>(&old) {
        machine.process(ms(100), &mut world).unwrap();
        assert_eq!((machine.state(), world.take()), (PatchedInertialState::Fall, vec!["9".into()]));
    }
    for mut machine in loaded::<Unshakable>(&old) {
        machine.process(ms(5000), &mut world).unwrap();
        assert_eq!(machine.state(), UnshakableState::Stand);
    }
}

state_machine! {
    #[derive(Serialize)]
    machine Dazed(_world: &mut World) {
        events Event;
        stack;
        State Stunned {
            let depth: u64 = 900;
            transition Idle after 1s;
            transition push Asleep on Go;
        }
        State Idle { latency 1s; transition Stunned on Go; }
        State Asleep { transition pop on Back; }
    }

    #[derive(Deserialize, Serialize)]
    machine Retimed(world: &mut World) {
        events Event;
        stack;
        State Stunned {
            let depth: u64 = 0;
            transition Idle after ({ world.say("measured"); ms(*depth) });
            transition push Asleep on Go;
        }
        State Idle { latency (ms(300)); transition Stunned on Go; }
        State Asleep { transition pop on Back; }
    }

    #[derive(Deserialize)]
    machine Moved(_world: &mut World) {
        events Event;
        State Work { State Dig { transition Haul on Go; } }
        State Rest { State Haul { State Lift { transition Carry on Go; } State Carry {} } }
    }
}

fn dazed(millis: u64, event: Option<Event>) -> Dazed {
    let (mut dazed, world) = (Dazed::new(), &mut World::default());
    dazed.process(ms(millis), world).unwrap();
    event.into_iter().for_each(|event| _ = dazed.send(event, world).unwrap());
    dazed
}

#[test]
fn a_time_that_is_now_computed_is_computed_once_by_the_next_tick_of_its_state() {
    for event in [None, Some(Go)] {
        let [first, ..] = loaded::<Retimed>(&dazed(400, event));
        // Saved again before any tick, it still lacks the time.
        for mut machine in loaded::<Retimed>(&first) {
            let world = &mut World::default();
            machine.send(Back, world).unwrap();
            let states = [499, 1].map(|dt| machine.process(ms(dt), world).map(|()| machine.state()).unwrap());
            assert_eq!((states, world.take()), ([RetimedState::Stunned, RetimedState::Idle], vec!["measured".into()]));
        }
    }
}

#[test]
fn a_latency_that_is_now_computed_delays_the_next_request() {
    for mut machine in loaded::<Retimed>(&dazed(1000, None)) {
        let world = &mut World::default();
        machine.send(Go, world).unwrap();
        let states = [299, 1].map(|dt| machine.process(ms(dt), world).map(|()| machine.state()).unwrap());
        assert_eq!(states, [RetimedState::Idle, RetimedState::Stunned]);
    }
}

#[test]
fn an_agent_does_not_sleep_through_a_time_that_has_yet_to_be_computed() {
    let mut crowd: Crowd<Retimed> = loaded(&dazed(400, None)).into_iter().map(|machine| (machine, ())).collect();
    let counts = [499, 1].map(|dt| {
        crowd.process(ms(dt), |turn, ()| turn.run((&mut World::default(),))).unwrap();
        crowd.count(RetimedState::Idle)
    });
    assert_eq!(counts, [0, 3]);
}

#[test]
fn an_active_state_that_has_moved_is_named() {
    assert_eq!(
        from_json::<Moved>(&json(&after::<Hierarchical>(&[Go]))).err().unwrap().to_string(),
        "the save does not fit the machine: it has `Haul` active inside `Work`, which no longer contains that state"
    );
}
