//! A machine does the same in a crowd, where it sleeps whenever it can, as alone.

use std::time::Duration;

use fsm_runtime::{AgentId, Crowd};

use crate::compiled::{Outermost, cases, reply, send_reply};
use crate::probe::{Odds, Probe};
use crate::script::Script;
use crate::subject::{Call, Reply, Subject, View};

struct InCrowd<M> {
    crowd: Crowd<M>,
    id: AgentId,
    ticks_slept: usize,
}

trait Sleeper: Subject {
    fn ticks_slept(&self) -> usize;
}

type Constructor = fn(u64) -> Box<dyn Sleeper>;

fn construct<M: Outermost>(seed: u64) -> Box<dyn Sleeper> {
    let mut crowd = Crowd::new();
    let id = crowd.insert(M::seeded(seed), ());
    Box::new(InCrowd { crowd, id, ticks_slept: 0 })
}

impl<M: Outermost> Sleeper for InCrowd<M> {
    fn ticks_slept(&self) -> usize {
        self.ticks_slept
    }
}

impl<M: Outermost> Subject for InCrowd<M> {
    fn call(&mut self, call: Call, probe: &mut Probe) -> Reply {
        match call {
            Call::Process(dt) => {
                // Taken back if the agent gets a turn, even one that panics.
                self.ticks_slept += 1;
                let result = self.crowd.process(dt, |turn, ()| {
                    self.ticks_slept -= 1;
                    turn.run((&mut *probe,))
                });
                reply(result.map_err(|faults| faults[0].1))
            }
            Call::Send(event) => send_reply(self.crowd.send(self.id, event, |turn, ()| turn.run((probe,)))),
            _ => self.crowd.update(self.id, |machine, ()| machine.call(call, probe)).unwrap(),
        }
    }

    fn views(&self) -> Vec<View> {
        self.crowd.get(self.id).unwrap().to_machine().views()
    }
}

/// Puts a few short ticks after each call, for a machine to sleep through.
fn with_short_ticks(mut script: Script) -> Script {
    let mut rng = fastrand::Rng::with_seed(script.seed);
    for place in (1..script.calls.len()).rev() {
        for _ in 0..rng.u32(..4) {
            script.calls.insert(place, Call::Process(Duration::from_micros([0, 1, 900, 2500, 5000][rng.usize(..5)])));
        }
    }
    script
}

#[test]
fn traces_are_the_same_in_a_crowd() {
    let machines = sampled_machines!(construct as Constructor);
    let mut ticks_slept = 0;
    for &(seed, construct) in &machines {
        let case = cases().iter().find(|case| case.spec.seed == seed).unwrap();
        for run in 0..4 {
            let mut script = with_short_ticks(Script::new(&case.spec, run, Odds::Real));
            if run == 0 {
                script.calls.insert(60, Call::Process(Duration::MAX));
            }
            let play = if run == 1 { Script::play_with_panics } else { Script::play };
            let mut agent = construct(script.seed);
            script.assert_same(&play(&script, &mut *case.seeded(script.seed)), &play(&script, &mut *agent));
            ticks_slept += agent.ticks_slept();
        }
    }
    assert!(ticks_slept > 0 || machines.len() < 5, "no machine slept");
}
