//! Saves of format version 1 open whole in every format. The files in `stored` are never rewritten.

use std::time::Duration;

use fsm_runtime::{Crowd, state_machine};
use serde::{Deserialize, Serialize};

use crate::formats::{ALL, Format};
use crate::types::Value;
use crate::types::old::{Event, Mood, Spot};

state_machine! {
    #[derive(PartialEq, Serialize, Deserialize)]
    machine Veteran(hp: u32) {
        events Event;
        parallel;
        defer Poke;
        let home: Spot = Value::of(2);
        State Clocks {
            transition stay when hp < 50;
            transition stay when hp < 5;
            transition stay when hp < 50 if hp == 0;
            transition stay after 100ms;
            transition stay after 150ms if hp == 0;
            transition stay every 700ms if hp == 0;
            transition choose { stay: 1, Clocks: 0 } every 700ms chance 50%;
            transition stay after (Duration::from_secs(9));
            OnEvery(300ms) {}
            OnEvery((Duration::from_millis(if hp > 0 { 250 } else { 1 }))) {}
        }
        State Legs {
            State Up {
                latency 5s;
                transition Down(Value::of(2)) on Hit { damage, .. } do { _ = damage; };
            }
            State Down(mood: Mood) {}
        }
        State Heart {
            State Alive { latency 5s; transition Dead when hp < 50; }
            State Dead {}
        }
    }

    #[derive(Deserialize)]
    machine Patched(health: u32, log: &mut Vec<&'static str>) {
        events Event;
        parallel;
        defer Poke;
        #[fsm(was = "Clocks")]
        State Timers {
            let added: u8 = 4;
            transition stay when health < 50 do { log.push("when"); };
            transition stay after 110ms do { log.push("after"); };
            OnEvery(290ms) { log.push(if *added == 4 { "period" } else { "wrong" }); }
        }
        State Heart {
            State Alive { transition Dead when health < 50; }
            State Dead {}
        }
        State Legs {
            State Up {
                latency 5s;
                transition Down(Value::of(2)) on Hit { damage, .. } do { _ = damage; };
            }
            State Down(mood: Mood) {}
        }
        let home: Spot = Value::of(2);
    }
}

fn veteran() -> Veteran {
    let mut veteran = Veteran::seeded(7);
    (0..2).for_each(|_| veteran.process(Duration::from_millis(60), 40).unwrap());
    for event in [Event::Poke(-3), Event::Hit { damage: 5, from: 900 }] {
        veteran.send(event, 40).unwrap();
    }
    veteran
}

fn veterans() -> Crowd<Veteran, Spot> {
    let mut crowd = Crowd::seeded(7);
    crowd.extend([1, 2].map(|number| (veteran(), Spot::of(number))));
    crowd
}

fn stored(name: &str, format: Format) -> Vec<u8> {
    let extension = format!("{format:?}").to_lowercase();
    std::fs::read(format!("{}/stored/{name}.{extension}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_machine_and_a_crowd_load_whole() {
    for format in ALL {
        assert_eq!(format.load(&stored("machine", format)), Ok(veteran()), "{format:?}");
        let crowd: Crowd<Veteran, Spot> = format.load(&stored("crowd", format)).unwrap();
        assert_eq!(serde_json::json!(crowd), serde_json::json!(veterans()), "{format:?}");
    }
}

#[test]
fn a_machine_loads_after_an_update() {
    for format in ALL {
        let (mut patched, log) = (format.load::<Patched>(&stored("machine", format)).unwrap(), &mut Vec::new());
        patched.process(Duration::from_millis(169), 40, log).unwrap();
        assert!(log.is_empty() && patched.is_in(PatchedState::Dead), "{format:?}: {log:?}");
        patched.process(Duration::from_millis(1), 40, log).unwrap();
        assert_eq!(*log, ["period"], "{format:?}");
    }
}

#[test]
fn a_crowd_loads_though_toml_has_left_out_data_that_is_none() {
    state_machine! { #[derive(Deserialize)] machine Idler() { State Idle {} } }
    let agent = |id: u64, data: &str| {
        format!(
            "[[agents]]\nid = {id}\n{data}\nmachine = {{ version = 1, progress = {{ status = 'new', states = {{}} }} }}\n"
        )
    };
    let mut ids = Crowd::new();
    let [first, second] = [(); 2].map(|()| ids.insert(Idler::new(), ()).to_bits());
    let head =
        "version = 1\nspare_ids = []\nretired_indices = []\nseeds = { state = '0000000000000007', seeded = true }\n";
    let save = [head.into(), agent(first, ""), agent(second, "data = 1")].concat();
    let crowd: Crowd<Idler, Option<u8>> = Format::Toml.load(save.as_bytes()).unwrap();
    assert_eq!(crowd.data(), [None, Some(1)]);
}
