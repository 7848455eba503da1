//! What holds for random machines and for randomly damaged files.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use fsm_runtime::data::{Definition, Kind, Reloaded, StateDef, Tag, TransitionDef};
use fsm_runtime::rand::RngExt;
use fsm_runtime::{Blueprint, Instance, Observer, Stream};

use crate::support::*;

const EVENTS: [&str; 4] = ["go", "<&\"'>", "año nuevo", "]]>"];

fn pick<T: Copy>(items: &[T], rng: &mut Stream) -> T {
    items[rng.random_range(..items.len())]
}

fn random_machine(id: &str, levels: u32, rng: &mut Stream) -> Definition {
    let kinds = [Kind::Classic, Kind::Inertial, Kind::Stack, Kind::Concurrent { max: 2 }, Kind::Concurrent { max: 4 }];
    random_machine_of(&kinds, id, levels, rng)
}

/// Each state's name holds its machine's id, which holds the name of the state above, so all names differ.
fn random_machine_of(kinds: &[Kind], id: &str, levels: u32, rng: &mut Stream) -> Definition {
    let kind = pick(kinds, rng);
    let mut machine = Definition::new(id, kind, if matches!(kind, Kind::Concurrent { .. }) { "many" } else { "one" });
    let names: Vec<_> = (0..rng.random_range(1..5)).map(|n| format!("{id}/{n}")).collect();
    for (n, name) in names.iter().enumerate() {
        let mut state = state(name)
            .latency(Duration::from_nanos(pick(&[0, 1, 1_234_000, 250_000_000], rng)))
            .priority(rng.random_range(-1..3))
            .credits(rng.random_range(u16::from(n == 0)..3));
        if levels > 1 && rng.random_bool(0.3) {
            state = state.sub_machine(random_machine_of(kinds, name, levels - 1, rng));
        }
        let is_initial = n == 0 || (n == 1 && matches!(kind, Kind::Concurrent { .. }));
        machine = machine.state(if is_initial { StateDef::initial(state) } else { state });
    }
    for _ in 0..rng.random_range(0..12) {
        let [from, to] = [(); 2].map(|()| &names[rng.random_range(..names.len())]);
        let mut transition = TransitionDef::new(from, to).name(pick(&EVENTS, rng)).action(pick(&["NULL", "act"], rng));
        for _ in 0..rng.random_range(0..3) {
            transition = pick(&[TransitionDef::on, TransitionDef::on_stackable], rng)(transition, pick(&EVENTS, rng));
        }
        machine = machine.transition(transition.probability(rng.random_range(-10.0..150.0)));
    }
    if rng.random() { machine.probabilistic() } else { machine }
}

fn random_cycle<'a>(instance: &'a mut Instance, events: [Tag; 4], rng: &mut Stream) -> &'a [Tag] {
    let callback = |callback: Tag| {
        let count = rng.random_range(..=if callback == "many" { 3usize } else { 1 });
        events.into_iter().cycle().skip(rng.random_range(..4usize)).take(count)
    };
    instance.update(DT, callback).unwrap()
}

