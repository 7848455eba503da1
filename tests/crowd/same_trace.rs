//! Each agent does the same alone, in a slice, in a crowd and across threads.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use fsm_runtime::crowd::Faults;
use fsm_runtime::rand::RngExt;
use fsm_runtime::{AgentId, Crowd, Error, Stream, for_each_by_state};

use crate::ms;
use crate::zoo::{Signal, Trace, Zoo, ZooState};

#[derive(Clone, Copy)]
enum Step {
    Tick(Duration),
    Send(usize, Signal),
    Broadcast(Signal),
    /// Removes an agent and inserts it again, which moves another.
    Move(usize),
    Stop(usize),
    Reset(usize),
}

fn script(seed: u64, agents: usize, len: usize) -> Vec<Step> {
    let mut random = Stream::seeded(seed);
    let step = |_| match (random.random_range(0..1000), random.random_range(0..agents)) {
        (0..500, _) => Step::Tick(ms(random.random_range(1..4) * 10)),
        (500..560, _) => Step::Tick(Duration::from_nanos(random.random_range(0..3) * 499_999)),
        (560..565, _) => Step::Tick(ms(random.random_range(100..2000))),
        (565..575, _) => Step::Broadcast(Signal::Poke),
        (575..750, agent) => Step::Send(agent, Signal::Poke),
        (750..820, agent) => Step::Send(agent, Signal::Leave),
        (820..920, agent) => Step::Move(agent),
        (920..940, agent) => Step::Stop(agent),
        (_, agent) => Step::Reset(agent),
    };
    (0..len).map(step).collect()
}

/// All that an agent has done, and its errors.
#[derive(Clone, Debug, Default, PartialEq)]
struct Life {
    trace: Trace,
    errors: Vec<Error>,
}

type Agent = (Zoo, Life);

fn born(agent: usize) -> Agent {
    (Zoo::seeded(agent as u64), Life::default())
}

fn apply(step: Step, number: usize, (zoo, life): &mut Agent) {
    let trace = &mut life.trace;
    let error = match step {
        Step::Tick(dt) => zoo.process(dt, trace).err(),
        Step::Broadcast(signal) => zoo.send(signal, trace).err(),
        Step::Send(agent, signal) if agent == number => zoo.send(signal, trace).err(),
        Step::Reset(agent) if agent == number => zoo.reset(trace).err(),
        Step::Stop(agent) if agent == number => return zoo.stop(trace),
        _ => None,
    };
    life.errors.extend(error);
}

/// One last event shows the clocks, too.
fn summary((mut zoo, mut life): Agent) -> (Vec<ZooState>, Life) {
    let active = zoo.active_states().collect();
    life.errors.extend(zoo.send(Signal::Leave, &mut life.trace).err());
    (active, life)
}

fn alone(script: &[Step], number: usize) -> Agent {
    let mut agent = born(number);
    script.iter().for_each(|&step| apply(step, number, &mut agent));
    agent
}

fn in_a_slice(script: &[Step], agents: usize) -> Vec<Agent> {
    let mut slice: Vec<_> = (0..agents).map(|number| (number, born(number))).collect();
    for &step in script {
        match step {
            Step::Tick(_) | Step::Broadcast(_) => {
                for_each_by_state(&mut slice, |item| item.1.0.state(), |(number, agent)| apply(step, *number, agent));
            }
            Step::Send(number, _) | Step::Move(number) | Step::Stop(number) | Step::Reset(number) => {
                apply(step, number, &mut slice[number].1);
            }
        }
    }
    slice.into_iter().map(|item| item.1).collect()
}

