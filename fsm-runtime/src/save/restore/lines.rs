//! An entered state's clock, timers, latches and requests.

use core::cell::LazyCell;

use fsm_model::chart::Trigger;
use fsm_model::layout::{Length, Node, Route, flag};

use super::Restorer;
use crate::engine::{ON_DONE, ON_ENTER, REQUEST, UNMEASURED};
use crate::live::facts::latch;
use crate::save::LoadError;
use crate::save::error::impossible;
use crate::save::format::Entry;
use crate::save::names::{has_trigger, is_latch_of};

impl<'a, Text: AsRef<str>> Restorer<'a, Text> {
    /// An entry for a line or timer that is gone is passed over. One that is new starts as it would on entry.
    pub(super) fn restore_lines(&mut self, node: &Node, entries: &[Entry]) -> Result<(), LoadError> {
        let (layout, names) = (self.layout, self.names);
        let routes = LazyCell::new(|| names.routes(layout, node));
        let latches = LazyCell::new(|| names.latches(layout, node));
        let timers = LazyCell::new(|| names.timers(layout, node));
        let route = |row: Option<u32>| row.map(|row| &layout.routes[row as usize]);
        let timer = |name| timers.find(name).map(|row| layout.timers[row as usize]);
        self.forget_lengths(node);
        let wait =
            entries.iter().find_map(|entry| if let Entry::Wait { line, .. } = entry { Some(line) } else { None });
        // The trigger of a request that cannot go on waiting is made ready to ask again.
        let dropped = wait.filter(|line| !node.has(flag::LATENCY) || routes.find(line).is_none());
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
                    let has_options = |route: &Route| names.chart.edges[route.index as usize].weight.is_some();
                    let is_rearmed = |route| dropped.is_some_and(|line| is_latch_of(name, line, has_options(route)));
                    let latched = route(latches.find(name)).filter(|route| route.has(flag::LATCHED));
                    if let Some(route) = latched.filter(|route| !is_rearmed(route)) {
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
                        self.chain(node, route);
                    }
                }
                Entry::OnEnter if node.has(flag::ON_ENTER) => *self.word(node.pending_word()) |= ON_ENTER,
                Entry::OnDone if node.has(flag::ON_DONE) => *self.word(node.pending_word()) |= ON_DONE,
                Entry::Done if node.has(flag::SUB) => *self.word(node.region_word()) = 1,
                _ => {}
            }
        }
        if let Some(line) = dropped {
            self.ask_again(node, line, route(routes.find(line)));
        }
        Ok(())
    }

    fn chain(&mut self, node: &Node, route: &Route) {
        let word = self.word(node.pending_word());
        *word = *word & !REQUEST | number(node, route);
    }

    /// Has the next call, or the resumption, repeat a dropped request that an entry or a completion made.
    fn ask_again(&mut self, node: &Node, line: &str, route: Option<&Route>) {
        self.overdue.extend(route.map(|route| route.index));
        let needs_args = |route: &Route| self.layout.node(route.target).has(flag::PARAMS);
        if let Some(route) = route.filter(|route| route.has(flag::CHAINED) && !needs_args(route)) {
            self.chain(node, route);
        } else if node.has(flag::ON_ENTER) && has_trigger(line, &Trigger::Enter) {
            *self.word(node.pending_word()) |= ON_ENTER;
        } else if node.has(flag::ON_DONE) && has_trigger(line, &Trigger::Done) {
            *self.word(node.pending_word()) |= ON_DONE;
        }
    }

    /// Has the next call test the `on enter` and `on done` lines whose moment passed before an update brought them.
    pub(super) fn queue_untested_lines(&mut self, node: &'a Node, entries: &[Entry]) {
        if !node.has(flag::ON_ENTER | flag::ON_DONE) || !self.view().is_entered(node) {
            return;
        }
        if node.has(flag::ON_ENTER) && !entries.contains(&Entry::HasOnEnter) {
            *self.word(node.pending_word()) |= ON_ENTER;
        }
        if node.has(flag::ON_DONE) && !entries.contains(&Entry::HasOnDone) && self.view().is_done(node) {
            *self.word(node.pending_word()) |= ON_DONE;
        }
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
        if route.has(flag::READS_EVENT) && event.is_none() {
            impossible!("state `{}` waits for a line whose `do` now reads an event that was not kept", self.name(node));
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
