//! Clocks, `after`, `every` and `OnEvery`.

use std::time::Duration;

use fsm_runtime::state_machine;

use crate::trace::Signal::*;
use crate::trace::{Run, ms};

#[test]
fn after_fires_once_per_entry() {
    traced!(M(t) { State A { transition stay after 200ms do { t.say("strike"); }; transition A on T; } });
    let mut run = Run::<M>::started();
    assert_eq!(run.ticks(60, 16), format!("{}strike{}", "|".repeat(12), "|".repeat(47)));
    run.send(T);
    assert_eq!(run.ticks(3, 100), "|strike|");
}

#[test]
fn after_waits_for_its_guard_but_not_for_a_second_roll() {
    traced!(M(t) {
        Traced A {
            transition B after 0.1s chance (t.eval("roll", 0.0));
            transition B after 0.2s if t.a;
        }
        Traced B {}
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.ticks(3, 100), "roll||");
    run.t.a = true;
    assert_eq!(run.tick(0), "-A +B");
}

#[test]
fn a_computed_time_is_evaluated_once_on_entry() {
    traced!(M(t) {
        Traced A { transition B after (t.eval("time", ms(if t.a { 1 } else { 20 }))); }
        Traced B {}
    });
    let mut run = Run::<M>::new();
    assert_eq!(run.start(), "time +A");
    run.t.a = true;
    assert_eq!(run.ticks(2, 10), "|-A +B");
}

#[test]
fn every_is_tested_once_on_each_tick_in_which_a_period_ends() {
    traced!(M(t) { State A { transition stay every 100ms do { t.say("line"); }; } });
    let mut run = Run::<M>::started();
    assert_eq!(run.ticks(5, 60), "|line||line|line");
    assert_eq!([run.tick(350), run.tick(49), run.tick(1)], ["line", "", "line"]);
}

state_machine! {
    machine Pulse(count: &mut u32) { State A { OnEvery(100ms) { *count += 1; } } }
}

#[test]
fn on_every_runs_once_per_period_at_any_frame_rate() {
    for (frames, dt) in [(3, ms(1000)), (30, ms(100)), (400, Duration::from_micros(7500))] {
        let (mut pulse, mut count) = (Pulse::new(), 0);
        (0..frames).for_each(|_| pulse.process(dt, &mut count).unwrap());
        assert_eq!(count, 30);
    }
}

#[test]
fn on_every_runs_at_most_a_thousand_times_in_a_tick() {
    let (mut pulse, mut count) = (Pulse::new(), 0);
    pulse.process(Duration::from_secs(3600), &mut count).unwrap();
    pulse.process(Duration::ZERO, &mut count).unwrap();
    assert_eq!(count, 1000);
}

#[test]
fn each_state_has_its_own_clock_from_the_moment_its_entry_came_due() {
    traced!(M(t) {
        State P {
            OnUpdate { t.say(fsm.time_in_state().as_millis()); }
            State A { transition B after 15ms; }
            State B { OnUpdate { t.say(fsm.time_in_state().as_millis()); } }
        }
    });
    assert_eq!(Run::<M>::started().ticks(3, 10), "10|20|30 15");
}

#[test]
fn time_is_exact_and_saturates() {
    state_machine! {
        machine Clock(time: &mut Duration) { State A { OnUpdate { *time = fsm.time_in_state(); } } }
    }
    let (mut clock, mut time, year) = (Clock::new(), Duration::ZERO, Duration::from_secs(365 * 86_400));
    clock.process(year, &mut time).unwrap();
    clock.process(Duration::from_nanos(1), &mut time).unwrap();
    assert_eq!(time, year + Duration::from_nanos(1));
    clock.process(Duration::MAX, &mut time).unwrap();
    let most = time;
    clock.process(year, &mut time).unwrap();
    assert!(time == most && most > year * 500);
}
