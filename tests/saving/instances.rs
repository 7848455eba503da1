//! Machines from data.

use fsm_runtime::data::{Definition, Kind, SavedInstance, StateDef, Tag, TransitionDef};
use fsm_runtime::save::LoadError;
use fsm_runtime::{Blueprint, Instance, Stream, rand::RngExt, state_machine};
use serde::{Deserialize, Serialize};

use crate::support::{json, loaded, ms, mutate, stored};

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Monster from "examples/machines/stack.xml";
}

fn state(name: &str) -> StateDef {
    StateDef::new(name).in_action(&format!("in {name}")).action(name).out_action(&format!("out {name}"))
}

/// A stack over an inertial machine whose states repeat its names.
fn nested(with_sub_machine: bool) -> Blueprint {
    let inner = Definition::new("Inner", Kind::Inertial, "Senses")
        .state(state("self").initial().latency(ms(500)))
        .state(state("A/B"))
        .transition(TransitionDef::new("self", "A/B").on("GO"))
        .transition(TransitionDef::new("A/B", "self").on("GO"));
    let host = if with_sub_machine { state("self").sub_machine(inner) } else { state("self") };
    let outer = Definition::new("Outer", Kind::Stack, "Senses")
        .state(host.initial())
        .state(state("A/B").priority(1))
        .transition(TransitionDef::new("self", "A/B").on_stackable("ALARM"));
    Blueprint::build(outer).unwrap()
}

fn blueprints() -> Vec<(&'static str, Blueprint)> {
    let kinds = ["classic", "probabilistic", "inertial", "stack", "concurrent"];
    let load = |kind| (kind, Blueprint::load(format!("examples/machines/{kind}.xml")).unwrap());
    kinds.into_iter().map(load).chain([("nested", nested(true))]).collect()
}

fn cycle(instance: &mut Instance, event: Option<Tag>) -> Vec<Tag> {
    instance.update(ms(200), |_| event).unwrap().to_vec()
}

fn random_event(blueprint: &Blueprint, rng: &mut Stream) -> Option<Tag> {
    let events = blueprint.events();
    events.get(rng.random_range(0..=events.len())).copied()
}

#[test]
fn saving_after_every_cycle_changes_nothing() {
    for (_, blueprint) in blueprints() {
        let mut plain = Instance::seeded(&blueprint, 3);
        let (mut saved, mut rng) = (plain.clone(), Stream::seeded(4));
        for step in 0..300 {
            if step % 70 == 69 {
                plain.reset();
                saved.reset();
            }
            saved = blueprint.restore(&loaded(&saved)[step % 3]).unwrap();
            let event = random_event(&blueprint, &mut rng);
            assert_eq!(cycle(&mut saved, event), cycle(&mut plain, event));
        }
    }
}

#[test]
fn every_version_loads_and_the_last_is_what_is_written() {
    let blueprint = nested(true);
    let mut instance = Instance::seeded(&blueprint, 3);
    for event in ["GO", "GO", "GO", "GO", "ALARM"] {
        cycle(&mut instance, Some(Tag::new(event)));
    }
    let text = serde_json::to_string_pretty(&instance).unwrap() + "\n";
    for file in stored("instance.json", text.as_bytes()) {
        let saved: SavedInstance = serde_json::from_slice(&file).unwrap();
        assert_eq!((saved.blueprint_id(), &saved), ("Outer", &SavedInstance::from(&instance)));
        assert_eq!(cycle(&mut blueprint.restore(&saved).unwrap(), None), ["out A/B", "in self", "in A/B", "A/B"]);
    }
}

#[test]
fn a_new_sub_machine_starts_and_a_gone_one_is_an_error() {
    let mut old = nested(false).instance();
    cycle(&mut old, None);
    let mut new = nested(true).restore(&(&old).into()).unwrap();
    assert_eq!(cycle(&mut new, None), ["in self", "self"]);
    assert_eq!(nested(false).restore(&(&new).into()).unwrap_err(), LoadError::StateGone("/self/self".into()));
}

#[test]
fn whatever_loads_after_damage_runs() {
    for (name, blueprint) in blueprints() {
        let (mut instance, mut rng, mut loads) = (Instance::seeded(&blueprint, 3), Stream::seeded(5), 0);
        for _ in 0..600 {
            cycle(&mut instance, random_event(&blueprint, &mut rng));
            let mut save = serde_json::to_value(&instance).unwrap();
            mutate(&mut save, &mut rng);
            let Some(mut loaded) = serde_json::from_value(save).ok().and_then(|save| blueprint.restore(&save).ok())
            else {
                continue;
            };
            loads += 1;
            for _ in 0..10 {
                cycle(&mut loaded, random_event(&blueprint, &mut rng));
                assert!(loaded.innermost_states().next().is_some());
            }
        }
        assert!((20..500).contains(&loads), "{loads} damaged saves of {name} loaded");
    }
}

#[test]
fn a_machine_from_a_file_derives_both() {
    let mut monster = Monster::seeded(1);
    for &event in MonsterEvent::ALL {
        monster.update(ms(16), |_| Some(event)).unwrap();
        for loaded in loaded::<Monster>(&monster) {
            assert_eq!((loaded.state(), json(&loaded)), (monster.state(), json(&monster)));
        }
    }
    assert_eq!(json(&MonsterState::Spawn), r#""SPAWN""#);
    assert_eq!(loaded::<MonsterState>(&MonsterState::Spawn), [MonsterState::Spawn; 3]);
}
