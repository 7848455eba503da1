//! The shape of a save.
//!
//! Formats that are not self-describing go by position, so variants may only be appended.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::LoadError;
use super::error::impossible;
use crate::Stream;
use crate::live::facts::Status;
use crate::stream::Origin;

/// The version of the format that is written. Every earlier one is read too.
pub const VERSION: u32 = 2;

pub(crate) fn check_version(version: u32) -> Result<(), LoadError> {
    if (1..=VERSION).contains(&version) { Ok(()) } else { Err(LoadError::Version(version)) }
}

/// All of one machine but its data, events and sub-machines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Progress {
    pub status: Status,
    /// The states that there is anything to say about.
    pub states: BTreeMap<String, Vec<Entry>>,
    pub stream: Option<SavedStream>,
}

/// One thing about a state. Times are in nanoseconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Entry {
    /// Those of a stack come bottom first.
    Entered(Vec<String>),
    Covering(String),
    Last(String),
    HasRun(bool),
    /// Widened, since not every reader of decimals gives back the `f32` that was written.
    Degrees(BTreeMap<String, f64>),
    /// The total tells a damaged save from one that was made when the region declared other credits.
    Credits {
        total: u32,
        held: BTreeMap<String, u16>,
    },
    Clock(u64),
    Elapsed(String, u64),
    Length(String, u64),
    Latched(String),
    Wait {
        line: String,
        elapsed: u64,
        event: Option<u16>,
    },
    Chained(String),
    OnEnter,
    OnDone,
    Done,
    /// Its entered children are a stack, of which all but the last are suspended.
    Stacked,
    /// It has `on enter` lines. Without this, they are new and have yet to be tested.
    HasOnEnter,
    /// It is done and has `on done` lines. Without this, they have yet to be tested.
    HasOnDone,
    /// A line with no progress, which must not be taken for an edit of one that has some. Since version 2.
    Line(String),
    /// Since version 2.
    Unserved(String),
    /// Since version 2.
    Untested(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedStream {
    /// In hexadecimal, since many tools round a number of 64 bits.
    state: String,
    seeded: bool,
}

impl SavedStream {
    pub fn new(stream: Stream) -> Self {
        Self { state: format!("{:016x}", u64::from_le_bytes(stream.state)), seeded: stream.origin == Origin::Chosen }
    }

    /// The stream, with the origin `unseeded` unless its seed was chosen.
    pub fn stream(&self, unseeded: Origin) -> Result<Stream, LoadError> {
        let origin = if self.seeded { Origin::Chosen } else { unseeded };
        match u64::from_str_radix(&self.state, 16) {
            Ok(state) if self.state.len() == 16 => Ok(Stream { state: state.to_le_bytes(), origin }),
            _ => impossible!("the random stream is not 16 hexadecimal digits"),
        }
    }
}
