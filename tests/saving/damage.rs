//! Saves that are cut short, damaged or impossible.

use fsm_runtime::save::LoadError;
use fsm_runtime::{Stream, rand::RngExt};
use serde_json::{Value, json};

use crate::kinds::{Concurrent, Finite, Fuzzy, Hierarchical, Inertial, Nested, Stack, after, for_each_kind};
use crate::support::Event::{Go, Hit};
use crate::support::{Event, Saved, World, bytes, from_bytes, from_json, json, mutate, wander};

/// The message for a save in which `old` has become `new`.
fn refusal<M: Saved>(events: &[Event], old: &str, new: &str) -> String {
    let save = json(&after::<M>(events));
    assert!(save.contains(old), "{save}");
    let save = save.replace(old, new);
    let message = from_json::<M>(&save).err().expect("it is refused").to_string();
    let plain = serde_json::from_str::<M>(&save).err().expect("it is refused").to_string();
    assert!(plain.starts_with(&message) || message.ends_with(&plain), "{plain}");
    message.trim_start_matches("the save does not fit the machine: ").to_owned()
}

#[test]
fn each_fault_is_named() {
    let tree = |old, new| refusal::<Hierarchical>(&[Go], old, new);
    assert_eq!(
        tree(r#""version":2"#, r#""version":3"#),
        "the save has format version 3, and this program reads 1 to 2"
    );
    assert_eq!(tree(r#""version":2,"#, ""), "the save cannot be read: it has no `version`");
    assert_eq!(tree(r#""version":2,"#, r#""version":2,"version":2,"#), "it has `version` twice");
    assert_eq!(tree(r#""version":2,"#, r#""version":2,"extra":1,"#), "`extra` is no part of a save");
    assert_eq!(tree("Lift", "Hoist"), "the save is in state `Hoist`, which the machine lacks");
    assert_eq!(tree(r#"["Haul"]"#, r#"["Haul","Dig"]"#), "the siblings `Haul` and `Dig` are both active");
    assert_eq!(tree(r#"["Lift"]"#, r#"["Work"]"#), "state `Work` is entered twice");
    assert_eq!(tree("running", "stopped"), "state `self` has progress but is not entered");
    assert_eq!(tree("running", "resumable"), "the status in `progress` cannot be Resumable");

    let fuzzy = |new| refusal::<Fuzzy>(&[Go], r#""Calm":0."#, new);
    assert!(fuzzy(r#""Calm":0.5,"Other":0."#).starts_with("the degrees in `self` sum to 1."));
    assert!(fuzzy(r#""Calm":-0."#).starts_with("the degree of `Calm` is -0."));

    let credits = |old, new| refusal::<Concurrent>(&[Go], old, new);
    assert_eq!(credits(r#""Guard":2"#, r#""Guard":5"#), "the credits in `self` sum to 6, and its total is 3");
    assert_eq!(
        credits(r#""Guard":2,"Raid":0"#, r#""Guard":1,"Raid":1"#),
        "state `Raid` holds a credit but is not active"
    );
    assert_eq!(
        credits(r#""Guard":2,"Raid":0"#, r#""Guard":0,"Raid":2"#),
        "state `Guard` is active but holds no credit"
    );

    let lack = "in `data:Chase`, the save lacks the parameter `target`; give it `#[serde(default)]` or an `alias`";
    assert_eq!(refusal::<Finite>(&[Hit(5)], r#""target":5,"#, ""), lack);
    assert_eq!(refusal::<Finite>(&[Hit(5)], r#","data:Chase":{"target":5,"trail":[5]}"#, ""), lack);
    assert_eq!(refusal::<Stack>(&[Go], r#","Eat"]"#, "]"), "`data:Eat` belongs to nothing that is entered");
    assert_eq!(
        refusal::<Stack>(&[Go], r#""bites":1"#, r##""#bites":"05""##),
        "in `data:Eat`, `bites`: a packed value is damaged"
    );
    assert!(refusal::<Inertial>(&[Hit(9)], r#"[{"Hit":9}]"#, "[]").starts_with("a request waits with an event that"));
    assert_eq!(refusal::<Nested>(&[Go], "Lift", "Hoist"), "the save is in state `Job/Hoist`, which the machine lacks");
}

#[test]
fn more_events_than_the_queue_holds_are_refused() {
    let mut save = serde_json::to_value(after::<Finite>(&[Hit(5)])).unwrap();
    save["events"] = json!({"queue": vec![json!({"event": "Go", "status": "deferred"}); 9]});
    let error = serde_json::from_value::<Finite>(save).unwrap_err();
    assert!(error.to_string().ends_with("the save has 9 queued events, and the queue holds 8"), "{error}");
}

#[test]
fn postcard_names_a_gone_state_too() {
    assert_eq!(
        from_bytes::<Stack>(&bytes(&after::<Finite>(&[Hit(5)]))).unwrap_err(),
        LoadError::StateGone("Chase".into())
    );
}

fn every_truncation_is_refused<M: Saved>(_: &str, machine: M) {
    let (text, binary) = (json(&machine), bytes(&machine));
    let results = (0..text.len()).map(|len| from_json::<M>(&text[..len]));
    for result in results.chain((0..binary.len()).map(|len| from_bytes(&binary[..len]))) {
        assert!(matches!(result, Err(LoadError::Unreadable(_))));
    }
}

for_each_kind!(every_truncation_is_refused);

/// Runs a machine that loaded, and checks that it can be saved again at any point.
fn exercise<M: Saved + PartialEq>(mut machine: M, seed: u64) {
    for calls in [0, 1, 12] {
        wander(&mut machine, seed, calls);
        let save = json(&machine);
        assert!(from_json::<M>(&save).is_ok_and(|loaded| loaded == machine), "{save}");
    }
    machine.reset((&mut World::default(),)).unwrap();
}

fn whatever_loads_after_damage_runs<M: Saved + PartialEq>(_: &str, mut machine: M) {
    let (mut rng, mut loads) = (Stream::seeded(1), 0);
    for seed in 0..600 {
        let (mut tree, mut binary): (Value, _) = (serde_json::to_value(&machine).unwrap(), bytes(&machine));
        for _ in 0..rng.random_range(1..3) {
            mutate(&mut tree, &mut rng);
            let index = rng.random_range(0..binary.len());
            binary[index] = [0, 1, 0xFF, binary[index] ^ 1, rng.random()][rng.random_range(0..5)];
        }
        for loaded in [from_json::<M>(&tree.to_string()), from_bytes(&binary)].into_iter().flatten() {
            loads += 1;
            exercise(loaded, seed);
        }
        wander(&mut machine, seed, 1);
    }
    assert!((50..900).contains(&loads), "{loads} of 1200 damaged saves loaded");
}

for_each_kind!(whatever_loads_after_damage_runs);

#[test]
fn a_huge_length_allocates_little() {
    let save = bytes(&after::<Finite>(&[Hit(5), Go]));
    for index in 0..save.len() {
        let huge = [&save[..index], &[0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F], &save[index + 1..]].concat();
        let used = allocation_counter::measure(|| drop(from_bytes::<Finite>(&huge)));
        assert!(used.bytes_max < 2 << 20, "{} bytes", used.bytes_max);
    }
}
