//! `state_machine!` works wherever it is written, whatever is named around it, and causes no warning.
#![deny(warnings)]

mod contexts;
mod handlers;
mod lifetimes;
mod macros;
mod names;
mod places;
mod shadowing;
pub mod strict;
mod traits;

use fsm_runtime as runtime;

const TICK: std::time::Duration = std::time::Duration::from_millis(100);

#[test]
fn the_machine_that_uses_every_construct_runs() {
    assert_eq!(strict::play(), Ok(strict::EverythingState::Dead));
}
