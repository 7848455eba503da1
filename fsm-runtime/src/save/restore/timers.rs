//! An entered state's clock and timers.

use fsm_model::layout::{Length, Node, Timer, TimerKind, flag};

use super::Restorer;
use crate::engine::{UNMEASURED, carried_over};
use crate::live::facts::routes_of;
use crate::save::format::Entry;
use crate::save::matching::Line;

impl<Text: AsRef<str>> Restorer<'_, Text> {
    /// A timer that is gone is passed over, one that is new starts at zero, and one that is edited keeps its progress.
    pub(super) fn restore_timers(&mut self, node: &Node, entries: &[Entry]) {
        // The state's next tick, which has the context, computes the lengths that the save lacks.
        for timer in &self.layout.timers[node.timers.range()] {
            if let Length::Computed(cell) = timer.length {
                self.set_time(cell, UNMEASURED);
            }
        }
        let clock = entries.iter().find_map(|entry| if let Entry::Clock(nanos) = entry { Some(*nanos) } else { None });
        let untested =
            entries.iter().find_map(|entry| if let Entry::Untested(time) = entry { Some(*time) } else { None });
        if let Some(nanos) = clock.filter(|_| node.has(flag::CLOCK)) {
            let is_catching_up = untested.is_some() || node.has(flag::HOLDS_BACK);
            self.set_time(node.times.start, if is_catching_up { nanos } else { nanos.min(self.first_deadline(node)) });
        }
        if node.has(flag::HOLDS_BACK) {
            self.set_time(node.untested_time(), untested.unwrap_or(0));
        }
        let saved = entries.iter().filter_map(|entry| match entry {
            Entry::Elapsed(name, nanos) | Entry::Length(name, nanos) => Some((entry, name.as_str(), *nanos)),
            _ => None,
        });
        if saved.clone().next().is_none() {
            return;
        }
        let keys = self.names.timers(self.layout, node);
        let rows = self.names.pair(saved.clone().map(|(_, name, _)| name), &keys);
        for (entry, name, nanos) in saved.clone() {
            let Some(&row) = rows.get(name) else { continue };
            let timer = &self.layout.timers[row as usize];
            let is_edited = name != keys.name(row) && !Line::parse(name).has_trigger_of(&Line::parse(keys.name(row)));
            let old_length = || {
                let computed = saved.clone().find(|it| matches!(it.0, Entry::Length(..)) && it.1 == name);
                computed.map(|it| it.2).or(Line::parse(name).nanos())
            };
            match (entry, timer.length) {
                (Entry::Elapsed(..), _) if is_edited => {
                    self.set_time(timer.elapsed, retimed(timer, nanos, old_length()))
                }
                // Version 1 had no tolerance, so its line has yet to be tested for a period that is a little short.
                (Entry::Elapsed(..), _) if timer.kind == TimerKind::Every && untested.is_none() => {
                    let unfinished = old_length().filter(|&length| nanos < length);
                    self.set_time(timer.elapsed, unfinished.map_or(nanos, |length| carried_over(nanos, length)));
                }
                (Entry::Elapsed(..), _) => self.set_time(timer.elapsed, nanos),
                (_, Length::Computed(cell)) if !is_edited => self.set_time(cell, nanos),
                _ => {}
            }
        }
    }

    /// An update may bring a deadline before the saved clock. The state was not late for it, so it must pass on no time.
    fn first_deadline(&self, node: &Node) -> u64 {
        let routes = routes_of(self.layout, node).iter();
        let deadlines =
            routes.filter(|route| route.has(flag::AFTER) && route.has(flag::DEADLINE) && !route.has(flag::LATCHED));
        let lengths = deadlines.map(|route| self.layout.timers[route.timer as usize].length);
        lengths
            .filter_map(|length| if let Length::Fixed(nanos) = length { Some(nanos) } else { None })
            .min()
            .unwrap_or(u64::MAX)
    }

    pub(super) fn set_time(&mut self, cell: u32, nanos: u64) {
        self.machine.cells_mut().set_time(cell, nanos);
    }
}

/// How far a period whose length has changed has come.
fn retimed(timer: &Timer, elapsed: u64, old_length: Option<u64>) -> u64 {
    // An `every` line holds on to the period that has just ended, until the next tick.
    let elapsed = old_length.filter(|_| timer.kind == TimerKind::Every).map_or(elapsed, |old| elapsed % old.max(1));
    if let Length::Fixed(length) = timer.length { carried_over(elapsed, length) } else { elapsed }
}
