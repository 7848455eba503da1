//! One agent's run of a blueprint.

use core::fmt;
use core::ops::Range;
use core::time::Duration;
use std::{string::String, vec::Vec};

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Layout, Node, ROOT_CURSOR, flag};
use rand::Rng;

use super::cycle::Ask;
use super::model::{LoadedRun, Sheet, Store};
use super::shortcuts::Lookup;
use super::{Blueprint, Reloaded, Tags, TooManyEvents, Vocabulary};
use crate::engine::{Memory, Unobserved, View, Watch};
use crate::{Diagram, Observer, Stream};

/// How many cycles the engine plays after one that could not be looked up, since more of those are likely.
const DETOUR: u8 = 16;

/// One agent's machine: its place in a shared [`Blueprint`], and its own random stream.
///
/// It starts with its first [`update`](Self::update). A clone goes on exactly as the original would.
pub struct Instance<V: Vocabulary = Tags> {
    pub(super) blueprint: Blueprint<V>,
    pub(super) store: Store,
    pub(super) actions: Vec<V::Action>,
    /// Whether the game has seen `actions`. If not, they lead those of the next cycle.
    pub(super) is_delivered: bool,
    /// Its position among the blueprint's shortcuts. While it has one, the words in `store` are out of date.
    position: Option<u32>,
    /// The cycles to go before it looks for a position again.
    detour: u8,
}

impl<V: Vocabulary> Instance<V> {
    /// An instance with a random stream of its own.
    pub fn new(blueprint: &Blueprint<V>) -> Self {
        Self::with_stream(blueprint, Stream::unique())
    }

    /// An instance whose rolls follow from `seed`, on every platform.
    pub fn seeded(blueprint: &Blueprint<V>, seed: u64) -> Self {
        Self::with_stream(blueprint, Stream::seeded(seed))
    }

    /// An instance seeded from `rng`.
    pub fn from_rng<R: Rng + ?Sized>(blueprint: &Blueprint<V>, rng: &mut R) -> Self {
        Self::seeded(blueprint, rng.next_u64())
    }

    pub(super) fn with_stream(blueprint: &Blueprint<V>, stream: Stream) -> Self {
        let (store, actions) = (Store::new(&blueprint.0, stream), Vec::with_capacity(blueprint.0.most_actions));
        Self { blueprint: blueprint.clone(), store, actions, is_delivered: false, position: None, detour: 0 }
    }

    /// Switches to the random stream of `seed`.
    pub fn reseed(&mut self, seed: u64) {
        self.store.stream = Stream::seeded(seed);
    }

    /// Runs one cycle, `dt` after the last, and returns its actions in order. It does not allocate.
    ///
    /// `callback` is called with the callback name of each machine that wants events, the innermost first.
    /// It returns an `Option`, an array or any other iterable of events.
    ///
    /// # Errors
    /// If it gives several events to a machine that is not concurrent.
    #[inline]
    pub fn update<Events: IntoIterator<Item = V::Event>>(
        &mut self,
        dt: Duration,
        mut callback: impl FnMut(V::Callback) -> Events,
    ) -> Result<&[V::Action], TooManyEvents> {
        let (Some(position), Some(shortcuts)) = (&mut self.position, &self.blueprint.0.shortcuts) else {
            return self.cycle(dt, &mut callback, &mut Unobserved);
        };
        match shortcuts.cycle(position, &mut self.store, dt, &mut callback) {
            // Borrowed anew, or the borrow checker would hold the loan against the other arm.
            Lookup::Done(actions) => Ok(self.blueprint.0.shortcuts.as_ref().map_or(&[], |all| all.actions(&actions))),
            Lookup::Several { history, events } => self.replay(dt, &history, events, &mut callback),
        }
    }

    /// Has the engine play a cycle that the shortcuts could not finish.
    #[cold]
    #[inline(never)]
    fn replay(
        &mut self,
        dt: Duration,
        history: &Range<u32>,
        events: impl Iterator<Item = V::Event>,
        game: &mut impl Ask<V>,
    ) -> Result<&[V::Action], TooManyEvents> {
        let blueprint = self.blueprint.clone();
        let shortcuts = blueprint.0.shortcuts.as_ref().expect("the cycle began among them");
        self.detour = DETOUR;
        self.cycle(dt, &mut shortcuts.replay(history, events, game), &mut Unobserved)
    }

