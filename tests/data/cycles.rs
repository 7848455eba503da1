//! Each kind's cycles, worked out from the rules in section 4.2 of the thesis.

use std::time::Duration;

use fsm_runtime::Instance;
use fsm_runtime::data::{Definition, Kind, StateDef, Tag};

use crate::support::*;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[test]
fn classic() {
    let states = [state("A").initial(), state("B"), state("C")];
    let lines = ["A B go jump", "A C go", "B B keep", "B C go!", "C A go"];
    assert_cycles(
        &mut start(machine("M", Kind::Classic, states, &lines)),
        &[
            ("", "A | +A A"),
            ("unknown", "A | A"),
            ("go", "B | -A A>B +B B"),
            ("keep", "B | B"),
            // Outside a stack, a stackable event is a basic one, and nothing pops.
            ("go", "C | -B B>C +C C"),
            ("", "C | C"),
            ("go", "A | -C C>A +A A"),
            ("jump", "B | -A A>B +B B"),
        ],
    );
}

#[test]
fn the_first_cycle_may_change_state_and_null_is_no_action() {
    let states = [state("A").initial(), StateDef::new("B").action("null").in_action("")];
    let mut instance = start(machine("M", Kind::Classic, states, &["A B go"]));
    assert_eq!((instance.state(), instance.is_running(), instance.is_in("A")), (Tag::new("A"), false, false));
    assert_cycles(&mut instance, &[("go", "B | +A -A A>B"), ("", "B | ")]);
}

#[test]
fn a_state_with_many_transitions_still_takes_the_first_that_lists_the_event() {
    let lines: Vec<_> = (0..40).map(|n| format!("A {} e{}", if n % 20 < 10 { "B" } else { "C" }, n % 30)).collect();
    let lines: Vec<_> = lines.iter().map(String::as_str).collect();
    let blueprint = build(machine("M", Kind::Classic, [state("A").initial(), state("B"), state("C")], &lines));
    for n in 0..31 {
        let mut instance = blueprint.instance();
        cycle(&mut instance, &format!("e{n}"));
        assert_eq!(instance.state(), ["B", "C", "B", "A"][n / 10], "e{n}");
    }
}

#[test]
fn several_events_are_an_error_that_names_the_callback_and_loses_no_action() {
    let mut instance = start(machine("Senses", Kind::Classic, [state("A").initial(), state("B")], &["A B go"]));
    let error = instance.update(DT, |_| [Tag::new("go"); 2]).unwrap_err();
    assert!(error.to_string().starts_with("callback `Senses` gave several events"), "{error}");
    assert_cycles(&mut instance, &[("", "A | +A A")]);
}

#[test]
fn inertial() {
    let states = [state("A").initial().latency(ms(200)), state("B"), state("C").latency(ms(150))];
    let lines = ["A B go run", "A C other", "A A calm", "B A back", "C A back"];
    assert_cycles(
        &mut start(machine("M", Kind::Inertial, states, &lines)),
        &[
            // The wait counts from the request, and lasts through cycles that ask for nothing.
            ("go", "A | +A A"),
            ("", "A | A"),
            ("unknown", "B | -A A>B +B B"),
            // No latency, no wait.
            ("back", "A | -B B>A +A A"),
            // Asking again for the same transition keeps the clock.
            ("go", "A | A"),
            ("run", "A | A"),
            ("go", "B | -A A>B +B B"),
            ("back", "A | -B B>A +A A"),
            // A self-loop cancels, even in the cycle in which the wait would end.
            ("go", "A | A"),
            ("go", "A | A"),
            ("calm", "A | A"),
            ("", "A | A"),
            // Another transition starts its own wait.
            ("go", "A | A"),
            ("other", "A | A"),
            ("", "A | A"),
            ("", "C | -A A>C +C C"),
            ("back", "C | C"),
            ("", "C | C"),
            ("", "A | -C C>A +A A"),
        ],
    );
}

#[test]
fn stack() {
    let states = [state("A").initial(), state("B").priority(1), state("C").priority(2), state("D").priority(1)];
    let lines = ["A B b!", "B B b", "B C c!", "B D d! swap", "C C c", "C A home", "D D d", "D C c!"];
    let mut instance = start(machine("M", Kind::Stack, states, &lines));
    assert_cycles(
        &mut instance,
        &[
            ("", "A | +A A"),
            ("b", "B | -A A>B +B B"),
            ("b", "B | B"),
            // An equal priority cannot interrupt, and a refused push is not idleness.
            ("d", "B | B"),
            ("c", "C | -B B>C +C C"),
        ],
    );
    assert_eq!(spaced(instance.stack()), "A B");
    assert!(!instance.is_in("B"));
    assert_cycles(
        &mut instance,
        &[
            ("unknown", "B | -C +B B"),
            // A basic event replaces the top.
            ("swap", "D | -B B>D +D D"),
            ("", "A | -D +A A"),
            ("", "A | A"),
            ("b", "B | -A A>B +B B"),
            ("c", "C | -B B>C +C C"),
            // B gave its *out* when it was suspended.
            ("home", "A | -C C>A +A A"),
            ("b", "B | -A A>B +B B"),
            ("", "A | -B +A A"),
        ],
    );
    assert_eq!(instance.stack().count(), 0);
}

