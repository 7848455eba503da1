//! The calls of every generated machine, for code that is generic over machines.

use core::fmt::{self, Debug, Display};
use core::hash::Hash;
use core::str::FromStr;
use core::time::Duration;

use fsm_model::chart::{Chart, Id, ROOT};
use fsm_model::diagram::Diagram;
use fsm_model::layout::{ROOT_CURSOR, flag};
use rand::Rng;

use crate::engine::call::{self, layout, view};
use crate::engine::{Compiled, Handlers, Memory, Unobserved};
use crate::live::{Stored, facts::Image};
use crate::observe::Observer;
use crate::stream::Origin;
use crate::{Error, Outcome, Stream};

/// The event type of a machine that has no events. It has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NoEvent {}

/// The generated enum of a machine's states.
pub trait StateEnum: Copy + Ord + Hash + Debug + Display + FromStr<Err = UnknownState> + Send + Sync + 'static {
    /// Every state, in declaration order.
    const ALL: &'static [Self];

    /// The position in [`StateEnum::ALL`].
    fn index(self) -> usize;

    /// The name, as written.
    fn name(self) -> &'static str;

    /// The state that contains this one, unless that is the machine itself.
    fn parent(self) -> Option<Self>;

    /// The id in the machine's chart.
    #[inline(always)]
    fn id(self) -> Id {
        self.index() as Id + 1
    }

    /// The state with this id in the machine's chart; `None` for the root.
    #[inline(always)]
    fn from_id(id: Id) -> Option<Self> {
        Self::ALL.get(usize::from(id).wrapping_sub(1)).copied()
    }
}

/// The error of parsing a name that is none of a machine's states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownState {
    machine: &'static str,
}

