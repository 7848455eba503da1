//! The `fsm` that handlers see, which is also the engine's working memory for one call.

use core::time::Duration;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Layout, Node, Route, flag};

use super::mail::{Letter, Status};
use super::time::Timing;
use super::{Compiled, Flow, Mail, Memory, Model, Verdict, View, time};
use crate::{Error, StateEnum, Stream};

/// The value of [`Fsm::request`] while nothing is asked for.
pub(crate) const NO_REQUEST: u32 = u32::MAX;

pub(super) type Args<M> = <<M as Model>::Cells as Memory>::Args;

/// The machine, as seen from inside one of its handlers.
pub struct Fsm<'a, M: Model> {
    tables: &'a Layout<'a>,
    pub(crate) cells: &'a mut M::Cells,
    pub(crate) mail: Mail<'a, M::Event>,
    pub(crate) dt: Duration,
    /// The state whose code is running, where that code asks about it.
    state: Id,
    /// The route that the running code asks for, and its arguments.
    pub(crate) request: u32,
    pub(crate) asked_args: Option<Args<M>>,
    /// The arguments of the transition under way.
    pub(crate) args: Option<Args<M>>,
    /// What `OnEvent` or `defer` did with the event on offer.
    pub(crate) verdict: Verdict,
    /// The source and target of the transition under way; the root for none.
    pub(crate) ends: (Id, Id),
    /// The state whose tick or offer a transition interrupts, and how much of its lineage has exited since.
    pub(crate) origin: Id,
    pub(crate) cut: Flow,
    pub(crate) timing: Timing,
    /// By the word of each track's cursor, what this step has entered. See `steering`.
    pub(crate) new_depths: Option<<M::Cells as Memory>::Words>,
    /// Whether a transition of this step has left states active below its source.
    pub(crate) has_spared_states: bool,
    /// The words as a parallel state found them.
    pub(crate) snapshot: Option<<M::Cells as Memory>::Words>,
    /// The words as they were when this sub-machine last stopped, while it resumes.
    pub(crate) recall: Option<&'a [u16]>,
    /// Whether a state may have something pending.
    pub(crate) is_unsettled: bool,
    /// Whether a transition has been made since deferred events were last woken.
    pub(crate) has_moved: bool,
    pub(crate) fault: Option<Error>,
}

/// What a copy of an [`Fsm`] hands back.
pub(super) struct Notes<M: Model> {
    args: Option<Args<M>>,
    snapshot: Option<<M::Cells as Memory>::Words>,
    new_depths: Option<<M::Cells as Memory>::Words>,
    has_spared_states: bool,
    timing: Timing,
    ends: (Id, Id),
    cut: Flow,
    is_unsettled: bool,
    has_moved: bool,
    fault: Option<Error>,
}

impl<M: Model> Fsm<'_, M> {
    /// The time since the last tick. It is zero during `send`, and the period in a fuzzy step.
    #[inline(always)]
    pub fn dt(&self) -> Duration {
        self.dt
    }

    /// How long this state has been active. After a timed transition, it counts from the moment that came due.
    #[inline(always)]
    pub fn time_in_state(&self) -> Duration {
        time::duration(self.time(self.layout().node(self.state).times.start))
    }

    /// The machine's random stream.
    #[inline(always)]
    pub fn rng(&mut self) -> &mut Stream {
        &mut self.cells.streams_mut()[0]
    }

    /// This state's absolute degree of membership.
    #[inline]
    pub fn degree(&self) -> f32 {
        self.view().product_of_degrees(self.cells.degrees(), self.state)
    }

    /// Whether this state is active, rather than only a member of its fuzzy region.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.is_active_now(self.state)
    }

    /// Whether a state is active. Among parallel children, it answers as of the start of their step.
    #[inline(always)]
    pub fn is_in(&self, state: Id) -> bool {
        match &self.snapshot {
            Some(words) if uses!(M, flag::PARALLEL) => View::new(self.layout(), words.as_ref()).is_active(state),
            _ => self.is_active_now(state),
        }
    }

    /// Asks for a transition, which is taken when the handler returns. Name the state bare, with its
    /// arguments if it has any. In `OnMember`, `fsm.set_state(Sibling, factor)` moves membership.
    #[inline(always)]
    pub fn set_state(&mut self, state: u32) {
        self.request = state;
        if uses!(M, flag::PARKS) {
            // Those of an earlier request would be kept for as long as this one waits.
            self.asked_args = None;
        }
    }

    /// Asks to suspend the top of the stack and enter a state.
    #[inline(always)]
    pub fn push(&mut self, state: u32) {
        self.set_state(state);
    }

    /// Asks to exit the top of the stack and resume the state under it. The macro supplies the argument.
    #[inline(always)]
    pub fn pop(&mut self, route: u32) {
        self.set_state(route);
    }

    /// Queues an event, to be handled when this step is complete.
    #[inline(always)]
    pub fn raise(&mut self, event: M::Event) {
        self.post(usize::MAX, Letter { event, status: Status::Raised });
    }
}

