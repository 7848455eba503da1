//! A tick: steps 1 and 2 from the root down, then step 4 from the leaves up.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, ROOT_CURSOR, TimerKind, flag, nanos};

use super::fsm::NO_REQUEST;
use super::periods::Pass;
use super::step::Step;
use super::{Any, Flow, Fsm, Handlers, Place, Reply, Run, Verdict, Watch};

/// The flags of a state that has work in steps 1 and 2.
const DESCENDS: flag::Flags = flag::TIMED | flag::LATENCY | flag::WHEN | flag::UPDATE | flag::PERIODIC;

/// How far a tick has come on one track.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// What has exited.
    pub flow: Flow,
    /// Whose tick has ended. A state that makes a transition ends its tick even if it stays active.
    pub ticking: Flow,
}

impl Progress {
    const ON: Self = Self { flow: Flow::ON, ticking: Flow::ON };

    #[inline(always)]
    pub const fn after(self, flow: Flow) -> Self {
        Self { flow: self.flow.and(flow), ticking: self.ticking.and(flow) }
    }
}

/// Deals with any request that the state `P` has made in step 1 or 2, and returns if that ends its tick.
macro_rules! answer {
    ($run:ident, $leaf:ident, $node:ident, $pass:expr) => {
        if has!(P, $node, flag::ASKS) && $run.fsm.request != NO_REQUEST {
            let spares_states = Fsm::<M>::MAY_SPARE_STATES
                && has!(P, $node, flag::INLINE | flag::SPLIT | flag::SUB)
                && $pass == Pass::Tick
                && $run.fsm.request_spares_states();
            let Reply { verdict, mut flow } = $run.answer::<L, P, true>($leaf, None);
            if matches!(verdict, Verdict::Transitioned) {
                if Fsm::<M>::MAY_SPARE_STATES && spares_states && flow.keeps($node) {
                    flow = flow.and($run.aside::<P, _>(|run| run.tick_children_unless_new($node.id)));
                }
                return Progress { flow, ticking: flow.and(Flow($node.depth)) };
            }
        }
    };
}

/// One tick.
#[derive(Clone, Copy)]
pub struct Tick;

impl<E> Step<E> for Tick {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_leaf<M: Handlers<C, Event = E>, C, O: Watch + ?Sized, L: Place<M>>(
        self,
        run: &mut Run<'_, M, C, O>,
        leaf: Id,
    ) -> Reply {
        let node = node!(run, L, leaf);
        let mut progress = run.descend_tick::<L, L>(node.id, node.id);
        if has!(L, node, flag::SPLIT | flag::SUB) && progress.ticking.keeps(node) {
            progress = progress.after(run.tick_region::<L>(node.id));
        }
        let flow = run.ascend_tick::<L, L>(node.id, node.id, progress);
        if Fsm::<M>::MAY_PUT_OFF && node.cursor as usize == ROOT_CURSOR && run.fsm.timing.has_put_off {
            run.aside::<L, _>(|run| run.run_put_off_periods());
        }
        Reply { verdict: Verdict::Ignored, flow }
    }

    fn on_changed_track<M: Handlers<C, Event = E>, C, O: Watch + ?Sized>(
        self,
        run: &mut Run<'_, M, C, O>,
        track: &Node,
    ) -> Option<Reply> {
        Some(Reply { verdict: Verdict::Ignored, flow: run.tick_unless_new(track) })
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Ticks the machine. False, with nothing done, if it has states left to enter or has stopped.
    #[inline(always)]
    pub(crate) fn tick(&mut self) -> bool {
        self.step(Tick).is_some()
    }

    /// Steps 1 and 2, from the top of the track down to `state`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend_tick<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id) -> Progress {
        let node = node!(self, P, state);
        if has!(P, node, flag::TRACK) {
        } else {
            let progress = if const { P::IS_KNOWN } {
                self.descend_tick::<L, P::Parent>(leaf, node.parent)
            } else {
                self.descend_above(leaf, node)
            };
            if !progress.ticking.keeps(node) {
                return progress;
            }
        }
        self.begin_tick::<L, P>(leaf, node.id)
    }

