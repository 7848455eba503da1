//! Leading the engine along a cycle whose beginning is known.

use fsm_model::chart::Id;

use crate::Stream;
use crate::data::Vocabulary;
use crate::data::cycle::Ask;

/// What a callback gave, or whether a roll passed.
#[derive(Clone, Copy)]
pub(in crate::data) enum Answer<Event> {
    Event(Option<Event>),
    /// One more event from the last callback.
    Another(Event),
    Roll(bool),
}

/// Answers from `history`, then with `events`, and then leaves the answers to `game`.
pub(in crate::data) struct Replay<'a, V: Vocabulary, Events, Game> {
    pub history: &'a [Answer<V::Event>],
    pub events: Option<Events>,
    pub game: &'a mut Game,
}

impl<V: Vocabulary, Events, Game> Replay<'_, V, Events, Game> {
    /// The next answer that is not given along with an earlier one.
    fn take_answer(&mut self) -> Option<Answer<V::Event>> {
        let answer = *self.history.split_off_first()?;
        while let [Answer::Another(_), rest @ ..] = self.history {
            self.history = rest;
        }
        Some(answer)
    }
}

impl<'a, V: Vocabulary, Events: Iterator<Item = V::Event>, Game: Ask<V>> Ask<V> for Replay<'a, V, Events, Game> {
    fn ask(&mut self, callback: V::Callback) -> impl Iterator<Item = V::Event> + use<'a, V, Events, Game> {
        let later = self.history.iter().skip(1).take_while(|answer| !matches!(answer, Answer::Event(_)));
        let others = later.filter_map(|&answer| if let Answer::Another(event) = answer { Some(event) } else { None });
        let (past, held, new) = match self.take_answer() {
            Some(Answer::Event(event)) => (event, None, None),
            _ if self.events.is_some() => (None, self.events.take(), None),
            _ => (None, None, Some(self.game.ask(callback))),
        };
        past.into_iter().chain(others).chain(held.into_iter().flatten()).chain(new.into_iter().flatten())
    }

    fn roll(&mut self, chance: f32, stream: &mut Stream) -> bool {
        match self.take_answer() {
            Some(Answer::Roll(has_passed)) => has_passed,
            _ => self.game.roll(chance, stream),
        }
    }

    fn listen(&mut self, states: impl Iterator<Item = Id>) {
        if self.history.is_empty() {
            self.game.listen(states);
        }
    }

    fn end_step(&mut self, words: &[u16]) {
        if self.history.is_empty() {
            self.game.end_step(words);
        }
    }
}
