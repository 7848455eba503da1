//! Running instances that move to an edited blueprint.

use std::time::Duration;

use fsm_runtime::Instance;
use fsm_runtime::data::{Definition, Kind, Misfit, Reloaded, TransitionDef};

use crate::support::*;

fn after(definition: Definition, cycles: &[&str]) -> Instance {
    let mut instance = start(definition);
    cycles.iter().for_each(|events| drop(cycle(&mut instance, events)));
    instance
}

#[test]
fn an_instance_keeps_its_state_by_name() {
    let mut instance = after(machine("M", Kind::Classic, [state("A").initial(), state("B")], &["A B go"]), &["go"]);
    let new = build(machine("M", Kind::Classic, [state("B").action("new"), state("N").initial()], &["B N go"]));
    assert_eq!(instance.reload(&new), Reloaded::Moved);
    assert_eq!(instance.reload(&new), Reloaded::Unchanged);
    assert_cycles(&mut instance, &[("", "B | new"), ("go", "N | -B B>N +N N")]);
}

#[test]
fn an_instance_whose_state_is_gone_restarts_and_says_why() {
    let mut instance = after(machine("M", Kind::Classic, [state("A").initial(), state("B")], &["A B go"]), &["go"]);
    let new = build(machine("M", Kind::Classic, [state("A").initial()], &[]));
    assert_eq!(instance.reload(&new), Reloaded::Restarted(Misfit::StateGone("B".into())));
    assert_cycles(&mut instance, &[("", "A | -B +A A")]);
}

#[test]
fn an_instance_that_has_not_started_starts_in_the_new_blueprint() {
    let mut instance = start(machine("M", Kind::Classic, [state("A").initial()], &[]));
    assert_eq!(instance.reload(&build(machine("M", Kind::Classic, [state("N").initial()], &[]))), Reloaded::Moved);
    assert_cycles(&mut instance, &[("", "N | +N N")]);
}

#[test]
fn a_wait_keeps_its_clock_under_the_new_latency() {
    let slow = |millis, lines| {
        machine("M", Kind::Inertial, [state("A").initial().latency(Duration::from_millis(millis)), state("B")], lines)
    };
    let waiting = after(slow(900, &["A B go"]), &["go", "", ""]);
    let cases: [(_, &[_]); _] = [
        (slow(400, &["A A calm", "A B go"]), &[("", "A | A"), ("", "B | -A A>B +B B")]),
        (slow(0, &["A B go"]), &[("", "B | -A A>B +B B")]),
        (slow(100, &["A B other"]), &[("", "A | A"), ("", "A | A")]),
    ];
    for (new, table) in cases {
        let mut instance = waiting.clone();
        assert_eq!(instance.reload(&build(new)), Reloaded::Moved);
        assert_cycles(&mut instance, table);
    }
}

#[test]
fn the_stack_is_kept_unless_it_has_no_place() {
    let states = || [state("A").initial(), state("B").priority(1), state("C").priority(2)];
    let stacked = after(machine("M", Kind::Stack, states(), &["A B go!", "B C go!"]), &["go", "go"]);
    let [a, b, c] = states();

    let mut instance = stacked.clone();
    assert_eq!(
        instance.reload(&build(machine("M", Kind::Stack, [c.clone(), b, a.clone()], &["C A home"]))),
        Reloaded::Moved
    );
    assert_eq!(spaced(instance.stack()), "A B");
    assert_cycles(&mut instance, &[("home", "A | -C C>A +A A")]);

    let restarted = |new| stacked.clone().reload(&build(new));
    assert_eq!(restarted(machine("M", Kind::Stack, [a, c], &[])), Reloaded::Restarted(Misfit::StateGone("B".into())));
    assert_eq!(
        restarted(machine("M", Kind::Classic, states(), &[])),
        Reloaded::Restarted(Misfit::KindChanged("C".into()))
    );
}

#[test]
fn credits_are_kept_unless_too_many_states_are_active() {
    let pool = |max| machine("M", Kind::Concurrent { max }, [state("A").initial().credits(3), state("B")], &["A B go"]);
    let mut instance = after(pool(2), &["go go"]);
    assert_eq!(instance.reload(&build(pool(5))), Reloaded::Moved);
    assert_eq!((instance.credits("A"), instance.credits("B")), (1, 2));
    assert_cycles(&mut instance, &[("", "A B | A B")]);
    assert!(matches!(instance.reload(&build(pool(1))), Reloaded::Restarted(Misfit::KindChanged(_))));
    assert_cycles(&mut instance, &[("", "A | -B -A +A A")]);
}

#[test]
fn a_sub_machine_keeps_its_place_and_a_new_one_starts() {
    let inner = machine("In", Kind::Classic, [state("X").initial(), state("Y")], &["X Y go", "Y Y go"]);
    let nested = machine("M", Kind::Classic, [state("P").initial().sub_machine(inner)], &[]);
    let mut instance = after(machine("M", Kind::Classic, [state("P").initial()], &[]), &[""]);
    assert_eq!(instance.reload(&build(nested.clone())), Reloaded::Moved);
    assert_cycles(&mut instance, &[("go", "Y | +X -X X>Y +Y Y")]);
    assert_eq!(instance.reload(&build(nested)), Reloaded::Moved);
    assert_cycles(&mut instance, &[("go", "Y | Y")]);
}

#[test]
fn a_reload_and_a_restore_both_start_new_initial_states_and_end_a_wait_whose_latency_is_gone() {
    let holder = |name| state(name).initial().credits(1);
    let pool = |max| machine("M", Kind::Concurrent { max }, [holder("A"), state("B")], &["A B go"]);
    let grown = machine("M", Kind::Concurrent { max: 2 }, [holder("A"), state("B"), holder("N")], &["A B go"]);
    let slow = |millis| {
        let first = state("A").initial().latency(Duration::from_millis(millis));
        machine("M", Kind::Inertial, [first, state("B")], &["A B go"])
    };
    for (old, new, expected) in [(pool(2), grown, "B N | +N B N"), (slow(900), slow(0), "B | -A A>B +B B")] {
        let (mut reloaded, new) = (after(old, &["go"]), build(new));
        let mut restored = new.restore(&(&reloaded).into()).unwrap();
        assert_eq!(reloaded.reload(&new), Reloaded::Moved);
        assert_eq!([cycle(&mut reloaded, ""), cycle(&mut restored, "")], [expected; 2]);
    }
}

#[test]
fn a_wait_stays_with_its_transition_among_those_that_look_alike() {
    let line = |action, percent| TransitionDef::new("A", "B").on("go").action(action).probability(percent);
    let states = [state("A").initial().latency(Duration::from_millis(100)), state("B")];
    let duel = machine("M", Kind::Inertial, states, &[]).probabilistic();
    let duel = duel.transition(line("critical", 0.001)).transition(line("normal", 100.0));
    let mut instance = after(duel.clone(), &["go"]);
    assert_eq!(instance.reload(&build(duel)), Reloaded::Moved);
    assert_cycles(&mut instance, &[("", "B | -A normal +B B")]);
}
