//! A tick: steps 1 and 2 from the root down, then step 4 from the leaves up.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, TimerKind, flag, nanos};

use super::fsm::NO_REQUEST;
use super::step::Step;
use super::{Any, Flow, Handlers, Place, Reply, Run, Verdict, Watch};

/// The flags of a state that has work in steps 1 and 2.
const DESCENDS: flag::Flags = flag::TIMED | flag::LATENCY | flag::WHEN | flag::UPDATE | flag::PERIODIC;

/// How far a tick has come on one track.
#[derive(Clone, Copy)]
struct Progress {
    /// What has exited.
    flow: Flow,
    /// Whose tick has ended. A state that makes a transition ends its tick even if it stays active.
    ticking: Flow,
}

impl Progress {
    const ON: Self = Self { flow: Flow::ON, ticking: Flow::ON };

    #[inline(always)]
    const fn after(self, flow: Flow) -> Self {
        Self { flow: self.flow.and(flow), ticking: self.ticking.and(flow) }
    }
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
            progress = progress.after(run.step_region::<L, _>(node.id, self).flow);
        }
        Reply { verdict: Verdict::Ignored, flow: run.ascend_tick::<L, L>(node.id, node.id, progress) }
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
        macro_rules! answer {
            () => {
                if has!(P, node, flag::ASKS) && self.fsm.request != NO_REQUEST {
                    let Reply { verdict, flow } = self.answer::<L, P, true>(leaf, None);
                    if matches!(verdict, Verdict::Transitioned) {
                        return Progress { flow, ticking: flow.and(Flow(node.depth)) };
                    }
                }
            };
        }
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
        if has!(P, node, flag::WHEN) {
            call!(self, when(node.id));
            answer!();
        }
        if has!(P, node, flag::UPDATE) {
            call!(self, update(node.id));
            answer!();
        }
        if has!(P, node, flag::PERIODIC) {
            for (timer, index) in self.fsm.timers(node).iter().zip(node.timers.start..) {
                if timer.kind == TimerKind::OnEvery {
                    for _ in 0..self.fsm.periods_due(timer) {
                        self.fsm.spend_period(timer);
                        call!(self, periodic(index));
                        answer!();
                    }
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

    /// The fuzzy step and step 4, from `state` up to the top of the track.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ascend_tick<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id, mut progress: Progress) -> Flow {
        let node = node!(self, P, state);
        if has!(P, node, flag::FUZZY) && !(has!(P, node, flag::IN_FUZZY)) && progress.ticking.keeps(node) {
            progress = progress.after(self.tick_fuzzy::<P>(leaf, node.id));
        }
        if has!(P, node, flag::POLL | flag::LATENCY) && progress.ticking.keeps(node) {
            progress = progress.after(self.poll::<L, P>(leaf, node.id));
        }
        if has!(P, node, flag::TRACK) {
            progress.flow
        } else {
            self.ascend_tick::<L, P::Parent>(leaf, node.parent, progress)
        }
    }

    /// Step 4.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll<L: Place<M>, P: Place<M>>(&mut self, leaf: Id, state: Id) -> Flow {
        let node = node!(self, P, state);
        if has!(P, node, flag::POLL) && !(has!(P, node, flag::LATENCY) && self.fsm.has_asked_this_tick(node)) {
            call!(self, poll(node.id));
            if has!(P, node, flag::ASKS) && self.fsm.request != NO_REQUEST {
                let reply = self.answer::<L, P, false>(leaf, None);
                if matches!(reply.verdict, Verdict::Transitioned) {
                    return reply.flow;
                }
            }
        }
        if has!(P, node, flag::LATENCY) { self.review_wait::<L, P>(leaf, node.id).flow } else { Flow::ON }
    }
}
