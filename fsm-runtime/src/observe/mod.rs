//! Watching a machine at work.

use core::time::Duration;

use fsm_model::chart::{Chart, Id, ROOT, Region};

use crate::Outcome;

/// Is told what a machine does during the calls made through `machine.observed(&mut observer)`.
///
/// Each method does nothing unless it is overridden. Calls made without an observer cost nothing extra.
#[allow(unused_variables)]
pub trait Observer {
    /// What follows concerns this agent of a crowd.
    fn agent(&mut self, agent: u64) {}
    /// A tick begins, `dt` after the last.
    fn tick(&mut self, dt: Duration) {}
    /// A transition begins. Its exits and entries follow.
    fn transition(&mut self, source: StateRef<'_>, target: StateRef<'_>) {}
    /// A state is entered; its `OnEnter` follows. A machine's root is reported too.
    fn enter(&mut self, state: StateRef<'_>) {}
    /// A state has exited.
    fn exit(&mut self, state: StateRef<'_>) {}
    /// A state has been suspended.
    fn pause(&mut self, state: StateRef<'_>) {}
    /// A state is resumed.
    fn resume(&mut self, state: StateRef<'_>) {}
    /// An event, sent or raised, has been dealt with.
    fn event(&mut self, name: &str, outcome: Outcome) {}
    /// A fuzzy state now has this absolute degree.
    fn degree(&mut self, state: StateRef<'_>, degree: f32) {}
}

/// A state, as an [`Observer`] sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateRef<'a> {
    /// The name of the machine that declares it.
    pub machine: &'a str,
    /// Its name.
    pub name: &'a str,
    /// Its id in that machine's chart.
    pub id: Id,
    /// The nearest child of a parallel or concurrent region that it is in, or else the machine.
    pub lane: &'a str,
}

impl<'a> StateRef<'a> {
    /// The state `id` of `chart`.
    pub fn new<Text: AsRef<str>>(chart: Chart<'a, Text>, id: Id) -> Self {
        let runs_beside_others = |&id: &Id| {
            matches!(chart.state(chart.state(id).parent).region, Region::Parallel | Region::Concurrent { .. })
        };
        let lane = chart.lineage(id).find(runs_beside_others).unwrap_or(ROOT);
        Self { machine: chart.name(), name: chart.state(id).name.as_ref(), id, lane: chart.state(lane).name.as_ref() }
    }

    /// Whether this is a machine's body, rather than one of its states.
    pub const fn is_root(self) -> bool {
        self.id == ROOT
    }
}
