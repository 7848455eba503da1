//! Loading a compiled machine. Entries may come in any order, so nothing is checked until all are read.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::fmt;

use fsm_model::chart::Id;
use fsm_model::layout::{BUSY_WORD, flag};
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};

use super::LoadError;
use super::error::{Failure, impossible};
use super::fields::read_fields;
use super::format::{Progress, check_version};
use super::names::{Names, constants};
use super::parts::{self, Part, Path};
use super::restore::restore;
use crate::Stream;
use crate::engine::{Compiled, Held, Memory, Post};
use crate::live::Stored;
use crate::live::facts::{Fact, Image, Status};

/// A machine with `#[derive(Deserialize)]` above it.
#[diagnostic::on_unimplemented(
    message = "the machine `{Self}` cannot be loaded",
    label = "this machine does not derive `Deserialize`",
    note = "write `#[derive(Deserialize)]` above it, and above each machine that it runs"
)]
pub trait Load: Compiled {
    /// A machine to load into. Unlike `new()`, this leaves the streams of later machines as they would have been.
    #[doc(hidden)]
    fn blank() -> Self;

    /// Reads one part of the sub-machine that `hosts` lead to, from the value of an entry if the save has one.
    #[doc(hidden)]
    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        hosts: &[Id],
        part: Part,
        map: Option<&mut A>,
    ) -> Result<(), Failure<A::Error>>;
}

/// Loads a machine as `Deserialize` does, but gives the cause of a failure as a value.
///
/// Some formats, postcard among them, drop the message of an error that passes through them.
///
/// # Errors
/// If the save is damaged, or does not fit the machine.
pub fn load<'de, M: Load, D: Deserializer<'de>>(deserializer: D) -> Result<M, LoadError> {
    let (mut machine, mut cause) = (M::blank(), None);
    match deserializer.deserialize_map(Reader { machine: &mut machine, cause: &mut cause }) {
        Ok(()) => Ok(machine),
        Err(error) => Err(cause.unwrap_or_else(|| LoadError::Unreadable(error.to_string()))),
    }
}

/// `Deserialize::deserialize`.
pub fn deserialize<'de, M: Load, D: Deserializer<'de>>(deserializer: D) -> Result<M, D::Error> {
    let mut machine = M::blank();
    deserializer.deserialize_map(Reader { machine: &mut machine, cause: &mut None })?;
    Ok(machine)
}

/// The stream of a machine whose save has none.
pub fn spare_stream() -> Stream {
    Stream::spare()
}

/// Has the next call compute the locals that a save lacks.
pub fn leave_locals<M: Compiled>(cells: &mut M::Cells) {
    if let Some(load_cells) = M::LOAD_CELLS {
        cells.words_mut()[load_cells.word] = 1;
    }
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
    fn read(&mut self, hosts: &[Id], part: Part, map: Option<&mut A>) -> Result<(), Failure<A::Error>>;
    /// See [`share_held`].
    fn share_held(&mut self, claims: &[u16]) -> bool;
}

impl<'de, A: MapAccess<'de>, M: Load> Target<'de, A> for M {
    fn stored(&mut self) -> &mut dyn Stored {
        self
    }

    fn read(&mut self, hosts: &[Id], part: Part, map: Option<&mut A>) -> Result<(), Failure<A::Error>> {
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
        Failure::Value(reason) => {
            A::Error::custom(cause.insert(LoadError::Impossible(format!("in `{key}`, {reason}"))))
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
            let progress = map.next_value().map_err(Failure::Format)?;
            contents.progress.insert(current_key(target.stored(), key), progress);
        } else if let Some((hosts, part)) = parts::find(target.stored(), key)? {
            target.read(&hosts, part, Some(map))?;
            contents.parts.push((key.clone(), hosts, part));
        } else if read_fields::<(), _>(&[], Some(map)).is_err() {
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
    for (lacking, hosts, part) in &contents.lacking {
        key.clone_from(lacking);
        target.read(hosts, *part, None)?;
    }
    mark_unfinished(target.stored());
    if !target.share_held(&contents.claims) {
        impossible!("a request waits with an event that `held` lacks, or that the machine has no room for");
    }
    Ok(())
}

/// A key whose hosts may have been renamed, as it would be written now.
fn current_key(machine: &dyn Stored, key: &str) -> String {
    let Some((step, rest)) = key.split_once('/') else { return key.into() };
    let names = Names::of(machine);
    let Some(host) = names.find(step) else { return key.into() };
    let rest = machine.guest(host).map_or_else(|| rest.into(), |guest| current_key(guest.machine, rest));
    format!("{}/{rest}", names.state(host))
}

/// Makes the next call finish what an update has left, in a machine and its sub-machines.
fn mark_unfinished(machine: &mut dyn Stored) -> bool {
    for host in constants(machine).1.nodes.iter().filter(|node| node.has(flag::SUB)) {
        machine.lend_guest(host.id, &mut mark_unfinished);
    }
    let image = Image::of(machine);
    if image.is_guarded() && image.status() == Status::Interrupted {
        *machine.cells_mut().word(BUSY_WORD) = 1;
    }
    false
}

#[derive(Default)]
struct Contents {
    progress: BTreeMap<String, Progress>,
    /// The parts that have been read into the machine.
    parts: Vec<(String, Vec<Id>, Part)>,
    /// Those that it needs and the save lacks.
    lacking: Vec<(String, Vec<Id>, Part)>,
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
        if status == Status::Interrupted && Image::of(machine).is_guarded() {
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

    /// Compares the parts read with those that the entered states hold, and notes their claims.
    fn check_parts(&mut self, machine: &mut dyn Stored, path: &Path, is_present: bool) -> Result<(), LoadError> {
        let image = Image::of(machine);
        let mut needed = Vec::new();
        if is_present {
            needed = parts::parts(&image, &Names::of(machine), path);
            let claim = |(_, fact)| if let Fact::Wait { event, .. } = fact { event } else { None };
            self.claims.extend(image.all_facts().filter_map(claim));
        }
        let read = self.parts.iter().filter(|(_, hosts, _)| *hosts == path.hosts);
        let lacking = needed.iter().filter(|(_, part)| read.clone().all(|read| read.2 != *part));
        self.lacking.extend(lacking.map(|(key, part)| (key.clone(), path.hosts.clone(), *part)));
        let is_taken = |place| needed.iter().any(|it| matches!(it.1, Part::Args(_, Some(taken)) if taken == place));
        for (key, _, part) in read.filter(|read| needed.iter().all(|needed| needed.1 != read.2)) {
            match *part {
                // Their line is gone.
                Part::Args(_, Some(place)) if !is_taken(place) => machine.cells_mut().drop_parked(place),
                Part::Args(_, None) | Part::Events | Part::Queue | Part::Held => {}
                Part::Args(..) | Part::Data(_) => impossible!("`{key}` belongs to nothing that is entered"),
            }
        }
        Ok(())
    }
}
