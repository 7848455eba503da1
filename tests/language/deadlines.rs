//! In a long tick, timers stop at the `after` line that ends their state.

use fsm_runtime::{Drive, state_machine};

use crate::trace::{Run, ms};

/// Asserts ten burns in five seconds, as one tick and as many.
#[track_caller]
fn assert_ten_burns<M: for<'a> Drive<(&'a mut u32,)>>() {
    for (ticks, dt) in [(1, ms(5000)), (2, ms(2500)), (7, ms(730)), (500, ms(10))] {
        let (mut machine, mut burns) = (M::seeded(0), 0);
        (0..ticks).for_each(|_| machine.process(dt, (&mut burns,)).unwrap());
        assert_eq!(burns, 10, "with ticks of {dt:?}");
    }
}

#[test]
fn periods_stop_at_a_deadline_in_their_state_above_it_or_below_it() {
    state_machine! {
        machine Own(burns: &mut u32) {
            State Burning { OnEvery(100ms) { *burns += 1; } transition Out after 1s; }
            State Out {}
        }
        machine Above(burns: &mut u32) {
            State Burning { transition choose { Out: 1, Ash: 1 } after 1s; State Flames { OnEvery(100ms) { *burns += 1; } } }
            State Out {}
            State Ash {}
        }
        machine Below(burns: &mut u32) {
            State Burning { OnEvery(100ms) { *burns += 1; } State Flames { transition Out after 1s; } }
            State Out {}
        }
        machine Steered(burns: &mut u32) {
            OnEvery(1s) {}
            transition Out after 1s;
            State Burning { OnEvery(100ms) { *burns += 1; } }
            State Out {}
        }
        machine Beside(burns: &mut u32) {
            State Burning {
                parallel;
                State Flames { OnEvery(100ms) { *burns += 1; } }
                State Fuel { transition Out after 1s; }
            }
            State Out {}
        }
    }
    assert_ten_burns::<Own>();
    assert_ten_burns::<Above>();
    assert_ten_burns::<Below>();
    assert_ten_burns::<Steered>();
    assert_ten_burns::<Beside>();
}

#[test]
fn periods_stop_at_a_deadline_in_every_kind_of_region() {
    state_machine! {
        machine Fuzzy(burns: &mut u32) {
            State Burning { fuzzy every 100ms; transition Out after 1s; State Flames { OnMember { *burns += 1; } } }
            State Out {}
        }
        machine Popped(burns: &mut u32) {
            stack;
            transition push Burning on enter;
            State Idle {}
            State Burning { OnEvery(100ms) { *burns += 1; } transition pop after 1s; }
        }
        machine Credited(burns: &mut u32) {
            concurrent;
            State Burning { OnEvery(100ms) { *burns += 1; } transition Out after 1s; }
            State Out {}
        }
        machine Hosted(burns: &mut u32) {
            State Burning { machine Flames(burns); transition Out after 1s; }
            State Out {}
        }
        machine Flames(burns: &mut u32) { State Lick { OnEvery(100ms) { *burns += 1; } } }
    }
    assert_ten_burns::<Fuzzy>();
    assert_ten_burns::<Popped>();
    assert_ten_burns::<Credited>();
    assert_ten_burns::<Hosted>();
}

#[test]
fn a_state_that_outlives_the_deadline_runs_all_its_periods() {
    traced!(M(t) {
        OnEvery(1s) { t.say("root"); }
        State A { transition B after 1s; }
        State B {}
    });
    assert_eq!(Run::<M>::started().tick(3000), "root root root");
}

#[test]
fn periods_stop_at_any_timed_line_that_is_taken() {
    state_machine! {
        machine Guarded(burns: &mut u32) {
            State Burning { OnEvery(100ms) { *burns += 1; } transition Out after 1s if *burns > 0; }
            State Out {}
        }
        machine Periodic(burns: &mut u32) {
            State Burning { OnEvery(100ms) { *burns += 1; } transition Out every 1s; }
            State Out {}
        }
        machine Done(burns: &mut u32) {
            State Burning {
                OnEvery(100ms) { *burns += 1; }
                transition Out on done;
                State Flames { transition Ash after 1s; }
                State Ash { final; }
            }
            State Out {}
        }
    }
    assert_ten_burns::<Guarded>();
    assert_ten_burns::<Periodic>();
    assert_ten_burns::<Done>();
}

#[test]
fn periods_that_stopped_for_a_line_that_is_not_taken_run_at_the_end_of_the_tick() {
    traced!(M(t) {
        State A { OnEvery(1s) { t.say("burn"); } transition B after 1s if t.eval("if", false); }
        State B {}
    });
    assert_eq!(Run::<M>::started().ticks(2, 3000), "burn if burn burn|burn burn burn if");
}

#[test]
fn no_time_is_burnt_twice() {
    state_machine! {
        machine Guarded(burns: &mut u32) {
            State Burn { OnEvery(100ms) { *burns += 1; } transition Burn after 290ms if *burns < 9999; }
        }
        machine Hosting(burns: &mut u32) {
            State Burn { OnEvery(100ms) { *burns += 1; } machine Fuse(); transition Burn on done; }
        }
        machine Fuse() { State Lit { transition End after 1s; } State End { final; } }
    }
    fn burns<M: for<'a> Drive<(&'a mut u32,)>>(first: u64, others: u64) -> u32 {
        let (mut machine, mut burns) = (M::seeded(0), 0);
        machine.process(ms(first), (&mut burns,)).unwrap();
        (0..(60_000 - first) / others).for_each(|_| machine.process(ms(others), (&mut burns,)).unwrap());
        burns
    }
    for (first, others) in [(0, 5), (0, 40), (0, 60), (20_000, 16)] {
        assert_eq!([burns::<Guarded>(first, others), burns::<Hosting>(first, others)], [414, 600], "{first}, {others}");
    }
}

#[test]
fn periods_are_not_lost_if_the_deadline_was_hidden() {
    traced!(M(t) {
        State A { OnEvery(1s) { t.say("burn"); } transition stay if !t.a; transition B after 1s; }
        State B {}
    });
    let mut run = Run::<M>::started();
    assert_eq!([run.tick(3000), run.tick(0)], ["burn burn burn", ""]);
}

#[test]
fn a_line_that_comes_due_after_a_deadline_does_not_beat_it() {
    traced!(M(t) {
        State Round { transition Lost after 1s; State Play { transition Won after 3s; } }
        Traced Won {}
        Traced Lost {}
    });
    assert_eq!(Run::<M>::started().tick(5000), "+Lost");
}

#[test]
fn a_stay_that_came_due_before_its_state_ends_runs_wherever_it_is_written() {
    traced!(M(t) {
        State Swing {
            transition Idle after 500ms;
            transition stay after 200ms do { t.say("strike"); };
            transition stay every 500ms do { t.say("too late"); };
        }
        Traced Idle {}
    });
    assert_eq!(Run::<M>::started().tick(2000), "strike +Idle");
    assert_eq!(Run::<M>::started().ticks(5, 100), "|strike|||+Idle");
}
