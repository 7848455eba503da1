//! State machines for games, written with [`state_machine!`] and checked when they compile.
//!
//! ```
//! use std::time::Duration;
//! use fsm_runtime::state_machine;
//!
//! struct Npc { enemy_dist: f32 }
//!
//! state_machine! {
//!     machine Guard(npc: &mut Npc) {
//!         events { Noise(f32), Die }
//!         transition Dead on Die;
//!
//!         State Idle { transition Chase on Noise(volume) if *volume > 0.5; }
//!         State Chase {
//!             OnUpdate { npc.enemy_dist -= 10.0 * fsm.dt().as_secs_f32(); }
//!             transition Idle after 5s;
//!         }
//!         State Dead { final; }
//!     }
//! }
//!
//! let (mut guard, mut npc) = (Guard::new(), Npc { enemy_dist: 80.0 });
//! guard.send(GuardEvent::Noise(0.8), &mut npc)?;
//! guard.process(Duration::from_secs(1), &mut npc)?;
//! assert_eq!((guard.state(), npc.enemy_dist), (GuardState::Chase, 70.0));
//! # Ok::<(), fsm_runtime::Error>(())
//! ```
//!
//! States nest, and the children of each may be finite, fuzzy, a stack, concurrent or parallel. Chance, latency,
//! history and sub-machines work in all of them. A machine is a plain value: it never allocates, borrows the game
//! only during a call, and takes its time from `dt` alone. Without its default features the crate is `no_std`.
//!
//! | To | See |
//! |---|---|
//! | write a machine | [`state_machine!`] |
//! | write code for any machine | [`Machine`], [`Drive`], [`StateEnum`] |
//! | compute the factors of a fuzzy region | [`fuzzy`] |
//! | record or log what a machine does | [`observe`] |
//! | draw a machine, or read its structure | [`Diagram`], [`chart`] |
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
#[cfg(feature = "bevy")]
#[doc(hidden)]
pub mod entities;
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

/// Declares state machines. `machine Door` makes the struct `Door` and the enums `DoorState` and `DoorEvent`.
///
/// ```
/// # use std::time::Duration;
/// fsm_runtime::state_machine! {
///     pub machine Door(creaks: &mut u32) {
///         events { Push { force: f32 } }
///         State Shut { transition Open on Push { force } if *force > 1.0 do { *creaks += 1; }; }
///         State Open { transition Shut after 2s; }
///     }
/// }
///
/// let (mut door, mut creaks) = (Door::new(), 0);
/// door.send(DoorEvent::Push { force: 3.0 }, &mut creaks)?;
/// assert_eq!((door.state(), creaks), (DoorState::Open, 1));
/// door.process(Duration::from_secs(2), &mut creaks)?;
/// assert_eq!(door.state(), DoorState::Shut);
/// # Ok::<(), fsm_runtime::Error>(())
/// ```
///
/// # Syntax
///
/// ```text
/// #[fsm(max_transitions = N, queue = N, crate = path)]       each is optional
/// pub machine Name<T>(context: &mut Type, …) where … {
///     events { Variant, … }   or   events path::To::Enum;
///     BODY
/// }
///
/// BODY, in any order:
///     State Name { BODY }     State Name(param: Type) { BODY }     let local: Type = EXPR;
///         for older saves: #[fsm(was = "Old")] on a state; #[serde(default, skip, alias = "old")] on its data
///     OnEnter { … }   OnUpdate { … }   OnExit { … }   OnEvery(TIME) { … }
///     OnEvent(PATTERN [if EXPR]) { … }   OnBefore(PATTERN [if EXPR]) { … }   defer PATTERN;
///     transition TARGET [TRIGGER] [chance P] [if EXPR] [by EXPR] [do { … }];
///     initial;   final;   history;   history deep;   latency TIME;   machine Other(args);
///     parallel;
///     fuzzy [every TIME];     whose children have OnMember { … } and `by` lines
///     stack;                  whose children have priority N;  OnPause { … }  OnResume { … }
///     concurrent [max N];     whose children have credits N;
///
/// TARGET    State | State(args) | stay | push State | pop | clear State
///           | choose { TARGET: weight, … } | best { TARGET: score, … }
/// TRIGGER   on PATTERN | after TIME | every TIME | when EXPR | on enter | on done | none: each tick
/// TIME      2s | 1.5s | 400ms | (a Duration)
/// P         25% | (an f32 from 0 to 1)
/// ```
///
/// The first state is the initial one, and the first line that matches wins. Parameters and locals of a state are
/// `&mut` in its code and in that of its descendants; the fields of an event are `&`.
///
/// # Inside handlers
///
/// | Call | Does |
/// |---|---|
/// | `fsm.set_state(S)`, `fsm.push(S)`, `fsm.pop()` | Asks for a transition, taken when the handler returns |
/// | `fsm.set_state(Sibling, factor)` | In `OnMember`, moves membership |
/// | `fsm.raise(Event)` | Queues an event, handled before the call returns |
/// | `fsm.dt()`, `fsm.time_in_state()` | The length of this tick; the time since the state was entered |
/// | `fsm.is_in(S)`, `fsm.degree()`, `fsm.is_active()` | Whether `S` is active; the same of this fuzzy state |
/// | `fsm.source()`, `fsm.target()` | In `OnEnter` and `OnExit`, the other end of the transition |
/// | `fsm.rng()` | The machine's [`Stream`] |
///
/// # Calls
///
/// A machine has `new()`, the calls of [`Drive`] with its context as plain arguments, and the queries of
/// [`Machine`]; no trait needs importing. The repository's `docs/language.md` is the full reference.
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

    pub use crate::by_state::{Progress, for_each_machine};
    pub use crate::engine::*;
    pub use crate::machine::{debug_machine, give_own_stream, parse_state};
    pub use crate::observe::event::MaybeDebug;
    pub use crate::{
        Diagram, Error, Machine, NoEvent, Observed, Observer, Outcome, StateEnum, Stream, UnknownState, rand::Rng,
    };

    #[cfg(feature = "bevy")]
    pub use crate::entities;
    #[cfg(feature = "serde")]
    pub use crate::save::__private as save;

    /// Comparing and hashing.
    pub mod live {
        pub use crate::live::{Guest, Labels, Live, Work, entered, lend};
    }

    /// A type that can be handed to one handler after another. `How` keeps the two impls from overlapping.
    #[diagnostic::on_unimplemented(
        message = "a machine's context must be a reference or `Copy`, and `{Self}` is neither",
        label = "take `&mut {Self}` or `&{Self}` instead",
        note = "each call lends the context to several handlers in turn, so a type parameter by value needs the bound `Copy`"
    )]
    pub trait Context<How> {
        /// Does nothing but require the trait.
        fn check(&self) {}
    }

    #[diagnostic::do_not_recommend]
    impl<T: Copy> Context<()> for T {}

    #[diagnostic::do_not_recommend]
    impl<T: ?Sized> Context<&()> for &mut T {}

    /// Makes a statement of a call.
    #[inline(always)]
    pub fn discard(_: bool) {}

    /// Runs a block that may `return`.
    #[inline(always)]
    pub fn block(block: impl FnOnce()) {
        block();
    }
}
