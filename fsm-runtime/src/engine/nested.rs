//! A separately declared machine that runs as the children of a state.

use core::time::Duration;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{BUSY_WORD, Node, flag};

use super::entry::Mode;
use super::offer::{Before, Offer};
use super::tick::Tick;
use super::time::Timing;
use super::{Any, Compiled, Flow, Fsm, Handlers, Mail, Memory, Model, Parts, Place, Reply, Run, Verdict, Wants, Watch};
use crate::Error;
use crate::observe::{Hosted, Observer, StateRef};

/// What a state asks of its sub-machine. Each is a type, so that a tick compiles to a tick alone.
pub trait Op<E> {
    /// What it means for the host.
    fn kind(&self) -> OpKind {
        OpKind::Other
    }

    /// Does it.
    fn apply<'a, S: Handlers<C> + Shares<E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'a, S, C, O>,
        recall: &'a mut Recall<S>,
    ) -> Verdict;
}

/// What an [`Op`] means for the host.
#[derive(Clone, Copy, PartialEq)]
pub enum OpKind {
    /// Time passes.
    Tick,
    /// The sub-machine's state exits or is suspended.
    Leave,
    /// That state is resumed.
    Resume,
    /// Anything else.
    Other,
}

/// The ops that are not steps.
#[derive(Clone, Copy)]
pub(super) enum Control {
    /// Enter, afresh or as it last was.
    Start(Mode),
    Stop,
    /// Enter what a handler's panic left unentered.
    Repair,
    Pause,
    Resume,
}

impl<E> Op<E> for Control {
    fn kind(&self) -> OpKind {
        match self {
            Self::Stop | Self::Pause => OpKind::Leave,
            Self::Resume => OpKind::Resume,
            Self::Start(_) | Self::Repair => OpKind::Other,
        }
    }

    fn apply<'a, S: Handlers<C> + Shares<E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'a, S, C, O>,
        recall: &'a mut Recall<S>,
    ) -> Verdict {
        let root = run.fsm.layout().node(ROOT);
        run.compute_locals();
        match self {
            Self::Start(mode) => {
                run.fsm.recall = Option::as_ref(recall).filter(|_| mode.restores()).map(AsRef::as_ref);
                if run.fsm.recall.is_none() {
                    run.forget();
                }
                run.start(if run.fsm.recall.is_some() { mode } else { Mode::Fresh });
            }
            // A panic kept it from starting. It forgets its history, as a repair would have it do.
            Self::Stop if !run.fsm.view().is_running() => *recall = None,
            Self::Stop => {
                *recall = Some(run.fsm.cells.copy_words());
                run.exit_track(root);
                run.fsm.end_load();
            }
            Self::Repair => {
                if !run.fsm.view().is_running() {
                    run.forget();
                }
                run.wake();
            }
            Self::Pause => run.pause::<Any>(ROOT),
            // It is new since the save, and the repair that follows starts it.
            Self::Resume if S::IS_LOADABLE && !run.fsm.view().is_running() => {}
            Self::Resume => {
                run.resume(root);
                run.settle_entry();
            }
        }
        Verdict::Ignored
    }
}

impl<E> Op<E> for Tick {
    #[inline(always)]
    fn kind(&self) -> OpKind {
        OpKind::Tick
    }

    #[inline(always)]
    fn apply<S: Handlers<C> + Shares<E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'_, S, C, O>,
        _: &mut Recall<S>,
    ) -> Verdict {
        if const { S::LOAD_CELLS.is_some() } && run.fsm.is_loading() {
            run.aside_if(S::IS_SPECIALISED, |run| run.take_overdue_requests());
        }
        run.tick();
        Verdict::Ignored
    }
}

impl<E> Op<E> for Before<'_, E> {
    #[inline(always)]
    fn apply<S: Handlers<C> + Shares<E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'_, S, C, O>,
        _: &mut Recall<S>,
    ) -> Verdict {
        if let Some(event) = S::event(self.0) {
            run.before(event);
        }
        Verdict::Ignored
    }
}

