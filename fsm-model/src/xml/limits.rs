//! The limits on a data machine, tested before anything that grows with its size.

use alloc::{format, string::String};

use super::Place;
use super::problem::{Log, describe};
use crate::chart::{MAX_LEVELS, MAX_STATES};
use crate::check::limits as shared;
use crate::definition::Definition;

/// The largest file, in bytes.
pub const MAX_FILE_SIZE: usize = 16 << 20;
/// The longest name, in characters.
pub const MAX_NAME_LENGTH: usize = 256;
/// The most events that the transitions of a machine may list in all, once sub-machines are counted.
pub const MAX_EDGES: usize = 262_144;

pub(super) fn too_large() -> String {
    format!("the file is larger than {} MiB", MAX_FILE_SIZE >> 20)
}

pub(super) fn too_many_states() -> String {
    format!("{}, counting each use of a sub-machine", shared::too_many_states(()).message)
}

pub(super) fn too_deep() -> String {
    describe(&shared::too_deep(Place::default()))
}

/// Whether `machine` is within the limits. It stops counting at the first that is passed.
pub(super) fn check(machine: &Definition, log: &mut Log) -> bool {
    Size::default().add(machine, 1).map_err(|(place, message)| log.error(place, message)).is_ok()
}

#[derive(Default)]
struct Size {
    states: usize,
    edges: usize,
}

impl Size {
    fn add<'a>(&mut self, machine: &'a Definition, level: usize) -> Result<(), (&'a Place, String)> {
        for transition in &machine.transitions {
            self.edges += transition.events.len().max(1);
            if self.edges > MAX_EDGES {
                let message =
                    format!("transitions list more than {MAX_EDGES} events, counting each use of a sub-machine");
                return Err((&transition.origin.place, message));
            }
        }
        for state in &machine.states {
            self.states += 1;
            match state.machine() {
                _ if self.states > MAX_STATES => return Err((&state.name.place, too_many_states())),
                Some(_) if level == MAX_LEVELS => return Err((&state.name.place, too_deep())),
                Some(inner) => self.add(inner, level + 1)?,
                None => {}
            }
        }
        Ok(())
    }
}
