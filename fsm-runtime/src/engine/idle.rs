//! Machines that only wait: how long they may go without a tick, and how they make up for those they missed.

use core::time::Duration;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{BUSY_WORD, Node, Timer, TimerKind, flag};

use super::call::layout;
use super::view::STOPPED;
use super::{Any, Compiled, Fsm, Model, Place, Visit};

/// The idle time of a machine that only a call other than a tick can stir.
const FOREVER: u64 = u64::MAX;

/// Whether a running machine may be idle while its root's cursor is on this state.
#[inline(always)]
pub const fn may_rest<M: Model>(leaf: &Node) -> bool {
    !leaf.has(flag::RESTLESS) || may_be_done::<M>(leaf)
}

/// Whether a machine may be done while its root's cursor is on this state.
#[inline(always)]
pub const fn may_be_done<M: Model>(leaf: &Node) -> bool {
    uses!(M, flag::FINAL | flag::SUB) && leaf.has(flag::MAY_END)
}

/// Makes up for any `missed` ticks, given their nanoseconds, and gives the machine's *idle time*:
/// ticks that add up to less than that would only move its clocks. No others may have been missed.
#[inline(always)]
pub fn rest<M: Compiled>(machine: &mut M, missed: Option<u64>) -> u64 {
    let (cells, data, mailbox) = machine.parts_mut();
    let fsm = Fsm::<M>::new(layout::<M>(), cells, super::Post::mail(mailbox), Duration::ZERO);
    let root = fsm.layout().node(ROOT);
    // What a panic or a flip-flop left undone is done by the next tick.
    if (uses!(M, flag::GUARDED) && fsm.word(BUSY_WORD) != 0) || fsm.is_loading() || fsm.mail.first_due().is_some() {
        return 0;
    }
    let cursor = fsm.cursor(root);
    let unready = if cursor == STOPPED { FOREVER } else { 0 };
    let rest = &mut Rest { fsm, data, missed };
    if const { M::IS_SPECIALISED } { M::with_leaf(cursor, rest) } else { rest.track(cursor) }.unwrap_or(unready)
}

struct Rest<'a, M: Model> {
    fsm: Fsm<'a, M>,
    data: &'a mut M::Data,
    missed: Option<u64>,
}

impl<M: Compiled> Visit<M> for &mut Rest<'_, M> {
    type Out = u64;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Place<M>>(self, leaf: Id) -> u64 {
        let node = node!(self, L, leaf);
        if may_be_done::<M>(node) && self.fsm.view().is_done(self.fsm.layout().node(ROOT)) {
            return FOREVER;
        }
        if has!(L, node, flag::RESTLESS) {
            return 0;
        }
        let below = if has!(L, node, flag::SUB) {
            M::rest_sub(node.id, self.data, self.missed)
        } else if has!(L, node, flag::SPLIT) {
            self.region(node.id)
        } else {
            FOREVER
        };
        below.min(self.lineage::<L>(node.id))
    }
}

impl<M: Compiled> Rest<'_, M> {
    #[inline(always)]
    fn track(&mut self, cursor: u16) -> Option<u64> {
        let leaf = self.fsm.layout().nodes.get(usize::from(cursor.wrapping_sub(1)))?;
        (!leaf.has(flag::INLINE)).then(|| self.visit::<Any>(leaf.id))
    }

    #[inline(never)]
    fn region(&mut self, owner: Id) -> u64 {
        let owner = self.fsm.layout().node(owner);
        if uses!(M, flag::CONCURRENT) && owner.has(flag::CONCURRENT) && self.missed.is_some() {
            self.fsm.begin_concurrent_step::<Any>(owner);
        }
        let mut idle = FOREVER;
        for child in self.fsm.view().candidates(owner) {
            if self.fsm.view().is_on_track(child) {
                idle = idle.min(self.track(self.fsm.cursor(child)).unwrap_or(0));
            }
        }
        idle
    }

    /// From `state` up to the top of its track.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lineage<P: Place<M>>(&mut self, state: Id) -> u64 {
        let node = node!(self, P, state);
        let mut idle = FOREVER;
        if has!(P, node, flag::TIMED) {
            if let Some(missed) = self.missed {
                self.fsm.advance(node, missed);
                self.fsm.note_tested(node, 0);
                if has!(P, node, flag::LATENCY) {
                    self.fsm.age_wait(node);
                }
            }
            for (timer, index) in self.fsm.timers(node).iter().zip(node.timers.start..) {
                idle = idle.min(self.time_left(node, timer, index));
            }
        }
        if has!(P, node, flag::TRACK) { idle } else { idle.min(self.lineage::<P::Parent>(node.parent)) }
    }

    #[inline(always)]
    fn time_left(&self, node: &Node, timer: &Timer, index: u32) -> u64 {
        let (elapsed, end) = (self.fsm.time(timer.elapsed), self.fsm.end(timer));
        match timer.kind {
            _ if self.fsm.is_unmeasured(timer) => 0,
            TimerKind::Latency if self.fsm.waiting(node).is_none() => FOREVER,
            TimerKind::After if elapsed >= end && self.is_spent(node, index) => FOREVER,
            // Unlike the others, an `every` line is not owed the periods that it has been tested for.
            TimerKind::Every if elapsed >= end => {
                end.saturating_sub(self.fsm.without_periods(timer, self.fsm.untested(node), 0))
            }
            _ => end.saturating_sub(elapsed),
        }
    }

    /// Whether the `after` line with this timer is spent.
    #[inline(always)]
    fn is_spent(&self, node: &Node, timer: u32) -> bool {
        // Lines with no timer of their own have the number of the next.
        let routes = self.fsm.layout().routes[node.routes as usize..].iter();
        let routes = routes.take_while(|route| route.source == node.id && route.timer <= timer);
        uses!(M, flag::LATCHED) && routes.last().is_some_and(|route| self.fsm.is_latched(route))
    }
}
