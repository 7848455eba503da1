//! A machine stores only what it uses.

use fsm_runtime::state_machine;

state_machine! {
    machine Bare { State A { transition B; } State B {} }
    machine Deep {
        events { Go([u8; 100]) }
        State A { transition C on Go; }
        State B { State C { State D { OnUpdate { if fsm.dt().is_zero() && fsm.is_in(B) { fsm.set_state(A); } } } } }
    }
    machine Timed { State A { transition B after 1s; } State B { transition A after 2s; } }
    machine Lucky { State A { transition B chance 5%; } State B {} }
    machine Siblings {
        State A { let bytes: [u8; 63] = [0; 63]; transition B; }
        State B { let bytes: [u8; 63] = [0; 63]; }
    }
    #[fsm(queue = 100)]
    machine NoQueue { events { Go(u64) } State A { transition stay on Go; } }
}

#[test]
fn states_and_events_alone_take_two_bytes() {
    assert_eq!([size_of::<Bare>(), size_of::<Deep>(), size_of::<NoQueue>()], [2; 3]);
    assert_eq!(size_of::<DeepState>(), 1);
}

#[test]
fn siblings_share_a_clock_and_the_room_for_their_data() {
    assert_eq!([size_of::<Timed>(), size_of::<Siblings>()], [2 + 8, 2 + 64]);
}

#[test]
fn chance_adds_only_its_stream() {
    assert!(size_of::<Lucky>() <= 12);
}
