//! What still runs in a top-level `final` state.

use std::time::Duration;

use fsm_runtime::state_machine;

state_machine! {
    machine Chained(lives: &mut u8) {
        State Alive { transition Dead; }
        State Dead {
            final;
            transition Alive on enter if *lives == 2 do { *lives -= 1; };
            transition Alive on done if *lives == 1 do { *lives -= 1; };
            State Buried { final; }
        }
    }

    machine Beside(ticks: &mut u8) {
        parallel;
        State Over { final; OnUpdate { *ticks += 1; } }
        State Busy {}
    }

    machine Nested {
        State Life { State Alive { transition Dead; } State Dead { final; transition Alive; } }
    }

    machine Leaking {
        fuzzy;
        State Alive { transition Dead by 1.0; }
        State Dead { final; transition Alive by 1.0; }
    }

    machine Uneven {
        State Bark { transition stay every 400ms; transition Sleep every 1s; }
        State Sleep {}
    }
}

const TICK: Duration = Duration::from_millis(100);

#[test]
fn chains_leave_a_final_state() {
    let (mut chained, mut lives) = (Chained::new(), 2);
    for (left, is_done) in [(1, false), (0, false), (0, true)] {
        chained.process(TICK, &mut lives).unwrap();
        assert_eq!((lives, chained.is_done()), (left, is_done));
    }
}

#[test]
fn a_final_state_ticks_while_the_machine_is_not_done() {
    let (mut nested, mut ticks) = (Nested::new(), 0);
    Beside::new().process(TICK, &mut ticks).unwrap();
    assert_eq!(ticks, 1);
    for state in [NestedState::Dead, NestedState::Alive] {
        nested.process(TICK).unwrap();
        assert_eq!(nested.state(), state);
    }
}

#[test]
fn membership_flows_out_of_a_final_state() {
    let mut leaking = Leaking::new();
    leaking.process(TICK).unwrap();
    assert_eq!(leaking.degree(LeakingState::Alive), 1.0);
}

#[test]
fn a_period_that_the_earlier_one_does_not_divide_gets_its_turn() {
    let mut uneven = Uneven::new();
    (0..10).for_each(|_| uneven.process(TICK).unwrap());
    assert_eq!(uneven.state(), UnevenState::Sleep);
}
