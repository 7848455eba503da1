//! Checks the macro and the runtime against a plain interpreter of the language, on random machines.
//!
//! The build script prints each [`spec::Spec`] as `state_machine!` source. A test then plays a random
//! [`script::Script`] on the compiled machine and on the [`interpreter`], and compares every handler, reply and query.
//! The machines are shared between this test program and `second_half`, so that two cores compile them.
//!
//! `FSM_REFERENCE_SEEDS=17..18 cargo test -p fsm-reference` builds one machine alone; a new range tries new ones.
//!
//! To check another way of driving a machine, add a file to `checks/`: implement [`subject::Subject`] for it, list its
//! constructors with `sampled_machines!`, and compare its trace with that of the plain machine.

#[macro_use]
mod machines;

mod checks;
mod compiled;
mod coverage;
mod interpreter;
mod probe;
mod script;
mod spec;
mod subject;
mod token;
