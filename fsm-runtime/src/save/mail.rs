//! Queued and held events. A machine that stores none asks nothing of their type.

use alloc::{format, vec::Vec};

use serde::de::{DeserializeOwned, Error, IgnoredAny, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};

use super::by_name::ByName;
use super::parts::Part;
use crate::engine::{Held, Letter, Mail, Mailbox, NoMail, Post, Status};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedLetter<E> {
    event: E,
    status: Status,
}

/// A mailbox whose events can be saved.
pub trait SaveMail {
    /// Writes the queue or the held events.
    fn write<W: SerializeMap>(&self, _part: Part, _map: &mut W) -> Result<(), W::Error> {
        super::write::missing()
    }
}

/// A mailbox whose events can be loaded.
pub trait LoadMail {
    /// Reads the queue or the held events.
    fn read<'de, A: MapAccess<'de>>(&mut self, part: Part, map: &mut A) -> Result<(), A::Error> {
        match part {
            Part::Queue => Err(A::Error::custom("the save has queued events, and the machine has no queue")),
            _ => map.next_value().map(|IgnoredAny| ()),
        }
    }
}

impl SaveMail for NoMail {}

impl LoadMail for NoMail {}

impl<E: Serialize, const QUEUE: usize, const HELD: usize> SaveMail for Mailbox<E, QUEUE, HELD> {
    fn write<W: SerializeMap>(&self, part: Part, map: &mut W) -> Result<(), W::Error> {
        write(self.contents(), part, map)
    }
}

impl<E: DeserializeOwned, const QUEUE: usize, const HELD: usize> LoadMail for Mailbox<E, QUEUE, HELD> {
    fn read<'de, A: MapAccess<'de>>(&mut self, part: Part, map: &mut A) -> Result<(), A::Error> {
        read(self.mail(), part, map)
    }
}

fn write<E: Serialize, W: SerializeMap>(
    (queue, held): (&[Option<Letter<E>>], &[Held<E>]),
    part: Part,
    map: &mut W,
) -> Result<(), W::Error> {
    if part == Part::Queue {
        let letters = queue.iter().flatten().map(|it| SavedLetter { event: ByName(&it.event), status: it.status });
        return map.serialize_value(&letters.collect::<Vec<_>>());
    }
    let used = held.iter().rposition(|held| held.holders > 0).map_or(0, |last| last + 1);
    map.serialize_value(&held[..used].iter().map(|held| held.event.as_ref().map(ByName)).collect::<Vec<_>>())
}

/// Each held event that is read gets one holder, until the requests are counted.
fn read<'de, E: DeserializeOwned, A: MapAccess<'de>>(
    mail: Mail<'_, E>,
    part: Part,
    map: &mut A,
) -> Result<(), A::Error> {
    if part == Part::Held {
        for (place, event) in mail.held.iter_mut().zip(map.next_value::<Vec<Option<ByName<E>>>>()?) {
            *place = Held { event: event.map(|event| event.0), holders: 1 };
        }
        return Ok(());
    }
    let letters: Vec<SavedLetter<ByName<E>>> = map.next_value()?;
    let (count, room) = (letters.len(), mail.queue.len());
    if count > room {
        return Err(A::Error::custom(format!("the save has {count} queued events, and the queue holds {room}")));
    }
    for (place, SavedLetter { event, status }) in mail.queue.iter_mut().zip(letters) {
        *place = Some(Letter { event: event.0, status });
    }
    Ok(())
}
