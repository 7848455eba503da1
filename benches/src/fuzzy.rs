//! A crowd of fuzzy guards, beside a line-for-line port of the same guard in Rabin's macro language.

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Crowd, Stream, for_each_by_state, fuzzy_eval, state_machine};

use crate::guard::{DT, Deed, Npc};
use crate::harness::{compare, contender, random};

const AGENTS: usize = 100_000;
const WARM_UP: usize = 10;

state_machine! {
    machine Mood(npc: &mut Npc) {
        fuzzy;
        State Idle { transition Chase by fuzzy_eval(npc.enemy_dist, 90.0); }
        State Chase {
            OnEnter { npc.act(Deed::Aim); }
            OnUpdate { npc.act(Deed::Run); }
            OnExit { npc.act(Deed::Forget); }
            transition Idle by fuzzy_eval(npc.enemy_dist, 90.0);
            transition Attack by fuzzy_eval(npc.enemy_dist, 25.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Attack {
            OnEnter { npc.act(Deed::Aim); }
            OnUpdate { npc.act(Deed::Punch); }
            OnExit { npc.act(Deed::Forget); }
            transition Chase by fuzzy_eval(npc.enemy_dist, 35.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Rest {
            OnEnter { npc.act(Deed::Hide); }
            OnUpdate { npc.act(Deed::Heal); }
            transition Idle by fuzzy_eval(npc.health, 100.0);
        }
    }
}

#[derive(Clone, Copy)]
enum Signal {
    Enter,
    Update,
    Exit,
}

#[derive(Clone)]
struct Port {
    degrees: [f32; 4],
    active: usize,
    stream: Stream,
}

impl Port {
    fn eval(number: f32, target: f32) -> f32 {
        let factor = if number < target { number / target } else { target / number };
        if factor < 0.6 { 0.0 } else { factor }
    }

    /// Moves a tiny remainder too, as the library does, so that the checksums can agree.
    fn set_state(&mut self, source: usize, target: usize, factor: f32) {
        if factor > 0.0 {
            let (held, part) = (self.degrees[source], self.degrees[source] * factor);
            let moved = if held * (1.0 - factor) < 1e-6 { held } else { part };
            self.degrees[source] -= moved;
            self.degrees[target] += moved;
        }
    }

    fn run_machine(&mut self, signal: Signal, state: usize, npc: &mut Npc) {
        let is_active = self.active == state;
        match (state, signal) {
            (0, Signal::Update) => self.set_state(0, 1, Self::eval(npc.enemy_dist, 90.0)),
            (1 | 2, Signal::Enter) => npc.act(Deed::Aim),
            (1 | 2, Signal::Exit) => npc.act(Deed::Forget),
            (1, Signal::Update) => {
                if is_active {
                    npc.act(Deed::Run);
                }
                self.set_state(1, 0, Self::eval(npc.enemy_dist, 90.0));
                self.set_state(1, 2, Self::eval(npc.enemy_dist, 25.0));
                self.set_state(1, 3, Self::eval(npc.health, 25.0));
            }
            (2, Signal::Update) => {
                if is_active {
                    npc.act(Deed::Punch);
                }
                self.set_state(2, 1, Self::eval(npc.enemy_dist, 35.0));
                self.set_state(2, 3, Self::eval(npc.health, 25.0));
            }
            (3, Signal::Enter) => npc.act(Deed::Hide),
            (3, Signal::Update) => {
                if is_active {
                    npc.act(Deed::Heal);
                }
                self.set_state(3, 0, Self::eval(npc.health, 100.0));
            }
            _ => {}
        }
    }

    fn draw(&mut self) -> usize {
        let mut left = self.stream.random::<f32>();
        let mut last = 0;
        for (state, &degree) in self.degrees.iter().enumerate().filter(|(_, degree)| **degree > 0.0) {
            left -= degree;
            last = state;
            if left < 0.0 {
                break;
            }
        }
        last
    }

    fn process(&mut self, npc: &mut Npc) {
        for state in 0..4 {
            if self.degrees[state] > 0.0 {
                self.run_machine(Signal::Update, state, npc);
            }
        }
        let drawn = self.draw();
        if drawn != self.active {
            self.run_machine(Signal::Exit, self.active, npc);
            self.active = drawn;
            self.run_machine(Signal::Enter, drawn, npc);
        }
    }
}

/// A machine and its place in the crowd.
type Agent<M> = (M, u32);

/// Each round goes on from the same mixed degrees: the library corrects the drift of
/// their sum and the port does not, so long runs would part ways.
fn rounds<S: Clone>(
    senses: &[(f32, f32)],
    mut mixed: S,
    tick_all: impl Fn(&mut S, &[(f32, f32)]) -> u64,
) -> impl FnMut() -> u64 {
    (0..WARM_UP).for_each(|frame| _ = tick_all(&mut mixed, &senses[frame..]));
    let mut agents = mixed.clone();
    move || {
        agents.clone_from(&mixed);
        tick_all(&mut agents, &senses[WARM_UP..])
    }
}

fn agents<M>(new: impl Fn(u64) -> M) -> Vec<Agent<M>> {
    (0..AGENTS as u32).map(|index| (new(index.into()), index)).collect()
}

#[inline(always)]
fn sense(index: u32, senses: &[(f32, f32)]) -> Npc {
    let (enemy_dist, health) = senses[index as usize];
    Npc { enemy_dist, health, work: 0 }
}

#[inline(always)]
fn work<M>((machine, index): &mut Agent<M>, senses: &[(f32, f32)], tick: impl Fn(&mut M, &mut Npc)) -> u64 {
    let mut npc = sense(*index, senses);
    tick(machine, &mut npc);
    npc.work.into()
}

pub fn run() {
    let mut random = random();
    let random_sense = |_| (random.random_range(10.0..140.0), random.random_range(10.0..100.0));
    let senses: Vec<_> = (0..AGENTS + WARM_UP).map(random_sense).collect();
    let port = |seed| Port { degrees: [1.0, 0.0, 0.0, 0.0], active: 0, stream: Stream::seeded(seed) };
    let tick = |mood: &mut Mood, npc: &mut Npc| mood.process(DT, npc).unwrap();
    let ported = rounds(&senses, agents(port), |agents, senses| {
        agents.iter_mut().map(|agent| work(agent, senses, Port::process)).sum()
    });
    let looped = rounds(&senses, agents(Mood::seeded), |agents, senses| {
        agents.iter_mut().map(|agent| work(agent, senses, tick)).sum()
    });
    let grouped = rounds(&senses, agents(Mood::seeded), |agents, senses| {
        let mut sum = 0;
        for_each_by_state(agents, |agent| agent.0.state(), |agent| sum += work(agent, senses, tick));
        sum
    });
    let crowd = rounds(&senses, Crowd::from_iter(agents(Mood::seeded)), |crowd, senses| {
        let mut sum = 0;
        let result = crowd.process(
            DT,
            #[inline(always)]
            |turn, index| {
                let mut npc = sense(*index, senses);
                let ran = turn.run((&mut npc,));
                sum += u64::from(npc.work);
                ran
            },
        );
        result.map(|()| sum).unwrap()
    });
    let contenders = vec![
        contender("literal port", ported),
        contender("fsm-runtime, plain loop", looped),
        contender("for_each_by_state", grouped),
        contender("Crowd", crowd),
    ];
    compare("fuzzy guard, 100,000 agents", AGENTS, contenders);
}
