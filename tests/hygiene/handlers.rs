//! Handler bodies are plain Rust.

use fsm_runtime::{Outcome, state_machine};

use crate::TICK;

#[test]
fn handlers_may_be_empty() {
    state_machine! {
        machine Empty(unused: &mut u8) {
            events { Go(u8) }
            stack;
            OnBefore(_) {}
            State A {
                OnEnter {} OnUpdate {} OnEvery(1s) {} OnExit {} OnPause {} OnResume {} OnEvent(Go(_)) {}
                transition push B do {};
            }
            State B { fuzzy; State C { OnMember {} } }
        }
    }
    assert_eq!(Empty::new().send(EmptyEvent::Go(1), &mut 0), Ok(Outcome::Handled));
}

#[test]
#[should_panic = "not yet implemented: update"]
fn handlers_may_diverge() {
    state_machine! {
        machine Unfinished {
            events { Go, Stop(u8) }
            State A {
                OnUpdate { todo!("update") }
                OnExit { panic!("exit"); }
                OnBefore(Go) { unimplemented!() }
                OnEvent(Go) { todo!() }
                transition B on Stop(_) do { todo!() };
            }
            State B {
                fuzzy;
                OnEnter { loop { std::hint::spin_loop(); } }
                OnEvery(1s) { unreachable!() }
                State C { OnMember { todo!() } transition D by 0.5 do { todo!() }; }
                State D {}
            }
        }
    }
    Unfinished::new().process(TICK).unwrap();
}

#[test]
fn return_ends_only_its_own_block() {
    state_machine! {
        machine Early(log: &mut Vec<u8>, leaves: bool) {
            events { Go }
            OnBefore(Go) { if leaves { return; } log.push(0); }
            OnBefore(Go) { log.push(1); }
            OnEvent(Go) { log.push(0); }
            State A {
                OnEvent(Go) { fsm.set_state(B); if leaves { return; } log.push(0); }
                OnExit { if leaves { return; } log.push(0); }
            }
            State B { transition C on enter do { log.push(2); if leaves { return; } log.push(0); }; }
            State C {
                fuzzy;
                State D {
                    transition E by 0.5 do { log.push(3); if leaves { return; } log.push(0); };
                    transition E by 0.5 do { log.push(4); };
                }
                State E {}
            }
        }
    }
    let (mut early, mut log) = (Early::new(), Vec::new());
    early.send(EarlyEvent::Go, &mut log, true).unwrap();
    early.process(TICK, &mut log, true).unwrap();
    assert_eq!(log, [1, 2, 3, 4]);
}

#[test]
fn requests_are_expressions_that_may_read_fsm() {
    state_machine! {
        machine Nested(seen: &mut u32, choice: u8) {
            events { Waited(u32) }
            State A {
                OnUpdate {
                    let millis = || fsm.dt().subsec_millis();
                    let doubled = millis() * 2;
                    match choice {
                        0 => fsm.set_state(B(doubled + fsm.time_in_state().subsec_millis())),
                        _ => (0..2).for_each(|_| fsm.raise(Waited(fsm.dt().subsec_millis()))),
                    }
                }
                OnEvent(Waited(millis)) { *seen += *millis }
            }
            State B(millis: u32) { OnEnter { *seen += *millis } }
        }
    }
    let mut seen = 0;
    Nested::new().process(TICK, &mut seen, 0).unwrap();
    Nested::new().process(TICK, &mut seen, 1).unwrap();
    assert_eq!(seen, 500);
}

#[test]
fn guards_are_any_expression() {
    #[derive(PartialEq)]
    struct Point {
        x: i32,
    }
    state_machine! {
        machine Picky(target: Option<i32>, seen: &mut i32) {
            State A { transition B(x) if let Some(x) = target && x > 0; }
            State B(x: i32) {
                OnEnter { *seen = *x; }
                transition C if match target { Some(x) => Point { x } == Point { x: 3 }, None => false };
            }
            State C { transition D if [1, 2].iter().map(|x| x * 2).sum::<i32>() > *seen; }
            State D { transition A if { let limit = 9; *seen > limit }; }
        }
    }
    let (mut picky, mut seen) = (Picky::new(), 0);
    (0..4).for_each(|_| picky.process(TICK, Some(3), &mut seen).unwrap());
    assert_eq!((picky.state(), seen), (PickyState::D, 3));
}

#[test]
fn lint_attributes_reach_the_handlers() {
    state_machine! {
        #[allow(unused_variables)]
        machine Whole { State A { OnEnter { let idle = 1; } } }

        machine Part {
            #[allow(unused_variables)]
            State A { State B { OnEnter { let idle = 1; } } transition C; }
            State C { #[allow(unused_mut)] OnEnter { let mut _idle = 1; } }
        }

        #[expect(unused_variables)]
        machine Expected { State A { OnEnter { let idle = 1; } } }
    }
    assert_eq!((Whole::new().start(), Part::new().start(), Expected::new().start()), (Ok(()), Ok(()), Ok(())));
}

#[test]
fn every_expression_may_use_fsm_and_state_data() {
    use fsm_runtime::rand::RngExt;
    state_machine! {
        machine Busy {
            events { Go(f32) }
            State A {
                let odds: f32 = fsm.rng().random_range(1.0..2.0);
                latency (fsm.dt() * *odds as u32);
                transition choose { B(fsm.rng().random()): fsm.rng().random_range(1..3), stay: *odds - 2.0 }
                    on Go(extra) chance (*odds + *extra + fsm.rng().random::<f32>());
                transition stay when fsm.rng().random_bool(0.5) && *odds > 1.0;
            }
            State B(seed: u8) { machine Inner(fsm.rng().random(), seed); }
        }
        machine Inner(noise: u8, seed: &mut u8) { State Only { OnEnter { *seed = noise; } } }
    }
    assert_eq!(Busy::new().send(BusyEvent::Go(0.0)), Ok(Outcome::Transitioned));
}

#[test]
fn a_raise_may_be_compiled_out_and_a_closure_may_reuse_the_name_of_an_exited_local() {
    enum Input {
        Go,
        #[cfg(any())]
        Cheat,
    }
    state_machine! {
        machine Game(sum: &mut u8) {
            events Input;
            State Play {
                let step: u8 = 0;
                OnEnter { #[cfg(any())] fsm.raise(Cheat); }
                transition Over on Go do { let adder = || |step| u8::pow(2, step); *sum += adder()(0); };
            }
            State Over {}
        }
    }
    let mut sum = 0;
    Game::new().send(Input::Go, &mut sum).unwrap();
    assert_eq!(sum, 1);
}
