//! The same guard by hand and in other libraries. All are flattened by hand: each leaf lists every way out,
//! with the exit and the entry on that way.

pub use by_hand::ByHand;
pub use in_rust_fsm::RustFsm;
pub use in_smlang::Smlang;
pub use in_statig::Statig;
pub use with_boxes::Boxed;

use crate::guard::{Deed, Npc, Polled};

mod by_hand {
    use super::*;

    #[derive(Clone, Copy, Default)]
    pub enum ByHand {
        #[default]
        Idle,
        Chase,
        Punch,
        Kick,
        Rest,
    }

    impl ByHand {
        #[inline(always)]
        fn chase(&mut self, npc: &mut Npc) {
            *self = Self::Chase;
            npc.act(Deed::Aim);
        }

        #[inline(always)]
        fn rest(&mut self, npc: &mut Npc) {
            *self = Self::Rest;
            npc.act(Deed::Hide);
        }

        #[inline(always)]
        fn attack(&mut self, npc: &mut Npc) {
            if npc.health <= 25.0 {
                self.rest(npc);
            } else if npc.enemy_dist > 30.0 {
                self.chase(npc);
            }
        }
    }

    impl Polled for ByHand {
        const NAME: &'static str = "hand-written match";

        #[inline(always)]
        fn tick(&mut self, npc: &mut Npc) {
            match self {
                Self::Idle if npc.enemy_dist <= 100.0 => self.chase(npc),
                Self::Idle => {}
                Self::Chase => {
                    npc.act(Deed::Run);
                    if npc.health <= 25.0 {
                        npc.act(Deed::Forget);
                        self.rest(npc);
                    } else if npc.enemy_dist <= 30.0 {
                        npc.act(Deed::Forget);
                        *self = Self::Punch;
                    } else if npc.enemy_dist > 100.0 {
                        npc.act(Deed::Forget);
                        *self = Self::Idle;
                    }
                }
                Self::Punch => {
                    npc.act(Deed::Punch);
                    if npc.enemy_dist > 15.0 {
                        *self = Self::Kick;
                    }
                    self.attack(npc);
                }
                Self::Kick => {
                    npc.act(Deed::Kick);
                    if npc.enemy_dist <= 15.0 {
                        *self = Self::Punch;
                    }
                    self.attack(npc);
                }
                Self::Rest => {
                    npc.act(Deed::Heal);
                    if npc.health >= 100.0 {
                        *self = Self::Idle;
                    }
                }
            }
        }
    }
}

mod in_statig {
    use statig::blocking::{InitializedStateMachine, IntoStateMachineExt};
    use statig::prelude::*;

    use super::*;

    pub struct Brain;

    // Entry and exit actions would be slower, since statig matches on the state again for each.
    #[state_machine(initial = "State::idle()")]
    impl Brain {
        #[state]
        fn idle(context: &mut Npc) -> Outcome<State> {
            if context.enemy_dist <= 100.0 { go(State::chase(), &[Deed::Aim], context) } else { Handled }
        }

        #[state]
        fn chase(context: &mut Npc) -> Outcome<State> {
            context.act(Deed::Run);
            match context.enemy_dist {
                _ if context.health <= 25.0 => go(State::rest(), &[Deed::Forget, Deed::Hide], context),
                dist if dist <= 30.0 => go(State::punch(), &[Deed::Forget], context),
                dist if dist > 100.0 => go(State::idle(), &[Deed::Forget], context),
                _ => Handled,
            }
        }

        #[state]
        fn punch(context: &mut Npc) -> Outcome<State> {
            context.act(Deed::Punch);
            attack(if context.enemy_dist > 15.0 { Transition(State::kick()) } else { Handled }, context)
        }

        #[state]
        fn kick(context: &mut Npc) -> Outcome<State> {
            context.act(Deed::Kick);
            attack(if context.enemy_dist <= 15.0 { Transition(State::punch()) } else { Handled }, context)
        }

        #[state]
        fn rest(context: &mut Npc) -> Outcome<State> {
            context.act(Deed::Heal);
            if context.health >= 100.0 { Transition(State::idle()) } else { Handled }
        }
    }

