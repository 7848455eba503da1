//! Saves in seven formats, loaded after game updates.
//!
//! `FSM_UPDATE_SEEDS=100..160 cargo test -p fsm-updates` tries other random updates.
#![cfg(test)]

mod crowds;
mod formats;
mod random;
mod types;
mod values;
mod version_1;
