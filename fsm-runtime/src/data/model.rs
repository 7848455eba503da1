//! A blueprint as the engine sees it: its handlers do nothing but give actions.

use core::marker::PhantomData;
use core::time::Duration;
use std::{boxed::Box, vec, vec::Vec};

use fsm_model::chart::Id;
use fsm_model::layout::flag::{self, Flags};

use super::tables::Tables;
use super::{Name, Vocabulary};
use crate::Stream;
use crate::engine::{Fsm, Handlers, Mail, Memory, Model, Packed, Parts, Run, Watch};
use crate::observe::StateRef;

/// What a data machine may use.
pub(super) const USES: Flags = (flag::FINITE | flag::TRACK | flag::ENTER | flag::EXIT | flag::ACTS | flag::STAY)
    | (flag::CELLS | flag::TIMED | flag::LATENCY | flag::ASKS)
    | (flag::STACK | flag::PUSH | flag::POP | flag::BY_STACK | flag::PAUSE | flag::RESUME)
    | (flag::CONCURRENT | flag::BY_CREDIT);

pub(super) struct Loaded<'a, V>(PhantomData<&'a V>);

pub(super) type LoadedRun<'r, 'a, V, O> = Run<'r, Loaded<'a, V>, (), O>;

/// An instance's memory. After the layout's words comes, if there is a stack, one bit for each suspended state.
#[derive(Clone)]
pub(super) struct Store {
    words: Box<[u16]>,
    times: Box<[Packed<u64>]>,
    pub stream: Stream,
}

/// What the handlers work on.
pub(super) struct Sheet<'a, V: Vocabulary> {
    pub tables: &'a Tables<V>,
    pub actions: &'a mut Vec<V::Action>,
}

impl Store {
    pub fn new<V: Vocabulary>(tables: &Tables<V>, stream: Stream) -> Self {
        let plan = &tables.plan;
        let bits = if plan.uses & flag::STACK == 0 { 0 } else { plan.nodes.len().div_ceil(16) };
        Self { words: vec![0; plan.words + bits].into(), times: vec![Packed(0); plan.times].into(), stream }
    }

    /// Lends the engine this memory for one call.
    #[inline(always)]
    pub fn run<'a, V: Vocabulary, O: Watch + ?Sized, T>(
        &mut self,
        mut sheet: Sheet<'a, V>,
        dt: Duration,
        observer: &mut O,
        work: impl FnOnce(&mut LoadedRun<'_, 'a, V, O>) -> T,
    ) -> T {
        let layout = &sheet.tables.plan.layout();
        work(&mut Run::new(Parts { layout, cells: self, data: &mut sheet, mail: Mail::none(), dt }, (), observer))
    }
}

impl Memory for Store {
    type Args = ();
    // Only parallel regions copy words.
    type Words = [u16; 0];

    #[inline(always)]
    fn words(&self) -> &[u16] {
        &self.words
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u16] {
        &mut self.words
    }

    fn copy_words(&self) -> Self::Words {
        []
    }

    #[inline(always)]
    fn times(&self) -> &[Packed<u64>] {
        &self.times
    }

    #[inline(always)]
    fn times_mut(&mut self) -> &mut [Packed<u64>] {
        &mut self.times
    }

    fn streams(&self) -> &[Stream] {
        core::slice::from_ref(&self.stream)
    }

    #[inline(always)]
    fn streams_mut(&mut self) -> &mut [Stream] {
        core::slice::from_mut(&mut self.stream)
    }
}

impl<V: Vocabulary> Sheet<'_, V> {
    #[inline(always)]
    pub fn give(&mut self, action: Option<V::Action>) {
        if let Some(action) = action {
            self.actions.push(action);
        }
    }
}

impl<'a, V: Vocabulary> Model for Loaded<'a, V> {
    const USES: Flags = USES;

    type Event = V::Event;
    type Cells = Store;
    type Data = Sheet<'a, V>;

    fn describe(sheet: &Self::Data, state: Id) -> StateRef<'_> {
        sheet.tables.describe(state)
    }

    fn event_name(event: &Self::Event) -> Option<&'static str> {
        Some(event.name())
    }
}

impl<V: Vocabulary> Loaded<'_, V> {
    /// Notes whether `state` is suspended, and says whether it was.
    #[inline(always)]
    fn mark(state: Id, is_suspended: bool, fsm: &mut Fsm<'_, Self>, sheet: &Sheet<V>) -> bool {
        let (index, bit) = (sheet.tables.plan.words + usize::from(state / 16), 1 << (state % 16));
        let Some(word) = fsm.cells.words.get_mut(index) else { return false };
        core::mem::replace(word, if is_suspended { *word | bit } else { *word & !bit }) & bit != 0
    }
}

impl<V: Vocabulary> Handlers<()> for Loaded<'_, V> {
    #[inline(always)]
    fn enter(state: Id, _: &mut Fsm<'_, Self>, sheet: &mut Self::Data, (): &mut ()) {
        sheet.give(sheet.tables.state(state).in_action);
    }

    #[inline(always)]
    fn exit(state: Id, fsm: &mut Fsm<'_, Self>, sheet: &mut Self::Data, (): &mut ()) {
        // A suspended state has given its *out* already.
        if !Self::mark(state, false, fsm, sheet) {
            sheet.give(sheet.tables.state(state).out_action);
        }
    }

    #[inline(always)]
    fn pause(state: Id, fsm: &mut Fsm<'_, Self>, sheet: &mut Self::Data, (): &mut ()) {
        Self::mark(state, true, fsm, sheet);
        sheet.give(sheet.tables.state(state).out_action);
    }

    #[inline(always)]
    fn resume(state: Id, fsm: &mut Fsm<'_, Self>, sheet: &mut Self::Data, (): &mut ()) {
        Self::mark(state, false, fsm, sheet);
        sheet.give(sheet.tables.state(state).in_action);
    }

    #[inline(always)]
    fn act(route: u32, _: Option<&V::Event>, _: &mut Fsm<'_, Self>, sheet: &mut Self::Data, (): &mut ()) {
        sheet.give(sheet.tables.edges[route as usize].action);
    }
}
