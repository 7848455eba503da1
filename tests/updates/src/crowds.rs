//! Crowds and instances in every format.

use std::time::Duration;

use fsm_runtime::data::SavedInstance;
use fsm_runtime::save::LoadError;
use fsm_runtime::{Blueprint, Crowd, state_machine};
use serde::{Deserialize, Serialize};

use crate::formats::{ALL, Format};
use crate::types::{Value, new, old};

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Cow() {
        State Graze {}
        #[fsm(external)]
        State Doze {}
    }

    #[derive(Deserialize)]
    machine Sleepless() { State Graze {} }
}

fn herd<D>(data: impl Fn(i32) -> D) -> Crowd<Cow, D> {
    let cow = |number| {
        let mut cow = Cow::new();
        cow.set_state(if number == 2 { CowState::Doze } else { CowState::Graze }).unwrap();
        (cow, data(number))
    };
    (0..6).map(cow).collect()
}

#[test]
fn the_data_of_agents_goes_by_name_and_keeps_every_value() {
    let saved = herd(|number| (old::Spot::of(number), f32::of(number)));
    let expected: Vec<_> = saved.iter().map(|it| (it.id, it.data.0.show(), it.data.1)).collect();
    for format in ALL {
        let loaded: Crowd<Cow, (new::Spot, f32)> = format.carry(&saved);
        let found: Vec<_> = loaded.iter().map(|it| (it.id, it.data.0.show(), it.data.1)).collect();
        assert_eq!(found, expected, "{format:?}");
        assert_eq!(format.carry::<Crowd<Cow>>(&herd(|_| ())).count(CowState::Doze), 1);
    }
}

#[test]
fn a_crowd_loads_inside_a_tagged_enum() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Level<C> {
        Farm(C),
    }

    for format in [Format::Json, Format::Toml, Format::MessagePack, Format::NamedMessagePack, Format::Cbor] {
        let Level::<Crowd<Cow, new::Spot>>::Farm(loaded) = format.carry(&Level::Farm(herd(old::Spot::of)));
        assert!(loaded.iter().map(|agent| agent.data.clone()).eq((0..6).map(new::Spot::of)), "{format:?}");
    }
}

#[test]
fn the_error_names_the_agent_that_does_not_load() {
    let saved = herd(|number| 3 - number);
    for format in ALL.into_iter().filter(|&format| format != Format::Postcard) {
        let error = format.load::<Crowd<Sleepless, i32>>(&format.save(&saved)).err().unwrap();
        assert!(error.contains("agent 2: ") && error.contains("the save is in state `Doze`"), "{format:?}: {error}");
        let error = format.load::<Crowd<Cow, u8>>(&format.save(&saved)).err().unwrap();
        assert!(error.contains("agent 4: "), "{format:?}: {error}");
    }
    let save = Format::Postcard.save(&saved);
    let error = Crowd::<Sleepless, i32>::load(&mut postcard::Deserializer::from_bytes(&save)).err().unwrap();
    let (id, cause) = (saved.iter().nth(2).map(|agent| agent.id), Box::new(LoadError::StateGone("Doze".into())));
    assert_eq!(error, LoadError::Agent { place: 2, id, cause });
    let error = Crowd::<Cow, u8>::load(&mut postcard::Deserializer::from_bytes(&save)).err().unwrap();
    assert_eq!(error.to_string(), "agent 4: the save cannot be read: invalid value: integer `-1`, expected u8");
}

#[test]
fn an_instance_comes_back() {
    let blueprint: Blueprint =
        Blueprint::parse(include_str!("../../../examples/machines/starters/inertial.xml")).unwrap();
    let mut instance = blueprint.instance();
    for event in blueprint.events() {
        instance.update(Duration::from_millis(16), |_| Some(event)).unwrap();
        for format in ALL {
            let restored = blueprint.restore(&format.carry(&instance)).unwrap();
            assert_eq!(SavedInstance::from(&restored), SavedInstance::from(&instance), "{format:?}");
        }
    }
}
