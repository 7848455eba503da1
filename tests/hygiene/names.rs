//! Names that could collide with those in generated code.

use fsm_runtime::{StateEnum, state_machine};

use crate::TICK;

/// Declares a machine that reaches most of the generated code, and a test of it, using no name from the scope.
macro_rules! busy_machine {
    () => {
        ::fsm_runtime::state_machine! {
            pub machine Busy(total: &mut ::core::primitive::u32) {
                events { Go(::core::primitive::u32), Named { amount: ::core::primitive::u32 } }
                State A {
                    defer Named;
                    transition choose { B(*n): 1 } on Go(n) chance 100% do { *total += *n; };
                }
                State B(kept: ::core::primitive::u32) {
                    latency 1ms;
                    OnEvent(Named { amount }) { *total += *amount + *kept; }
                    OnEvery(100ms) { *total += 1000; }
                    transition C when *total > 0;
                }
                State C { history; machine Small(); }
            }
            pub machine Small { fuzzy; State X { transition Y by 1.0; } State Y {} }
        }

        #[test]
        fn the_machine_runs() {
            let (mut busy, mut total) = (Busy::seeded(1), 0);
            busy.send(BusyEvent::Named { amount: 10 }, &mut total).unwrap();
            busy.send(BusyEvent::Go(1), &mut total).unwrap();
            busy.process(crate::TICK, &mut total).unwrap();
            busy.process(crate::TICK, &mut total).unwrap();
            ::core::assert_eq!(busy.state(), BusyState::C);
            ::core::assert_eq!(total % 1000, 12);
        }
    };
}

#[no_implicit_prelude]
mod without_a_prelude {
    busy_machine!();
}