    /// Its words, wherever they are.
    #[inline]
    pub(super) fn words(&self) -> &[u16] {
        match (self.position, &self.blueprint.0.shortcuts) {
            (Some(position), Some(shortcuts)) => shortcuts.words(position),
            _ => self.store.words(),
        }
    }

    /// Brings `store` up to date, for the engine.
    #[inline]
    pub(super) fn leave_shortcuts(&mut self) {
        if let (Some(position), Some(shortcuts)) = (self.position.take(), &self.blueprint.0.shortcuts) {
            self.store.words_mut().copy_from_slice(shortcuts.words(position));
        }
    }

    #[inline]
    fn join_shortcuts(&mut self) {
        let Some(shortcuts) = &self.blueprint.0.shortcuts else { return };
        if self.detour > 0 {
            self.detour -= 1;
        } else {
            self.position = shortcuts.find(self.store.words());
            self.detour = if self.position.is_some() { 0 } else { DETOUR };
        }
    }

    /// The instance, running cycles that `observer` is told about.
    pub fn observed<'a, 'o>(&'a mut self, observer: &'o mut dyn Observer) -> ObservedInstance<'a, 'o, V> {
        ObservedInstance { instance: self, observer }
    }

    #[inline(never)]
    fn cycle<O: Watch + ?Sized>(
        &mut self,
        dt: Duration,
        game: &mut impl Ask<V>,
        observer: &mut O,
    ) -> Result<&[V::Action], TooManyEvents> {
        self.leave_shortcuts();
        if core::mem::take(&mut self.is_delivered) {
            self.actions.clear();
        } else {
            self.start(observer);
        }
        let sheet = Sheet { tables: &self.blueprint.0, actions: &mut self.actions };
        self.store.run(
            sheet,
            dt,
            observer,
            #[inline(always)]
            |run| run.cycle(game),
        )?;
        self.is_delivered = true;
        if !O::IS_ACTIVE {
            self.join_shortcuts();
        }
        Ok(&self.actions)
    }

    /// Enters the initial states, unless the instance is running.
    #[cold]
    #[inline(never)]
    fn start<O: Watch + ?Sized>(&mut self, observer: &mut O) {
        if !self.is_running() {
            self.between_cycles(observer, |run| run.enter_all());
        }
    }

    /// Leaves all states. The next cycle begins with their *out* actions, then starts afresh.
    pub fn reset(&mut self) {
        self.reset_watched(&mut Unobserved);
    }

    pub(super) fn reset_watched<O: Watch + ?Sized>(&mut self, observer: &mut O) {
        self.between_cycles(observer, |run| run.exit_track(run.fsm.layout().node(ROOT)));
    }

    /// Does work whose actions lead those of the next cycle.
    pub(super) fn between_cycles<O: Watch + ?Sized, T>(
        &mut self,
        observer: &mut O,
        work: impl FnOnce(&mut LoadedRun<'_, '_, V, O>) -> T,
    ) -> T {
        self.leave_shortcuts();
        if core::mem::take(&mut self.is_delivered) {
            self.actions.clear();
        }
        let sheet = Sheet { tables: &self.blueprint.0, actions: &mut self.actions };
        let result = self.store.run(sheet, Duration::ZERO, observer, work);
        if !self.is_running() {
            self.actions.reserve(self.blueprint.0.most_actions);
        }
        result
    }

    /// The blueprint that it runs.
    pub fn blueprint(&self) -> &Blueprint<V> {
        &self.blueprint
    }

