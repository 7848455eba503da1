//! What each kind of region refuses, and how it takes a transition.

use super::entry::Arrival;
use super::{Request, Run};
use crate::spec::{Goal, History, Id, Item, Kind, Trigger};

/// A chained transition is a step of its own, so it may pass on a credit that has just come.
fn is_chained(item: Option<&Item>) -> bool {
    item.is_some_and(|item| matches!(item.trigger, Trigger::Enter | Trigger::Resume | Trigger::Done))
}

impl<'a> Run<'a, '_> {
    /// The state whose region the transition changes.
    pub fn turn(&self, source: Id, goal: Goal) -> Id {
        let spec = self.spec;
        match goal {
            Goal::To(target) => spec.turn(source, target),
            Goal::Push(target) | Goal::Clear(target) => spec.parent(target).expect("it is in a stack"),
            Goal::Pop if !self.memory.entered[&source].underneath.is_empty() => source,
            Goal::Pop => spec.lineage(source).skip(1).find(|&above| spec[above].kind == Kind::Stack).unwrap_or(source),
            Goal::Stay => source,
        }
    }

    /// The children that a credit would move from and to.
    fn credit_move(&self, source: Id, goal: Goal) -> Option<(Id, Id)> {
        let Goal::To(target) = goal else { return None };
        let region = self.turn(source, goal);
        let (from, to) = (self.spec.child_toward(region, source)?, self.spec.child_toward(region, target)?);
        (self.spec[region].kind == Kind::Concurrent && from != to).then_some((from, to))
    }

    pub fn refuses(&self, source: Id, item: Option<&Item>, goal: Goal) -> bool {
        let region = self.turn(source, goal);
        match goal {
            Goal::Push(target) => {
                let top = self.memory.active_children(self.spec, region)[0];
                self.memory.entered.contains_key(&target) || !self.spec.outranks(target, top)
            }
            Goal::Pop => self.memory.entered[&region].underneath.is_empty(),
            _ => self.credit_move(source, goal).is_some_and(|(from, to)| {
                self.passes_max(region, from, to) || !is_chained(item) && !self.can_spare_credit(from)
            }),
        }
    }

    fn passes_max(&self, region: Id, from: Id, to: Id) -> bool {
        let active = self.memory.active_children(self.spec, region).len();
        let after = active + usize::from(!self.memory.is_active(to)) - usize::from(self.memory.kept[from].credits == 1);
        self.spec[region].max_active.is_some_and(|max| after > max)
    }

    fn can_spare_credit(&self, child: Id) -> bool {
        let credits = self.memory.kept[child].credits as usize;
        let received = self.step.received.iter().filter(|&&receiver| receiver == child).count();
        credits > received && (credits > 1 || !self.step.stayed.contains(&child))
    }

    /// For a transition to a descendant, the child that holds the target in the innermost active parallel state on the way.
    pub fn steered_child(&self, source: Id, goal: Goal) -> Option<Id> {
        let (spec, Goal::To(target)) = (self.spec, goal) else { return None };
        let mut on_the_way = spec.lineage(target).take_while(|&state| spec.is_below(state, source));
        on_the_way.find(|&child| spec.parent_kind(child) == Some(Kind::Parallel) && self.memory.is_active(child))
    }

    pub fn take(&mut self, mut request: Request<'a>) {
        let spec = self.spec;
        let steered = self.steered_child(request.source, request.goal);
        let restarts_alone = steered.is_some() && steered == request.goal.named();
        let region = match steered {
            Some(child) if restarts_alone => spec.parent(child).expect("it is in a parallel state"),
            Some(child) => child,
            None => self.turn(request.source, request.goal),
        };
        let target = request.goal.named().or_else(|| self.memory.entered[&region].underneath.last().copied());
        let target = target.expect("a pop with nothing underneath is refused");
        let child = spec.child_toward(region, target).expect("the target is below the turn");
        let source =
            if spec.is_root(request.source) { self.memory.innermost(spec, request.source) } else { request.source };

        self.step.has_transition = true;
        self.step.steered.extend(steered);
        let entering = if restarts_alone {
            self.exit(child, Some(target));
            vec![child]
        } else {
            self.make_way(&request, region, child, target)
        };
        if let Some(line) = request.item.filter(|item| !item.is_handler()) {
            self.run_body(request.source, line, request.event, None);
        }
        let mut arrival = Arrival { source: Some(source), target: Some(target), argument: request.argument.take() };
        for child in entering {
            match self.memory.entered.get(&child) {
                None => self.enter(child, &mut arrival, History::None),
                Some(entered) if entered.is_suspended => self.resume(child, arrival.source),
                Some(_) => {}
            }
        }
    }

    /// Exits or pauses what the transition leaves, and gives the children that are to be active after it.
    fn make_way(&mut self, request: &Request, region: Id, child: Id, target: Id) -> Vec<Id> {
        let spec = self.spec;
        let enters_again = target != child || request.argument.is_some();
        let from = spec.child_toward(region, request.source);
        match (request.goal, spec[region].kind, from) {
            (Goal::Push(_), ..) => {
                let top = self.memory.active_children(spec, region)[0];
                self.pause(top, Some(target));
                self.set_suspended(top, true);
                self.at(region).underneath.push(top);
            }
            (Goal::Pop, ..) | (Goal::To(_), Kind::Stack, Some(_)) => self.unwind(region, child, target, enters_again),
            (_, Kind::Concurrent, Some(from)) if from == child => self.exit(child, Some(target)),
            (_, Kind::Concurrent, Some(from)) => self.move_credit(request, from, child, target, enters_again),
            _ => {
                self.exit_children(region, Some(target));
                return self.memory.open_toward(spec, region, child);
            }
        }
        vec![child]
    }

    /// Exits the top of a stack, and all that is above `child` if it is suspended.
    fn unwind(&mut self, stack: Id, child: Id, target: Id, enters_again: bool) {
        let top = self.memory.active_children(self.spec, stack)[0];
        self.exit(top, Some(target));
        while self.at(stack).underneath.contains(&child) {
            let next = self.at(stack).underneath.pop().expect("it holds the child");
            if next != child || enters_again {
                self.exit(next, Some(target));
            }
        }
    }

    fn move_credit(&mut self, request: &Request, from: Id, to: Id, target: Id, enters_again: bool) {
        self.memory.kept[from].credits -= 1;
        self.memory.kept[to].credits += 1;
        self.step.received.push(to);
        if let Some(passed_on) = self.step.received.iter().position(|&receiver| receiver == from)
            && is_chained(request.item)
        {
            self.step.received.remove(passed_on);
        }
        if self.memory.kept[from].credits == 0 {
            self.exit(from, Some(target));
        }
        if enters_again && self.memory.is_active(to) {
            self.exit(to, Some(target));
        }
    }
}
