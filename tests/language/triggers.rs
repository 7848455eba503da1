//! No `when`, `after` or `every` is lost to a line that has nothing to do with it.

use crate::trace::Run;
use crate::trace::Signal::*;

#[test]
fn one_hit_crosses_several_thresholds() {
    traced!(M(t) {
        State A {
            transition stay when t.x < 25.0 do { t.say(25); };
            transition stay when t.x < 50.0 do { t.say(50); };
            transition stay when t.x < 75.0 do { t.say(75); };
        }
    });
    let mut run = Run::<M>::started();
    run.t.x = 100.0;
    assert_eq!(run.tick(1), "");
    run.t.x = 10.0;
    assert_eq!(run.ticks(2, 1), "25 50 75|");
}

#[test]
fn a_short_period_does_not_hide_a_longer_one() {
    traced!(M(t) { State A { transition stay every 200ms if !t.a; transition stay every 1s do { t.say("s"); }; } });
    assert_eq!(Run::<M>::started().ticks(3000, 20).matches('s').count(), 60);
}

#[test]
fn a_stay_hides_the_lines_with_its_own_trigger() {
    traced!(M(t) {
        State A {
            transition stay when t.a if t.b do { t.say("hit"); };
            transition stay when t.a do { t.say("miss"); };
            transition stay every 1s if t.b do { t.say("heal"); };
            transition B every 1000ms;
        }
        Traced B {}
    });
    let mut run = Run::<M>::started();
    (run.t.a, run.t.b) = (true, true);
    assert_eq!(run.ticks(2, 500), "hit|heal");
    (run.t.a, run.t.b) = (false, false);
    run.tick(0);
    run.t.a = true;
    assert_eq!(run.tick(1000), "miss +B");
}

#[test]
fn a_polled_stay_hides_all_below_it() {
    traced!(M(t) { State A { transition stay if t.a; transition stay every 10ms do { t.say("every"); }; } });
    let mut run = Run::<M>::started();
    run.t.a = true;
    assert_eq!(run.tick(10), "");
    run.t.a = false;
    assert_eq!(run.ticks(2, 5), "|every");
}

#[test]
fn a_do_block_that_moves_its_context_or_returns_leaves_the_next_line_alone() {
    fsm_runtime::state_machine! {
        machine M(healths: &mut Vec<u32>) {
            State A {
                let rounds: u32 = 0;
                transition choose { stay: 1, B: 0 } every 1s do { for health in healths { *health += 1; } return; };
                transition stay every 2s if *rounds == 0 do { *rounds += 1; healths.push(*rounds); };
            }
            State B {}
        }
    }
    let mut healths = vec![5];
    M::new().process(crate::trace::ms(2000), &mut healths).unwrap();
    assert_eq!(healths, [6, 1]);
}

#[test]
fn a_stay_below_a_line_that_leaves_the_state_active_runs_before_its_transition() {
    traced!(M(t) {
        transition B when t.a;
        transition stay when t.b do { t.say("loot"); };
        transition C when t.x == 0.0;
        Traced A {}
        Traced B {}
        Traced C {}
    });
    let mut run = Run::<M>::started();
    (run.t.a, run.t.b) = (true, true);
    assert_eq!(run.ticks(2, 1), "loot -A +B|");
}

#[test]
fn a_period_is_not_missed_when_an_earlier_step_ends_the_tick() {
    traced!(M(t) {
        transition B when t.a;
        transition stay every 10ms do { t.say("every"); };
        State A {}
        Traced B {}
    });
    let mut run = Run::<M>::started();
    run.t.a = true;
    assert_eq!([run.tick(10), run.tick(1), run.tick(1)], ["+B", "every", ""]);
}

traced!(Needs(t) {
    stack;
    transition push Stun on T;
    transition push Eat when t.a;
    transition push Drink when t.b;
    State Idle {}
    Traced Stun { priority 9; transition pop on U; }
    Traced Eat { priority 1; transition pop on U; }
    Traced Drink { priority 1; }
});

#[test]
fn a_refused_when_asks_for_as_long_as_its_condition_holds() {
    for (is_still_hungry, expected) in [(true, "+Eat|"), (false, "|")] {
        let mut run = Run::<Needs>::started();
        run.send(T);
        run.t.a = true;
        assert_eq!(run.ticks(2, 1), "|");
        run.t.a = is_still_hungry;
        run.send(U);
        assert_eq!(run.ticks(2, 1), expected);
    }
}

#[test]
fn a_when_that_loses_to_a_push_asks_again() {
    let mut run = Run::<Needs>::started();
    (run.t.a, run.t.b) = (true, true);
    assert_eq!([run.ticks(2, 1), run.send(U), run.tick(1)], ["+Eat|", "-Eat", "+Drink"]);
}

