//! Numbers the states, and sorts the members of each.

use alloc::{format, string::String, vec::Vec};

use proc_macro2::Ident;
use syn::{Attribute, LitStr};

use super::Resolver;
use super::regions::Settings;
use crate::chart::{Id, MAX_LEVELS, MAX_STATES, ROOT, Region, State};
use crate::check::{self, limits};
use crate::diagnostic::Kind;
use crate::syntax::ast::{self, Member, Tokens};
use crate::syntax::parse::name;
use crate::syntax::report::one_of;
use crate::syntax::resolved::Field;
use crate::syntax::text;

/// A state that is in the chart, and whose code is still to be resolved.
pub struct Pending {
    pub name: Ident,
    pub attrs: Vec<Attribute>,
    pub former_names: Vec<LitStr>,
    pub params: Vec<Field>,
    pub locals: Vec<(Field, Option<Tokens>)>,
    pub settings: Settings,
    pub items: Vec<ast::Item>,
    pub broken: Vec<Tokens>,
}

impl Pending {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.params.iter().chain(self.locals.iter().map(|(field, _)| field))
    }
}

#[derive(Default)]
struct Walk {
    pending: Vec<Pending>,
    has_passed_limit: bool,
}

impl Resolver<'_> {
    /// Puts every state in the chart, with all that its settings say.
    pub fn declare_states(&mut self, root: ast::State) -> Vec<Pending> {
        let mut walk = Walk::default();
        self.declare(root, ROOT, 0, &mut walk);
        for id in self.chart().ids() {
            self.settle_region(id, &mut walk.pending);
        }
        walk.pending
    }

    fn declare(&mut self, state: ast::State, parent: Id, level: usize, walk: &mut Walk) {
        let id = self.draft.states.len() as Id;
        if usize::from(id) > MAX_STATES || level > MAX_LEVELS {
            if !core::mem::replace(&mut walk.has_passed_limit, true) {
                let fault = if level > MAX_LEVELS { limits::too_deep } else { limits::too_many_states };
                self.report.finding(fault(state.name.span()));
            }
            self.damaged.insert(parent);
            return self.lose_state(&state);
        }
        for child in self.add_state(state, id, parent, walk) {
            self.declare(child, id, level + 1, walk);
        }
        self.draft.states[usize::from(id)].end = self.draft.states.len() as Id;
    }

    fn lose_state(&mut self, state: &ast::State) {
        self.lost_names.insert(text::name(&state.name));
        self.may_lead_anywhere = true;
        self.events.may_all_be_handled = true;
        for member in &state.members {
            if let Member::State(child) = member {
                self.lose_state(child);
            }
        }
    }

    /// Adds a state without its children, and returns them.
    fn add_state(&mut self, state: ast::State, id: Id, parent: Id, walk: &mut Walk) -> Vec<ast::State> {
        let ast::State { name, attrs, is_external, former_names, is_misnamed, has_faulty_params, mut params, members } =
            state;
        params.retain(|param| self.check_typed(param));
        let has_params = !params.is_empty();
        self.draft.states.push(State { has_params, ..State::new(text::name(&name), parent, id + 1, id == ROOT) });
        self.draft.state_locs.push(name.span());
        self.param_names.push(params.iter().map(|param| text::name(&param.name)).collect());
        self.facts.external.extend(is_external.then_some(id));
        if id != ROOT {
            self.ids.entry(text::name(&name)).or_insert(id);
        }
        if is_misnamed || has_faulty_params {
            self.withdraw_name(id);
            self.misnamed.extend(is_misnamed.then_some(id));
        }
        let (locals, items, broken) = (Vec::new(), Vec::new(), Vec::new());
        let mut pending =
            Pending { name, attrs, former_names, params, locals, settings: Settings::default(), items, broken };
        let mut children = Vec::new();
        for member in members {
            match member {
                Member::State(child) => children.push(child),
                Member::Events(span, events, skipped) => self.declare_events(id, span, events, &skipped),
                Member::Setting(span, setting) => pending.settings.add(span, setting, self.report),
                Member::Local(field, value) => self.add_local(&mut pending, field, value),
                Member::Item(item) => pending.items.push(item),
                Member::Broken(tokens) => {
                    self.damaged.insert(id);
                    self.lose_names(&tokens);
                    pending.broken.push(tokens);
                }
            }
        }
        self.value_names.push(pending.fields().map(|field| text::name(&field.name)).collect());
        walk.pending.push(pending);
        children
    }

    fn add_local(&mut self, state: &mut Pending, field: Field, value: Option<Tokens>) {
        if !self.check_typed(&field) {
            return;
        }
        let first = state.fields().find(|other| name::same(&other.name, &field.name));
        match first {
            Some(first) => {
                self.report.duplicate(field.name.span(), &format!("name `{}`", field.name), first.name.span())
            }
            None => state.locals.push((field, value)),
        }
    }

    /// Makes requests for a state's name fail in silence, after a fault that they would only repeat.
    pub fn withdraw_name(&mut self, id: Id) {
        let name = String::from(self.name(id));
        self.facts.external.push(id);
        self.facts.external.extend(self.ids.remove(&name));
        self.lost_names.insert(name);
    }

    /// Reports what the chart's own checks find, and mends it.
    pub fn check_states(&mut self) {
        for found in check::check_states(&self.draft) {
            match found.kind {
                Kind::NoStates if self.damaged.contains(&ROOT) => continue,
                Kind::NoStates => self.events.may_all_be_handled = true,
                Kind::DuplicateState(id) => {
                    self.withdraw_name(id);
                    self.misnamed.push(id);
                }
                Kind::TooManyHolders(id) => {
                    let max = self.chart().children(id).count() as u16;
                    self.draft.states[usize::from(id)].region = Region::Concurrent { max };
                }
                _ => {}
            }
            self.report.finding(found);
        }
    }

    /// The state that a name refers to.
    pub fn state_id(&mut self, word: &Ident) -> Option<Id> {
        let name = text::name(word);
        if let Some(&id) = self.ids.get(&name) {
            return Some(id);
        }
        if self.lost_names.contains(&name) {
            return None;
        }
        let names = self.draft.states[1..].iter().map(|state| state.name.as_str());
        let near = self.report.nearest(&name, names.clone().chain(["stay", "pop"]));
        let help = match near {
            _ if name == self.name(ROOT) => "that is the machine; name one of its states".into(),
            _ if self.events.declares(&name) => format!("that is an event; write `transition Target on {name};`"),
            Some(near) => format!("did you mean `{near}`?"),
            None if self.ids.is_empty() => format!("declare it with `State {name} {{}}`"),
            None => format!("declare it with `State {name} {{}}`, or name {}", one_of(names)),
        };
        self.facts.external.extend(near.and_then(|near| self.ids.get(near)));
        self.may_lead_anywhere |= near.is_none();
        self.report.error(word.span(), format!("unknown state `{name}`; {help}"));
        None
    }
}
