//! `fuzzy` regions and the functions for their factors.

use std::time::Duration;

use fsm_runtime::fuzzy::{and, falling, not, or, rising, trapezoid, triangle};
use fsm_runtime::{fuzzy_eval, state_machine};

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Blend(t) {
    State P {
        fuzzy every 10ms;
        transition Out on V;
        Traced A {
            OnUpdate { t.say("a"); }
            OnMember { t.say(format_args!("A={},{},{}", fsm.degree(), fsm.is_active(), fsm.dt().as_millis())); }
            transition B by t.x;
            transition C if t.a;
        }
        Traced B {
            OnUpdate { t.say("b"); }
            OnMember { t.say(format_args!("B={},{}", fsm.degree(), fsm.is_active())); if t.b { fsm.set_state(C, 0.5); } }
            OnEvent(T) { t.say("B.T"); }
        }
        Traced C {}
    }
    State Out { transition P on V; }
});

fn degrees(run: &Run<Blend>) -> [f32; 3] {
    [BlendState::A, BlendState::B, BlendState::C].map(|state| run.machine.degree(state))
}

fn after_a_step(factor: f32) -> Run<Blend> {
    let mut run = Run::<Blend>::started();
    run.t.x = factor;
    run.tick(10);
    run
}

#[test]
fn a_step_runs_once_per_period_after_the_active_childs_tick() {
    let mut run = Run::<Blend>::started();
    assert_eq!(degrees(&run), [1.0, 0.0, 0.0]);
    assert_eq!([run.tick(5), run.tick(25)], ["a", "a A=1,true,10 A=1,true,10 A=1,true,10"]);
}

#[test]
fn membership_moves_at_once_and_then_a_draw_picks_the_active_child() {
    let mut run = Run::<Blend>::started();
    run.t.x = 1.0;
    assert_eq!(run.send(T), "");
    assert_eq!(run.ticks(2, 10), "a A=1,true,10 B=1,false -A +B|b B=1,true");
    assert_eq!(run.send(T), "B.T");
}

#[test]
fn a_move_takes_its_share_of_the_degree() {
    let mut run = after_a_step(0.25);
    assert_eq!(degrees(&run), [0.75, 0.25, 0.0]);
    (run.t.x, run.t.b) = (0.5, true);
    run.tick(10);
    assert_eq!(degrees(&run), [0.375, 0.3125, 0.3125]);
}

#[test]
fn factors_are_clamped_and_a_tiny_remainder_moves_too() {
    for (factor, moved) in [(-1.0, 0.0), (f32::NAN, 0.0), (2.0, 1.0), (f32::INFINITY, 1.0), (0.999_999_5, 1.0)] {
        assert_eq!(degrees(&after_a_step(factor)), [1.0 - moved, moved, 0.0]);
    }
}

#[test]
fn a_plain_transition_gives_the_whole_membership_and_ends_the_regions_tick() {
    let mut run = after_a_step(0.001);
    run.t.a = true;
    assert_eq!((run.tick(10), degrees(&run)), ("a -A +C".into(), [0.0, 0.0, 1.0]));
}

#[test]
fn degrees_start_afresh_on_entry() {
    let mut run = after_a_step(0.5);
    run.send(V);
    assert_eq!(degrees(&run), [0.0; 3]);
    assert_eq!((run.send(V), degrees(&run)), ("+A".into(), [1.0, 0.0, 0.0]));
}

#[test]
fn history_keeps_the_degrees() {
    traced!(M(t) { State P { fuzzy; history; transition P on T; State A { transition B by 0.25; } State B {} } });
    let mut run = Run::<M>::started();
    run.tick(1);
    let active = run.active();
    run.send(T);
    assert_eq!((run.active(), run.machine.degree(MState::B)), (active, 0.25));
}

