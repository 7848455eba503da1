//! How an event finds its handler, and the queue.

use fsm_runtime::Outcome::{Deferred, Handled, Ignored, Transitioned};

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Route(t) {
    OnBefore(_) { t.say("root.before"); }
    OnEvent(U) { t.say("root.U"); }
    State P {
        OnEvent(N(n) if *n > 5) { t.say(format_args!("P.{n}")); }
        OnBefore(N(n) if *n == 9) { t.say("P.before"); }
        Traced A {
            transition stay on N(1 | 2) do { t.say("stay"); };
            OnEvent(N(2 | 3)) { t.say("A.event"); }
            transition B on N(3 | 4) | T;
            OnBefore(N) { t.say("A.before"); }
        }
        Traced B {}
    }
});

#[test]
fn an_event_passes_on_before_going_down_then_goes_up_until_taken() {
    let send = |event| {
        let mut run = Run::<Route>::started();
        (run.send(event), run.outcome.unwrap())
    };
    assert_eq!(send(N(2)), ("root.before A.before stay".into(), Handled));
    assert_eq!(send(N(3)), ("root.before A.before A.event".into(), Handled));
    assert_eq!(send(N(4)), ("root.before A.before -A +B".into(), Transitioned));
    assert_eq!(send(N(5)), ("root.before A.before".into(), Ignored));
    assert_eq!(send(N(9)), ("root.before P.before A.before P.9".into(), Handled));
    assert_eq!(send(T), ("root.before -A +B".into(), Transitioned));
    assert_eq!(send(U), ("root.before root.U".into(), Handled));
}

#[test]
fn guards_and_actions_see_the_events_fields() {
    traced!(M(t) {
        Traced A { transition B on N(n) if *n > 1 do { t.say(n); }; }
        Traced B { OnEvent(T) { t.say(fsm.dt().as_nanos()); fsm.set_state(A); } }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.sends([N(1), N(2), T]), "|-A 2 +B|0 -B +A");
    assert_eq!(run.outcome, Some(Transitioned));
}

#[test]
fn an_event_raised_on_entry_goes_to_the_new_state() {
    traced!(M(t) {
        Traced Run { transition Jump on T; OnEvent(U) { t.say("wrong"); } }
        State Jump { OnEnter { fsm.raise(U); } transition Landed on U; }
        Traced Landed {}
    });
    assert_eq!(Run::<M>::started().send(T), "-Run +Landed");
}

#[test]
fn raised_events_wait_for_the_step_and_keep_their_order() {
    traced!(M(t) {
        OnEvent(N(n)) { t.say(n); if *n == 1 { fsm.raise(N(3)); } }
        transition stay if t.eval("root.if", false);
        State A { OnUpdate { fsm.raise(N(1)); fsm.raise(N(2)); } transition B; }
        Traced B {}
    });
    assert_eq!(Run::<M>::started().tick(1), "+B root.if 1 2 3");
}

traced!(#[fsm(queue = 2)] Busy(t) {
    OnBefore(N(n)) { t.say(format_args!("saw{n}")); }
    OnEvent(N(_)) { t.say("root"); }
    Traced A { defer N; transition stay on U; transition B on T; }
    Traced B { defer N(2); transition C on T; OnEvent(N(n)) { t.say(n); } }
    Traced C { OnEvent(N(n)) { t.say(n); } }
});

#[test]
fn deferred_events_come_back_in_order_after_a_transition() {
    let mut run = Run::<Busy>::started();
    assert_eq!(run.sends([N(2), N(1)]), "saw2|saw1");
    assert_eq!(run.outcome, Some(Deferred));
    assert_eq!(run.sends([U, T, T]), "|-A +B 1|-B +C 2");
}

#[test]
fn a_full_queue_is_an_error_and_keeps_what_it_had() {
    let mut run = Run::<Busy>::started();
    assert_eq!(run.sends([N(3), N(1), N(4), T]), "saw3|saw1|saw4 QueueFull { capacity: 2 }|-A +B 3 1");
}

#[test]
fn reset_drops_queued_events() {
    let mut run = Run::<Busy>::started();
    run.send(N(1));
    run.reset();
    assert_eq!(run.send(T), "-A +B");
}

#[test]
fn the_queue_holds_eight_by_default() {
    traced!(M(t) {
        State A { OnEvent(N(count)) { (0..*count).for_each(|_| fsm.raise(T)); } OnEvent(T) { t.say("t"); } }
    });
    assert_eq!(Run::<M>::started().sends([N(8), N(9)]), "t t t t t t t t|t t t t t t t t QueueFull { capacity: 8 }");
}
