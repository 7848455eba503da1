//! After a random update, a loaded machine goes on as the old one does, or the load fails and says where.

use std::collections::BTreeMap;
use std::time::Duration;

use fsm_runtime::save::Load;
use fsm_runtime::{Drive, Stream, rand::RngExt, state_machine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::{self, Format};
use crate::types::{Input, Value};

include!(concat!(env!("OUT_DIR"), "/cases.rs"));

const TICK: u32 = 50;

/// More ticks than any time in a machine takes.
const LONG: u32 = 20;

type Loaded = Result<Box<dyn Subject>, String>;

struct Case {
    seed: u64,
    old: fn() -> Box<dyn Subject>,
    new: fn(Format, &[u8]) -> Loaded,
    /// The states and locals of the new machine.
    ids: &'static [u32],
    /// Each `OnEvery`, with its old and its new period.
    periods: &'static [(u32, u32, u32)],
    /// A state with a local whose new type cannot hold every value.
    narrowed: Option<u32>,
}

#[derive(Clone, Default)]
pub struct World {
    hp: u32,
    now: u32,
    takes_hits: bool,
    hits: Vec<(u32, u32)>,
    /// The active states and their locals.
    shown: BTreeMap<u32, String>,
    /// The values that locals have been given to start with.
    firsts: BTreeMap<u32, String>,
    /// When each timer has fired.
    fired: BTreeMap<u32, Vec<u32>>,
}

impl World {
    fn health(&self) -> u32 {
        self.hp
    }

    fn first<T: Value>(&mut self, id: u32) -> T {
        let value = T::of(id as i32 % 100);
        self.firsts.insert(id, value.show());
        value
    }

    fn show(&mut self, id: u32, value: &impl Value) {
        self.shown.insert(id, value.show());
    }

    fn fire(&mut self, id: u32) {
        self.fired.entry(id).or_default().push(self.now);
    }
}

trait Subject {
    fn give(&mut self, input: Input, world: &mut World);
    fn pass(&mut self, ticks: u32, world: &mut World);
    fn save(&self, format: Format) -> Vec<u8>;

    fn report(&mut self, world: &mut World) -> BTreeMap<u32, String> {
        self.give(Input::Report, world);
        std::mem::take(&mut world.shown)
    }
}

impl<M: for<'w> Drive<(&'w mut World,), Event: From<Input>> + Serialize> Subject for M {
    fn give(&mut self, input: Input, world: &mut World) {
        self.send(input.into(), (world,)).unwrap();
    }

    fn pass(&mut self, ticks: u32, world: &mut World) {
        for _ in 0..ticks {
            world.now += TICK;
            self.process(Duration::from_millis(TICK.into()), (world,)).unwrap();
        }
    }

    fn save(&self, format: Format) -> Vec<u8> {
        format.save(self)
    }
}

fn start<M: Subject + Default + 'static>() -> Box<dyn Subject> {
    Box::new(M::default())
}

fn load<M: Subject + Load + DeserializeOwned + 'static>(format: Format, save: &[u8]) -> Loaded {
    Ok(Box::new(format.load_machine::<M>(save)?))
}

/// Plays up to the moment of the save. If it `waits`, a `Go` has just come.
fn play(machine: &mut dyn Subject, rng: &mut Stream, waits: bool) -> World {
    let mut world = World { hp: 100, ..World::default() };
    for _ in 0..rng.random_range(0..4) {
        machine.give(Input::Go(rng.random_range(-9..900)), &mut world);
        machine.pass(LONG, &mut world);
    }
    machine.give(Input::Go(3), &mut world);
    if !waits {
        machine.pass(rng.random_range(0..2) * LONG, &mut world);
    }
    for hp in &[100, 60, 30][..rng.random_range(1..4)] {
        world.hp = *hp;
        machine.pass(if waits { 0 } else { rng.random_range(1..4) }, &mut world);
    }
    machine.give(Input::Poke(rng.random_range(-300..300)), &mut world);
    (0..rng.random_range(0..3)).for_each(|index| machine.give(Input::Hit(5 + index, 900), &mut world));
    world
}

/// What a machine does from the save on.
struct Future {
    at_once: BTreeMap<u32, String>,
    /// What locals the first call computed.
    computed: BTreeMap<u32, String>,
    settled: BTreeMap<u32, String>,
    fired: BTreeMap<u32, Vec<u32>>,
    hits: Vec<(u32, u32)>,
}

