//! The tick of a fuzzy region, for factors of 0 and 1.

use std::time::Duration;

use super::Run;
use super::entry::Arrival;
use super::tick::Pass;
use crate::spec::{Effect, History, Id, Kind, Site, Trigger};

impl Run<'_, '_> {
    pub fn tick_fuzzy(&mut self, region: Id) {
        let visit = self.at(region).visit;
        let active = self.memory.active_children(self.spec, region)[0];
        self.tick(active);
        if self.spec.parent_kind(region) == Some(Kind::Fuzzy) || !self.memory.is_active(active) {
            return;
        }
        if self.is_still(region, visit) {
            self.step_fuzzy(region, Pass::Tick);
        }
    }

    pub fn step_fuzzy(&mut self, region: Id, pass: Pass) {
        let visit = self.at(region).visit;
        let dt = self.dt;
        let step = |run: &mut Self, period: u64| {
            run.dt = if period == 0 { dt } else { Duration::from_nanos(period) };
            run.step_degrees(region);
            run.dt = dt;
            run.draw(region);
            !run.is_still(region, visit)
        };
        if let Some(timer) = self.at(region).fuzzy_timer {
            self.run_periods(region, None, pass, self.spec.may_raise_below(region), |run| step(run, timer.length));
        } else {
            self.late = 0;
            step(self, 0);
        }
    }

    fn step_degrees(&mut self, region: Id) {
        let spec = self.spec;
        for &child in &spec[region].children {
            if self.memory.member(spec, region) != child {
                continue;
            }
            self.run_hook(child, |trigger| matches!(trigger, Trigger::Member), None);
            if spec[child].kind == Kind::Fuzzy {
                self.step_degrees(child);
            }
            for line in &spec[child].items {
                let Effect::Flow(sibling) = line.effect else { continue };
                if self.passes_guard(line) && self.roll(line) && self.flow(child, sibling, line.site) {
                    self.run_body(child, line, None, None);
                }
            }
        }
    }

    /// Asks for a factor and moves that share of the degree. Says whether the factor was above 0.
    pub fn flow(&mut self, from: Id, to: Id, site: Site) -> bool {
        let region = self.spec.parent(from).expect("it is a fuzzy child");
        let moves = self.probe.factor(site) > 0.0;
        if moves && self.memory.member(self.spec, region) == from {
            self.memory.kept[region].member = Some(to);
        }
        moves
    }

    /// Where a draw ends that has reached `state`. It goes by the degrees, whatever history says.
    fn drawn_below(&self, state: Id) -> Id {
        if self.spec[state].kind == Kind::Fuzzy {
            self.drawn_below(self.memory.member(self.spec, state))
        } else {
            state
        }
    }

    fn draw(&mut self, region: Id) {
        let active = self.memory.active_children(self.spec, region)[0];
        let drawn = self.memory.member(self.spec, region);
        if drawn != active {
            self.exit(active, Some(drawn));
            self.enter(
                drawn,
                &mut Arrival { source: Some(active), target: Some(self.drawn_below(drawn)), argument: None },
                History::None,
            );
            self.run_chain(self.spec[region].root, 1);
        } else if self.spec[active].kind == Kind::Fuzzy {
            self.draw(active);
        }
    }
}
