//! Tokens to a syntax tree.
//!
//! A fault that leaves the meaning clear goes to the report, and parsing goes on. Any other is returned, and the
//! caller skips to the next item.

mod attr;
mod events;
pub mod expr;
mod handler;
mod keyword;
mod line;
mod literal;
mod machine;
pub mod name;
mod pattern;
mod serde;
mod setting;
mod state;
mod typed;

pub use machine::machine;
