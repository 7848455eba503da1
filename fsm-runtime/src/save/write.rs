//! Saving a compiled machine.

use alloc::{string::String, vec::Vec};

use fsm_model::chart::Id;
use serde::Serializer;
use serde::ser::{Error, SerializeMap};

use super::VERSION;
use super::capture::capture;
use super::format::Progress;
use super::names::Names;
use super::parts::{Part, Path, parts};
use crate::engine::{Compiled, Post};
use crate::live::Stored;
use crate::live::facts::{Image, Status};

/// A machine with `#[derive(Serialize)]` above it.
#[diagnostic::on_unimplemented(
    message = "the machine `{Self}` cannot be saved",
    label = "this machine does not derive `Serialize`",
    note = "write `#[derive(Serialize)]` above it, and above each machine that it runs"
)]
pub trait Save: Compiled {
    /// Writes one part of the sub-machine that `hosts` lead to, as the value of an entry.
    #[doc(hidden)]
    fn write<W: SerializeMap>(&self, hosts: &[Id], part: Part, map: &mut W) -> Result<(), W::Error>;
}

/// `Serialize::serialize`.
pub fn serialize<M: Save, S: Serializer>(machine: &M, serializer: S) -> Result<S::Ok, S::Error> {
    let (queue, held) = machine.parts().2.contents();
    let has_mail = matches!(queue.first(), Some(Some(_))) || held.iter().any(|held| held.holders > 0);
    write(Contents::new(machine, has_mail), serializer, &|hosts, part, map| machine.write(hosts, part, map))
}

/// The error for a part that the machine does not hold.
pub fn missing<E: Error>() -> Result<(), E> {
    Err(E::custom("an entered state has no data"))
}

#[derive(Default)]
struct Contents {
    progress: Vec<(String, Progress)>,
    parts: Vec<(String, Vec<Id>, Part)>,
}

impl Contents {
    fn new(machine: &dyn Stored, has_mail: bool) -> Self {
        let mut contents = Self::default();
        contents.add(Image::of(machine), &Path::default());
        contents.parts.extend(has_mail.then(|| ("events".into(), Vec::new(), Part::Events)));
        contents
    }

    fn add(&mut self, image: Image<'_>, path: &Path) {
        let names = Names::of(image.machine);
        let progress = capture(&image, &names);
        let is_blank = progress.status == Status::New && progress.states.is_empty() && progress.stream.is_none();
        if path.hosts.is_empty() || !is_blank {
            self.progress.push((path.progress_key(), progress));
        }
        self.parts.extend(parts(&image, &names, path).into_iter().map(|(key, part)| (key, path.hosts.clone(), part)));
        image.guests().for_each(|(host, guest)| self.add(guest, &path.join(host, &names)));
    }
}

type WritePart<'a, W> = dyn Fn(&[Id], Part, &mut W) -> Result<(), <W as SerializeMap>::Error> + 'a;

/// Compiled once for each format, not for each machine.
fn write<S: Serializer>(
    contents: Contents,
    serializer: S,
    write_part: &WritePart<'_, S::SerializeMap>,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1 + contents.progress.len() + contents.parts.len()))?;
    map.serialize_entry("version", &VERSION)?;
    for (key, progress) in &contents.progress {
        map.serialize_entry(key, progress)?;
    }
    for (key, hosts, part) in &contents.parts {
        map.serialize_key(key)?;
        write_part(hosts, *part, &mut map)?;
    }
    map.end()
}
