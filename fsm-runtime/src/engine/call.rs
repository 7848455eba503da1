//! The calls that users make: starting a machine, doing the work, and handling what that raised.

use core::time::Duration;

use fsm_model::chart::ROOT;
use fsm_model::layout::{BUSY_WORD, Layout, ROOT_CURSOR, flag};

use super::entry::Mode;
use super::mail::{Letter, Status};
use super::tick::Tick;
use super::time::Timing;
use super::view::STOPPED;
use super::{Any, Compiled, Fsm, Handlers, Mail, Memory, Model, Packed, Post, Reply, Run, Verdict, View, Watch};
use crate::error::Trail;
use crate::{Error, Outcome, StateEnum};

/// The most raised events that one call handles, unless its queue is very long.
const MAX_RAISED: u32 = 1000;

/// The flags of a machine that may store events.
const MAIL: flag::Flags = flag::QUEUES | flag::SUB;

/// A compiled machine's tables.
#[inline(always)]
pub const fn layout<M: Model>() -> &'static Layout<'static> {
    const { M::LAYOUT.unwrap() }
}

/// A view of a compiled machine.
#[inline(always)]
pub fn view<M: Compiled>(machine: &M) -> View<'static, '_> {
    View::new(layout::<M>(), machine.parts().0.words())
}

#[inline(always)]
pub(crate) fn open<'a, M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &'a mut M,
    dt: Duration,
    context: C,
    observer: &'a mut O,
) -> Run<'a, M, C, O> {
    let (cells, data, mailbox) = machine.parts_mut();
    let mail = Mail { room: M::ROOM, ..mailbox.mail() };
    Run { fsm: Fsm::new(const { layout::<M>() }, cells, mail, dt), data, context: Some(context), observer }
}

/// One tick.
#[inline(always)]
#[allow(clippy::redundant_pattern_matching, reason = "`is_some` is a call in debug builds")]
pub fn process<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    dt: Duration,
    context: C,
    observer: &mut O,
) -> Result<(), Error> {
    let mut run = open(machine, dt, context, observer);
    if O::IS_ACTIVE && run.fsm.word(ROOT_CURSOR) != 0 {
        run.report_tick();
    }
    if run.begin()
        && let Some(_) = run.step(Tick)
    {
        return run.finish();
    }
    // The slow path gets its own `Run`, so that this one can live in registers.
    let context = run.into_context();
    observer.aside(
        #[inline(always)]
        |observer| wake_and_process(machine, dt, context, observer),
    )
}

#[cold]
#[inline(never)]
fn wake_and_process<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    dt: Duration,
    context: Option<C>,
    observer: &mut O,
) -> Result<(), Error> {
    let Some(context) = context else { return Ok(()) };
    let mut run = open(machine, dt, context, observer);
    let is_starting = O::IS_ACTIVE && run.fsm.word(ROOT_CURSOR) == 0;
    let woken = run.wake_and_drain();
    if is_starting {
        // The first states are entered before this tick's time passes.
        run.report_tick();
    }
    run.tick();
    woken.and(run.finish())
}

/// One event.
#[inline(always)]
pub fn send<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    event: M::Event,
    context: C,
    observer: &mut O,
) -> Result<Outcome, Error> {
    let mut run = open(machine, Duration::ZERO, context, observer);
    if run.begin()
        && let Some(verdict) = run.show(&event, true)
    {
        return run.finish_send(event, verdict);
    }
    let context = run.into_context();
    wake_and_send(machine, event, context, observer)
}

#[cold]
#[inline(never)]
fn wake_and_send<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    event: M::Event,
    context: Option<C>,
    observer: &mut O,
) -> Result<Outcome, Error> {
    let Some(context) = context else { return Ok(Outcome::Ignored) };
    let mut run = open(machine, Duration::ZERO, context, observer);
    let woken = run.wake_and_drain();
    let verdict = run.show_later(&event, true).unwrap_or(Verdict::Ignored);
    woken.and(run.finish_send(event, verdict))
}

