//! Testing a line, and deciding whether a request is refused, holds, waits or goes ahead.

use super::{Entered, Request, Run, Wait};
use crate::spec::{Chance, Effect, Event, Goal, Id, Item, Site, Trigger};
use crate::token::Token;

/// What came of a line that matched, or of a handler's request.
pub enum Verdict<'a> {
    Refused,
    /// A `stay` or a hold.
    Stayed,
    Waiting,
    Go(Request<'a>),
}

enum Test {
    Failed,
    /// A polled line that has rolled keeps its wait going.
    Renewed,
    Matched(Goal),
}

/// Whether the line has a `when`, `after` or `every`.
fn is_triggered(line: &Item) -> bool {
    !line.is_handler() && matches!(line.trigger, Trigger::When(_) | Trigger::After(_) | Trigger::Every(_))
}

impl Entered<'_> {
    /// Whether a `when` or `after` line may ask now.
    pub fn may_ask(&self, line: Site) -> bool {
        let awaits_its_turn = self.unserved.contains(&line) && self.wait.is_some();
        !self.used_up.contains(&line) && !awaits_its_turn
    }

    pub fn use_up(&mut self, line: Site) {
        self.used_up.insert(line);
        self.unserved.remove(&line);
    }

    fn ask_again(&mut self, line: Site) {
        if self.used_up.remove(&line) {
            self.unserved.insert(line);
        }
    }
}

