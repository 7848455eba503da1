//! Input that is broken at random, huge or absurdly nested.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fsm_model::chart::MAX_EDGES_PER_STATE;
use fsm_model::syntax::mutants::{SPECS, mutants};

use crate::{first_inline, machine, messages, parse, tokens, valid};

#[test]
fn the_specs_to_mutate_are_valid() {
    for spec in SPECS {
        assert_eq!(messages(&parse(tokens(spec))), [""; 0]);
    }
}

#[test]
fn every_mutant_gives_a_sound_result() {
    let mut faulty = 0;
    for mutant in mutants(1, 4000) {
        let result = catch_unwind(AssertUnwindSafe(|| parse(mutant.clone())));
        faulty += usize::from(!result.unwrap_or_else(|_| panic!("in {mutant}")).errors.is_empty());
    }
    assert!(faulty > 2000, "only {faulty} mutants were faulty");
}

#[track_caller]
fn assert_refused(source: &str, part: &str) {
    let messages = messages(&parse(tokens(source)));
    assert!(matches!(messages.as_slice(), [only] if only.contains(part)), "{messages:?}");
}

fn ring(states: usize) -> String {
    (0..states).map(|id| format!("State S{id} {{ transition S{} on enter if npc.go; }}", (id + 1) % states)).collect()
}

fn nest(levels: usize) -> String {
    (0..levels).map(|level| format!("State S{level} {{")).collect::<String>() + &"}".repeat(levels)
}

#[test]
fn states_are_limited() {
    assert_eq!(valid(&ring(4096)).draft.states.len(), 4097);
    assert_refused(&machine(&ring(4097)), "the limit is 4096");
}

#[test]
fn levels_are_limited() {
    assert_eq!(valid(&nest(64)).draft.states.len(), 65);
    for levels in [65, 250, 20_000] {
        assert_refused(&machine(&nest(levels)), "the limit is 64 levels");
    }
}

#[test]
fn the_edges_of_a_state_are_limited() {
    let lines = "transition A if x;".repeat(MAX_EDGES_PER_STATE + 2);
    assert_refused(&machine(&format!("State A {{ {lines} }}")), &format!("the limit is {MAX_EDGES_PER_STATE}"));
}

#[test]
fn absurd_nesting_is_refused() {
    let brackets = |depth| format!("State A {{ OnEnter {{ {} fsm.dt() {} }} }}", "(".repeat(depth), ")".repeat(depth));
    valid(&brackets(250));
    assert_refused(&machine(&brackets(20_000)), "nested too deeply");
    for (open, close) in [("&", ""), ("Vec<", ">"), ("Map<u8, ", ">"), ("fn() -> ", ""), ("*const ", "")] {
        let local = |depth| format!("State A {{ let x: {} u8 {} = y; }}", open.repeat(depth), close.repeat(depth));
        valid(&local(30));
        assert_refused(&machine(&local(5000)), "nested too deeply");
    }
    assert_refused(&machine(&format!("events {{ E = {}1 }} State A {{}}", "- ".repeat(5000))), "nested too deeply");
}

#[test]
fn a_flood_of_faults_is_reported_in_full() {
    let invocation = parse(tokens(&machine(&ring(4096).replace("transition S", "transition T"))));
    assert_eq!(invocation.errors.len(), 4096);
    assert_eq!(first_inline(invocation).draft.states.len(), 4097);
}
