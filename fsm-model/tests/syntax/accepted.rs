//! Machines that look suspect to a check, and are right.

use fsm_model::syntax::resolved::Events;

use crate::{messages, parse, tokens, valid};

fn all_valid(bodies: &[&str]) {
    for body in bodies {
        valid(body);
    }
}

#[test]
fn states_are_reached_in_many_ways() {
    all_valid(&[
        "State A { transition Inner; } State P { State First {} State Inner {} }",
        "parallel; State A {} State B { State C {} }",
        "concurrent; State A { credits 1; } State B { credits 1; }",
        "fuzzy; State A { transition B by 0.1; } State B { OnMember { fsm.set_state(C, 0.1); } } State C {}",
        "State A {} State P { State B {} #[fsm(external)] State C { transition D; } } State D {}",
        "State A {} State B { initial; OnUpdate { println!(\"{:?}\", fsm.set_state(A)); } }",
        "stack; State A { transition choose { push B: 1, clear C: 1 }; } State B {} State C {}",
    ]);
}

#[test]
fn events_are_handled_in_many_ways() {
    all_valid(&[
        "events { E } OnBefore(E) {} State A {}",
        "events { E } State A { defer E; }",
        "events { E, F } State A { transition stay on _; }",
        "events { E } State A { machine Sub(npc); }",
        "events game::Event<u8>; State A {}",
        "events {} State A {}",
    ]);
}

#[test]
fn a_discriminant_is_any_expression() {
    let inline = valid("events { A = 1 << 0, B(u8) = size::<u8, u8>(), C = 1 << 2 } State S { defer _; }");
    let Events::Declared { variants, .. } = inline.events else { panic!("no events") };
    assert_eq!(variants.iter().map(|variant| variant.ident.to_string()).collect::<Vec<_>>(), ["A", "B", "C"]);
}

#[test]
fn an_earlier_line_that_can_fail_beats_nothing() {
    all_valid(&[
        "events { E } State A { transition A on E if x; transition A on E chance 99%; transition stay on E; }",
        "events { E } State A { transition choose { A: x } on E; OnEvent(E if y) {} defer E; }",
        "events { E(u8), F } State A { defer E(1); defer E(MAX); defer E(2..); defer E(a::b); defer E(_); defer E | F; }",
        "events { E(bool) } State A { defer E(true); defer E(false); }",
        "events { E } State A { OnBefore(E) {} OnBefore(E) {} defer E; defer _; }",
        "events { E } stack; State A { transition push B on E; transition pop on E; defer E; } State B {}",
        "events { E } concurrent max 1; State A { credits 2; transition B on E; transition stay on E; } State B {}",
        "State A { transition stay after 1s; transition A after 2s; }",
        "State A { transition A after 2s; transition A after 1s; transition A every 3s; transition A; }",
        "State A { latency 5s; transition A after 1s; transition stay after 2s; }",
        "State P { State A {} transition A after 1s; transition P after 2s; }",
        "State A { transition A; transition stay when x; transition stay when y; }",
        "fuzzy; State A { transition B; transition B by 0.5; transition B by 0.1; } State B {}",
    ]);
}

#[test]
fn a_chain_that_can_end_is_no_cycle() {
    let b = "State B { transition A on enter; }";
    for a in [
        "transition B on enter if x;",
        "transition stay on enter if x; transition B on enter;",
        "latency 1s; transition B on enter;",
        "OnEnter { if x { fsm.set_state(B); } }",
        "OnEnter { if x { return; } fsm.set_state(B); }",
        "OnEnter { bail_if!(x); fsm.set_state(B); }",
        "OnEnter { #[cfg(test)] fsm.set_state(B); }",
        "OnEnter { let later = || fsm.set_state(B); }",
        "OnEnter { fsm.set_state(B); if x { fsm.set_state(C); } } State C {}",
        "transition B on enter; State Inner { transition C on enter if x; } } State C {",
        "transition C on enter; State C { transition B if x; }",
    ] {
        valid(&format!("State A {{ {a} }} {b}"));
    }
    valid("stack; State A { transition push B on enter; transition B on enter; } State B { transition A on enter; }");
}

#[test]
fn done_needs_no_final_child_of_its_own() {
    all_valid(&[
        "State A { machine Sub(npc); transition A on done; }",
        "State P { parallel; State A { final; } State B { State C { final; } } State D { machine Sub; } transition P on done; }",
    ]);
}

#[test]
fn a_state_with_parameters_may_stand_wherever_it_is_named() {
    all_valid(&[
        "State A { transition P(1); } State P(x: u8) { history; State B { transition C; } State C { transition P(2); } }",
        "history; State P { State A { transition B(1,); } State B(x: u8) {} }",
        "concurrent; State A { transition B(1); } State B(x: u8) {}",
    ]);
}

#[test]
fn a_name_in_a_do_block_may_be_another_than_the_local() {
    for line in [
        "transition stay do { *n += 1; };",
        "transition A on E(n) do { log(*n); };",
        "transition A do { let n = &1; log(*n); };",
        "transition A do { let Pair { first: n } = x; log(*n); };",
        "transition A do { npc.n.log(2 * n(), config::n.x); };",
        "transition A do { npc.log(); }; let npc: u8 = 0;",
    ] {
        valid(&format!("events Event; State A {{ let n: u8 = 0; {line} }}"));
    }
}

#[test]
fn a_push_that_can_succeed_is_kept() {
    all_valid(&[
        "stack; State A { transition push B; } State B { transition push A; }",
        "stack; transition push B; State A { priority -1; } State B {}",
    ]);
}

#[test]
fn words_of_the_language_are_names_elsewhere() {
    all_valid(&[
        "events { Flip } State off { transition on on Flip; } State on { transition off on Flip; }",
        "State r#type { transition r#stay; } State r#stay { OnUpdate { fsm.set_state(r#type); } }",
        "State M { transition State; } State State { transition Stay if x; } State Stay {}",
        "State A { let mut stack: Vec<u8>= vec![]; transition A if stack; };",
    ]);
}

#[test]
fn headers_take_what_functions_take() {
    let source = "
        machine Bare { State A {} }
        pub(in crate::ai) machine Generic<'a, F: Fn(u8) -> bool, const N: usize>(
            test: &'a F, commands: &mut Commands<'_, '_>, _: u8, mut map: &dyn Map<u8, Item = u8>, _: &impl Debug,
        ) where F: Fn(u8) -> bool + ai::machine::Test, { State A {} }
        #[cfg(unix)] machine Twin() { State A {} }
        #[cfg(not(unix))] machine Twin() { State A {} }";
    let invocation = parse(tokens(source));
    assert_eq!(messages(&invocation), [""; 0]);
    assert_eq!(invocation.machines.len(), 4);
}
