//! A transition to a descendant changes one child of a parallel state, and leaves the others running.

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Soldier(t) {
    transition Hurt on T;
    transition Brain on U;
    transition Alive on V;
    transition Hurt when t.a;
    OnUpdate { if t.b { fsm.set_state(Hurt); } }
    Traced Alive {
        parallel;
        OnUpdate { t.say("alive"); }
        Traced Brain {
            OnUpdate { t.say("brain"); }
            Traced Patrol { OnUpdate { t.say("patrol"); } }
            Traced Hurt { OnUpdate { t.say("hurt"); } }
        }
        Traced Radio {
            Traced Ready { transition Cooling on N; }
            Traced Cooling { transition Ready after 20ms; }
        }
    }
    #[fsm(external)]
    Traced Away {}
});

fn cooling() -> Run<Soldier> {
    let mut run = Run::<Soldier>::started();
    run.send(N(0));
    run
}

#[test]
fn only_the_child_that_holds_the_target_changes() {
    assert_eq!(cooling().sends([T, T]), "-Patrol +Hurt|-Hurt +Hurt");
    assert_eq!(cooling().set(SoldierState::Hurt), "-Patrol +Hurt");
}

#[test]
fn a_child_that_is_the_target_restarts_alone() {
    assert_eq!(cooling().send(U), "-Patrol -Brain +Brain +Patrol");
    assert_eq!(cooling().set(SoldierState::Radio), "-Cooling -Radio +Radio +Ready");
}

#[test]
fn targeting_the_parallel_state_restarts_all_its_children() {
    assert_eq!(cooling().send(V), "-Cooling -Radio -Patrol -Brain -Alive +Alive +Brain +Patrol +Radio +Ready");
}

#[test]
fn a_parallel_state_that_is_not_active_is_entered_whole() {
    let mut run = cooling();
    run.set(SoldierState::Away);
    assert_eq!(run.send(T), "-Away +Alive +Brain +Hurt +Radio +Ready");
}

#[test]
fn the_states_that_stay_active_get_the_tick_and_the_new_ones_do_not() {
    for (a, b) in [(true, false), (false, true)] {
        let mut run = cooling();
        (run.t.a, run.t.b) = (a, b);
        assert_eq!(run.ticks(2, 10), "-Patrol +Hurt alive brain|alive brain hurt -Cooling +Ready");
    }
}

#[test]
fn a_parallel_root_steers_too() {
    traced!(M(t) {
        parallel;
        transition Hurt on T;
        State Brain { Traced Patrol {} Traced Hurt {} }
        Traced Radio {}
    });
    assert_eq!(Run::<M>::started().send(T), "-Patrol +Hurt");
}

#[test]
fn a_chain_that_steers_leaves_the_later_children_their_turn() {
    traced!(M(t) {
        State Both {
            parallel;
            transition Again on done;
            State A { State Work { transition End after 10ms; } State End { final; } }
            State B { OnUpdate { t.say("b"); } Traced Rest { final; } Traced Again { OnUpdate { t.say("new"); } } }
        }
    });
    assert_eq!(Run::<M>::started().tick(10), "-Rest +Again b");
}

#[test]
fn the_children_of_a_state_that_moves_a_spare_credit_get_their_tick() {
    traced!(M(t) {
        concurrent;
        State Dig { credits 2; transition Haul when t.a; State Swing { OnUpdate { t.say("swing"); } } }
        Traced Haul {}
    });
    let mut run = Run::<M>::started();
    run.t.a = true;
    assert_eq!(run.tick(1), "+Haul swing");
}
