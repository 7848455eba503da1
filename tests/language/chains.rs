//! Transitions that follow one another in one call: chains, completion and flip-flops.

use fsm_runtime::{Error, state_machine};

use crate::trace::Run;
use crate::trace::Signal::*;

#[test]
fn a_request_in_on_enter_waits_until_the_entry_is_complete() {
    traced!(M(t) {
        Traced On { Traced Idle {} Traced Work { initial; transition Off on T; transition Idle on U; } }
        State Off {
            OnEnter { t.say("+Off"); fsm.set_state(Work); }
            OnExit { t.say("-Off"); }
            Traced Dark {}
        }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.send(T), "-Work -On +Off +Dark -Dark -Off +On +Work");
    assert_eq!(run.active(), "On Work");
}

#[test]
fn chains_come_before_raised_events_and_children_before_parents() {
    traced!(M(t) {
        OnEvent(U) { t.say("U"); }
        State A { transition P on T do { fsm.raise(U); }; }
        Traced P {
            transition Out on enter;
            Traced X { transition Y on enter if t.a; transition Z on enter; }
            Traced Y {}
            Traced Z {}
        }
        Traced Out {}
    });
    assert_eq!(Run::<M>::started().send(T), "+P +X -X +Z -Z -P +Out U");
}

#[test]
fn on_enter_is_tested_once() {
    traced!(M(t) { Traced A { transition B on enter if t.a; } Traced B {} });
    let mut run = Run::<M>::started();
    run.t.a = true;
    assert_eq!(run.tick(1), "");
    assert_eq!(run.reset(), "-A +A -A +B");
}

#[test]
fn on_done_is_taken_in_the_call_that_reaches_a_final_child() {
    traced!(M(t) {
        Traced P { transition Q on done; Traced A { transition End on T; } Traced End { final; } }
        Traced Q {}
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.send(T), "-A +End -End -P +Q");
    assert!(!run.machine.is_done());
}

#[test]
fn a_flip_flop_names_its_loop_keeps_raised_events_and_leaves_the_machine_usable() {
    traced!(#[fsm(max_transitions = 4)] M(t) {
        OnEvent(U) { t.say("U"); }
        State Idle { transition A on T do { fsm.raise(U); }; }
        Traced A { transition B on enter if !t.a; }
        Traced B { transition A on enter; transition Idle on V; }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.send(T), r#"+A -A +B -B +A -A +B FlipFlop { states: ["B", "A"] }"#);
    assert_eq!(run.active(), "B");
    assert_eq!(run.sends([V, U]), "U -B|U");
}

#[test]
fn the_default_limit_is_ten_or_the_number_of_states() {
    state_machine! {
        machine Small(left: &mut u32) { State A { transition A on enter if *left > 0 do { *left -= 1; }; } }
        machine Large(left: &mut u32) {
            State A { transition A on enter if *left > 0 do { *left -= 1; }; State B { State C { State D { State E {
                State F { State G { State H { State I { State J { State K { State L {} } } } } } }
            } } } } }
        }
    }
    assert_eq!((Small::new().start(&mut 10), Large::new().start(&mut 12)), (Ok(()), Ok(())));
    assert!(matches!(Large::new().start(&mut 13), Err(Error::FlipFlop { .. })));
    assert_eq!(
        Small::new().start(&mut 11).unwrap_err().to_string(),
        "`Small` is flip-flopping: A -> A; break the loop, or raise `max_transitions` if the chain does end"
    );
}

#[test]
fn a_call_handles_a_thousand_raised_events() {
    state_machine! {
        machine Echo {
            events { Again(u32) }
            State A { OnEvent(Again(left @ 1..)) { fsm.raise(Again(left - 1)); } }
        }
    }
    assert!(Echo::new().send(EchoEvent::Again(1000)).is_ok());
    let error = Echo::new().send(EchoEvent::Again(1001)).unwrap_err();
    assert!(matches!(error, Error::FlipFlop { .. }));
    assert_eq!(
        error.to_string(),
        "`Echo` is flip-flopping: A -> A; one call raised more than 1,000 events, so break the loop of `fsm.raise`"
    );
}
