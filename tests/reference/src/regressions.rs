//! The smallest machine for each fault that a random one has shown.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use fsm_runtime::{Error, state_machine};

use crate::spec::Event;
use crate::token::Token;

type Log = Vec<&'static str>;

fn blow() {
    resume_unwind(Box::new(()));
}

fn assert_panics<T>(call: impl FnOnce() -> T) {
    assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
}

#[test]
fn the_do_block_of_a_push_sees_the_paused_state_as_inactive() {
    state_machine! {
        machine Worker(seen: &mut Option<bool>) {
            stack;
            State Work { transition push Rest do { *seen = Some(fsm.is_in(Work)); }; }
            State Rest {}
        }
    }
    let mut seen = None;
    Worker::new().process(Duration::ZERO, &mut seen).unwrap();
    assert_eq!(seen, Some(false));
}

#[test]
fn a_state_paused_by_a_push_that_panics_is_resumed() {
    state_machine! {
        machine Worker(log: &mut Log) {
            events Event;
            stack;
            State Work {
                OnPause { log.push("pause"); }
                OnResume { log.push("resume"); }
                OnUpdate { log.push("update"); }
                transition push Rest on C do { blow(); };
            }
            State Rest {}
        }
    }
    let (mut worker, mut log) = (Worker::new(), Log::new());
    assert_panics(|| worker.send(Event::C, &mut log));
    worker.process(Duration::ZERO, &mut log).unwrap();
    assert_eq!(log, ["pause", "resume", "update"]);
}

#[test]
fn after_a_panic_state_names_the_first_concurrent_child_that_is_due() {
    state_machine! {
        machine Crew() {
            concurrent;
            State Dig {}
            State Haul { credits 2; transition Dig do { blow(); }; }
        }
    }
    let mut crew = Crew::new();
    assert_panics(|| crew.process(Duration::ZERO));
    assert_eq!(crew.active_states().collect::<Vec<_>>(), [CrewState::Dig, CrewState::Haul]);
    assert_eq!(crew.state(), CrewState::Dig);
}

#[test]
fn after_a_panic_a_child_that_cannot_be_entered_holds_no_credit() {
    state_machine! {
        machine Crew() {
            concurrent;
            State Dig { credits 2; transition Haul(1) do { blow(); }; }
            State Haul(load: u8) {}
        }
    }
    let mut crew = Crew::new();
    assert_panics(|| crew.process(Duration::ZERO));
    assert_eq!([crew.credits(CrewState::Dig), crew.credits(CrewState::Haul)], [2, 0]);
}

#[test]
fn the_arguments_of_an_overruled_request_do_not_wait_with_the_last_one() {
    state_machine! {
        machine Guard() {
            State Idle {
                latency 1s;
                OnUpdate { fsm.set_state(Chase(Token::from(0))); fsm.set_state(Sleep); }
            }
            State Chase(token: Token) {}
            State Sleep {}
        }
    }
    let (mut guard, before) = (Guard::new(), Token::live());
    guard.process(Duration::ZERO).unwrap();
    assert_eq!(Token::live(), before);
}

#[test]
fn a_deferred_event_that_a_flip_flop_left_ready_comes_before_the_next_call() {
    state_machine! {
        #[fsm(max_transitions = 1)]
        machine Door(log: &mut Log) {
            events Event;
            State Shut { defer A; transition Ajar on C; }
            State Ajar {
                transition Shut on enter;
                OnEvent(A) { log.push("deferred"); }
                OnEvent(B) { log.push("sent"); }
            }
        }
    }
    let (mut door, mut log) = (Door::new(), Log::new());
    door.send(Event::A(0), &mut log).unwrap();
    assert!(matches!(door.send(Event::C, &mut log), Err(Error::FlipFlop { .. })));
    door.send(Event::B { n: 0 }, &mut log).unwrap();
    assert_eq!(log, ["deferred", "sent"]);
}

#[test]
fn deep_history_reaches_the_sub_machine_of_a_sub_machine() {
    state_machine! {
        machine Boss() {
            events Event;
            State Fight { history deep; machine Melee(); transition Rest on C; }
            State Rest { transition Fight on C; }
        }
        machine Melee() {
            State Close { machine Combo(); }
        }
        machine Combo() {
            State Punch { transition Kick; }
            State Kick {}
        }
    }
    let strike = |boss: &Boss| boss.sub::<Melee>().unwrap().sub::<Combo>().unwrap().state();
    let mut boss = Boss::new();
    boss.process(Duration::ZERO).unwrap();
    boss.send(Event::C).unwrap();
    boss.send(Event::C).unwrap();
    assert_eq!(strike(&boss), ComboState::Kick);
    boss.reset().unwrap();
    assert_eq!(strike(&boss), ComboState::Punch);
}

#[test]
fn a_credit_that_leads_into_a_fuzzy_child_starts_its_inner_degrees() {
    state_machine! {
        machine Crew() {
            concurrent;
            State Dig { transition Calm; }
            State Mood { fuzzy; State Calm { fuzzy; State Doze {} } }
        }
    }
    let mut crew = Crew::new();
    crew.process(Duration::ZERO).unwrap();
    assert_eq!(crew.degree(CrewState::Doze), 1.0);
}
