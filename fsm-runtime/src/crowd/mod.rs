//! Many machines of one type, ticked together.

mod agent;
mod calls;
mod keys;
#[cfg(feature = "serde")]
mod load;
mod roster;
#[cfg(feature = "serde")]
mod save;
mod sleep;
mod sweep;
#[cfg(feature = "rayon")]
mod threads;
mod turn;

use alloc::vec::Vec;
use core::fmt;

pub use self::agent::Agent;
pub use self::calls::ObservedCrowd;
use self::keys::Keys;
pub use self::roster::AgentId;
use self::roster::Roster;
use self::sleep::Sleep;
pub use self::turn::{Delivery, Faults, Ran, Tick};
use crate::by_state::{BLOCK, key};
use crate::machine::give_own_stream;
use crate::stream::Origin;
use crate::{Error, Machine, Stream};

/// Owns many *agents*, each a machine `M` with data `D` of its own, behind stable ids.
///
/// It ticks them grouped by state, and passes by those that only wait for a timer or an event. Each agent does
/// just what it would do alone. The order of agents within a call changes with their states, and is deterministic.
///
/// ```
/// # use core::time::Duration;
/// use fsm_runtime::{Crowd, state_machine};
///
/// state_machine! {
///     machine Miner(carried: &mut u32, store: &mut u32) {
///         State Dig { OnUpdate { *carried += 1; } transition Rest if *carried >= 3; }
///         State Rest { OnEnter { *store += core::mem::take(carried); } transition Dig after 10s; }
///     }
/// }
///
/// let mut miners = Crowd::new();
/// let first = miners.insert(Miner::new(), 0);
/// miners.insert(Miner::new(), 2);
///
/// let mut store = 0;
/// miners.process(Duration::from_millis(16), |turn, carried| turn.run((carried, &mut store)))?;
/// assert_eq!((store, miners.count(MinerState::Rest)), (3, 1));
/// assert_eq!(miners.get(first).unwrap().state(), MinerState::Dig);
/// # Ok::<(), fsm_runtime::crowd::Faults>(())
/// ```
#[derive(Clone)]
pub struct Crowd<M, D = ()> {
    machines: Vec<M>,
    data: Vec<D>,
    roster: Roster,
    sleep: Sleep,
    /// For each block.
    keys: Vec<Keys>,
    /// Whether handlers are running, or one has panicked, so that keys may be out of date.
    is_unfiled: bool,
    /// What the streams of new agents are made from.
    seeds: Stream,
    /// How long the last `par_process` would have taken on one thread.
    #[cfg(feature = "rayon")]
    work: Option<core::time::Duration>,
}

impl<M: Machine, D> Crowd<M, D> {
    /// An empty crowd, whose agents draw other random numbers than those of any other.
    pub fn new() -> Self {
        Self::with_seeds(Stream::unique())
    }

    /// An empty crowd whose agents' random streams depend only on `seed` and the order in which they are inserted.
    pub fn seeded(seed: u64) -> Self {
        // An agent that is copied into the crowd again gets a new stream, unless it was seeded itself.
        Self::with_seeds(Stream { origin: Origin::Arbitrary, ..Stream::seeded(seed) })
    }

    fn with_seeds(seeds: Stream) -> Self {
        Self {
            machines: Vec::new(),
            data: Vec::new(),
            roster: Roster::default(),
            sleep: Sleep::new(),
            keys: Vec::new(),
            is_unfiled: false,
            seeds,
            #[cfg(feature = "rayon")]
            work: None,
        }
    }

    /// Makes room for `more` agents, so that inserting them does not allocate.
    pub fn reserve(&mut self, more: usize) {
        self.machines.reserve(more);
        self.data.reserve(more);
        self.roster.reserve(more);
        self.sleep.reserve(self.len() + more);
        self.keys.reserve((self.len() + more).div_ceil(BLOCK) - self.keys.len());
    }

    /// Adds an agent, and gives it a random stream of its own unless `machine` was seeded.
    /// No handler runs: a new machine starts with its first tick or event.
    pub fn insert(&mut self, mut machine: M, data: D) -> AgentId {
        give_own_stream(&mut machine, self.seeds.fork());
        let id = self.roster.push();
        self.push(machine, data);
        id
    }

    fn push(&mut self, machine: M, data: D) {
        self.machines.push(machine);
        self.data.push(data);
        self.fit();
        self.file(self.len() - 1);
    }

    fn fit(&mut self) {
        self.sleep.fit(self.len());
        self.keys.resize(self.len().div_ceil(BLOCK), Keys::default());
    }

    /// Notes the state of an agent that is awake, and lets it sleep if it is idle.
    fn file(&mut self, place: usize) {
        self.keys[place / BLOCK].set::<M>(place % BLOCK, key(&self.machines[place]));
        self.sleep.settle(place, &mut self.machines[place]);
    }

    /// Takes an agent out, with its clocks up to date. No handler runs: `stop` the machine for its `OnExit`s.
    pub fn remove(&mut self, id: AgentId) -> Option<(M, D)> {
        self.roster.place(id).map(|place| self.remove_at(place))
    }

    fn remove_at(&mut self, place: usize) -> (M, D) {
        let last = self.len() - 1;
        self.sleep.wake(place, &mut self.machines[place]);
        self.sleep.wake(last, &mut self.machines[last]);
        self.roster.swap_remove(place);
        let removed = (self.machines.swap_remove(place), self.data.swap_remove(place));
        if place < last {
            self.file(place);
        }
        self.fit();
        removed
    }

