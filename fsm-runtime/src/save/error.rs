//! Why a save does not load.

use alloc::{boxed::Box, format, string::String, string::ToString};
use core::fmt;

use super::{VERSION, packed};
use crate::AgentId;

/// Why a save does not load.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// It is in this version of the format, which this library cannot read.
    Version(u32),
    /// The machine no longer has this state, which was active or suspended.
    StateGone(String),
    /// The machine cannot be as the save says, for this reason.
    Impossible(String),
    /// It is cut short or malformed, or a value has the wrong type. The text is the format's own.
    Unreadable(String),
    /// One agent of a crowd does not load.
    Agent {
        /// How many agents come before it in the save.
        place: usize,
        /// Its id, unless the fault came before that was read.
        id: Option<AgentId>,
        /// Why it does not.
        cause: Box<LoadError>,
    },
}

pub(crate) fn agent_name(place: usize, id: Option<AgentId>) -> String {
    id.map_or_else(|| format!("the agent at place {place} of the list"), |id| format!("agent {id}"))
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(found) => {
                write!(formatter, "the save has format version {found}, and this program reads 1 to {VERSION}")
            }
            Self::StateGone(state) => write!(formatter, "the save is in state `{state}`, which the machine lacks"),
            Self::Impossible(reason) => write!(formatter, "the save does not fit the machine: {reason}"),
            Self::Unreadable(reason) => write!(formatter, "the save cannot be read: {reason}"),
            Self::Agent { place, id, cause } => write!(formatter, "{}: {cause}", agent_name(*place, *id)),
        }
    }
}

impl core::error::Error for LoadError {}

/// A fault on its way out of a format, whose error type is `E`.
pub enum Failure<E> {
    /// The format found it.
    Format(E),
    /// The value of an entry does not fit, for this reason.
    Value(String),
    /// The entries do not fit together, or do not fit the machine.
    Save(LoadError),
}

impl<E> From<LoadError> for Failure<E> {
    fn from(cause: LoadError) -> Self {
        Self::Save(cause)
    }
}

impl<E> From<packed::Error> for Failure<E> {
    fn from(error: packed::Error) -> Self {
        Self::Value(error.to_string())
    }
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(error) => error.fmt(formatter),
            Self::Value(reason) => reason.fmt(formatter),
            Self::Save(cause) => cause.fmt(formatter),
        }
    }
}

/// Returns [`LoadError::Impossible`].
macro_rules! impossible {
    ($($reason:tt)*) => {
        return Err($crate::save::LoadError::Impossible(alloc::format!($($reason)*)).into())
    };
}

pub(super) use impossible;
