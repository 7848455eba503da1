//! A generic sub-machine asks nothing of the events unless it stores them.

use fsm_runtime::{Outcome, state_machine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::support::{json, ms};

enum Unsaved {
    Go,
}

#[derive(Serialize, Deserialize)]
enum Saved {
    Go,
    Later,
}

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Quiet<const N: usize>() { State A { transition B after 1s; } State B {} }

    #[derive(Serialize, Deserialize)]
    machine Plain<T: Default>() {
        events Unsaved;
        State A { let item: T = T::default(); transition B on Go; }
        State B {}
    }

    #[derive(Serialize, Deserialize)]
    machine Patient<const N: usize>() {
        events Saved;
        State A { defer Later; transition B on Go; }
        State B { transition C on Later; }
        State C {}
    }
}

state_machine! {
    #[derive(Serialize, Deserialize)]
    pub machine QuietHost<const N: usize>() { State A { machine Quiet<N>(); } }

    #[derive(Serialize, Deserialize)]
    machine PlainHost<T: Default>() { events Unsaved; State A { machine Plain<T>(); } }

    #[derive(Serialize, Deserialize)]
    machine Outermost() { events Unsaved; State A { machine PlainHost<u8>(); } }

    #[derive(Serialize, Deserialize)]
    machine PatientHost<const N: usize>() {
        events Saved;
        parallel;
        State A { machine Quiet<N>(); }
        State B { machine Patient<N>(); }
    }
}

fn reloaded<M: Serialize + DeserializeOwned>(machine: &M) -> M {
    serde_json::from_str(&json(machine)).unwrap()
}

#[test]
fn a_host_without_events_is_saved() {
    let mut host = QuietHost::<3>::new();
    host.process(ms(600)).unwrap();
    host = reloaded(&host);
    host.process(ms(400)).unwrap();
    assert_eq!(host.sub::<Quiet<3>>().unwrap().state(), QuietState::B);
}

#[test]
fn events_that_nothing_stores_need_no_trait_and_no_room() {
    let mut outermost = Outermost::new();
    outermost.send(Unsaved::Go).unwrap();
    let host = reloaded(reloaded(&outermost).sub::<PlainHost<u8>>().unwrap());
    assert_eq!(host.sub::<Plain<u8>>().unwrap().state(), PlainState::B);
    assert!(size_of::<Outermost>() < 44, "{} bytes", size_of::<Outermost>());
}

#[test]
fn events_that_a_generic_sub_machine_defers_are_saved() {
    let mut host = PatientHost::<3>::new();
    assert_eq!(host.send(Saved::Later), Ok(Outcome::Deferred));
    host = reloaded(&host);
    host.send(Saved::Go).unwrap();
    assert_eq!(host.sub::<Patient<3>>().unwrap().state(), PatientState::C);
}
