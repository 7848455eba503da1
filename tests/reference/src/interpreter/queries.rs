//! Questions that run no handler.

use super::{Kept, Memory};
use crate::spec::{History, Id, Kind, Spec};
use crate::subject::View;

impl Memory<'_> {
    pub fn is_active(&self, state: Id) -> bool {
        self.entered.get(&state).is_some_and(|entered| !entered.is_suspended)
    }

    pub fn active_children(&self, spec: &Spec, state: Id) -> Vec<Id> {
        spec[state].children.iter().copied().filter(|&child| self.is_active(child)).collect()
    }

    pub fn active_members(&self, spec: &Spec, root: Id) -> Vec<Id> {
        spec.members(root).into_iter().filter(|&state| self.is_active(state)).collect()
    }

    /// The entered children that are not underneath another on a stack.
    pub fn current_children(&self, spec: &Spec, state: Id) -> Vec<Id> {
        let underneath = &self.entered[&state].underneath;
        let is_current = |child: &Id| self.entered.contains_key(child) && !underneath.contains(child);
        spec[state].children.iter().copied().filter(is_current).collect()
    }

    pub fn is_done(&self, spec: &Spec, state: Id) -> bool {
        let children = self.active_children(spec, state);
        match spec[state].kind {
            _ if children.is_empty() => false,
            Kind::Host => self.is_done(spec, children[0]),
            Kind::Parallel => children.iter().all(|&child| spec[child].is_final || self.is_done(spec, child)),
            _ => children.iter().any(|&child| spec[child].is_final),
        }
    }

    pub fn member(&self, spec: &Spec, region: Id) -> Id {
        self.kept[region].member.unwrap_or(spec.initial_child(region))
    }

    /// The absolute degree: whether the state holds the membership at every fuzzy level, and is active at the others.
    pub fn has_degree(&self, spec: &Spec, state: Id) -> bool {
        match spec.parent(state) {
            None => self.is_active(state),
            Some(region) if spec[region].kind == Kind::Fuzzy => {
                self.member(spec, region) == state && self.has_degree(spec, region)
            }
            Some(region) => self.is_active(state) && self.has_degree(spec, region),
        }
    }

    pub fn forget(&mut self, spec: &Spec, state: Id) {
        self.kept[state] = Kept::default();
        spec[state].children.iter().for_each(|&child| self.forget(spec, child));
    }

    pub fn views(&self, spec: &Spec) -> Vec<View> {
        let roots = spec.ids().filter(|&root| root == 0 || spec.is_root(root) && self.is_active(root));
        roots.map(|root| self.view(spec, root)).collect()
    }

    fn view(&self, spec: &Spec, root: Id) -> View {
        let active = self.active_members(spec, root);
        let regions = [&[root], &active[..]].concat();
        let holders = active.iter().filter(|&&state| spec.parent_kind(state) == Some(Kind::Concurrent));
        let members = spec.members(root).into_iter();
        View {
            root,
            is_running: self.is_active(root),
            is_done: self.is_done(spec, root),
            state: self.innermost(spec, root),
            suspended: regions.iter().flat_map(|id| self.entered.get(id)).flat_map(|s| s.underneath.clone()).collect(),
            degrees: members.filter(|&state| self.has_degree(spec, state)).map(|state| (state, 1.0)).collect(),
            credits: holders.map(|&state| (state, self.kept[state].credits)).collect(),
            active,
        }
    }

    /// The answer of `state()`.
    pub fn innermost(&self, spec: &Spec, root: Id) -> Id {
        let mut scratch = (!self.is_active(root)).then(|| self.clone());
        let (mut state, mut history) = (root, History::None);
        while !matches!(spec[state].kind, Kind::Leaf | Kind::Host) {
            history = spec[state].history.max(history.passed_down());
            state = match &mut scratch {
                Some(scratch) => scratch.open_region(spec, state, None, history)[0],
                None => self.active_children(spec, state)[0],
            };
        }
        state
    }
}