#[test]
fn writing_and_reading_gives_the_same_blueprint() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.xml");
    let random = (0..150).map(|seed| build(random_machine("M", 3, &mut Stream::seeded(seed))));
    for blueprint in random.chain(SAMPLES.map(sample)) {
        blueprint.save(&path).unwrap();
        let loaded = Blueprint::load(&path).unwrap();
        assert_eq!(loaded, blueprint);
        assert_eq!(loaded.chart(), blueprint.chart());
        assert_eq!(loaded.to_xml(), fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn in_and_out_alternate_and_match_the_active_states_even_across_reloads() {
    let events = EVENTS.map(Tag::new);
    for seed in 0..300 {
        let rng = &mut Stream::seeded(seed);
        let mut instance = start(random_machine("M", 3, rng));
        let mut is_in = BTreeMap::new();
        for step in 1..100 {
            if step % 20 == 0 {
                _ = instance.reload(&build(random_machine("M", 2, rng)));
            }
            for action in random_cycle(&mut instance, events, rng) {
                if let (sign @ ("+" | "-"), state) = action.name().split_at(1) {
                    let was_in = is_in.insert(state, sign == "+").unwrap_or(false);
                    assert_ne!(was_in, sign == "+", "seed {seed}, step {step}: {action}");
                }
            }
            let told = is_in.iter().filter(|&(_, &is_in)| is_in).map(|(state, _)| state);
            assert_eq!(spaced(told), spaced(instance.active_states()), "seed {seed}, step {step}");
            assert_eq!(Some(instance.state()), instance.innermost_states().next());
        }
    }
}

#[test]
fn reloading_an_equal_blueprint_before_every_cycle_changes_nothing() {
    let events = EVENTS.map(Tag::new);
    for seed in 0..200 {
        let definition = random_machine("M", 3, &mut Stream::seeded(seed));
        let twins = [build(definition.clone()), build(definition.clone())];
        let (mut steady, mut moved) = (start(definition.clone()), start(definition));
        let (mut rng, mut same_rng) = (Stream::seeded(seed), Stream::seeded(seed));
        for step in 0..60 {
            assert_eq!(moved.reload(&twins[step % 2]), Reloaded::Moved);
            let expected = random_cycle(&mut steady, events, &mut rng);
            assert_eq!(random_cycle(&mut moved, events, &mut same_rng), expected, "seed {seed}, step {step}");
        }
    }
}

/// Unobserved, a machine with few positions looks its cycles up. Observed, it plays them.
#[test]
fn being_observed_changes_nothing() {
    struct Bystander;
    impl Observer for Bystander {}
    let events = EVENTS.map(Tag::new);
    let ask = |callback: Tag, rng: &mut Stream| {
        // Seldom too many, since the engine takes over for a while after those.
        let most = if callback == "many" || rng.random_bool(0.02) { 5usize } else { 1 };
        (0..rng.random_range(..=most)).map(|_| pick(&events, rng)).collect::<Vec<_>>()
    };
    for seed in 0..1200 {
        let rng = &mut Stream::seeded(seed);
        let mut alone = start(match seed % 4 {
            0 => random_machine_of(&[Kind::Classic], "M", 4, rng),
            1 => random_machine_of(&[Kind::Concurrent { max: 3 }], "M", 2, rng),
            2 => random_machine("M", 2, rng),
            _ => random_machine("M", 3, rng),
        });
        let mut watched = alone.clone();
        for step in 0..100 {
            let dt = Duration::from_nanos(pick(&[0, 1, 617_000, 1_233_999, 125_000_000], rng));
            let mut same_rng = *rng;
            let expected = watched.observed(&mut Bystander).update(dt, |callback| ask(callback, &mut same_rng));
            assert_eq!(alone.update(dt, |callback| ask(callback, rng)), expected, "seed {seed}, step {step}");
            assert!(alone.active_ids().eq(watched.active_ids()) && *rng == same_rng, "seed {seed}, step {step}");
            if step % 10 == 0 {
                let save = |instance| serde_json::to_string(instance).unwrap();
                assert_eq!(save(&alone), save(&watched), "seed {seed}, step {step}");
                alone = alone.clone();
            }
        }
    }
}

#[test]
fn update_never_allocates() {
    let events = EVENTS.map(Tag::new);
    for seed in 0..300 {
        let rng = &mut Stream::seeded(seed);
        let original = start(random_machine("M", 3, rng));
        for mut instance in [original.clone(), original] {
            let counts =
                allocation_counter::measure(|| (0..60).for_each(|_| _ = random_cycle(&mut instance, events, rng)));
            assert_eq!(counts.count_total, 0, "seed {seed}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused_with_a_place_or_else_runs() {
    const SCRAPS: [&[u8]; 14] = [
        b"",
        b"<",
        b">",
        b"/",
        b"&",
        b"\"",
        b"0",
        b"-",
        b"\xff",
        b"\0",
        b"\xc3\xa9",
        b"<!--",
        b"<State>",
        b"<S_Fsm>m.xml</S_Fsm>",
    ];
    let (mut loaded, mut refused) = (0, 0);
    for seed in 0..2000 {
        let rng = &mut Stream::seeded(seed);
        let mut bytes = fs::read(format!("examples/machines/starters/{}.xml", pick(&SAMPLES, rng))).unwrap();
        for _ in 0..rng.random_range(1..4) {
            let [cut, copy] = [(); 2].map(|()| {
                let start = rng.random_range(..bytes.len());
                start..bytes.len().min(start + pick(&[0, 1, 1, 5, 60], rng))
            });
            let scrap = if rng.random() { pick(&SCRAPS, rng).to_vec() } else { bytes[copy].to_vec() };
            bytes.splice(cut, scrap);
        }
        match load_bytes(bytes) {
            Ok(blueprint) => {
                loaded += 1;
                assert_eq!(Blueprint::parse(&blueprint.to_xml()).unwrap(), blueprint, "seed {seed}");
                let mut instance = Instance::seeded(&blueprint, seed);
                blueprint.events().into_iter().for_each(|event| _ = instance.update(DT, |_| Some(event)).unwrap());
            }
            Err(error) => {
                refused += 1;
                assert!(error.problems().iter().any(|problem| problem.is_error), "seed {seed}");
                assert!(error.problems().iter().all(|problem| problem.place.line_and_column().is_some()), "{error}");
            }
        }
    }
    assert!(loaded > 100 && refused > 100, "{loaded} loaded, {refused} refused");
}
