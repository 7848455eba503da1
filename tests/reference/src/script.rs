//! Random input for a machine, and the trace that it gives.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use crate::probe::{Blown, Note, Odds, Probe};
use crate::spec::{Event, Spec};
use crate::subject::{Call, Reply, Subject, View};

const CALLS: usize = 60;

pub struct Script<'a> {
    pub spec: &'a Spec,
    pub seed: u64,
    odds: Odds,
    pub calls: Vec<Call>,
}

/// One call, what ran in it, and how it left the machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub call: Call,
    pub notes: Vec<Note>,
    pub reply: Reply,
    pub views: Vec<View>,
}

impl<'a> Script<'a> {
    /// Its last call is `stop`.
    pub fn new(spec: &'a Spec, run: u64, odds: Odds) -> Self {
        let seed = spec.seed * 1000 + run;
        let mut rng = fastrand::Rng::with_seed(seed);
        let states = spec.members(0);
        let mut calls = Vec::new();
        while calls.len() < CALLS {
            let was_stopped = calls.last() == Some(&Call::Stop);
            let n = calls.len() as u64;
            calls.push(match rng.u32(..100) {
                0..70 if was_stopped => Call::Start,
                0..4 => Call::Process(Duration::from_nanos([9_999_300, 400_000_000][rng.usize(..2)])),
                4..48 => Call::Process(Duration::from_millis([0, 5, 10, 10, 10, 16, 30, 70][rng.usize(..8)])),
                48..87 => Call::Send([Event::A(n), Event::B { n }, Event::C][rng.usize(..3)]),
                87..94 => Call::SetState(states[rng.usize(..states.len())]),
                94..97 => Call::Stop,
                97..99 => Call::Reset,
                _ => Call::Start,
            });
        }
        calls.push(Call::Stop);
        Script { spec, seed, odds, calls }
    }

    pub fn probe(&self) -> Probe {
        Probe::new(self.seed, self.odds)
    }

    pub fn play(&self, subject: &mut dyn Subject) -> Vec<Record> {
        let mut probe = self.probe();
        self.calls.iter().map(|&call| record(subject, call, &mut probe)).collect()
    }

    /// Any handler, guard or argument may panic, except in the last call.
    pub fn play_with_panics(&self, subject: &mut dyn Subject) -> Vec<Record> {
        let (mut probe, mut rng) = (self.probe(), fastrand::Rng::with_seed(self.seed));
        let call = |(index, &call): (usize, &Call)| {
            probe.fuse = (index + 1 < self.calls.len() && rng.u32(..3) == 0).then(|| rng.u32(..8));
            record(subject, call, &mut probe)
        };
        self.calls.iter().enumerate().map(call).collect()
    }

    /// Fails with the machine's source and the calls that led to the one at `index`.
    pub fn fail(&self, trace: &[Record], index: usize, complaint: &str) -> ! {
        let recent = (index.saturating_sub(3)..=index).map(|index| format!("{index}: {}\n", describe(&trace[index])));
        let (source, recent) = (self.spec.source(), recent.collect::<String>());
        panic!("M{}, script {}, call {index}: {complaint}\n{recent}{source}", self.spec.seed, self.seed)
    }

    pub fn assert_same(&self, expected: &[Record], actual: &[Record]) {
        assert_eq!(expected.len(), actual.len());
        let Some(index) = expected.iter().zip(actual).position(|(expected, actual)| expected != actual) else { return };
        let (wanted, got) = (&expected[index], &actual[index]);
        let shared = wanted.notes.iter().zip(&got.notes).take_while(|(wanted, got)| wanted == got).count();
        let (next_wanted, next_got) = (wanted.notes.get(shared), got.notes.get(shared));
        let difference = format!("after {shared} notes, expected {next_wanted:?} and got {next_got:?}");
        self.fail(actual, index, &format!("{difference}\nexpected: {}", describe(wanted)));
    }
}

/// Makes one call. If the probe's fuse blows, the reply is `Panicked`.
pub fn record(subject: &mut dyn Subject, call: Call, probe: &mut Probe) -> Record {
    let reply = match catch_unwind(AssertUnwindSafe(|| subject.call(call, probe))) {
        Ok(reply) => reply,
        Err(payload) if payload.is::<Blown>() => Reply::Panicked,
        Err(payload) => resume_unwind(payload),
    };
    Record { call, notes: probe.finish_call(), reply, views: subject.views() }
}

fn describe(Record { call, notes, reply, views }: &Record) -> String {
    let notes = notes.iter().take(60).map(|Note(what, site, value)| format!(" {what:?}{site}={value}"));
    format!("{call:?} -> {reply:?}:{}\n    {views:?}", notes.collect::<String>())
}