    /// Removes the agents for which `keep` is false: `crowd.retain(|agent| !agent.is_done())`.
    pub fn retain(&mut self, mut keep: impl FnMut(Agent<'_, M, &mut D>) -> bool) {
        for place in (0..self.len()).rev() {
            if !keep(self.agent_mut(place)) {
                self.remove_at(place);
            }
        }
    }

    /// Removes every agent. Their ids stay unused.
    pub fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// How many agents there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.machines.len()
    }

    /// Whether there are no agents.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.machines.is_empty()
    }

    /// How many agents only wait for a timer or an event.
    pub fn sleepers(&self) -> usize {
        self.sleep.sleepers()
    }

    /// Whether the agent is in the crowd.
    #[inline]
    pub fn contains(&self, id: AgentId) -> bool {
        self.roster.place(id).is_some()
    }

    /// An agent, to read.
    #[inline]
    pub fn get(&self, id: AgentId) -> Option<Agent<'_, M, &D>> {
        self.roster.place(id).map(|place| self.agent(place))
    }

    /// An agent, to read and to change its data.
    #[inline]
    pub fn get_mut(&mut self, id: AgentId) -> Option<Agent<'_, M, &mut D>> {
        self.roster.place(id).map(|place| self.agent_mut(place))
    }

    #[inline(always)]
    fn agent(&self, place: usize) -> Agent<'_, M, &D> {
        let Self { machines, data, roster, sleep, .. } = self;
        Agent { id: roster.ids()[place], data: &data[place], machine: &machines[place], sleep, place }
    }

    #[inline(always)]
    fn agent_mut(&mut self, place: usize) -> Agent<'_, M, &mut D> {
        let Self { machines, data, roster, sleep, .. } = self;
        Agent { id: roster.ids()[place], data: &mut data[place], machine: &machines[place], sleep, place }
    }

    /// Lends an agent's machine, with its clocks up to date, for any call but a tick:
    /// `crowd.update(id, |guard, npc| guard.set_state(GuardState::Dead, npc))`.
    ///
    /// It is [`Error::UnknownAgent`] if the agent has been removed.
    pub fn update<T>(&mut self, id: AgentId, change: impl FnOnce(&mut M, &mut D) -> T) -> Result<T, Error> {
        let place = self.roster.place(id).ok_or(Error::UnknownAgent { agent: id.to_bits() })?;
        self.sleep.wake(place, &mut self.machines[place]);
        let was_unfiled = core::mem::replace(&mut self.is_unfiled, true);
        let result = change(&mut self.machines[place], &mut self.data[place]);
        self.is_unfiled = was_unfiled;
        self.file(place);
        Ok(result)
    }

    /// Every agent. They come in order of insertion until one is removed: the last then takes its place.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Agent<'_, M, &D>> {
        agents(&self.roster, &self.machines, &self.sleep, self.data.iter())
    }

    /// Like [`Crowd::iter`], to change their data.
    #[inline]
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = Agent<'_, M, &mut D>> {
        agents(&self.roster, &self.machines, &self.sleep, self.data.iter_mut())
    }

    /// All agents' data, in the order of [`Crowd::iter`].
    #[inline]
    pub fn data(&self) -> &[D] {
        &self.data
    }

    /// Like [`Crowd::data`], to change it.
    #[inline]
    pub fn data_mut(&mut self) -> &mut [D] {
        &mut self.data
    }

    /// The agents for which `state` is active. The ancestors of an active state are.
    #[inline]
    pub fn in_state(&self, state: M::State) -> impl Iterator<Item = Agent<'_, M, &D>> {
        self.iter().filter(move |agent| agent.is_in(state))
    }

    /// How many agents [`Crowd::in_state`] gives.
    pub fn count(&self, state: M::State) -> usize {
        self.machines.iter().filter(|machine| machine.is_in(state)).count()
    }
}

#[inline(always)]
fn agents<'a, M, Data>(
    roster: &'a Roster,
    machines: &'a [M],
    sleep: &'a Sleep,
    data: impl ExactSizeIterator<Item = Data>,
) -> impl ExactSizeIterator<Item = Agent<'a, M, Data>> {
    let agents = roster.ids().iter().zip(machines).zip(data).enumerate();
    agents.map(move |(place, ((&id, machine), data))| Agent { id, data, machine, sleep, place })
}

impl<M: Machine, D> Default for Crowd<M, D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: Machine, D> Extend<(M, D)> for Crowd<M, D> {
    fn extend<I: IntoIterator<Item = (M, D)>>(&mut self, agents: I) {
        let agents = agents.into_iter();
        self.reserve(agents.size_hint().0);
        agents.for_each(|(machine, data)| _ = self.insert(machine, data));
    }
}

impl<M: Machine, D> FromIterator<(M, D)> for Crowd<M, D> {
    fn from_iter<I: IntoIterator<Item = (M, D)>>(agents: I) -> Self {
        let mut crowd = Self::new();
        crowd.extend(agents);
        crowd
    }
}

impl<M: Machine, D: fmt::Debug> fmt::Debug for Crowd<M, D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter().map(|agent| (agent.id, (agent.state(), agent.data)))).finish()
    }
}
