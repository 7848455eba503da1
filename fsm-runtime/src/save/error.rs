//! Why a save does not load.

use alloc::string::String;
use core::fmt;

use super::VERSION;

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
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(found) => {
                write!(formatter, "the save has format version {found}, and this program reads version {VERSION}")
            }
            Self::StateGone(state) => write!(formatter, "the save is in state `{state}`, which the machine lacks"),
            Self::Impossible(reason) => write!(formatter, "the save does not fit the machine: {reason}"),
            Self::Unreadable(reason) => write!(formatter, "the save cannot be read: {reason}"),
        }
    }
}

impl core::error::Error for LoadError {}

/// Returns [`LoadError::Impossible`].
macro_rules! impossible {
    ($($reason:tt)*) => {
        return Err($crate::save::LoadError::Impossible(alloc::format!($($reason)*)).into())
    };
}

pub(super) use impossible;
