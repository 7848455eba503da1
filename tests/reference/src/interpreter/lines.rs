//! Testing a line, and deciding whether a request is refused, holds, waits or goes ahead.

use std::time::Duration;

use super::{Request, Run, Wait};
use crate::spec::{Chance, Effect, Event, Goal, Id, Item, Site, Trigger};

/// What came of a line that matched, or of a handler's request.
pub enum Verdict<'a> {
    Refused,
    /// A `stay` or a hold.
    Stayed,
    Waiting,
    /// By the rule for parallel states.
    Dropped,
    Go(Request<'a>),
}

impl<'a> Run<'a, '_> {
    /// Tests the lines whose trigger has fired, until one matches.
    pub fn test_lines(&mut self, state: Id, fired: impl Fn(&Item) -> bool) -> Option<Verdict<'a>> {
        let mut lines = self.spec[state].items.iter().filter(|item| !item.is_handler() && fired(item));
        lines.find_map(|line| self.test_line(state, line, None))
    }

    pub fn test_line(&mut self, source: Id, line: &'a Item, event: Option<Event>) -> Option<Verdict<'a>> {
        if !self.passes_guard(line) {
            return None;
        }
        if self.renews_without_roll(source, line) {
            return Some(Verdict::Waiting);
        }
        if line.goals().iter().all(|&goal| self.refuses(source, Some(line), goal)) {
            return None;
        }
        if matches!(line.trigger, Trigger::After(_)) {
            self.at(source).spent.push(line.site);
        }
        let goal = if self.roll(line) { self.pick_goal(source, line)? } else { return None };
        Some(self.decide(Request { source, item: Some(line), goal, argument: None, event }))
    }

    fn renews_without_roll(&mut self, state: Id, line: &Item) -> bool {
        let rolls = line.chance.is_some() || matches!(line.effect, Effect::Choose(_));
        let Some(wait) = &mut self.at(state).wait else { return false };
        let renews = rolls && matches!(line.trigger, Trigger::Tick) && wait.request.site() == Some(line.site);
        wait.asked_this_tick |= renews;
        renews
    }

    pub fn roll(&mut self, line: &Item) -> bool {
        match line.chance {
            None | Some(Chance::Always) => true,
            Some(Chance::Never) => false,
            Some(Chance::Asked) => self.probe.chance(line.site) >= 1.0,
        }
    }

    /// With certain odds a draw has one option that weighs anything, so `choose` also takes the highest.
    fn pick_goal(&mut self, source: Id, line: &Item) -> Option<Goal> {
        if let Effect::Go(goal) = line.effect {
            return Some(goal);
        }
        let (mut winner, mut highest) = (None, 0.0);
        for (index, &goal) in line.goals().iter().enumerate() {
            let weight = match line.effect {
                Effect::Choose(_) => self.probe.weight(line.site, index as u64),
                _ => self.probe.score(line.site, index as u64),
            };
            if weight > highest && !self.refuses(source, Some(line), goal) {
                (winner, highest) = (Some(goal), weight);
            }
        }
        winner
    }

    pub fn submit(&mut self, request: Request<'a>) -> Verdict<'a> {
        if self.refuses(request.source, request.item, request.goal) { Verdict::Refused } else { self.decide(request) }
    }

    fn decide(&mut self, mut request: Request<'a>) -> Verdict<'a> {
        let (source, item) = (request.source, request.item.expect("the request comes from inside"));
        if request.goal == Goal::Stay || self.holds(&request) {
            self.at(source).wait = None;
            if request.goal == Goal::Stay {
                self.step.stayed.push(source);
                self.run_body(source, item, request.event, None);
            }
            return Verdict::Stayed;
        }
        let waits = !self.at(source).latency.is_zero();
        if !waits && request.event.is_some() && self.committed.iter().any(|&state| self.would_leave(&request, state)) {
            return Verdict::Dropped;
        }
        if !item.is_handler() {
            request.argument = self.argument(item, request.goal);
        }
        if !waits {
            return Verdict::Go(request);
        }
        let is_same = |old: &Wait| {
            old.request.site() == request.site() && (!item.is_handler() || old.request.goal == request.goal)
        };
        let waited = self.at(source).wait.take().filter(is_same).map_or(Duration::ZERO, |old| old.waited);
        self.at(source).wait = Some(Wait { request, waited, asked_this_tick: true });
        Verdict::Waiting
    }

    pub fn holds(&self, request: &Request) -> bool {
        let source = request.source;
        let is_there = match request.goal {
            Goal::To(target) => self.spec.is_below(target, source) && self.memory.is_active(target),
            Goal::Clear(target) => {
                self.spec.parent(target) == Some(source)
                    && self.memory.is_active(target)
                    && self.memory.entered[&source].underneath.is_empty()
            }
            _ => false,
        };
        is_there && request.event.is_none()
    }

    /// Takes the transition, if the verdict is one, with the chain that it begins.
    pub fn carry_out(&mut self, verdict: Option<Verdict<'a>>) -> bool {
        let Some(Verdict::Go(request)) = verdict else { return false };
        let root = self.spec[request.source].root;
        self.take(request);
        self.run_chain(root, 1);
        true
    }
}

impl Request<'_> {
    fn site(&self) -> Option<Site> {
        self.item.map(|item| item.site)
    }
}
