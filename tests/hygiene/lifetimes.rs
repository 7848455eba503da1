//! A machine infers `T: 'a` and `'b: 'a` from what it stores, as a struct does.

use std::cell::{Ref, RefCell};

use fsm_runtime::state_machine;

enum Sighting<'a, T> {
    Seen(&'a T),
}

state_machine! {
    #[derive(Clone, Copy, PartialEq)]
    machine Keeper<'a, T>(item: &'a T) { State A { let kept: &'a T = item; } }

    machine Host<'a, T>(item: &'a T) { State A { machine Keeper<'a, T>(item); } }

    machine Reader<'a, T>(cell: &'a RefCell<T>) { State A { let lock: Ref<'a, T> = cell.borrow(); } }

    machine Nested<'a, 'b>(word: &'a &'b str, length: &mut usize) {
        State A { transition B(word) on enter; }
        State B(kept: &'a &'b str) { OnEnter { *length = kept.len(); } }
    }

    #[derive(serde::Serialize)]
    machine Declared<'a, T: Copy>(last: &mut T) {
        events { Seen(&'a T) }
        State A { OnEvent(Seen(item)) { *last = **item; } }
    }

    machine Shared<'a, T: Copy>(last: &mut T) {
        events Sighting<'a, T>;
        State A { OnEvent(Seen(item)) { *last = **item; } }
    }
}

#[test]
fn state_data_may_borrow_a_parameter() {
    let (item, cell, mut length) = (7, RefCell::new(1), 0);
    let (mut keeper, mut host, mut reader) = (Keeper::new(), Host::new(), Reader::new());
    keeper.start(&item).unwrap();
    assert_ne!(keeper, Keeper::new());
    host.start(&item).unwrap();
    assert_eq!(format!("{host:?}"), format!("Host {{ active: [A], data: [{keeper:?}] }}"));
    reader.start(&cell).unwrap();
    assert!(cell.try_borrow_mut().is_err());
    Nested::new().start(&"four", &mut length).unwrap();
    assert_eq!(length, 4);
}

#[test]
fn events_may_borrow_a_parameter() {
    let (items, mut last) = ([1, 2], 0);
    Declared::new().send(DeclaredEvent::Seen(&items[0]), &mut last).unwrap();
    assert_eq!(last, 1);
    Shared::new().send(Sighting::Seen(&items[1]), &mut last).unwrap();
    assert_eq!(last, 2);
}

state_machine! {
    machine Label<'a>(text: &'a str) { State Shown { let shown: &'a str = text; } }
    machine Blank<T: Default>() { State Shown { let value: T = T::default(); } }

    machine Sign<'a, 'b, T: Default>(front: &'a str, back: &'b str) {
        events { Turn }
        parallel;
        State Text {
            State Front { let side: &'a str = front; transition Back on Turn; }
            State Back { let side: &'b str = back; }
        }
        State First { machine Label<'a>(front); }
        State Again { machine Label<'a>(front); }
        State Second { machine Label<'b>(back); }
        State Fixed { machine Label<'static>("fixed"); }
        State Left { machine Blank<T>(); }
        State Right { machine Blank<T>(); }
    }
}

#[test]
fn stored_types_may_repeat_or_differ_only_by_a_lifetime() {
    let (front, back, mut sign) = (String::from("open"), String::from("shut"), Sign::<u8>::new());
    sign.send(SignEvent::Turn, &front, &back).unwrap();
    let shown = format!("{:?}", sign.clone());
    assert_eq!(["open", "shut", "fixed", "value: 0"].map(|text| shown.matches(text).count()), [2, 2, 1, 2]);
}
