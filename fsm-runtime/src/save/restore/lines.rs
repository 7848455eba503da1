//! An entered state's clock, timers, latches and requests.

use core::cell::LazyCell;

use fsm_model::layout::{Length, Node, Route, flag};

use super::Restorer;
use crate::engine::{ON_DONE, ON_ENTER, REQUEST, UNMEASURED};
use crate::live::facts::latch;
use crate::save::LoadError;
use crate::save::error::impossible;
use crate::save::format::Entry;

impl<Text: AsRef<str>> Restorer<'_, Text> {
    /// An entry for a line or timer that is gone is passed over. One that is new starts as it would on entry.
    pub(super) fn restore_lines(&mut self, node: &Node, entries: &[Entry]) -> Result<(), LoadError> {
        let (layout, names) = (self.layout, self.names);
        let routes = LazyCell::new(|| names.routes(layout, node));
        let latches = LazyCell::new(|| names.latches(layout, node));
        let timers = LazyCell::new(|| names.timers(layout, node));
        let route = |row: Option<u32>| row.map(|row| &layout.routes[row as usize]);
        let timer = |name| timers.find(name).map(|row| layout.timers[row as usize]);
        self.forget_lengths(node);
        for entry in entries {
            match entry {
                Entry::Clock(nanos) if node.has(flag::CLOCK) => self.set_time(node.times.start, *nanos),
                Entry::Elapsed(name, nanos) => {
                    if let Some(timer) = timer(name) {
                        self.set_time(timer.elapsed, *nanos);
                    }
                }
                Entry::Length(name, nanos) => {
                    if let Some(Length::Computed(cell)) = timer(name).map(|timer| timer.length) {
                        self.set_time(cell, *nanos);
                    }
                }
                Entry::Latched(name) => {
                    if let Some(route) = route(latches.find(name)).filter(|route| route.has(flag::LATCHED)) {
                        let (word, bit) = latch(node, route);
                        *self.word(word) |= bit;
                    }
                }
                Entry::Wait { line, elapsed, event } if node.has(flag::LATENCY) => {
                    if let Some(route) = route(routes.find(line)) {
                        self.restore_wait(node, route, *elapsed, *event)?;
                    }
                }
                Entry::Chained(line) => {
                    if let Some(route) = route(routes.find(line)).filter(|route| route.has(flag::CHAINED)) {
                        let word = self.word(node.pending_word());
                        *word = *word & !REQUEST | number(node, route);
                    }
                }
                Entry::OnEnter if node.has(flag::ON_ENTER) => *self.word(node.pending_word()) |= ON_ENTER,
                Entry::OnDone if node.has(flag::ON_DONE) => *self.word(node.pending_word()) |= ON_DONE,
                Entry::Done if node.has(flag::SUB) => *self.word(node.region_word()) = 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn set_time(&mut self, cell: u32, nanos: u64) {
        self.machine.cells_mut().set_time(cell, nanos);
    }

    /// The state's next tick, which has the context, computes those that the save lacks.
    fn forget_lengths(&mut self, node: &Node) {
        for timer in &self.layout.timers[node.timers.range()] {
            if let Length::Computed(cell) = timer.length {
                self.set_time(cell, UNMEASURED);
            }
        }
    }

    fn restore_wait(&mut self, node: &Node, route: &Route, elapsed: u64, event: Option<u16>) -> Result<(), LoadError> {
        if route.has(flag::STAY) || self.names.chart.edges[route.index as usize].moves_membership() {
            impossible!("state `{}` waits for a line that is never delayed", self.name(node));
        }
        *self.word(node.wait_word()) = number(node, route);
        *self.word(node.wait_word() + 1) =
            event.filter(|_| route.has(flag::READS_EVENT)).map_or(0, |event| event.saturating_add(1));
        self.set_time(self.layout.timers[node.timers.start as usize].elapsed, elapsed);
        Ok(())
    }
}

/// A route as a word holds it: counted from 1 within its state.
fn number(node: &Node, route: &Route) -> u16 {
    (route.index - node.routes) as u16 + 1
}
