//! What a machine does in a span of time does not depend on how that is cut into ticks.

use std::time::Duration;

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Crowd, Drive, Stream, state_machine};

use crate::trace::{Run, ms};

/// The ways in which games work out the `dt` of a frame rate.
fn frame_times(hz: u32) -> [Duration; 3] {
    let (single, double) = (Duration::from_secs_f32(1.0 / hz as f32), Duration::from_secs_f64(1.0 / f64::from(hz)));
    [Duration::from_secs(1) / hz, single, double]
}

/// Asserts what a machine counts in a minute at several frame rates, alone and in a crowd.
#[track_caller]
fn assert_count_in_a_minute<M: for<'a> Drive<(&'a mut u32,)>>(expected: u32) {
    for (hz, dt) in [30, 60, 144].into_iter().flat_map(|hz| frame_times(hz).map(|dt| (hz, dt))) {
        let (mut machine, mut count) = (M::seeded(0), 0);
        let mut crowd: Crowd<M, u32> = [(M::seeded(0), 0)].into_iter().collect();
        for _ in 0..60 * hz {
            machine.process(dt, (&mut count,)).unwrap();
            crowd.process(dt, |turn, count| turn.run((count,))).unwrap();
        }
        assert_eq!([count, crowd.data()[0]], [expected; 2], "with ticks of {dt:?}");
    }
}

#[test]
fn timed_loops_keep_their_rate() {
    state_machine! {
        machine Rifle(shots: &mut u32) { State Fire { transition Fire after 100ms do { *shots += 1; }; } }
        machine Piston(rounds: &mut u32) {
            State Up { transition Down after 50ms; }
            State Down { transition Up after 50ms do { *rounds += 1; }; }
        }
        machine Metronome(beats: &mut u32) { State S { transition S every 100ms do { *beats += 1; }; } }
        machine Handler(beats: &mut u32) { State S { OnEvery(100ms) { *beats += 1; fsm.set_state(S); } } }
        machine Sluggish(beats: &mut u32) { State S { latency 40ms; transition S after 60ms do { *beats += 1; }; } }
    }
    assert_count_in_a_minute::<Rifle>(600);
    assert_count_in_a_minute::<Piston>(600);
    assert_count_in_a_minute::<Metronome>(600);
    assert_count_in_a_minute::<Handler>(600);
    assert_count_in_a_minute::<Sluggish>(600);
}

#[test]
fn rounding_in_dt_costs_no_timer_a_frame() {
    state_machine! {
        machine After(time: Duration, ended: &mut bool) { State A { transition stay after (time) do { *ended = true; }; } }
        machine Every(time: Duration, ended: &mut bool) { State A { transition stay every (time) do { *ended = true; }; } }
        machine Period(time: Duration, ended: &mut bool) { State A { OnEvery((time)) { *ended = true; } } }
        machine Wait(time: Duration, ended: &mut bool) {
            State A { latency (time); transition B on enter do { *ended = true; }; }
            State B {}
        }
        machine Step(time: Duration, ended: &mut bool) { fuzzy every (time); State A { OnMember { *ended = true; } } }
    }
    fn ticks<M: for<'a> Drive<(Duration, &'a mut bool)>>(time: Duration, dt: Duration) -> u32 {
        let (mut machine, mut ended, mut ticks) = (M::seeded(0), false, 0);
        while !ended {
            machine.process(dt, (time, &mut ended)).unwrap();
            ticks += 1;
        }
        ticks
    }
    for (time, hz, expected) in [(ms(100), 60, 6), (ms(100), 30, 3), (ms(250), 144, 36), (ms(60_000), 60, 3600)] {
        for dt in frame_times(hz) {
            let all = [ticks::<After>, ticks::<Every>, ticks::<Period>, ticks::<Wait>, ticks::<Step>];
            assert_eq!(all.map(|ticks| ticks(time, dt)), [expected; 5], "{time:?} in ticks of {dt:?}");
        }
    }
    let nanos = Duration::from_nanos;
    assert_eq!([ticks::<After>(ms(1000), nanos(999_999_000)), ticks::<After>(ms(1000), nanos(999_998_999))], [1, 2]);
    assert_eq!(ticks::<Period>(nanos(100), nanos(10)), 5);
}

#[test]
fn a_late_transition_passes_its_time_through_chains_and_sub_machines() {
    traced!(Inner(t) {
        State Work { OnEnter { t.say(format_args!("work{}", fsm.time_in_state().as_millis())); } transition End after 10ms; }
        State End { final; }
    });
    traced!(M(t) {
        State A { transition B after 10ms; }
        State B { OnEnter { t.say(fsm.time_in_state().as_millis()); } transition Host on enter; }
        State Host { machine Inner(t); transition C on done; }
        State C { OnEnter { t.say(format_args!("{} dt{}", fsm.time_in_state().as_millis(), fsm.dt().as_millis())); } }
    });
    assert_eq!(Run::<M>::started().ticks(2, 17), "7 work7|14 dt17");
}

traced!(Gate(t) {
    State A { transition B after 10ms if t.a; transition B on T; }
    State B { OnEnter { t.say(fsm.time_in_state().as_millis()); } }
});

#[test]
fn a_line_that_was_held_back_passes_on_nothing() {
    let open_after = |millis| {
        let mut run = Run::<Gate>::started();
        run.tick(millis);
        run.t.a = true;
        run.tick(8)
    };
    assert_eq!([open_after(9), open_after(10), open_after(500)], ["7", "0", "0"]);
}

#[test]
fn an_event_passes_on_nothing() {
    traced!(M(t) {
        State A { transition B after 10ms do { fsm.raise(T); }; }
        State B { transition C on T; }
        State C { OnEnter { t.say(fsm.time_in_state().as_millis()); } }
    });
    assert_eq!(Run::<M>::started().tick(17), "0");
}

