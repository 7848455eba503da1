//! What counts as an oscillation, and what does not.

use fsm_runtime::observe::{Observer, OscillationDetector};
use fsm_runtime::{Drive, state_machine};

use crate::ms;

state_machine! {
    machine Jittery(is_near: bool) {
        State Watch { transition Alert if is_near; }
        State Alert {
            State Aim {}
            transition Watch if !is_near;
        }
    }

    machine Steady(is_near: bool) {
        State Watch { latency 200ms; transition Alert if is_near; }
        State Alert { latency 200ms; transition Watch if !is_near; }
    }

    machine Ring(_is_near: bool) {
        State Begin { transition A; }
        State A { transition B; }
        State B { transition C; }
        State C { transition A; }
    }

    machine Picker(is_near: bool) {
        transition best { Eat: 0.5, Flee: f32::from(is_near) };
        State Eat {}
        State Flee {}
    }

    machine Nervous(is_near: bool) {
        stack;
        State Work { transition push Look if is_near; }
        State Look { transition pop if !is_near; }
    }

    machine Juggler(is_near: bool) {
        concurrent;
        State Free { credits 2; transition Full if is_near && !fsm.is_in(Full); }
        State Full { transition Free if !is_near; }
    }

    machine Moody(_is_near: bool) {
        fuzzy;
        State Calm { transition Angry by 0.5; }
        State Angry { transition Calm by 0.3; }
    }

    machine Looper(_is_near: bool) {
        State Spin {
            State Inside {}
            transition Spin;
        }
    }

    machine Stairs(_is_near: bool) {
        State A { transition B; }
        State B { transition C; }
        State C { transition D; }
        State D { transition E; }
        State E { transition F; }
        State F { transition G; }
        State G { transition H; }
        State H {}
    }
}

/// The reports from 20 ms ticks, in which the input flips every `period` ticks.
fn reports<M: Drive<(bool,)>>(ticks: u32, period: u32) -> Vec<String> {
    let (mut machine, mut detector) = (M::seeded(1), OscillationDetector::default());
    for tick in 0..ticks {
        machine.observed(&mut detector).process(ms(20), (tick / period % 2 == 1,)).unwrap();
    }
    detector.take_reports().iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_reports<M: Drive<(bool,)>>(beginning: &str) {
    let reports = reports::<M>(500, 4);
    assert!(matches!(&reports[..], [report] if report.starts_with(beginning)), "{reports:?}");
}

#[test]
fn jitter_is_reported_once_and_the_suggested_latency_cures_it() {
    let expected = "in `Jittery`, `Watch` and `Alert` swapped 6 times in 400ms; \
                    try `latency 200ms;` in the states that declare those transitions";
    assert_eq!(reports::<Jittery>(500, 4), [expected]);
    assert_eq!(reports::<Steady>(500, 4), [""; 0]);
}

#[test]
fn the_window_is_exact() {
    assert_eq!(reports::<Jittery>(500, 10).len(), 1);
    assert_eq!(reports::<Jittery>(500, 11).len(), 0);
}

#[test]
fn every_way_of_swapping_is_found() {
    assert_reports::<Ring>("in `Ring`, `A`, `B` and `C` swapped");
    assert_reports::<Picker>("in `Picker`, `Eat` and `Flee` swapped");
    assert_reports::<Nervous>("in `Nervous`, `Work` and `Look` swapped");
    assert_reports::<Juggler>("in `Juggler`, `Free` and `Full` swapped");
}

#[test]
fn fuzzy_draws_are_told_to_slow_down_instead() {
    let reports = reports::<Moody>(100, 1);
    assert!(
        matches!(&reports[..], [report] if report.contains("`fuzzy every ") && !report.contains("latency")),
        "{reports:?}"
    );
}

#[test]
fn self_transitions_and_quick_progress_are_no_oscillation() {
    assert_eq!(reports::<Looper>(500, 1), [""; 0]);
    assert_eq!(reports::<Stairs>(500, 1), [""; 0]);
}

#[test]
fn swaps_within_one_tick_count_once() {
    let (mut machine, mut detector) = (Jittery::new(), OscillationDetector::default());
    for state in [JitteryState::Alert, JitteryState::Watch].repeat(50) {
        machine.observed(&mut detector).set_state(state, false).unwrap();
    }
    assert_eq!(detector.reports(), []);
}

#[test]
fn a_new_run_is_reported_after_a_calm_window() {
    let (mut machine, mut detector) = (Jittery::new(), OscillationDetector::new(3, ms(100)));
    for tick in 0..60 {
        machine.observed(&mut detector).process(ms(10), tick % 2 == 0 && !(20..40).contains(&tick)).unwrap();
    }
    assert_eq!(detector.reports().iter().map(|report| report.time).collect::<Vec<_>>(), [ms(40), ms(440)]);
}

#[test]
fn agents_are_judged_apart() {
    let (mut machines, mut detector) = (vec![Jittery::new(); 20], OscillationDetector::default());
    for tick in 0..100 {
        for (agent, machine) in (0..).zip(&mut machines) {
            // All the others go there and back once.
            let is_near = if agent == 13 { tick % 2 == 0 } else { tick == agent };
            detector.agent(agent);
            machine.observed(&mut detector).process(ms(20), is_near).unwrap();
        }
    }
    assert_eq!(detector.reports().iter().map(|report| report.agent).collect::<Vec<_>>(), [Some(13)]);
    assert!(detector.reports()[0].to_string().starts_with("agent 13: in `Jittery`"));
}

#[test]
fn a_forgotten_or_reset_agent_starts_afresh() {
    let (mut machine, mut detector) = (Jittery::new(), OscillationDetector::default());
    detector.agent(1);
    for tick in 0..100 {
        machine.observed(&mut detector).process(ms(20), tick % 2 == 0).unwrap();
        match tick % 10 {
            4 => detector.forget(1),
            9 => machine.observed(&mut detector).reset(false).unwrap(),
            _ => {}
        }
    }
    assert_eq!(detector.reports(), []);
}
