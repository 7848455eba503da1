//! The four steps of a state's tick.

use std::time::Duration;

use super::Run;
use super::lines::Verdict;
use crate::spec::{Id, Kind, Site, Trigger};

const MOST_PERIODS_IN_A_TICK: u64 = 1000;

#[derive(Clone)]
pub struct Timer {
    pub period: Duration,
    /// The nanoseconds that no period has used up. The count saturates.
    unspent: u64,
    /// The periods that this tick may still run.
    due: u64,
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Timer {
    pub fn new(period: Duration) -> Timer {
        Timer { period, unspent: 0, due: 0 }
    }

    fn advance(&mut self, dt: Duration) {
        self.unspent = self.unspent.saturating_add(nanos(dt));
        self.due = self.unspent.checked_div(nanos(self.period)).unwrap_or(1);
    }

    fn drop_periods_past(&mut self, kept: u64) {
        self.unspent -= self.due.saturating_sub(kept) * nanos(self.period);
        self.due = self.due.min(kept);
    }

    pub fn take_period(&mut self) -> bool {
        self.drop_periods_past(MOST_PERIODS_IN_A_TICK);
        let is_due = self.due > 0;
        if is_due {
            self.due -= 1;
            self.unspent -= nanos(self.period);
        }
        is_due
    }
}

impl Run<'_, '_> {
    pub fn tick(&mut self, state: Id) {
        let visit = self.at(state).visit;
        self.advance_clocks(state);
        if self.test_when_lines(state) || self.update(state) {
            return;
        }
        match self.spec[state].kind {
            Kind::Host => self.step_machine(state, Self::tick),
            Kind::Fuzzy => self.tick_fuzzy(state),
            _ => self.visit_children(state, Self::tick),
        }
        if !self.is_still(state, visit) {
            return;
        }
        let has_asked = self.at(state).wait.as_ref().is_some_and(|wait| wait.asked_this_tick);
        if has_asked || !self.test_timed_lines(state) {
            self.settle_wait(state);
        }
    }

    fn advance_clocks(&mut self, state: Id) {
        let (dt, items) = (self.dt, &self.spec[state].items);
        let entered = self.at(state);
        // A handler is owed the periods that it has missed, but a line is not.
        for line in items.iter().filter(|item| !item.is_handler()) {
            entered.timers.entry(line.site).and_modify(|timer| timer.drop_periods_past(0));
        }
        entered.clock = entered.clock.saturating_add(dt);
        entered.timers.values_mut().chain(&mut entered.fuzzy_timer).for_each(|timer| timer.advance(dt));
        if let Some(wait) = &mut entered.wait {
            wait.waited = wait.waited.saturating_add(dt);
            wait.asked_this_tick = false;
        }
    }

    /// This and the next two say whether they took a transition.
    fn test_when_lines(&mut self, state: Id) -> bool {
        let lines = self.spec[state].items.iter().filter(|item| matches!(item.trigger, Trigger::When));
        let now: Vec<Site> = lines.map(|line| line.site).filter(|&site| self.probe.level(site)).collect();
        let before = std::mem::replace(&mut self.at(state).levels, now.clone());
        let verdict = self.test_lines(state, |line| now.contains(&line.site) && !before.contains(&line.site));
        self.carry_out(verdict)
    }

    fn update(&mut self, state: Id) -> bool {
        let request = self.run_hook(state, |trigger| matches!(trigger, Trigger::Tick), None);
        let verdict = request.map(|request| self.submit(request));
        if self.carry_out(verdict) {
            return true;
        }
        for handler in self.spec[state].items.iter().filter(|item| item.is_handler()) {
            while self.at(state).timers.get_mut(&handler.site).is_some_and(Timer::take_period) {
                let verdict = self.run_body(state, handler, None, None).map(|request| self.submit(request));
                if self.carry_out(verdict) {
                    return true;
                }
            }
        }
        false
    }

    fn test_timed_lines(&mut self, state: Id) -> bool {
        let entered = self.at(state);
        let (clock, timers, spent) = (entered.clock, entered.timers.clone(), entered.spent.clone());
        let verdict = self.test_lines(state, |line| match line.trigger {
            Trigger::Tick => true,
            Trigger::After(_) => clock >= timers[&line.site].period && !spent.contains(&line.site),
            Trigger::Every(_) => timers[&line.site].due > 0,
            _ => false,
        });
        self.carry_out(verdict)
    }

    fn settle_wait(&mut self, state: Id) {
        let Some(wait) = self.at(state).wait.take() else { return };
        let request = &wait.request;
        let must_ask_again = request.item.is_some_and(|item| matches!(item.trigger, Trigger::Tick));
        if must_ask_again && !wait.asked_this_tick {
            return;
        }
        if wait.waited < self.at(state).latency || self.refuses(state, request.item, request.goal) {
            self.at(state).wait = Some(wait);
        } else if !self.holds(request) {
            self.carry_out(Some(Verdict::Go(wait.request)));
        }
    }
}