impl<E> Op<E> for Offer<'_, E> {
    #[inline(always)]
    fn apply<S: Handlers<C> + Shares<E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'_, S, C, O>,
        _: &mut Recall<S>,
    ) -> Verdict {
        let Some(event) = S::event(self.0) else { return Verdict::Ignored };
        run.offer(event).map_or(Verdict::Ignored, |reply| reply.verdict)
    }
}

/// A sub-machine's answer.
pub struct Report {
    verdict: Verdict,
    has_moved: bool,
    is_done: bool,
    fault: Option<Error>,
    timing: Timing,
}

impl Report {
    /// Nothing happened.
    pub const IDLE: Self =
        Self { verdict: Verdict::Ignored, has_moved: false, is_done: false, fault: None, timing: Timing::on_time() };
}

/// A machine that can run inside one whose events are `E`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot run inside a machine whose events are `{E}`",
    label = "this machine has another event type",
    note = "declare one enum and name it in both machines with `events Path;`, or give the sub-machine no events"
)]
pub trait Shares<E>: Model {
    /// `Self`. If the events differ it is unknown, so the compiler says no more about the call that follows.
    type Guest;

    /// The machine itself.
    fn guest(&mut self) -> &mut Self::Guest;

    /// The event as its own, if it takes any.
    fn event(event: &E) -> Option<&Self::Event>;

    /// The event's name, if this machine knows it.
    fn name(event: &E) -> Option<&'static str> {
        Self::event_name(Self::event(event)?)
    }

    /// The outer machine's mail as its own.
    fn mail(mail: Mail<'_, E>) -> Mail<'_, Self::Event>;
}

/// A machine that is written in the macro.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot run as a sub-machine",
    label = "this is not a machine with states written in `state_machine!`",
    note = "a machine `from` a file runs only inside another file, by `S_Fsm`; here, keep it in a local and call its `update` in `OnUpdate`"
)]
pub trait Inline {
    /// The argument of [`Checked`].
    const PROOF: bool = true;
}

/// Gives a sub-machine's type back. If the proof does not compile, the type is unknown and causes no further errors.
pub trait Checked<const PROOF: bool> {
    /// `Self`.
    type Machine;
}

impl<M, const PROOF: bool> Checked<PROOF> for M {
    type Machine = M;
}

#[diagnostic::do_not_recommend]
impl<M: Stores> Inline for M {}

/// Whether a machine stores events, as a type: an array's length cannot depend on a generic sub-machine, but a type can.
pub trait Stores {
    /// [`Wants`] with the answer.
    type Wants: Want;
}

#[diagnostic::do_not_recommend]
impl Stores for () {
    type Wants = Wants<false>;
}

#[diagnostic::do_not_recommend]
impl<First: Stores, Rest: Stores> Stores for (First, Rest) {
    type Wants = <First::Wants as Want>::Or<Rest::Wants>;
}

/// A [`Wants`].
pub trait Want {
    /// Whether this or `W` wants room.
    type Or<W: Want>: Want;
}

impl Want for Wants<true> {
    type Or<W: Want> = Self;
}

impl Want for Wants<false> {
    type Or<W: Want> = W;
}

/// Where a state keeps the words that its sub-machine had when it last stopped.
pub type Recall<S> = Option<<<S as Model>::Cells as Memory>::Words>;

/// All that a sub-machine is lent for one [`Op`], but for its context.
pub struct Link<'l, E, P, R, O: ?Sized> {
    op: P,
    dt: Duration,
    timing: Timing,
    mail: Mail<'l, E>,
    recall: &'l mut R,
    observer: &'l mut O,
}

impl<'l, E, P: Op<E>, R, O: Watch + ?Sized> Link<'l, E, P, R, O> {
    /// Lends what `fsm` has.
    #[inline(always)]
    pub fn new<M: Model<Event = E>>(op: P, fsm: &'l mut Fsm<'_, M>, recall: &'l mut R, observer: &'l mut O) -> Self {
        let timing = Timing { late: fsm.timing.late, host_stops: fsm.timing.stops, ..Timing::on_time() };
        Self { op, dt: fsm.dt, timing, mail: fsm.mail.lend(), recall, observer }
    }
}