fn go_on(machine: &mut dyn Subject, before: &World) -> Future {
    let world = &mut World { hp: before.hp, ..World::default() };
    let (at_once, computed) = (machine.report(world), world.firsts.clone());
    // Health falls only once every latency has passed.
    for hp in [world.hp, world.hp.min(60), 30] {
        world.hp = hp;
        machine.pass(LONG, world);
    }
    let (settled, fired) = (machine.report(world), world.fired.clone());
    world.takes_hits = true;
    machine.give(Input::Go(0), world);
    machine.pass(LONG, world);
    Future { at_once, computed, settled, fired, hits: world.hits.clone() }
}

impl Case {
    fn compare(&self, old: &Future, new: &Future, context: &str) {
        let kept = |shown: &BTreeMap<u32, String>| -> Vec<(u32, String)> {
            shown.clone().into_iter().filter(|(id, _)| *id < 1000 && self.ids.contains(id)).collect()
        };
        let states = |shown| kept(shown).into_iter().map(|it| it.0).collect::<Vec<_>>();
        // A local that an entry gives its first value after the load has it in the new type.
        let settled = |future: &Future| {
            let is_from_save = |it: &(u32, String)| old.at_once.contains_key(&it.0) || self.narrowed.is_none();
            kept(&future.settled).into_iter().filter(is_from_save).collect::<Vec<_>>()
        };
        assert_eq!(
            (states(&new.settled), settled(new), &new.hits),
            (states(&old.settled), settled(old), &old.hits),
            "{context}"
        );
        for (id, value) in new.at_once.iter().filter(|(id, _)| **id > 1000) {
            assert_eq!(value, new.computed.get(id).map_or("0", String::as_str), "new part {id}, {context}");
        }
        if states(&old.at_once) != states(&old.settled) {
            return;
        }
        // No request was waiting, so the same timers ran in both.
        assert_eq!(kept(&new.at_once), kept(&old.at_once), "{context}");
        assert!(new.fired.keys().eq(old.fired.keys()), "{:?} and not {:?}, {context}", new.fired, old.fired);
        for (id, times) in &new.fired {
            let Some(&(_, old_period, period)) = self.periods.iter().find(|period| period.0 == *id) else {
                assert_eq!(times.len(), 1, "line {id}, {context}");
                continue;
            };
            let elapsed = old_period - old.fired[id][0];
            assert_eq!(times[0], period.saturating_sub(elapsed).max(TICK), "period {id}, {context}");
            assert!(times.windows(2).all(|pair| pair[0] < pair[1]), "period {id} fires in a burst, {context}");
        }
    }
}

#[test]
fn a_save_goes_on_after_a_random_update_or_is_refused_with_its_cause() {
    let (mut loads, mut refusals) = (0, 0);
    for (case, script) in CASES.iter().flat_map(|case| (0..12).map(move |script| (case, script))) {
        let mut old = (case.old)();
        let world = play(&mut *old, &mut Stream::seeded(case.seed << 8 | script), script % 3 == 0);
        let saves = formats::ALL.map(|format| (format, old.save(format)));
        let expected = go_on(&mut *old, &world);
        for (format, save) in saves {
            let context = format!("seed {}, script {script}, {format:?}", case.seed);
            match (case.new)(format, &save) {
                Ok(mut new) => {
                    loads += 1;
                    // A machine that is saved again before its first call loses nothing either.
                    if script % 2 == 0 {
                        new = (case.new)(format, &new.save(format)).expect(&context);
                    }
                    case.compare(&expected, &go_on(&mut *new, &world), &context);
                }
                Err(error) => {
                    refusals += 1;
                    let state = case.narrowed.filter(|state| expected.at_once.contains_key(state));
                    assert!(state.is_some(), "{error}: {context}");
                    // A text format gives its own message, with a line and a column.
                    let is_text = matches!(format, Format::Json | Format::Ron | Format::Toml);
                    assert!(is_text || error.contains(&format!("{}`, `local", state.unwrap())), "{error}: {context}");
                }
            }
        }
    }
    println!("{loads} loads, {refusals} refusals");
    assert!(loads > refusals, "{loads} loads, {refusals} refusals");
}
