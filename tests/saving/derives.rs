//! The ways to ask for saving, and the types that get it.

#![deny(unused_imports)]

use std::sync::mpsc::Sender;

use fsm_runtime::state_machine;
use serde::{Deserialize, Serialize};

use crate::support::{bytes, json, loaded};

/// An event type that cannot be saved.
#[allow(dead_code)]
enum Signal {
    Reply(Sender<u8>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Before {
    Open,
    Pay(u32),
    Move { x: i8 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum After {
    Move { x: i8 },
    New,
    Open,
    Pay(u32),
}

mod imported {
    use serde::{Deserialize, Serialize};

    fsm_runtime::state_machine! {
        #[derive(Serialize, Deserialize)]
        pub machine Old() {
            events { Open, Pay(u32), Move { x: i8, y: i8 }, Pair(u8, u8) }
            State Shut { transition Ajar on _; }
            State Ajar {}
        }
    }
}

state_machine! {
    #[derive(serde::Deserialize)]
    machine LoadOnly() {
        events { Pair(u8, u8), New, Move { x: i8, y: i8 }, Pay(u32), Open }
        State Ajar { transition Shut on _; }
        State Shut {}
    }

    #[derive(::serde::Serialize)]
    machine SaveOnly() {
        events Signal;
        State Deaf { OnEvent(Reply(_)) {} }
    }

    #[cfg_attr(test, derive(Debug, PartialEq, Serialize, Deserialize))]
    #[cfg_attr(not(test), derive(missing::Serialize))]
    machine Conditional() {
        events { Reply(Sender<u8>), Say(&'static str) }
        State Deaf { OnEvent(_) {} }
    }

    #[derive(PartialEq, Serialize, Deserialize)]
    machine Generic<T: Clone>() {
        events { Take(T), Nest(Box<Self>) }
        State Empty { transition Holds(item.clone()) on Take(item); }
        State Holds(_item: T) { OnEvent(Nest(_)) {} }
    }

    #[derive(Serialize, Deserialize)]
    machine OwnDerive() {
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "UPPERCASE")]
        events { Knock }
        State Asleep { defer Knock; }
    }

    #[derive(Serialize)]
    machine Keeper() {
        events Before;
        State Keeping { defer _; }
    }

    #[derive(Deserialize)]
    machine Heir(got: &mut Vec<String>) {
        events After;
        #[fsm(external)]
        State Spending { OnEvent(Open) { got.push("open".into()); } OnEvent(Pay(sum)) { got.push(sum.to_string()); } OnEvent(Move { x }) { got.push(x.to_string()); } }
        State Keeping { initial; defer _; }
    }
}

#[test]
fn states_go_by_name() {
    assert_eq!(json(&imported::OldState::Ajar), r#""Ajar""#);
    assert_eq!(loaded::<LoadOnlyState>(&imported::OldState::Ajar), [LoadOnlyState::Ajar; 3]);
    let error = serde_json::from_str::<LoadOnlyState>(r#""Wide""#).unwrap_err();
    assert_eq!(error.to_string(), "cannot load `Wide`: `LoadOnly` has no state of that name");
}

#[test]
fn declared_events_go_by_name() {
    use imported::OldEvent::{Move, Open, Pair, Pay};
    let events = vec![Open, Pay(3), Move { x: 1, y: -2 }, Pair(4, 5)];
    assert_eq!(json(&events), r#"["Open",{"Pay":3},{"Move":{"x":1,"y":-2}},{"Pair":[4,5]}]"#);
    for loaded in loaded::<Vec<LoadOnlyEvent>>(&events) {
        assert_eq!(format!("{loaded:?}"), format!("{events:?}"));
    }
}

#[test]
fn queued_events_of_a_shared_enum_go_by_name() {
    let mut keeper = Keeper::new();
    for event in [Before::Pay(3), Before::Open, Before::Move { x: -1 }] {
        keeper.send(event).unwrap();
    }
    for mut heir in loaded::<Heir>(&keeper) {
        let mut got = Vec::new();
        heir.set_state(HeirState::Spending, &mut got).unwrap();
        assert_eq!(got, ["3", "open", "-1"]);
    }
}

#[test]
fn the_users_own_derive_on_events_is_used() {
    let mut machine = OwnDerive::new();
    machine.send(OwnDeriveEvent::Knock).unwrap();
    assert!(json(&machine).ends_with(r#""queue":[{"event":"KNOCK","status":"deferred"}]}}"#));
    assert_eq!(loaded::<OwnDerive>(&machine).each_ref().map(bytes), [(); 3].map(|()| bytes(&machine)));
}

#[test]
fn events_that_are_never_stored_need_nothing() {
    assert_eq!(json(&SaveOnly::new()), r#"{"version":2,"progress":{"status":"new","states":{},"stream":null}}"#);
    assert_eq!(loaded::<Conditional>(&Conditional::new()), [(); 3].map(|()| Conditional::new()));
}

#[test]
fn a_generic_machine_is_saved_when_its_data_is() {
    let mut machine = Generic::new();
    machine.send(GenericEvent::Take(String::from("key"))).unwrap();
    assert!(json(&machine).ends_with(r#""data:Holds":{"_item":"key"}}"#));
    assert!(loaded::<Generic<String>>(&machine).iter().all(|loaded| *loaded == machine));
}

#[test]
fn machines_sit_inside_other_saves() {
    let mut door = imported::Old::new();
    door.send(imported::OldEvent::Open).unwrap();
    for (before, doors, after) in loaded::<(u8, Vec<LoadOnly>, u8)>(&(1u8, vec![door.clone(), door], 2u8)) {
        assert_eq!((before, after), (1, 2));
        assert_eq!(doors.iter().map(LoadOnly::state).collect::<Vec<_>>(), [LoadOnlyState::Ajar; 2]);
    }
}