impl<E, P: Op<E>, W, O: Watch + ?Sized> Link<'_, E, P, Option<W>, O> {
    /// Carries out the op on `machine`.
    #[inline(always)]
    pub fn run<S, C>(self, machine: &mut S, context: C) -> Report
    where
        S: Compiled<Cells: Memory<Words = W>> + Handlers<C> + Shares<E>,
    {
        let (cells, data, _) = machine.parts_mut();
        let parts = Parts { layout: super::call::layout::<S>(), cells, data, mail: S::mail(self.mail), dt: self.dt };
        let mut run = Run::<S, C, O>::new(parts, context, self.observer);
        run.fsm.timing = self.timing;
        let root = run.fsm.layout().node(ROOT);
        let verdict = self.op.apply(&mut run, self.recall);
        if uses!(S, flag::GUARDED) {
            *run.fsm.word_mut(BUSY_WORD) = 0;
        }
        let is_done = uses!(S, flag::FINAL | flag::SUB) && run.fsm.view().is_done(root);
        Report { verdict, has_moved: run.fsm.has_moved, is_done, fault: run.fsm.fault, timing: run.fsm.timing }
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Passes an op to a state's sub-machine, and notes what came of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call_sub<P: Place<M>>(&mut self, state: Id, op: impl Op<M::Event>) -> Verdict {
        let node = node!(self, P, state);
        let kind = op.kind();
        let Some(context) = &mut self.context else { return Verdict::Ignored };
        self.observer.nest(1);
        let report = if O::IS_ACTIVE
            && let Some(observer) = self.observer.observer()
        {
            let observer: &mut dyn Observer = &mut Hosted { observer, host: StateRef::new(*M::NAMES, node.id) };
            M::sub(node.id, op, observer, &mut self.fsm, self.data, context)
        } else {
            M::sub(node.id, op, self.observer, &mut self.fsm, self.data, context)
        };
        self.observer.nest(-1);
        self.fsm.has_moved |= report.has_moved;
        if report.fault.is_some() && !self.fsm.is_aborted() {
            self.fsm.fault = report.fault;
            // Settling is what ends a call after a flip-flop.
            self.fsm.is_unsettled = true;
        }
        let was_done = core::mem::replace(self.fsm.word_mut(node.region_word()), report.is_done.into()) != 0;
        if kind == OpKind::Leave {
            self.fsm.timing.late = report.timing.late;
        } else if kind == OpKind::Tick && report.timing.before_owed_period > 0 {
            self.fsm.note_owed(node.id, report.timing.before_owed_period);
        }
        if report.is_done && (kind == OpKind::Resume || !was_done) {
            if kind == OpKind::Tick {
                self.fsm.timing.late = report.timing.latest_finish;
            }
            self.fsm.note_finish();
            self.aside::<P, _>(|run| run.fsm.note_done(state));
        }
        report.verdict
    }

    /// Like [`Run::call_sub`], and takes the `on done` transitions that follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn step_sub<P: Place<M>>(&mut self, state: Id, op: impl Op<M::Event>) -> Reply {
        let verdict = self.call_sub::<P>(state, op);
        let flow = if self.fsm.is_unsettled { self.aside::<P, _>(|run| run.settle(state, None)) } else { Flow::ON };
        Reply { verdict, flow }
    }

    /// Starts a sub-machine. One that may be resumed has a word that `reset` clears, to say that it has run before.
    pub(super) fn start_sub(&mut self, node: &'a Node, mode: Mode) {
        let has_run = if node.has(flag::REMEMBERS) {
            core::mem::replace(self.fsm.word_mut(node.last as usize), 1) != 0
        } else {
            // Only the deep history of a machine around this one can resume it.
            self.fsm.recall.is_some()
        };
        self.call_sub::<Any>(node.id, Control::Start(if has_run { mode } else { Mode::Fresh }));
    }
}
