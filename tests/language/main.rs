//! What the language promises, pinned by the exact order of handlers.
#![recursion_limit = "512"]

#[macro_use]
mod trace;

mod calls;
mod chains;
mod chance;
mod concurrent;
mod data;
mod deadlines;
mod events;
mod finals;
mod frame_rates;
mod fuzzy;
mod history;
mod latency;
mod parallel;
mod queue;
mod sizes;
mod stack;
mod steering;
mod sub_machines;
mod thesis;
mod time;
mod transitions;
mod triggers;