impl<M: Compiled> Fsm<'_, M> {
    /// In `OnEnter`, the state that declared the transition; `None` when the machine starts.
    #[inline]
    pub fn source(&self) -> Option<M::State> {
        M::State::from_id(self.ends.0)
    }

    /// In `OnExit`, the state that the transition leads to; `None` when the machine stops.
    #[inline]
    pub fn target(&self) -> Option<M::State> {
        M::State::from_id(self.ends.1)
    }
}

impl<'a, M: Model> Fsm<'a, M> {
    #[inline(always)]
    pub(super) fn new(tables: &'a Layout<'a>, cells: &'a mut M::Cells, mail: Mail<'a, M::Event>, dt: Duration) -> Self {
        Self {
            tables,
            cells,
            mail,
            dt,
            state: ROOT,
            request: NO_REQUEST,
            asked_args: None,
            args: None,
            verdict: Verdict::Ignored,
            ends: (ROOT, ROOT),
            origin: ROOT,
            cut: Flow::ON,
            timing: Timing::on_time(),
            new_depths: None,
            has_spared_states: false,
            snapshot: None,
            recall: None,
            is_unsettled: false,
            has_moved: false,
            fault: None,
        }
    }

    /// A copy for [`Run::aside`](super::Run::aside), which is never made while a handler's request is open.
    #[inline(always)]
    pub(super) fn lend(&mut self) -> Fsm<'_, M> {
        Fsm {
            asked_args: self.asked_args.take(),
            args: self.args.take(),
            ends: self.ends,
            origin: self.origin,
            cut: self.cut,
            timing: self.timing,
            new_depths: self.new_depths.take(),
            has_spared_states: self.has_spared_states,
            snapshot: self.snapshot.take(),
            recall: self.recall,
            is_unsettled: self.is_unsettled,
            has_moved: self.has_moved,
            fault: self.fault,
            ..Fsm::new(self.tables, self.cells, self.mail.lend(), self.dt)
        }
    }

    #[inline(always)]
    pub(super) fn into_notes(self) -> Notes<M> {
        let Self {
            args,
            snapshot,
            new_depths,
            has_spared_states,
            timing,
            ends,
            cut,
            is_unsettled,
            has_moved,
            fault,
            ..
        } = self;
        Notes { args, snapshot, new_depths, has_spared_states, timing, ends, cut, is_unsettled, has_moved, fault }
    }

    /// Takes back what a copy has changed. What the machine cannot change stays a constant.
    #[inline(always)]
    pub(super) fn adopt(&mut self, notes: Notes<M>) {
        (self.ends, self.cut, self.has_moved) = (notes.ends, notes.cut, notes.has_moved);
        if uses!(M, flag::PARAMS) {
            self.args = notes.args;
        }
        if uses!(M, flag::READS_STATES) {
            self.snapshot = notes.snapshot;
        }
        if Self::NOTES_ENTRIES {
            (self.new_depths, self.has_spared_states) = (notes.new_depths, notes.has_spared_states);
        }
        if uses!(M, flag::PERIODIC | flag::FUZZY | flag::FINAL | flag::SUB) {
            self.timing = Timing { host_stops: self.timing.host_stops, ..notes.timing };
        }
        if uses!(M, flag::CHAINS | flag::SUB | flag::QUEUES) {
            (self.is_unsettled, self.fault) = (notes.is_unsettled, notes.fault);
        }
    }

    /// Says which state the code that follows belongs to.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __speak_for(&mut self, state: Id) {
        self.state = state;
    }

    /// The arguments for the state that is being entered.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __take_args(&mut self) -> Option<Args<M>> {
        self.args.take()
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> &'a Layout<'a> {
        match M::LAYOUT {
            Some(layout) => layout,
            None => self.tables,
        }
    }

    #[inline(always)]
    pub(crate) fn route(&self, index: u32) -> &'a Route {
        &self.layout().routes[index as usize]
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<'a, '_> {
        View::new(self.layout(), self.cells.words())
    }

    #[inline(always)]
    pub(super) fn innermost(&self) -> Id {
        self.view().innermost(self.cells.degrees())
    }

    #[inline(always)]
    pub(crate) fn word(&self, index: usize) -> u16 {
        self.cells.words()[index]
    }

    #[inline(always)]
    pub(crate) fn word_mut(&mut self, index: usize) -> &mut u16 {
        &mut self.cells.words_mut()[index]
    }

    #[inline(always)]
    pub(crate) fn cursor(&self, node: &Node) -> u16 {
        self.cells.words()[node.cursor as usize]
    }

    #[inline(always)]
    pub(crate) fn is_active_now(&self, state: Id) -> bool {
        if uses!(M, flag::SPLIT) {
            self.view().is_active(state)
        } else {
            self.view().is_on_track(self.layout().node(state))
        }
    }

    #[inline(always)]
    pub(super) fn post(&mut self, index: usize, letter: Letter<M::Event>) {
        let capacity = self.mail.capacity(letter.status == Status::Raised);
        if !self.mail.lend().insert(index, letter) {
            self.fault = self.fault.or(Some(Error::QueueFull { capacity }));
        }
    }

    /// Whether a flip-flop has ended the call.
    #[inline(always)]
    pub(super) fn is_aborted(&self) -> bool {
        matches!(self.fault, Some(Error::FlipFlop { .. }))
    }
}
