//! Does what the printed source of a guard, handler or `do` block does.

use std::time::Duration;

use super::{Request, Run};
use crate::probe::millis;
use crate::spec::{Event, Goal, Guard, Id, Item, RAISE_QUESTION, Reading, Trigger};
use crate::token::Token;

impl<'a> Run<'a, '_> {
    fn is_in(&self, state: Id) -> bool {
        match self.frozen.get(&self.spec[state].root) {
            Some(active) => active.contains(&state),
            None => self.memory.is_active(state),
        }
    }

    pub fn passes_guard(&mut self, item: &Item) -> bool {
        match item.guard {
            None => true,
            Some(Guard::Asked) => self.probe.guard(item.site),
            Some(Guard::IsIn(state)) => self.is_in(state),
        }
    }

    pub fn argument(&mut self, item: &Item, goal: Goal) -> Option<Token> {
        goal.named().filter(|&state| self.spec[state].has_parameter).map(|_| self.probe.argument(item.site))
    }

    /// Runs the state's handler for a trigger, if it has one. `other` is what `source()` or `target()` gives.
    pub fn run_hook(&mut self, state: Id, wanted: fn(Trigger) -> bool, other: Option<Id>) -> Option<Request<'a>> {
        let handler = self.spec[state].items.iter().find(|item| item.is_handler() && wanted(item.trigger))?;
        self.run_body(state, handler, None, other)
    }

    /// Gives the last request that the body made.
    pub fn run_body(
        &mut self,
        state: Id,
        item: &'a Item,
        event: Option<Event>,
        other: Option<Id>,
    ) -> Option<Request<'a>> {
        let (body, site) = (item.body.as_ref()?, item.site);
        let reading = self.read(state, body.reading, event, other);
        match item.trigger {
            Trigger::Enter if item.is_handler() => self.probe.enter(site, reading),
            Trigger::Exit => self.probe.exit(site, reading),
            Trigger::Pause => self.probe.pause(site, reading),
            Trigger::Resume => self.probe.resume(site, reading),
            _ => self.probe.run(site, reading),
        }
        if let Some(raised) = body.raise.filter(|_| self.probe.wants(site, RAISE_QUESTION)) {
            self.enqueue(self.memory.queue.len(), raised, false);
        }
        let mut request = None;
        for (index, &goal) in body.requests.iter().enumerate() {
            if self.probe.wants(site, index as u64) {
                let argument = self.argument(item, goal);
                request = Some(Request { source: state, item: Some(item), goal, argument, event });
            }
        }
        if let Some(sibling) = body.flow {
            self.flow(state, sibling, site);
        }
        request
    }

    fn read(&mut self, state: Id, reading: Reading, event: Option<Event>, other: Option<Id>) -> u64 {
        match reading {
            Reading::Nothing => 0,
            Reading::Dt => millis(self.dt),
            Reading::TimeInState => millis(Duration::from_nanos(self.at(state).clock)),
            Reading::Source | Reading::Target => other.unwrap_or(0) as u64,
            Reading::Field => match event {
                Some(Event::A(n) | Event::B { n }) => n,
                _ => unreachable!("the pattern binds a field"),
            },
            Reading::Degree => 1000 * u64::from(self.memory.has_degree(self.spec, state)),
            Reading::IsActive => self.memory.is_active(state).into(),
            Reading::IsIn(other) => self.is_in(other).into(),
            Reading::Parameter(owner) => self.at(owner).parameter.as_mut().expect("it has one").bump(),
            Reading::Local(owner) => self.at(owner).local.as_mut().expect("it has one").bump(),
        }
    }
}