    /// Whether it has started.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.words()[ROOT_CURSOR] != 0
    }

    /// The innermost active state; the first in the file if there are several.
    /// Before the first cycle, the one that it will start in.
    #[inline]
    pub fn state(&self) -> V::State {
        // `View::innermost` would take a state with idle credits for one whose entry was cut short.
        let layout = self.layout();
        let view = View::new(&layout, self.words());
        let mut node = view.state_in(ROOT_CURSOR).unwrap_or(layout.node(ROOT));
        while node.has(flag::FINITE | flag::SPLIT) {
            node = view.active_children(node).next().unwrap_or(layout.node(node.initial));
        }
        self.name(node.id).expect("a checked machine has a state")
    }

    /// Whether a state of this name is active, in any machine. A state that runs a sub-machine counts.
    pub fn is_in(&self, state: impl Into<V::State>) -> bool {
        let state = state.into();
        self.active_states().any(|active| active == state)
    }

    /// The active states in file order, each followed by those of its sub-machine.
    pub fn active_states(&self) -> impl Iterator<Item = V::State> {
        self.active_ids().filter_map(|id| self.name(id))
    }

    /// The active states that run no sub-machine.
    pub fn innermost_states(&self) -> impl Iterator<Item = V::State> {
        self.active_ids().filter(|&id| self.layout().node(id).end == id + 1).filter_map(|id| self.name(id))
    }

    /// The ids of the active states in the blueprint's [`chart`](Blueprint::chart), which tell apart states of one name.
    pub fn active_ids(&self) -> impl Iterator<Item = Id> {
        let mut next = ROOT + 1;
        core::iter::from_fn(move || {
            let layout = self.layout();
            let view = View::new(&layout, self.words());
            loop {
                let node = layout.nodes.get(usize::from(next))?;
                let owner = layout.node(node.parent);
                if view.is_active_child(owner, node) {
                    next += 1;
                    return Some(node.id);
                }
                next = if owner.has(flag::CONCURRENT) {
                    node.end
                } else {
                    // Straight to the one active sibling, or past them all.
                    view.active_children(owner).find(|active| active.id > next).map_or(owner.end, |active| active.id)
                };
            }
        })
    }

    /// The blueprint's picture, with the active states highlighted.
    pub fn diagram(&self) -> Diagram<'_, String> {
        self.blueprint.chart().diagram().highlight(self.active_ids())
    }

    /// The suspended states of each active stack, bottom first.
    pub fn stack(&self) -> impl Iterator<Item = V::State> {
        let suspended = move |n| View::new(&self.layout(), self.words()).suspended().nth(n);
        (0..).map_while(suspended).filter_map(|id| self.name(id))
    }

    /// The credits, idle ones included, that states of this name hold in the active concurrent machines.
    pub fn credits(&self, state: impl Into<V::State>) -> u32 {
        let (state, layout) = (Some(state.into()), self.layout());
        let view = View::new(&layout, self.words());
        let is_counted = |owner: &Node| owner.has(flag::CONCURRENT) && view.is_active(owner.id);
        let named = layout.nodes.iter().filter(|node| self.name(node.id) == state);
        named.filter(|node| is_counted(layout.node(node.parent))).map(|node| u32::from(view.credits(node))).sum()
    }

    #[inline]
    fn layout(&self) -> Layout<'_> {
        self.blueprint.0.plan.layout()
    }

    #[inline]
    fn name(&self, id: Id) -> Option<V::State> {
        self.blueprint.0.state(id).name
    }
}

impl<V: Vocabulary> Clone for Instance<V> {
    fn clone(&self) -> Self {
        // `Vec::clone` would drop the spare room, and the clone's cycles would allocate.
        let mut actions = Vec::with_capacity(self.actions.capacity());
        actions.extend_from_slice(&self.actions);
        Self { blueprint: self.blueprint.clone(), store: self.store.clone(), actions, ..*self }
    }
}

impl<V: Vocabulary> fmt::Debug for Instance<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let active: Vec<_> = self.active_states().collect();
        formatter.debug_struct(self.blueprint.id()).field("active", &active).finish()
    }
}

/// An [`Instance`] whose cycles an [`Observer`] is told about.
pub struct ObservedInstance<'a, 'o, V: Vocabulary = Tags> {
    instance: &'a mut Instance<V>,
    observer: &'o mut dyn Observer,
}

impl<'a, V: Vocabulary> ObservedInstance<'a, '_, V> {
    /// See [`Instance::update`].
    pub fn update<Events: IntoIterator<Item = V::Event>>(
        self,
        dt: Duration,
        mut callback: impl FnMut(V::Callback) -> Events,
    ) -> Result<&'a [V::Action], TooManyEvents> {
        // The first states are entered before this cycle's time passes.
        self.instance.start(self.observer);
        self.observer.tick(dt);
        self.instance.cycle(dt, &mut callback, self.observer)
    }

    /// See [`Instance::reset`].
    pub fn reset(self) {
        self.instance.reset_watched(self.observer);
    }

    /// See [`Instance::reload`]. The states of the old blueprint are reported to exit, and those of the new to enter.
    pub fn reload(self, blueprint: &Blueprint<V>) -> Reloaded {
        self.instance.reload_watched(blueprint, self.observer)
    }
}
