//! `concurrent` regions.

use fsm_runtime::Outcome::Ignored;

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Shared(t) {
    concurrent max 2;
    Traced A { credits 2; OnUpdate { t.say("a"); } transition B on T; transition C on U; transition B if t.a; }
    Traced B { OnUpdate { t.say("b"); } transition C on T; transition A on V; }
    Traced C {}
});

fn credits(run: &Run<Shared>) -> [u32; 3] {
    SharedState::ALL.map(|state| run.machine.credits(state))
}

#[test]
fn a_child_enters_on_its_first_credit_and_exits_with_its_last() {
    let mut run = Run::<Shared>::started();
    assert_eq!((run.send(T), credits(&run)), ("+B".into(), [1, 1, 0]));
    assert_eq!((run.clone().send(V), run.clone().send(U)), ("-B".into(), "-A +C".into()));
    assert_eq!((run.active(), run.machine.state()), ("A B".into(), SharedState::A));
}

#[test]
fn a_credit_moves_at_most_once_in_a_step() {
    let mut run = Run::<Shared>::started();
    assert_eq!((run.sends([T, T]), credits(&run)), ("+B|-A +C".into(), [0, 1, 1]));
}

#[test]
fn only_children_active_when_the_tick_began_are_ticked() {
    let mut run = Run::<Shared>::started();
    run.t.a = true;
    assert_eq!(run.ticks(3, 1), "a +B|a -A b|b");
}

#[test]
fn a_target_from_outside_takes_every_credit() {
    let mut run = Run::<Shared>::started();
    run.send(T);
    assert_eq!((run.set(SharedState::C), credits(&run)), ("-B -A +C".into(), [0, 0, 2]));
}

#[test]
fn a_move_past_the_limit_does_not_match() {
    traced!(M(t) {
        concurrent max 2;
        Traced A { credits 3; transition B on T; transition C on U; }
        Traced B {}
        Traced C {}
    });
    let mut run = Run::<M>::started();
    assert_eq!((run.sends([T, U]), run.outcome), ("+B|".into(), Some(Ignored)));
    assert_eq!(run.sends([T, U]), "|-A +C");
}

#[test]
fn a_child_that_stays_keeps_its_last_credit_for_that_step() {
    traced!(M(t) {
        concurrent;
        Traced A { transition stay when t.a; transition B; }
        Traced B {}
    });
    let mut run = Run::<M>::started();
    run.t.a = true;
    assert_eq!(run.machine.credits(MState::A), 1);
    assert_eq!(run.ticks(2, 1), "|-A +B");
}
