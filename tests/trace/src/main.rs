//! A seeded machine whose trace must be the same on every platform.

use std::time::Duration;

fsm_runtime::state_machine! {
    machine Villager {
        State Walk { transition choose { Chat: 3, Rest: 1 } every 100ms chance 60%; }
        State Chat { transition choose { Walk: 2, Rest: 5 } after 250ms; }
        State Rest { transition Walk chance 10%; }
    }
}

/// A hash of the state after each of 10,000 ticks.
fn trace(mut villager: Villager) -> i64 {
    (0..10_000).fold(0, |hash: i64, _| {
        villager.process(Duration::from_millis(16)).unwrap();
        hash.wrapping_mul(31).wrapping_add(villager.state() as i64)
    })
}

/// Panics on a difference, since bare WebAssembly cannot print.
fn main() {
    let traces = [1, 2, u64::MAX].map(Villager::seeded).map(trace);
    assert_eq!(traces, [-1943095370287057217, -4229347549197770148, -479649841535177593]);
    // Unseeded machines must also run where `std` has no source of randomness.
    assert_ne!(trace(Villager::new()), trace(Villager::new()));
}

#[test]
fn the_native_trace_is_the_expected_one() {
    main();
}
