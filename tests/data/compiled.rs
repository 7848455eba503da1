//! Files that `state_machine!` compiles.

use std::fs;

use fsm_runtime::data::{Name, Reloaded, Tag, Vocabulary};
use fsm_runtime::rand::RngExt;
use fsm_runtime::{Instance, Registry, Stream, state_machine};

use crate::support::*;

state_machine! {
    /// The thesis's first demonstration.
    #[derive(Clone, Debug)]
    pub machine Classic from "examples/machines/classic.xml";
    machine Probabilistic from "examples/machines/probabilistic.xml";
    machine Inertial from "examples/machines/inertial.xml";
    machine Stack from "examples/machines/stack.xml";
    machine Concurrent from "examples/machines/concurrent.xml";
    machine Awkward from "tests/data/awkward.xml";
}

fn assert_agrees<V: Vocabulary>(compiled: &mut Instance<V>, name: &str, most_events: usize) {
    let (mut loaded, mut rng) = (Instance::seeded(&sample(name), 7), Stream::seeded(1));
    let mut visited = Vec::new();
    for _ in 0..2000 {
        let count = rng.random_range(..=most_events);
        let events: Vec<_> = (0..count).map(|_| V::Event::ALL[rng.random_range(..V::Event::ALL.len())]).collect();
        let expected = loaded.update(DT * 7, |_| events.iter().map(|event| Tag::new(event.name()))).unwrap();
        assert_eq!(spaced(compiled.update(DT * 7, |_| events.iter().copied()).unwrap()), spaced(expected));
        assert_eq!(spaced(compiled.active_states()), spaced(loaded.active_states()));
        visited.extend(compiled.active_states());
    }
    assert!(V::State::ALL[1..].iter().all(|state| visited.contains(state)), "{name} left states out");
}

#[test]
fn a_file_gives_the_same_actions_compiled_and_loaded() {
    assert_agrees(&mut Classic::seeded(7), "classic", 1);
    assert_agrees(&mut Probabilistic::seeded(7), "probabilistic", 1);
    assert_agrees(&mut Inertial::seeded(7), "inertial", 1);
    assert_agrees(&mut Stack::seeded(7), "stack", 1);
    assert_agrees(&mut Concurrent::seeded(7), "concurrent", 3);
}

#[test]
fn the_enums_hold_the_names_of_every_file() {
    let mut monster = Classic::new();
    let senses = |callback| match callback {
        ClassicCallback::CheckEvents => Some(ClassicEvent::EventAttack),
        ClassicCallback::CheckRange => None,
    };
    let actions = monster.update(DT, senses).unwrap();
    assert_eq!(actions, [ClassicAction::Appear, ClassicAction::Roar, ClassicAction::RaiseFists, ClassicAction::Strike]);
    assert_eq!(monster.state(), ClassicState::PhysicalAttack);
    assert!(monster.is_in(ClassicState::Attacking));
    assert_eq!(spaced(ClassicState::ALL), "SPAWN ATTACKING PHYSICAL_ATTACK MAGIC_ATTACK WAITING");
    assert_eq!("EVENT_FAR".parse(), Ok(ClassicEvent::EventFar));
    let error = "EVENT_FA".parse::<ClassicEvent>().unwrap_err();
    assert_eq!(error.to_string(), "unknown name `EVENT_FA`; did you mean `EVENT_FAR`?");
}

#[test]
fn any_name_makes_a_variant_and_a_role_may_have_none() {
    use AwkwardState::*;
    assert_eq!(AwkwardState::ALL, [_Self, _2ndWind, PersecuciónLenta, RunAway]);
    assert_eq!(PersecuciónLenta.name(), "persecución lenta");
    assert!(AwkwardAction::ALL.is_empty());
    assert_eq!(Awkward::default().update(DT, |_| [AwkwardEvent::Type]), Ok(&[][..]));
}

#[test]
fn an_edited_file_reloads_against_the_enums() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("stack.xml"), Stack::compiled().to_xml());
    let mut monster = Stack::new();
    monster.update(DT, |_| Some(StackEvent::EventAttack)).unwrap();

    fs::write(&path, edited(&text, &[("CHASE", "WANDER")])).unwrap();
    let mut registry = Registry::<Stack>::default();
    registry.load(&path).unwrap();
    assert_eq!(registry.refresh(&mut monster), Reloaded::Moved);
    assert_eq!(monster.update(DT, |_| None).unwrap(), [StackAction::Wander]);

    fs::write(&path, edited(&text, &[("CHASE", "CHACE"), ("WAITING", "DANCING")])).unwrap();
    let error = Stack::load(&path).unwrap_err();
    let problems: Vec<_> =
        error.problems().iter().map(|found| (found.place.line_and_column().unwrap(), &*found.message)).collect();
    assert_eq!(
        problems,
        [
            ((18, 19), "the game was compiled without the action `CHACE`; did you mean `CHASE`?"),
            ((25, 17), "the game was compiled without the state `DANCING`; rebuild the game to add it"),
        ]
    );
    assert_eq!((registry.reload().errors.len(), registry.refresh(&mut monster)), (1, Reloaded::Unchanged));
    assert_eq!(&sample("stack").typed::<Stack>().unwrap(), Stack::compiled());
}
