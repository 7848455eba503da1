//! Saving and loading, with any `serde` format.
//!
//! `#[derive(Serialize, Deserialize)]` above a machine is all that it takes. A save names its states, lines and
//! timers, so it still opens after a game update. Loading runs no handler.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//!
//! fsm_runtime::state_machine! {
//!     #[derive(Serialize, Deserialize)]
//!     machine Door() {
//!         events { Push }
//!         State Shut { transition Open on Push; }
//!         State Open { transition Shut after 5s; }
//!     }
//! }
//!
//! let mut door = Door::new();
//! door.send(DoorEvent::Push)?;
//! let loaded: Door = serde_json::from_str(&serde_json::to_string(&door)?)?;
//! assert_eq!(loaded.state(), DoorState::Open);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod by_name;
mod capture;
mod error;
mod fields;
mod format;
mod mail;
mod matching;
mod names;
mod packed;
mod parts;
mod read;
mod restore;
mod write;

#[cfg(feature = "xml")]
pub(crate) use {capture::capture, format::Progress, names::Names, restore::restore};

pub(crate) use error::agent_name;
pub(crate) use format::{SavedStream, check_version};
pub(crate) use packed::{Decoder, Encoder, Packed};

pub use error::LoadError;
pub use format::VERSION;
pub use read::{Load, load};
pub use write::Save;

/// What generated code uses. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use serde::de::{DeserializeOwned, MapAccess};
    pub use serde::ser::SerializeMap;
    pub use serde::{self, Deserialize, Deserializer, Serialize, Serializer};

    pub use super::by_name::{ByName, deserialize_name};
    pub use super::error::Failure;
    pub use super::fields::{read_fields, require, write_fields};
    pub use super::mail::{LoadMail, SaveMail};
    pub use super::parts::Part;
    pub use super::read::{Load, deserialize, leave_locals, spare_stream};
    pub use super::write::{Save, missing, serialize};
}
