//! Machines from data, through the public API.

mod compiled;
mod cycles;
mod errors;
mod forms;
mod limits;
mod nesting;
mod properties;
mod rebuild;
mod registry;
mod reload;
mod samples;
mod support;
