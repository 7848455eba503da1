//! What a call can answer, and what can go wrong in one.

use core::fmt;

use fsm_model::chart::{Chart, Id, ROOT};

/// What a machine did with an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It made a transition.
    Transitioned,
    /// An `OnEvent` or a `stay` consumed the event.
    Handled,
    /// A `defer` kept the event, or its transition waits out a latency.
    Deferred,
    /// No active state wanted the event, or the machine is stopped or done.
    Ignored,
}

/// A fault in a call. The machine stays usable after each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The call chained more than `max_transitions` transitions, or handled more than 1,000 raised events.
    /// The machine stays in the last state that it entered.
    FlipFlop {
        /// The states in the loop.
        states: Trail,
    },
    /// An event was raised or deferred while the queue had no room for its kind. That event is gone; the rest of the call was done.
    QueueFull {
        /// How many events of that kind the queue holds.
        capacity: usize,
    },
    /// `set_state` named a state that has parameters, or that lies inside one.
    NeedsArguments {
        /// The state with the parameters.
        state: &'static str,
    },
    /// A crowd was given the id of an agent that is not in it.
    UnknownAgent {
        /// The id, as a number.
        agent: u64,
    },
}

/// The last states that a flip-flop went through.
#[derive(Clone, Copy)]
pub struct Trail {
    chart: &'static Chart<'static>,
    /// Oldest first. The root fills the places not yet used.
    states: [Id; Self::CAPACITY],
    /// Whether it is raised events that went on, rather than chained transitions.
    is_of_events: bool,
}

impl Trail {
    pub(crate) const CAPACITY: usize = 12;

    pub(crate) const fn new(chart: &'static Chart<'static>) -> Self {
        Self { chart, states: [ROOT; Self::CAPACITY], is_of_events: false }
    }

    pub(crate) const fn of_events(chart: &'static Chart<'static>) -> Self {
        Self { is_of_events: true, ..Self::new(chart) }
    }

    #[inline]
    pub(crate) fn push(&mut self, state: Id) {
        self.states.copy_within(1.., 0);
        self.states[Self::CAPACITY - 1] = state;
    }

    pub(crate) const fn into_error(self) -> Error {
        Error::FlipFlop { states: self }
    }

    /// The machine's name.
    pub fn machine(&self) -> &'static str {
        self.chart.name()
    }

    /// The states of one turn of the loop, in order. Of a loop of twelve or more, the last twelve.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.turn().0.iter().map(|&id| self.chart.state(id).name)
    }

    /// One turn of the loop, and whether it is whole.
    fn turn(&self) -> (&[Id], bool) {
        let states = &self.states[self.states.iter().take_while(|&&id| id == ROOT).count()..];
        let repeats =
            |&period: &usize| states.iter().zip(&states[period..]).rev().take(period.max(6)).all(|(a, b)| a == b);
        match (1..states.len()).find(repeats) {
            Some(period) => (&states[states.len() - period..], true),
            None => (states, false),
        }
    }
}

impl PartialEq for Trail {
    fn eq(&self, other: &Self) -> bool {
        self.machine() == other.machine() && self.names().eq(other.names())
    }
}

impl Eq for Trail {}

impl fmt::Debug for Trail {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.names()).finish()
    }
}

impl fmt::Display for Trail {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.names().try_for_each(|name| write!(formatter, "{name} -> "))?;
        formatter.write_str(self.names().next().filter(|_| self.turn().1).unwrap_or("..."))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FlipFlop { states } if states.is_of_events => write!(
                formatter,
                "`{}` is flip-flopping: {states}; one call raised more than 1,000 events, so break the loop of `fsm.raise`",
                states.machine()
            ),
            Self::FlipFlop { states } => write!(
                formatter,
                "`{}` is flip-flopping: {states}; break the loop, or raise `max_transitions` if the chain does end",
                states.machine()
            ),
            Self::QueueFull { capacity } => {
                write!(formatter, "an event did not fit in the queue of {capacity}; make room with `#[fsm(queue = N)]`")
            }
            Self::UnknownAgent { agent } => {
                write!(formatter, "agent {agent} is not in the crowd; it may have been removed")
            }
            Self::NeedsArguments { state } => {
                write!(
                    formatter,
                    "`{state}` needs arguments, which `set_state` cannot give; send an event that leads there"
                )
            }
        }
    }
}

impl core::error::Error for Error {}
