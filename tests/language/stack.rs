//! `stack` regions.

use fsm_runtime::Outcome::Ignored;

use crate::trace::Run;
use crate::trace::Signal::*;

traced!(Pile(t) {
    Traced P {
        stack;
        transition push B on N(1) do { t.say("do"); };
        transition push C on N(2);
        transition pop on U do { t.say("do"); };
        transition clear D on N(3);
        transition Out on V;
        Traced A {
            let ticks: u32 = 0;
            OnUpdate { *ticks += 1; t.say(format_args!("{ticks}@{}", fsm.time_in_state().as_millis())); }
            OnPause { t.say("pause.A"); }
            OnResume { t.say("resume.A"); }
            Traced A1 { OnPause { t.say("pause.A1"); } OnResume { t.say("resume.A1"); } }
        }
        Traced B { transition D on T; }
        Traced C { transition A on T; }
        Traced D { OnEvent(T) { fsm.push(C); } OnUpdate { fsm.pop(); } }
    }
    Traced Out {}
});

#[test]
fn push_pauses_the_top_and_pop_resumes_it() {
    let mut run = Run::<Pile>::started();
    assert_eq!(run.send(N(1)), "pause.A1 pause.A do +B");
    assert_eq!((run.active(), run.stack()), ("P B".into(), "A".into()));
    assert_eq!(run.send(U), "-B do resume.A resume.A1");
    assert_eq!((run.active(), run.stack()), ("P A A1".into(), String::new()));
}

#[test]
fn a_suspended_state_keeps_its_data_and_its_clock_stops() {
    let mut run = Run::<Pile>::started();
    assert_eq!(run.tick(10), "1@10");
    run.send(N(1));
    assert_eq!(run.tick(500), "");
    run.send(U);
    assert_eq!(run.tick(10), "2@20");
}

#[test]
fn a_state_is_on_the_stack_once_and_an_empty_stack_does_not_pop() {
    let mut run = Run::<Pile>::started();
    assert_eq!((run.send(U), run.outcome), (String::new(), Some(Ignored)));
    run.sends([N(1), N(2)]);
    assert_eq!((run.sends([N(1), N(2)]), run.outcome), ("|".into(), Some(Ignored)));
    assert_eq!(run.stack(), "A B");
}

#[test]
fn a_plain_transition_replaces_the_top_or_unwinds_to_its_target() {
    let mut run = Run::<Pile>::started();
    run.send(N(1));
    assert_eq!(run.sends([T, T, T]), "-B +D|+C|-C -D resume.A resume.A1");
}

#[test]
fn a_handler_may_pop() {
    let mut run = Run::<Pile>::started();
    run.sends([N(1), T]);
    assert_eq!(run.tick(1), "-D resume.A resume.A1");
}

#[test]
fn clear_and_leaving_exit_the_whole_stack_top_first() {
    let mut run = Run::<Pile>::started();
    run.sends([N(2), N(1)]);
    assert_eq!(run.clone().send(N(3)), "-B -C -A1 -A +D");
    assert_eq!(run.clone().set(PileState::D), "-B -C -A1 -A -P +P +D");
    assert_eq!(run.send(V), "-B -C -A1 -A -P +Out");
}

#[test]
fn a_suspended_target_with_arguments_enters_again() {
    traced!(M(t) {
        stack;
        State Idle { transition Job(1) on T; }
        State Job(id: u32) { OnEnter { t.say(id); } OnExit { t.say("-Job"); } transition push Break on T; }
        Traced Break { transition Job(2) on T; }
    });
    assert_eq!(Run::<M>::started().sends([T, T, T]), "1|+Break|-Break -Job 2");
}
