//! The names under which the variants of a shared enum are reported.

use std::fmt::{self, Debug};

use fsm_runtime::observe::{Fact, Observer, Recorder};
use fsm_runtime::{Drive, Machine, Outcome, state_machine};

#[allow(dead_code)]
enum Opaque {
    Own,
    Inner(u8),
    Innermost { depth: u8 },
    Raised(u8),
    Unnamed,
}

#[derive(Debug)]
#[allow(dead_code)]
enum Derived<T> {
    Unit,
    Tuple(T),
    Struct { field: T },
}

struct Written(String);

impl Debug for Written {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

state_machine! {
    machine Bottom<const N: usize> { events Opaque; State A { transition stay on Innermost; } }
    machine Deaf { State A {} }
}

state_machine! {
    machine Middle<const N: usize> {
        events Opaque;
        State A { machine Bottom<N>(); OnEvent(Inner(_)) { fsm.raise(Raised(1)); } transition stay on Raised(2); }
    }
    machine Top {
        events Opaque;
        State A { machine Middle<1>(); transition B on Own; }
        State B { machine Deaf(); }
    }
    machine Catcher<T: Debug> { events Derived<T>; State A { transition stay on _; } }
    machine Unbounded<T> { events Derived<T>; State A { transition stay on Unit; } }
    machine Listener { events Written; State A {} }
}

fn names<M: Drive<()>>(mut machine: M, events: impl IntoIterator<Item = M::Event>) -> Vec<String> {
    let mut recorder = Recorder::new();
    for event in events {
        Machine::observed(&mut machine, &mut recorder).send(event, ()).unwrap();
    }
    let name = |fact: &Fact| if let Fact::Event(name, _) = fact { Some(name.clone()) } else { None };
    recorder.records().iter().filter_map(|record| name(&record.fact)).collect()
}

#[test]
fn what_any_sub_machine_names_is_known_whether_or_not_it_runs() {
    use Opaque::*;
    let events = [Innermost { depth: 2 }, Inner(1), Own, Inner(1), Unnamed];
    assert_eq!(names(Top::new(), events), ["Innermost", "Inner", "Raised", "Own", "Inner", "?"]);
}

#[test]
fn debug_names_the_rest() {
    let events = || [Derived::Unit, Derived::Tuple(1), Derived::Struct { field: 2 }];
    assert_eq!(names(Catcher::new(), events()), ["Unit", "Tuple", "Struct"]);
    assert_eq!(names(Unbounded::new(), events()), ["Unit", "?", "?"]);
}

#[test]
fn any_debug_text_makes_a_name() {
    let events = ["door opened (twice)", "", &"€".repeat(100)].map(|text| Written(text.into()));
    assert_eq!(names(Listener::new(), events), ["door opened", "?", &"€".repeat(42)]);
}

#[test]
fn reading_a_name_allocates_nothing() {
    struct Length(usize);
    impl Observer for Length {
        fn event(&mut self, name: &str, _: Outcome) {
            self.0 = name.len();
        }
    }
    let mut length = Length(0);
    let heap = allocation_counter::measure(|| _ = Catcher::new().observed(&mut length).send(Derived::Tuple(1)));
    assert_eq!((length.0, heap.count_total), ("Tuple".len(), 0));
}
