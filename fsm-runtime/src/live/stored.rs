//! A machine's cells without its types, so that the walk over them is compiled once.

use fsm_model::chart::{Chart, Id};
use fsm_model::layout::{Layout, ROOT_CURSOR};

use crate::Stream;
use crate::engine::call::layout;
use crate::engine::nested::Recall;
use crate::engine::{Compiled, LoadCells, Memory, Packed};

/// A compiled machine or a loaded instance.
pub trait Stored {
    /// Its tables.
    fn layout(&self) -> Layout<'_>;
    /// Its words, times, degrees and streams.
    fn cells(&self) -> CellsRef<'_>;
    /// The same, to be written.
    fn cells_mut(&mut self) -> &mut dyn CellsMut;

    /// Its chart and layout, if they are constant.
    fn constants(&self) -> Option<(Chart<'static>, Layout<'static>)> {
        None
    }

    /// See [`Compiled::LABELS`].
    fn labels(&self) -> Labels<'static> {
        Labels::NONE
    }

    /// Where a load leaves work for the next call.
    fn load_cells(&self) -> Option<LoadCells> {
        None
    }

    /// Whether a child of a concurrent region may hold credits without being entered.
    fn has_idle_credits(&self) -> bool {
        false
    }

    /// See [`Compiled::guest`].
    fn guest(&self, _state: Id) -> Option<Guest<'_>> {
        None
    }

    /// See [`Compiled::lend_guest`].
    fn lend_guest(&mut self, _state: Id, _work: &mut Work<'_>) {}
}

/// What a save goes by that a chart lacks. Each list is sorted by its numbers.
#[derive(Clone, Copy)]
pub struct Labels<'a, Text = &'static str> {
    /// The source text of each computed `OnEvery` period, by timer.
    pub periods: &'a [(u32, Text)],
    /// A hash of each `OnEvery` block, by timer.
    pub period_hashes: &'a [(u32, u16)],
    /// A hash of each `do` block, by route.
    pub action_hashes: &'a [(u32, u16)],
    /// The names that states had before.
    pub former_names: &'a [(Id, Text)],
}

impl<Text> Labels<'_, Text> {
    /// No labels.
    pub const NONE: Self = Self { periods: &[], period_hashes: &[], action_hashes: &[], former_names: &[] };
}

/// [`Memory`] without its types, to be read.
pub struct CellsRef<'a> {
    pub(crate) words: &'a [u16],
    pub(crate) times: &'a [Packed<u64>],
    pub(crate) degrees: &'a [Packed<f32>],
    pub(crate) streams: &'a [Stream],
}

impl<'a> CellsRef<'a> {
    pub(crate) fn of(cells: &'a impl Memory) -> Self {
        Self { words: cells.words(), times: cells.times(), degrees: cells.degrees(), streams: cells.streams() }
    }
}

/// [`Memory`] without its types, to be written.
pub trait CellsMut {
    /// See [`Memory::words`].
    fn word(&mut self, index: usize) -> &mut u16;
    /// See [`Memory::times`].
    fn set_time(&mut self, cell: u32, nanos: u64);
    /// See [`Memory::degrees`].
    fn set_degree(&mut self, cell: u32, degree: f32);
    /// See [`Memory::streams`].
    fn set_stream(&mut self, stream: Stream);
    /// See [`Memory::parked`].
    fn drop_parked(&mut self, place: usize);
}

impl<C: Memory> CellsMut for C {
    fn word(&mut self, index: usize) -> &mut u16 {
        &mut self.words_mut()[index]
    }

    fn set_time(&mut self, cell: u32, nanos: u64) {
        self.times_mut()[cell as usize] = Packed(nanos);
    }

    fn set_degree(&mut self, cell: u32, degree: f32) {
        self.degrees_mut()[cell as usize] = Packed(degree);
    }

    fn set_stream(&mut self, stream: Stream) {
        self.streams_mut().fill(stream);
    }

    fn drop_parked(&mut self, place: usize) {
        self.parked_mut()[place] = None;
    }
}

/// What [`lend`] lends a sub-machine to.
pub type Work<'a> = dyn FnMut(&mut dyn Stored) -> bool + 'a;

/// A sub-machine, and the words that it had when it last stopped.
pub struct Guest<'a> {
    pub(crate) machine: &'a dyn Stored,
    pub(crate) recall: Option<&'a [u16]>,
}

impl<'a> Guest<'a> {
    /// What a state's slot holds.
    #[inline]
    pub fn new<S: Compiled>(machine: &'a S, recall: &'a Recall<S>) -> Self {
        Self { machine, recall: recall.as_ref().map(AsRef::as_ref) }
    }

    pub(crate) fn is_running(&self) -> bool {
        self.machine.cells().words[ROOT_CURSOR] != 0
    }
}

/// Lends a sub-machine to `work`. If that answers true, the states that it entered become those to resume.
#[inline]
pub fn lend<S: Compiled>(machine: &mut S, recall: &mut Recall<S>, work: &mut Work<'_>) {
    if work(machine) {
        *recall = Some(machine.parts().0.copy_words());
        machine.parts_mut().0.words_mut()[ROOT_CURSOR] = 0;
    }
}

impl<M: Compiled> Stored for M {
    fn layout(&self) -> Layout<'_> {
        *layout::<M>()
    }

    fn cells(&self) -> CellsRef<'_> {
        CellsRef::of(self.parts().0)
    }

    fn cells_mut(&mut self) -> &mut dyn CellsMut {
        self.parts_mut().0
    }

    fn constants(&self) -> Option<(Chart<'static>, Layout<'static>)> {
        Some((*M::NAMES, *layout::<M>()))
    }

    fn labels(&self) -> Labels<'static> {
        M::LABELS
    }

    fn load_cells(&self) -> Option<LoadCells> {
        M::LOAD_CELLS
    }

    fn guest(&self, state: Id) -> Option<Guest<'_>> {
        <M as Compiled>::guest(state, self.parts().1)
    }

    fn lend_guest(&mut self, state: Id, work: &mut Work<'_>) {
        <M as Compiled>::lend_guest(state, self.parts_mut().1, work);
    }
}
