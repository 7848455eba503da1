//! An observer that keeps what it is told.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::time::Duration;

use super::directory::{Clocks, Directory, SeenState};
use super::{Observer, StateRef, timeline};
use crate::Outcome;

/// Keeps what machines do, for a test to compare or a timeline to show.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    records: Vec<Record>,
    /// How many records `take_log` has handed out.
    taken: usize,
    /// The last degree recorded, by agent and state number.
    degrees: BTreeMap<(Option<u64>, usize), f32>,
    directory: Directory,
    clocks: Clocks,
}

/// One thing that a machine did. It displays as `enter Idle`, or as `agent 7: enter Idle`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The agent last named by [`Observer::agent`].
    pub agent: Option<u64>,
    /// The sum of that agent's `dt`s so far.
    pub time: Duration,
    /// What it did.
    pub fact: Fact,
}

/// What a [`Record`] says.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fact {
    /// A transition from one state to another began: `Idle -> Chase`.
    Transition(Arc<SeenState>, Arc<SeenState>),
    /// `enter Idle`.
    Enter(Arc<SeenState>),
    /// `exit Idle`.
    Exit(Arc<SeenState>),
    /// `pause Idle`.
    Pause(Arc<SeenState>),
    /// `resume Idle`.
    Resume(Arc<SeenState>),
    /// An event was dealt with: `event Noise: Transitioned`.
    Event(String, Outcome),
    /// A degree changed: `degree Calm: 0.25`.
    Degree(Arc<SeenState>, f32),
}

impl Recorder {
    /// A recorder with no records.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every record, oldest first.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The records since the last such call, as text. They stay on the timeline.
    pub fn take_log(&mut self) -> Vec<String> {
        let first = core::mem::replace(&mut self.taken, self.records.len());
        self.records[first..].iter().map(ToString::to_string).collect()
    }

    /// Drops the records. The clocks run on.
    pub fn clear(&mut self) {
        self.records.clear();
        self.degrees.clear();
        self.taken = 0;
    }

    /// The records as Chrome trace JSON, which Perfetto shows as a timeline.
    pub fn chrome_trace(&self) -> impl Display {
        fmt::from_fn(|formatter| timeline::write(&self.records, &self.clocks, formatter))
    }

    fn record(&mut self, fact: Fact) {
        self.records.push(Record { agent: self.clocks.agent, time: self.clocks.now(), fact });
    }

    fn record_state(&mut self, fact: fn(Arc<SeenState>) -> Fact, state: StateRef<'_>) {
        let state = self.directory.find(state);
        self.record(fact(state));
    }
}

impl Observer for Recorder {
    fn agent(&mut self, agent: u64) {
        self.clocks.agent = Some(agent);
    }

    fn tick(&mut self, dt: Duration) {
        self.clocks.advance(dt);
    }

    fn transition(&mut self, source: StateRef<'_>, target: StateRef<'_>) {
        let fact = Fact::Transition(self.directory.find(source), self.directory.find(target));
        self.record(fact);
    }

    fn enter(&mut self, state: StateRef<'_>) {
        self.record_state(Fact::Enter, state);
    }

    fn exit(&mut self, state: StateRef<'_>) {
        self.record_state(Fact::Exit, state);
    }

    fn pause(&mut self, state: StateRef<'_>) {
        self.record_state(Fact::Pause, state);
    }

    fn resume(&mut self, state: StateRef<'_>) {
        self.record_state(Fact::Resume, state);
    }

    fn event(&mut self, name: &str, outcome: Outcome) {
        self.record(Fact::Event(name.into(), outcome));
    }

    fn degree(&mut self, state: StateRef<'_>, degree: f32) {
        let state = self.directory.find(state);
        if self.degrees.insert((self.clocks.agent, state.number), degree) != Some(degree) {
            self.record(Fact::Degree(state, degree));
        }
    }
}

impl Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.agent {
            Some(agent) => write!(formatter, "agent {agent}: {}", self.fact),
            None => self.fact.fmt(formatter),
        }
    }
}

impl Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transition(source, target) => write!(formatter, "{source} -> {target}"),
            Self::Enter(state) => write!(formatter, "enter {state}"),
            Self::Exit(state) => write!(formatter, "exit {state}"),
            Self::Pause(state) => write!(formatter, "pause {state}"),
            Self::Resume(state) => write!(formatter, "resume {state}"),
            Self::Event(name, outcome) => write!(formatter, "event {name}: {outcome:?}"),
            Self::Degree(state, degree) => write!(formatter, "degree {state}: {degree}"),
        }
    }
}
