//! Diagrams and observers.

mod crowd;
mod diagrams;
mod event_names;
mod hostile_text;
mod loaded;
mod logger;
mod oscillation;
mod recorder;
mod rustdoc;
mod timeline;

use std::time::Duration;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}
