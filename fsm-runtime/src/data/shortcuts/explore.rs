//! Playing every cycle from every position that a machine can reach.

use core::iter::{Empty, empty};
use core::time::Duration;
use std::collections::HashMap;
use std::vec::Vec;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Length, Node, end_of, flag};

use super::{Answer, Next, Position, Replay, Roll, Shortcuts, Turn};
use crate::Stream;
use crate::data::cycle::Ask;
use crate::data::model::{Sheet, Store};
use crate::data::tables::{Choice, Tables, append};
use crate::data::{Name, Vocabulary};
use crate::engine::{Memory, Packed, Unobserved, View};

/// The work that any machine is worth, and how much more for each state and edge. It bounds both the load time
/// and the tables. Past it, the engine plays every cycle instead.
const BASE_BUDGET: usize = 4096;
const BUDGET_PER_ROW: usize = 32;

/// The most answers in one cycle, which is how deep the exploration recurses.
const MOST_ANSWERS: usize = 64;

/// A game that notes the first thing that it is asked.
struct Probe<V: Vocabulary> {
    question: Option<Question<V>>,
    listeners: Vec<Id>,
    /// The words that the first concurrent step to end has left.
    step_words: Vec<u16>,
}

enum Question<V: Vocabulary> {
    Callback(V::Callback),
    Roll(f32),
}

impl<V: Vocabulary> Ask<V> for Probe<V> {
    fn ask(&mut self, callback: V::Callback) -> impl Iterator<Item = V::Event> + use<V> {
        self.question.get_or_insert(Question::Callback(callback));
        empty()
    }

    fn roll(&mut self, chance: f32, _: &mut Stream) -> bool {
        self.question.get_or_insert(Question::Roll(chance));
        true
    }

    fn listen(&mut self, states: impl Iterator<Item = Id>) {
        if self.question.is_none() {
            self.listeners.extend(states);
        }
    }

    fn end_step(&mut self, words: &[u16]) {
        if self.step_words.is_empty() {
            self.step_words.extend(words);
        }
    }
}

/// The turns in which one callback's events are taken.
struct Reply<V: Vocabulary> {
    callback: V::Callback,
    listed: Vec<V::Event>,
    /// If it may have several events, the turn that comes after each result that some have had.
    later: Option<HashMap<StepResult<V>, u32>>,
}

/// The words, whether the clock has restarted, and the actions.
type StepResult<V> = (Vec<u16>, bool, Vec<<V as Vocabulary>::Action>);

/// Its methods give `None` once the budget is spent.
struct Explorer<'a, V: Vocabulary> {
    tables: &'a Tables<V>,
    found: Shortcuts<V>,
    budget: usize,
    /// Whether concurrent machines are given several events.
    gives_several: bool,
    /// The cycle that is being explored: where it starts, with what on the clock, and its answers so far.
    position: u32,
    clock: u64,
    history: Vec<Answer<V::Event>>,
    /// What the last play left.
    store: Store,
    actions: Vec<V::Action>,
}

impl<V: Vocabulary> Shortcuts<V> {
    /// `None` if the machine has too many positions, or can wait in two states at once.
    pub fn new(tables: &Tables<V>) -> Option<Self> {
        if tables.plan.times > 1 {
            return None;
        }
        let is_concurrent = tables.plan.uses & flag::CONCURRENT != 0;
        is_concurrent.then(|| Self::explore(tables, true)).flatten().or_else(|| Self::explore(tables, false))
    }

    fn explore(tables: &Tables<V>, gives_several: bool) -> Option<Self> {
        let (mut store, mut actions) = (Store::new(tables, Stream::seeded(0)), Vec::new());
        store.run(Sheet { tables, actions: &mut actions }, Duration::ZERO, &mut Unobserved, |run| run.enter_all());
        let (positions, words, numbers, turns, choices, rolls, given, answers) = Default::default();
        let width = store.words().len();
        let found = Self { positions, words, width, numbers, turns, choices, rolls, actions: given, answers };
        let budget = BASE_BUDGET + BUDGET_PER_ROW * (tables.plan.nodes.len() + tables.plan.routes.len());
        let mut explorer = Explorer {
            tables,
            found,
            budget,
            gives_several,
            position: 0,
            clock: 0,
            history: Vec::new(),
            store,
            actions,
        };
        explorer.number_position();
        while (explorer.position as usize) < explorer.found.numbers.len() {
            let position = explorer.explore_position()?;
            explorer.found.positions.push(position);
            explorer.position += 1;
        }
        Some(explorer.found)
    }
}