    #[inline(always)]
    fn go(state: State, deeds: &[Deed], npc: &mut Npc) -> Outcome<State> {
        npc.act_all(deeds);
        Transition(state)
    }

    /// Attack's lines are a function, since a leaf that moves would not reach its superstate.
    #[inline(always)]
    fn attack(otherwise: Outcome<State>, npc: &mut Npc) -> Outcome<State> {
        if npc.health <= 25.0 {
            go(State::rest(), &[Deed::Hide], npc)
        } else if npc.enemy_dist > 30.0 {
            go(State::chase(), &[Deed::Aim], npc)
        } else {
            otherwise
        }
    }

    pub struct Statig(InitializedStateMachine<Brain>);

    impl Default for Statig {
        fn default() -> Self {
            Self(Brain.uninitialized_state_machine().init_with_context(&mut Npc::default()))
        }
    }

    impl Polled for Statig {
        const NAME: &'static str = "statig";

        #[inline(always)]
        fn tick(&mut self, npc: &mut Npc) {
            self.0.handle_with_context(&(), npc);
        }
    }
}

mod in_smlang {
    use super::*;

    smlang::statemachine! {
        temporary_context: &mut Npc,
        transitions: {
            *Idle + Tick [in_sight] / aim = Chase,
            Chase + Tick [hurt] / give_up = Rest,
            Chase + Tick [in_reach] / forget = Punch,
            Chase + Tick [!in_sight] / forget = Idle,
            Punch | Kick + Tick [hurt] / hide = Rest,
            Punch | Kick + Tick [!in_reach] / aim = Chase,
            Punch + Tick [!close] = Kick,
            Kick + Tick [close] = Punch,
            Rest + Tick [healed] = Idle,
        }
    }

