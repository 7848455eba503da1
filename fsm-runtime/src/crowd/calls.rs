//! The calls that run a crowd's machines, with an observer or without.

use core::time::Duration;

use fsm_model::layout::nanos;

use super::turn::Seat;
use super::{AgentId, Crowd, Delivery, Faults, Ran, Tick};
use crate::engine::{Unobserved, Watch};
use crate::{Error, Machine, Observer, Outcome};

impl<M: Machine, D> Crowd<M, D> {
    /// One tick for every agent, `dt` after the last.
    ///
    /// `lend` gets each [`Tick`] with the agent's data, and runs it with the machine's context:
    /// `crowd.process(dt, |turn, npc| turn.run((npc, &mut world)))`. It is not called for agents that sleep
    /// through the tick, so it is no place for other work.
    #[inline]
    pub fn process(&mut self, dt: Duration, lend: impl FnMut(Tick<'_, '_, M>, &mut D) -> Ran) -> Result<(), Faults> {
        self.sleep.begin_tick(&mut self.machines, nanos(dt));
        Faults::result(self.with_span(|span| span.tick::<true, _>(dt, &mut Unobserved, lend)))
    }

    /// One event for one agent: `crowd.send(id, event, |turn, npc| turn.run((npc, &mut world)))`.
    ///
    /// It is [`Error::UnknownAgent`] if the agent has been removed.
    pub fn send(
        &mut self,
        id: AgentId,
        event: M::Event,
        lend: impl FnOnce(Delivery<'_, M>, &mut D) -> Ran<Outcome>,
    ) -> Result<Outcome, Error> {
        self.send_watched(id, event, &mut Unobserved, lend)
    }

    /// One event for every agent, sleepers too. `lend` is as for [`Crowd::process`].
    pub fn broadcast(
        &mut self,
        event: M::Event,
        lend: impl FnMut(Delivery<'_, M>, &mut D) -> Ran<Outcome>,
    ) -> Result<(), Faults>
    where
        M::Event: Clone,
    {
        self.broadcast_watched(&event, &mut Unobserved, lend)
    }

    /// The crowd, making calls that `observer` is told about. [`Observer::agent`] says whom each report concerns.
    pub fn observed<'a>(&'a mut self, observer: &'a mut dyn Observer) -> ObservedCrowd<'a, M, D> {
        ObservedCrowd { crowd: self, observer }
    }

    fn send_watched<O: Watch + ?Sized>(
        &mut self,
        id: AgentId,
        event: M::Event,
        observer: &mut O,
        lend: impl FnOnce(Delivery<'_, M, O>, &mut D) -> Ran<Outcome>,
    ) -> Result<Outcome, Error> {
        self.update(id, |machine, data| {
            lend(Delivery { seat: Seat { machine, id: &id, dt: Duration::ZERO, observer }, event }, data).0
        })?
    }

    fn broadcast_watched<O: Watch + ?Sized>(
        &mut self,
        event: &M::Event,
        observer: &mut O,
        mut lend: impl FnMut(Delivery<'_, M, O>, &mut D) -> Ran<Outcome>,
    ) -> Result<(), Faults>
    where
        M::Event: Clone,
    {
        self.sleep.wake_all(&mut self.machines);
        Faults::result(self.with_span(|span| {
            span.sweep::<false>(0, |machine, _, id, data| {
                let seat = Seat { machine, id, dt: Duration::ZERO, observer };
                lend(Delivery { seat, event: event.clone() }, data).0.map(drop)
            })
        }))
    }
}

/// A [`Crowd`] whose calls an [`Observer`] is told about.
pub struct ObservedCrowd<'a, M, D> {
    crowd: &'a mut Crowd<M, D>,
    observer: &'a mut dyn Observer,
}

impl<'a, M: Machine, D> ObservedCrowd<'a, M, D> {
    /// See [`Crowd::process`]. The tick is reported for sleepers too, so the observer's time is right for them.
    pub fn process(
        &mut self,
        dt: Duration,
        lend: impl FnMut(Tick<'_, '_, M, dyn Observer + 'a>, &mut D) -> Ran,
    ) -> Result<(), Faults> {
        let crowd = &mut *self.crowd;
        crowd.sleep.begin_tick(&mut crowd.machines, nanos(dt));
        for sleeper in crowd.iter().filter(|agent| agent.is_asleep()) {
            self.observer.agent(sleeper.id.to_bits());
            self.observer.tick(dt);
        }
        Faults::result(crowd.with_span(|span| span.tick::<false, _>(dt, self.observer, lend)))
    }

    /// See [`Crowd::send`].
    pub fn send(
        &mut self,
        id: AgentId,
        event: M::Event,
        lend: impl FnOnce(Delivery<'_, M, dyn Observer + 'a>, &mut D) -> Ran<Outcome>,
    ) -> Result<Outcome, Error> {
        self.crowd.send_watched(id, event, self.observer, lend)
    }

    /// See [`Crowd::broadcast`].
    pub fn broadcast(
        &mut self,
        event: M::Event,
        lend: impl FnMut(Delivery<'_, M, dyn Observer + 'a>, &mut D) -> Ran<Outcome>,
    ) -> Result<(), Faults>
    where
        M::Event: Clone,
    {
        self.crowd.broadcast_watched(&event, self.observer, lend)
    }

    /// See [`Crowd::update`]. The observer is told the agent's id and lent to `change`, for `machine.observed(…)`.
    pub fn update<T>(
        &mut self,
        id: AgentId,
        change: impl FnOnce(&mut M, &mut D, &mut dyn Observer) -> T,
    ) -> Result<T, Error> {
        self.crowd.update(id, |machine, data| {
            self.observer.agent(id.to_bits());
            change(machine, data, self.observer)
        })
    }
}
