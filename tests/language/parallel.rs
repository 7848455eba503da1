//! `parallel` regions.

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Pair(t) {
    Traced P {
        parallel;
        OnEvent(T | V) { t.say("parent"); }
        transition Out on done;
        Traced A {
            OnUpdate { t.say("a"); }
            Traced A1 { transition A on U; transition A2 on N(1); }
            Traced A2 { final; }
        }
        Traced B { OnUpdate { t.say("b"); } Traced B1 { transition B2 on T; } Traced B2 { final; } }
    }
    Traced Out {}
});

#[test]
fn children_enter_and_tick_in_order_and_exit_in_reverse() {
    let mut run = Run::<Pair>::new();
    assert_eq!([run.start(), run.tick(1), run.stop()], ["+P +A +A1 +B +B1", "a b", "-B1 -B -A1 -A -P"]);
}

#[test]
fn one_child_changes_alone_and_the_parent_gets_what_none_takes() {
    assert_eq!(Run::<Pair>::started().sends([T, V]), "-B1 +B2|parent");
}

#[test]
fn a_target_in_one_child_starts_the_others() {
    let mut run = Run::<Pair>::started();
    run.set(PairState::Out);
    assert_eq!(run.set(PairState::B2), "-Out +P +A +A1 +B +B2");
}

#[test]
fn a_child_never_exits_alone() {
    assert_eq!(Run::<Pair>::started().sends([T, U]), "-B1 +B2|-B2 -B -A1 -A -P +P +A +A1 +B +B1");
}

#[test]
fn it_is_done_when_all_its_children_are() {
    assert_eq!(Run::<Pair>::started().sends([T, N(1)]), "-B1 +B2|-A1 +A2 -B2 -B -A2 -A -P +Out");
}

traced!(Nested(t) {
    Traced P {
        parallel;
        transition Out on U;
        Traced A {
            Traced Q { parallel; Traced Q1 { transition X on T; } Traced Q2 { OnEvent(T) { t.say("wrong"); } } }
            Traced X {}
        }
        Traced B { Traced B1 { transition B2 on T; } Traced B2 {} }
    }
    Traced Out {}
});

#[test]
fn leaving_nested_parallel_states_exits_each_state_once() {
    assert_eq!(Run::<Nested>::started().send(U), "-B1 -B -Q2 -Q1 -Q -A -P +Out");
}

#[test]
fn an_enclosing_parallel_state_still_offers_the_event() {
    assert_eq!(Run::<Nested>::started().send(T), "-Q2 -Q1 -Q +X -B1 +B2");
}

#[test]
fn a_later_child_may_leave_after_an_earlier_one_has_moved() {
    traced!(M(t) {
        Traced P {
            parallel;
            Traced B { Traced B1 { transition B2 on T; } Traced B2 {} }
            Traced C { transition C2 on T; Traced C1 { transition X on T; } Traced C2 {} }
        }
        Traced X {}
    });
    assert_eq!(Run::<M>::started().send(T), "-B1 +B2 -C1 -C -B2 -B -P +X");
}

#[test]
fn is_in_answers_as_of_the_start_of_the_step() {
    traced!(M(t) {
        parallel;
        State Skill { Traced Ready { transition Cooling on T; } Traced Cooling {} }
        State Legs { Traced Walking { transition Dashing on T if fsm.is_in(Ready); } Traced Dashing {} }
    });
    assert_eq!(Run::<M>::started().send(T), "-Ready +Cooling -Walking +Dashing");
}

#[test]
fn an_event_that_one_child_consumes_is_not_deferred_by_another() {
    traced!(M(t) {
        parallel;
        State A { State A1 { defer T | V; transition A2 on U; } State A2 { OnEvent(T | V) { t.say("late"); } } }
        State B { OnEvent(T) { t.say("now"); } }
    });
    assert_eq!(Run::<M>::started().sends([T, V, U]), "now||late");
}