impl<'a> Run<'a, '_> {
    /// Tests the lines whose trigger has fired, and gives what came of the one that won.
    pub fn test_lines(&mut self, state: Id, fired: impl Fn(&Item) -> bool) -> Option<Verdict<'a>> {
        let mut matched = Vec::new();
        let (mut winner, mut argument) = (None, None);
        for line in self.spec[state].items.iter().filter(|item| !item.is_handler() && fired(item)) {
            if matched.contains(&line.trigger) || winner.is_some_and(|winner| self.loses(state, line, winner)) {
                continue;
            }
            let goal = match self.test_line(state, line) {
                Test::Failed => continue,
                Test::Renewed => return Some(Verdict::Waiting),
                Test::Matched(goal) => goal,
            };
            matched.push(line.trigger);
            if goal == Goal::Stay && is_triggered(line) {
                if matches!(line.trigger, Trigger::When(_)) && winner.is_none() {
                    self.step.stayed.push(state);
                }
                self.run_body(state, line, None, None);
                continue;
            }
            argument = self.argument_unless_held(state, line, goal, None);
            winner = Some((line, goal));
            if !is_triggered(line) {
                break;
            }
        }
        let (line, goal) = winner?;
        if !matches!(line.trigger, Trigger::Enter | Trigger::Done) {
            self.late = self.lateness(state, line);
        }
        Some(self.decide(Request { source: state, item: Some(line), goal, argument, event: None }))
    }

    /// Whether a line goes untested because one above it, with another trigger, has won. A `when` may then ask again.
    fn loses(&mut self, state: Id, line: &Item, (winner, goal): (&Item, Goal)) -> bool {
        if is_triggered(line) && matches!(line.effect, Effect::Go(Goal::Stay)) {
            let stays_active = self.at(state).latency.length > 0 || self.spec.keeps_entered(state, goal);
            let margin = self.at(state).timers.get(&winner.site).map_or(0, |timer| timer.tolerance());
            return !stays_active && self.overdue(state, line) <= self.overdue(state, winner).saturating_add(margin);
        }
        if !self.competes(state, line, goal) {
            let entered = self.at(state);
            match (line.trigger, entered.timers.get_mut(&line.site)) {
                (Trigger::When(_), _) => entered.ask_again(line.site),
                (Trigger::Every(_), Some(timer)) => {
                    timer.elapsed = (timer.length - timer.tolerance()).saturating_sub(1)
                }
                _ => {}
            }
        }
        true
    }

    fn competes(&self, state: Id, loser: &Item, winner: Goal) -> bool {
        !matches!(winner, Goal::Push(_))
            && !loser.goals().iter().all(|&goal| self.spec.are_independent(state, [goal, winner]))
    }

    /// Whether a more urgent line waits, and would ask again if this one replaced it.
    fn is_outranked(&self, source: Id, line: &Item) -> bool {
        let entered = &self.memory.entered[&source];
        let waiting = entered.wait.as_ref().and_then(|wait| wait.request.site());
        let may_replace = is_triggered(line) || line.trigger == Trigger::Tick;
        may_replace
            && line.goals().iter().any(|&goal| goal != Goal::Stay)
            && waiting.is_some_and(|site| site < line.site && entered.used_up.contains(&site))
    }

    pub fn test_event_line(&mut self, source: Id, line: &'a Item, event: Event) -> Option<Verdict<'a>> {
        let Test::Matched(goal) = self.test_line(source, line) else { return None };
        let argument = self.argument_unless_held(source, line, goal, Some(event));
        Some(self.decide(Request { source, item: Some(line), goal, argument, event: Some(event) }))
    }

    fn argument_unless_held(&mut self, source: Id, line: &Item, goal: Goal, event: Option<Event>) -> Option<Token> {
        if event.is_none() && self.is_there(source, goal) { None } else { self.argument(line, goal) }
    }

    fn test_line(&mut self, source: Id, line: &Item) -> Test {
        if !self.passes_guard(line) {
            return Test::Failed;
        }
        if self.renews_without_roll(source, line) {
            return Test::Renewed;
        }
        if self.is_outranked(source, line) || line.goals().iter().all(|&goal| self.refuses(source, Some(line), goal)) {
            if matches!(line.trigger, Trigger::When(_)) {
                self.at(source).ask_again(line.site);
            }
            return Test::Failed;
        }
        if matches!(line.trigger, Trigger::After(_)) {
            self.at(source).use_up(line.site);
        }
        let goal = if self.roll(line) { self.pick_goal(source, line) } else { None };
        goal.map_or(Test::Failed, Test::Matched)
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

    fn decide(&mut self, request: Request<'a>) -> Verdict<'a> {
        let (source, item) = (request.source, request.item.expect("the request comes from inside"));
        if request.goal == Goal::Stay || self.holds(&request) {
            if let Some(cancelled) = self.at(source).wait.take().and_then(|wait| wait.request.site()) {
                self.at(source).ask_again(cancelled);
            }
            if request.goal == Goal::Stay {
                self.step.stayed.push(source);
                self.run_body(source, item, request.event, None);
            }
            return Verdict::Stayed;
        }
        if self.at(source).latency.length == 0 {
            return Verdict::Go(request);
        }
        let old = self.at(source).wait.take().map(|wait| wait.request);
        let is_same = |old: &Request| old.site() == request.site() && (!item.is_handler() || old.goal == request.goal);
        if !old.as_ref().is_some_and(is_same) {
            self.at(source).latency.elapsed = self.late;
            if let Some(replaced) = old.and_then(|old| old.item).filter(|old| !self.beats(&request, old)) {
                self.at(source).ask_again(replaced.site);
            }
        }
        self.at(source).wait = Some(Wait { request, asked_this_tick: true });
        Verdict::Waiting
    }

    /// Whether the request would have used up a line, had both turned true together.
    fn beats(&self, request: &Request, line: &Item) -> bool {
        let is_when = |item: &Item| matches!(item.trigger, Trigger::When(_));
        request.item.is_some_and(|winner| is_when(winner) && is_when(line) && winner.site < line.site)
            && self.competes(request.source, line, request.goal)
    }

    pub fn holds(&self, request: &Request) -> bool {
        request.event.is_none() && self.is_there(request.source, request.goal)
    }

    /// Whether the goal is a descendant that is already active.
    pub fn is_there(&self, source: Id, goal: Goal) -> bool {
        match goal {
            Goal::To(target) => self.spec.is_below(target, source) && self.memory.is_active(target),
            Goal::Clear(target) => {
                self.spec.parent(target) == Some(source)
                    && self.memory.is_active(target)
                    && self.memory.entered[&source].underneath.is_empty()
            }
            _ => false,
        }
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

impl Wait<'_> {
    pub fn must_be_renewed(&self) -> bool {
        self.request.item.is_some_and(|item| matches!(item.trigger, Trigger::Tick))
    }
}