    macro_rules! context {
        ($npc:ident; $($guard:ident = $test:expr),*; $($action:ident = [$($deed:ident),*]),*) => {
            impl StateMachineContext for () {
                $(#[inline(always)] fn $guard(&self, $npc: &mut Npc) -> Result<bool, ()> { Ok($test) })*
                $(#[inline(always)] fn $action(&mut self, $npc: &mut Npc) -> Result<(), ()> { $($npc.act(Deed::$deed);)* Ok(()) })*
            }
        };
    }

    context! {
        npc;
        in_sight = npc.enemy_dist <= 100.0, in_reach = npc.enemy_dist <= 30.0, close = npc.enemy_dist <= 15.0,
        hurt = npc.health <= 25.0, healed = npc.health >= 100.0;
        aim = [Aim], forget = [Forget], hide = [Hide], give_up = [Forget, Hide]
    }

    pub struct Smlang(StateMachine<()>);

    impl Default for Smlang {
        fn default() -> Self {
            Self(StateMachine::new(()))
        }
    }

    impl Polled for Smlang {
        const NAME: &'static str = "smlang";

        #[inline(always)]
        fn tick(&mut self, npc: &mut Npc) {
            match self.0.state() {
                States::Idle => {}
                States::Chase => npc.act(Deed::Run),
                States::Punch => npc.act(Deed::Punch),
                States::Kick => npc.act(Deed::Kick),
                States::Rest => npc.act(Deed::Heal),
            }
            // An error only says that no guard held.
            _ = self.0.process_event(npc, Events::Tick);
        }
    }
}

mod in_rust_fsm {
    use super::*;

    rust_fsm::state_machine! {
        brain(Idle)

        Idle(Sighted) => Chase [Aim],
        Chase => { Hurt => Rest [GiveUp], Reached => Punch [Forget], Lost => Idle [Forget] },
        Punch => { Hurt => Rest [Hide], Lost => Chase [Aim], Swap => Kick },
        Kick => { Hurt => Rest [Hide], Lost => Chase [Aim], Swap => Punch },
        Rest(Healed) => Idle,
    }

    #[derive(Default)]
    pub struct RustFsm(brain::StateMachine);

    /// It has no guards or handlers, so the caller does the state's work and picks the input.
    #[inline(always)]
    fn sense(state: &brain::State, npc: &mut Npc) -> Option<brain::Input> {
        use brain::{Input, State};
        let (dist, is_hurt) = (npc.enemy_dist, npc.health <= 25.0);
        let attack = |swaps: bool| match () {
            () if is_hurt => Some(Input::Hurt),
            () if dist > 30.0 => Some(Input::Lost),
            () => swaps.then_some(Input::Swap),
        };
        match state {
            State::Idle => (dist <= 100.0).then_some(Input::Sighted),
            State::Chase => {
                npc.act(Deed::Run);
                match () {
                    () if is_hurt => Some(Input::Hurt),
                    () if dist <= 30.0 => Some(Input::Reached),
                    () => (dist > 100.0).then_some(Input::Lost),
                }
            }
            State::Punch => {
                npc.act(Deed::Punch);
                attack(dist > 15.0)
            }
            State::Kick => {
                npc.act(Deed::Kick);
                attack(dist <= 15.0)
            }
            State::Rest => {
                npc.act(Deed::Heal);
                (npc.health >= 100.0).then_some(Input::Healed)
            }
        }
    }

    impl Polled for RustFsm {
        const NAME: &'static str = "rust-fsm";

        #[inline(always)]
        fn tick(&mut self, npc: &mut Npc) {
            let Some(input) = sense(self.0.state(), npc) else { return };
            match self.0.consume(&input) {
                Ok(Some(brain::Output::Aim)) => npc.act(Deed::Aim),
                Ok(Some(brain::Output::Forget)) => npc.act(Deed::Forget),
                Ok(Some(brain::Output::Hide)) => npc.act(Deed::Hide),
                Ok(Some(brain::Output::GiveUp)) => {
                    npc.act(Deed::Forget);
                    npc.act(Deed::Hide);
                }
                Ok(None) | Err(_) => {}
            }
        }
    }
}

mod with_boxes {
    use super::*;

    /// The states have no size, so their boxes do not allocate.
    type Next = Option<Box<dyn State>>;

    trait State: Send {
        fn update(&self, npc: &mut Npc) -> Next;
    }

    struct Idle;
    struct Chase;
    struct Attack<const KICKS: bool>;
    struct Rest;

    /// The deeds are those of the exit and the entry, which saves two virtual calls.
    fn go(state: impl State + 'static, deeds: &[Deed], npc: &mut Npc) -> Next {
        npc.act_all(deeds);
        Some(Box::new(state))
    }

    impl State for Idle {
        fn update(&self, npc: &mut Npc) -> Next {
            if npc.enemy_dist <= 100.0 { go(Chase, &[Deed::Aim], npc) } else { None }
        }
    }

    impl State for Chase {
        fn update(&self, npc: &mut Npc) -> Next {
            npc.act(Deed::Run);
            match npc.enemy_dist {
                _ if npc.health <= 25.0 => go(Rest, &[Deed::Forget, Deed::Hide], npc),
                dist if dist <= 30.0 => go(Attack::<false>, &[Deed::Forget], npc),
                dist if dist > 100.0 => go(Idle, &[Deed::Forget], npc),
                _ => None,
            }
        }
    }

    impl<const KICKS: bool> State for Attack<KICKS> {
        fn update(&self, npc: &mut Npc) -> Next {
            npc.act(if KICKS { Deed::Kick } else { Deed::Punch });
            match npc.enemy_dist {
                _ if npc.health <= 25.0 => go(Rest, &[Deed::Hide], npc),
                dist if dist > 30.0 => go(Chase, &[Deed::Aim], npc),
                dist if KICKS && dist <= 15.0 => go(Attack::<false>, &[], npc),
                dist if !KICKS && dist > 15.0 => go(Attack::<true>, &[], npc),
                _ => None,
            }
        }
    }

    impl State for Rest {
        fn update(&self, npc: &mut Npc) -> Next {
            npc.act(Deed::Heal);
            if npc.health >= 100.0 { go(Idle, &[], npc) } else { None }
        }
    }

    pub struct Boxed(Box<dyn State>);

    impl Default for Boxed {
        fn default() -> Self {
            Self(Box::new(Idle))
        }
    }

    impl Polled for Boxed {
        const NAME: &'static str = "Box<dyn State>";

        #[inline(always)]
        fn tick(&mut self, npc: &mut Npc) {
            if let Some(next) = self.0.update(npc) {
                self.0 = next;
            }
        }
    }
}
