//! Machines that will behave alike are equal, whatever the states that they have left.

use std::cmp::Ordering;
use std::hash::{BuildHasher, RandomState};

use fsm_runtime::state_machine;

use crate::support::ms;

state_machine! {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
    machine Lamp() {
        events { Flip, Set(u8) }
        State Off { transition On on Flip; transition Dimmed(*level) on Set(level); }
        State On { machine Flicker(); transition Off after 1s; transition Off on Flip; }
        State Dimmed(_level: u8) {}
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
    machine Flicker() {
        State Bright { transition Dark after 300ms; }
        State Dark { transition Bright after 300ms; }
    }
}

fn lit_for(millis: u64) -> Lamp {
    let mut lamp = Lamp::new();
    lamp.send(LampEvent::Flip).unwrap();
    lamp.process(ms(millis)).unwrap();
    lamp
}

fn then(mut lamp: Lamp, event: LampEvent) -> Lamp {
    lamp.send(event).unwrap();
    lamp
}

#[test]
fn the_clocks_and_sub_machines_of_exited_states_do_not_count() {
    let [early, late] = [100, 400].map(|millis| then(lit_for(millis), LampEvent::Flip));
    let hasher = RandomState::new();
    assert_eq!(early, late);
    assert_eq!(early.cmp(&late), Ordering::Equal);
    assert_eq!(hasher.hash_one(&early), hasher.hash_one(&late));
}

#[test]
fn clocks_data_and_having_started_do() {
    let dimmed = |level| then(Lamp::new(), LampEvent::Set(level));
    let lamps = [Lamp::new(), lit_for(1000), lit_for(100), lit_for(101), dimmed(1), dimmed(2)];
    let hasher = RandomState::new();
    for (index, lamp) in lamps.iter().enumerate() {
        assert_eq!(*lamp, lamp.clone());
        for other in &lamps[..index] {
            assert_ne!(lamp, other);
            assert_eq!(lamp.partial_cmp(other), Some(other.cmp(lamp).reverse()));
            assert_ne!(hasher.hash_one(lamp), hasher.hash_one(other));
        }
    }
}

#[test]
fn the_derives_reach_declared_events_that_are_stored() {
    state_machine! {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        machine Tray() {
            #[derive(PartialEq)]
            events { Put(u8) }
            State Full { defer Put; }
        }
    }
    let [one, same, two] = [1, 1, 2].map(|item| {
        let mut tray = Tray::new();
        tray.send(TrayEvent::Put(item)).unwrap();
        tray
    });
    let hasher = RandomState::new();
    assert_eq!((one == same, one.cmp(&two), one.partial_cmp(&two)), (true, Ordering::Less, Some(Ordering::Less)));
    assert_eq!(hasher.hash_one(one), hasher.hash_one(same));
    assert_ne!(hasher.hash_one(one), hasher.hash_one(two));
}

#[test]
fn events_that_are_not_stored_need_no_trait() {
    state_machine! {
        #[derive(PartialEq, Eq, Hash)]
        machine Ear() { events { Noise(f32) } State Deaf { transition stay on Noise; } }
    }
    assert_eq!(Ear::new(), Ear::new());
}

#[test]
fn associated_types_are_compared() {
    state_machine! {
        #[derive(PartialEq)]
        machine Picker<I: Iterator<Item: Copy>>() {
            events { Seen(I::Item) }
            State Idle { transition Busy(*item) on Seen(item); }
            State Busy(_item: I::Item) { defer Seen; }
        }
    }
    let after = |items: [u8; 2]| {
        let mut picker = Picker::<std::ops::Range<u8>>::new();
        items.into_iter().for_each(|item| _ = picker.send(PickerEvent::Seen(item)).unwrap());
        picker
    };
    assert_eq!(after([1, 2]), after([1, 2]));
    assert_ne!(after([1, 2]), after([0, 2]));
    assert_ne!(after([1, 2]), after([1, 3]));
}
