//! Fuzzy regions: membership flows among the children, and a draw picks the active one.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, TimerKind, flag};
use rand::RngExt;

use crate::engine::entry::Mode;
use crate::engine::{Flow, Fsm, Handlers, Memory, Model, Packed, Place, Run, Watch, time};

/// Less membership than this is not left behind by a move, and is the most that the sum may drift.
const DUST: f32 = 1e-6;

impl<'a, M: Model> Fsm<'a, M> {
    /// Moves a share of the route's source's membership to its target. True if the factor is above zero.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __move(factor: f32, route: u32, fsm: &mut Self) -> bool {
        if factor > 0.0 {
            let route = fsm.route(route);
            let (from, to) = (fsm.layout().node(route.source), fsm.layout().node(route.target));
            let held = fsm.share(from);
            let part = held * factor;
            let moved = if held - part < DUST { held } else { part };
            if moved >= f32::MIN_POSITIVE {
                fsm.set_share(from, held - moved);
                fsm.set_share(to, fsm.share(to) + moved);
            }
        }
        factor > 0.0
    }

    /// A child's degree within its own region.
    #[inline(always)]
    fn share(&self, child: &Node) -> f32 {
        self.cells.degrees()[child.share as usize].0
    }

    #[inline(always)]
    fn set_share(&mut self, child: &Node, share: f32) {
        self.cells.degrees_mut()[child.share as usize] = Packed(share);
    }

    fn concentrate(&mut self, owner: &Node, holder: Id) {
        for child in self.layout().children(owner) {
            self.set_share(child, f32::from(child.id == holder));
        }
    }

    /// Starts afresh the degrees of a region and of those directly inside it, but for what `history` keeps.
    fn reset_degrees(&mut self, owner: &Node) {
        let children = self.layout().children(owner);
        if !(owner.has(flag::HISTORY) && children.clone().any(|child| self.share(child) > 0.0)) {
            self.concentrate(owner, owner.initial);
            children.filter(|child| child.has(flag::FUZZY)).for_each(|child| self.reset_degrees(child));
        }
    }

    /// Undoes the rounding that many moves add up.
    #[inline(always)]
    fn normalise(&mut self, owner: &Node) {
        let children = self.layout().children(owner);
        let sum = children.clone().map(|child| f64::from(self.share(child))).sum::<f64>();
        if (sum - 1.0).abs() > f64::from(DUST) {
            for child in children {
                let share = (f64::from(self.share(child)) / sum) as f32;
                self.set_share(child, if share < f32::MIN_POSITIVE { 0.0 } else { share });
            }
        }
    }

    /// Draws a child, weighted by degree.
    #[inline(always)]
    fn draw(&mut self, owner: &Node) -> &'a Node {
        let mut left = self.rng().random::<f32>();
        let mut drawn = owner.initial;
        for child in self.layout().children(owner) {
            let share = self.share(child);
            drawn = core::hint::select_unpredictable((left >= 0.0) & (share > 0.0), child.id, drawn);
            left -= share;
        }
        self.layout().node(drawn)
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// The child that a region with no target and nothing to restore starts in.
    pub(in crate::engine) fn first_member(&mut self, owner: &'a Node, mode: Mode) -> (&'a Node, Mode) {
        if owner.has(flag::IN_FUZZY) {
            return (self.fsm.draw(owner), if mode == Mode::Drawn { mode } else { Mode::Fresh });
        }
        self.fsm.reset_degrees(owner);
        self.report_degrees(owner);
        (self.fsm.layout().node(owner.initial), Mode::Fresh)
    }

    pub(in crate::engine) fn give_whole_membership(&mut self, owner: &Node, child: &Node, is_owner_new: bool) {
        if is_owner_new && !owner.has(flag::IN_FUZZY) {
            self.fsm.reset_degrees(owner);
        }
        self.fsm.concentrate(owner, child.id);
        self.report_degrees(owner);
    }

    /// Runs the steps that are due in an outermost fuzzy region. `leaf` was its track's leaf as the tick began.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::engine) fn tick_fuzzy<P: Place<M>>(&mut self, state: Id, leaf: Id) -> Flow {
        let owner = node!(self, P, state);
        let now = self.fsm.cursor(owner) - 1;
        if now != leaf && !self.fsm.layout().child_toward(owner.id, leaf).contains(now) {
            return Flow::ON;
        }
        let Some(timer) = self.fsm.timers(owner).iter().take(2).find(|timer| timer.kind == TimerKind::FuzzyStep) else {
            return self.step_and_draw::<P>(owner.id, self.fsm.dt);
        };
        let mut flow = Flow::ON;
        for _ in 0..self.fsm.periods_due(timer) {
            self.fsm.spend_period(timer);
            let period = self.fsm.length(timer);
            flow = self.step_and_draw::<P>(owner.id, if period == 0 { self.fsm.dt } else { time::duration(period) });
            if !flow.keeps(owner) {
                break;
            }
        }
        flow
    }

    #[inline(never)]
    fn step_and_draw<P: Place<M>>(&mut self, state: Id, period: core::time::Duration) -> Flow {
        let owner = node!(self, P, state);
        let dt = core::mem::replace(&mut self.fsm.dt, period);
        self.step_members(owner);
        self.fsm.dt = dt;
        self.report_degrees(owner);

        let mut region = owner;
        loop {
            let drawn = self.fsm.draw(region);
            if !self.fsm.view().is_on_track(drawn) {
                return self.switch_member(owner, region, drawn);
            }
            if !drawn.has(flag::FUZZY) {
                return Flow::ON;
            }
            region = drawn;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_members(&mut self, owner: &Node) {
        for child in self.fsm.layout().children(owner) {
            if self.fsm.share(child) > 0.0 {
                if child.has(flag::MEMBER) {
                    call!(self, member(child.id));
                }
                if child.has(flag::FUZZY) {
                    self.step_inner_members(child);
                }
                if child.has(flag::BY) {
                    call!(self, by(child.id));
                }
            }
        }
        self.fsm.normalise(owner);
    }

    #[inline(never)]
    fn step_inner_members(&mut self, owner: &Node) {
        self.step_members(owner);
    }

    fn switch_member(&mut self, owner: &Node, region: &Node, drawn: &'a Node) -> Flow {
        let active = self.fsm.view().only_child(region).map_or(region.id, |child| child.id);
        self.announce(active, drawn.id);
        self.exit_children(region.id);
        self.enter_child(drawn, Mode::Drawn);
        if uses!(M, flag::CHAINS | flag::SUB) && self.fsm.is_unsettled {
            self.settle(owner.id, Some(drawn.id))
        } else {
            Flow::ON
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn report_degrees(&mut self, owner: &Node) {
        if O::IS_ACTIVE {
            self.report_degrees_below(owner, 1.0);
        }
    }

    /// Tells the observer that nothing in a state that exits has membership any longer, if it is an outermost fuzzy one.
    pub(in crate::engine) fn report_lapsed_degrees(&mut self, state: &Node) {
        if state.has(flag::FUZZY) && !state.has(flag::IN_FUZZY) {
            self.report_degrees_below(state, 0.0);
        }
    }

    fn report_degrees_below(&mut self, owner: &Node, presence: f32) {
        for child in self.fsm.layout().children(owner) {
            let degree = presence * self.fsm.view().product_of_degrees(self.fsm.cells.degrees(), child.id);
            self.report(child.id, |observer, state| observer.degree(state, degree));
            if child.has(flag::FUZZY) {
                self.report_degrees_below(child, presence);
            }
        }
    }
}
