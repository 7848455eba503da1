//! The same machine by hand and in other libraries. All but the nested statig are flattened by hand,
//! so each leaf lists every way out, with the exits and entries on that way.

pub use by_hand::{ByHand, EventFirst};
pub use in_rust_fsm::RustFsm;
pub use in_smlang::Smlang;
pub use in_statig_flat::FlatStatig;
pub use in_statig_nested::NestedStatig;
pub use with_boxes::Boxed;

use super::{Event, Log, Reactive};

/// Gives `$then` each leaf, its number, and a name and a target for `Next`, `Swap` and `Jump`.
macro_rules! with_leaves {
    ($then:ident) => {
        $then! {
            A1x 111: next_a1x A1y, swap_a1x A2x, jump_a1x B1x;
            A1y 112: next_a1y A1z, swap_a1y A2x, jump_a1y B1x;
            A1z 113: next_a1z A1x, swap_a1z A2x, jump_a1z B1x;
            A2x 121: next_a2x A2y, swap_a2x A1x, jump_a2x B1x;
            A2y 122: next_a2y A2z, swap_a2y A1x, jump_a2y B1x;
            A2z 123: next_a2z A2x, swap_a2z A1x, jump_a2z B1x;
            B1x 211: next_b1x B1y, swap_b1x B2x, jump_b1x A1x;
            B1y 212: next_b1y B1z, swap_b1y B2x, jump_b1y A1x;
            B1z 213: next_b1z B1x, swap_b1z B2x, jump_b1z A1x;
            B2x 221: next_b2x B2y, swap_b2x B1x, jump_b2x A1x;
            B2y 222: next_b2y B2z, swap_b2y B1x, jump_b2y A1x;
            B2z 223: next_b2z B2x, swap_b2z B1x, jump_b2z A1x;
        }
    };
}

macro_rules! numbers {
    ($($leaf:ident $number:literal: $($action:ident $target:ident),*;)*) => {
        #[allow(non_upper_case_globals)]
        mod number { $(pub const $leaf: u64 = $number;)* }
    };
}

with_leaves!(numbers);

/// The exit and entry actions between two leaves, worked out at compile time.
#[inline(always)]
fn go<const FROM: u64, const TO: u64>(log: &mut Log) {
    log.exit(FROM);
    if const { FROM / 10 != TO / 10 } {
        log.exit(const { FROM / 10 * 10 });
        if const { FROM / 100 != TO / 100 } {
            log.exit(const { FROM / 100 * 100 });
            log.enter(const { TO / 100 * 100 });
        }
        log.enter(const { TO / 10 * 10 });
    }
    log.enter(TO);
}

mod by_hand {
    use super::*;

    macro_rules! by_hand {
        ($($leaf:ident $number:literal: $_1:ident $next:ident, $_2:ident $swap:ident, $_3:ident $jump:ident;)*) => {
            #[derive(Clone, Copy)]
            pub enum ByHand { $($leaf),* }

            impl Reactive for ByHand {
                const NAME: &'static str = "hand-written match";

                fn started() -> Self { Self::A1x }

                #[inline(always)]
                fn react(&mut self, event: Event, log: &mut Log) {
                    match (*self, event) {
                        $((Self::$leaf, Event::Next) => { go::<$number, { number::$next }>(log); *self = Self::$next })*
                        $((Self::$leaf, Event::Swap) => { go::<$number, { number::$swap }>(log); *self = Self::$swap })*
                        $((Self::$leaf, Event::Jump) => { go::<$number, { number::$jump }>(log); *self = Self::$jump })*
                        (_, Event::Poke) => log.poke(),
                    }
                }
            }

            /// Faster than [`ByHand`] if the events can be predicted, and slower if not.
            pub struct EventFirst(ByHand);

            impl Reactive for EventFirst {
                const NAME: &'static str = "hand-written, event first";

                fn started() -> Self { Self(ByHand::A1x) }

                #[inline(always)]
                fn react(&mut self, event: Event, log: &mut Log) {
                    match event {
                        Event::Next => match self.0 { $(ByHand::$leaf => { go::<$number, { number::$next }>(log); self.0 = ByHand::$next })* },
                        Event::Swap => match self.0 { $(ByHand::$leaf => { go::<$number, { number::$swap }>(log); self.0 = ByHand::$swap })* },
                        Event::Jump => match self.0 { $(ByHand::$leaf => { go::<$number, { number::$jump }>(log); self.0 = ByHand::$jump })* },
                        Event::Poke => log.poke(),
                    }
                }
            }
        };
    }

    with_leaves!(by_hand);
}

mod in_statig_nested {
    use statig::blocking::{InitializedStateMachine, IntoStateMachineExt};
    use statig::prelude::*;

    use super::*;

    pub struct Brain;

