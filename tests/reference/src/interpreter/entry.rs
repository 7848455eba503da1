//! Entering, exiting, pausing and resuming a state with all that is inside it.

use std::time::Duration;

use super::chains::Pending;
use super::time::{Timer, nanos};
use super::{Entered, Memory, Run};
use crate::spec::{History, Id, Kind, Spec, Time, Trigger, site};
use crate::token::Token;

/// What the states on the way in need to know of a transition.
#[derive(Default)]
pub struct Arrival {
    pub source: Option<Id>,
    pub target: Option<Id>,
    pub argument: Option<Token>,
}

impl History {
    pub fn passed_down(self) -> History {
        if self == History::Deep { self } else { History::None }
    }
}

impl Memory<'_> {
    /// Sets a region's credits or degrees for an entry, and gives the children to enter.
    pub fn open_region(&mut self, spec: &Spec, region: Id, toward: Option<Id>, history: History) -> Vec<Id> {
        let last = self.kept[region].last_children.clone();
        let restores = history != History::None && !last.is_empty() && last.iter().all(|&c| !spec[c].has_parameter);
        let is_inner_fuzzy = spec[region].kind == Kind::Fuzzy && spec.parent_kind(region) == Some(Kind::Fuzzy);
        if spec[region].kind == Kind::Fuzzy && !is_inner_fuzzy && !restores {
            self.restart_degrees(spec, region);
        }
        match (spec[region].kind, toward) {
            (Kind::Leaf, _) => Vec::new(),
            (_, Some(child)) => self.open_toward(spec, region, child),
            (Kind::Parallel, _) => spec[region].children.clone(),
            _ if restores => last,
            (Kind::Concurrent, _) => {
                let children = &spec[region].children;
                children.iter().for_each(|&child| self.kept[child].credits = spec.initial_credits(child));
                children.iter().copied().filter(|&child| self.kept[child].credits > 0).collect()
            }
            (Kind::Fuzzy, _) => vec![self.member(spec, region)],
            _ => vec![spec.initial_child(region)],
        }
    }

    /// Gives `child` all that an empty region has to give, and returns the children to enter.
    pub fn open_toward(&mut self, spec: &Spec, region: Id, child: Id) -> Vec<Id> {
        let children = &spec[region].children;
        children.iter().for_each(|&sibling| self.kept[sibling].credits = 0);
        self.kept[child].credits = children.iter().map(|&sibling| spec.initial_credits(sibling)).sum();
        self.kept[region].member = Some(child);
        if spec[region].kind == Kind::Parallel { children.clone() } else { vec![child] }
    }

    fn restart_degrees(&mut self, spec: &Spec, region: Id) {
        let is_inner = spec.parent_kind(region) == Some(Kind::Fuzzy);
        if !is_inner || spec[region].history == History::None {
            self.kept[region].member = None;
        }
        if !is_inner || spec[region].history != History::Deep {
            let inner = spec[region].children.iter().filter(|&&child| spec[child].kind == Kind::Fuzzy);
            inner.for_each(|&child| self.restart_degrees(spec, child));
        }
    }
}

impl Run<'_, '_> {
    pub fn start_machine(&mut self, root: Id, history: History) {
        self.enter(root, &mut Arrival::default(), history);
        self.run_chain(root, 0);
    }

    /// `inherited` is the history that applies to this state's region because of a state above it.
    pub fn enter(&mut self, state: Id, arrival: &mut Arrival, inherited: History) {
        let spec = self.spec;
        self.step.has_transition = true;
        self.set_up(state, arrival);
        let request = self.run_hook(state, |trigger| matches!(trigger, Trigger::Enter), arrival.source);
        self.at(state).pending = Pending { request, on_enter: true, on_done: false };
        self.note_if_final(state);

        let toward = arrival.target.and_then(|target| spec.child_toward(state, target));
        let history = if toward.is_some() { History::None } else { spec[state].history.max(inherited) };
        if spec[state].kind == Kind::Host {
            let root = spec[state].children[0];
            if history == History::None {
                self.memory.forget(spec, root);
            }
            let late = self.late;
            self.start_machine(root, history);
            self.late = late;
            self.note_if_machine_done(state);
        } else {
            for child in self.memory.open_region(spec, state, toward, history) {
                self.enter(child, arrival, history.passed_down());
            }
        }
    }

