//! The generated types and their calls.

use std::collections::BTreeSet;

use fsm_runtime::{Drive, Machine, Outcome, StateEnum, state_machine};

use crate::trace::Signal::*;
use crate::trace::{Run, Trace, ms};

traced!(Tree(t) {
    OnEnter { t.say("+root"); }
    OnExit { t.say("-root"); }
    OnUpdate { if fsm.is_in(End) { t.say("end"); } }
    transition End on V;
    Traced P {
        history;
        Traced A { OnUpdate { t.say("a"); } transition B on T; }
        Traced B { transition With(1) on U; }
    }
    State With(value: u32) { State Within {} }
    Traced End { final; }
});

#[test]
fn a_new_machine_is_not_running_but_knows_where_it_would_start() {
    let tree = Tree::new();
    assert_eq!((tree.is_running(), tree.is_done(), tree.state()), (false, false, TreeState::A));
    assert_eq!((tree.is_in(TreeState::A), tree.active_states().count()), (false, 0));
}

#[test]
fn the_first_call_of_any_kind_starts_it_and_does_its_own_work() {
    assert_eq!(Run::<Tree>::new().start(), "+root +P +A");
    assert_eq!(Run::<Tree>::new().reset(), "+root +P +A");
    assert_eq!(Run::<Tree>::new().tick(1), "+root +P +A a");
    assert_eq!(Run::<Tree>::new().send(T), "+root +P +A -A +B");
    assert_eq!(Run::<Tree>::new().set(TreeState::End), "+root +P +A -A -P +End");
}

#[test]
fn queries_count_ancestors_but_not_the_root() {
    let mut run = Run::<Tree>::started();
    assert_eq!((run.start(), run.active(), run.machine.state()), (String::new(), "P A".into(), TreeState::A));
    assert_eq!(TreeState::ALL.map(|state| run.machine.is_in(state)), [true, true, false, false, false, false]);
    assert_eq!(TreeState::ALL.map(|state| run.machine.degree(state)), [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_stopped_machine_ignores_input_and_keeps_its_history() {
    let mut run = Run::<Tree>::started();
    run.send(T);
    assert_eq!(run.stop(), "-B -P -root");
    assert_eq!([run.tick(1), run.send(V), run.set(TreeState::End), run.stop()].concat(), "");
    assert_eq!((run.outcome, run.machine.is_running()), (Some(Outcome::Ignored), false));
    assert_eq!(run.machine.state(), TreeState::B);
    assert_eq!(run.start(), "+root +P +B");
    assert_eq!(run.reset(), "-B -P -root +root +P +A");
}

#[test]
fn stopping_a_new_machine_keeps_it_from_starting() {
    let mut run = Run::<Tree>::new();
    assert_eq!([run.stop(), run.tick(1)].concat(), "");
}

#[test]
fn a_done_machine_ignores_ticks_and_events_but_can_be_moved() {
    let mut run = Run::<Tree>::started();
    assert_eq!(run.send(V), "-A -P +End");
    assert!(run.machine.is_done() && run.machine.is_running());
    assert_eq!([run.tick(1), run.send(V)].concat(), "");
    assert_eq!(run.outcome, Some(Outcome::Ignored));
    assert_eq!(run.set(TreeState::B), "-End +P +B");
    assert!(!run.machine.is_done());
}

#[test]
fn set_state_enters_an_active_state_again_and_cannot_give_arguments() {
    let mut run = Run::<Tree>::started();
    assert_eq!(run.set(TreeState::A), "-A -P +P +A");
    assert_eq!(run.set(TreeState::With), r#"NeedsArguments { state: "With" }"#);
    assert_eq!(run.set(TreeState::Within), r#"NeedsArguments { state: "With" }"#);
    assert_eq!(run.active(), "P A");
}

#[test]
fn the_state_enum_is_flat_and_reads_as_text() {
    assert_eq!(TreeState::ALL.map(TreeState::name), ["P", "A", "B", "With", "Within", "End"]);
    assert_eq!((TreeState::A.parent(), TreeState::P.parent()), (Some(TreeState::P), None));
    assert_eq!(format!("{:?} {:>4}", TreeState::A, TreeState::End), "A  End");
    assert_eq!("Within".parse(), Ok(TreeState::Within));
    assert_eq!("Tree".parse::<TreeState>().unwrap_err().to_string(), "`Tree` has no state of that name");
    assert!(BTreeSet::from(TreeState::ALL).into_iter().eq(TreeState::ALL));
    assert_eq!((Tree::CHART.name(), Tree::CHART.states.len(), Tree::CHART.edges.len()), ("Tree", 7, 3));
}

#[test]
fn traits_carry_the_calls_for_generic_code() {
    fn tour<M: Drive<C>, C>(mut context: impl FnMut() -> C) -> Vec<&'static str> {
        let mut machine = M::default();
        let visit = |_| {
            machine.process(ms(1), context()).unwrap();
            machine.state().name()
        };
        M::State::ALL.iter().map(visit).collect()
    }
    fn describe<M: Machine>(machine: &M) -> String {
        format!("{} {} {}", M::CHART.name(), machine.state(), machine.is_running())
    }
    state_machine! {
        machine Blink { State On { transition Off; } State Off { transition On; } }
        machine Gate(is_open: bool, _: &str) { State Shut { transition Open if is_open; } State Open {} }
    }
    assert_eq!(tour::<Blink, _>(|| ()), ["Off", "On"]);
    assert_eq!(tour::<Gate, _>(|| (false, "")), ["Shut", "Shut"]);
    assert_eq!(describe(&Tree::new()), "Tree A false");
}

#[test]
fn a_clone_goes_its_own_way() {
    let mut tree = Tree::new();
    tree.start(&mut Trace::default()).unwrap();
    let before = tree.clone();
    tree.send(T, &mut Trace::default()).unwrap();
    assert_eq!((before.state(), tree.state()), (TreeState::A, TreeState::B));
}