#[test]
fn inner_degrees_flow_while_their_parent_is_not_active() {
    traced!(M(t) {
        fuzzy;
        State A { transition B by t.x; }
        State B {
            fuzzy;
            OnMember { t.say("B"); }
            transition A by t.eval("B.by", 0.0);
            State B1 { OnMember { t.say("B1"); } transition B2 by 0.5; }
            State B2 { OnMember { t.say("B2"); } }
        }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.tick(1), "");
    run.t.x = 1.0 / 1024.0;
    assert_eq!(run.tick(1), "B B1 B2 B.by");
    run.t.x = 0.0;
    run.tick(1);
    assert_eq!(run.active(), "A");
    assert_eq!([MState::B1, MState::B2].map(|state| run.machine.degree(state) * 1024.0), [0.25, 0.75]);
}

#[test]
fn fuzzy_eval_is_the_ratio_of_magnitudes_from_six_tenths_up() {
    let cases = [(90.0, 90.0), (0.0, 0.0), (75.0, 100.0), (100.0, 75.0), (-75.0, -100.0), (60.0, 100.0)];
    assert_eq!(cases.map(|(x, target)| fuzzy_eval(x, target)), [1.0, 1.0, 0.75, 0.75, 0.75, 0.6]);
    let far = [(59.0, 100.0), (0.0, 1.0), (-90.0, 90.0), (f32::NAN, 1.0), (1.0, f32::NAN), (f32::INFINITY, 1.0)];
    assert_eq!(far.map(|(x, target)| fuzzy_eval(x, target)), [0.0; 6]);
}

#[test]
fn shapes_and_connectives() {
    let xs = [-1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, f32::NAN];
    assert_eq!(xs.map(|x| rising(x, 0.0, 4.0)), [0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.0, 0.0]);
    assert_eq!(xs.map(|x| falling(x, 0.0, 4.0)), [1.0, 1.0, 0.75, 0.5, 0.25, 0.0, 0.0, 0.0]);
    assert_eq!(xs.map(|x| triangle(x, 0.0, 2.0, 4.0)), [0.0, 0.0, 0.5, 1.0, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(xs.map(|x| trapezoid(x, 0.0, 0.0, 3.0, 5.0)), [0.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.0, 0.0]);
    assert_eq!([and(0.25, 0.5), or(0.25, 0.5), not(0.25)], [0.25, 0.5, 0.75]);
    assert_eq!([and(2.0, f32::NAN), or(2.0, f32::NAN), not(f32::NAN)], [0.0, 1.0, 1.0]);
}

state_machine! {
    machine Temper() {
        history;
        fuzzy;
        State Awake { fuzzy; State Sit { transition Pace by 1.0; } State Pace {} }
    }

    machine Lodger() {
        events { Leave, Back, ToBed }
        State Home {
            fuzzy;
            history;
            State Awake { fuzzy; State Sit { transition Pace by 1.0; } State Pace {} }
            State Asleep { transition Awake on Back; }
            transition Out on Leave;
        }
        State Out { transition Home on Back; transition Asleep on ToBed; }
    }
}

#[test]
fn inner_degrees_are_kept_by_history_and_start_afresh_on_an_entry_with_a_deeper_target() {
    use LodgerEvent::{Back, Leave, ToBed};
    let after = |events: Vec<LodgerEvent>| {
        let mut lodger = Lodger::new();
        lodger.process(Duration::ZERO).unwrap();
        events.into_iter().for_each(|event| _ = lodger.send(event).unwrap());
        lodger.state()
    };
    assert_eq!([after(vec![Leave, Back]), after(vec![Leave, ToBed, Back])], [LodgerState::Pace, LodgerState::Sit]);
}

#[test]
fn a_stopped_machine_names_the_state_that_its_kept_degrees_will_draw() {
    let mut temper = Temper::new();
    assert_eq!(temper.state(), TemperState::Sit);
    temper.process(Duration::ZERO).unwrap();
    temper.stop();
    assert_eq!(temper.state(), TemperState::Pace);
    temper.start().unwrap();
    assert_eq!(temper.state(), TemperState::Pace);
}
