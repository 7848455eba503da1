//! What a transition exits and enters, and the order of a tick.

use crate::trace::Run;
use crate::trace::Signal::*;

#[test]
fn a_transition_is_exit_then_action_then_entry() {
    traced!(M(t) {
        Traced A { transition A on T do { t.say("do"); }; transition B on U do { t.say("do"); }; }
        Traced B {}
    });
    assert_eq!(Run::<M>::started().sends([T, U]), "-A do +A|-A do +B");
}

traced!(Levels(t) {
    Traced P {
        transition A2 on N(0);
        transition P on N(1);
        Traced A {
            Traced A1 { transition A2 on N(2); transition B on N(3); transition Q2 on N(4); transition P on N(5); }
            Traced A2 { transition Q on N(6); }
        }
        Traced B {}
    }
    Traced Q { Traced Q2 {} Traced Q1 { initial; } }
});

#[test]
fn states_that_contain_source_and_target_stay_active() {
    let from_start = |line| Run::<Levels>::started().send(N(line));
    assert_eq!(from_start(2), "-A1 +A2");
    assert_eq!(from_start(3), "-A1 -A +B");
    assert_eq!(from_start(4), "-A1 -A -P +Q +Q2");
}

#[test]
fn a_state_or_its_ancestor_as_the_target_enters_again() {
    assert_eq!(Run::<Levels>::started().send(N(1)), "-A1 -A -P +P +A +A1");
    assert_eq!(Run::<Levels>::started().send(N(5)), "-A1 -A -P +P +A +A1");
}

#[test]
fn a_descendant_as_the_target_leaves_the_source_active() {
    assert_eq!(Run::<Levels>::started().sends([N(0), N(0)]), "-A1 -A +A +A2|-A2 -A +A +A2");
}

#[test]
fn the_initial_child_enters_only_without_a_deeper_target() {
    assert_eq!(Run::<Levels>::started().sends([N(2), N(6)]), "-A1 +A2|-A2 -A -P +Q +Q1");
    assert_eq!(Run::<Levels>::started().set(LevelsState::Q2), "-A1 -A -P +Q +Q2");
}

#[test]
fn a_line_is_evaluated_from_its_guard_to_its_arguments() {
    traced!(M(t) {
        Traced A {
            transition choose { B(t.eval("args", 1)): t.eval("weight", 1.0) } on T
                chance (t.eval("chance", 1.0)) if t.eval("if", true) do { t.say("do"); };
        }
        State B(value: u32) { OnEnter { t.say(value); } }
    });
    assert_eq!(Run::<M>::started().send(T), "if chance weight args -A do 1");
}

traced!(Steps(t) {
    State P {
        transition Out when t.eval("P.when", t.a);
        transition Out if t.eval("P.if", false);
        OnEvery(1ms) { t.say("P.every"); }
        OnUpdate { t.say("P.update"); if t.b { fsm.set_state(Out); } }
        Traced A {
            transition B if t.eval("A.if", t.x > 0.0);
            transition Out if t.eval("A.if2", t.x < 0.0);
            OnUpdate { t.say("A.update"); }
        }
        Traced B { OnUpdate { t.say("B.update"); } }
    }
    Traced Out { OnUpdate { t.say("Out.update"); } }
});

#[test]
fn a_tick_goes_down_through_handlers_and_up_through_lines() {
    assert_eq!(Run::<Steps>::started().tick(1), "P.when P.update P.every A.update A.if A.if2 P.if");
}

#[test]
fn a_transition_from_when_or_on_update_ends_the_tick() {
    let mut run = Run::<Steps>::started();
    run.t.a = true;
    assert_eq!(run.ticks(2, 1), "P.when -A +Out|Out.update");
    let mut run = Run::<Steps>::started();
    run.t.b = true;
    assert_eq!(run.tick(1), "P.when P.update -A +Out");
}