impl<V: Vocabulary> Explorer<'_, V> {
    /// The number of the position that the last play ended in. A new one is explored later.
    fn number_position(&mut self) -> u32 {
        let (found, words) = (&mut self.found, self.store.words());
        found.find(words).unwrap_or_else(|| {
            let number = found.numbers.len() as u32;
            found.numbers.insert(words.into(), number);
            found.words.extend(words);
            number
        })
    }

    fn explore_position(&mut self) -> Option<Position<V>> {
        let layout = self.tables.plan.layout();
        let Some(latency) = latency(View::new(&layout, self.found.words(self.position)), layout.node(ROOT)) else {
            return Some(Position { first: self.first_turn(1)?, latency: None });
        };
        let (first, overdue) = (self.first_turn(latency.saturating_sub(1))?, self.first_turn(latency.max(1))?);
        Some(Position { first, latency: Some((latency, push(&mut self.found.turns, overdue))) })
    }

    /// A `clock` above zero shows whether a cycle restarts it.
    fn first_turn(&mut self, clock: u64) -> Option<Turn<V>> {
        self.clock = clock;
        let Probe { question: Some(Question::Callback(callback)), listeners, .. } = self.play()? else { return None };
        self.turn(callback, &listeners)
    }

    /// Plays the cycle, to find what it asks after the answers so far.
    fn play(&mut self) -> Option<Probe<V>> {
        self.store.words_mut().copy_from_slice(self.found.words(self.position));
        self.store.times_mut().fill(Packed(self.clock));
        self.actions.clear();
        let mut probe = Probe { question: None, listeners: Vec::new(), step_words: Vec::new() };
        let mut game = Replay { history: &self.history, events: None::<Empty<_>>, game: &mut probe };
        let sheet = Sheet { tables: self.tables, actions: &mut self.actions };
        self.store.run(sheet, Duration::ZERO, &mut Unobserved, |run| run.cycle(&mut game)).ok()?;
        self.budget = self.budget.checked_sub(1 + self.history.len() + self.actions.len() + self.found.width / 8)?;
        (self.history.len() <= MOST_ANSWERS).then_some(probe)
    }

    fn turn(&mut self, callback: V::Callback, listeners: &[Id]) -> Option<Turn<V>> {
        let choices = listeners.iter().flat_map(|&state| self.tables.choices_of(self.tables.state(state)));
        let mut listed: Vec<_> = choices.map(|choice| choice.event).collect();
        self.budget = self.budget.checked_sub(listed.len())?;
        listed.sort_by_key(|event| event.key());
        listed.dedup();
        let layout = self.tables.plan.layout();
        let is_concurrent = |&state: &Id| layout.node(layout.node(state).parent).has(flag::CONCURRENT);
        let later = (self.gives_several && listeners.iter().any(is_concurrent)).then(HashMap::new);
        let idle = self.after(Answer::Event(None), None)?;
        self.turn_of(&mut Reply { callback, listed, later }, |event| Answer::Event(Some(event)), idle)
    }

    fn turn_of(
        &mut self,
        reply: &mut Reply<V>,
        answer: fn(V::Event) -> Answer<V::Event>,
        idle: Next,
    ) -> Option<Turn<V>> {
        let listed = reply.listed.clone().into_iter();
        let choice = |event| Some(Choice { event, then: self.after(answer(event), Some(reply))? });
        let choices = listed.map(choice).collect::<Option<Vec<_>>>()?;
        Some(Turn {
            callback: reply.callback,
            takes_several: reply.later.is_some(),
            choices: append(&mut self.found.choices, choices),
            idle,
            history: append(&mut self.found.answers, self.history.iter().copied()),
        })
    }

    /// What follows one more answer, which may be part of a `reply`.
    fn after(&mut self, answer: Answer<V::Event>, mut reply: Option<&mut Reply<V>>) -> Option<Next> {
        self.history.push(answer);
        let probe = self.play()?;
        let next = match (&probe.question, &mut reply) {
            (&Some(Question::Roll(chance)), _) => {
                let passed = self.after(Answer::Roll(true), reply.as_deref_mut())?;
                let failed = self.after(Answer::Roll(false), reply)?;
                Next::Roll(push(&mut self.found.rolls, Roll { chance, passed, failed }))
            }
            (_, Some(reply)) if reply.later.is_some() => Next::Turn(self.later_turn(reply, probe)?),
            _ => self.after_reply(probe)?,
        };
        self.history.pop();
        Some(next)
    }

    /// The turn that takes a reply's next event. Events that have had the same result share one, so that they are finite.
    fn later_turn(&mut self, reply: &mut Reply<V>, mut probe: Probe<V>) -> Option<u32> {
        let result = (core::mem::take(&mut probe.step_words), self.has_restarted_clock(), self.actions.clone());
        let later = reply.later.as_mut()?;
        if let Some(&number) = later.get(&result) {
            return Some(number);
        }
        // It needs its number at once, since an event may lead back to it.
        let (callback, idle) = (reply.callback, Next::Turn(0));
        let blank = Turn { callback, takes_several: true, choices: 0..0, idle, history: 0..0 };
        let number = push(&mut self.found.turns, blank);
        later.insert(result, number);
        let idle = self.after_reply(probe)?;
        self.found.turns[number as usize] = self.turn_of(reply, Answer::Another, idle)?;
        Some(number)
    }

    /// What the last play went on to, once the callback had no more events.
    fn after_reply(&mut self, probe: Probe<V>) -> Option<Next> {
        if let Some(Question::Callback(callback)) = probe.question {
            let turn = self.turn(callback, &probe.listeners)?;
            return Some(Next::Turn(push(&mut self.found.turns, turn)));
        }
        Some(Next::End {
            position: self.number_position(),
            restarts_clock: self.has_restarted_clock(),
            actions: append(&mut self.found.actions, self.actions.iter().copied()),
        })
    }

    fn has_restarted_clock(&self) -> bool {
        self.store.times().iter().any(|time| time.0 != self.clock)
    }
}

/// The time at which the latency of `state`, or of an active state below it, ends.
fn latency<'a>(view: View<'a, '_>, state: &'a Node) -> Option<u64> {
    match view.layout.timers[state.timers.range()].first().map(|timer| timer.length) {
        Some(Length::Fixed(nanos)) => Some(end_of(nanos)),
        _ if state.has(flag::FINITE | flag::SPLIT) => {
            view.active_children(state).find_map(|child| latency(view, child))
        }
        _ => None,
    }
}

fn push<T>(table: &mut Vec<T>, row: T) -> u32 {
    append(table, [row]).start
}
