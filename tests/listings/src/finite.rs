//! Listing 4.4 (`process` and `setState`) and Listing 4.6 (a hierarchical guard).

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Error, Stream, state_machine};

use crate::Event::{self, Enter, Exit, Update};
use crate::{ATTACK, CHASE, IDLE, Npc, REST, TICK};

/// Listing 4.4.
#[derive(Default)]
struct Port {
    current_state: usize,
    next_state: usize,
    state_change: bool,
}

impl Port {
    /// False where the listing's assertion fails.
    fn process(&mut self, mut run_machine: impl FnMut(&mut Self, Event, usize)) -> bool {
        run_machine(self, Update, self.current_state);
        let mut safety_count = 10;
        while self.state_change {
            safety_count -= 1;
            if safety_count == 0 {
                return false;
            }
            self.state_change = false;
            run_machine(self, Exit, self.current_state);
            self.current_state = self.next_state;
            run_machine(self, Enter, self.current_state);
        }
        true
    }

    fn set_state(&mut self, state: usize) {
        self.state_change = true;
        self.next_state = state;
    }

    fn set_state_if(&mut self, condition: bool, state: usize) {
        if condition {
            self.set_state(state);
        }
    }
}

/// Listing 4.6.
fn run_guard(fsm: &mut Port, event: Event, state: usize, sub_machine: &mut Port, npc: &mut Npc) {
    match (state, event) {
        (IDLE, Update) => fsm.set_state_if(npc.enemy_dist <= 100.0, CHASE),
        (CHASE, Enter) => npc.act("find enemy"),
        (CHASE, Update) => {
            npc.act("run");
            fsm.set_state_if(npc.enemy_dist > 100.0, IDLE);
            fsm.set_state_if(npc.enemy_dist <= 30.0, ATTACK);
            fsm.set_state_if(npc.health <= 25.0, REST);
        }
        (CHASE, Exit) => npc.act("forget enemy"),
        (ATTACK, Enter) => *sub_machine = Port::default(),
        (ATTACK, Update) => {
            sub_machine.process(|fsm, event, state| run_melee(fsm, event, state, npc));
            fsm.set_state_if(npc.enemy_dist > 30.0, CHASE);
            fsm.set_state_if(npc.health <= 25.0, REST);
        }
        (REST, Enter) => npc.act("find shelter"),
        (REST, Update) => {
            npc.act("rest");
            fsm.set_state_if(npc.health == 100.0, IDLE);
        }
        _ => {}
    }
}

/// The listing leaves its sub-machine out; this one alternates two blows.
fn run_melee(fsm: &mut Port, event: Event, state: usize, npc: &mut Npc) {
    if event == Update {
        npc.act(["punch", "kick"][state]);
        fsm.set_state(1 - state);
    }
}

state_machine! {
    machine Guard(npc: &mut Npc) {
        State Idle { transition Chase if npc.enemy_dist <= 100.0; }
        State Chase {
            OnEnter { npc.act("find enemy"); }
            OnUpdate { npc.act("run"); }
            OnExit { npc.act("forget enemy"); }
            transition Rest if npc.health <= 25.0;
            transition Attack if npc.enemy_dist <= 30.0;
            transition Idle if npc.enemy_dist > 100.0;
        }
        State Attack {
            State Punch { OnUpdate { npc.act("punch"); } transition Kick; }
            State Kick { OnUpdate { npc.act("kick"); } transition Punch; }
            transition Rest if npc.health <= 25.0;
            transition Chase if npc.enemy_dist > 30.0;
        }
        State Rest {
            OnEnter { npc.act("find shelter"); }
            OnUpdate { npc.act("rest"); }
            transition Idle if npc.health == 100.0;
        }
    }
}

#[test]
fn the_guard_does_what_listing_4_6_does() {
    use GuardState::{Attack, Chase, Idle, Rest};
    let (mut guard, mut port, mut sub_machine) = (Guard::new(), Port::default(), Port::default());
    let (mut npc, mut rng, mut kicks) = (Npc::default(), Stream::seeded(46), 0);
    for _ in 0..200_000 {
        npc.sense(&mut rng);
        let mut twin = npc.twin();
        guard.process(TICK, &mut npc).unwrap();
        port.process(|fsm, event, state| run_guard(fsm, event, state, &mut sub_machine, &mut twin));
        assert_eq!(npc.actions, twin.actions);
        assert!(guard.is_in([Idle, Chase, Attack, Rest][port.current_state]));
        kicks += usize::from(npc.actions.contains(&"kick"));
    }
    assert!(kicks > 100);
}

#[test]
fn the_guard_takes_at_most_four_bytes() {
    assert!(size_of::<Guard>() <= 4);
}

/// Tells each handler in turn which of three states to ask for, if any.
#[derive(Clone)]
struct Script {
    rng: Stream,
    calls: Vec<(&'static str, usize)>,
}

impl Script {
    fn next(&mut self, handler: &'static str, state: usize) -> Option<usize> {
        self.calls.push((handler, state));
        Some(self.rng.random_range(0..4)).filter(|&target| target < 3)
    }
}

macro_rules! scripted {
    ($($state:ident $index:literal),*) => {
        state_machine! {
            // The listing's assertion fails on the tenth transition.
            #[fsm(max_transitions = 9)]
            machine Scripted(script: &mut Script) {$(
                State $state {
                    OnEnter { scripted!(@ask script.next("enter", $index), fsm.set_state(A), fsm.set_state(B), fsm.set_state(C)) }
                    OnUpdate { scripted!(@ask script.next("update", $index), fsm.set_state(A), fsm.set_state(B), fsm.set_state(C)) }
                    OnExit { script.calls.push(("exit", $index)); }
                }
            )*}
        }
    };
    (@ask $target:expr, $a:expr, $b:expr, $c:expr) => {
        match $target {
            Some(0) => $a,
            Some(1) => $b,
            Some(_) => $c,
            None => {}
        }
    };
}

scripted!(A 0, B 1, C 2);

#[test]
fn chains_and_flip_flops_are_those_of_listing_4_4() {
    let (mut machine, mut script) = (Scripted::new(), Script { rng: Stream::seeded(44), calls: Vec::new() });
    machine.start(&mut script).unwrap();
    let (mut port, mut flip_flops) = (Port { current_state: machine.state() as usize, ..Port::default() }, 0);
    for _ in 0..100_000 {
        script.calls.clear();
        let mut twin = script.clone();
        let result = machine.process(TICK, &mut script);
        let has_settled = port.process(|fsm, event, state| match event {
            Exit => twin.calls.push(("exit", state)),
            _ => {
                let target = twin.next(if event == Enter { "enter" } else { "update" }, state);
                target.into_iter().for_each(|target| fsm.set_state(target));
            }
        });
        port.state_change = false;
        assert_eq!((&script.calls, machine.state() as usize), (&twin.calls, port.current_state));
        assert_eq!(matches!(result, Err(Error::FlipFlop { .. })), !has_settled);
        flip_flops += usize::from(!has_settled);
    }
    assert!(flip_flops > 1000);
}
