//! Machines from data: loaded from XML or built in code while the game runs.
//!
//! Such a machine holds no code. A [`Blueprint`] is loaded once and shared, and each agent has an
//! [`Instance`] of it, which asks the game for events and answers with actions.
//!
//! ```
//! use std::time::Duration;
//! use fsm_runtime::data::{Blueprint, Definition, Kind, StateDef, Tag, TransitionDef};
//!
//! let door = Definition::new("Door", Kind::Classic, "Senses")
//!     .state(StateDef::new("SHUT").initial())
//!     .state(StateDef::new("OPEN").in_action("CREAK"))
//!     .transition(TransitionDef::new("SHUT", "OPEN").on("PUSH"));
//! let mut door = Blueprint::build(door)?.instance();
//!
//! let push = Tag::new("PUSH");
//! assert_eq!(door.update(Duration::from_millis(16), |_callback| Some(push))?, ["CREAK"]);
//! assert_eq!(door.state(), "OPEN");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blueprint;
#[doc(hidden)]
pub mod compiled;
mod cycle;
mod instance;
mod model;
mod name;
mod progress;
mod registry;
#[cfg(feature = "serde")]
mod saved;
mod shortcuts;
mod tables;
mod watched;

pub use blueprint::Blueprint;
pub use cycle::TooManyEvents;
pub use fsm_model::definition::{Definition, Kind, StateDef, TransitionDef};
pub use fsm_model::xml::{Files, LoadError, Place, Problem};
pub use instance::{Instance, ObservedInstance};
pub use name::{Name, Tag, Tags, UnknownName, Vocabulary};
pub use progress::{Misfit, Reloaded};
pub use registry::{Changes, Registry};
#[cfg(feature = "serde")]
pub use saved::SavedInstance;
