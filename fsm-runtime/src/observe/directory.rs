//! What the observers that remember have in common: a number for each state, and a clock for each agent.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::time::Duration;

use fsm_model::chart::{Id, ROOT};

use super::StateRef;

/// A state that an observer has been told about. It displays as its [`path`](Self::path).
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenState {
    /// The name of the machine that declares it.
    pub machine: String,
    /// Its name.
    pub name: String,
    /// Its name, after those of the states whose sub-machines it is in: `Fight/Swing`.
    pub path: String,
    /// Tells it from every other state that the observer has seen.
    pub(super) number: usize,
    /// Its parent.
    pub(super) region: Address,
    /// What runs beside other things, and the name of that.
    pub(super) lane: (Address, String),
}

impl core::fmt::Display for SeenState {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(&self.path)
    }
}

/// A place within one agent: the number of the host, and an id in the chart that it runs.
pub(super) type Address = (Option<usize>, Id);

/// Keeps one copy of each state's names.
#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    /// Different machines, or a blueprint before and after a reload, have different states at one address.
    states: BTreeMap<Address, Vec<Arc<SeenState>>>,
    count: usize,
}

impl Directory {
    pub fn find(&mut self, state: StateRef<'_>) -> Arc<SeenState> {
        let host = state.host.map(|&host| self.find(host));
        let scope = host.as_ref().map(|host| host.number);
        let known = self.states.entry((scope, state.id)).or_default();
        if let Some(seen) = known.iter().find(|seen| seen.name == state.name && seen.machine == state.machine) {
            return seen.clone();
        }
        let lane = match host {
            Some(host) if state.lane == ROOT => host.lane.clone(),
            _ => ((scope, state.lane), StateRef { name: state.lane_name, ..state }.to_string()),
        };
        let (machine, name, path) = (state.machine.into(), state.name.into(), state.to_string());
        let seen = Arc::new(SeenState { machine, name, path, number: self.count, region: (scope, state.parent), lane });
        self.count += 1;
        known.push(seen.clone());
        seen
    }
}

/// The agent that reports are about, and the sum of each agent's `dt`s.
#[derive(Clone, Debug, Default)]
pub(super) struct Clocks {
    pub agent: Option<u64>,
    pub times: BTreeMap<Option<u64>, Duration>,
}

impl Clocks {
    pub fn now(&self) -> Duration {
        self.times.get(&self.agent).copied().unwrap_or_default()
    }

    pub fn advance(&mut self, dt: Duration) {
        let time = self.times.entry(self.agent).or_default();
        *time = time.saturating_add(dt);
    }
}
