//! Queued and held events. A machine that stores none asks nothing of their type.

use alloc::{format, vec::Vec};

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};

use super::by_name::ByName;
use super::error::Failure;
use super::fields::{read_fields, write_fields};
use super::parts::Part;
use crate::engine::{Held, Letter, Mail, Mailbox, NoMail, Post, Status};

const QUEUE_NAME: &str = "queue";
const HELD_NAME: &str = "held";
const NO_QUEUE: &str = "the save has queued events, and the machine has no queue";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedLetter<E> {
    event: E,
    status: Status,
}

/// A mailbox whose events can be saved.
pub trait SaveMail {
    /// Writes the events.
    fn write<W: SerializeMap>(&self, _part: Part, _map: &mut W) -> Result<(), W::Error> {
        super::write::missing()
    }
}

/// A mailbox whose events can be loaded.
pub trait LoadMail {
    /// Reads the events, or in version 1 one of their two lists.
    fn read<'de, A: MapAccess<'de>>(&mut self, part: Part, map: Option<&mut A>) -> Result<(), Failure<A::Error>> {
        if part == Part::Queue || read_lists::<IgnoredAny, IgnoredAny, _>(part, map)?.0.is_some() {
            return Err(Failure::Value(NO_QUEUE.into()));
        }
        Ok(())
    }
}

impl SaveMail for NoMail {}

impl LoadMail for NoMail {}

impl<E: Serialize, const QUEUE: usize, const HELD: usize> SaveMail for Mailbox<E, QUEUE, HELD> {
    fn write<W: SerializeMap>(&self, _: Part, map: &mut W) -> Result<(), W::Error> {
        write(self.contents(), map)
    }
}

impl<E: DeserializeOwned, const QUEUE: usize, const HELD: usize> LoadMail for Mailbox<E, QUEUE, HELD> {
    fn read<'de, A: MapAccess<'de>>(&mut self, part: Part, map: Option<&mut A>) -> Result<(), Failure<A::Error>> {
        read(self.mail(), part, map)
    }
}

fn write<E: Serialize, W: SerializeMap>(
    (queue, held): (&[Option<Letter<E>>], &[Held<E>]),
    map: &mut W,
) -> Result<(), W::Error> {
    let queue: Vec<_> = queue.iter().flatten().map(|it| SavedLetter { event: &it.event, status: it.status }).collect();
    let used = held.iter().rposition(|held| held.holders > 0).map_or(0, |last| last + 1);
    let held: Vec<_> = held[..used].iter().map(|held| held.event.as_ref()).collect();
    let lists = ((!queue.is_empty()).then_some(&queue), ((!held.is_empty()).then_some(&held), ()));
    write_fields(&[QUEUE_NAME, HELD_NAME], lists, map)
}

type Lists<Queue, Held> = (Option<Queue>, Option<Held>);

fn read_lists<'de, Queue: DeserializeOwned, Held: DeserializeOwned, A: MapAccess<'de>>(
    part: Part,
    map: Option<&mut A>,
) -> Result<Lists<Queue, Held>, Failure<A::Error>> {
    match (part, map) {
        (Part::Queue, Some(map)) => map.next_value().map(|queue| (Some(queue), None)).map_err(Failure::Format),
        (Part::Held, Some(map)) => map.next_value().map(|held| (None, Some(held))).map_err(Failure::Format),
        (_, map) => read_fields(&[&[QUEUE_NAME], &[HELD_NAME]], map).map(|(queue, (held, ()))| (queue, held)),
    }
}

/// Each held event that is read gets one holder, until the requests are counted.
fn read<'de, E: DeserializeOwned, A: MapAccess<'de>>(
    mail: Mail<'_, E>,
    part: Part,
    map: Option<&mut A>,
) -> Result<(), Failure<A::Error>> {
    let (letters, held) = read_lists::<Vec<SavedLetter<ByName<E>>>, Vec<Option<ByName<E>>>, _>(part, map)?;
    for (place, event) in mail.held.iter_mut().zip(held.unwrap_or_default()) {
        *place = Held { event: event.map(|event| event.0), holders: 1 };
    }
    let letters = letters.unwrap_or_default();
    let (count, room) = (letters.len(), mail.queue.len());
    if count > room {
        return Err(Failure::Value(format!("the save has {count} queued events, and the queue holds {room}")));
    }
    for (place, SavedLetter { event, status }) in mail.queue.iter_mut().zip(letters) {
        *place = Some(Letter { event: event.0, status });
    }
    Ok(())
}
