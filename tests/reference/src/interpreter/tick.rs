//! The steps of a state's tick.

use super::lines::Verdict;
use super::time::{MILLISECOND, Timer};
use super::{Entered, Run};
use crate::spec::{Id, Item, Kind, Site, Trigger};

/// When periods run.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Tick,
    /// After the tick, since a line that they stopped for was not taken.
    PutOff,
}

impl<'a> Run<'a, '_> {
    pub fn tick_machine(&mut self, root: Id) {
        self.tick(root);
        let goes_on = !self.flip_flopped && !self.memory.is_done(self.spec, root) && !self.owed.contains_key(&root);
        if self.put_off.contains(&root) && goes_on {
            self.run_put_off_periods(root);
        }
    }

    fn run_put_off_periods(&mut self, state: Id) {
        let visit = self.at(state).visit;
        if visit > self.visits_before_step || self.run_every_handlers(state, Pass::PutOff) {
            return;
        }
        for &child in self.spec[state].children.iter().filter(|&&child| !self.spec.is_root(child)) {
            if self.is_still(state, visit) && self.memory.is_active(child) {
                self.run_put_off_periods(child);
            }
        }
        if self.is_still(state, visit) && self.spec[state].fuzzy_period.is_some() {
            self.step_fuzzy(state, Pass::PutOff);
        }
    }

    pub fn tick(&mut self, state: Id) {
        let visit = self.at(state).visit;
        if visit > self.visits_before_step {
            return;
        }
        self.advance_clocks(state);
        if self.test_when_lines(state) || self.update(state) {
            // What the transition has left active below the state has yet to tick.
            if self.is_still(state, visit) {
                self.tick_children(state);
            }
            return;
        }
        if self.spec[state].kind == Kind::Fuzzy {
            self.tick_fuzzy(state)
        } else {
            self.tick_children(state)
        }
        if self.is_still(state, visit) {
            self.end_tick(state);
        }
    }

    fn tick_children(&mut self, state: Id) {
        if self.spec[state].kind != Kind::Host {
            return self.visit_children(state, Self::tick);
        }
        let root = self.spec[state].children[0];
        self.stops_of_host.insert(root, self.stops(state, state + 1));
        self.step_machine(state, |run, root| {
            run.tick_machine(root);
            if let Some(&(_, past)) = run.owed.get(&root) {
                run.note_owed(state, past);
            }
        });
    }

    /// This and `update` say whether they took a transition.
    fn test_when_lines(&mut self, state: Id) -> bool {
        let mut asking = Vec::new();
        for line in &self.spec[state].items {
            let Trigger::When(condition) = line.trigger else { continue };
            let is_true = self.probe.level(condition);
            let entered = self.at(state);
            if !is_true {
                entered.used_up.remove(&line.site);
                entered.unserved.remove(&line.site);
            } else if entered.may_ask(line.site) {
                entered.use_up(line.site);
                asking.push(line.site);
            }
        }
        self.late = 0;
        let verdict = self.test_lines(state, |line| asking.contains(&line.site));
        self.carry_out(verdict)
    }

    fn update(&mut self, state: Id) -> bool {
        self.late = 0;
        let request = self.run_hook(state, |trigger| matches!(trigger, Trigger::Tick), None);
        let verdict = request.map(|request| self.submit(request));
        self.carry_out(verdict) || self.run_every_handlers(state, Pass::Tick)
    }

    fn run_every_handlers(&mut self, state: Id, pass: Pass) -> bool {
        let is_periodic = |item: &&Item| item.is_handler() && matches!(item.trigger, Trigger::Every(_));
        self.spec[state].items.iter().filter(is_periodic).any(|handler| {
            self.run_periods(state, Some(handler.site), pass, handler.raises(), |run| {
                let verdict = run.run_body(state, handler, None, None).map(|request| run.submit(request));
                run.carry_out(verdict)
            })
        })
    }

    /// Runs the periods of an `OnEvery`, or else of the state's fuzzy region, until one says to stop.
    pub fn run_periods(
        &mut self,
        state: Id,
        handler: Option<Site>,
        pass: Pass,
        may_raise: bool,
        mut period: impl FnMut(&mut Self) -> bool,
    ) -> bool {
        let root = self.spec[state].root;
        let of_host = self.stops_of_host.get(&root).map_or(0, |stops| stops.periods);
        let next = if handler.is_some() { state + 1 } else { self.spec.end(state) };
        let stop = if pass == Pass::Tick { self.stops(state, next).periods } else { of_host };
        let timer = *self.at(state).timer(handler);
        if pass == Pass::PutOff && timer.length == 0 {
            return false;
        } else if timer.periods(of_host) > timer.periods(stop) {
            self.put_off.insert(root);
        }
        let mut room_needed = 1;
        for _ in 0..self.at(state).timer(handler).periods_to_run(stop) {
            let (free, timer) = (self.room_to_raise(), *self.at(state).timer(handler));
            if may_raise && free < room_needed {
                self.note_owed(state, timer.period_overdue().saturating_add(MILLISECOND + 1));
                return false;
            }
            self.late = timer.limit(timer.period_overdue(), self.dt);
            self.at(state).timer(handler).elapsed = timer.overdue();
            if period(self) {
                return true;
            }
            if self.room_to_raise() < free {
                room_needed = free - self.room_to_raise() + self.room.raises - 1;
            }
        }
        false
    }

    /// The polled and timed lines, and then the wait.
    fn end_tick(&mut self, state: Id) {
        let past = self.stops(state, self.spec.end(state)).lines.max(self.past_owed_period(state));
        let before = self.at(state).clone();
        let asked = before.wait.as_ref().filter(|wait| wait.asked_this_tick);
        let mut verdict = None;
        if asked.is_none() {
            verdict = self.test_lines(state, |line| match line.trigger {
                Trigger::Tick => true,
                Trigger::After(_) => before.timers[&line.site].had_ended(past) && before.may_ask(line.site),
                Trigger::Every(_) => before.timers[&line.site].had_ended(past),
                _ => false,
            });
        }
        if asked.is_none_or(|wait| wait.must_be_renewed()) {
            self.at(state).untested = before.untested.min(past);
        }
        if !self.carry_out(verdict) {
            self.settle_wait(state, past, before.untested);
        }
    }

    fn settle_wait(&mut self, state: Id, past: u64, untested: u64) {
        let Some(wait) = self.at(state).wait.take() else { return };
        if wait.must_be_renewed() && !wait.asked_this_tick {
            return;
        }
        let (request, latency) = (&wait.request, self.at(state).latency);
        if !latency.had_ended(past) || self.refuses(state, request.item, request.goal) {
            self.at(state).wait = Some(wait);
        } else if !self.holds(request) {
            let was_refused = self.spec.may_be_refused(state, request.goal) && latency.was_held_back(untested);
            self.late = if was_refused { 0 } else { latency.limit(latency.overdue(), self.dt) };
            self.carry_out(Some(Verdict::Go(wait.request)));
        }
    }
}

impl Entered<'_> {
    fn timer(&mut self, handler: Option<Site>) -> &mut Timer {
        handler.map_or(self.fuzzy_timer.as_mut(), |site| self.timers.get_mut(&site)).expect("it has a timer")
    }
}
