//! What the tests share.

use std::path::Path;
use std::time::Duration;

use fsm_runtime::save::{self, Load, LoadError, VERSION};
use fsm_runtime::{Drive, Stream, rand::RngExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What the handlers did, and what the guards see.
#[derive(Default)]
pub struct World {
    pub log: Vec<String>,
    pub hp: u32,
}

impl World {
    pub fn say(&mut self, what: impl ToString) {
        self.log.push(what.to_string());
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Event {
    Go,
    Back,
    Hit(u32),
}

pub trait Saved: Load<Event = Event> + for<'w> Drive<(&'w mut World,)> + Serialize + DeserializeOwned {}

impl<M: Load<Event = Event> + for<'w> Drive<(&'w mut World,)> + Serialize + DeserializeOwned> Saved for M {}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

pub fn bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

pub fn from_json<M: Load>(json: &str) -> Result<M, LoadError> {
    save::load(&mut serde_json::Deserializer::from_str(json))
}

pub fn from_bytes<M: Load>(bytes: &[u8]) -> Result<M, LoadError> {
    save::load(&mut postcard::Deserializer::from_bytes(bytes))
}

/// Loaded from JSON, from JSON whose keys were sorted, and from postcard.
pub fn loaded<M: DeserializeOwned>(saved: &impl Serialize) -> [M; 3] {
    [
        serde_json::from_str(&json(saved)).unwrap(),
        serde_json::from_value(serde_json::to_value(saved).unwrap()).unwrap(),
        postcard::from_bytes(&bytes(saved)).unwrap(),
    ]
}

/// Declares machines that can be saved, and whose handlers may use `$world`.
macro_rules! editions {
    ($world:ident; $($name:ident { $($body:tt)* })*) => {
        state_machine! {$(
            #[derive(Serialize, Deserialize)]
            machine $name($world: &mut World) { events Event; $($body)* }
        )*}
    };
}

pub(crate) use editions;

/// A machine that has had these events and then a tick of 100 ms.
pub fn played<M: Saved>(events: &[Event]) -> M {
    let (mut machine, world) = (M::seeded(7), &mut World::default());
    events.iter().for_each(|&event| _ = machine.send(event, (world,)).unwrap());
    machine.process(ms(100), (world,)).unwrap();
    machine
}

/// Makes random calls, checks the machine after each, and returns all that it did.
pub fn wander<M: Saved>(machine: &mut M, seed: u64, calls: usize) -> Vec<String> {
    let (mut world, mut rng) = (World::default(), Stream::seeded(seed));
    for _ in 0..calls {
        world.hp = rng.random_range(0..100);
        let result = match rng.random_range(0..6) {
            0 => machine.send(Event::Go, (&mut world,)).map(drop),
            1 => machine.send(Event::Back, (&mut world,)).map(drop),
            2 => machine.send(Event::Hit(world.hp), (&mut world,)).map(drop),
            _ => machine.process(ms(rng.random_range(0..400)), (&mut world,)),
        };
        let active: Vec<_> = machine.active_states().map(|state| (state, machine.degree(state))).collect();
        assert!(active.iter().all(|(_, degree)| (0.0..1.001).contains(degree)), "{active:?}");
        assert_eq!(active.is_empty(), !machine.is_running());
        world.say(format!("{result:?} {active:?} {:?}", machine.stack().collect::<Vec<_>>()));
    }
    world.log
}

/// A file in each version of the format, the current one last.
/// They are never rewritten: one of the current version that is missing is made, for a new test or version.
pub fn stored(name: &str, current: &[u8]) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saving/stored");
    let path =
        |version| if version == 1 { folder.join(name) } else { folder.join(format!("version-{version}/{name}")) };
    if !path(VERSION).exists() {
        std::fs::create_dir_all(path(VERSION).parent().unwrap()).unwrap();
        std::fs::write(path(VERSION), current).unwrap();
        panic!("made {name}; read it, and run the test again")
    }
    let files: Vec<_> = (1..=VERSION).map(|version| std::fs::read(path(version)).unwrap()).collect();
    assert_eq!(String::from_utf8_lossy(current), String::from_utf8_lossy(files.last().unwrap()));
    assert_eq!(current, files.last().unwrap());
    files
}

/// The stored saves of a value, in JSON and in postcard.
pub fn stored_pair(name: &str, value: &impl Serialize) -> [Vec<Vec<u8>>; 2] {
    let (text, binary) = (serde_json::to_string_pretty(value).unwrap() + "\n", bytes(value));
    let files = [("json", text.as_bytes()), ("postcard", &binary)]
        .map(|(extension, current)| std::panic::catch_unwind(|| stored(&format!("{name}.{extension}"), current)));
    files.map(Result::unwrap)
}

/// Damages one value somewhere in a save, often with a piece of the same save.
pub fn mutate(save: &mut Value, rng: &mut Stream) {
    let mut places = Vec::new();
    list_places(save, String::new(), &mut places);
    let mut pick = || places[rng.random_range(0..places.len())].clone();
    let (place, other) = (pick(), pick());
    let piece = save.pointer(&other).unwrap().clone();
    let key = other.rsplit('/').next().unwrap().replace("~1", "/");
    let words = ["new", "running", "interrupted", "stopped", "resumable", "self", "done", "on_enter", "on_done", &key];
    let numbers = [0, 1, 2, 3, 65_535, u64::MAX];
    match (save.pointer_mut(&place).unwrap(), rng.random_range(0..4)) {
        (Value::Array(items), 0) if !items.is_empty() => drop(items.remove(rng.random_range(0..items.len()))),
        (Value::Array(items), 1) => items.reverse(),
        (Value::Array(items), 2) => items.push(piece),
        (Value::Array(items), _) => items.push(words[rng.random_range(0..words.len())].into()),
        (Value::Object(entries), 0) => entries.retain(|_, _| rng.random_range(0..3) > 0),
        (Value::Object(entries), 1 | 2) => drop(entries.insert(key, piece)),
        (value @ Value::Number(_), 0..3) => *value = numbers[rng.random_range(0..numbers.len())].into(),
        (value @ Value::String(_), 0..3) => *value = words[rng.random_range(0..words.len())].into(),
        (value, _) => *value = piece,
    }
}

fn list_places(value: &Value, place: String, places: &mut Vec<String>) {
    let mut visit = |step: String, value| list_places(value, format!("{place}/{}", step.replace('/', "~1")), places);
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| visit(index.to_string(), item)),
        Value::Object(entries) => entries.iter().for_each(|(key, item)| visit(key.clone(), item)),
        _ => {}
    }
    places.push(place);
}