impl Display for UnknownState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` has no state of that name", self.machine)
    }
}

impl core::error::Error for UnknownState {}

#[doc(hidden)]
pub fn parse_state<S: StateEnum>(name: &str, machine: &'static str) -> Result<S, UnknownState> {
    S::ALL.iter().copied().find(|state| state.name() == name).ok_or(UnknownState { machine })
}

/// What can be asked of any machine without its context. Its types are `M::State` and `M::Event`.
pub trait Machine: Compiled {
    /// States, kinds and edges, for tools.
    const CHART: Chart<'static> = *Self::NAMES;

    /// A machine with a chosen random stream.
    fn seeded(seed: u64) -> Self {
        let mut machine = Self::default();
        machine.reseed(seed);
        machine
    }

    /// A machine seeded from `rng`.
    fn from_rng<R: Rng + ?Sized>(rng: &mut R) -> Self {
        Self::seeded(rng.next_u64())
    }

    /// Switches to the random stream of `seed`.
    fn reseed(&mut self, seed: u64) {
        self.set_stream(Stream::seeded(seed));
    }

    /// Switches to `stream`, and gives each sub-machine a stream made from it.
    fn set_stream(&mut self, mut stream: Stream) {
        let (cells, data, _) = self.parts_mut();
        Self::seed_subs(data, &mut stream);
        cells.streams_mut().fill(stream);
    }

    /// Whether the machine uses chance, and draws from a stream whose seed was chosen, or that it was saved with
    /// after it had started. A crowd leaves such a stream alone.
    fn is_seeded(&self) -> bool {
        let (cells, data, _) = self.parts();
        cells.streams().iter().any(|stream| stream.origin != Origin::Arbitrary) || Self::has_seeded_sub(data)
    }

    /// The innermost active state; the first declared if there are several.
    /// While the machine is not running, the one that it would start in, or is likeliest to.
    #[inline]
    fn state(&self) -> Self::State {
        let index = usize::from(self.parts().0.words()[ROOT_CURSOR]).wrapping_sub(2);
        if index < const { Self::State::ALL.len() }.min(64) && const { leaves::<Self>() } >> index & 1 != 0 {
            return Self::State::ALL[index];
        }
        if const { Self::USES & flag::SPLIT == 0 && Self::State::ALL.len() <= 64 } {
            rarely(|| innermost(self))
        } else {
            innermost(self)
        }
    }

    /// Whether `state` is active. The ancestors of an active state are.
    #[inline]
    fn is_in(&self, state: Self::State) -> bool {
        view(self).is_in(state.id())
    }

    /// The active states, in declaration order.
    fn active_states(&self) -> impl Iterator<Item = Self::State> {
        view(self).active_states().filter_map(Self::State::from_id)
    }

    /// The absolute membership of `state`: the product of the degrees down to it. 1 or 0 outside fuzzy regions.
    fn degree(&self, state: Self::State) -> f32 {
        view(self).degree(self.parts().0.degrees(), state.id())
    }

    /// The suspended states of each active stack, bottom first.
    fn stack(&self) -> impl Iterator<Item = Self::State> {
        view(self).suspended().filter_map(Self::State::from_id)
    }

    /// The credits that `state` holds in its concurrent region.
    fn credits(&self, state: Self::State) -> u32 {
        view(self).credits_of(state.id())
    }

    /// The sub-machine of type `S`, while it runs in an active state.
    fn sub<S: 'static>(&self) -> Option<&S>
    where
        Self: 'static,
    {
        // One that a panic kept from starting would answer from its last run.
        let runs = |&id: &Id| Self::guest(id, self.parts().1).is_some_and(|guest| guest.is_running());
        let mut hosts = view(self).active_states().filter(runs);
        hosts.find_map(|id| Self::sub_machine(id, self.parts().1)?.downcast_ref())
    }

    /// Whether the machine has started and not been stopped.
    #[inline]
    fn is_running(&self) -> bool {
        view(self).is_running()
    }

    /// Whether a top-level `final` state is active. A done machine ignores ticks and events.
    #[inline]
    fn is_done(&self) -> bool {
        self.is_running() && view(self).is_done(layout::<Self>().node(ROOT))
    }

    /// The machine's picture, with its active states highlighted.
    fn diagram(&self) -> Diagram<'static> {
        Self::CHART.diagram().highlight(view(self).active_states())
    }

    /// The machine, making calls that `observer` is told about.
    fn observed<'a>(&'a mut self, observer: &'a mut dyn Observer) -> Observed<'a, Self> {
        Observed { machine: self, observer }
    }
}

impl<M: Compiled> Machine for M {}

/// Gives a machine that joins a crowd a stream of its own, unless it was seeded or has just been loaded.
#[doc(hidden)]
pub fn give_own_stream<M: Compiled>(machine: &mut M, stream: Stream) {
    if !machine.is_seeded() {
        machine.set_stream(stream);
    }
    forget_loading(machine);
}

/// Makes a loaded machine's streams as they were before the save, so that its clones get their own.
pub(crate) fn forget_loading<M: Compiled>(machine: &mut M) {
    fn forget(machine: &mut dyn Stored) -> bool {
        if let Some(stream) = Image::of(machine).stream() {
            machine.cells_mut().set_stream(stream);
        }
        for state in 0..machine.layout().nodes.len() as Id {
            machine.lend_guest(state, &mut forget);
        }
        false
    }
    if M::IS_LOADABLE && machine.is_seeded() {
        forget(machine);
    }
}

#[inline(always)]
fn innermost<M: Compiled>(machine: &M) -> M::State {
    M::State::ALL[usize::from(view(machine).innermost(machine.parts().0.degrees())) - 1]
}

#[cold]
#[inline(never)]
fn rarely<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// A bit for each of the first 64 states that has no children. It spares `state()` a look at the tables.
const fn leaves<M: Compiled>() -> u64 {
    let (nodes, mut id, mut leaves) = (layout::<M>().nodes, 1, 0);
    while id < nodes.len() && id <= 64 {
        leaves |= ((nodes[id].end as usize == id + 1) as u64) << (id - 1);
        id += 1;
    }
    leaves
}

/// A machine whose calls an [`Observer`] is told about.
pub struct Observed<'a, M> {
    machine: &'a mut M,
    observer: &'a mut dyn Observer,
}

/// The calls that run a machine. `C` is the tuple of its parameters, such as `(&mut Npc, &World)`.
pub trait Drive<C>: Machine + Handlers<C> {
    /// One tick, `dt` after the last.
    #[inline]
    fn process(&mut self, dt: Duration, context: C) -> Result<(), Error> {
        call::process(self, dt, context, &mut Unobserved)
    }

    /// One event.
    #[inline]
    fn send(&mut self, event: Self::Event, context: C) -> Result<Outcome, Error> {
        call::send(self, event, context, &mut Unobserved)
    }

    /// A transition forced from outside, at once.
    #[inline(always)]
    fn set_state(&mut self, state: Self::State, context: C) -> Result<(), Error> {
        call::set_state(self, state, context, &mut Unobserved)
    }

    /// Enters the initial states, unless the machine is running.
    #[inline(always)]
    fn start(&mut self, context: C) -> Result<(), Error> {
        call::start(self, context, &mut Unobserved)
    }

    /// Exits all states, forgets history and starts.
    #[inline(always)]
    fn reset(&mut self, context: C) -> Result<(), Error> {
        call::reset(self, context, &mut Unobserved)
    }

    /// Exits all states. The machine then ignores input until `start` or `reset`.
    #[inline(always)]
    fn stop(&mut self, context: C) {
        call::stop(self, context, &mut Unobserved);
    }
}

impl<M: Compiled + Handlers<C>, C> Drive<C> for M {}

impl<M: Compiled> Observed<'_, M> {
    /// See [`Drive::process`].
    pub fn process<C>(&mut self, dt: Duration, context: C) -> Result<(), Error>
    where
        M: Handlers<C>,
    {
        call::process(self.machine, dt, context, self.observer)
    }

    /// See [`Drive::send`].
    pub fn send<C>(&mut self, event: M::Event, context: C) -> Result<Outcome, Error>
    where
        M: Handlers<C>,
    {
        call::send(self.machine, event, context, self.observer)
    }

    /// See [`Drive::set_state`].
    pub fn set_state<C>(&mut self, state: M::State, context: C) -> Result<(), Error>
    where
        M: Handlers<C>,
    {
        call::set_state(self.machine, state, context, self.observer)
    }

    /// See [`Drive::start`].
    pub fn start<C>(&mut self, context: C) -> Result<(), Error>
    where
        M: Handlers<C>,
    {
        call::start(self.machine, context, self.observer)
    }

    /// See [`Drive::reset`].
    pub fn reset<C>(&mut self, context: C) -> Result<(), Error>
    where
        M: Handlers<C>,
    {
        call::reset(self.machine, context, self.observer)
    }

    /// See [`Drive::stop`].
    pub fn stop<C>(&mut self, context: C)
    where
        M: Handlers<C>,
    {
        call::stop(self.machine, context, self.observer);
    }
}

/// Writes a machine for `Debug`: its active states, then the `data` that is in use.
#[doc(hidden)]
pub fn debug_machine<M: Compiled>(
    machine: &M,
    data: &[Option<&dyn Debug>],
    formatter: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let mut fields = formatter.debug_struct(M::NAMES.name());
    fields.field("active", &fmt::from_fn(|formatter| formatter.debug_list().entries(machine.active_states()).finish()));
    if data.iter().any(Option::is_some) {
        fields.field("data", &fmt::from_fn(|formatter| formatter.debug_list().entries(data.iter().flatten()).finish()));
    }
    fields.finish()
}