#[test]
fn a_false_if_or_a_failed_roll_uses_up_a_when() {
    traced!(M(t) {
        State A { transition B when t.a if t.b; transition B when t.x == 0.0 chance (t.eval("roll", 0.0)); }
        Traced B {}
    });
    let mut run = Run::<M>::started();
    run.t.a = true;
    assert_eq!(run.tick(1), "roll");
    run.t.b = true;
    assert_eq!(run.tick(1), "");
}

#[test]
fn a_timed_stay_cancels_no_wait() {
    traced!(M(t) {
        State Open { latency 200ms; transition Shut on T; transition stay every 100ms do { t.say("creak"); }; }
        Traced Shut {}
    });
    let mut run = Run::<M>::started();
    run.send(T);
    assert_eq!(run.ticks(2, 100), "creak|creak +Shut");
}

#[test]
fn an_after_whose_wait_is_replaced_asks_again() {
    traced!(M(t) {
        State Open { latency 200ms; transition Alarm if t.a; transition Shut after 1s; }
        Traced Alarm {}
        Traced Shut {}
    });
    let mut run = Run::<M>::started();
    run.tick(1000);
    run.t.a = true;
    run.tick(50);
    run.t.a = false;
    assert_eq!(run.ticks(4, 100), "|||+Shut");
}

#[test]
fn a_when_whose_wait_is_cancelled_asks_again() {
    traced!(M(t) { State Alive { latency 200ms; transition Dead when t.a; transition stay if t.b; } Traced Dead {} });
    let mut run = Run::<M>::started();
    run.t.a = true;
    run.tick(100);
    run.t.b = true;
    run.tick(50);
    run.t.b = false;
    assert_eq!(run.ticks(3, 100), "||+Dead");
}

traced!(Rivals(t) {
    latency 200ms;
    transition Dead when t.x < 0.0;
    transition Angry when t.a;
    transition Alert on T;
    transition Flee if t.b;
    State Calm {}
    Traced Dead {}
    Traced Angry {}
    Traced Alert {}
    Traced Flee {}
});

#[test]
fn asking_again_replaces_no_other_wait() {
    let mut run = Run::<Rivals>::started();
    run.t.a = true;
    run.tick(100);
    run.send(T);
    assert_eq!(run.ticks(5, 100), "|+Alert|||-Alert +Angry");
}

#[test]
fn a_line_below_a_waiting_when_does_not_replace_it() {
    let mut run = Run::<Rivals>::started();
    run.t.b = true;
    assert_eq!(run.ticks(3, 100), "||+Flee");
    run.t.x = -1.0;
    assert_eq!(run.ticks(3, 100), "||-Flee +Dead");
}

#[test]
fn lines_that_steer_different_parallel_children_do_not_hide_each_other_for_good() {
    traced!(M(t) {
        parallel;
        transition Duck when t.a;
        transition Call when t.b;
        transition Stand every 1s if !t.b;
        transition Quiet every 3s;
        State Legs { State Stand {} Traced Duck {} }
        State Radio { Traced Quiet {} Traced Call {} }
    });
    let mut run = Run::<M>::started();
    (run.t.a, run.t.b) = (true, true);
    assert_eq!(run.ticks(2, 0), "+Duck|-Quiet +Call");
    run.t.b = false;
    assert_eq!([run.ticks(3, 1000), run.tick(1)], ["-Duck||", "-Call +Quiet"]);
}

#[test]
fn a_threshold_below_a_push_is_not_lost() {
    traced!(M(t) {
        stack;
        transition push Enraged when t.x < 50.0;
        transition Dead when t.x <= 0.0;
        State Calm {}
        Traced Enraged {}
        Traced Dead {}
    });
    assert_eq!(Run::<M>::started().ticks(2, 1), "+Enraged|-Enraged +Dead");
}

#[test]
fn a_when_that_one_above_it_replaces_is_beaten() {
    let mut run = Run::<Rivals>::started();
    run.t.a = true;
    run.tick(100);
    run.t.x = -1.0;
    assert_eq!(run.ticks(7, 100), "||+Dead||||");
}

#[test]
fn a_stay_below_a_waiting_when_does_not_take_its_credit_away() {
    traced!(M(t) {
        concurrent;
        State A { latency 10ms; transition B when !t.a; transition stay when !t.b do { t.say("stay"); }; }
        Traced B {}
    });
    assert_eq!(Run::<M>::started().ticks(2, 10), "stay|+B");
}
