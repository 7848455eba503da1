//! Watching a machine at work.

#[cfg(feature = "alloc")]
mod directory;
pub(crate) mod event;
#[cfg(feature = "tracing")]
mod logger;
#[cfg(feature = "alloc")]
mod oscillation;
#[cfg(feature = "alloc")]
mod recorder;
mod relay;
mod state;
#[cfg(feature = "alloc")]
mod timeline;

use core::time::Duration;

#[cfg(feature = "tracing")]
pub use self::logger::Logger;
pub(crate) use self::relay::Hosted;
pub use self::state::StateRef;
#[cfg(feature = "alloc")]
pub use self::{
    directory::SeenState,
    oscillation::{Oscillation, OscillationDetector},
    recorder::{Fact, Record, Recorder},
};
use crate::Outcome;

/// Is told what a machine does during the calls made through `machine.observed(&mut observer)`.
///
/// Each method does nothing unless it is overridden. Calls made without an observer cost nothing extra.
#[allow(unused_variables)]
pub trait Observer {
    /// What follows concerns this agent of a crowd.
    fn agent(&mut self, agent: u64) {}
    /// A tick begins, `dt` after the last. A machine that this call starts has entered its states already.
    fn tick(&mut self, dt: Duration) {}
    /// A transition begins. Its exits and entries follow.
    fn transition(&mut self, source: StateRef<'_>, target: StateRef<'_>) {}
    /// A state is entered; its `OnEnter` follows. The outermost machine's root is reported too.
    fn enter(&mut self, state: StateRef<'_>) {}
    /// A state has exited.
    fn exit(&mut self, state: StateRef<'_>) {}
    /// A state has been suspended.
    fn pause(&mut self, state: StateRef<'_>) {}
    /// A state is resumed.
    fn resume(&mut self, state: StateRef<'_>) {}
    /// An event, sent or raised, has been dealt with. `name` is that of its variant, or `?` if that cannot be known.
    fn event(&mut self, name: &str, outcome: Outcome) {}
    /// A fuzzy state now has this absolute degree: 0 once its region has exited.
    fn degree(&mut self, state: StateRef<'_>, degree: f32) {}
}
