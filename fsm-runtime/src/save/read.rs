//! Loading a compiled machine. Entries may come in any order, so nothing is checked until all are read.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::fmt;

use fsm_model::chart::Id;
use fsm_model::layout::{BUSY_WORD, flag};
use serde::Deserializer;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};

use super::LoadError;
use super::error::impossible;
use super::format::{Progress, check_version};
use super::names::{Names, constants};
use super::parts::{self, Part, Path};
use super::restore::restore;
use crate::engine::{Compiled, Held, Post};
use crate::live::Stored;
use crate::live::facts::{Fact, Image, Status};

/// A machine with `#[derive(Deserialize)]` above it.
#[diagnostic::on_unimplemented(
    message = "the machine `{Self}` cannot be loaded",
    label = "this machine does not derive `Deserialize`",
    note = "write `#[derive(Deserialize)]` above it, and above each machine that it runs"
)]
pub trait Load: Compiled {
    /// Reads one part of the sub-machine that `hosts` lead to, from the value of an entry.
    #[doc(hidden)]
    fn read<'de, A: MapAccess<'de>>(&mut self, hosts: &[Id], part: Part, map: &mut A) -> Result<(), A::Error>;
}

/// Loads a machine as `Deserialize` does, but gives the cause of a failure as a value.
///
/// Some formats, postcard among them, drop the message of an error that passes through them.
///
/// # Errors
/// If the save is damaged, or does not fit the machine.
pub fn load<'de, M: Load, D: Deserializer<'de>>(deserializer: D) -> Result<M, LoadError> {
    let (mut machine, mut cause) = (M::default(), None);
    match deserializer.deserialize_map(Reader { machine: &mut machine, cause: &mut cause }) {
        Ok(()) => Ok(machine),
        Err(error) => Err(cause.unwrap_or_else(|| LoadError::Unreadable(error.to_string()))),
    }
}

/// `Deserialize::deserialize`.
pub fn deserialize<'de, M: Load, D: Deserializer<'de>>(deserializer: D) -> Result<M, D::Error> {
    let mut machine = M::default();
    deserializer.deserialize_map(Reader { machine: &mut machine, cause: &mut None })?;
    Ok(machine)
}

struct Reader<'a, M> {
    machine: &'a mut M,
    cause: &'a mut Option<LoadError>,
}

impl<'de, M: Load> Visitor<'de> for Reader<'_, M> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a saved machine")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        read(self.machine, &mut map, self.cause)
    }
}

/// A machine that is being read from `A`, without its type.
trait Target<'de, A: MapAccess<'de>> {
    fn stored(&mut self) -> &mut dyn Stored;
    fn read(&mut self, hosts: &[Id], part: Part, map: &mut A) -> Result<(), A::Error>;
    /// See [`share_held`].
    fn share_held(&mut self, claims: &[u16]) -> bool;
}

impl<'de, A: MapAccess<'de>, M: Load> Target<'de, A> for M {
    fn stored(&mut self) -> &mut dyn Stored {
        self
    }

    fn read(&mut self, hosts: &[Id], part: Part, map: &mut A) -> Result<(), A::Error> {
        Load::read(self, hosts, part, map)
    }

    fn share_held(&mut self, claims: &[u16]) -> bool {
        share_held(self.parts_mut().2.mail().held, claims)
    }
}

/// Counts the holders of each event that was read, and drops those with none. False if a claim is on no such event.
fn share_held<E>(held: &mut [Held<E>], claims: &[u16]) -> bool {
    let is_met = claims.iter().all(|&claim| held.get(usize::from(claim)).is_some_and(|held| held.holders > 0));
    for (index, held) in held.iter_mut().enumerate() {
        held.holders = claims.iter().filter(|&&claim| usize::from(claim) == index).count() as u16;
        held.event.take_if(|_| held.holders == 0);
    }
    is_met
}

enum Failure<E> {
    Format(E),
    Save(LoadError),
}

impl<E> From<LoadError> for Failure<E> {
    fn from(cause: LoadError) -> Self {
        Self::Save(cause)
    }
}

/// Compiled once for each format, not for each machine.
fn read<'de, A: MapAccess<'de>>(
    target: &mut dyn Target<'de, A>,
    map: &mut A,
    cause: &mut Option<LoadError>,
) -> Result<(), A::Error> {
    let mut key = String::new();
    read_entries(target, map, &mut key).map_err(|failure| match failure {
        Failure::Save(fault) => A::Error::custom(cause.insert(fault)),
        Failure::Format(error) => {
            *cause = (!key.is_empty()).then(|| LoadError::Unreadable(format!("in `{key}`: {error}")));
            error
        }
    })
}

