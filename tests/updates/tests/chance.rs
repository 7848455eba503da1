//! Loading leaves the streams of new machines alone. This test has its process to itself, since it counts them.

use fsm_runtime::{Blueprint, Crowd, state_machine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Dice() { State Roll { transition Roll chance 50%; } }

    #[derive(Serialize, Deserialize)]
    machine Table() { State Roll { machine Dice(); transition Roll chance 50%; } }

    #[derive(Serialize)]
    machine Certain() { State Roll {} }
}

/// The number that the stream in a save was made from, found by running `SplitMix64` backwards.
fn seed(progress: &Value) -> u64 {
    let unshift = |mixed: u64, by: u32| (0..3).fold(mixed, |plain, _| mixed ^ plain >> by);
    let state = u64::from_str_radix(progress["stream"]["state"].as_str().unwrap(), 16).unwrap();
    let state = unshift(state, 31).wrapping_mul(0x3196_42B2_D24D_8EC3);
    unshift(unshift(state, 27).wrapping_mul(0x96DE_1B17_3F11_9089), 30).wrapping_sub(0x9E37_79B9_7F4A_7C15)
}

#[test]
fn loading_uses_up_no_stream_and_shares_none() {
    let (dice, certain) = (json!(Dice::new()), json!(Certain::new()));
    // How many streams had been given out before this one.
    let count = |progress: &Value| seed(progress) ^ seed(&dice["progress"]);

    let blueprint: Blueprint =
        Blueprint::parse(include_str!("../../../examples/machines/starters/inertial.xml")).unwrap();
    let instance = json!(blueprint.instance());
    let mut crowd = Crowd::seeded(1);
    crowd.insert(Dice::deserialize(&dice).unwrap(), ());
    assert_eq!(Crowd::<Dice>::deserialize(json!(crowd)).unwrap().len(), 1);
    assert_eq!(json!(blueprint.restore(&Deserialize::deserialize(&instance).unwrap()).unwrap()), instance);
    let tables = [(); 2].map(|()| json!(Table::deserialize(&certain).unwrap()));
    assert_eq!([count(&instance["progress"]), count(&json!(Dice::new())["progress"])], [1, 2]);
    assert_eq!(seed(&json!(Dice::seeded(77))["progress"]), 77);

    // Machines that have started to use chance get streams that differ, and that `new()` will never reach.
    let mut counts =
        Vec::from_iter(tables.iter().flat_map(|table| [&table["progress"], &table["Roll/progress"]]).map(count));
    counts.sort_unstable();
    counts.dedup();
    assert!(counts.len() == 4 && counts[0] > 1 << 63, "{counts:?}");
}
