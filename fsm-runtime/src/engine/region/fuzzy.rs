//! Fuzzy regions: membership flows among the children, and a draw picks the active one.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, TimerKind, flag};
use rand::RngExt;

use crate::engine::entry::Mode;
use crate::engine::periods::{Pass, Periods};
use crate::engine::place::for_children;
use crate::engine::{Any, Each, Flow, Fsm, Handlers, Memory, Model, Packed, Place, Run, Visit, Watch, time};

/// Less membership than this is not left behind by a move, and is the most that the sum may drift.
const DUST: f32 = 1e-6;

impl<M: Model> Fsm<'_, M> {
    /// Moves a share of the route's source's membership to its target. True if the factor is above zero.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __move(factor: f32, route: u32, fsm: &mut Self) -> bool {
        if factor > 0.0 {
            let route = fsm.route(route);
            let (from, to) = (fsm.layout().node(route.source), fsm.layout().node(route.target));
            let held = fsm.share(from);
            let moved = if held * (1.0 - factor) < DUST { held } else { held * factor };
            // Neither a subnormal, nor the NaN of an infinite factor on nothing.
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

    /// Starts afresh the degrees of a region and of those directly inside it, but for what their own `history` keeps.
    pub(super) fn reset_degrees(&mut self, owner: &Node) {
        let children = self.layout().children(owner);
        let has_history = owner.has(flag::IN_FUZZY) && owner.has(flag::HISTORY);
        if !(has_history && children.clone().any(|child| self.share(child) > 0.0)) {
            self.concentrate(owner, owner.initial);
        } else if owner.has(flag::DEEP) {
            return;
        }
        children.filter(|child| child.has(flag::FUZZY)).for_each(|child| self.reset_degrees(child));
    }

    /// Undoes the rounding that many moves add up.
    #[inline(always)]
    fn normalise<P: Place<M>>(&mut self, owner: &Node) {
        let mut sum = 0.0_f32;
        for_children::<M, P>(
            self.layout(),
            owner,
            #[inline(always)]
            |child| {
                sum += self.share(child);
            },
        );
        if (sum - 1.0).abs() > DUST {
            core::hint::cold_path();
            for_children::<M, P>(
                self.layout(),
                owner,
                #[inline(always)]
                |child| {
                    let share = self.share(child) / sum;
                    self.set_share(child, if share < f32::MIN_POSITIVE { 0.0 } else { share });
                },
            );
        }
    }

    /// Draws a child, weighted by degree.
    #[inline(always)]
    fn draw<P: Place<M>>(&mut self, owner: &Node) -> Id {
        let mut left = self.rng().random::<f32>();
        let mut drawn = owner.initial;
        for_children::<M, P>(
            self.layout(),
            owner,
            #[inline(always)]
            |child| {
                let share = self.share(child);
                drawn = core::hint::select_unpredictable((left >= 0.0) & (share > 0.0), child.id, drawn);
                left -= share;
            },
        );
        drawn
    }
}

/// Steps each child that has membership.
struct Members<'r, R>(&'r mut R);

impl<M: Handlers<C>, C, O: Watch + ?Sized> Each<M> for Members<'_, Run<'_, M, C, O>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<P: Place<M>>(&mut self, child: Id) -> bool {
        let run = &mut *self.0;
        let child = node!(run, P, child);
        if run.fsm.share(child) > 0.0 {
            if has!(P, child, flag::MEMBER) {
                call!(run, member(child.id));
            }
            if has!(P, child, flag::FUZZY) {
                run.step_members::<P>(child.id);
            }
            if has!(P, child, flag::BY) {
                call!(run, by(child.id));
            }
        }
        true
    }
}

/// Goes on with a draw that has picked this child, and says whether the active states changed.
struct Drawn<'r, R> {
    run: &'r mut R,
    /// Whether the child was active already.
    is_active: bool,
}

