//! A crate with no `std`, on edition 2021, that knows the runtime by the name of the handlers' own `fsm`.
#![no_std]

// The name by which `strict` finds it.
use fsm as runtime;

#[path = "../../hygiene/strict.rs"]
pub mod strict;

fsm::state_machine! {
    /// Names the crate and the handle in one expression.
    pub machine Lamp(brightness: &mut f32) {
        State Warming {
            OnUpdate { *brightness = fsm::fuzzy::rising(fsm.time_in_state().as_secs_f32(), 0.0, 2.0); }
        }
    }
}

#[test]
fn every_construct_runs() {
    assert_eq!(strict::play(), Ok(strict::EverythingState::Dead));
}

#[test]
fn the_crate_may_be_named_like_the_handle() {
    let mut brightness = 0.0;
    Lamp::new().process(core::time::Duration::from_secs(1), &mut brightness).unwrap();
    assert_eq!(brightness, 0.5);
}
