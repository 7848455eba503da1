//! Ticking a crowd on all cores, when there is enough work for that to pay.

use alloc::vec::Vec;
use core::time::Duration;
use std::time::Instant;

use fsm_model::layout::nanos;

use super::sleep::PAGE;
use super::sweep::Span;
use super::{AgentId, Crowd, Faults, Ran, Tick};
use crate::by_state::BLOCK;
use crate::engine::Unobserved;
use crate::{Error, Machine};

/// With less work than this in a tick, waking other threads costs more than they save.
const WORTH_SHARING: Duration = Duration::from_micros(300);

/// About how much work one thread takes at a time.
const SHARE: Duration = Duration::from_micros(40);

/// What an agent's tick is taken to cost until one has been timed.
const GUESS: Duration = Duration::from_nanos(5);

impl<M: Machine + Send, D: Send> Crowd<M, D> {
    /// Like [`Crowd::process`], on the threads of the current `rayon` pool if the last call took long enough for
    /// that to pay. Each agent does just what it would on one thread; only their order is not fixed.
    pub fn par_process(
        &mut self,
        dt: Duration,
        lend: impl Fn(Tick<'_, '_, M>, &mut D) -> Ran + Sync,
    ) -> Result<(), Faults> {
        let guess = GUESS.saturating_mul(self.len() as u32);
        let work = self.work.unwrap_or(guess);
        let shares = if work < WORTH_SHARING || rayon::current_num_threads() == 1 {
            1
        } else {
            work.div_duration_f32(SHARE) as usize
        };
        self.sleep.begin_tick(&mut self.machines, nanos(dt));
        let (faults, work) = self.with_span(|span| span.share(shares, dt, &lend));
        self.work = work;
        Faults::result(faults)
    }
}

impl<M: Machine + Send, D: Send> Span<'_, M, D> {
    /// Ticks the agents in about this many shares. Gives their faults, and the time that all threads spent on them.
    fn share(
        self,
        shares: usize,
        dt: Duration,
        lend: &(impl Fn(Tick<'_, '_, M>, &mut D) -> Ran + Sync),
    ) -> (Vec<(AgentId, Error)>, Option<Duration>) {
        if shares < 2 || self.pages.len() < 2 {
            // A browser has no `Instant`.
            let start = cfg!(not(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now);
            return (self.tick::<true, _>(dt, &mut Unobserved, lend), start.map(|start| start.elapsed()));
        }
        let (left, right) = self.halve();
        let ((mut faults, work), (more_faults, more_work)) =
            rayon::join(|| left.share(shares / 2, dt, lend), || right.share(shares / 2, dt, lend));
        faults.extend(more_faults);
        (faults, work.zip(more_work).map(|(work, more)| work + more))
    }

    fn halve(self) -> (Self, Self) {
        let (half, clock) = (self.pages.len() / 2, self.clock);
        let (pages, machines) = (self.pages.split_at_mut(half), self.machines.split_at_mut(half * PAGE));
        let (data, ids) = (self.data.split_at_mut(half * PAGE), self.ids.split_at(half * PAGE));
        let keys = self.keys.split_at_mut(half * PAGE / BLOCK);
        (
            Self { pages: pages.0, keys: keys.0, machines: machines.0, data: data.0, ids: ids.0, clock },
            Self { pages: pages.1, keys: keys.1, machines: machines.1, data: data.1, ids: ids.1, clock },
        )
    }
}