/// A transition forced from outside.
pub fn set_state<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    state: M::State,
    context: C,
    observer: &mut O,
) -> Result<(), Error> {
    let mut run = open(machine, Duration::ZERO, context, observer);
    let woken = run.wake_and_drain();
    if run.fsm.view().is_running() {
        match M::NAMES.lineage(state.id()).map(|id| M::NAMES.state(id)).find(|state| state.has_params) {
            Some(state) => run.fsm.fault = Some(Error::NeedsArguments { state: state.name }),
            None => run.force(state.id()),
        }
    }
    woken.and(run.finish_cold())
}

/// Enters the initial states, unless the machine is running.
pub fn start<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    context: C,
    observer: &mut O,
) -> Result<(), Error> {
    let mut run = open(machine, Duration::ZERO, context, observer);
    if run.fsm.word(ROOT_CURSOR) == STOPPED {
        *run.fsm.word_mut(ROOT_CURSOR) = 0;
    }
    run.wake();
    run.finish_cold()
}

/// Exits all states, forgets history and starts.
pub fn reset<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(
    machine: &mut M,
    context: C,
    observer: &mut O,
) -> Result<(), Error> {
    let mut run = open(machine, Duration::ZERO, context, observer);
    run.stop();
    run.forget();
    run.start(Mode::Fresh);
    run.finish_cold()
}

