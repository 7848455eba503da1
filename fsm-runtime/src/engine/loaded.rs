//! What a load leaves for the next call, which has the context: locals to compute, and requests whose latency is gone.

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::flag;

use super::{Any, Fsm, Handlers, Memory, Model, Run, Watch};

/// The cells that a machine has for this, beyond those of its layout.
#[derive(Clone, Copy)]
pub struct LoadCells {
    /// The word that says whether anything is left.
    pub word: usize,
    /// By state, for those that make requests and have no latency.
    pub overdue: &'static [Overdue],
}

/// Where a state keeps a request that was waiting out a latency, which an update has removed.
pub struct Overdue {
    /// The state.
    pub state: Id,
    /// The word with the route, counted from 1 within the state.
    pub word: usize,
    /// The place for its arguments, if it may have any.
    pub parked: Option<usize>,
}

impl LoadCells {
    pub(crate) fn overdue_of(self, state: Id) -> Option<&'static Overdue> {
        self.overdue.binary_search_by_key(&state, |overdue| overdue.state).ok().map(|index| &self.overdue[index])
    }
}

#[cold]
fn forget(cells: &mut impl Memory, overdue: Option<&Overdue>) {
    let Some(overdue) = overdue else { return };
    cells.words_mut()[overdue.word] = 0;
    if let Some(place) = overdue.parked {
        cells.parked_mut()[place] = None;
    }
}

impl<M: Model> Fsm<'_, M> {
    #[inline(always)]
    pub(super) fn is_loading(&self) -> bool {
        if let Some(LoadCells { word, .. }) = M::LOAD_CELLS { self.word(word) != 0 } else { false }
    }

    /// Keeps a state that is being entered from taking a request that was made before.
    #[inline(always)]
    pub(super) fn forget_overdue(&mut self, state: Id) {
        if let Some(cells) = M::LOAD_CELLS
            && self.is_loading()
        {
            forget(self.cells, cells.overdue_of(state));
        }
    }

    /// Ends the load, unless a request is left whose state is suspended or whose region refuses it.
    pub(super) fn end_load(&mut self) {
        let Some(cells) = M::LOAD_CELLS.filter(|_| self.is_loading()) else { return };
        let waits = |it: &Overdue| self.word(it.word) != 0 && self.view().is_entered(self.layout().node(it.state));
        if !cells.overdue.iter().any(waits) {
            cells.overdue.iter().for_each(|overdue| forget(self.cells, Some(overdue)));
            *self.word_mut(cells.word) = 0;
        }
    }
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Run<'_, M, C, O> {
    /// Computes the locals that the save lacked, outermost first. No handler of their states can run before this.
    pub(super) fn compute_locals(&mut self) {
        if const { M::LOAD_CELLS.is_some() } && self.fsm.is_loading() {
            for node in self.fsm.layout().nodes.iter().filter(|node| node.has(flag::DATA)) {
                call!(self, compute_locals(node.id));
            }
        }
    }

    /// Takes the overdue requests of the active states, innermost first.
    pub(super) fn take_overdue_requests(&mut self) {
        if const { M::LOAD_CELLS.is_some() } && self.fsm.is_loading() {
            M::LOAD_CELLS.iter().flat_map(|cells| cells.overdue).rev().for_each(|it| self.take_overdue_request(it));
            self.fsm.end_load();
        }
    }

    fn take_overdue_request(&mut self, overdue: &Overdue) {
        let layout = self.fsm.layout();
        let Some(number) = self.fsm.word(overdue.word).checked_sub(1) else { return };
        let route = layout.node(overdue.state).routes + u32::from(number);
        let has_ended = self.fsm.is_aborted() || self.fsm.view().is_done(layout.node(ROOT));
        if !has_ended && self.fsm.is_active_now(overdue.state) && self.fsm.__allows(route) {
            *self.fsm.word_mut(overdue.word) = 0;
            self.fsm.asked_args = overdue.parked.and_then(|place| self.fsm.cells.parked_mut()[place].take());
            self.fsm.request = route;
            self.answer::<Any, Any, false>(overdue.state, None);
        }
    }
}