#[test]
fn a_parents_lines_are_tested_after_a_child_changes_unless_it_was_exited() {
    let mut run = Run::<Steps>::started();
    run.t.x = 1.0;
    assert_eq!(run.tick(1), "P.when P.update P.every A.update A.if -A +B P.if");
    let mut run = Run::<Steps>::started();
    run.t.x = -1.0;
    assert_eq!(run.tick(1), "P.when P.update P.every A.update A.if A.if2 -A +Out");
}

#[test]
fn a_request_for_an_active_descendant_holds_during_a_tick() {
    traced!(M(t) {
        transition A if t.a do { t.say("do"); };
        transition B if t.eval("later", t.b);
        OnUpdate { if t.a { fsm.set_state(A); } }
        Traced A { OnUpdate { t.say("a"); } }
        Traced B {}
    });
    let mut run = Run::<M>::started();
    (run.t.a, run.t.b) = (true, true);
    assert_eq!(run.tick(1), "a");
    run.t.a = false;
    assert_eq!(run.ticks(2, 1), "a later -A +B|later");
}

#[test]
fn the_last_set_state_wins_once_the_handler_returns() {
    traced!(M(t) {
        Traced A { OnUpdate { fsm.set_state(B); fsm.set_state(C); t.say(fsm.is_in(A)); } }
        Traced B {}
        Traced C {}
    });
    assert_eq!(Run::<M>::started().tick(1), "true -A +C");
}

#[test]
fn when_fires_on_each_rise_and_counts_as_false_on_entry() {
    traced!(M(t) { Traced A { transition stay when t.a do { t.say("rose"); }; transition A on T; } });
    let mut run = Run::<M>::started();
    let said = [true, true, false, true].map(|input| {
        run.t.a = input;
        run.tick(1)
    });
    assert_eq!(said, ["rose", "", "", "rose"]);
    run.send(T);
    assert_eq!(run.ticks(2, 1), "rose|");
}

#[test]
fn each_phase_of_a_boss_fires_once() {
    traced!(Boss(t) {
        transition Dead when t.x <= 0.0;
        transition Frenzy when t.x < 33.0;
        transition Angry when t.x < 66.0;
        transition Stunned on T;
        Traced Calm {} Traced Angry {} Traced Frenzy {} Traced Stunned {} Traced Dead {}
    });
    let fight = |healths: &[f32]| {
        let mut run = Run::<Boss>::started();
        let rounds = healths.iter().map(|&health| {
            run.t.x = health;
            let said = run.tick(1);
            run.send(T);
            said + &run.tick(1)
        });
        rounds.collect::<Vec<_>>().join("|")
    };
    assert_eq!(fight(&[90.0, 60.0, 50.0, 30.0, 0.0]), "|-Stunned +Angry||-Stunned +Frenzy|-Stunned +Dead");
    assert_eq!(fight(&[20.0, 20.0]), "-Calm +Frenzy|");
}

#[test]
fn a_do_block_knows_which_option_was_taken() {
    traced!(M(t) {
        State A { transition best { A: 1, B: 2 } on T do { t.say(format_args!("{:?} {:?}", fsm.source(), fsm.target())); }; }
        State B { transition stay on U do { t.say(format_args!("{:?} {:?}", fsm.source(), fsm.target())); }; }
    });
    assert_eq!(Run::<M>::new().sends([T, U]), "Some(A) Some(B)|Some(B) None");
}

#[test]
fn handlers_know_where_a_transition_comes_from_and_goes() {
    traced!(M(t) {
        transition A on U;
        State P {
            transition B on T;
            State A {
                OnEnter { t.say(format_args!("from {:?}", fsm.source())); }
                OnExit { t.say(format_args!("to {:?}", fsm.target())); }
            }
        }
        State B { OnEnter { t.say(format_args!("from {:?}", fsm.source())); } }
    });
    let mut run = Run::<M>::new();
    assert_eq!(run.start(), "from None");
    assert_eq!(run.sends([T, U]), "to Some(B) from Some(P)|from Some(B)");
    assert_eq!(run.stop(), "to None");
}