    macro_rules! states {
        ($($kind:ident $options:tt $name:ident $enter:ident $exit:ident $number:literal $event:ident $target:ident;)*) => {
            #[state_machine(initial = "State::a1x()")]
            impl Brain {
                $(
                    #[$kind $options]
                    #[inline(always)]
                    fn $name(context: &mut Log, event: &Event) -> Outcome<State> {
                        match event {
                            Event::$event => Transition(State::$target()),
                            // The top level takes it, since a common superstate would lengthen every transition.
                            Event::Poke if $number % 100 == 0 => { context.poke(); Handled }
                            _ => Super,
                        }
                    }

                    #[action]
                    #[inline(always)]
                    fn $enter(context: &mut Log) { context.enter($number) }

                    #[action]
                    #[inline(always)]
                    fn $exit(context: &mut Log) { context.exit($number) }
                )*
            }
        };
    }

    states! {
        superstate(entry_action = "in_a", exit_action = "out_a") a in_a out_a 100 Jump b1x;
        superstate(superstate = "a", entry_action = "in_a1", exit_action = "out_a1") a1 in_a1 out_a1 110 Swap a2x;
        state(superstate = "a1", entry_action = "in_a1x", exit_action = "out_a1x") a1x in_a1x out_a1x 111 Next a1y;
        state(superstate = "a1", entry_action = "in_a1y", exit_action = "out_a1y") a1y in_a1y out_a1y 112 Next a1z;
        state(superstate = "a1", entry_action = "in_a1z", exit_action = "out_a1z") a1z in_a1z out_a1z 113 Next a1x;
        superstate(superstate = "a", entry_action = "in_a2", exit_action = "out_a2") a2 in_a2 out_a2 120 Swap a1x;
        state(superstate = "a2", entry_action = "in_a2x", exit_action = "out_a2x") a2x in_a2x out_a2x 121 Next a2y;
        state(superstate = "a2", entry_action = "in_a2y", exit_action = "out_a2y") a2y in_a2y out_a2y 122 Next a2z;
        state(superstate = "a2", entry_action = "in_a2z", exit_action = "out_a2z") a2z in_a2z out_a2z 123 Next a2x;
        superstate(entry_action = "in_b", exit_action = "out_b") b in_b out_b 200 Jump a1x;
        superstate(superstate = "b", entry_action = "in_b1", exit_action = "out_b1") b1 in_b1 out_b1 210 Swap b2x;
        state(superstate = "b1", entry_action = "in_b1x", exit_action = "out_b1x") b1x in_b1x out_b1x 211 Next b1y;
        state(superstate = "b1", entry_action = "in_b1y", exit_action = "out_b1y") b1y in_b1y out_b1y 212 Next b1z;
        state(superstate = "b1", entry_action = "in_b1z", exit_action = "out_b1z") b1z in_b1z out_b1z 213 Next b1x;
        superstate(superstate = "b", entry_action = "in_b2", exit_action = "out_b2") b2 in_b2 out_b2 220 Swap b1x;
        state(superstate = "b2", entry_action = "in_b2x", exit_action = "out_b2x") b2x in_b2x out_b2x 221 Next b2y;
        state(superstate = "b2", entry_action = "in_b2y", exit_action = "out_b2y") b2y in_b2y out_b2y 222 Next b2z;
        state(superstate = "b2", entry_action = "in_b2z", exit_action = "out_b2z") b2z in_b2z out_b2z 223 Next b2x;
    }

    pub struct NestedStatig(InitializedStateMachine<Brain>);

    impl Reactive for NestedStatig {
        const NAME: &'static str = "statig, nested";

        fn started() -> Self {
            Self(Brain.uninitialized_state_machine().init_with_context(&mut Log::default()))
        }

        #[inline(always)]
        fn react(&mut self, event: Event, log: &mut Log) {
            self.0.handle_with_context(&event, log);
        }
    }
}

// The handlers bear the names of the leaves.
#[expect(non_snake_case)]
mod in_statig_flat {
    use statig::blocking::{InitializedStateMachine, IntoStateMachineExt};
    use statig::prelude::*;

    use super::*;

    pub struct Brain;

    macro_rules! in_statig {
        ($($leaf:ident $number:literal: $_1:ident $next:ident, $_2:ident $swap:ident, $_3:ident $jump:ident;)*) => {
            #[state_machine(initial = "State::A1x {}")]
            impl Brain {$(
                #[state]
                fn $leaf(context: &mut Log, event: &Event) -> Outcome<State> {
                    match event {
                        Event::Next => { go::<$number, { number::$next }>(context); Transition(State::$next {}) }
                        Event::Swap => { go::<$number, { number::$swap }>(context); Transition(State::$swap {}) }
                        Event::Jump => { go::<$number, { number::$jump }>(context); Transition(State::$jump {}) }
                        Event::Poke => { context.poke(); Handled }
                    }
                }
            )*}
        };
    }

    with_leaves!(in_statig);

    pub struct FlatStatig(InitializedStateMachine<Brain>);

    impl Reactive for FlatStatig {
        const NAME: &'static str = "statig, flat";

        fn started() -> Self {
            Self(Brain.uninitialized_state_machine().init_with_context(&mut Log::default()))
        }

