//! Crowds, and slices taken by state.

mod by_state;
mod faults;
mod ids;
mod memory;
mod observing;
mod order;
mod same_trace;
mod saving;
mod sleep;
mod streams;
mod zoo;

use std::time::Duration;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}
