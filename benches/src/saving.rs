//! Saving and loading, beside serde's derive on a hand-written type with the same progress.

use std::hint::black_box;
use std::time::Duration;

use fsm_runtime::state_machine;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::guard::DT;
use crate::harness::{Contender, compare, contender};
use crate::kinds::{Key, World};
use crate::large::machines::{Leaves300ByHand, Saved300};

const COPIES: usize = 200;

state_machine! {
    #[derive(PartialEq, Serialize, Deserialize)]
    machine Sentry() {
        events { Seen(u32) }
        State Idle { transition Chase(*id) on Seen(id); }
        State Chase(target: u32) { transition Search after 1s; }
        State Search { transition Idle after 5s; transition Chase(*id) on Seen(id); }
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
enum SentryByHand {
    Idle,
    Chase { target: u32, clock: Duration },
    Search { clock: Duration },
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Json,
    Postcard,
}

impl Format {
    fn save(self, value: &impl Serialize, bytes: &mut Vec<u8>) {
        bytes.clear();
        match self {
            Self::Json => serde_json::to_writer(bytes, value).unwrap(),
            Self::Postcard => *bytes = postcard::to_extend(value, std::mem::take(bytes)).unwrap(),
        }
    }

    fn load<T: DeserializeOwned>(self, bytes: &[u8]) -> T {
        match self {
            Self::Json => serde_json::from_slice(bytes).unwrap(),
            Self::Postcard => postcard::from_bytes(bytes).unwrap(),
        }
    }
}

/// The size of a save, and a saver and a loader. Each counts the times that its result was right.
fn both<'a, T: PartialEq + Serialize + DeserializeOwned>(
    name: &'static str,
    value: &'a T,
    format: Format,
) -> (usize, Contender<'a>, Contender<'a>) {
    let mut saved = Vec::new();
    format.save(value, &mut saved);
    let (size, expected, mut bytes) = (saved.len(), saved.clone(), Vec::new());
    let save = move || {
        let is_right = |_: &usize| {
            format.save(black_box(value), &mut bytes);
            bytes == expected
        };
        (0..COPIES).filter(is_right).count() as u64
    };
    let load = move || {
        let copies: Vec<T> = (0..COPIES).map(|_| format.load(black_box(&saved))).collect();
        u64::from(black_box(copies).last() == Some(value))
    };
    (size, contender(name, save), contender(name, load))
}

fn pair<H, M>(title: &str, by_hand: &H, machine: &M)
where
    H: PartialEq + Serialize + DeserializeOwned,
    M: PartialEq + Serialize + DeserializeOwned,
{
    for format in [Format::Json, Format::Postcard] {
        let (their_size, their_save, their_load) = both("hand-written enum", by_hand, format);
        let (size, save, load) = both("fsm-runtime", machine, format);
        compare(&format!("saving {title}, {format:?}: {their_size} and {size} bytes"), COPIES, vec![their_save, save]);
        compare(&format!("loading {title}, {format:?}"), COPIES, vec![their_load, load]);
    }
}

pub fn run() {
    let mut sentry = Sentry::new();
    sentry.send(SentryEvent::Seen(7)).unwrap();
    sentry.process(DT).unwrap();
    pair("3 states", &SentryByHand::Chase { target: 7, clock: DT }, &sentry);

    let mut large = Saved300::new();
    large.send(Key::B, &mut World::default()).unwrap();
    pair("300 leaves", &Leaves300ByHand::Step10, &large);
}