/// Exits all states.
pub fn stop<M: Compiled + Handlers<C>, C, O: Watch + ?Sized>(machine: &mut M, context: C, observer: &mut O) {
    open(machine, Duration::ZERO, context, observer).stop();
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    #[inline(always)]
    fn into_context(self) -> Option<C> {
        self.context
    }

    fn report_tick(&mut self) {
        if let Some(observer) = self.observer.observer() {
            observer.tick(self.fsm.dt);
        }
    }

    /// Marks the machine busy. False if a panic or a flip-flop in the last call has left work to be done first.
    #[inline(always)]
    fn begin(&mut self) -> bool {
        let was_busy = uses!(M, flag::GUARDED) && core::mem::replace(self.fsm.word_mut(BUSY_WORD), 1) != 0;
        !(was_busy
            || self.fsm.is_loading()
            || uses!(M, MAIL) && self.fsm.mail.has_letters() && self.fsm.mail.lend().first_due().is_some())
    }

    /// Handles queued events, and gives the call's result.
    #[inline(always)]
    fn finish(&mut self) -> Result<(), Error> {
        if uses!(M, MAIL) && self.fsm.mail.has_letters() {
            self.aside_if(M::IS_SPECIALISED, |run| run.drain());
        }
        if uses!(M, flag::GUARDED) {
            *self.fsm.word_mut(BUSY_WORD) = 0;
        }
        if uses!(M, MAIL | flag::CHAINS)
            && let Some(fault) = self.fsm.fault
        {
            return Err(fault);
        }
        Ok(())
    }

    fn finish_cold(&mut self) -> Result<(), Error> {
        self.finish().and(self.fsm.fault.map_or(Ok(()), Err))
    }

    #[inline(always)]
    fn finish_send(&mut self, event: M::Event, verdict: Verdict) -> Result<Outcome, Error> {
        if const { O::IS_ACTIVE || M::USES & MAIL != 0 || M::HELD > 0 } {
            self.file(event, verdict, usize::MAX);
        }
        if uses!(M, MAIL | flag::GUARDED) {
            self.finish()?;
        }
        Ok(verdict.into())
    }

    /// Starts a machine that has yet to, or repairs one in which a handler panicked.
    pub(crate) fn wake(&mut self) {
        self.begin();
        match self.fsm.word(ROOT_CURSOR) {
            STOPPED => {}
            0 => self.start(Mode::Fresh),
            _ => {
                self.compute_locals();
                self.repair(self.fsm.layout().node(ROOT));
                self.fsm.is_unsettled = true;
                self.settle_entry();
                self.take_overdue_requests();
            }
        }
    }

    /// Like [`Run::wake`], and handles the events that wait. A flip-flop is handed back, so that the call's own work can follow.
    fn wake_and_drain(&mut self) -> Result<(), Error> {
        self.wake();
        if uses!(M, MAIL) {
            self.drain();
        }
        self.fsm.fault.take_if(|fault| matches!(fault, Error::FlipFlop { .. })).map_or(Ok(()), Err)
    }

    pub(crate) fn start(&mut self, mode: Mode) {
        self.begin();
        self.enter_one::<Any>(ROOT);
        if matches!(mode, Mode::Fresh) {
            self.enter_below::<Any>(ROOT);
        } else {
            self.enter_region(self.fsm.layout().node(ROOT), mode);
        }
        self.fsm.recall = None;
        self.settle_entry();
    }

    /// Takes what an entry that no transition caused has left pending.
    pub(super) fn settle_entry(&mut self) {
        if uses!(M, flag::CHAINS | flag::SUB) && self.fsm.is_unsettled {
            self.settle(ROOT, None);
        }
    }

    pub(crate) fn stop(&mut self) {
        self.begin();
        self.compute_locals();
        self.exit_track(self.fsm.layout().node(ROOT));
        *self.fsm.word_mut(ROOT_CURSOR) = STOPPED;
        self.fsm.end_load();
        self.fsm.mail.clear();
        // Events that did not fit while it was exiting would have been dropped with the rest.
        self.fsm.fault = None;
        if uses!(M, flag::GUARDED) {
            *self.fsm.word_mut(BUSY_WORD) = 0;
        }
    }

    /// Makes a machine that is not running as it was when new, but for its random stream.
    pub(crate) fn forget(&mut self) {
        self.fsm.cells.words_mut().fill(0);
        self.fsm.cells.degrees_mut().fill(Packed(0.0));
    }

    /// Passes an event through the machine. `None`, with nothing done, if it is not ready for one.
    #[inline(always)]
    #[allow(clippy::question_mark, reason = "`?` is a call in debug builds")]
    fn show(&mut self, event: &M::Event, is_new: bool) -> Option<Verdict> {
        if uses!(M, flag::BEFORE | flag::SUB) && is_new {
            self.before(event);
        }
        let Some(Reply { verdict, .. }) = self.offer(event) else { return None };
        Some(verdict)
    }

    /// The one copy of [`Run::show`] that all but the usual path share.
    #[inline(never)]
    fn show_later(&mut self, event: &M::Event, is_new: bool) -> Option<Verdict> {
        self.show(event, is_new)
    }

    /// Disposes of an event that has been offered. If it was deferred, it goes to `place` in the queue.
    #[inline(always)]
    fn file(&mut self, event: M::Event, verdict: Verdict, place: usize) {
        if O::IS_ACTIVE
            && let Some(observer) = self.observer.observer()
        {
            crate::observe::event::report_event::<M>(observer, &event, verdict.into());
        }
        if uses!(M, MAIL) && verdict == Verdict::Kept {
            self.fsm.post(place, Letter { event, status: Status::Deferred });
        } else if const { M::HELD > 0 } {
            self.fsm.mail.lend().keep(event);
        }
    }

    /// Handles the raised events, and the deferred ones that a transition has made ready.
    #[inline(never)]
    fn drain(&mut self) {
        let (mut raised, limit) = (0, MAX_RAISED.max(2 * u32::from(self.fsm.mail.room.raised)));
        self.fsm.timing = Timing::on_time();
        let (mut trail, mut follow_ups) = (Trail::of_events(M::NAMES), self.fsm.mail.len());
        loop {
            if core::mem::take(&mut self.fsm.has_moved) {
                self.fsm.mail.wake_deferred();
            }
            if self.fsm.is_aborted() {
                return;
            }
            let Some((place, Letter { event, status })) = self.fsm.mail.take_due(follow_ups) else { return };
            raised += u32::from(status == Status::Raised);
            if raised > limit - Trail::CAPACITY as u32 {
                trail.push(self.fsm.innermost());
            }
            if raised > limit {
                self.fsm.fault = Some(trail.into_error());
                return self.fsm.mail.drop_raised();
            }
            let verdict = self.show_later(&event, status == Status::Raised).unwrap_or(Verdict::Ignored);
            let keeps_place = verdict == Verdict::Kept && self.fsm.mail.free(false) > 0;
            follow_ups -= usize::from(place < follow_ups && !keeps_place);
            self.file(event, verdict, place);
        }
    }
}
