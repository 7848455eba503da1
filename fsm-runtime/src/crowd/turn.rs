//! One agent's part in a call on its crowd, and what can go wrong in it.

use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::AgentId;
use crate::engine::{Unobserved, Watch, call};
use crate::{Drive, Error, Machine, Outcome};

/// A call on one agent that lacks only its context. Give it that with `run`.
///
/// `Input` is a [`Tick`] or a [`Delivery`].
pub struct Turn<'a, M, Input, O: ?Sized = Unobserved> {
    pub(super) machine: &'a mut M,
    pub(super) id: &'a AgentId,
    pub(super) input: Input,
    pub(super) observer: &'a mut O,
}

/// Marks a [`Turn`] that ticks.
pub struct Tick(pub(super) Duration);

/// Marks a [`Turn`] that sends an event.
pub struct Delivery<E>(pub(super) E);

/// Shows that a [`Turn`] was run. Return it to the crowd.
#[must_use = "return this from the closure"]
pub struct Ran<T = ()>(pub(super) Result<T, Error>);

impl<M: Machine, Input, O: Watch + ?Sized> Turn<'_, M, Input, O> {
    /// Whose turn it is.
    #[inline(always)]
    pub fn id(&self) -> AgentId {
        *self.id
    }

    /// The agent's machine, before the call.
    #[inline(always)]
    pub fn machine(&self) -> &M {
        self.machine
    }

    #[inline(always)]
    fn announce(&mut self) {
        if O::IS_ACTIVE
            && let Some(observer) = self.observer.observer()
        {
            observer.agent(self.id.to_bits());
        }
    }
}

impl<M: Machine, O: Watch + ?Sized> Turn<'_, M, Tick, O> {
    /// Ticks the agent. `context` is the tuple of the machine's parameters, such as `(npc, &world)` or `(npc,)`.
    #[inline(always)]
    pub fn run<C>(mut self, context: C) -> Ran
    where
        M: Drive<C>,
    {
        self.announce();
        Ran(call::process(self.machine, self.input.0, context, self.observer))
    }
}

impl<M: Machine<Event = E>, E, O: Watch + ?Sized> Turn<'_, M, Delivery<E>, O> {
    /// Sends the agent the event. `context` is the tuple of the machine's parameters.
    #[inline(always)]
    pub fn run<C>(mut self, context: C) -> Ran<Outcome>
    where
        M: Drive<C>,
    {
        self.announce();
        Ran(call::send(self.machine, self.input.0, context, self.observer))
    }
}

/// The errors of the agents that had one in a call on a crowd, in order of id. All other agents had their turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Faults(Vec<(AgentId, Error)>);

impl Faults {
    pub(super) fn result(mut faults: Vec<(AgentId, Error)>) -> Result<(), Self> {
        faults.sort_unstable_by_key(|fault| fault.0);
        if faults.is_empty() { Ok(()) } else { Err(Self(faults)) }
    }
}

impl core::ops::Deref for Faults {
    type Target = [(AgentId, Error)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl IntoIterator for Faults {
    type Item = (AgentId, Error);
    type IntoIter = alloc::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, error) = &self[0];
        write!(formatter, "agent {id}: {error}")?;
        if self.len() > 1 { write!(formatter, " (the first of {} agents with an error)", self.len()) } else { Ok(()) }
    }
}

impl core::error::Error for Faults {}
