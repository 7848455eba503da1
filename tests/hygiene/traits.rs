//! The standard traits of the generated types, and the user's derives.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt::Debug;
use std::rc::Rc;

use fsm_runtime::state_machine;

use crate::TICK;

/// Whether a type has a trait: an inherent constant hides the trait's only where its bound holds.
macro_rules! has {
    ($ty:ty: $bound:path) => {{
        struct Probe<T>(T);
        #[allow(dead_code)]
        trait Lacks {
            const HAS: bool = false;
        }
        impl<T> Lacks for Probe<T> {}
        #[allow(dead_code)]
        impl<T: $bound> Probe<T> {
            const HAS: bool = true;
        }
        <Probe<$ty>>::HAS
    }};
}

macro_rules! clone_debug_send_sync {
    ($ty:ty) => {
        [has!($ty: Clone), has!($ty: Debug), has!($ty: Send), has!($ty: Sync)]
    };
}

struct Opaque(u8);

state_machine! {
    machine Holder<T: Default> { State A { let item: T = T::default(); } }
    machine Closed(sum: &mut u8) {
        events { Give(Opaque), Open }
        State Shut { defer Give; transition Keeping(Opaque(1)) on Open; }
        State Keeping(kept: Opaque) { OnEvent(Give(gift)) { *sum = kept.0 + gift.0; } }
    }
    machine Borrower(shared: &Rc<Cell<u8>>, opaque: &mut Opaque) {
        events { Go(u8) }
        State A { transition stay on Go; }
    }
    machine Host { State A { machine Holder<Rc<u8>>(); } }
}

#[test]
fn a_machine_has_the_traits_of_its_data() {
    assert_eq!(clone_debug_send_sync!(Holder<String>), [true; 4]);
    assert_eq!(clone_debug_send_sync!(Holder<Cell<u8>>), [true, true, true, false]);
    assert_eq!(clone_debug_send_sync!(Host), [true, true, false, false]);
    assert_eq!(clone_debug_send_sync!(Closed), [false, false, true, true]);
    assert_eq!(clone_debug_send_sync!(ClosedEvent), [false, false, true, true]);
    assert_eq!([has!(Closed: Default), has!(Host: Default)], [true; 2]);
}

#[test]
fn the_context_takes_no_trait_away() {
    assert_eq!(clone_debug_send_sync!(Borrower), [true; 4]);
    assert_eq!(clone_debug_send_sync!(BorrowerEvent), [true; 4]);
}

#[test]
fn events_and_data_need_no_clone() {
    let (mut closed, mut sum) = (Closed::new(), 0);
    closed.send(ClosedEvent::Give(Opaque(2)), &mut sum).unwrap();
    closed.send(ClosedEvent::Open, &mut sum).unwrap();
    assert_eq!(sum, 3);
}

#[test]
fn an_event_may_hold_an_event() {
    state_machine! {
        machine Relay { events { Ping, Later(Box<RelayEvent>) } State A { transition stay on _; } }
    }
    let event = RelayEvent::Later(Box::new(RelayEvent::Ping));
    assert_eq!(format!("{:?}", event.clone()), "Later(Ping)");
}

#[test]
fn debug_shows_states_and_data() {
    let mut holder = Holder::<u8>::new();
    holder.start().unwrap();
    assert_eq!(format!("{holder:?}"), "Holder { active: [A], data: [A { item: 0 }] }");
}

#[test]
fn debug_shows_only_what_is_in_use_and_by_its_own_name() {
    state_machine! {
        machine Camp {
            let days: u8 = 1;
            State Sleep { transition Cook; }
            State Cook { let pots: u8 = 2; machine Holder<u8>(); transition Sleep; }
        }
    }
    let mut camp = Camp::new();
    assert_eq!(format!("{camp:?}"), "Camp { active: [] }");
    camp.process(TICK).unwrap();
    assert_eq!(
        format!("{camp:?}"),
        "Camp { active: [Cook], data: [Camp { days: 1 }, Cook { pots: 2 }, Holder { active: [A], data: [A { item: 0 }] }] }"
    );
    camp.process(TICK).unwrap();
    assert_eq!(format!("{camp:?}"), "Camp { active: [Sleep], data: [Camp { days: 1 }] }");
}

#[test]
fn derives_apply_to_the_machine_and_the_events() {
    state_machine! {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash)]
        machine Plain {
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            #[repr(u8)]
            events { Go = 4, Wait }
            State A { defer Wait; transition B(1) on Go chance 100%; }
            State B(count: u8) { latency 1s; OnUpdate { *count += 1; } transition A after 1s; }
        }

        #[derive(Clone, Copy, PartialEq)]
        machine Blend { fuzzy; State A { transition B by 0.5; } State B { let share: f32 = 0.0; } }
    }
    let mut plain = Plain::seeded(1);
    plain.send(PlainEvent::Go).unwrap();
    let copy = plain;
    assert_eq!(plain, copy);
    plain.process(TICK).unwrap();
    assert_eq!(HashSet::from([plain, copy, copy]).len(), 2);
    assert_eq!(PlainEvent::Wait as u8, 5);
    assert_eq!(Blend::seeded(1), Blend::seeded(1));
}

#[test]
fn derives_apply_to_a_generic_machine() {
    state_machine! {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        machine Cup<T: Default> { State A { let item: T = T::default(); } }
    }
    let mut cup = Cup::<u8>::new();
    let empty = cup;
    cup.start().unwrap();
    assert_ne!(cup, empty);
}

#[test]
fn new_is_const_without_chance() {
    state_machine! {
        machine Timed {
            events { Go }
            State A { defer Go; let name: String = String::new(); transition B after 100ms; }
            State B { machine Inner(); }
        }
        machine Inner { stack; State X { transition push Y; } State Y {} }
    }
    static FRESH: Timed = Timed::new();
    const NAME: &str = TimedState::B.name();
    let mut timed = FRESH.clone();
    timed.process(TICK).unwrap();
    assert_eq!(timed.state().name(), NAME);
}

#[test]
fn other_attributes_reach_the_generated_items() {
    state_machine! {
        #[must_use]
        #[cfg_attr(test, derive(PartialEq))]
        pub machine Marked {
            #[derive(Default)]
            #[non_exhaustive]
            events { #[default] Go, #[deprecated] Old }
            State A { transition B on Go; }
            #[deprecated = "use `A`"]
            State B { transition A on _; }
        }
    }
    let mut marked = Marked::new();
    marked.send(MarkedEvent::default()).unwrap();
    assert_ne!(marked, Marked::new());
}
