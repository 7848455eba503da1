//! One cycle: which callback is asked, which transition its event picks, and which states then give their action.
//!
//! Entries, exits, stacks, credits, waits and rolls are the engine's.

use core::fmt;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::flag;
use fsm_model::layout::{Node, Route, nanos};

use super::model::LoadedRun;
use super::{Name, Vocabulary};
use crate::Stream;
use crate::engine::{Any, Memory, Verdict, Watch};

/// A callback gave several events to a machine that is not concurrent.
///
/// The cycle ends there, with none of those events taken. The actions that it had given lead those of the next cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooManyEvents {
    /// The callback's name.
    pub callback: &'static str,
}

impl fmt::Display for TooManyEvents {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let callback = self.callback;
        write!(
            formatter,
            "callback `{callback}` gave several events in one cycle; only a concurrent machine takes more than one"
        )
    }
}

impl core::error::Error for TooManyEvents {}

/// All that a cycle takes from outside: the game's callbacks, and luck.
pub(super) trait Ask<V: Vocabulary> {
    fn ask(&mut self, callback: V::Callback) -> impl Iterator<Item = V::Event> + use<Self, V>;

    #[inline(always)]
    fn roll(&mut self, chance: f32, stream: &mut Stream) -> bool {
        stream.roll(chance)
    }

    /// Hears that the events of the next callback will go to these states.
    #[inline(always)]
    fn listen(&mut self, _states: impl Iterator<Item = Id>) {}

    /// Hears that a concurrent machine has taken its events, which left these words.
    #[inline(always)]
    fn end_step(&mut self, _words: &[u16]) {}

    /// Asks for a machine that is not concurrent.
    #[inline(always)]
    fn ask_for_one(&mut self, callback: V::Callback) -> Result<Option<V::Event>, TooManyEvents> {
        let mut events = self.ask(callback);
        match events.next() {
            Some(_) if events.next().is_some() => Err(TooManyEvents { callback: callback.name() }),
            event => Ok(event),
        }
    }
}

impl<V: Vocabulary, F: FnMut(V::Callback) -> I, I: IntoIterator<Item = V::Event>> Ask<V> for F {
    #[inline(always)]
    fn ask(&mut self, callback: V::Callback) -> impl Iterator<Item = V::Event> + use<F, V, I> {
        self(callback).into_iter()
    }
}

/// Whether a machine was anything but idle.
type Acted = Result<bool, TooManyEvents>;

