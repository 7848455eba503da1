//! The `state_machine!` language: tokens in, checked machines out.

pub mod resolved;
