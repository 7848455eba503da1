//! How an event is named to an observer.

use core::fmt::{self, Debug, Write};
use core::ops::Deref;

use super::Observer;
use crate::Outcome;
use crate::engine::Model;

/// The most bytes of a name that is read from `Debug`.
const MAX_NAME: usize = 128;

/// Tells `observer` what came of an event.
pub(crate) fn report_event<M: Model>(observer: &mut dyn Observer, event: &M::Event, outcome: Outcome) {
    match M::event_name(event) {
        Some(name) => observer.event(name, outcome),
        None => report_unnamed(observer, M::debug_event(event), outcome),
    }
}

fn report_unnamed(observer: &mut dyn Observer, event: Option<&dyn Debug>, outcome: Outcome) {
    let mut head = Head { bytes: [0; MAX_NAME], len: 0 };
    if let Some(event) = event {
        // The error is how `Head` stops before the fields.
        _ = write!(head, "{event:?}");
    }
    let name = str::from_utf8(&head.bytes[..head.len]).unwrap_or_default().trim();
    observer.event(if name.is_empty() { "?" } else { name }, outcome);
}

/// What `Debug` writes before a variant's fields.
struct Head {
    bytes: [u8; MAX_NAME],
    len: usize,
}

impl Write for Head {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = text.find(['(', '{', '\n']).unwrap_or(text.len());
        let end = text.floor_char_boundary(end.min(MAX_NAME - self.len));
        self.bytes[self.len..][..end].copy_from_slice(&text.as_bytes()[..end]);
        self.len += end;
        if end == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Finds out whether a type is `Debug`: if it is not, a method call passes on to its `Deref` target.
pub struct MaybeDebug<'a, E>(pub &'a E);

/// See [`MaybeDebug`].
pub struct NotDebug;

impl<'a, E: Debug> MaybeDebug<'a, E> {
    /// The value.
    pub fn __as_debug(&self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

impl NotDebug {
    /// Nothing.
    pub fn __as_debug(&self) -> Option<&'static dyn Debug> {
        None
    }
}

impl<E> Deref for MaybeDebug<'_, E> {
    type Target = NotDebug;

    fn deref(&self) -> &NotDebug {
        &NotDebug
    }
}
