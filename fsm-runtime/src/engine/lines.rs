//! What generated code calls to test a line and to ask for its transition.

use fsm_model::layout::{Route, flag};

use super::fsm::Args;
use super::{Fsm, Model, Verdict};

/// A number that can weigh an option of `choose` or `best`.
#[diagnostic::on_unimplemented(message = "a weight or score must be a number, not `{Self}`", label = "not a number")]
pub trait Weight {
    /// The number.
    fn weight(self) -> f64;
}

macro_rules! weights {
    ($($number:ty),*) => {$(
        impl Weight for $number {
            #[inline(always)]
            fn weight(self) -> f64 {
                self as f64
            }
        }
    )*};
}

weights!(f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

#[doc(hidden)]
impl<M: Model> Fsm<'_, M> {
    /// Asks for a route to a state with parameters. `fsm` comes last so that the arguments may use it.
    #[inline(always)]
    pub fn __ask_with(args: Args<M>, route: u32, fsm: &mut Self) {
        fsm.request = route;
        fsm.asked_args = Some(args);
    }

    /// See [`Fsm::raise`] and [`Fsm::__ask_with`].
    #[inline(always)]
    pub fn __raise(event: M::Event, fsm: &mut Self) {
        fsm.raise(event);
    }

    /// Says that an `OnEvent` takes the event.
    #[inline(always)]
    pub fn __consume(&mut self) {
        self.verdict = Verdict::Handled;
    }

    /// Says that a `defer` takes the event.
    #[inline(always)]
    pub fn __defer(&mut self) {
        self.verdict = Verdict::Kept;
    }

    /// Whether the route's region would accept it.
    #[inline(always)]
    pub fn __allows(&self, route: u32) -> bool {
        let route = self.route(route);
        if uses!(M, flag::PUSH) && route.has(flag::PUSH) {
            self.may_push(route)
        } else if uses!(M, flag::POP) && route.has(flag::POP) {
            self.stack_to_pop(route).is_some()
        } else if uses!(M, flag::BY_CREDIT) && route.has(flag::BY_CREDIT) {
            self.may_move_credit(route)
        } else {
            true
        }
    }

    /// Whether a route that is asked for would be taken, now or after a wait, and so needs its arguments.
    #[inline(always)]
    pub fn __needs_args(&self, route: u32) -> bool {
        !self.holds(self.route(route))
    }

    /// Whether a roll with this probability succeeds.
    #[inline(always)]
    pub fn __roll(probability: f32, fsm: &mut Self) -> bool {
        fsm.rng().roll(probability)
    }

    /// Draws one of the routes from `first` on, by weight.
    #[inline]
    pub fn __choose<const N: usize>(weights: [f64; N], first: u32, fsm: &mut Self) -> Option<usize> {
        let weights = fsm.without_refused(weights, first);
        fsm.rng().choose(&weights)
    }

    /// Picks the first of the routes from `first` on that has the highest score.
    #[inline]
    pub fn __best<const N: usize>(scores: [f64; N], first: u32, fsm: &mut Self) -> Option<usize> {
        let (mut best, mut highest) = (None, 0.0);
        for (index, score) in fsm.without_refused(scores, first).into_iter().enumerate() {
            if score > highest {
                (best, highest) = (Some(index), score);
            }
        }
        best
    }
}

impl<M: Model> Fsm<'_, M> {
    #[inline(always)]
    fn without_refused<const N: usize>(&self, mut weights: [f64; N], first: u32) -> [f64; N] {
        if uses!(M, flag::REFUSABLE) {
            for (weight, route) in weights.iter_mut().zip(first..) {
                if !self.__allows(route) {
                    *weight = 0.0;
                }
            }
        }
        weights
    }

    /// Whether the route asks for what is already so.
    #[inline(always)]
    pub(super) fn holds(&self, route: &Route) -> bool {
        uses!(M, flag::HOLDS)
            && route.has(flag::HOLDS)
            && self.is_active_now(route.target)
            && !(route.has(flag::CLEAR) && self.view().has_suspended(self.layout().node(route.domain)))
    }
}
