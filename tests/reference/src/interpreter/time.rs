//! Timers, the time that a late transition passes on, and deadlines. Times are nanoseconds that saturate.

use std::time::Duration;

use super::{Entered, Run};
use crate::spec::{Goal, Id, Item, Kind, Trigger};

const MOST_PERIODS_IN_A_TICK: u64 = 1000;
const MICROSECOND: u64 = 1000;
pub const MILLISECOND: u64 = 1000 * MICROSECOND;
const SHORT_TICK: u64 = 100 * MILLISECOND;

pub fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

#[derive(Clone, Copy, Default)]
pub struct Timer {
    pub length: u64,
    /// The time that no period has used up.
    pub elapsed: u64,
}

impl Timer {
    /// How near its end a timer has ended.
    pub fn tolerance(self) -> u64 {
        (self.length / 1_000_000).clamp(MICROSECOND, MILLISECOND).min(self.length / 2)
    }

    /// How many periods had ended this long ago.
    pub fn periods(self, ago: u64) -> u64 {
        self.elapsed.saturating_sub(ago).saturating_add(self.tolerance()).checked_div(self.length).unwrap_or(1)
    }

    pub fn had_ended(self, ago: u64) -> bool {
        self.periods(ago) > 0
    }

    /// Whether it had ended by the last tick on which its state's lines were tested.
    pub fn was_held_back(self, untested: u64) -> bool {
        self.elapsed > untested && self.had_ended(untested)
    }

    /// How long ago it ended.
    pub fn overdue(self) -> u64 {
        self.elapsed.saturating_sub(self.length)
    }

    /// How long ago the line with this timer came due, if it is taken now.
    fn since_due(mut self, line: &Item) -> u64 {
        if matches!(line.trigger, Trigger::After(_)) {
            return self.overdue();
        }
        if line.guard.is_some() || line.chance.is_some() {
            self.drop_periods(0, 1);
        }
        self.period_overdue()
    }

    /// The same for the first of its periods. A period of zero ends with each tick.
    pub fn period_overdue(self) -> u64 {
        if self.length == 0 { 0 } else { self.overdue() }
    }

    /// As much of the time by which it is late as a transition passes on, in a tick of `dt`.
    pub fn limit(self, late: u64, dt: Duration) -> u64 {
        let (dt, most) = (nanos(dt), self.length.saturating_mul(MOST_PERIODS_IN_A_TICK).max(SHORT_TICK));
        let inherited = late.saturating_add(self.length).saturating_sub(dt);
        late.min(if dt <= SHORT_TICK { inherited.max(SHORT_TICK) } else { u64::MAX }).min(most)
    }

    /// Forgets all but `kept` of the periods that had ended this long ago.
    pub fn drop_periods(&mut self, ago: u64, kept: u64) {
        let dropped = self.periods(ago).saturating_sub(kept).saturating_mul(self.length);
        self.elapsed -= dropped.min(self.elapsed.saturating_sub(ago));
    }

    /// How many periods a tick is to run, if time counts until this long ago.
    pub fn periods_to_run(&mut self, ago: u64) -> u64 {
        self.drop_periods(ago, MOST_PERIODS_IN_A_TICK);
        self.periods(ago).min(MOST_PERIODS_IN_A_TICK)
    }
}

/// Where time stops in a tick, counted back from its end.
#[derive(Clone, Copy, Default)]
pub struct Stops {
    /// For `OnEvery` and fuzzy steps.
    pub periods: u64,
    /// For timed lines and waits.
    pub lines: u64,
}

impl Entered<'_> {
    fn running_times(&mut self) -> impl Iterator<Item = &mut u64> {
        let timers = self.timers.values_mut().chain(&mut self.fuzzy_timer).chain([&mut self.latency]);
        timers.map(|timer| &mut timer.elapsed).chain([&mut self.clock, &mut self.untested])
    }

    pub fn add_time(&mut self, time: u64) {
        self.running_times().for_each(|running| *running = running.saturating_add(time));
    }
}

impl Run<'_, '_> {
    /// A handler is owed the periods that it has missed, but a line has one test for all that have ended.
    fn forget_tested_periods(&mut self, state: Id) {
        let lines = self.spec[state].items.iter().filter(|item| !item.is_handler());
        let entered = self.at(state);
        for line in lines.filter(|line| matches!(line.trigger, Trigger::Every(_))) {
            entered.timers.get_mut(&line.site).expect("it has a timer").drop_periods(entered.untested, 0);
        }
    }

    pub fn advance_clocks(&mut self, state: Id) {
        self.forget_tested_periods(state);
        let dt = nanos(self.dt);
        self.at(state).add_time(dt);
        if let Some(wait) = &mut self.at(state).wait {
            wait.asked_this_tick = false;
        }
    }