#[allow(dead_code, non_camel_case_types, unused_macros)]
mod with_the_prelude_shadowed {
    macro_rules! shadow {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    shadow!(Option Some None Result Ok Err Default Clone Copy Debug Send Sync Sized Iterator From Into Box Vec String);
    shadow!(Drop Fn FnMut FnOnce PartialEq Eq PartialOrd Ord Hash Duration Error Outcome Machine State Event Chart);
    shadow!(Layout Node Route Model Data Cells Stream Rng Observer Fsm);
    shadow!(bool str u8 u16 u32 u64 usize f32 f64);
    mod core {}
    mod std {}
    mod fsm_runtime {}
    macro_rules! unreachable {
        () => {};
    }
    macro_rules! matches {
        () => {};
    }
    busy_machine!();
}

#[allow(dead_code, non_upper_case_globals, non_camel_case_types)]
mod with_constants_named_like_parameters {
    const dt: u8 = 0;
    const event: u8 = 0;
    const state: u8 = 0;
    const other: u8 = 0;
    const f: u8 = 0;
    static seed: u8 = 0;
    struct rng;
    struct observer;
    struct data;
    struct cells;
    struct context;
    struct formatter;
    busy_machine!();
}

#[allow(dead_code)]
mod with_traits_whose_methods_are_named_like_ours {
    trait Greedy: Sized {
        fn clone(self) {}
        fn name(self) {}
        fn fmt(self) {}
        fn index(self) {}
        fn fork(self) {}
        fn run(self) {}
        fn field(self) {}
        fn finish(self) {}
        fn push(self) {}
        fn pad(self) {}
    }
    impl<T> Greedy for T {}
    busy_machine!();
}

#[test]
fn states_may_be_named_like_anything() {
    state_machine! {
        machine Trap(seen: &mut Option<u8>) {
            events { None, Some(u8), Error, Event, State }
            State None { transition Some(*value) on Some(value); }
            State Some(value: u8) { OnEnter { *seen = Some(*value); } transition Ok on None; }
            State Ok { transition Err on Error; }
            State Err { transition Error on Event; }
            State Error { transition State on State; }
            State State { transition Trap; }
            State Trap { let own: Option<u8> = None; transition All; }
            State All { transition CHART; }
            State CHART { State Default { transition TrapState; } State TrapState { transition Self_; } State Self_ {} }
        }
    }
    let (mut trap, mut seen) = (Trap::new(), None);
    for event in [TrapEvent::Some(4), TrapEvent::None, TrapEvent::Error, TrapEvent::Event, TrapEvent::State] {
        trap.send(event, &mut seen).unwrap();
    }
    (0..5).for_each(|_| trap.process(TICK, &mut seen).unwrap());
    assert_eq!((trap.state(), seen), (TrapState::Self_, Some(4)));
    assert_eq!(trap.state().parent(), Some(TrapState::CHART));
    assert_eq!(<TrapState as StateEnum>::ALL.len(), 12);
}

#[test]
fn raw_identifiers_lose_their_prefix_in_text() {
    state_machine! {
        #[allow(non_camel_case_types)]
        machine r#Raw(r#type: &mut u8) {
            events { r#move { r#in: u8 } }
            State r#loop { transition r#match(*r#in) on r#move { r#in }; }
            State r#match(r#ref: u8) { OnEnter { *r#type = *r#ref; } transition name; }
            State name { transition parent; }
            State parent {}
        }
    }
    let (mut raw, mut value) = (Raw::new(), 0);
    raw.send(RawEvent::r#move { r#in: 3 }, &mut value).unwrap();
    assert_eq!((raw.state().to_string(), value), ("match".to_owned(), 3));
    assert_eq!("loop".parse(), Ok(RawState::r#loop));
    assert_eq!(format!("{:?} {}", RawEvent::r#move { r#in: 3 }, RawState::name), "move { in: 3 } name");
    assert_eq!(Raw::CHART.name(), "Raw");
}

#[test]
fn the_context_may_be_named_like_the_methods_parameters() {
    state_machine! {
        machine Clash(dt: u32, event: u32, state: &mut u32, seed: u32, observer: u32, rng: u32, data: u32) {
            events { Go }
            State A {
                OnUpdate { *state += dt + seed + observer + rng + data + fsm.dt().subsec_millis(); }
                OnEvent(Go) { *state += event; }
            }
        }
    }
    let (mut clash, mut sum) = (Clash::new(), 0);
    clash.process(TICK, 1, 2000, &mut sum, 1, 1, 1, 1).unwrap();
    clash.send(ClashEvent::Go, 1, 2000, &mut sum, 1, 1, 1, 1).unwrap();
    clash.set_state(ClashState::A, 1, 2000, &mut sum, 1, 1, 1, 1).unwrap();
    assert_eq!(sum, 2105);
}

#[test]
fn words_of_the_language_are_free_as_variables_and_fields() {
    struct Npc {
        fsm: u32,
        after: u32,
        chance: f32,
    }
    state_machine! {
        machine Wordy(npc: &mut Npc, on: bool, by: u32, stack: u32) {
            State A { transition B chance (npc.chance) if on && npc.after < by do { npc.fsm = stack; }; }
            State B {}
        }
    }
    let mut npc = Npc { fsm: 0, after: 1, chance: 1.0 };
    Wordy::new().process(TICK, &mut npc, true, 2, 9).unwrap();
    assert_eq!(npc.fsm, 9);
}

#[test]
fn inner_names_shadow_outer_ones() {
    state_machine! {
        machine Shadow(log: &mut Vec<u32>, value: u32) {
            events { Go(u32) }
            OnEnter { log.push(value); }
            State Outer {
                let value: u32 = value + 1;
                OnEnter { log.push(*value); }
                State Inner {
                    let value: u32 = *value + 1;
                    OnEnter { log.push(*value); }
                    OnEvent(Go(value)) { log.push(*value); }
                }
            }
        }
    }
    let mut log = Vec::new();
    Shadow::new().send(ShadowEvent::Go(4), &mut log, 1).unwrap();
    assert_eq!(log, [1, 2, 3, 4]);
}