impl<'r, V: Vocabulary, O: Watch + ?Sized> LoadedRun<'r, '_, V, O> {
    #[inline(always)]
    fn has_sub_machine(state: &Node) -> bool {
        state.has(flag::FINITE | flag::SPLIT)
    }

    /// Enters the initial states.
    pub(super) fn enter_all(&mut self) {
        self.enter_one::<Any>(ROOT);
        self.enter_below::<Any>(ROOT);
    }

    #[inline(always)]
    pub(super) fn cycle(&mut self, game: &mut impl Ask<V>) -> Result<(), TooManyEvents> {
        self.machine_cycle(self.fsm.layout().node(ROOT), game).map(drop)
    }

    #[inline(never)]
    fn sub_cycle(&mut self, owner: &'r Node, game: &mut impl Ask<V>) -> Acted {
        self.machine_cycle(owner, game)
    }

    /// The cycle of the machine whose states are the children of `owner`. An idle sub-machine gives no action.
    #[inline(always)]
    fn machine_cycle(&mut self, owner: &'r Node, game: &mut impl Ask<V>) -> Acted {
        if owner.has(flag::CONCURRENT) {
            return self.concurrent_cycle(owner, game);
        }
        let Some(state) = self.current(owner) else { return Ok(false) };
        if state.has(flag::TIMED) {
            self.fsm.advance(state, nanos(self.fsm.dt));
        }
        if Self::has_sub_machine(state) && self.sub_cycle(state, game)? {
            return Ok(true);
        }
        let row = self.data.tables.state(state.id);
        let mut verdict = None;
        game.listen(core::iter::once(state.id));
        if let Some(event) = game.ask_for_one(row.callback)? {
            verdict = self.choose(state, event, game);
            self.report_event(event, verdict);
        }
        if verdict == Some(Verdict::Transitioned) || self.moves_unasked(owner, state, verdict.is_none()) {
            self.give_innermost(owner);
        } else if verdict.is_some() || owner.id == ROOT {
            self.data.give(row.action);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The active state of a machine that is not concurrent.
    #[inline(always)]
    fn current(&self, owner: &Node) -> Option<&'r Node> {
        let view = self.fsm.view();
        if owner.has(flag::STACK) {
            return view.top(owner);
        }
        let leaf = view.state_in(owner.cursor as usize)?;
        Some(self.fsm.layout().child_toward(owner.id, leaf.id))
    }

    /// Ends a wait that has lasted, or pops an idle stack. Says whether either happened.
    #[inline(always)]
    fn moves_unasked(&mut self, owner: &Node, state: &Node, is_idle: bool) -> bool {
        if state.has(flag::LATENCY) {
            return self.review_wait::<Any, Any>(state.id, state.id, u64::MAX).verdict == Verdict::Transitioned;
        }
        let pops = is_idle && owner.has(flag::STACK) && self.fsm.view().under(state).is_some();
        if pops {
            self.pop::<Any>(&Route { flags: flag::POP, source: owner.id, domain: owner.id, ..Route::BLANK }, None);
        }
        pops
    }

    /// Takes the first transition of `state` that lists the event, is allowed and passes its roll.
    /// `None` if none lists it.
    #[inline(always)]
    fn choose(&mut self, state: &Node, event: V::Event, game: &mut impl Ask<V>) -> Option<Verdict> {
        let tables = self.data.tables;
        let waiting = if state.has(flag::LATENCY) { self.fsm.waiting(state) } else { None };
        // The rolls were made when the wait began. To repeat them would let some other transition win in the end.
        if waiting.is_some_and(|route| tables.edges[route.index as usize].event == event) {
            return Some(Verdict::Waiting);
        }
        let mut verdict = None;
        for choice in tables.choices(state.id, event) {
            verdict = Some(Verdict::Ignored);
            if !self.fsm.__allows(choice.then) {
                continue;
            }
            let has_rolled = waiting.is_some_and(|route| route.line == self.fsm.route(choice.then).line);
            let chance = tables.edges[choice.then as usize].chance;
            if has_rolled || chance.is_none_or(|chance| game.roll(chance, &mut self.fsm.cells.stream)) {
                return Some(self.follow(state, choice.then));
            }
        }
        verdict
    }

    /// Hands the engine a request by `state`.
    #[inline(always)]
    pub(super) fn follow(&mut self, state: &Node, route: u32) -> Verdict {
        (self.fsm.request, self.fsm.timing.late) = (route, 0);
        self.answer::<Any, Any, false>(state.id, None).verdict
    }

    #[inline(never)]
    fn concurrent_cycle(&mut self, owner: &'r Node, game: &mut impl Ask<V>) -> Acted {
        let states = self.fsm.layout().children(owner);
        let (mut has_acted, mut is_asked) = (false, false);
        for state in states.clone() {
            if !self.fsm.mark_for_step(state) {
            } else if Self::has_sub_machine(state) && self.sub_cycle(state, game)? {
                self.fsm.sit_out_step(state);
                has_acted = true;
            } else {
                is_asked = true;
            }
        }
        if is_asked {
            game.listen(states.clone().filter(|state| self.fsm.is_due_in_step(state)).map(|state| state.id));
            for event in game.ask(self.data.tables.state(owner.initial).callback) {
                let mut verdict = None;
                for state in self.data.tables.listeners(owner.id, event) {
                    let state = self.fsm.layout().node(state);
                    if self.fsm.is_due_in_step(state) {
                        verdict = verdict.max(self.choose(state, event, game));
                    }
                }
                self.report_event(event, verdict);
                has_acted |= verdict.is_some();
            }
            game.end_step(self.fsm.cells.words());
        }
        for state in states {
            if !has_acted && owner.id != ROOT {
            } else if self.fsm.is_due_in_step(state) {
                self.data.give(self.data.tables.state(state.id).action);
            } else if self.fsm.view().is_on_track(state) && !self.fsm.sits_out_step(state) {
                self.give_entered(state);
            }
            // Machines in the same states then have the same words, which keeps the shortcuts few.
            self.fsm.set_marks(state, 0);
        }
        Ok(has_acted)
    }

    /// Gives the *state* action that follows a change of state in a machine that is not concurrent.
    #[inline(always)]
    fn give_innermost(&mut self, owner: &Node) {
        if let Some(state) = self.current(owner) {
            self.give_entered(state);
        }
    }

    /// Gives the *state* action of a state that was just entered or resumed, or those of its sub-machine instead.
    #[inline(always)]
    fn give_entered(&mut self, state: &'r Node) {
        if Self::has_sub_machine(state) {
            self.give_below(state);
        } else {
            self.data.give(self.data.tables.state(state.id).action);
        }
    }

    fn give_below(&mut self, owner: &'r Node) {
        for state in self.fsm.view().candidates(owner) {
            if self.fsm.view().is_active_child(owner, state) {
                self.give_entered(state);
            }
        }
    }

    #[inline(always)]
    fn report_event(&mut self, event: V::Event, verdict: Option<Verdict>) {
        if let Some(observer) = self.observer.observer() {
            observer.event(event.name(), verdict.unwrap_or(Verdict::Ignored).into());
        }
    }
}