    /// A transition does not pass on time for which a state that it leaves has run periods.
    pub fn keep_used_time(&mut self, state: Id) {
        let entered = &self.memory.entered[&state];
        let handlers = self.spec[state].items.iter().filter(|item| item.is_handler());
        let periods = handlers.filter_map(|handler| entered.timers.get(&handler.site)).chain(&entered.fuzzy_timer);
        self.late = periods.filter(|timer| timer.length > 0).map(|timer| timer.elapsed).fold(self.late, u64::min);
    }

    /// A state that a late transition suspends gives that time back.
    pub fn give_time_back(&mut self, state: Id) {
        let late = self.late;
        if late > 0 {
            self.forget_tested_periods(state);
            self.at(state).running_times().for_each(|running| *running = running.saturating_sub(late));
        }
    }

    /// What a line that is taken now passes on.
    pub fn lateness(&self, state: Id, line: &Item) -> u64 {
        let entered = &self.memory.entered[&state];
        match line.trigger {
            Trigger::After(_) if entered.timers[&line.site].was_held_back(entered.untested) => 0,
            Trigger::After(_) | Trigger::Every(_) => {
                let timer = entered.timers[&line.site];
                timer.limit(timer.since_due(line), self.dt)
            }
            _ => 0,
        }
    }

    /// How long ago a line came due.
    pub fn overdue(&self, state: Id, line: &Item) -> u64 {
        let timers = &self.memory.entered[&state].timers;
        match line.trigger {
            Trigger::After(_) => timers[&line.site].overdue(),
            Trigger::Every(_) => timers[&line.site].period_overdue(),
            _ => 0,
        }
    }

    /// Where time stops in this tick for a state. The turns of the states before `next` have begun.
    pub fn stops(&self, state: Id, next: Id) -> Stops {
        let spec = self.spec;
        let root = spec[state].root;
        let mut stops = self.stops_of_host.get(&root).copied().unwrap_or_default();
        for (source, line) in self.timed_exits(root) {
            let entered = &self.memory.entered[&source];
            let (mut timer, is_after) = (entered.timers[&line.site], matches!(line.trigger, Trigger::After(_)));
            if is_after && (timer.was_held_back(entered.untested) || entered.used_up.contains(&line.site)) {
                continue;
            }
            if !spec.lineage(state).any(|above| above == source) {
                if source < next {
                    continue;
                } else if !is_after {
                    timer.drop_periods(entered.untested, 0);
                }
                timer.elapsed = timer.elapsed.saturating_add(nanos(self.dt));
            }
            let interrupts = |&goal: &Goal| self.would_interrupt(source, goal, state);
            let finishes =
                |goal: &Goal| goal.named().is_some_and(|target| spec[target].is_final && spec.is_below(target, state));
            if line.goals().iter().any(|goal| interrupts(goal) || finishes(goal)) {
                stops.periods = stops.periods.max(timer.since_due(line));
            }
            if is_after && line.guard.is_none() && line.chance.is_none() && line.goals().iter().all(interrupts) {
                stops.lines = stops.lines.max(timer.overdue());
            }
        }
        stops
    }

    /// The `after` and `every` lines of a machine's active states that have no latency.
    fn timed_exits(&self, root: Id) -> Vec<(Id, &Item)> {
        let spec = self.spec;
        let sources = [root].into_iter().chain(self.memory.active_members(spec, root));
        let sources = sources.filter(|&source| spec[source].latency.is_none());
        sources.flat_map(|source| spec[source].timed_lines().map(move |line| (source, line))).collect()
    }

    /// How much of the tick a state's timed lines leave for later, so as to come after the periods that are owed.
    pub fn past_owed_period(&self, source: Id) -> u64 {
        let Some(&(owing, past)) = self.owed.get(&self.spec[source].root) else { return 0 };
        let mut goals = self.spec[source].timed_lines().flat_map(Item::goals);
        if goals.any(|&goal| self.would_interrupt(source, goal, owing)) { past } else { 0 }
    }

    pub fn note_owed(&mut self, state: Id, past: u64) {
        let owed = self.owed.entry(self.spec[state].root).or_default();
        *owed = (state, past.max(owed.1));
    }

    /// Whether a timed request would exit or suspend an active state.
    fn would_interrupt(&self, source: Id, goal: Goal, state: Id) -> bool {
        let spec = self.spec;
        let is_within = |outer| state == outer || spec.is_below(state, outer);
        let region = self.turn(source, goal);
        match (goal, spec[region].kind, spec.child_toward(region, source)) {
            (Goal::Stay, ..) => false,
            (Goal::To(target), Kind::Concurrent, Some(from)) => {
                is_within(from)
                    && (spec.child_toward(region, target) == Some(from) || self.memory.kept[from].credits == 1)
            }
            _ if self.is_there(source, goal) || self.refuses(source, None, goal) => false,
            _ => match self.steered_child(source, goal) {
                Some(child) => spec.is_below(state, child),
                None => spec.is_below(state, region),
            },
        }
    }
}
