//! Invents a state's handlers and lines, within the rules that the macro checks.

use fastrand::Rng;

use super::tree::{percent, pick, time};
use super::{
    Body, Chance, Effect, Event, Goal, Guard, Id, Item, Kind, Pattern, Reading, Site, Spec, Time, Trigger, site,
};

pub fn invent(spec: &Spec, state: Id, rng: &mut Rng) -> Vec<Item> {
    let mut inventor = Inventor { spec, state, rng, items: Vec::new() };
    inventor.add_handlers();
    inventor.add_fuzzy_items();
    inventor.add_lines();
    inventor.drop_some_guards();
    inventor.items
}

struct Inventor<'a> {
    spec: &'a Spec,
    state: Id,
    rng: &'a mut Rng,
    items: Vec<Item>,
}

impl Inventor<'_> {
    fn percent(&mut self, chance: u32) -> bool {
        percent(self.rng, chance)
    }

    fn site(&self) -> Site {
        site(self.state, self.items.len())
    }

    fn time(&mut self) -> Time {
        time(self.rng, self.site())
    }

    fn hears(&self) -> bool {
        !self.spec[self.spec[self.state].root].is_deaf
    }

    /// Whether the state's machine is sure to be done while it is active.
    fn ends_machine(&self) -> bool {
        let (spec, root) = (self.spec, self.spec[self.state].root);
        let is_final = |&state: &Id| spec[state].is_final;
        spec.child_toward(root, self.state).as_ref().is_some_and(is_final)
            && (spec[root].kind != Kind::Parallel || spec[root].children.iter().all(is_final))
    }

    /// Leaves out what would wait for the input of a done machine, which the macro refuses.
    fn add(&mut self, item: Item) {
        let needs_input = match item.trigger {
            Trigger::Enter | Trigger::Exit | Trigger::Pause | Trigger::Resume | Trigger::Done => false,
            Trigger::Member => self.spec[self.spec[self.state].root].kind != Kind::Fuzzy,
            _ => true,
        };
        if !(needs_input && self.ends_machine()) {
            self.items.push(item);
        }
    }

    fn pattern(&mut self) -> Pattern {
        use Pattern::{A, AOrB, Any, B, BareA, C};
        pick(self.rng, &[A, A, B, B, C, C, AOrB, BareA, Any])
    }

    fn add_handlers(&mut self) {
        let spec = self.spec;
        if self.percent(85) {
            self.add_handler(Trigger::Enter);
            self.add_handler(Trigger::Exit);
        }
        let mut ancestors = std::iter::successors(spec[self.state].parent, |&state| spec[state].parent);
        if ancestors.any(|above| spec[above].kind == Kind::Stack) && self.percent(50) {
            self.add_handler(Trigger::Pause);
            self.add_handler(Trigger::Resume);
        }
        if self.percent(25) {
            self.add_handler(Trigger::Tick);
        }
        while self.percent(10) {
            let period = self.time();
            self.add_handler(Trigger::Every(period));
        }
        while self.hears() && self.percent(10) {
            let pattern = self.pattern();
            self.add_handler(Trigger::Before(pattern));
        }
    }

    fn add_handler(&mut self, trigger: Trigger) {
        let (request_chance, guarded) = match trigger {
            Trigger::Enter | Trigger::Resume if !self.spec.uses.chains => (0, false),
            Trigger::Enter => (12, false),
            Trigger::Resume => (25, false),
            Trigger::Tick | Trigger::Every(_) => (55, false),
            Trigger::Event(_) => (65, true),
            Trigger::Before(_) => (0, self.percent(30)),
            _ => (0, false),
        };
        let mut body = self.body(trigger, Some(self.state));
        while body.requests.len() < 2 && self.percent(request_chance >> body.requests.len()) {
            let goal = self.goal(|goal| !matches!(goal, Goal::Stay | Goal::Clear(_)));
            body.requests.push(goal);
        }
        let guard = guarded.then(|| self.guard());
        let site = self.site();
        self.add(Item { site, trigger, guard, chance: None, effect: Effect::Handler, body: Some(body) });
    }

    fn add_fuzzy_items(&mut self) {
        let spec = self.spec;
        let Some(region) = spec.parent(self.state).filter(|&region| spec[region].kind == Kind::Fuzzy) else { return };
        let siblings: Vec<Id> = spec[region].children.iter().copied().filter(|&child| child != self.state).collect();
        let owner = spec.lineage(region).find(|&above| spec.parent_kind(above) != Some(Kind::Fuzzy));
        if self.percent(45) {
            let mut body = self.body(Trigger::Member, owner);
            body.flow = self.percent(70).then(|| pick(self.rng, &siblings));
            let (site, body) = (self.site(), Some(body));
            let effect = Effect::Handler;
            self.add(Item { site, trigger: Trigger::Member, guard: None, chance: None, effect, body });
        }
        for _ in 0..pick(self.rng, &[0, 1, 1, 1, 2]) {
            let effect = Effect::Flow(pick(self.rng, &siblings));
            let guard = self.percent(30).then(|| self.guard());
            let body = self.percent(30).then(|| self.body(Trigger::Member, owner));
            let (site, chance) = (self.site(), self.chance());
            self.add(Item { site, trigger: Trigger::Member, guard, chance, effect, body });
        }
    }

    fn add_lines(&mut self) {
        let spec = self.spec;
        // Neither a marker nor a call from outside can enter these, so their parent has a line to each.
        for &child in spec[self.state].children.iter().filter(|&&child| !spec.is_root(child)) {
            if spec.lineage(child).any(|above| spec[above].has_parameter) {
                let trigger = if self.ends_machine() { Trigger::Enter } else { self.trigger() };
                self.add_line(trigger, Effect::Go(Goal::To(child)));
            }
        }
        if spec.uses.chains && self.can_be_done(self.state) && self.percent(80) {
            let effect = self.effect();
            self.add_line(Trigger::Done, effect);
        }
        let counts: &[u32] = if spec[self.state].kind == Kind::Leaf { &[1, 1, 2, 2, 2] } else { &[0, 0, 1, 1, 2] };
        for _ in 0..pick(self.rng, counts) {
            match self.trigger() {
                trigger @ Trigger::Event(_) if self.percent(18) => self.add_handler(trigger),
                trigger => {
                    let effect = self.effect();
                    self.add_line(trigger, effect);
                }
            }
        }
        if self.percent(if spec[self.state].kind == Kind::Parallel { 60 } else { 14 }) {
            self.add_rivals();
        }
        if spec.uses.queue && self.hears() && self.percent(12) {
            let trigger = Trigger::Event(pick(self.rng, &[Pattern::BareA, Pattern::C]));
            let site = self.site();
            self.add(Item { site, trigger, guard: None, chance: None, effect: Effect::Defer, body: None });
        }
    }

    /// Adds `when` lines or timed ones that may fire together, some of them with the same trigger.
    fn add_rivals(&mut self) {
        let (are_timed, mut last) = (self.percent(55), None);
        let mut inward = self.plain_goals();
        inward
            .retain(|&goal| self.spec[self.state].kind == Kind::Parallel && self.spec.keeps_entered(self.state, goal));
        for _ in 0..self.rng.usize(2..4) {
            let trigger = match last.filter(|_| self.percent(25)) {
                Some(same) => same,
                None if !are_timed => Trigger::When(self.site()),
                None if self.percent(60) => Trigger::After(self.time()),
                None => Trigger::Every(self.time()),
            };
            let effect = match () {
                () if !inward.is_empty() && self.percent(70) => Effect::Go(pick(self.rng, &inward)),
                () if self.percent(40) => Effect::Go(Goal::Stay),
                () => self.effect(),
            };
            self.add_line(trigger, effect);
            last = Some(trigger);
        }
    }

    fn can_be_done(&self, state: Id) -> bool {
        let (spec, children) = (self.spec, &self.spec[state].children);
        match spec[state].kind {
            Kind::Host => self.can_be_done(children[0]),
            Kind::Parallel => children.iter().all(|&child| spec[child].is_final || self.can_be_done(child)),
            _ => children.iter().any(|&child| spec[child].is_final),
        }
    }

    fn trigger(&mut self) -> Trigger {
        match self.rng.u32(..if self.hears() { 100 } else { 55 }) {
            0..17 => Trigger::Tick,
            17..27 => Trigger::After(self.time()),
            27..36 => Trigger::Every(self.time()),
            36..46 => Trigger::When(self.site()),
            46..55 if self.spec.uses.chains => Trigger::Enter,
            46..55 => Trigger::Tick,
            _ => Trigger::Event(self.pattern()),
        }
    }

    fn effect(&mut self) -> Effect {
        let (first, second) = (self.goal(|_| true), self.goal(|_| true));
        match self.rng.u32(..100) {
            0..8 if first != second => Effect::Choose(vec![first, second]),
            8..16 if first != second => Effect::Best(vec![first, second]),
            _ => Effect::Go(first),
        }
    }

    fn add_line(&mut self, trigger: Trigger, effect: Effect) {
        let root = self.spec[self.state].root;
        let stays_active = match effect {
            Effect::Go(Goal::Stay) => self.state,
            Effect::Go(Goal::To(target)) => self.spec.turn(self.state, target),
            _ => root,
        };
        let has_body = matches!(effect, Effect::Go(Goal::Stay)) || self.percent(40);
        let seen_as = if matches!(trigger, Trigger::Event(_)) { trigger } else { Trigger::Done };
        let mut body = has_body.then(|| self.body(seen_as, Some(stays_active)));
        if let Some(body) = body.as_mut().filter(|body| matches!(body.reading, Reading::TimeInState)) {
            body.reading = Reading::Dt;
        }
        let (site, guard, chance) = (self.site(), Some(self.guard()), self.chance());
        self.add(Item { site, trigger, guard, chance, effect, body });
    }

    /// A line with no guard may beat a later one or chain for ever, and the macro refuses both.
    fn drop_some_guards(&mut self) {
        let group = |item: &Item| match item.trigger {
            Trigger::Event(_) => Some(0),
            Trigger::Tick | Trigger::After(_) | Trigger::Every(_) if !item.is_handler() => Some(1),
            Trigger::Done => Some(2),
            Trigger::When(_) => Some(3),
            _ => None,
        };
        // A computed time hides nothing for certain, so it can make a deadline above other lines.
        if let Some(first) =
            self.items.iter_mut().find(|item| matches!(item.trigger, Trigger::After(Time::Computed(_))))
        {
            first.guard = None;
        }
        for wanted in 0..4 {
            let Some(last) = self.items.iter_mut().rfind(|item| group(item) == Some(wanted)) else { continue };
            if percent(self.rng, if matches!(last.trigger, Trigger::Tick) { 10 } else { 55 }) {
                last.guard = None;
            }
        }
    }

    fn any_member(&mut self) -> Id {
        pick(self.rng, &self.spec.members(self.spec[self.state].root))
    }

    fn guard(&mut self) -> Guard {
        if self.percent(15) { Guard::IsIn(self.any_member()) } else { Guard::Asked }
    }

    fn chance(&mut self) -> Option<Chance> {
        use Chance::{Always, Asked, Never};
        self.percent(15).then(|| pick(self.rng, &[Asked, Asked, Asked, Asked, Always, Never]))
    }

    /// A body that sees the data of `scope` and its ancestors.
    fn body(&mut self, trigger: Trigger, scope: Option<Id>) -> Body {
        let spec = self.spec;
        let mut readings = vec![Reading::Nothing, Reading::Dt, Reading::IsIn(self.any_member())];
        match trigger {
            Trigger::Enter | Trigger::Resume => readings.extend([Reading::Source; 2]),
            Trigger::Exit | Trigger::Pause => readings.extend([Reading::Target, Reading::Target, Reading::TimeInState]),
            Trigger::Member => readings.extend([Reading::Degree, Reading::IsActive]),
            Trigger::Event(Pattern::A | Pattern::B | Pattern::AOrB)
            | Trigger::Before(Pattern::A | Pattern::B | Pattern::AOrB) => readings.extend([Reading::Field; 6]),
            _ => readings.push(Reading::TimeInState),
        }
        for above in scope.into_iter().flat_map(|scope| spec.lineage(scope)) {
            readings.extend(spec[above].has_parameter.then_some([Reading::Parameter(above); 3]).into_iter().flatten());
            readings.extend(spec[above].has_local.then_some([Reading::Local(above); 2]).into_iter().flatten());
        }
        let n = self.site() as u64;
        let is_periodic = matches!(trigger, Trigger::Every(_));
        let raises = spec.uses.queue && self.hears() && self.percent(if is_periodic { 40 } else { 9 });
        let raise = raises.then(|| pick(self.rng, &[Event::A(n), Event::B { n }, Event::C]));
        Body { reading: pick(self.rng, &readings), raise, requests: Vec::new(), flow: None }
    }

    fn goal(&mut self, allowed: fn(&Goal) -> bool) -> Goal {
        let mut goals = vec![Goal::Stay; 3];
        goals.extend(self.plain_goals());
        goals.extend(self.stack_goals());
        goals.retain(allowed);
        pick(self.rng, &goals)
    }

    /// Every state that this one may name, and its siblings several times over.
    fn plain_goals(&self) -> Vec<Goal> {
        let (spec, source) = (self.spec, self.state);
        let mut goals = Vec::new();
        for target in spec.members(spec[source].root) {
            let turn = spec.turn(source, target);
            let mut on_the_way = spec.lineage(target).skip(1).take_while(|&above| above != turn);
            if !on_the_way.any(|above| spec[above].has_parameter) {
                let is_sibling = target != source && spec.parent(target) == spec.parent(source);
                let weight = if is_sibling && spec.parent_kind(source) != Some(Kind::Parallel) { 7 } else { 1 };
                goals.extend(vec![Goal::To(target); weight]);
            }
        }
        goals
    }

    fn stack_goals(&self) -> Vec<Goal> {
        let (spec, source) = (self.spec, self.state);
        let mut goals = Vec::new();
        for stack in spec.lineage(source).filter(|&above| spec[above].kind == Kind::Stack) {
            let children = &spec[stack].children;
            let tops = spec.child_toward(stack, source).map_or(children.clone(), |top| vec![top]);
            goals.extend([Goal::Pop; 6]);
            for &child in children {
                goals.push(Goal::Clear(child));
                if tops.iter().any(|&top| top != child && spec.outranks(child, top)) {
                    goals.extend([Goal::Push(child); 7]);
                }
            }
        }
        goals
    }
}