        #[inline(always)]
        fn react(&mut self, event: Event, log: &mut Log) {
            self.0.handle_with_context(&event, log);
        }
    }
}

mod in_smlang {
    use super::*;

    macro_rules! in_smlang {
        ($($leaf:ident $number:literal: $on_next:ident $next:ident, $on_swap:ident $swap:ident, $on_jump:ident $jump:ident;)*) => {
            smlang::statemachine! {
                temporary_context: &mut Log,
                transitions: {
                    *A1x + Poke / poke,
                    _ + Poke / poke,
                    $($leaf + Next / $on_next = $next, $leaf + Swap / $on_swap = $swap, $leaf + Jump / $on_jump = $jump,)*
                }
            }

            impl StateMachineContext for () {
                fn poke(&mut self, log: &mut Log) -> Result<(), ()> { log.poke(); Ok(()) }
                $(
                    fn $on_next(&mut self, log: &mut Log) -> Result<(), ()> { go::<$number, { number::$next }>(log); Ok(()) }
                    fn $on_swap(&mut self, log: &mut Log) -> Result<(), ()> { go::<$number, { number::$swap }>(log); Ok(()) }
                    fn $on_jump(&mut self, log: &mut Log) -> Result<(), ()> { go::<$number, { number::$jump }>(log); Ok(()) }
                )*
            }
        };
    }

    with_leaves!(in_smlang);

    pub struct Smlang(StateMachine<()>);

    impl Reactive for Smlang {
        const NAME: &'static str = "smlang";

        fn started() -> Self {
            Self(StateMachine::new(()))
        }

        #[inline(always)]
        fn react(&mut self, event: Event, log: &mut Log) {
            let event = match event {
                Event::Next => Events::Next,
                Event::Swap => Events::Swap,
                Event::Jump => Events::Jump,
                Event::Poke => Events::Poke,
            };
            _ = self.0.process_event(log, event);
        }
    }
}

mod in_rust_fsm {
    use rust_fsm::{StateMachine, StateMachineImpl};

    use super::*;

    pub struct Table;

    // It has no actions, so an output names the transition and the caller matches on that.
    // A function pointer as the output is slower, since it is not inlined.
    macro_rules! in_rust_fsm {
        ($($leaf:ident $number:literal: $_1:ident $next:ident, $_2:ident $swap:ident, $_3:ident $jump:ident;)*) => {
            impl StateMachineImpl for Table {
                type Input = Event;
                type State = ByHand;
                type Output = (ByHand, Event);
                const INITIAL_STATE: ByHand = ByHand::A1x;

                fn transition(state: &ByHand, event: &Event) -> Option<ByHand> {
                    Some(match (state, event) {
                        $((ByHand::$leaf, Event::Next) => ByHand::$next,)*
                        $((ByHand::$leaf, Event::Swap) => ByHand::$swap,)*
                        $((ByHand::$leaf, Event::Jump) => ByHand::$jump,)*
                        (_, Event::Poke) => *state,
                    })
                }

                fn output(state: &ByHand, event: &Event) -> Option<(ByHand, Event)> {
                    Some((*state, *event))
                }
            }
        };
    }

    with_leaves!(in_rust_fsm);

    pub struct RustFsm(StateMachine<Table>);

    impl Reactive for RustFsm {
        const NAME: &'static str = "rust-fsm";

        fn started() -> Self {
            Self(StateMachine::new())
        }

        #[inline(always)]
        fn react(&mut self, event: Event, log: &mut Log) {
            if let Ok(Some((mut left, event))) = self.0.consume(&event) {
                left.react(event, log);
            }
        }
    }
}

mod with_boxes {
    use super::*;

    trait State {
        fn react(&self, event: Event, log: &mut Log) -> Option<Box<dyn State>>;
    }

    macro_rules! with_boxes {
        ($($leaf:ident $number:literal: $_1:ident $next:ident, $_2:ident $swap:ident, $_3:ident $jump:ident;)*) => {$(
            struct $leaf;

            impl State for $leaf {
                fn react(&self, event: Event, log: &mut Log) -> Option<Box<dyn State>> {
                    match event {
                        Event::Next => { go::<$number, { number::$next }>(log); Some(Box::new($next)) }
                        Event::Swap => { go::<$number, { number::$swap }>(log); Some(Box::new($swap)) }
                        Event::Jump => { go::<$number, { number::$jump }>(log); Some(Box::new($jump)) }
                        Event::Poke => { log.poke(); None }
                    }
                }
            }
        )*};
    }

    with_leaves!(with_boxes);

    pub struct Boxed(Box<dyn State>);

    impl Reactive for Boxed {
        const NAME: &'static str = "Box<dyn State>";

        fn started() -> Self {
            Self(Box::new(A1x))
        }

        #[inline(always)]
        fn react(&mut self, event: Event, log: &mut Log) {
            if let Some(next) = self.0.react(event, log) {
                self.0 = next;
            }
        }
    }
}
