//! Sub-machines, of any kind in any kind.

use std::time::Duration;

use fsm_runtime::data::{Definition, Kind, Tag};
use fsm_runtime::observe::StateRef;
use fsm_runtime::{Observer, Outcome};

use crate::support::*;

const KINDS: [Kind; 4] = [Kind::Classic, Kind::Inertial, Kind::Stack, Kind::Concurrent { max: 2 }];

fn inner(kind: Kind) -> Definition {
    machine("In", kind, [state("X").initial(), state("Y")], &["X Y next", "Y Y keep", "Y X next"])
}

#[test]
fn every_kind_nests_in_every_kind() {
    for (outer, inner_kind) in KINDS.into_iter().flat_map(|outer| KINDS.map(|inner| (outer, inner))) {
        let states = [state("A").initial(), state("P").sub_machine(inner(inner_kind))];
        assert_cycles(
            &mut start(machine("Out", outer, states, &["A P go", "P A back", "P P hold"])),
            &[
                ("go", "X | +A -A A>P +P +X X"),
                // The sub-machine alone acts, whatever the parent would be told.
                ("In:next Out:back", "Y | -X X>Y +Y Y"),
                ("In:keep Out:back", "Y | Y"),
                // Once it is idle the parent is asked, and it keeps its place.
                ("hold", "Y | P"),
                ("", "Y | P"),
                ("back", "A | -Y -P P>A +A A"),
                ("go", "X | -A A>P +P +X X"),
            ],
        );
    }
}

#[test]
fn callbacks_are_asked_from_the_inside_out_until_one_machine_acts() {
    let middle = machine("Mid", Kind::Classic, [state("Q").initial().sub_machine(inner(Kind::Classic))], &["Q Q mid"]);
    let mut instance = start(machine("Out", Kind::Classic, [state("P").initial().sub_machine(middle)], &[]));
    for (event, expected) in [("next", "In"), ("mid", "In Mid"), ("other", "In Mid Out")] {
        let mut asked = Vec::new();
        let callback = |callback| {
            asked.push(callback);
            Some(Tag::new(event))
        };
        instance.update(DT, callback).unwrap();
        assert_eq!(spaced(asked), expected);
    }
    assert_eq!(spaced(instance.active_states()), "P Q Y");
}

#[test]
fn an_inner_stack_pops_before_the_parent_is_asked() {
    let inner = machine("In", Kind::Stack, [state("X").initial(), state("Y").priority(1)], &["X Y push!"]);
    let states = [state("P").initial().sub_machine(inner), state("A")];
    assert_cycles(
        &mut start(machine("Out", Kind::Classic, states, &["P A leave"])),
        &[("push", "Y | +P +X -X X>Y +Y Y"), ("leave", "X | -Y +X X"), ("leave", "A | -X -P P>A +A A")],
    );
}

#[test]
fn a_suspended_sub_machine_keeps_its_place_and_its_clock_stops() {
    let slow = [state("X").initial().latency(Duration::from_millis(200)), state("Y")];
    let states =
        [state("P").initial().sub_machine(machine("In", Kind::Inertial, slow, &["X Y next"])), state("B").priority(1)];
    assert_cycles(
        &mut start(machine("Out", Kind::Stack, states, &["P B push!", "B B push"])),
        &[
            ("next", "X | +P +X X"),
            ("push", "B | -X -P P>B +B B"),
            ("push", "B | B"),
            ("push", "B | B"),
            ("", "X | -B +P +X X"),
            ("", "Y | -X X>Y +Y Y"),
        ],
    );
}

#[test]
fn a_parents_wait_runs_on_but_ends_only_when_its_sub_machine_is_idle() {
    let states =
        [state("P").initial().latency(Duration::from_millis(200)).sub_machine(inner(Kind::Classic)), state("A")];
    assert_cycles(
        &mut start(machine("Out", Kind::Inertial, states, &["P A leave"])),
        &[("leave", "X | +P +X P"), ("next", "Y | -X X>Y +Y Y"), ("keep", "Y | Y"), ("", "A | -Y -P P>A +A A")],
    );
}

#[test]
fn a_busy_sub_machine_shields_only_its_own_state_in_a_concurrent_machine() {
    let states = [state("P").initial().sub_machine(inner(Kind::Classic)), state("A").initial(), state("B")];
    assert_cycles(
        &mut start(machine("Out", Kind::Concurrent { max: 2 }, states, &["P B go", "A B go"])),
        &[
            ("", "X A | +P +X +A P A"),
            ("In:next Out:go", "Y B | -X X>Y +Y Y -A A>B +B B"),
            ("Out:go", "B | -Y -P P>B B"),
        ],
    );
}

#[test]
fn states_that_share_a_sub_machine_each_have_their_own_place_in_it() {
    let states = [
        state("P").initial().sub_machine(inner(Kind::Classic)),
        state("A").initial(),
        state("Q").sub_machine(inner(Kind::Classic)),
    ];
    let mut instance = start(machine("Out", Kind::Concurrent { max: 2 }, states, &["A Q go"]));
    assert_cycles(
        &mut instance,
        &[("In:next Out:go", "Y X | +P +X +A -X X>Y +Y Y -A A>Q +Q +X X"), ("next", "X Y | -Y Y>X +X X -X X>Y +Y Y")],
    );
    assert_eq!(instance.active_ids().collect::<Vec<_>>(), [1, 2, 5, 7]);
}

#[test]
fn an_observer_is_told_of_each_step() {
    struct Notes(Vec<String>);
    impl Observer for Notes {
        fn enter(&mut self, state: StateRef<'_>) {
            self.0.push(format!("enter({})", state.name));
        }
        fn exit(&mut self, state: StateRef<'_>) {
            self.0.push(format!("exit({})", state.name));
        }
        fn event(&mut self, name: &str, outcome: Outcome) {
            self.0.push(format!("{name}={outcome:?}"));
        }
    }
    let states = [state("P").initial().sub_machine(inner(Kind::Classic)), state("A")];
    let (mut instance, mut notes) = (start(machine("Out", Kind::Classic, states, &["P A go"])), Notes(Vec::new()));
    let actions = instance.observed(&mut notes).update(DT, |_| Some(Tag::new("go"))).unwrap();
    assert_eq!(spaced(actions), "+P +X -X -P P>A +A A");
    assert_eq!(spaced(notes.0), "enter(Out) enter(P) enter(X) go=Ignored exit(X) exit(P) enter(A) go=Transitioned");
}
