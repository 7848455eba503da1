//! Where a machine may be written.

use fsm_runtime::state_machine;

use crate::TICK;

#[test]
fn inside_a_function_it_sees_the_functions_items() {
    struct Counter(u32);
    const STEP: u32 = 3;
    fn double(value: u32) -> u32 {
        value * 2
    }
    enum Signal {
        Go,
    }
    state_machine! {
        machine Local(counter: &mut Counter) {
            events Signal;
            State A { transition B(Counter(STEP)) on Go; }
            State B(kept: Counter) { OnEnter { counter.0 = double(kept.0); } }
        }
    }
    let mut counter = Counter(0);
    Local::new().send(Signal::Go, &mut counter).unwrap();
    assert_eq!(counter.0, 6);
}

#[test]
fn inside_a_generic_method_and_a_closure() {
    struct Owner<T>(T);
    impl<T> Owner<T> {
        fn run(&self) -> &'static str {
            let run = || {
                state_machine! { machine Inner { State A {} } }
                Inner::new().state().name()
            };
            run()
        }
    }
    assert_eq!(Owner(1).run(), "A");
}

#[test]
fn two_machines_may_have_the_same_state_names() {
    state_machine! {
        machine Door { State Off { transition On; } State On { let x: u8 = 0; } }
        machine Lamp { State On { transition Off; } State Off { let x: u8 = 0; } }
    }
    state_machine! { machine Fan { State On {} } }
    let (mut door, mut lamp) = (Door::new(), Lamp::new());
    door.process(TICK).unwrap();
    lamp.process(TICK).unwrap();
    assert_eq!((door.state(), lamp.state(), Fan::new().state()), (DoorState::On, LampState::Off, FanState::On));
}

mod engine {
    pub use fsm_runtime as machines;
}

#[test]
fn the_runtime_may_be_named_by_a_path() {
    state_machine! {
        #[fsm(crate = crate::places::engine::machines)]
        machine Absolute { State A { transition B after 100ms; } State B {} }

        #[fsm(crate = engine::machines)]
        machine Relative { State A {} }

        #[fsm(crate = ::fsm_runtime)]
        machine Global { State A {} }
    }
    let mut machine = Absolute::new();
    machine.process(TICK).unwrap();
    assert_eq!(machine.state(), AbsoluteState::B);
    assert_eq!((Relative::new().state(), Global::new().state()), (RelativeState::A, GlobalState::A));
}

#[test]
fn cfg_chooses_between_whole_machines() {
    state_machine! {
        #[cfg(any())]
        machine Twin(missing: &NoSuchType) { events { Go(NoSuchType) } State Absent { transition stay on Go; } }

        #[cfg(test)]
        machine Twin { events { Go } State Present { transition stay on Go; } }
    }
    assert_eq!(TwinState::ALL, [TwinState::Present]);
}

#[test]
fn cfg_may_choose_the_sub_machine_that_uses_chance() {
    state_machine! {
        machine Table { State Play { machine Coin(); } }

        #[cfg(any())]
        machine Coin { State Heads {} }

        #[cfg(test)]
        machine Coin { State Heads { transition Tails chance 100%; } State Tails {} }
    }
    let mut table = Table::new();
    table.process(TICK).unwrap();
    assert_eq!(table.sub::<Coin>().map(Coin::state), Some(CoinState::Tails));
}

mod outer {
    const STEP: u32 = 5;

    pub mod inner {
        const STEP: u32 = 7;

        fsm_runtime::state_machine! {
            pub(in crate::places) machine Far(sum: &mut u32) {
                State A { OnEnter { *sum = self::STEP * 10 + super::STEP; } }
            }
        }
    }
}

#[test]
fn paths_and_visibility_are_those_of_the_module() {
    let mut sum = 0;
    outer::inner::Far::new().start(&mut sum).unwrap();
    assert_eq!(sum, 75);
}

#[test]
fn a_handler_may_declare_a_machine_of_its_own() {
    state_machine! {
        machine Outer(name: &mut &'static str) {
            State A {
                OnEnter {
                    state_machine! { machine Inner { State B { transition C; } State C {} } }
                    let mut inner = Inner::new();
                    inner.process(fsm.dt()).unwrap();
                    *name = inner.state().name();
                }
            }
        }
    }
    let mut name = "";
    Outer::new().start(&mut name).unwrap();
    assert_eq!(name, "C");
}

#[test]
fn a_sub_machine_may_be_named_by_a_path_or_an_alias() {
    type Alias = outer::inner::Far;
    state_machine! {
        machine Host(sum: &mut u32) {
            State A { machine outer::inner::Far(sum); transition B; }
            State B { machine Alias(&mut 0); }
        }
    }
    let (mut host, mut sum) = (Host::new(), 0);
    host.process(TICK, &mut sum).unwrap();
    assert_eq!((host.sub::<Alias>().is_some(), sum), (true, 75));
}
