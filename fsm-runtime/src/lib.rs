//! State machines for games.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod by_state;
#[cfg(feature = "alloc")]
pub mod crowd;
#[cfg(feature = "xml")]
pub mod data;
mod engine;
mod error;
pub mod fuzzy;
mod live;
mod machine;
pub mod observe;
#[cfg(feature = "serde")]
pub mod save;
mod stream;

pub use by_state::for_each_by_state;
#[cfg(feature = "alloc")]
pub use crowd::{AgentId, Crowd};
#[cfg(feature = "xml")]
pub use data::{Blueprint, Instance, Registry};
pub use error::{Error, Outcome, Trail};
pub use fsm_model::chart;
pub use fsm_model::diagram::Diagram;
pub use fuzzy::fuzzy_eval;
pub use machine::{Drive, Machine, NoEvent, Observed, StateEnum, UnknownState};
pub use observe::Observer;
pub use rand;
pub use stream::Stream;

/// Declares state machines.
#[macro_export]
macro_rules! state_machine {
    // Passing `$crate` lets the generated code find this crate under any name.
    ($($machines:tt)*) => {
        $crate::__private::state_machine! { $crate; $($machines)* }
    };
}

/// What generated code uses. Not public API.
#[doc(hidden)]
pub mod __private {
    // Users may have shadowed any of these names.
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{bool, f32, str, u16, u32, u64, usize};
    pub use core::result::Result;
    pub use core::time::Duration;

    pub use fsm_macros::state_machine;
    pub use fsm_model::{chart, layout};

    pub use crate::engine::*;
    pub use crate::machine::{debug_machine, parse_state};
    pub use crate::{
        Diagram, Error, Machine, NoEvent, Observed, Observer, Outcome, StateEnum, Stream, UnknownState, rand::Rng,
    };

    #[cfg(feature = "serde")]
    pub use crate::save::__private as save;

    /// Comparing and hashing.
    pub mod live {
        pub use crate::live::{Guest, Live, Work, entered, lend};
    }

    /// Makes a statement of a call.
    #[inline(always)]
    pub fn discard(_: bool) {}

    /// Runs a block that may `return`.
    #[inline(always)]
    pub fn block(block: impl FnOnce()) {
        block();
    }
}
