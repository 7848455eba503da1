//! Input at and past the stated limits.

use std::sync::Arc;

use allocation_counter::measure;
use fsm_runtime::Blueprint;
use fsm_runtime::data::{Definition, Files, Kind, LoadError, TransitionDef};

use crate::support::*;

#[track_caller]
fn assert_refused(result: Result<Blueprint, LoadError>, expected: &str) {
    let error = result.map(drop).unwrap_err();
    assert!(error.problems().len() == 1 && error.to_string().contains(expected), "{error}");
}

fn ring(states: usize) -> Definition {
    (0..states).fold(Definition::new("Ring", Kind::Classic, "Ring"), |ring, n| {
        let (here, next) = (format!("S{n}"), format!("S{}", (n + 1) % states));
        ring.state(if n == 0 { state(&here).initial() } else { state(&here) })
            .transition(TransitionDef::new(&here, &next).on("go"))
    })
}

#[test]
fn the_largest_machine_loads_and_one_state_more_does_not() {
    let xml = build(ring(4096)).to_xml();
    let mut instance = Blueprint::parse(&xml).unwrap().instance();
    assert_eq!((0..4096).map(|_| cycle(&mut instance, "go")).last().unwrap(), "S0 | -S4095 +S0 S0");
    assert_refused(Blueprint::build(ring(4097)), "the limit is 4096");
    assert_refused(Blueprint::parse(&xml.replace("</States>", "<State/></States>")), "the limit is 4096");
}

/// Files in a chain, in each of which one state, or both, link to the next.
fn chain(length: usize, links_twice: bool) -> Result<Blueprint, LoadError> {
    let files = (0..length).map(|n| {
        let link = if n + 1 < length { format!("<S_Fsm>{}.xml</S_Fsm>", n + 1) } else { String::new() };
        let anchor = if links_twice { "</S_Name>" } else { "SHUT</S_Name>" };
        (format!("{n}.xml"), edited(DOOR, &[("Door", &format!("M{n}")), (anchor, &format!("{anchor}{link}"))]))
    });
    Blueprint::load_from("0.xml", &Files::in_memory(files))
}

#[test]
fn the_deepest_machine_runs_and_one_level_more_does_not_load() {
    let mut instance = chain(64, false).unwrap().instance();
    assert_cycles(&mut instance, &[("", "SHUT | "), ("PUSH", "OPEN | CREAK")]);
    assert_eq!(instance.active_states().count(), 64);
    assert_refused(chain(65, false), "the limit is 64 levels");
    assert_refused(chain(3000, false), "the limit is 64 levels");
}

#[test]
fn files_that_include_each_other_many_times_over_hit_the_state_limit() {
    assert_refused(chain(60, true), "the limit is 4096");
}

#[test]
fn shared_definitions_hit_the_limits_too() {
    let twice = |inner: Arc<Definition>, n| {
        let states = [state("A").initial().sub_machine(inner.clone()), state("B").sub_machine(inner)];
        Arc::new(machine(&format!("M{n}"), Kind::Classic, states, &["A B go"]))
    };
    assert_refused(Blueprint::build((0..60).fold(Arc::new(ring(1)), twice)), "the limit is 4096");
    let busy = (0..1000).fold(ring(1), |ring, n| ring.transition(TransitionDef::new("S0", "S0").on(&format!("e{n}"))));
    assert_refused(Blueprint::build((0..9).fold(Arc::new(busy), twice)), "more than 262144 events");
}

#[test]
fn oversized_input_is_refused() {
    assert_refused(load_bytes(vec![b' '; (16 << 20) + 1]), "larger than 16 MiB");
    assert_refused(load_bytes(edited(DOOR, &[("CREAK", &"A".repeat(257))])), "longer than 256 characters");
    assert_refused(
        load_bytes(edited(DOOR, &[("<S_Action>", &format!("<S_Action{}>", " a:b='c'".repeat(50_000))), ("PUSH", "")])),
        "`ID`",
    );
    assert!(load_bytes("<a>".repeat(1_000_000)).unwrap_err().to_string().ends_with("elements nest more than 64 deep"));
    let flood = load_bytes("<a/>".repeat(1_000_000)).unwrap_err();
    assert!(flood.to_string().ends_with("more than 1000 errors; the rest are not shown"));
}

#[test]
fn every_warning_on_one_long_line_has_its_column() {
    let beaten = "<Transition><T_Name>é門🚪</T_Name><T_Origin>SHUT</T_Origin><T_Destination>OPEN</T_Destination>\
        <Events><Event><ID>PUSH</ID></Event></Events></Transition>";
    let line = edited(DOOR, &[("\n", ""), ("</Transitions>", &(beaten.repeat(2000) + "</Transitions>"))]);
    let blueprint = Blueprint::parse(&format!("<!-- é -->\n{line}\n")).unwrap();
    let first = line[..line.match_indices("PUSH").nth(1).unwrap().0].chars().count() + 1;
    assert_eq!(blueprint.warnings().len(), 2000);
    for (warning, column) in blueprint.warnings().iter().zip((first..).step_by(beaten.chars().count())) {
        let (text, span) = warning.place.excerpt().unwrap();
        assert_eq!((warning.place.line_and_column(), text.len(), &text[span]), (Some((2, column)), line.len(), "PUSH"));
    }
}

/// The errors of a ring with this many more transitions, each to a misspelt state.
fn misspelt(states: usize, slips: usize) -> LoadError {
    let slip = |ring: Definition, n| {
        ring.transition(TransitionDef::new("S0", &format!("S_{}{}", 10 + n % 40, "_".repeat(n / 40))).on("slip"))
    };
    Blueprint::build((0..slips).fold(ring(states), slip)).unwrap_err()
}

/// Each comparison of two names allocates, so the count stands for the work.
#[test]
fn the_search_for_near_names_is_bounded_and_every_unknown_name_is_still_reported() {
    let [few, many] = [100, 1000].map(|slips| measure(|| assert_eq!(misspelt(4096, slips).problems().len(), slips)));
    assert!(many.count_total < few.count_total * 3 / 2, "{few:?} became {many:?}");
    assert!(misspelt(4096, 1000).to_string().contains("unknown state `S_10`; did you mean"));
    assert_eq!(
        misspelt(50, 1000).problems().iter().filter(|problem| problem.message.contains("did you mean")).count(),
        1000
    );
}
