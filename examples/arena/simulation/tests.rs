use std::fs;

use super::*;
use crate::headless::DT;

const AGENTS: usize = 60;

fn machines() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/machines"))
}

fn play(arena: &mut Arena, ticks: usize) {
    (0..ticks).for_each(|_| arena.tick(DT, arena.world.course()));
}

/// The states seen so far, in one spelling for both sources.
fn seen(arena: &Arena) -> String {
    arena.census.counts().into_keys().collect::<Vec<_>>().join(" ").replace('_', "").to_lowercase()
}

fn minds(arena: &Arena) -> impl Iterator<Item = Mind> {
    (0..AGENTS).map(|index| arena.mind(index).unwrap())
}

#[test]
fn every_machine_reaches_all_its_states() {
    let expected = [
        "magicattack physicalattack spawn waiting",
        "attacking attacking2 spawn waiting",
        "attacking spawn waiting",
        "attacking spawn stopped waiting",
        "color jump movement shape",
        "attacking fleeing resting roaming",
    ];
    for (kind, expected) in Kind::ALL.into_iter().zip(expected) {
        for wants_xml in [false, true] {
            let mut arena = Arena::new(AGENTS, machines(), kind, wants_xml);
            play(&mut arena, 600);
            assert_eq!((seen(&arena).as_str(), arena.error()), (expected, None), "{kind:?}, {}", arena.source());
            assert_eq!(arena.is_loaded, wants_xml && kind != Kind::Fuzzy);
            let states_each = if kind == Kind::Concurrent { 2 } else { 1 };
            assert_eq!(arena.census.counts().values().sum::<usize>(), AGENTS * states_each);
        }
    }
}

#[test]
fn the_inspector_has_stacks_credits_degrees_and_transitions() {
    for wants_xml in [false, true] {
        let mut arena = Arena::new(AGENTS, machines(), Kind::Stack, wants_xml);
        play(&mut arena, 400);
        let (index, mind) = minds(&arena).enumerate().find(|(_, mind)| !mind.stack.is_empty()).unwrap();
        let last = arena.census.transitions(index).next().unwrap();
        assert_eq!((last.from, last.to), (mind.stack, mind.active));

        arena.switch(Kind::Concurrent, wants_xml);
        play(&mut arena, 10);
        assert!(minds(&arena).all(|mind| mind.credits.iter().map(|credit| credit.1).sum::<u32>() == 2));

        arena.switch(Kind::Fuzzy, wants_xml);
        play(&mut arena, 60);
        assert!(minds(&arena).all(|mind| (mind.degrees.iter().map(|degree| degree.1).sum::<f32>() - 1.0).abs() < 1e-4));
    }
}

#[test]
fn a_restart_plays_the_same_game() {
    let mut arena = Arena::new(AGENTS, machines(), Kind::Probabilistic, false);
    let mut game = || {
        play(&mut arena, 100);
        let places: Vec<_> = arena.monsters().map(|monster| monster.position).collect();
        arena.restart();
        places
    };
    assert_eq!(game(), game());
}

#[test]
fn a_saved_file_is_reloaded_and_a_broken_one_leaves_the_old_machine_running() {
    let folder = tempfile::tempdir().unwrap();
    let good = fs::read_to_string(machines().join("probabilistic.xml")).unwrap();
    let mut arena = Arena::new(AGENTS, folder.path(), Kind::Probabilistic, true);
    let save = |arena: &mut Arena, text: &str| {
        fs::write(folder.path().join("probabilistic.xml"), text).unwrap();
        play(arena, 30);
    };
    assert_eq!((arena.source(), arena.error().is_some()), ("inline", true));

    save(&mut arena, &good);
    assert_eq!((arena.source(), arena.error(), &arena.news), ("XML", None, &None));

    let before = arena.census.counts()["SPAWN"];
    save(&mut arena, &good.replacen("<T_Origin>SPAWN", "<T_Origin>SPAWM", 1));
    assert!(arena.error().unwrap().contains("SPAWM"));
    assert!(arena.census.counts()["SPAWN"] < before);

    let lost = arena.census.counts()["ATTACKING2"];
    arena.next_reload = Duration::ZERO;
    save(&mut arena, &good.replace("ATTACKING2", "ORBITING"));
    assert_eq!(arena.error(), None);
    assert_eq!(arena.news.unwrap().1, format!("Reloaded MonsterProbabilistic; monsters restarted: {lost}"));
    assert!(arena.census.counts()["ORBITING"] > 0);
}