impl<M: Handlers<C>, C, O: Watch + ?Sized> Visit<M> for Drawn<'_, Run<'_, M, C, O>> {
    type Out = Option<Id>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<P: Place<M>>(self, child: Id) -> Option<Id> {
        let Self { run, is_active } = self;
        let node = node!(run, P, child);
        if is_active {
            return if has!(P, node, flag::FUZZY) { run.redraw::<P>(node.id) } else { None };
        }
        run.enter_one::<P>(node.id);
        if has!(P, node, flag::FUZZY) {
            run.aside::<P, _>(|run| run.enter_region(node!(run, P, child), Mode::Drawn));
        } else {
            run.enter_below::<P>(node.id);
        }
        Some(node.id)
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// The child that a region with no target and nothing to restore starts in.
    pub(in crate::engine) fn first_member(&mut self, owner: &'a Node, mode: Mode) -> (&'a Node, Mode) {
        if owner.has(flag::IN_FUZZY) {
            let drawn = self.fsm.draw::<Any>(owner);
            return (self.fsm.layout().node(drawn), if mode == Mode::Drawn { mode } else { Mode::Fresh });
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
    pub(in crate::engine) fn tick_fuzzy<P: Place<M>>(&mut self, leaf: Id, state: Id) -> Flow {
        let owner = node!(self, P, state);
        let now = self.fsm.cursor(owner) - 1;
        if now != leaf && !self.fsm.layout().child_toward(owner.id, leaf).contains(now) {
            return Flow::ON;
        }
        self.step_fuzzy::<P>(state, Pass::Tick)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::engine) fn step_fuzzy<P: Place<M>>(&mut self, state: Id, pass: Pass) -> Flow {
        let owner = node!(self, P, state);
        let timer = self.fsm.timers(owner).iter().take(2).find(|timer| timer.kind == TimerKind::FuzzyStep);
        let mut periods = match timer {
            Some(timer) => self.periods_due::<P, P>((owner.id, owner.id, owner.end), timer, pass),
            None if pass == Pass::PutOff => return Flow::ON,
            None => Periods::default(),
        };
        loop {
            let mut period = self.fsm.dt;
            match timer {
                Some(timer) if !self.fsm.begin_period(timer, &mut periods) => return Flow::ON,
                Some(timer) if self.fsm.length(timer) > 0 => period = time::duration(self.fsm.length(timer)),
                _ => self.fsm.clear_lateness(),
            }
            let flow = self.step_and_draw::<P>(state, period);
            if timer.is_none() || !flow.keeps(owner) {
                return flow;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_and_draw<P: Place<M>>(&mut self, state: Id, period: core::time::Duration) -> Flow {
        let owner = node!(self, P, state);
        let dt = core::mem::replace(&mut self.fsm.dt, period);
        self.step_members::<P>(owner.id);
        self.fsm.dt = dt;
        self.report_degrees(owner);
        match self.redraw::<P>(owner.id) {
            Some(drawn) if uses!(M, flag::CHAINS | flag::SUB) && self.fsm.is_unsettled => {
                self.aside::<P, _>(|run| run.settle(state, Some(drawn)))
            }
            _ => Flow::ON,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_members<P: Place<M>>(&mut self, state: Id) {
        let owner = node!(self, P, state);
        P::each_child(self.fsm.layout(), owner, &mut Members(self));
        self.fsm.normalise::<P>(owner);
    }

    /// Draws from the outside in, and gives the outermost state that this entered, if any.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redraw<P: Place<M>>(&mut self, state: Id) -> Option<Id> {
        let region = node!(self, P, state);
        let drawn = self.fsm.draw::<P>(region);
        let is_active = self.fsm.view().is_on_track(self.fsm.layout().node(drawn));
        if is_active {
            return if self.fsm.layout().node(drawn).has(flag::FUZZY) {
                P::with_child(drawn, Drawn { run: self, is_active })
            } else {
                None
            };
        }
        let active = if const { M::USES & flag::READS_ENDS != 0 || O::IS_ACTIVE } {
            self.fsm.layout().child_toward(region.id, self.fsm.cursor(region) - 1).id
        } else {
            region.id
        };
        self.announce(active, drawn);
        self.exit_children_at::<P>(region.id);
        P::with_child(drawn, Drawn { run: self, is_active })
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