fn in_a_crowd(
    script: &[Step],
    agents: usize,
    mut tick: impl FnMut(&mut Crowd<Zoo, Life>, Duration) -> Result<(), Faults>,
) -> Vec<Agent> {
    let mut crowd = Crowd::new();
    let mut ids: Vec<AgentId> = (0..agents).map(born).map(|(zoo, life)| crowd.insert(zoo, life)).collect();
    for &step in script {
        let mut faults = Vec::new();
        match step {
            Step::Tick(dt) => faults.extend(tick(&mut crowd, dt).err().into_iter().flatten()),
            Step::Broadcast(signal) => {
                let result = crowd.broadcast(signal, |turn, life| turn.run((&mut life.trace,)));
                faults.extend(result.err().into_iter().flatten());
            }
            Step::Send(agent, signal) => {
                let result = crowd.send(ids[agent], signal, |turn, life| turn.run((&mut life.trace,)));
                faults.extend(result.err().map(|error| (ids[agent], error)));
            }
            Step::Move(agent) => {
                let (zoo, life) = crowd.remove(ids[agent]).unwrap();
                ids[agent] = crowd.insert(zoo, life);
            }
            Step::Stop(agent) => crowd.update(ids[agent], |zoo, life| zoo.stop(&mut life.trace)).unwrap(),
            Step::Reset(agent) => crowd.update(ids[agent], |zoo, life| zoo.reset(&mut life.trace)).unwrap().unwrap(),
        }
        faults.into_iter().for_each(|(id, error)| crowd.get_mut(id).unwrap().data.errors.push(error));
    }
    ids.into_iter().map(|id| crowd.remove(id).unwrap()).collect()
}

fn assert_same(way: &str, expected: &[Agent], actual: Vec<Agent>) {
    assert_eq!(expected.len(), actual.len());
    for (number, (expected, actual)) in expected.iter().zip(actual).enumerate() {
        assert_eq!(summary(expected.clone()), summary(actual), "agent {number} {way}");
    }
}

#[test]
fn many_agents_do_the_same_in_every_way() {
    const AGENTS: usize = 560;
    let script = script(1, AGENTS, 300);
    let expected: Vec<_> = (0..AGENTS).map(|number| alone(&script, number)).collect();
    assert!(expected.iter().any(|agent| !agent.1.errors.is_empty()));

    assert_same("in a slice", &expected, in_a_slice(&script, AGENTS));

    let mut slept_in = BTreeSet::new();
    let serial = in_a_crowd(&script, AGENTS, |crowd, dt| {
        slept_in.extend(crowd.iter().filter(|agent| agent.is_asleep() && agent.is_running()).map(|it| it.state()));
        crowd.process(dt, |turn, life| turn.run((&mut life.trace,)))
    });
    assert_same("in a crowd", &expected, serial);
    let leaves = ZooState::ALL.into_iter().filter(|&leaf| ZooState::ALL.iter().all(|it| it.parent() != Some(leaf)));
    let never_first_or_idle = [ZooState::Busy, ZooState::Still, ZooState::Stir];
    assert_eq!(slept_in, leaves.filter(|leaf| !never_first_or_idle.contains(leaf)).collect());

    let (pool, threads) = (rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap(), Mutex::new(HashSet::new()));
    let shared = in_a_crowd(&script, AGENTS, |crowd, dt| {
        pool.install(|| {
            crowd.par_process(dt, |turn, life| {
                // Enough work to be worth sharing, however fast the build.
                if turn.id().index() % 100 == 0 {
                    threads.lock().unwrap().insert(std::thread::current().id());
                    std::thread::sleep(Duration::from_micros(200));
                }
                turn.run((&mut life.trace,))
            })
        })
    });
    assert_same("across threads", &expected, shared);
    assert!(threads.into_inner().unwrap().len() > 1);
}

#[test]
fn few_agents_do_the_same_through_long_scripts() {
    for seed in 2..12 {
        let mut script = script(seed, 6, 2000);
        if seed % 5 == 0 {
            script.insert(1800, Step::Tick(Duration::MAX));
        }
        let expected: Vec<_> = (0..6).map(|number| alone(&script, number)).collect();
        let actual = in_a_crowd(&script, 6, |crowd, dt| crowd.process(dt, |turn, life| turn.run((&mut life.trace,))));
        assert_same("in a crowd", &expected, actual);
    }
}
