//! Leading the engine along a cycle whose beginning is known.

use fsm_model::chart::Id;

use crate::Stream;
use crate::data::Vocabulary;
use crate::data::cycle::Ask;

/// What a callback gave, or whether a roll passed.
#[derive(Clone, Copy)]
pub(in crate::data) enum Answer<Event> {
    Event(Option<Event>),
    Roll(bool),
}

/// Answers from `history`, then with `events`, and then leaves the answers to `game`.
pub(in crate::data) struct Replay<'a, V: Vocabulary, Events, Game> {
    pub history: &'a [Answer<V::Event>],
    pub events: Option<Events>,
    pub game: &'a mut Game,
}

impl<'a, V: Vocabulary, Events: Iterator<Item = V::Event>, Game: Ask<V>> Ask<V> for Replay<'a, V, Events, Game> {
    fn ask(&mut self, callback: V::Callback) -> impl Iterator<Item = V::Event> + use<'a, V, Events, Game> {
        let (past, held, new) = match self.history.split_off_first() {
            Some(&Answer::Event(event)) => (event, None, None),
            _ if self.events.is_some() => (None, self.events.take(), None),
            _ => (None, None, Some(self.game.ask(callback))),
        };
        past.into_iter().chain(held.into_iter().flatten()).chain(new.into_iter().flatten())
    }

    fn roll(&mut self, chance: f32, stream: &mut Stream) -> bool {
        match self.history.split_off_first() {
            Some(&Answer::Roll(has_passed)) => has_passed,
            _ => self.game.roll(chance, stream),
        }
    }

    fn listen(&mut self, state: Id) {
        if self.history.is_empty() {
            self.game.listen(state);
        }
    }
}
