//! The cycles of a machine that is classic at every level, played through the engine once and then only looked up.
//!
//! The whole progress of such a machine is its innermost state, so a transition from there always has the same result.

use core::ops::Range;
use core::time::Duration;
use std::vec::Vec;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Node, ROOT_CURSOR, flag};

use super::cycle::Ask;
use super::model::{Sheet, Store};
use super::tables::{Choice, Tables, listing};
use super::{TooManyEvents, Vocabulary};
use crate::Stream;
use crate::engine::{Memory, Unobserved};

/// Each innermost state repeats the transitions of all above it. Past this many rows for each state and edge,
/// the engine plays every cycle instead.
const MOST_ROWS: usize = 32;

pub(super) struct Shortcuts<V: Vocabulary> {
    /// One for each value of the root's cursor, then those of the machines further out.
    turns: Vec<Turn<V>>,
    choices: Vec<Choice<V, Ending>>,
    actions: Vec<V::Action>,
}

/// What one machine does when it is asked.
struct Turn<V: Vocabulary> {
    callback: V::Callback,
    choices: Range<u32>,
    /// The actions of a cycle that ends here with no change.
    staying: Range<u32>,
    /// Who is asked if it is idle; 0 for nobody.
    outer: u32,
}

/// How a cycle ends.
struct Ending {
    cursor: u16,
    actions: Range<u32>,
}

impl<V: Vocabulary> Shortcuts<V> {
    /// `None` if the machine has more to remember than its innermost state.
    pub fn new(tables: &Tables<V>) -> Option<Self> {
        let plan = &tables.plan;
        if plan.uses & (flag::SPLIT | flag::LATENCY) != 0 {
            return None;
        }
        let blank = |_| Turn { callback: tables.state(ROOT).callback, choices: 0..0, staying: 0..0, outer: 0 };
        let mut all =
            Self { turns: (0..=plan.nodes.len()).map(blank).collect(), choices: Vec::new(), actions: Vec::new() };
        let mut store = Store::new(tables, Stream::seeded(0));
        for leaf in plan.nodes.iter().filter(|node| !node.has(flag::FINITE)) {
            let mut index = usize::from(leaf.id) + 1;
            for id in tables.chart().lineage(leaf.id).take_while(|&id| id != ROOT) {
                let state = plan.layout().node(id);
                all.turns[index] = all.play_turn(tables, &mut store, leaf.id, state);
                if all.turns.len() + all.choices.len() + all.actions.len()
                    > MOST_ROWS * (plan.nodes.len() + plan.routes.len())
                {
                    return None;
                }
                if state.parent != ROOT {
                    all.turns[index].outer = all.turns.len() as u32;
                    index = all.turns.len();
                    all.turns.push(blank(0));
                }
            }
        }
        Some(all)
    }

    /// Plays each transition of `state` from `leaf`.
    fn play_turn(&mut self, tables: &Tables<V>, store: &mut Store, leaf: Id, state: &Node) -> Turn<V> {
        let (row, first) = (tables.state(state.id), self.choices.len() as u32);
        for &Choice { event, chance, then: route } in tables.choices_of(row) {
            let given = self.actions.len() as u32;
            store.words_mut()[ROOT_CURSOR] = leaf + 1;
            let sheet = Sheet { tables, actions: &mut self.actions };
            store.run(sheet, Duration::ZERO, &mut Unobserved, |run| run.end_cycle_with(state, route));
            let then = Ending { cursor: store.words()[ROOT_CURSOR], actions: given..self.actions.len() as u32 };
            self.choices.push(Choice { event, chance, then });
        }
        let given = self.actions.len() as u32;
        self.actions.extend(row.action);
        let (choices, staying) = (first..self.choices.len() as u32, given..self.actions.len() as u32);
        Turn { callback: row.callback, choices, staying, outer: 0 }
    }

    /// One cycle of an instance that is running.
    #[inline(always)]
    pub fn cycle(&self, store: &mut Store, game: &mut impl Ask<V>) -> Result<&[V::Action], TooManyEvents> {
        let mut turn = &self.turns[usize::from(store.words()[ROOT_CURSOR])];
        loop {
            let mut is_idle = true;
            if let Some(event) = game.ask_for_one(turn.callback)? {
                for choice in listing(rows(&self.choices, &turn.choices), event) {
                    is_idle = false;
                    if choice.passes(&mut store.stream) {
                        store.words_mut()[ROOT_CURSOR] = choice.then.cursor;
                        return Ok(rows(&self.actions, &choice.then.actions));
                    }
                }
            }
            if !is_idle || turn.outer == 0 {
                return Ok(rows(&self.actions, &turn.staying));
            }
            turn = &self.turns[turn.outer as usize];
        }
    }
}

#[inline(always)]
pub(super) fn rows<'a, T>(table: &'a [T], range: &Range<u32>) -> &'a [T] {
    &table[range.start as usize..range.end as usize]
}