#[test]
fn after_a_long_tick_a_machine_catches_up_by_one_state_a_tick() {
    traced!(M(t) {
        State A { OnUpdate { t.say("a"); } transition B after 100ms if !t.a; }
        State B { OnUpdate { t.say("b"); } transition A every 100ms; }
    });
    let mut run = Run::<M>::started();
    assert_eq!([run.tick(450), run.ticks(6, 0), run.ticks(2, 50)], ["a", "b|a|b|a|a|a", "a|b"]);
}

#[test]
fn a_guarded_every_counts_from_its_latest_period() {
    traced!(M(t) {
        State Doze { transition Chase every 200ms if !t.a; }
        State Chase { OnEnter { t.say(fsm.time_in_state().as_millis()); } }
    });
    assert_eq!(Run::<M>::started().tick(5030), "30");
}

#[test]
fn a_loop_that_cannot_keep_up_does_not_swallow_the_state_after_it() {
    traced!(M(t) {
        State Fire { transition Reload after 10ms if t.a; transition Fire after 10ms; }
        State Reload { OnEnter { t.say(fsm.time_in_state().as_millis()); } }
    });
    let mut run = Run::<M>::started();
    run.ticks(1000, 33);
    run.t.a = true;
    assert_eq!(run.tick(33), "100");
}

#[test]
fn a_machine_catches_up_on_a_thousand_lengths_of_a_timer() {
    traced!(M(t) { State Fire { transition Fire after 100ms do { t.say("s"); }; } });
    let mut run = Run::<M>::started();
    run.tick(3_600_000);
    assert_eq!(run.ticks(2000, 0).matches('s').count(), 1000);
}

/// The lengths of the timed states of a loop, and how often it has left one.
struct Loop {
    lengths: [Duration; 4],
    changes: u32,
}

state_machine! {
    machine Plain(it: &mut Loop) {
        State A { transition B after (it.lengths[0]) do { it.changes += 1; }; }
        State B { transition C every (it.lengths[1]) do { it.changes += 1; }; }
        State C { OnEvery((it.lengths[2])) { it.changes += 1; fsm.set_state(D); } }
        State D { latency (it.lengths[3]); transition A on enter do { it.changes += 1; }; }
    }
    machine Nested(it: &mut Loop) {
        State Outer {
            transition Passing on done;
            State A { transition B after (it.lengths[0]) if it.changes < u32::MAX do { it.changes += 1; }; }
            State B { transition End after (it.lengths[1]) do { it.changes += 1; }; }
            State End { final; }
        }
        State Passing { OnEnter { fsm.set_state(Host); } }
        State Host { machine Half(it); transition Outer on done; }
    }
    machine Half(it: &mut Loop) {
        State C { transition D after (it.lengths[2]) do { it.changes += 1; }; }
        State D { transition End after (it.lengths[3]) do { it.changes += 1; }; }
        State End { final; }
    }
    machine Stacked(it: &mut Loop) {
        stack;
        State A {
            transition push B after (it.lengths[0]) do { it.changes += 1; };
            transition D after (it.lengths[0] + it.lengths[2]) do { it.changes += 1; };
        }
        State B { transition pop after (it.lengths[1]) do { it.changes += 1; }; }
        State D { transition A after (it.lengths[3]) do { it.changes += 1; }; }
    }
    machine Joined(it: &mut Loop) {
        State Both {
            parallel;
            transition Rest on done do { it.changes += 1; };
            State Slow { State A { transition AEnd after (it.lengths[0]); } State AEnd { final; } }
            State Quick { State Q { transition QEnd after (it.lengths[0] * 9 / 10); } State QEnd { final; } }
        }
        State Rest {
            State B { transition C after (it.lengths[1]) do { it.changes += 1; }; }
            State C { transition D after (it.lengths[2]) do { it.changes += 1; }; }
            State D { transition Both after (it.lengths[3]) do { it.changes += 1; }; }
        }
    }
}

fn changes<M: for<'a> Drive<(&'a mut Loop,)>>(lengths: [Duration; 4], ticks: &[Duration]) -> u32 {
    let (mut machine, mut it) = (M::seeded(0), Loop { lengths, changes: 0 });
    ticks.iter().for_each(|&dt| machine.process(dt, (&mut it,)).unwrap());
    it.changes
}

#[test]
fn a_loop_of_timed_states_changes_as_often_however_time_is_cut_into_ticks() {
    for seed in 0..60 {
        let mut rng = Stream::seeded(seed);
        let lengths = [(); 4].map(|()| Duration::from_nanos(rng.random_range(20_000_000..200_000_000)));
        let (total, shortest) = (Duration::from_secs(20), *lengths.iter().min().unwrap());
        let ends = lengths.iter().cycle().scan(Duration::ZERO, |sum, &length| {
            *sum += length;
            Some(*sum)
        });
        let exact = ends.take_while(|&end| end <= total).count() as u32;

        let (steady, is_steady) = (shortest.mul_f64(rng.random_range(0.1..0.9)), seed % 2 == 0);
        let (mut ticks, mut left) = (Vec::new(), total);
        while !left.is_zero() {
            let dt = if is_steady { steady } else { shortest.mul_f64(rng.random_range(0.0..0.9)) }.min(left);
            ticks.push(dt);
            left -= dt;
        }
        let counts = [changes::<Plain>, changes::<Nested>, changes::<Stacked>, changes::<Joined>];
        let counts = counts.map(|count| count(lengths, &ticks));
        assert!(counts.iter().all(|count| count.abs_diff(exact) <= 1), "seed {seed}: {counts:?} for {exact}");
    }
}