/// Leaves in `key` that of an entry whose value it could not read.
fn read_entries<'de, A: MapAccess<'de>>(
    target: &mut dyn Target<'de, A>,
    map: &mut A,
    key: &mut String,
) -> Result<(), Failure<A::Error>> {
    let (mut contents, mut keys) = (Contents::default(), BTreeSet::new());
    while let Some(next) = map.next_key().map_err(Failure::Format)? {
        *key = next;
        if keys.contains(key) {
            impossible!("it has `{key}` twice");
        } else if key == "version" {
            check_version(map.next_value().map_err(Failure::Format)?)?;
        } else if key.rsplit('/').next() == Some("progress") {
            contents.progress.insert(key.clone(), map.next_value().map_err(Failure::Format)?);
        } else if let Some((hosts, part)) = parts::find(target.stored(), key)? {
            target.read(&hosts, part, map).map_err(Failure::Format)?;
            contents.parts.push((key.clone(), hosts, part));
        } else if map.next_value::<IgnoredAny>().is_err() {
            // A gone state is the likelier cause, and the better one to name.
            if let Err(gone @ LoadError::StateGone(_)) = contents.restore(target.stored(), &Path::default(), true) {
                return Err(gone.into());
            }
            impossible!("the machine has no place for `{key}`, which cannot be skipped");
        }
        keys.insert(core::mem::take(key));
    }
    if let Some(key) = ["version", "progress"].into_iter().find(|&key| !keys.contains(key)) {
        return Err(LoadError::Unreadable(format!("it has no `{key}`")).into());
    }
    contents.restore(target.stored(), &Path::default(), true)?;
    if !target.share_held(&contents.claims) {
        impossible!("a request waits with an event that `held` lacks, or that the machine has no room for");
    }
    Ok(())
}

#[derive(Default)]
struct Contents {
    progress: BTreeMap<String, Progress>,
    /// The parts that have been read into the machine.
    parts: Vec<(String, Vec<Id>, Part)>,
    /// The held event of each request that waits with one.
    claims: Vec<u16>,
    /// Whether the outermost machine had started.
    has_started: bool,
}

impl Contents {
    /// Restores a machine and its sub-machines, and says whether its entered states are only those to resume.
    fn restore(&mut self, machine: &mut dyn Stored, path: &Path, is_present: bool) -> Result<bool, LoadError> {
        let (names, layout) = (Names::of(machine), constants(machine).1);
        let key = path.progress_key();
        let progress = self.progress.remove(&key);
        let status = progress.as_ref().map_or(Status::New, |progress| progress.status);
        self.has_started |= status != Status::New;
        let fits = match status {
            Status::New => true,
            Status::Running | Status::Interrupted => is_present,
            Status::Stopped => path.hosts.is_empty(),
            Status::Resumable => !is_present,
        };
        if !fits {
            impossible!("the status in `{key}` cannot be {status:?}");
        }
        if let Some(progress) = &progress {
            restore(machine, layout, &names, progress, self.has_started).map_err(|fault| match fault {
                LoadError::StateGone(state) => LoadError::StateGone(format!("{}{state}", path.prefix)),
                other => other,
            })?;
        }
        for host in layout.nodes.iter().filter(|node| node.has(flag::SUB)) {
            let (is_present, mut result) = (is_present && Image::of(machine).is_entered(host), Ok(false));
            machine.lend_guest(host.id, &mut |guest| {
                result = self.restore(guest, &path.join(host.id, &names), is_present);
                result == Ok(true)
            });
            result?;
        }
        self.check_lost_guests(machine, path)?;
        self.check_parts(machine, path, is_present)?;
        let image = Image::of(machine);
        let is_running = matches!(status, Status::Running | Status::Interrupted);
        if is_running && image.is_guarded() && (status == Status::Interrupted || !image.is_whole()) {
            *machine.cells_mut().word(BUSY_WORD) = 1;
        }
        Ok(status == Status::Resumable)
    }

    /// Checks that no sub-machine ran in a state that now has none.
    fn check_lost_guests(&self, machine: &dyn Stored, path: &Path) -> Result<(), LoadError> {
        let running = self.progress.iter().filter(|it| matches!(it.1.status, Status::Running | Status::Interrupted));
        let mut hosts = running.filter_map(|(key, _)| key.strip_prefix(&path.prefix)?.strip_suffix("/progress"));
        match hosts.find(|host| Names::of(machine).find(host).is_some()) {
            Some(host) => impossible!("a sub-machine was running in `{}{host}`, which now has none", path.prefix),
            None => Ok(()),
        }
    }

    /// Checks that the parts read are those that the entered states hold, and notes their claims.
    fn check_parts(&mut self, machine: &mut dyn Stored, path: &Path, is_present: bool) -> Result<(), LoadError> {
        let image = Image::of(machine);
        let mut needed = Vec::new();
        if is_present {
            needed = parts::parts(&image, &Names::of(machine), path);
            let claim = |(_, fact)| if let Fact::Wait { event, .. } = fact { event } else { None };
            self.claims.extend(image.all_facts().filter_map(claim));
        }
        if let Some((key, _)) = needed.iter().find(|(key, _)| self.parts.iter().all(|read| read.0 != *key)) {
            impossible!("it lacks `{key}`");
        }
        let is_needed = |key: &String| needed.iter().any(|needed| needed.0 == *key);
        let is_taken = |place| needed.iter().any(|it| matches!(it.1, Part::Args(_, Some(taken)) if taken == place));
        for (key, _, part) in self.parts.iter().filter(|(key, hosts, _)| *hosts == path.hosts && !is_needed(key)) {
            match *part {
                // Their line is gone.
                Part::Args(_, Some(place)) if !is_taken(place) => machine.cells_mut().drop_parked(place),
                Part::Args(_, None) | Part::Queue | Part::Held => {}
                Part::Args(..) | Part::Data(_) => impossible!("`{key}` belongs to nothing that is entered"),
            }
        }
        Ok(())
    }
}
