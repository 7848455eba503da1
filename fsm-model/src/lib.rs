//! The chart of a state machine, and all that reads, checks or draws one.
//!
//! Games depend on `fsm-runtime`, which re-exports what they need from here.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "check")]
extern crate std;

pub mod chart;
#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "xml")]
pub mod definition;
#[cfg(feature = "check")]
pub mod diagnostic;
pub mod diagram;
#[cfg(feature = "alloc")]
pub mod draft;
pub mod layout;
#[cfg(feature = "syntax")]
pub mod syntax;
#[cfg(feature = "xml")]
pub mod xml;