    fn set_up(&mut self, id: Id, arrival: &mut Arrival) {
        let state = &self.spec[id];
        self.memory.visits += 1;
        let mut entered = Entered { visit: self.memory.visits, ..Entered::default() };
        entered.parameter = state.has_parameter.then(|| arrival.argument.take().expect("the state was named"));
        entered.local = state.has_local.then(|| self.probe.local(site(id, 0)));
        let timer = |time| {
            let length = match time {
                Time::Millis(millis) => Duration::from_millis(millis),
                Time::Computed(site) => self.probe.time(site),
            };
            Timer { length: nanos(length), elapsed: 0 }
        };
        entered.latency = state.latency.map(timer).unwrap_or_default();
        entered.fuzzy_timer = state.fuzzy_period.map(timer);
        for item in &state.items {
            if let Trigger::After(time) | Trigger::Every(time) = item.trigger {
                entered.timers.insert(item.site, timer(time));
            }
        }
        entered.add_time(self.late);
        self.memory.entered.insert(id, entered);
    }

    /// A sub-machine cannot name the states of the machine around it.
    fn seen_from(&self, state: Id, other: Option<Id>) -> Option<Id> {
        other.filter(|_| !self.spec.is_root(state))
    }

    pub fn exit(&mut self, state: Id, target: Option<Id>) {
        let target = self.seen_from(state, target);
        self.step.has_transition = true;
        self.set_suspended(state, false);
        self.exit_children(state, target);
        self.run_hook(state, |trigger| matches!(trigger, Trigger::Exit), target);
        self.keep_used_time(state);
        self.memory.entered.remove(&state);
    }

    pub fn exit_children(&mut self, state: Id, target: Option<Id>) {
        let current = self.memory.current_children(self.spec, state);
        let underneath = std::mem::take(&mut self.at(state).underneath);
        for &child in underneath.iter().chain(&current).rev() {
            self.exit(child, target);
        }
        self.memory.kept[state].last_children = current;
    }

    pub fn pause(&mut self, state: Id, target: Option<Id>) {
        let target = self.seen_from(state, target);
        for child in self.memory.current_children(self.spec, state).into_iter().rev() {
            self.pause(child, target);
        }
        self.run_hook(state, |trigger| matches!(trigger, Trigger::Pause), target);
        self.keep_used_time(state);
        self.give_time_back(state);
        self.memory.visits += 1;
        self.at(state).visit = self.memory.visits;
        self.at(state).pending = Pending::default();
    }

    /// States are suspended together after the last `OnPause`, and active again before the first `OnResume` or `OnExit`.
    pub fn set_suspended(&mut self, state: Id, is_suspended: bool) {
        self.at(state).is_suspended = is_suspended;
        for child in self.memory.current_children(self.spec, state) {
            self.set_suspended(child, is_suspended);
        }
    }

    pub fn resume(&mut self, state: Id, source: Option<Id>) {
        let source = self.seen_from(state, source);
        self.set_suspended(state, false);
        self.memory.visits += 1;
        let (visit, late) = (self.memory.visits, self.late);
        self.at(state).visit = visit;
        self.at(state).add_time(late);
        self.at(state).pending.request = self.run_hook(state, |trigger| matches!(trigger, Trigger::Resume), source);
        self.note_if_final(state);
        for child in self.memory.current_children(self.spec, state) {
            self.resume(child, source);
        }
        if self.spec[state].kind == Kind::Host {
            self.run_chain(self.spec[state].children[0], 0);
            self.late = late;
            self.note_if_machine_done(state);
        }
    }
}
