//! The room in the queue, and the events that wait in it.

use fsm_runtime::{Drive, Error, state_machine};

use crate::trace::Signal::*;
use crate::trace::{Run, ms};

#[test]
fn deferred_events_do_not_take_the_room_of_raised_ones() {
    traced!(M(t) {
        State Reloading { defer T; OnEvery(1s) { fsm.raise(U); } transition Ready on U; }
        State Ready { OnEvent(T) { t.say("shot"); } }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.sends([T; 11]), "||||||||||QueueFull { capacity: 10 }");
    assert_eq!(run.tick(1000), ["shot"; 10].join(" "));
}

#[test]
fn deferred_events_that_raise_others_do_not_overflow_the_queue() {
    traced!(M(t) {
        State Reloading { defer T; transition Ready on U; }
        State Ready { OnEvent(T) { t.say("fire"); fsm.raise(N(1)); fsm.raise(N(2)); } OnEvent(N(n)) { t.say(n); } }
    });
    let mut run = Run::<M>::started();
    run.sends([T; 6]);
    assert_eq!(run.send(U), "fire fire fire fire 1 2 fire 1 2 fire 1 2 1 2 1 2 1 2");
}

#[test]
fn owed_periods_hold_up_no_line_that_leaves_their_state_active() {
    traced!(M(t) {
        OnEvery(1ms) { fsm.raise(T); }
        OnEvent(T) {}
        State Stun { transition Idle after 200ms; }
        Traced Idle {}
    });
    assert_eq!(Run::<M>::started().ticks(2, 100), "|+Idle");
}

macro_rules! twelve {
    ($name:ident, $($child:ident)*; $body:tt) => {
        state_machine! {
            machine $name(count: &mut u32) {
                events crate::trace::Signal;
                parallel;
                OnEvent(T) { *count += 1; }
                $(State $child $body)*
            }
        }
    };
    ($name:ident $body:tt) => { twelve!($name, A B C D E F G H I J K L; $body); };
}

#[test]
fn there_is_room_for_every_raise_to_run_once() {
    twelve!(Children { OnEnter { fsm.raise(T); } });
    twelve!(Hosts { machine Caller(); });
    state_machine! { machine Caller() { events crate::trace::Signal; State A { OnEnter { fsm.raise(T); } } } }
    let mut counts = [0; 2];
    Children::new().start(&mut counts[0]).unwrap();
    Hosts::new().start(&mut counts[1]).unwrap();
    assert_eq!(counts, [12; 2]);
}

/// What a machine counts in a tick of five seconds, and in all once it has caught up.
fn count_after_a_long_tick<M: for<'a> Drive<(&'a mut u32,)>>() -> (u32, u32) {
    let (mut machine, mut count) = (M::seeded(0), 0);
    machine.process(ms(5000), (&mut count,)).unwrap();
    let at_first = count;
    (0..60).for_each(|_| machine.process(ms(0), (&mut count,)).unwrap());
    (at_first, count)
}

#[test]
fn periods_that_would_overflow_the_queue_stay_owed() {
    state_machine! {
        machine Poison(count: &mut u32) {
            events { Hurt }
            State A { OnEvery(100ms) { fsm.raise(Hurt); } OnEvent(Hurt) { *count += 1; } }
        }
        #[fsm(queue = 1)]
        machine Narrow(count: &mut u32) {
            events { Hurt }
            OnEvery(100ms) { fsm.raise(Hurt); }
            fuzzy every 500ms;
            State A { OnEvent(Hurt) { *count += 1; } }
        }
        machine Burst(count: &mut u32) {
            events { Hurt }
            State A { OnEvery(100ms) { for _ in 0..3 { fsm.raise(Hurt); } } OnEvent(Hurt) { *count += 1; } }
        }
        machine Steps(count: &mut u32) {
            events { Hurt }
            fuzzy every 100ms;
            State A { OnMember { fsm.raise(Hurt); } OnEvent(Hurt) { *count += 1; } }
        }
        machine Echoes(count: &mut u32) {
            events { Hurt, Cry }
            OnEvery(100ms) { fsm.raise(Hurt); }
            State A { OnEvent(Hurt) { fsm.raise(Cry); fsm.raise(Cry); fsm.raise(Cry); } OnEvent(Cry) { *count += 1; } }
        }
        machine Rare(count: &mut u32) {
            events { Hurt }
            State A { OnEvery(100ms) { *count += 1; if *count == 3 { fsm.raise(Hurt); } } OnEvent(Hurt) {} }
        }
    }
    assert_eq!(count_after_a_long_tick::<Poison>(), (10, 50));
    assert_eq!(count_after_a_long_tick::<Narrow>(), (1, 50));
    assert_eq!(count_after_a_long_tick::<Burst>(), (9, 150));
    assert_eq!(count_after_a_long_tick::<Steps>(), (10, 50));
    assert_eq!(count_after_a_long_tick::<Echoes>(), (39, 150));
    assert_eq!(count_after_a_long_tick::<Rare>(), (50, 50));
}

#[test]
fn a_deadline_waits_for_the_periods_that_are_owed() {
    state_machine! {
        machine M(count: &mut u32) {
            events { Hurt }
            OnEvent(Hurt) { *count += 1; }
            State Burning { OnEvery(100ms) { fsm.raise(Hurt); } transition Out after 2s; }
            State Out {}
        }
    }
    assert_eq!(count_after_a_long_tick::<M>(), (10, 20));
}

#[test]
fn a_flip_flop_before_the_calls_own_work_does_not_lose_that() {
    traced!(#[fsm(max_transitions = 1)] M(t) {
        OnEvent(N(n)) { t.say(n); }
        transition A on T do { fsm.raise(U); fsm.raise(N(1)); };
        transition A on U;
        State Idle {}
        State A { transition A on enter if !t.a; }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.sends([T, N(2)]), r#"FlipFlop { states: ["A"] }|2 1 FlipFlop { states: ["A"] }"#);
}

#[test]
fn a_flip_flop_of_events_drops_the_raised_ones() {
    state_machine! { machine M() { events { Echo } State A { OnEvent(Echo) { fsm.raise(Echo); } } } }
    let mut machine = M::new();
    assert!(matches!(machine.send(MEvent::Echo), Err(Error::FlipFlop { .. })));
    assert_eq!(machine.process(ms(1)), Ok(()));
}

#[test]
fn a_long_queue_of_events_is_no_flip_flop() {
    state_machine! {
        #[fsm(queue = 1500)]
        machine M(count: &mut u32) {
            events { Spark }
            State A { OnEnter { (0..1500).for_each(|_| fsm.raise(Spark)); } OnEvent(Spark) { *count += 1; } }
        }
    }
    let mut count = 0;
    assert_eq!((M::new().start(&mut count), count), (Ok(()), 1500));
}
