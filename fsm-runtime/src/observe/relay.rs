//! Observers that pass on what they are told.

use core::time::Duration;

use super::{Observer, StateRef};
use crate::Outcome;

/// Tells the first, then the second.
impl<A: Observer, B: Observer> Observer for (A, B) {
    fn agent(&mut self, agent: u64) {
        both(self, |observer| observer.agent(agent));
    }

    fn tick(&mut self, dt: Duration) {
        both(self, |observer| observer.tick(dt));
    }

    fn transition(&mut self, source: StateRef<'_>, target: StateRef<'_>) {
        both(self, |observer| observer.transition(source, target));
    }

    fn enter(&mut self, state: StateRef<'_>) {
        both(self, |observer| observer.enter(state));
    }

    fn exit(&mut self, state: StateRef<'_>) {
        both(self, |observer| observer.exit(state));
    }

    fn pause(&mut self, state: StateRef<'_>) {
        both(self, |observer| observer.pause(state));
    }

    fn resume(&mut self, state: StateRef<'_>) {
        both(self, |observer| observer.resume(state));
    }

    fn event(&mut self, name: &str, outcome: Outcome) {
        both(self, |observer| observer.event(name, outcome));
    }

    fn degree(&mut self, state: StateRef<'_>, degree: f32) {
        both(self, |observer| observer.degree(state, degree));
    }
}

fn both(pair: &mut (impl Observer, impl Observer), tell: impl Fn(&mut dyn Observer)) {
    tell(&mut pair.0);
    tell(&mut pair.1);
}

/// The observer of a sub-machine, which says where that runs. Ticks and events are the outermost machine's to report.
pub(crate) struct Hosted<'a> {
    pub observer: &'a mut dyn Observer,
    pub host: StateRef<'a>,
}

impl Hosted<'_> {
    fn tell(&mut self, state: StateRef<'_>, tell: impl Fn(&mut dyn Observer, StateRef<'_>)) {
        // The host stands for its sub-machine's root, as it does in a loaded machine.
        if !state.is_root() {
            with_host(state, &self.host, &mut |state| tell(self.observer, state));
        }
    }
}

/// Calls `then` with `state`, after making `outermost` the last of its hosts.
fn with_host(state: StateRef<'_>, outermost: &StateRef<'_>, then: &mut dyn FnMut(StateRef<'_>)) {
    match state.host {
        Some(&host) => with_host(host, outermost, &mut |host| then(StateRef { host: Some(&host), ..state })),
        None => then(StateRef { host: Some(outermost), ..state }),
    }
}

impl Observer for Hosted<'_> {
    fn transition(&mut self, source: StateRef<'_>, target: StateRef<'_>) {
        self.tell(target, |observer, target| observer.transition(StateRef { host: target.host, ..source }, target));
    }

    fn enter(&mut self, state: StateRef<'_>) {
        self.tell(state, |observer, state| observer.enter(state));
    }

    fn exit(&mut self, state: StateRef<'_>) {
        self.tell(state, |observer, state| observer.exit(state));
    }

    fn pause(&mut self, state: StateRef<'_>) {
        self.tell(state, |observer, state| observer.pause(state));
    }

    fn resume(&mut self, state: StateRef<'_>) {
        self.tell(state, |observer, state| observer.resume(state));
    }

    fn degree(&mut self, state: StateRef<'_>, degree: f32) {
        self.tell(state, |observer, state| observer.degree(state, degree));
    }
}
