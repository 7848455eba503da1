//! What a machine supplies to the engine.

use core::time::Duration;

use fsm_model::chart::{Chart, Id};
use fsm_model::layout::{Layout, flag::Flags};

use super::nested::{Op, Report};
use super::{Fsm, Memory, Post, QueueNeeds, Room, Visit, Watch};
use crate::observe::StateRef;
use crate::{StateEnum, Stream};

/// A machine's types and tables.
pub trait Model: Sized {
    /// Every flag that its states and routes may have.
    const USES: Flags;
    /// Its tables, if they are known at compile time.
    const LAYOUT: Option<&'static Layout<'static>> = None;
    /// The chart that errors take their names from.
    const NAMES: &'static Chart<'static> = &Chart { states: &[], edges: &[] };
    /// The longest chain of transitions.
    const MAX_TRANSITIONS: u32 = u32::MAX;
    /// Whether [`Model::with_leaf`] names its states as types.
    const IS_SPECIALISED: bool = false;
    /// What it asks of the outermost machine's queue.
    const QUEUE: QueueNeeds = QueueNeeds::NONE;
    /// How many events its waiting requests may keep at once.
    const HELD: usize = 0;
    /// Whether it may have been loaded from a save that lacks some of its states.
    const IS_LOADABLE: bool = false;
    /// Where a load leaves work for the next call, if it can leave any.
    #[doc(hidden)]
    const LOAD_CELLS: Option<super::LoadCells> = None;

    /// The events that it takes.
    type Event;
    /// The engine's own progress.
    #[doc(hidden)]
    type Cells: Memory;
    /// What only its handlers touch: state data and sub-machines.
    #[doc(hidden)]
    type Data;

    /// Visits the state that a cursor holds, unless that is none or has children left to enter.
    #[doc(hidden)]
    fn with_leaf<V: Visit<Self>>(_cursor: u16, _visitor: V) -> Option<V::Out> {
        None
    }

    /// A state, for an observer.
    #[doc(hidden)]
    fn describe(_data: &Self::Data, state: Id) -> StateRef<'_> {
        StateRef::new(*Self::NAMES, state)
    }

    /// An event's name, for an observer. Of a shared enum, only the variants that the machine or a sub-machine names are known.
    #[doc(hidden)]
    fn event_name(event: &Self::Event) -> Option<&'static str>;

    /// The event, if it is `Debug` and [`Model::event_name`] may not know it.
    #[doc(hidden)]
    fn debug_event(_event: &Self::Event) -> Option<&dyn core::fmt::Debug> {
        None
    }

    /// Drops a state's parameters and locals.
    #[doc(hidden)]
    fn drop_data(_state: Id, _data: &mut Self::Data) {}
}

macro_rules! handlers {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*);)*) => {$(
        $(#[$doc])*
        #[allow(unused_variables)]
        fn $name($($argument: $type,)* fsm: &mut Fsm<'_, Self>, data: &mut Self::Data, context: &mut C) {}
    )*};
}

/// A machine's code, for the context `C`. Each method is called only for states with the matching flag,
/// and asks for a transition through `fsm`.
pub trait Handlers<C>: Model {
    handlers! {
        /// Stores the state's parameters, sets its locals and computes its times.
        fn init(state: Id);
        /// Computes one timer's length, in a machine that [may have been loaded](Model::IS_LOADABLE) without it.
        fn measure(timer: u32);
        /// Computes those of the state's locals that a save lacked.
        fn compute_locals(state: Id);
        /// `OnEnter`.
        fn enter(state: Id);
        /// `OnUpdate`.
        fn update(state: Id);
        /// `OnExit`.
        fn exit(state: Id);
        /// `OnPause`.
        fn pause(state: Id);
        /// `OnResume`.
        fn resume(state: Id);
        /// `OnMember`.
        fn member(state: Id);
        /// The `OnEvery` with this timer.
        fn periodic(timer: u32);
        /// Every `OnBefore`.
        fn before(state: Id, event: &Self::Event);
        /// `OnEvent`, `defer` and `on` lines.
        fn offer(state: Id, event: &Self::Event);
        /// `when` lines.
        fn when(state: Id);
        /// Polled, `after` and `every` lines.
        fn poll(state: Id);
        /// `on enter` lines.
        fn on_enter(state: Id);
        /// `on done` lines.
        fn on_done(state: Id);
        /// `by` lines.
        fn by(state: Id);
        /// A route's `do` block.
        fn act(route: u32, event: Option<&Self::Event>);
    }

    /// Passes `op` to the state's sub-machine.
    #[allow(unused_variables)]
    fn sub<P: Op<Self::Event>, O: Watch + ?Sized>(
        state: Id,
        op: P,
        observer: &mut O,
        fsm: &mut Fsm<'_, Self>,
        data: &mut Self::Data,
        context: &mut C,
    ) -> Report {
        Report::IDLE
    }
}

/// A machine that `state_machine!` generated.
pub trait Compiled: Model + Default {
    /// The enum of its states.
    type State: StateEnum;
    /// Its queue and held events.
    #[doc(hidden)]
    type Mailbox: Post<Self::Event>;
    /// The room in its queue, while it is the outermost machine.
    #[doc(hidden)]
    const ROOM: Room = Room::NONE;
    /// What a save goes by that the chart lacks.
    #[doc(hidden)]
    const LABELS: crate::live::Labels<'static> = crate::live::Labels::NONE;

    /// Its fields.
    #[doc(hidden)]
    fn parts(&self) -> (&Self::Cells, &Self::Data, &Self::Mailbox);

    /// Its fields.
    #[doc(hidden)]
    fn parts_mut(&mut self) -> (&mut Self::Cells, &mut Self::Data, &mut Self::Mailbox);

    /// Gives each sub-machine a stream of its own, made from `seeds`.
    #[doc(hidden)]
    fn seed_subs(_data: &mut Self::Data, _seeds: &mut Stream) {}

    /// Whether a sub-machine draws from a stream that the user chose.
    #[doc(hidden)]
    fn has_seeded_sub(_data: &Self::Data) -> bool {
        false
    }

    /// Passes [`idle::rest`](super::idle::rest) on to the sub-machine of a state.
    #[doc(hidden)]
    fn rest_sub(_state: Id, _data: &mut Self::Data, _missed: Option<u64>) -> u64 {
        0
    }

    /// The sub-machine of a state, for the walk over live cells.
    #[doc(hidden)]
    fn guest(_state: Id, _data: &Self::Data) -> Option<crate::live::Guest<'_>> {
        None
    }

    /// See [`lend`](crate::live::lend).
    #[doc(hidden)]
    fn lend_guest(_state: Id, _data: &mut Self::Data, _work: &mut crate::live::Work<'_>) {}

    /// The sub-machine of a state.
    #[doc(hidden)]
    fn sub_machine(_state: Id, _data: &Self::Data) -> Option<&dyn core::any::Any>
    where
        Self: 'static,
    {
        None
    }
}

/// All that one call on a machine works on, but for its context and observer.
pub struct Parts<'a, M: Model> {
    /// The tables.
    pub layout: &'a Layout<'a>,
    /// The engine's progress.
    pub cells: &'a mut M::Cells,
    /// The handlers' data.
    pub data: &'a mut M::Data,
    /// The outermost machine's events.
    pub mail: super::Mail<'a, M::Event>,
    /// The time that this call lets pass.
    pub dt: Duration,
}
