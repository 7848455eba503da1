//! An entered state's latches and requests.

use fsm_model::layout::{Node, Route, flag};

use super::Restorer;
use crate::engine::{ON_DONE, ON_ENTER, REQUEST};
use crate::live::facts::{latch, unserved_bit};
use crate::save::LoadError;
use crate::save::error::impossible;
use crate::save::format::Entry;
use crate::save::matching::{Kind, Line};

impl<'a, Text: AsRef<str>> Restorer<'a, Text> {
    /// A line that is gone is passed over, one that is new starts as on entry, and one that is edited keeps its progress.
    pub(super) fn restore_lines(&mut self, node: &Node, entries: &[Entry]) -> Result<(), LoadError> {
        for entry in entries {
            match entry {
                Entry::OnEnter => self.test_again(node, Kind::OnEnter),
                Entry::OnDone => self.test_again(node, Kind::OnDone),
                Entry::Done if node.has(flag::SUB) => *self.word(node.region_word()) = 1,
                _ => {}
            }
        }
        let saved = entries.iter().filter_map(|entry| match entry {
            Entry::Latched(line) | Entry::Unserved(line) => Some(&**line),
            Entry::Wait { line, .. } | Entry::Chained(line) | Entry::Line(line) => Some(&**line),
            _ => None,
        });
        if saved.clone().next().is_none() {
            return Ok(());
        }
        let (layout, names) = (self.layout, self.names);
        let keys = names.routes(layout, node);
        let rows = names.pair(saved, &keys);
        let route = |name: &str| rows.get(name).map(|&row| &layout.routes[row as usize]);
        // A request cannot follow its line to a state that needs other arguments.
        let request = |name: &str| {
            route(name).filter(|route| {
                let edge = &names.chart.edges[route.index as usize];
                let needs_args = edge.target.state().is_some_and(|target| names.chart.state(target).has_params);
                let is_same = || names.is_same_target(&Line::parse(name), &Line::parse(keys.name(route.index)));
                !route.has(flag::STAY) && !edge.moves_membership() && (!needs_args || is_same())
            })
        };
        let mut dropped = None;
        for entry in entries {
            match entry {
                Entry::Wait { line, elapsed, event } => match request(line) {
                    Some(route) => self.restore_wait(node, route, *elapsed, *event)?,
                    None => dropped = Some(Line::parse(line)),
                },
                Entry::Chained(line) => {
                    if let Some(route) = request(line).filter(|route| route.has(flag::CHAINED)) {
                        let word = self.word(node.pending_word());
                        *word = *word & !REQUEST | number(node, route);
                    }
                }
                _ => {}
            }
        }
        // The trigger of a request that cannot go on is made ready to ask again.
        dropped.iter().for_each(|line| self.test_again(node, line.kind));
        for entry in entries {
            let (Entry::Latched(name) | Entry::Unserved(name)) = entry else { continue };
            let Some(route) = route(name).filter(|route| route.has(flag::LATCHED)) else { continue };
            let is_rearmed = dropped.as_ref().is_some_and(|dropped| {
                let (line, has_options) = (Line::parse(name), names.chart.edges[route.index as usize].weight.is_some());
                line.has_trigger_of(dropped) && (has_options || names.is_same_target(&line, dropped))
            });
            let (word, bit) = latch(node, route);
            *self.word(word) |= match entry {
                Entry::Unserved(_) if node.has(flag::LATENCY) => unserved_bit(bit),
                Entry::Latched(_) if !is_rearmed => bit,
                _ => 0,
            };
        }
        Ok(())
    }

    /// Has the next call, or the resumption, test the state's `on enter` or `on done` lines.
    fn test_again(&mut self, node: &Node, kind: Kind) {
        match kind {
            Kind::OnEnter if node.has(flag::ON_ENTER) => *self.word(node.pending_word()) |= ON_ENTER,
            Kind::OnDone if node.has(flag::ON_DONE) => *self.word(node.pending_word()) |= ON_DONE,
            _ => {}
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

    fn restore_wait(&mut self, node: &Node, route: &Route, elapsed: u64, event: Option<u16>) -> Result<(), LoadError> {
        if route.has(flag::READS_EVENT) && event.is_none() {
            impossible!("state `{}` waits for a line whose `do` now reads an event that was not kept", self.name(node));
        } else if !node.has(flag::LATENCY) {
            return self.make_overdue(node, route);
        }
        *self.word(node.wait_word()) = number(node, route);
        *self.word(node.wait_word() + 1) =
            event.filter(|_| route.has(flag::READS_EVENT)).map_or(0, |event| event.saturating_add(1));
        self.set_time(self.layout.timers[node.timers.start as usize].elapsed, elapsed);
        Ok(())
    }

    /// Has a request whose latency is gone taken as soon as can be.
    fn make_overdue(&mut self, node: &Node, route: &Route) -> Result<(), LoadError> {
        if route.has(flag::READS_EVENT) {
            let name = self.name(node);
            impossible!("state `{name}` waits with an event that only a latency can keep; give it one, however short");
        }
        let cells = self.machine.load_cells();
        match cells.zip(cells.and_then(|cells| cells.overdue_of(node.id))) {
            // It asks again by itself, if it still has cause to.
            _ if route.has(flag::RENEWS) => {}
            Some((cells, overdue)) => {
                *self.word(cells.word) = 1;
                *self.word(overdue.word) = number(node, route);
            }
            None => self.overdue.push(route.index),
        }
        Ok(())
    }
}

/// A route as a word holds it: counted from 1 within its state.
fn number(node: &Node, route: &Route) -> u16 {
    (route.index - node.routes) as u16 + 1
}