#[test]
fn concurrent() {
    let states = [state("A").initial().credits(2), state("B").initial(), state("C"), state("D")];
    let lines = ["A C ac all", "A B ab", "B D bd all", "B B keep", "C A ca", "D B db", "D C dc"];
    let mut instance = start(machine("M", Kind::Concurrent { max: 2 }, states, &lines));
    assert_cycles(
        &mut instance,
        &[
            ("", "A B | +A +B A B"),
            // A would keep a credit, and three states would be active.
            ("ac", "A B | A B"),
            // A state that has stayed keeps its last credit.
            ("keep bd", "A B | A B"),
            // A state that is entered in a step takes none of its later events.
            ("bd db", "A D | -B B>D +D A D"),
            ("db", "A B | -D D>B +B A B"),
            ("ab", "A B | A>B A B"),
        ],
    );
    assert_eq!(["A", "B", "C", "D"].map(|state| instance.credits(state)), [1, 2, 0, 0]);
    assert_cycles(
        &mut instance,
        &[("all", "B C | -A A>C +C B C"), ("ca", "A B | -C C>A +A A B"), ("ab bd", "B D | -A A>B B>D +D B D")],
    );
}

#[test]
fn idle_credits_wait_for_a_transition() {
    let states = [state("A").initial(), state("B").credits(1), state("Z").initial().credits(0)];
    let mut instance = start(machine("M", Kind::Concurrent { max: 2 }, states, &["A B go", "B A back", "B Z z"]));
    assert_cycles(&mut instance, &[("back", "A | +A A")]);
    assert_eq!((instance.is_in("B"), instance.credits("B")), (false, 1));
    assert_cycles(
        &mut instance,
        &[("go", "B | -A A>B +B B"), ("back", "A B | B>A +A A B"), ("z", "A Z | -B B>Z +Z A Z")],
    );
}

/// The share of instances that end in A, B and C after being given `go` in each of `cycles` cycles.
fn shares(definition: Definition, cycles: usize) -> [f64; 3] {
    const RUNS: u64 = 4000;
    let blueprint = build(definition);
    let mut shares = [0.0; 3];
    for seed in 0..RUNS {
        let mut instance = Instance::seeded(&blueprint, seed);
        (0..cycles).for_each(|_| drop(cycle(&mut instance, "go")));
        shares[usize::from(instance.state().name().as_bytes()[0] - b'A')] += 1.0 / RUNS as f64;
    }
    shares
}

#[track_caller]
fn assert_near(actual: [f64; 3], expected: [f64; 3]) {
    assert!(actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 0.025), "{actual:?}");
}

#[test]
fn in_every_kind_each_transition_rolls_on_its_own_in_order() {
    for kind in [Kind::Classic, Kind::Inertial, Kind::Stack, Kind::Concurrent { max: 1 }] {
        let states = [state("A").initial(), state("B").priority(1), state("C")];
        let definition = machine("M", kind, states, &["A B go! go 30%", "A C go 50%"]);
        assert_near(shares(definition.clone().probabilistic(), 1), [0.35, 0.3, 0.35]);
        assert_near(shares(definition, 1), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn rounding_in_dt_does_not_cost_a_wait_a_cycle() {
    let definition = machine("M", Kind::Inertial, [state("A").initial().latency(ms(100)), state("B")], &["A B go"]);
    let (mut plain, mut observed) = (start(definition.clone()), start(definition));
    let (dt, go) = (Duration::from_secs(1) / 60, Some(Tag::new("go")));
    for expected in ["A", "A", "A", "A", "A", "A", "B"] {
        plain.update(dt, |_| go).unwrap();
        observed.observed(&mut fsm_runtime::observe::Recorder::new()).update(dt, |_| go).unwrap();
        assert_eq!([plain.state().name(), observed.state().name()], [expected; 2]);
    }
}

#[test]
fn a_wait_does_not_roll_again() {
    let states = [state("A").initial().latency(ms(500)), state("B"), state("C")];
    let definition = machine("M", Kind::Inertial, states, &["A B go 30%", "A C go"]).probabilistic();
    assert_near(shares(definition, 6), [0.0, 0.3, 0.7]);
}

#[test]
fn probabilities_are_clamped_and_a_failed_roll_is_not_idleness() {
    let states = [state("A").initial(), state("B").priority(1)];
    let definition = machine("M", Kind::Stack, states, &["A B go! 250%", "B A back -5%"]).probabilistic();
    assert_cycles(&mut start(definition), &[("go", "B | +A -A A>B +B B"), ("back", "B | B"), ("", "A | -B +A A")]);
}

#[test]
fn a_clone_repeats_the_rolls_and_a_new_instance_does_not() {
    let definition = machine("M", Kind::Classic, [state("A").initial(), state("B")], &["A B go 50%", "B A go 50%"]);
    let blueprint = build(definition.probabilistic());
    let trace = |mut instance: Instance| (0..64).map(|_| cycle(&mut instance, "go")).collect::<Vec<_>>();
    let instance = blueprint.instance();
    assert_eq!(trace(instance.clone()), trace(instance.clone()));
    assert_ne!(trace(instance), trace(blueprint.instance()));
}

#[test]
fn reset_leaves_the_states_and_starts_afresh() {
    let mut instance = start(machine("M", Kind::Stack, [state("A").initial(), state("B").priority(1)], &["A B go!"]));
    cycle(&mut instance, "go");
    instance.reset();
    assert_cycles(&mut instance, &[("", "A | -B +A A"), ("go", "B | -A A>B +B B")]);
}
