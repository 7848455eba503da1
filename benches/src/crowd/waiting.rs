//! Workers that rest for seconds, then walk and dig for 0.4: most of them are waiting on a timer.

use std::time::Duration;

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Crowd, state_machine};
use statig::blocking::IntoStateMachineExt;
use statig::prelude::{Handled, Outcome, Transition};

use super::apart;
use crate::guard::DT;
use crate::harness::{Contender, compare, contender, random};

const AGENTS: usize = 100_000;
const TICKS_PER_ROUND: usize = 20;
const DT_MS: u32 = DT.as_millis() as u32;

#[derive(Clone, Copy)]
pub struct Body {
    /// The first rest is shorter by a random part, so that the workers are out of step from the start.
    next_rest_ms: u16,
    rest_ms: u16,
    steps: u32,
    work: u32,
}

impl Body {
    #[inline(always)]
    fn rest(&mut self) -> u32 {
        std::mem::replace(&mut self.next_rest_ms, self.rest_ms).into()
    }

    /// Takes a step, and says whether it is the last of `steps`.
    #[inline(always)]
    fn step(&mut self, deed: u32, steps: u32) -> bool {
        self.work = self.work.rotate_left(1).wrapping_add(deed);
        self.steps += 1;
        self.steps >= steps
    }
}

state_machine! {
    machine Worker(body: &mut Body) {
        State Rest { transition Walk after (Duration::from_millis(body.rest().into())) do { body.steps = 0; }; }
        State Walk { transition Dig if body.step(3, 12); }
        State Dig { transition Rest if body.step(17, 25); }
    }
}

/// The peers count whole milliseconds down, which is the least work that they can do.
struct Brain;

#[statig::state_machine(initial = "State::rest(0)")]
impl Brain {
    #[state]
    fn rest(left: &mut u32, context: &mut Body) -> Outcome<State> {
        if *left > DT_MS {
            *left -= DT_MS;
            return Handled;
        }
        context.steps = 0;
        Transition(State::walk())
    }

    #[state]
    fn walk(context: &mut Body) -> Outcome<State> {
        if context.step(3, 12) { Transition(State::dig()) } else { Handled }
    }

    #[state]
    fn dig(context: &mut Body) -> Outcome<State> {
        if context.step(17, 25) { Transition(State::rest(context.rest())) } else { Handled }
    }
}

enum ByHand {
    Rest(u32),
    Walk,
    Dig,
}

impl ByHand {
    #[inline(always)]
    fn tick(&mut self, body: &mut Body) {
        match self {
            Self::Rest(left) if *left > DT_MS => *left -= DT_MS,
            Self::Rest(_) => (*self, body.steps) = (Self::Walk, 0),
            Self::Walk if body.step(3, 12) => *self = Self::Dig,
            Self::Dig if body.step(17, 25) => *self = Self::Rest(body.rest()),
            Self::Walk | Self::Dig => {}
        }
    }
}

/// Workers whose rests last `mean_ms`, give or take half.
fn bodies(mean_ms: u16) -> impl Iterator<Item = Body> {
    let mut random = random();
    (0..AGENTS).map(move |_| {
        let rest_ms = random.random_range(mean_ms / 2..mean_ms / 2 * 3);
        Body { next_rest_ms: random.random_range(0..rest_ms + 400), rest_ms, steps: 0, work: 0 }
    })
}

fn play<S: 'static>(
    name: &'static str,
    mut store: S,
    bodies: fn(&S) -> &[Body],
    tick: impl Fn(&mut S) + 'static,
) -> Contender<'static> {
    // Until then, too few would be at work.
    (0..50).for_each(|_| apart(&mut store, &tick));
    contender(name, move || {
        (0..TICKS_PER_ROUND).for_each(|_| apart(&mut store, &tick));
        bodies(&store).iter().step_by(61).map(|body| u64::from(body.work)).sum()
    })
}

fn plain<M: 'static>(
    name: &'static str,
    mean_ms: u16,
    new: impl Fn(&mut Body) -> M,
    tick: impl Fn(&mut M, &mut Body) + 'static,
) -> Contender<'static> {
    let store: (Vec<_>, Vec<_>) = bodies(mean_ms).map(|mut body| (new(&mut body), body)).unzip();
    play(
        name,
        store,
        |store| &store.1,
        move |(machines, bodies)| {
            machines.iter_mut().zip(bodies).for_each(|(machine, body)| tick(machine, body));
        },
    )
}

pub fn run() {
    for (percent, mean_ms) in [(90, 3_600), (99, 39_600)] {
        run_with(percent, mean_ms);
    }
}

fn run_with(percent: u32, mean_ms: u16) {
    let crowd = bodies(mean_ms).map(|body| (Worker::new(), body)).collect();
    let contenders = vec![
        play("Crowd", crowd, Crowd::data, |crowd| crowd.process(DT, |turn, body| turn.run((body,))).unwrap()),
        plain("fsm-runtime, plain loop", mean_ms, |_| Worker::new(), |worker, body| worker.process(DT, body).unwrap()),
        plain("hand-written match", mean_ms, |body| ByHand::Rest(body.rest()), ByHand::tick),
        plain(
            "statig",
            mean_ms,
            |body| {
                let mut brain = Brain.uninitialized_state_machine();
                *brain.state_mut() = State::rest(body.rest());
                brain.init_with_context(body)
            },
            |brain, body| brain.handle_with_context(&(), body),
        ),
    ];
    compare(&format!("{percent}% waiting on timers, {AGENTS} agents"), AGENTS * TICKS_PER_ROUND, contenders);
}
