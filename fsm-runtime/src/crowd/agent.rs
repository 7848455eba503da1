//! Reading one agent of a crowd.

use super::AgentId;
use super::sleep::{self, Sleep};
use crate::{Diagram, Machine};

/// One agent of a [`Crowd`](super::Crowd). `Data` is `&D` or `&mut D`.
///
/// It answers for the machine rather than lend it, since a sleeper's clocks are behind until it is woken.
pub struct Agent<'a, M, Data> {
    /// Its id.
    pub id: AgentId,
    /// What was inserted with its machine.
    pub data: Data,
    pub(super) machine: &'a M,
    pub(super) sleep: &'a Sleep,
    pub(super) place: usize,
}

impl<'a, M: Machine, Data> Agent<'a, M, Data> {
    /// See [`Machine::state`].
    #[inline]
    pub fn state(&self) -> M::State {
        self.machine.state()
    }

    /// See [`Machine::is_in`].
    #[inline]
    pub fn is_in(&self, state: M::State) -> bool {
        self.machine.is_in(state)
    }

    /// See [`Machine::active_states`].
    pub fn active_states(&self) -> impl Iterator<Item = M::State> + use<'a, M, Data> {
        self.machine.active_states()
    }

    /// See [`Machine::degree`].
    pub fn degree(&self, state: M::State) -> f32 {
        self.machine.degree(state)
    }

    /// See [`Machine::stack`].
    pub fn stack(&self) -> impl Iterator<Item = M::State> + use<'a, M, Data> {
        self.machine.stack()
    }

    /// See [`Machine::credits`].
    pub fn credits(&self, state: M::State) -> u32 {
        self.machine.credits(state)
    }

    /// The state of the sub-machine of type `S`, while the state that runs it is active.
    pub fn sub_state<S: Machine + 'static>(&self) -> Option<S::State>
    where
        M: 'static,
    {
        self.machine.sub::<S>().map(S::state)
    }

    /// See [`Machine::is_running`].
    #[inline]
    pub fn is_running(&self) -> bool {
        self.machine.is_running()
    }

    /// See [`Machine::is_done`].
    #[inline]
    pub fn is_done(&self) -> bool {
        self.machine.is_done()
    }

    /// See [`Machine::diagram`].
    pub fn diagram(&self) -> Diagram<'static> {
        self.machine.diagram()
    }

    /// Whether ticks pass it by until a timer ends or an event comes.
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_asleep(self.place)
    }

    /// A copy of its machine, with its clocks up to date.
    pub fn to_machine(&self) -> M
    where
        M: Clone,
    {
        let mut machine = self.machine.clone();
        sleep::catch_up(&mut machine, self.sleep.missed(self.place));
        machine
    }
}
