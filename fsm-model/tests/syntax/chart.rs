//! The chart that a spec resolves to.

use std::time::Duration;

use fsm_model::chart::{Caller, Chance, Edge, Region, Target, Time, Trigger, Weight};
use fsm_model::syntax::resolved::Source;

use crate::{parse, tokens, valid};

#[test]
fn states_are_numbered_parents_first_with_their_initial_children_marked() {
    let inline = valid(
        "State A { concurrent; State B { transition C; } State C { transition P; } }
         State P { initial; parallel; State Q {} State R { transition A; } }",
    );
    let states = &inline.draft.states;
    let rows: Vec<_> = states.iter().map(|s| (s.name.as_str(), s.parent, s.end, s.is_initial, s.credits)).collect();
    let expected = [
        ("M", 0, 7, true, 0),
        ("A", 0, 4, false, 0),
        ("B", 1, 3, true, 1),
        ("C", 1, 4, false, 0),
        ("P", 0, 7, true, 0),
        ("Q", 4, 6, true, 0),
        ("R", 4, 7, true, 0),
    ];
    assert_eq!(rows, expected);
    assert_eq!(states[1].region, Region::Concurrent { max: 2 });
}

#[test]
fn edges_come_by_source_and_then_as_written() {
    let inline = valid(
        "events { Hit { damage: f32 }, Die }
         State A {
             transition choose { B: 3, stay: npc.luck() } on Hit { damage } | Die chance 12.5% if *damage>=1.0;
             OnUpdate { if x { fsm.set_state(B); } else if y { fsm.set_state(A); } else { fsm.set_state(B); } }
         }
         State B {}
         transition A when npc.hp <= 0;",
    );
    let option = |target, weight: &str| Edge {
        guard: Some("*damage >= 1.0".into()),
        chance: Some(Chance::Percent(12.5)),
        weight: Some(Weight::Choose(weight.to_owned())),
        ..Edge::new(1, 0, Trigger::Event("Hit { damage } | Die".into()), target)
    };
    let expected = [
        Edge::new(0, 0, Trigger::When("npc.hp <= 0".into()), Target::State(1)),
        option(Target::State(2), "3"),
        option(Target::Stay, "npc.luck()"),
        Edge::new(1, 1, Trigger::Call(Caller::Update), Target::State(2)),
        Edge::new(1, 2, Trigger::Call(Caller::Update), Target::State(1)),
    ];
    assert_eq!(inline.draft.edges, expected);
}

#[test]
fn literal_times_are_exact() {
    for (time, nanos) in [
        ("2s", 2_000_000_000),
        ("0.1s", 100_000_000),
        ("1_000ms", 1_000_000_000),
        ("16.666667ms", 16_666_667),
        ("1e-3s", 1_000_000),
        ("(400ms)", 400_000_000),
        ("0s", 0),
        ("9007199254.740993001s", 9_007_199_254_740_993_001),
    ] {
        let inline = valid(&format!("State A {{ transition A after {time}; }}"));
        assert_eq!(inline.draft.edges[0].trigger, Trigger::After(Time::Fixed(Duration::from_nanos(nanos))), "{time}");
    }
}

#[test]
fn latency_zero_is_no_latency() {
    assert_eq!(valid("State A { latency 0ms; }").draft.states[1].latency, None);
}

#[test]
fn options_and_derives_leave_the_attributes() {
    let source = r#"/// Doc.
        #[derive(Clone, serde::Serialize)] #[fsm(queue = 3, crate = ::a::b)] #[fsm(max_transitions = 7)]
        pub machine Orc from "orc.xml";"#;
    let invocation = parse(tokens(source));
    let (header, source) = (&invocation.machines[0].header, &invocation.machines[0].source);
    assert_eq!((header.attrs.len(), header.derives.len()), (1, 2));
    assert_eq!((header.queue, header.max_transitions), (Some(3), Some(7)));
    assert_eq!(header.runtime.as_ref().map(|path| path.segments.len()), Some(2));
    assert!(matches!(source, Source::File(path) if path.value() == "orc.xml"));
}
