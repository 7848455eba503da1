//! The cycles of a machine with few positions, played through the engine once and then only looked up.
//!
//! A *position* is the words of an instance between two cycles. From there a cycle depends only on whether a latency
//! has passed, on what the callbacks answer and on how the rolls fall.

mod explore;
mod replay;

use core::ops::Range;
use core::time::Duration;
use std::collections::BTreeMap;
use std::{boxed::Box, vec::Vec};

use fsm_model::layout::nanos;

use super::Vocabulary;
use super::cycle::Ask;
use super::model::Store;
use super::tables::{Choice, listing, rows};
use crate::Stream;
use crate::engine::{Memory, Packed};
use replay::Answer;
pub(super) use replay::Replay;

pub(super) struct Shortcuts<V: Vocabulary> {
    positions: Vec<Position<V>>,
    /// The words of each position in turn, and how many each has.
    words: Vec<u16>,
    width: usize,
    numbers: BTreeMap<Box<[u16]>, u32>,
    turns: Vec<Turn<V>>,
    choices: Vec<Choice<V, Next>>,
    rolls: Vec<Roll>,
    actions: Vec<V::Action>,
    answers: Vec<Answer<V::Event>>,
}

struct Position<V: Vocabulary> {
    first: Turn<V>,
    /// The latency of an active state, and the turn that comes first instead once it has passed.
    latency: Option<(u64, u32)>,
}

/// A callback is asked.
struct Turn<V: Vocabulary> {
    callback: V::Callback,
    /// Whether each listed event leads, past its rolls, to the turn that takes the callback's next event.
    takes_several: bool,
    choices: Range<u32>,
    /// What follows no event, or one that nobody lists.
    idle: Next,
    /// The answers that lead here.
    history: Range<u32>,
}

struct Roll {
    chance: f32,
    passed: Next,
    failed: Next,
}

enum Next {
    End { position: u32, restarts_clock: bool, actions: Range<u32> },
    Turn(u32),
    Roll(u32),
}

/// How far a cycle could be looked up.
pub(super) enum Lookup<Events> {
    /// To its end, with these actions.
    Done(Range<u32>),
    /// Until, after the answers in `history`, a turn that takes one event was given several. Only the random stream has moved.
    Several { history: Range<u32>, events: Events },
}

impl<V: Vocabulary> Shortcuts<V> {
    /// The number of the position with these words.
    pub fn find(&self, words: &[u16]) -> Option<u32> {
        self.numbers.get(words).copied()
    }

    #[inline]
    pub fn words(&self, position: u32) -> &[u16] {
        &self.words[position as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn actions(&self, actions: &Range<u32>) -> &[V::Action] {
        rows(&self.actions, actions)
    }

    /// A game that gives the answers of a cycle that was cut short again, then `events`, and then its own.
    pub fn replay<'a, Events, Game>(
        &'a self,
        history: &Range<u32>,
        events: Events,
        game: &'a mut Game,
    ) -> Replay<'a, V, Events, Game> {
        Replay { history: rows(&self.answers, history), events: Some(events), game }
    }

    /// One cycle from `position`, which it moves. The words in `store` are neither read nor written.
    #[inline(always)]
    pub fn cycle<Game: Ask<V>>(
        &self,
        position: &mut u32,
        store: &mut Store,
        dt: Duration,
        game: &mut Game,
    ) -> Lookup<impl Iterator<Item = V::Event> + use<V, Game>> {
        let start = &self.positions[*position as usize];
        let (mut turn, mut clock) = (&start.first, None);
        if let Some((latency, overdue)) = start.latency {
            let elapsed = *clock.insert(store.times()[0].0.saturating_add(nanos(dt)));
            if elapsed >= latency {
                turn = &self.turns[overdue as usize];
            }
        }
        loop {
            let mut events = game.ask(turn.callback);
            let mut next = &turn.idle;
            if turn.takes_several {
                for event in events {
                    if let Some(&Next::Turn(more)) = self.take(turn, event, &mut store.stream) {
                        turn = &self.turns[more as usize];
                    }
                }
                next = &turn.idle;
            } else if let Some(event) = events.next() {
                if let Some(second) = events.next() {
                    let events = [event, second].into_iter().chain(events);
                    return Lookup::Several { history: turn.history.clone(), events };
                }
                next = self.take(turn, event, &mut store.stream).unwrap_or(next);
            }
            match next {
                Next::End { position: end, restarts_clock, actions } => {
                    if let Some(clock) = if *restarts_clock { Some(0) } else { clock } {
                        store.times_mut()[0] = Packed(clock);
                    }
                    *position = *end;
                    return Lookup::Done(actions.clone());
                }
                Next::Turn(next) => turn = &self.turns[*next as usize],
                Next::Roll(_) => unreachable!("only an event leads to a roll"),
            }
        }
    }

    /// What follows an event and its rolls, if the turn lists it.
    #[inline(always)]
    fn take(&self, turn: &Turn<V>, event: V::Event, stream: &mut Stream) -> Option<&Next> {
        let mut next = &listing(rows(&self.choices, &turn.choices), event).next()?.then;
        while let Next::Roll(roll) = *next {
            let roll = &self.rolls[roll as usize];
            next = if stream.roll(roll.chance) { &roll.passed } else { &roll.failed };
        }
        Some(next)
    }
}
