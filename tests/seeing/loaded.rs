//! A loaded instance is seen as its compiled twin is.

use fsm_runtime::data::{Definition, Kind, Reloaded, StateDef, Tag, TransitionDef};
use fsm_runtime::observe::{Fact, Observer, OscillationDetector, Recorder};
use fsm_runtime::{Blueprint, state_machine};

use crate::ms;
use crate::timeline::view;

state_machine! {
    machine Body() {
        events { Swap }
        State Left { machine Limb(); transition Right on Swap; }
        State Right { machine Limb(); transition Left on Swap; }
    }

    machine Limb() {
        State Slack {}
    }
}

fn body() -> Blueprint {
    let limb = Definition::new("Limb", Kind::Classic, "limb").state(StateDef::new("Slack").initial());
    let body = Definition::new("Body", Kind::Classic, "body")
        .state(StateDef::new("Left").initial().sub_machine(limb.clone()))
        .state(StateDef::new("Right").sub_machine(limb))
        .transition(TransitionDef::new("Left", "Right").on("Swap"))
        .transition(TransitionDef::new("Right", "Left").on("Swap"));
    Blueprint::build(body).unwrap()
}

fn swap(callback: Tag) -> Option<Tag> {
    (callback == Tag::from("body")).then(|| "Swap".into())
}

#[test]
fn the_records_the_timeline_and_the_reports_are_the_same() {
    let observers = || (Recorder::new(), OscillationDetector::default());
    let (mut compiled, mut of_compiled) = (Body::new(), observers());
    let (mut loaded, mut of_loaded) = (body().instance(), observers());
    of_compiled.agent(5);
    of_loaded.agent(5);
    for _ in 0..10 {
        compiled.observed(&mut of_compiled).process(ms(20)).unwrap();
        compiled.observed(&mut of_compiled).send(BodyEvent::Swap).unwrap();
        loaded.observed(&mut of_loaded).update(ms(20), swap).unwrap();
    }
    let log = of_loaded.0.take_log();
    assert_eq!(log[..3], ["agent 5: enter Body", "agent 5: enter Left", "agent 5: enter Left/Slack"]);
    assert_eq!(log, of_compiled.0.take_log());
    assert_eq!(view(&of_loaded.0), view(&of_compiled.0));
    for (recorder, detector) in [of_compiled, of_loaded] {
        assert!(matches!(&recorder.records()[2].fact, Fact::Enter(state) if state.machine == "Limb"));
        let beginning = "agent 5: in `Body`, `Left` and `Right` swapped 6 times in 100ms";
        assert!(matches!(detector.reports(), [report] if report.to_string().starts_with(beginning)));
    }
}

#[test]
fn a_reset_that_was_not_observed_ends_the_slices() {
    let (mut loaded, mut recorder) = (body().instance(), Recorder::new());
    loaded.observed(&mut recorder).update(ms(20), |_| None).unwrap();
    loaded.reset();
    loaded.observed(&mut recorder).update(ms(20), |_| None).unwrap();
    let stay =
        |time| ["Body > Left > Slack", "Body > Left", "Body"].map(|path| format!("machine | Body | {path} | {time}"));
    assert_eq!(view(&recorder), [stay("0-20"), stay("20-40")].concat());
}

#[test]
fn of_two_states_with_one_name_only_the_active_one_is_highlighted() {
    let mut loaded = body().instance();
    loaded.update(ms(20), swap).unwrap();
    let text = loaded.diagram().mermaid().to_string();
    for part in [
        "\"Right (machine Limb)\" as s3",
        "\"Slack\" as s2",
        "\"Slack\" as s4",
        "class s4 active\n",
        "class s3 activeBox",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_reload_and_a_reset_report_their_exits_and_entries() {
    let (mut instance, mut recorder) = (body().instance(), Recorder::new());
    let exits = ["exit Right/Slack", "exit Right", "exit Body"];
    instance.update(ms(20), swap).unwrap();
    assert_eq!(instance.observed(&mut recorder).reload(&body()), Reloaded::Moved);
    assert_eq!(recorder.take_log(), [exits, ["enter Body", "enter Right", "enter Right/Slack"]].concat());

    instance.clone().observed(&mut recorder).reset();
    assert_eq!(recorder.take_log(), exits);

    let other = Blueprint::build(Definition::new("Body", Kind::Classic, "body").state(StateDef::new("Up").initial()));
    assert!(matches!(instance.observed(&mut recorder).reload(&other.unwrap()), Reloaded::Restarted(_)));
    assert_eq!(recorder.take_log(), exits);
}
