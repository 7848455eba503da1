//! Machines from XML: a cycle beside that of the same machine written inline, and the time to load them.

mod inline;
mod several;

use std::hint::black_box;
use std::time::Duration;

use fsm_runtime::data::{Definition, Kind, Name, StateDef, Tag, Tags, TransitionDef, Vocabulary};
use fsm_runtime::rand::RngExt;
use fsm_runtime::{Blueprint, Drive, Instance, Machine, Registry};

use crate::harness::{compare, contender, random};

const DT: Duration = Duration::from_millis(500);
const CYCLES: usize = 20_000;
const SEED: u64 = 5;

/// Folds a cycle's actions into a checksum that is the same for tags and for enums.
#[inline(always)]
fn fold(sum: u64, actions: &[impl Name]) -> u64 {
    actions.iter().fold(sum, |sum, action| sum.rotate_left(1).wrapping_add(action.name().len() as u64))
}

#[inline(never)]
fn update<V: Vocabulary>(instance: &mut Instance<V>, events: &[V::Event]) -> u64 {
    events.iter().fold(0, |sum, &event| fold(sum, black_box(&mut *instance).update(DT, |_| Some(event)).unwrap()))
}

/// A cycle of `M` is an event, a tick and then `act`.
fn trio<V: Vocabulary, M>(title: &str, compiled: &Blueprint<V>, act: impl Fn(&M, &mut Vec<V::Action>))
where
    M: Machine<Event = V::Event> + for<'a> Drive<(&'a mut Vec<V::Action>,)>,
{
    let loaded = compiled.typed::<Tags>().unwrap();
    for (pace, repeats) in [("random", 1), ("steady", 64)] {
        let (all, mut random) = (V::Event::ALL, random());
        let run = |_| std::iter::repeat_n(all[random.random_range(..all.len())], repeats);
        let events: Vec<_> = (0..).flat_map(run).take(CYCLES).collect();
        let tags: Vec<_> = events.iter().map(|event| Tag::new(event.name())).collect();
        let (mut machine, mut actions) = (M::seeded(SEED), Vec::new());
        let mut cycle = |sum, event| {
            let machine = black_box(&mut machine);
            actions.clear();
            machine.send(event, (&mut actions,)).unwrap();
            machine.process(DT, (&mut actions,)).unwrap();
            act(machine, &mut actions);
            fold(sum, &actions)
        };
        let (mut compiled, mut loaded) = (Instance::seeded(compiled, SEED), Instance::seeded(&loaded, SEED));
        let contenders = vec![
            contender("written inline", || events.iter().copied().fold(0, &mut cycle)),
            contender("from \"file.xml\"", || update(&mut compiled, &events)),
            contender("loaded", || update(&mut loaded, &tags)),
        ];
        compare(&format!("{title}, {pace} events"), CYCLES, contenders);
    }
}

/// A ring of states, each with an action and an event of its own.
fn ring(states: usize) -> String {
    let add = |definition: Definition, index| {
        let (name, next) = (format!("STATE_{index}"), format!("STATE_{}", (index + 1) % states));
        let state = StateDef::new(&name).action(&format!("ACTION_{index}"));
        let transition = TransitionDef::new(&name, &next).on(&format!("EVENT_{index}"));
        definition.state(if index == 0 { state.initial() } else { state }).transition(transition)
    };
    Blueprint::build((0..states).fold(Definition::new("Ring", Kind::Classic, "Check"), add)).unwrap().to_xml()
}

fn loading() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/machines");
    let demos = || Registry::new().load_folder(folder).unwrap().len() as u64;
    compare("loading the five demo machines", 1, vec![contender("Registry::load_folder", demos)]);

    let of_size = |name, states| {
        let xml = ring(states);
        let parse = move |_| Blueprint::parse(&xml).unwrap().chart().edges.len() as u64;
        contender(name, move || (0..4000 / states).map(&parse).sum())
    };
    compare("loading, for each state", 4000, vec![of_size("400 states", 400), of_size("4,000 states", 4000)]);
}

pub fn run() {
    use inline::*;

    trio("classic.xml", ClassicFile::compiled(), |_: &classic::Inline, _| {});
    trio("probabilistic.xml", LuckyFile::compiled(), |_: &lucky::Inline, _| {});
    trio("inertial.xml", InertialFile::compiled(), inertial::act);
    trio("stack.xml", StackFile::compiled(), |_: &stack::Inline, _| {});
    trio("concurrent.xml", ConcurrentFile::compiled(), |_: &concurrent::Inline, _| {});
    several::run();
    loading();
}
