//! A machine of each kind, and its stored saves.

use std::fmt::Debug;

use fsm_runtime::{Crowd, state_machine};
use serde::{Deserialize, Serialize};

use crate::support::Event::{Back, Go, Hit};
use crate::support::{Event, Saved, World, bytes, from_bytes, from_json, loaded, ms, stored_pair, wander};

state_machine! {
    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Finite(world: &mut World) {
        events Event;
        let hits: u32 = 0;
        OnBefore(Hit(_)) { *hits += 1; world.say(hits); }
        transition stay when world.hp < 33 do { world.say("rage"); };

        State Idle { transition Chase(*id) on Hit(id); }
        State Chase(target: u32) {
            let trail: Vec<u32> = Vec::new();
            defer Go;
            OnEvery(300ms) { trail.push(*target); world.say(trail.len()); }
            transition stay after 200ms do { world.say("strike"); };
            transition Idle after (ms(900 + u64::from(*target)));
        }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Hierarchical(world: &mut World) {
        events Event;
        State Work {
            history deep;
            State Dig { transition Haul on Go; }
            State Haul {
                State Lift { transition Carry on Go; }
                State Carry { OnEnter { world.say("carry"); } transition Dig on Go; }
            }
            transition Rest on Back;
        }
        State Rest { transition Work on Back; }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Probabilistic(_world: &mut World) {
        events Event;
        State Punch { transition choose { Punch: 3, Kick: 1 } every 300ms; }
        State Kick { transition Punch on Go chance 40%; }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Fuzzy(_world: &mut World) {
        events Event;
        fuzzy every 150ms;
        State Calm { transition Angry by 0.3; }
        State Angry {
            fuzzy;
            State Shout { transition Sulk by 0.1; }
            State Sulk { transition Shout by 0.7; }
            transition Calm by 0.2;
        }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Inertial(world: &mut World) {
        events Event;
        State Stand {
            latency 1s;
            transition Fall(*force) on Hit(force) do { world.say(force); };
        }
        State Fall(force: u32) { OnEnter { world.say(force); } transition Stand on Back; }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Stack(world: &mut World) {
        events Event;
        stack;
        State Walk { transition push Eat on Go; }
        State Flinch { transition pop after 1s; }
        State Eat {
            let bites: u32 = 0;
            OnUpdate { *bites += 1; }
            OnResume { world.say(bites); }
            transition push Flinch on Hit(_);
            transition pop on Back;
        }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Concurrent(_world: &mut World) {
        events Event;
        concurrent max 2;
        State Guard { credits 3; transition Scout on Go; transition Raid on Hit(_); }
        State Scout { transition Guard after 1s; }
        State Raid { transition Guard on Back; }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Parallel(_world: &mut World) {
        events Event;
        parallel;
        State Legs { State Still { transition Run on Go; } State Run { transition Still after 1s; } }
        State Arms { State Low { transition High on Hit(_); } State High { transition Low on Back; } }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    pub machine Nested(world: &mut World) {
        events Event;
        State Job { history deep; machine Hierarchical(world); transition Duel on Hit(_); }
        State Duel { machine Inertial(world); transition Dice on Go; }
        State Dice { machine Probabilistic(world); transition Job on Back; }
    }

    #[derive(Serialize, Deserialize)]
    machine Outer(world: &mut World) {
        events Event;
        State Here { history deep; machine Middle(world); transition There on Hit(_); }
        State There { transition Here on Back; }
    }

    #[derive(Serialize, Deserialize)]
    machine Middle(world: &mut World) {
        events Event;
        State Host { machine Hierarchical(world); }
    }
}

/// A machine that has had these events, each followed by 400 ms.
pub fn after<M: Saved>(events: &[Event]) -> M {
    after_ticks_of(400, events)
}

pub fn after_ticks_of<M: Saved>(millis: u64, events: &[Event]) -> M {
    let (mut machine, mut world) = (M::seeded(7), World::default());
    for &event in events {
        machine.send(event, (&mut world,)).unwrap();
        machine.process(ms(millis), (&mut world,)).unwrap();
    }
    machine
}

/// Makes a test for each kind, which calls `$check` with its name and a machine in the middle of things.
macro_rules! for_each_kind {
    ($check:ident) => {
        $crate::kinds::for_each_kind! {
            $check:
            finite Finite [Hit(5), Go],
            hierarchical Hierarchical [Go, Go, Back],
            probabilistic Probabilistic [Go, Go] every 300,
            fuzzy Fuzzy [Go, Go],
            inertial Inertial [Hit(9)],
            stack Stack [Go, Hit(1)],
            concurrent Concurrent [Go],
            parallel Parallel [Go, Hit(1)],
            nested Nested [Go, Go, Hit(1), Hit(9)],
        }
    };
    ($check:ident: $($name:ident $machine:ident $events:tt $(every $millis:literal)?,)*) => {
        mod $check {
            use $crate::support::Event::{Back, Go, Hit};

            $(#[test]
            fn $name() {
                let millis = [$($millis,)? 400][0];
                super::$check(stringify!($name), $crate::kinds::after_ticks_of::<$crate::kinds::$machine>(millis, &$events));
            })*
        }
    };
}

pub(crate) use for_each_kind;

fn every_version_loads_and_the_last_is_what_is_written<M: Saved + Clone + Debug + PartialEq>(name: &str, machine: M) {
    let [texts, binaries] = stored_pair(name, &machine);
    let texts = texts.iter().map(|text| from_json::<M>(str::from_utf8(text).unwrap()));
    for mut loaded in texts.chain(binaries.iter().map(|binary| from_bytes(binary))).map(Result::unwrap) {
        assert_eq!(loaded, machine);
        assert_eq!(wander(&mut loaded, 1, 60), wander(&mut machine.clone(), 1, 60));
    }
}

for_each_kind!(every_version_loads_and_the_last_is_what_is_written);

fn new_and_stopped_machines_round_trip<M: Saved + Clone + Debug + PartialEq>(_: &str, mut stopped: M) {
    stopped.stop((&mut World::default(),));
    for (machine, starts_itself) in [(M::default(), true), (stopped, false)] {
        for mut loaded in loaded::<M>(&machine) {
            assert_eq!(loaded, machine);
            let mut original = machine.clone();
            assert_eq!(wander(&mut loaded, 2, 3), wander(&mut original, 2, 3));
            assert_eq!(loaded.is_running(), starts_itself);
            for machine in [&mut loaded, &mut original] {
                machine.start((&mut World::default(),)).unwrap();
            }
            assert_eq!(wander(&mut loaded, 3, 30), wander(&mut original, 3, 30));
        }
    }
}

for_each_kind!(new_and_stopped_machines_round_trip);

#[test]
fn degrees_come_back_bit_for_bit() {
    let mut machine = after::<Fuzzy>(&[]);
    let bits = |machine: &Fuzzy| FuzzyState::ALL.map(|state| machine.degree(state).to_bits());
    for _ in 0..200 {
        machine.process(ms(150), &mut World::default()).unwrap();
        assert_eq!(loaded(&machine).each_ref().map(bits), [bits(&machine); 3]);
    }
}

#[test]
fn a_sub_machine_is_resumed_and_keeps_its_stream() {
    let machine = after::<Nested>(&[Go, Go, Hit(1), Go]);
    for mut loaded in loaded::<Nested>(&machine) {
        assert_eq!(loaded.sub::<Probabilistic>(), machine.sub());
        let mut world = World::default();
        loaded.send(Back, &mut world).unwrap();
        assert_eq!(world.take(), ["carry"]);
    }
}

#[test]
fn deep_history_reaches_through_sub_machines() {
    for mut loaded in loaded::<Outer>(&after::<Outer>(&[Go, Go, Hit(1)])) {
        let mut world = World::default();
        loaded.send(Back, &mut world).unwrap();
        assert_eq!(world.take(), ["carry"]);
    }
}

#[test]
fn every_version_of_a_crowd_loads_and_the_last_is_what_is_written() {
    let mut crowd = Crowd::seeded(7);
    let ids = [10, 20, 30].map(|data: u8| crowd.insert(after::<Finite>(&[Hit(data.into())]), data));
    crowd.remove(ids[0]);
    let [texts, binaries] = stored_pair("crowd", &crowd);
    let texts = texts.iter().map(|text| serde_json::from_slice::<Crowd<Finite, u8>>(text).unwrap());
    for mut loaded in texts.chain(binaries.iter().map(|binary| postcard::from_bytes(binary).unwrap())) {
        assert_eq!(bytes(&loaded), bytes(&crowd));
        assert_eq!(ids.map(|id| loaded.get(id).map(|agent| *agent.data)), [None, Some(20), Some(30)]);
        assert_eq!(loaded.insert(Finite::new(), 0), crowd.clone().insert(Finite::new(), 0));
    }
}
