//! What must hold after every call, whatever chance did.

use std::collections::BTreeMap;

use crate::probe::{Note, What};
use crate::script::{Record, Script};
use crate::spec::{Id, Kind, Spec, Trigger, state_of};
use crate::subject::{Reply, View};

type Checked = Result<(), String>;

fn require(holds: bool, state: Id, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("S{state} breaks the rule that {rule}")) }
}

pub fn assert_legal(script: &Script, trace: &[Record]) {
    let mut ledger = Ledger::new(script.spec);
    for (index, record) in trace.iter().enumerate() {
        let views = record.views.iter().try_for_each(|view| check_view(script.spec, view, record));
        if let Err(complaint) = views.and_then(|()| ledger.follow(script.spec, record)) {
            script.fail(trace, index, &complaint);
        }
    }
}

fn check_view(spec: &Spec, view: &View, record: &Record) -> Checked {
    let is_active = |state: Id| state == view.root || view.active.contains(&state);
    if !view.is_running {
        return require(view.active.is_empty() && view.suspended.is_empty(), 0, "a stopped machine has no states");
    }
    require(view.active.is_sorted(), view.root, "active states come in declaration order")?;
    let innermost = view.active.iter().find(|&&state| matches!(spec[state].kind, Kind::Leaf | Kind::Host));
    require(innermost == Some(&view.state), view.state, "`state()` is the first innermost active state")?;
    for &state in &view.active {
        require(spec.parent(state).is_some_and(is_active), state, "the parent of an active state is active")?;
    }
    for &state in &view.suspended {
        let is_once = view.suspended.iter().filter(|&&other| other == state).count() == 1;
        require(is_once && !is_active(state), state, "a state is on its stack at most once")?;
    }
    [view.root].iter().chain(&view.active).try_for_each(|&region| check_region(spec, region, view, record))?;
    check_degrees(spec, view)
}

fn check_region(spec: &Spec, region: Id, view: &View, record: &Record) -> Checked {
    let children = &spec[region].children;
    let active = children.iter().filter(|child| view.active.contains(child)).count();
    match spec[region].kind {
        Kind::Leaf => Ok(()),
        Kind::Host => {
            // A panic may come before the sub-machine starts. The next call starts it.
            let runs = |sub: &View| sub.root == children[0] && sub.is_running;
            require(record.reply == Reply::Panicked || record.views.iter().any(runs), region, "its sub-machine runs")
        }
        Kind::Finite | Kind::Fuzzy | Kind::Stack => require(active == 1, region, "one child is active"),
        Kind::Parallel => require(active == children.len(), region, "all children are active"),
        Kind::Concurrent => {
            let held: Vec<_> = view.credits.iter().filter(|(holder, _)| children.contains(holder)).collect();
            let holders_are_active = held.len() == active && held.iter().all(|(child, _)| view.active.contains(child));
            require(holders_are_active, region, "a child is active while it holds a credit")?;
            require(active <= spec[region].max_active.unwrap_or(active), region, "at most `max` children are active")?;
            let total: u32 = children.iter().map(|&child| spec.initial_credits(child)).sum();
            require(held.iter().map(|(_, credits)| credits).sum::<u32>() == total, region, "credits are conserved")
        }
    }
}

fn check_degrees(spec: &Spec, view: &View) -> Checked {
    let degrees: BTreeMap<Id, f32> = view.degrees.iter().copied().chain([(view.root, 1.0)]).collect();
    let degree = |state: &Id| degrees.get(state).copied().unwrap_or(0.0);
    for state in spec.ids().filter(|&state| spec[state].root == view.root) {
        require((0.0..=1.0 + 1e-5).contains(&degree(&state)), state, "a degree is between 0 and 1")?;
        if spec[state].kind == Kind::Fuzzy {
            let sum: f32 = spec[state].children.iter().map(degree).sum();
            require((sum - degree(&state)).abs() <= 1e-5, state, "its children's degrees sum to its own")?;
        }
    }
    Ok(())
}

/// Which states are entered, going by their handlers alone. A state is missing while that is unknown.
struct Ledger {
    is_entered: BTreeMap<Id, bool>,
}

impl Ledger {
    fn new(spec: &Spec) -> Self {
        let reports = |&state: &Id| spec[state].items.iter().any(|item| matches!(item.trigger, Trigger::Exit));
        Ledger { is_entered: spec.ids().filter(reports).map(|state| (state, false)).collect() }
    }

    fn follow(&mut self, spec: &Spec, record: &Record) -> Checked {
        for &Note(what, site, _) in &record.notes {
            let state = state_of(site);
            if matches!(what, What::Enter | What::Exit) {
                let before = self.is_entered.insert(state, what == What::Enter);
                require(before != Some(what == What::Enter), state, "entries and exits alternate")?;
            }
        }
        match (record.reply, record.notes.last()) {
            // A state whose own `OnEnter` or `OnExit` panicked may count as entered or not.
            (Reply::Panicked, Some(Note(What::Enter | What::Exit, site, _))) => {
                self.is_entered.remove(&state_of(*site));
                Ok(())
            }
            (Reply::Panicked, _) => Ok(()),
            _ => self.check_against(spec, &record.views),
        }
    }

    fn check_against(&self, spec: &Spec, views: &[View]) -> Checked {
        let is_active = |id| views.iter().any(|view| view.active.contains(&id) || view.root == id && view.is_running);
        for (&state, &is_entered) in &self.is_entered {
            let mut outward = std::iter::successors(Some(state), |&state| spec[state].parent);
            let is_suspended = outward.any(|above| views.iter().any(|view| view.suspended.contains(&above)));
            require(is_suspended || is_entered == is_active(state), state, "entered states are active or suspended")?;
        }
        Ok(())
    }
}
