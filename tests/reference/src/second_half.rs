//! The checks of `first_half`, on the other half of the machines.

#[macro_use]
mod machines;

mod checks;
mod compiled;
mod interpreter;
mod probe;
mod regressions;
mod script;
mod spec;
mod subject;
mod token;
