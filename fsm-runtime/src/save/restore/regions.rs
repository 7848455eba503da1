//! What a region holds or remembers: its last child, degrees and credits.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;

use fsm_model::chart::Id;
use fsm_model::layout::{Node, flag};

use super::Restorer;
use crate::live::facts::Status;
use crate::save::LoadError;
use crate::save::error::impossible;
use crate::save::format::Entry;

/// How far from 1 the sum of a region's degrees may be.
const TOLERANCE: f64 = 1e-4;

impl<'a, Text: AsRef<str>> Restorer<'a, Text> {
    /// An entry for what the state no longer has, such as history or degrees, is passed over.
    pub(super) fn restore_region(&mut self, node: &'a Node, entries: &[Entry]) -> Result<(), LoadError> {
        let is_entered = self.view().is_entered(node);
        let resumes = node.has(flag::REMEMBERS) && node.has(flag::SUB);
        if resumes {
            *self.word(node.last as usize) = is_entered.into();
        }
        let (mut degrees, mut credits) = (None, None);
        for entry in entries {
            match entry {
                Entry::HasRun(has_run) if resumes => *self.word(node.last as usize) = (*has_run).into(),
                Entry::Last(name) => self.restore_last(node, name),
                Entry::Covering(name) if is_entered && node.has(flag::STACK) => self.cover(node, name)?,
                Entry::Degrees(saved) => degrees = Some(saved),
                Entry::Credits { total, held } => credits = Some((*total, held)),
                _ => {}
            }
        }
        if node.has(flag::FUZZY) {
            degrees.map_or(Ok(()), |degrees| self.restore_degrees(node, degrees))?;
            self.complete_degrees(node);
        } else if node.has(flag::CONCURRENT) {
            self.restore_credits(node, credits)?;
        }
        Ok(())
    }

    /// History forgets a state that is gone, and leads through those that an update has put around it.
    fn restore_last(&mut self, mut owner: &'a Node, name: &str) {
        let Some(mut child) = self.child(owner, name) else { return };
        while child.has(flag::REMEMBERED) {
            *self.word(owner.last as usize) = child.id + 1;
            let Some(inner) = self.child(child, name).filter(|_| !self.view().is_entered(child)) else { return };
            (owner, child) = (child, inner);
        }
    }

    fn cover(&mut self, owner: &Node, name: &str) -> Result<(), LoadError> {
        let Some(child) = self.child(owner, name) else { return Ok(()) };
        let view = self.view();
        if view.is_on_track(child) || view.top(owner).is_some_and(|top| !view.is_on_track(top)) {
            impossible!("the stack of `{}` has two tops", self.name(owner));
        }
        self.put_on_top(owner, child);
        Ok(())
    }

    /// The membership of a state that is gone is shared out in proportion.
    fn restore_degrees(&mut self, owner: &Node, degrees: &BTreeMap<String, f64>) -> Result<(), LoadError> {
        if let Some((name, degree)) = degrees.iter().find(|(_, degree)| !(0.0..=1.0 + TOLERANCE).contains(*degree)) {
            impossible!("the degree of `{name}` is {degree}, which is not between 0 and 1");
        }
        let sum: f64 = degrees.values().sum();
        if (sum - 1.0).abs() > TOLERANCE {
            impossible!("the degrees in `{}` sum to {sum}, not to 1", self.name(owner));
        }
        let kept: f64 = degrees.iter().filter(|(name, _)| self.child(owner, name).is_some()).map(|it| it.1).sum();
        let whole = if kept < sum { kept } else { 1.0 };
        for (name, degree) in degrees {
            let share = (degree / whole) as f32;
            if let Some(child) = self.child(owner, name).filter(|_| share >= f32::MIN_POSITIVE) {
                let earlier = self.machine.cells().degrees[child.share as usize].0;
                self.machine.cells_mut().set_degree(child.share, earlier + share);
            }
        }
        Ok(())
    }

    fn has_degrees(&self, owner: &Node) -> bool {
        self.layout.children(owner).any(|child| self.machine.cells().degrees[child.share as usize].0 > 0.0)
    }