    /// Steps 1 and 2 of one state.
    #[inline(always)]
    pub(super) fn begin_tick<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id) -> Progress {
        let node = node!(self, P, state);
        if has!(P, node, flag::TIMED) {
            if const { M::IS_LOADABLE } && has!(P, node, flag::INIT) {
                for (timer, index) in self.fsm.timers(node).iter().zip(node.timers.start..) {
                    if self.fsm.is_unmeasured(timer) {
                        core::hint::cold_path();
                        call!(self, measure(index));
                        self.fsm.fit_period(timer);
                    }
                }
            }
            self.fsm.advance(node, nanos(self.fsm.dt));
        }
        if has!(P, node, flag::LATENCY) {
            self.fsm.age_wait(node);
        }
        if has!(P, node, flag::WHEN | flag::UPDATE) {
            self.fsm.clear_lateness();
        }
        if has!(P, node, flag::WHEN) {
            call!(self, when(node.id));
            answer!(self, leaf, node, Pass::Tick);
        }
        if has!(P, node, flag::UPDATE) {
            call!(self, update(node.id));
            answer!(self, leaf, node, Pass::Tick);
        }
        if has!(P, node, flag::PERIODIC) {
            self.run_every_handlers::<L, P>(leaf, node.id, Pass::Tick)
        } else {
            Progress::ON
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_every_handlers<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, pass: Pass) -> Progress {
        let node = node!(self, P, state);
        for (timer, index) in self.fsm.timers(node).iter().zip(node.timers.start..) {
            if timer.kind == TimerKind::OnEvery {
                let mut periods = self.periods_due::<L, P>((leaf, node.id, node.id + 1), timer, pass);
                while self.fsm.begin_period(timer, &mut periods) {
                    call!(self, periodic(index));
                    answer!(self, leaf, node, pass);
                }
            }
        }
        Progress::ON
    }

    /// Steps 1 and 2 above a state that is not known. Ancestors with nothing to do in them cost no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend_above(&mut self, leaf: Id, node: &Node) -> Progress {
        let mut above = self.fsm.layout().node(node.parent);
        while above.flags & (DESCENDS | flag::TRACK) == 0 {
            above = self.fsm.layout().node(above.parent);
        }
        if has!(above, DESCENDS) { self.descend_any(leaf, above.id) } else { Progress::ON }
    }

    /// Holds the recursion, so that the leaf's own steps can be inlined.
    #[inline(never)]
    fn descend_any(&mut self, leaf: Id, state: Id) -> Progress {
        self.descend_tick::<Any, Any>(leaf, state)
    }

    /// Step 3, for the tracks or the sub-machine below a leaf.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn tick_region<L: Place<M>>(&mut self, leaf: Id) -> Flow {
        let node = node!(self, L, leaf);
        if has!(L, node, flag::SUB) {
            self.fsm.timing.stops = self.stops::<L, L>(node.id, node.id, node.end);
        }
        self.step_region::<L, _>(node.id, Tick).flow
    }

    /// The fuzzy step and step 4, from `state` up to the top of the track.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ascend_tick<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, progress: Progress) -> Flow {
        let node = node!(self, P, state);
        let progress = if has!(P, node, flag::FUZZY | flag::POLL | flag::LATENCY) {
            self.end_tick::<L, P>(leaf, node.id, progress)
        } else {
            progress
        };
        if has!(P, node, flag::TRACK) {
            progress.flow
        } else {
            self.ascend_tick::<L, P::Parent>(leaf, node.parent, progress)
        }
    }

    /// The fuzzy step and step 4 of one state.
    #[inline(always)]
    pub(super) fn end_tick<L: Place<M>, P: Place<M>>(
        &mut self,
        leaf: Id,
        state: Id,
        mut progress: Progress,
    ) -> Progress {
        let node = node!(self, P, state);
        if has!(P, node, flag::FUZZY) && !(has!(P, node, flag::IN_FUZZY)) && progress.ticking.keeps(node) {
            progress = progress.after(self.tick_fuzzy::<P>(leaf, node.id));
        }
        if has!(P, node, flag::POLL | flag::LATENCY) && progress.ticking.keeps(node) {
            progress = progress.after(self.poll::<L, P>(leaf, node.id));
        }
        progress
    }

    /// Step 4.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id) -> Flow {
        let node = node!(self, P, state);
        let mut untested = u64::MAX;
        if has!(P, node, flag::AFTER | flag::EVERY | flag::LATENCY) {
            let is_idle = has!(P, node, flag::DEADLINE) && !self.fsm.has_ended_timer(node);
            let mut stop = if is_idle { 0 } else { self.stops::<L, P>(leaf, node.id, node.end).lines };
            if uses!(M, flag::QUEUES | flag::SUB) && self.fsm.timing.before_owed_period > 0 {
                stop = stop.max(self.aside::<P, _>(|run| run.fsm.wait_for_owed_periods(node)));
            }
            self.fsm.timing.stops.lines = stop;
            untested = self.fsm.untested(node);
        }
        let has_asked = has!(P, node, flag::LATENCY) && self.fsm.has_asked_this_tick(node);
        let is_polled = has!(P, node, flag::POLL) && !has_asked;
        if is_polled {
            self.fsm.clear_lateness();
            call!(self, poll(node.id));
        }
        // A request that comes once only puts the lines off to the next tick, but one that keeps coming hides them.
        if has!(P, node, flag::HOLDS_BACK)
            && (!has_asked || self.fsm.waiting(node).is_some_and(|route| route.has(flag::RENEWS)))
        {
            self.fsm.note_tested(node, self.fsm.timing.stops.lines);
        }
        if is_polled && has!(P, node, flag::ASKS) && self.fsm.request != NO_REQUEST {
            let reply = self.answer::<L, P, false>(leaf, None);
            if matches!(reply.verdict, Verdict::Transitioned) {
                return reply.flow;
            }
        }
        if has!(P, node, flag::LATENCY) { self.review_wait::<L, P>(leaf, node.id, untested).flow } else { Flow::ON }
    }
}
