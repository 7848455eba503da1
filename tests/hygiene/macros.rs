//! Machines that `macro_rules!` puts together, with parts from either side.

use std::time::Duration;

use fsm_runtime::state_machine;

use crate::TICK;

#[test]
fn everything_from_the_macro() {
    macro_rules! whole {
        () => {
            state_machine! {
                machine Whole(count: &mut u32) {
                    State A { let step: u32 = 2; OnUpdate { *count += *step; fsm.set_state(B); } }
                    State B {}
                }
            }
        };
    }
    whole!();
    let (mut machine, mut count) = (Whole::new(), 0);
    machine.process(TICK, &mut count).unwrap();
    assert_eq!((machine.state(), count), (WholeState::B, 2));
}

#[test]
fn names_and_bodies_from_the_caller() {
    macro_rules! toggle {
        ($(#[$attr:meta])* $vis:vis $name:ident($context:ident: $ty:ty), $from:ident, $to:ident, $update:block, $guard:expr) => {
            state_machine! {
                $(#[$attr])*
                $vis machine $name($context: $ty) {
                    State $from { OnUpdate $update transition $to if $guard; }
                    State $to { OnUpdate { if fsm.is_in($to) { fsm.set_state($from); } } }
                }
            }
        };
    }
    toggle!(
        /// A switch.
        #[derive(PartialEq)]
        pub Switch(waited: &mut Duration), Off, On, { *waited += fsm.dt(); }, fsm.time_in_state() > TICK
    );
    let (mut switch, mut waited) = (Switch::new(), Duration::ZERO);
    let states = [(); 3].map(|()| switch.process(TICK, &mut waited).map(|()| switch.state()).unwrap());
    assert_eq!(states, [SwitchState::Off, SwitchState::On, SwitchState::Off]);
    assert_eq!(waited, TICK * 2);
    assert!(switch != Switch::new());
}

#[test]
fn states_from_both_sides() {
    macro_rules! mortal {
        ($name:ident($log:ident) { $($states:tt)* }) => {
            state_machine! {
                machine $name($log: &mut Vec<u32>) {
                    events { Die(u32), Go }
                    transition Dead(*cause) on Die(cause);
                    $($states)*
                    State Dead(cause: u32) { OnEnter { $log.push(*cause); } }
                }
            }
        };
    }
    mortal!(Rat(log) {
        State Alive { OnEvent(Go) { log.push(1); fsm.raise(Die(2)); } }
    });
    let mut log = Vec::new();
    Rat::new().send(RatEvent::Go, &mut log).unwrap();
    assert_eq!(log, [1, 2]);
}

#[test]
fn every_kind_of_fragment() {
    enum Signal {
        Go(u32),
    }
    macro_rules! parts {
        ($events:path, $pattern:pat, $time:literal, $wait:expr, $odds:expr, $percent:literal, $max:literal,
         $statement:stmt, $value:expr, $sub:ty, $life:lifetime, $sum:ident) => {
            state_machine! {
                #[fsm(max_transitions = $max)]
                machine Parts<$life>($sum: &$life mut u32) {
                    events $events;
                    State A { transition B on $pattern chance $odds do { $statement }; }
                    State B { transition C($value) after $time chance $percent%; }
                    State C(value: u32) { OnEnter { *$sum += *value * $value; } transition D after $wait; }
                    State D { machine $sub(); }
                }
            }
        };
    }
    state_machine! { machine Leaf { State Only {} } }
    parts!(Signal, Go(amount), 100ms, TICK + TICK, 0.5 + 0.5, 100, 5, *sum += *amount, 1 + 2, Leaf, 'a, sum);
    let (mut machine, mut sum) = (Parts::new(), 0);
    machine.send(Signal::Go(100), &mut sum).unwrap();
    (0..3).for_each(|_| machine.process(TICK, &mut sum).unwrap());
    assert_eq!((machine.state(), sum), (PartsState::D, 109));
}

#[test]
fn a_macros_own_names_do_not_capture_the_callers() {
    macro_rules! counted {
        ($context:ident, $body:block) => {
            state_machine! {
                machine Counted($context: &mut u32, own: &mut u32) {
                    let count: u32 = 1;
                    OnEnter { *own += *count; }
                    State A { OnEnter $body }
                }
            }
        };
    }
    counted!(count, { *count += 10 });
    let (mut callers, mut macros) = (0, 0);
    Counted::new().start(&mut callers, &mut macros).unwrap();
    assert_eq!((callers, macros), (10, 1));
}

#[test]
fn repetition_writes_states() {
    macro_rules! ring {
        ($($from:ident -> $to:ident),*) => {
            state_machine! { machine Ring { $(State $from { transition $to; })* } }
        };
    }
    ring!(Red -> Green, Green -> Amber, Amber -> Red);
    let mut ring = Ring::new();
    let names = [(); 3].map(|()| ring.process(TICK).map(|()| ring.state().name()).unwrap());
    assert_eq!(names, ["Green", "Amber", "Red"]);
}

#[test]
fn macros_in_a_handler_may_use_fsm() {
    macro_rules! twice {
        ($action:expr) => {
            $action;
            $action;
        };
    }
    state_machine! {
        machine Talker(log: &mut Vec<String>) {
            State A {
                OnUpdate {
                    twice!(log.push(format!("{:?} {}", fsm.dt(), fsm.is_in(A))));
                    twice!(fsm.set_state(B));
                }
            }
            State B {}
        }
    }
    let (mut talker, mut log) = (Talker::new(), Vec::new());
    talker.process(TICK, &mut log).unwrap();
    assert_eq!((talker.state(), log), (TalkerState::B, vec!["100ms true".to_owned(); 2]));
}
