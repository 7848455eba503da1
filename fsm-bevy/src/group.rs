//! Visiting a query's agents state by state, so that the processor can predict their branches.

use fsm_runtime::for_each_by_state;

use crate::MachineComponent;
use crate::call::Agent;

/// How many agents are grouped at a time.
const BLOCK: usize = 256;

/// Whether neighbours differ in state so often that grouping them pays, going by the first block.
pub(crate) fn is_mixed<S: Copy + Eq>(states: impl Iterator<Item = S>) -> bool {
    let mut last = None;
    states.take(BLOCK).filter(|&state| last.replace(state) != Some(state)).count() > BLOCK / 8
}

/// Collects agents and visits them a block at a time. It visits the last ones when it is dropped,
/// since that is the only notice which a parallel query gives that a task has ended.
pub(crate) struct Grouper<'w, M: MachineComponent, D, F: FnMut(&mut Agent<'w, M, D>)> {
    block: Vec<Agent<'w, M, D>>,
    visit: F,
}

impl<'w, M: MachineComponent, D, F: FnMut(&mut Agent<'w, M, D>)> Grouper<'w, M, D, F> {
    pub(crate) fn new(visit: F) -> Self {
        Self { block: Vec::with_capacity(BLOCK), visit }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, agent: Agent<'w, M, D>) {
        self.block.push(agent);
        if self.block.len() == BLOCK {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        for_each_by_state(&mut self.block, |(_, machine, _)| machine.state(), &mut self.visit);
        self.block.clear();
    }
}

impl<'w, M: MachineComponent, D, F: FnMut(&mut Agent<'w, M, D>)> Drop for Grouper<'w, M, D, F> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.flush();
        }
    }
}
