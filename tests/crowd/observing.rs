//! An observer hears the same of an agent in a crowd as of one alone.

use std::collections::BTreeMap;
use std::time::Duration;

use fsm_runtime::observe::StateRef;
use fsm_runtime::{Crowd, Observer, Outcome};

use crate::ms;
use crate::zoo::{Signal, Trace, Zoo};

#[derive(Debug, Default, PartialEq)]
struct Ears {
    agent: u64,
    heard: BTreeMap<u64, Vec<String>>,
}

impl Ears {
    fn hear(&mut self, what: String) {
        self.heard.entry(self.agent).or_default().push(what);
    }
}

impl Observer for Ears {
    fn agent(&mut self, agent: u64) {
        self.agent = agent;
    }

    fn tick(&mut self, dt: Duration) {
        self.hear(format!("{dt:?}"));
    }

    fn enter(&mut self, state: StateRef<'_>) {
        self.hear(format!("+{state}"));
    }

    fn exit(&mut self, state: StateRef<'_>) {
        self.hear(format!("-{state}"));
    }

    fn event(&mut self, name: &str, outcome: Outcome) {
        self.hear(format!("{name} {outcome:?}"));
    }
}

#[test]
fn every_tick_event_entry_and_exit_is_told_under_its_agents_id() {
    let (mut expected, mut actual, mut crowd) = (Ears::default(), Ears::default(), Crowd::new());
    let ids: Vec<_> = (0..20).map(|seed| crowd.insert(Zoo::seeded(seed), Trace::default())).collect();
    for (seed, id) in (0..).zip(&ids) {
        expected.agent(id.to_bits());
        let (mut zoo, trace) = (Zoo::seeded(seed), &mut Trace::default());
        for _ in 0..3 {
            (0..30).for_each(|_| zoo.observed(&mut expected).process(ms(16), trace).unwrap());
            _ = zoo.observed(&mut expected).send(Signal::Poke, trace);
        }
        zoo.observed(&mut expected).send(Signal::Leave, trace).unwrap();
        zoo.observed(&mut expected).stop(trace);
    }

    let mut observed = crowd.observed(&mut actual);
    for _ in 0..3 {
        (0..30).for_each(|_| observed.process(ms(16), |turn, trace| turn.run((trace,))).unwrap());
        _ = observed.broadcast(Signal::Poke, |turn, trace| turn.run((trace,)));
    }
    ids.iter().for_each(|&id| _ = observed.send(id, Signal::Leave, |turn, trace| turn.run((trace,))).unwrap());
    ids.iter().for_each(|&id| observed.update(id, |zoo, trace, ears| zoo.observed(ears).stop(trace)).unwrap());
    assert_eq!(actual, expected);
}
