//! Machines that run as a state's children.

use fsm_runtime::state_machine;

use crate::trace::Signal::*;
use crate::trace::{Run, Trace};

traced!(Melee(t) {
    OnEnter { t.say("+Melee"); }
    OnExit { t.say("-Melee"); }
    Traced Punch { OnUpdate { t.say("punch"); } transition Kick on T; OnEvent(N(1)) { fsm.raise(V); } }
    Traced Kick { transition Over on T; }
    Traced Over { final; }
});

traced!(Host(t) {
    Traced Fight {
        machine Melee(t);
        OnUpdate { t.say("fight"); }
        OnEvent(T | V) { t.say("host"); }
        transition Rest on U;
        transition Rest on done;
    }
    Traced Rest { transition Fight on U; }
});

#[test]
fn it_starts_ticks_and_stops_with_its_state() {
    let mut run = Run::<Host>::new();
    assert_eq!([run.start(), run.tick(1)], ["+Fight +Melee +Punch", "fight punch"]);
    assert_eq!(run.machine.sub::<Melee>().map(Melee::state), Some(MeleeState::Punch));
    assert_eq!(run.sends([T, U]), "-Punch +Kick|-Kick -Melee -Fight +Rest");
    assert!(run.machine.sub::<Melee>().is_none());
    assert_eq!(run.send(U), "-Rest +Fight +Melee +Punch");
}

#[test]
fn it_gets_events_first_and_raises_them_to_the_outermost_machine() {
    assert_eq!(Run::<Host>::started().sends([V, N(1), T]), "host|host|-Punch +Kick");
}

#[test]
fn its_state_is_done_when_it_is() {
    assert_eq!(Run::<Host>::started().sends([T, T]), "-Punch +Kick|-Kick +Over -Over -Melee -Fight +Rest");
}

#[test]
fn history_resumes_it() {
    traced!(M(t) { State Fight { history; machine Melee(t); transition Fight on U; } });
    assert_eq!(Run::<M>::started().sends([T, U]), "-Punch +Kick|-Kick -Melee +Melee +Kick");
}

#[test]
fn one_without_events_just_ticks_and_may_be_given_state_data() {
    state_machine! {
        machine Count(t: &mut Trace, count: &mut u32) { State A { OnUpdate { *count += 1; t.say(count); } } }
    }
    traced!(M(t) {
        parallel;
        OnEvent(T) { t.say("host"); }
        State Low { let count: u32 = 0; machine Count(t, count); }
        State High { let count: u32 = 10; machine Count(t, count); }
    });
    let mut run = Run::<M>::started();
    assert_eq!([run.ticks(2, 1), run.send(T)], ["1 11|2 12", "host"]);
}
