//! Requests that wait.

use fsm_runtime::Outcome;

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Slow(t) {
    transition B on V;
    Traced A {
        latency 30ms;
        OnUpdate { t.say("a"); if t.b { fsm.set_state(C); } }
        transition B if t.a;
        transition B when t.x > 0.0;
        transition B on N(n) do { t.say(n); };
        transition C on T;
        transition stay on U;
    }
    Traced B {}
    Traced C {}
});

#[test]
fn a_polled_request_is_taken_once_it_has_lasted_the_latency() {
    let mut run = Run::<Slow>::started();
    run.t.a = true;
    assert_eq!(run.ticks(4, 10), "a|a|a|a -A +B");
}

#[test]
fn a_polled_line_or_on_update_must_ask_on_every_tick() {
    for by_line in [true, false] {
        let mut run = Run::<Slow>::started();
        let states = [true, true, true, false, true, true, true, true].map(|asks| {
            (run.t.a, run.t.b) = (asks && by_line, asks && !by_line);
            run.tick(10);
            run.active()
        });
        assert_eq!(states.concat(), if by_line { "AAAAAAAB" } else { "AAAAAAAC" });
    }
}

#[test]
fn an_event_is_kept_with_its_fields() {
    let mut run = Run::<Slow>::started();
    assert_eq!((run.send(N(7)), run.outcome), (String::new(), Some(Outcome::Deferred)));
    assert_eq!(run.ticks(3, 10), "a|a|a -A 7 +B");
}

#[test]
fn a_when_line_is_kept_though_its_condition_falls() {
    let mut run = Run::<Slow>::started();
    run.t.x = 1.0;
    run.tick(10);
    run.t.x = 0.0;
    assert_eq!(run.ticks(3, 10), "a|a|a -A +B");
}

#[test]
fn the_same_line_keeps_the_wait_and_another_replaces_it() {
    let then = |event| {
        let mut run = Run::<Slow>::started();
        run.send(N(1));
        run.tick(20);
        run.send(event);
        run.ticks(3, 10)
    };
    assert_eq!(then(N(2)), "a -A 2 +B||");
    assert_eq!(then(T), "a|a|a -A +C");
    assert_eq!(then(U), "a|a|a");
}

#[test]
fn an_ancestors_line_and_set_state_from_outside_do_not_wait() {
    assert_eq!(Run::<Slow>::started().send(V), "-A +B");
    assert_eq!(Run::<Slow>::started().set(SlowState::C), "-A +C");
}

#[test]
fn after_adds_to_the_latency_and_zero_is_none() {
    traced!(M(t) {
        Traced A { latency 20ms; transition B after 10ms; }
        Traced B { latency (std::time::Duration::ZERO); transition C on T; }
        Traced C { latency 0s; transition A on T; }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.ticks(3, 10), "||-A +B");
    assert_eq!(run.sends([T, T]), "-B +C|-C +A");
}
