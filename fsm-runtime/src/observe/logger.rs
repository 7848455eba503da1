//! An observer that writes to `tracing`.

use tracing::{debug, info, trace};

use super::{Observer, StateRef};
use crate::Outcome;

/// Logs to [`tracing`] under the target `fsm`: transitions at `INFO`; entries, exits and events at `DEBUG`;
/// degrees at `TRACE`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Logger {
    agent: Option<u64>,
}

impl Logger {
    /// A logger that names no agent until it is told of one.
    pub const fn new() -> Self {
        Self { agent: None }
    }

    fn log(&self, what: &str, state: StateRef<'_>) {
        debug!(target: "fsm", agent = self.agent, machine = state.machine, %state, "{what}");
    }
}

impl Observer for Logger {
    fn agent(&mut self, agent: u64) {
        self.agent = Some(agent);
    }

    fn transition(&mut self, source: StateRef<'_>, target: StateRef<'_>) {
        info!(target: "fsm", agent = self.agent, machine = target.machine, from = %source, to = %target, "transition");
    }

    fn enter(&mut self, state: StateRef<'_>) {
        self.log("enter", state);
    }

    fn exit(&mut self, state: StateRef<'_>) {
        self.log("exit", state);
    }

    fn pause(&mut self, state: StateRef<'_>) {
        self.log("pause", state);
    }

    fn resume(&mut self, state: StateRef<'_>) {
        self.log("resume", state);
    }

    fn event(&mut self, name: &str, outcome: Outcome) {
        debug!(target: "fsm", agent = self.agent, event = name, ?outcome, "event");
    }

    fn degree(&mut self, state: StateRef<'_>, degree: f32) {
        trace!(target: "fsm", agent = self.agent, machine = state.machine, %state, degree, "degree");
    }
}