    /// Gives one child the whole membership of a region that needs degrees and has none.
    fn complete_degrees(&mut self, owner: &Node) {
        let view = self.view();
        let active = view.is_entered(owner).then(|| view.only_child(owner)).flatten();
        let flows = owner.has(flag::IN_FUZZY) && self.has_degrees(self.layout.node(owner.parent));
        let holder = active.or(view.last_child(owner)).or(flows.then(|| view.layout.node(owner.initial)));
        if let Some(cell) = holder.map(|holder| holder.share).filter(|_| !self.has_degrees(owner)) {
            self.machine.cells_mut().set_degree(cell, 1.0);
        }
    }

    fn restore_credits(&mut self, owner: &Node, saved: Option<(u32, &BTreeMap<String, u16>)>) -> Result<(), LoadError> {
        let (total, held) = saved.unwrap_or((0, const { &BTreeMap::new() }));
        let sum: u64 = held.values().copied().map(u64::from).sum();
        if sum != u64::from(total) || total > u16::MAX.into() {
            impossible!("the credits in `{}` sum to {sum}, and its total is {total}", self.name(owner));
        }
        let is_live = self.progress.status != Status::Resumable && self.has_entered_child(owner);
        match self.place_credits(owner, held, is_live) {
            Err(fault) if is_live => return Err(fault),
            // History forgets what it cannot restore.
            Err(_) => self.layout.children(owner).for_each(|child| *self.word(child.share as usize) = 0),
            Ok(()) => {}
        }
        Ok(())
    }

    fn has_entered_child(&self, owner: &Node) -> bool {
        self.layout.children(owner).any(|child| self.view().is_entered(child))
    }

    fn place_credits(&mut self, owner: &Node, held: &BTreeMap<String, u16>, is_live: bool) -> Result<(), LoadError> {
        let (may_idle, mut known) = (self.machine.has_idle_credits(), BTreeSet::new());
        for (name, &credits) in held {
            let Some(child) = self.child(owner, name) else {
                if credits > 0 && !may_idle {
                    return Err(LoadError::StateGone(name.clone()));
                }
                continue;
            };
            // Their sum has been checked.
            *self.word(child.share as usize) += credits;
            known.insert(child.id);
            let is_entered = self.find(name).is_some_and(|state| self.view().is_entered(state));
            if is_live && is_entered && credits == 0 {
                impossible!("state `{name}` is active but holds no credit");
            } else if is_live && !is_entered && credits > 0 && !may_idle && self.progress.status == Status::Running {
                impossible!("state `{name}` holds a credit but is not active");
            }
        }
        if is_live || !held.is_empty() {
            self.credit_new_children(owner, &known);
        }
        let (count, sum) = self.count_credits(owner);
        if count > owner.max.into() || sum > u16::MAX.into() {
            impossible!("{count} children of `{}` are active, and its `max` is {}", self.name(owner), owner.max);
        }
        Ok(())
    }

    /// How many children are active or due to be, and how many credits the region has.
    fn count_credits(&self, owner: &Node) -> (usize, u32) {
        let (view, children) = (self.view(), self.layout.children(owner));
        let is_due = |child| view.credits(child) > 0 && !self.machine.has_idle_credits();
        let count = children.clone().filter(|child| view.is_entered(child) || is_due(child)).count();
        (count, children.map(|child| u32::from(view.credits(child))).sum())
    }

    /// A child that an update has added gets the credits that it declares, as far as the region has room for them.
    fn credit_new_children(&mut self, owner: &Node, known: &BTreeSet<Id>) {
        let declared: u32 = self.layout.children(owner).map(|child| u32::from(child.credits)).sum();
        for is_entered in [true, false] {
            for child in self.layout.children(owner) {
                if self.view().is_entered(child) != is_entered || known.contains(&child.id) {
                    continue;
                }
                let (count, sum) = self.count_credits(owner);
                let credits = declared.saturating_sub(sum).min(child.credits.into()) as u16;
                let has_room = count < owner.max.into() || self.machine.has_idle_credits();
                *self.word(child.share as usize) =
                    if is_entered { credits.max(1) } else { credits * u16::from(has_room) };
            }
        }
    }
}
