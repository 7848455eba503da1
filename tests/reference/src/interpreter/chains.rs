//! The transitions that follow an entry in the same call.

use super::lines::Verdict;
use super::{Request, Run};
use crate::spec::{Id, Kind, Trigger};

/// What a state has yet to do now that it, or a final state in it, has been entered.
#[derive(Clone, Default)]
pub struct Pending<'a> {
    pub request: Option<Request<'a>>,
    pub on_enter: bool,
    pub on_done: bool,
}

impl<'a> Run<'a, '_> {
    /// Takes all that is pending in one machine. The chain is `taken` transitions long so far.
    pub fn run_chain(&mut self, root: Id, mut taken: usize) {
        let limit = self.spec[root].max_transitions.unwrap_or(self.spec.members(root).len().max(10));
        while !self.flip_flopped
            && let Some(state) = self.first_pending(root)
        {
            match self.test_pending(state) {
                Some(Verdict::Go(_)) if taken == limit => self.flip_flopped = true,
                Some(Verdict::Go(request)) => {
                    taken += 1;
                    self.take(request);
                }
                _ => {}
            }
        }
    }

    fn first_pending(&self, state: Id) -> Option<Id> {
        let children = self.memory.active_children(self.spec, state);
        let mut own_children = children.into_iter().filter(|&child| !self.spec.is_root(child));
        let Pending { request, on_enter, on_done } = &self.memory.entered[&state].pending;
        let is_pending = request.is_some() || *on_enter || *on_done;
        own_children.find_map(|child| self.first_pending(child)).or(is_pending.then_some(state))
    }

    fn test_pending(&mut self, state: Id) -> Option<Verdict<'a>> {
        let pending = &mut self.at(state).pending;
        if let Some(request) = pending.request.take() {
            return Some(self.submit(request));
        }
        if std::mem::take(&mut pending.on_enter) {
            return self.test_lines(state, |line| matches!(line.trigger, Trigger::Enter));
        }
        pending.on_done = false;
        let is_done = self.memory.is_done(self.spec, state);
        if is_done && self.spec[state].kind == Kind::Parallel && self.spec[state].has_done_line() {
            self.late = self.late.min(self.latest_finish.get(&self.spec[state].root).copied().unwrap_or(u64::MAX));
        }
        self.test_lines(state, |line| is_done && matches!(line.trigger, Trigger::Done))
    }

    pub fn note_if_final(&mut self, state: Id) {
        if let Some(parent) = self.spec.parent(state).filter(|_| self.spec[state].is_final) {
            self.note_done(parent);
        }
    }

    pub fn note_if_machine_done(&mut self, host: Id) {
        if self.memory.is_done(self.spec, host) {
            self.note_done(host);
        }
    }

    fn note_done(&mut self, state: Id) {
        let latest = self.latest_finish.entry(self.spec[state].root).or_insert(u64::MAX);
        *latest = self.late.min(*latest);
        self.at(state).pending.on_done = true;
        if let Some(parent) = self.spec.parent(state).filter(|&parent| self.spec[parent].kind == Kind::Parallel) {
            self.note_done(parent);
        }
    }

    /// Gives the host's sub-machine a tick or an event, unless it is done, and reacts if that makes it done.
    pub fn step_machine(&mut self, host: Id, step: impl FnOnce(&mut Self, Id)) {
        if !self.memory.is_done(self.spec, host) {
            let root = self.spec[host].children[0];
            step(self, root);
            self.late = self.latest_finish.get(&root).copied().unwrap_or(0);
            self.note_if_machine_done(host);
            self.run_chain(self.spec[host].root, 0);
        }
    }
}
