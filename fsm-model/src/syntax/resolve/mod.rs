//! A syntax tree to a checked chart.
//!
//! What has a fault is reported and left out. What it mentioned is excused from the checks that would miss it.

mod call;
mod code;
mod events;
mod items;
mod lines;
mod params;
mod regions;
mod renames;
mod request;
mod states;
mod uses;
mod values;

use alloc::{collections::BTreeMap, collections::BTreeSet, format, string::String, vec::Vec};

use proc_macro2::{Ident, Span, TokenTree};

use self::events::EventTable;
use super::cursor::visit_words;
use super::report::Report;
use super::resolved::{Body, Inline};
use super::{ast, text};
use crate::chart::{Chart, Id, ROOT};
use crate::check::{self, Facts};
use crate::diagnostic::Kind;
use crate::draft::Draft;

struct Resolver<'r> {
    report: &'r mut Report,
    /// The earlier machines that run this one, directly or through others.
    hosts: &'r BTreeSet<String>,
    draft: Draft<Span>,
    facts: Facts<Span>,
    /// The states that a request may name.
    ids: BTreeMap<String, Id>,
    /// The parameters of each state, by id.
    param_names: Vec<Vec<String>>,
    /// The parameters and locals of each state, by id. The root's take in the context.
    value_names: Vec<Vec<String>>,
    /// Parameters and locals that have no type.
    lost_values: BTreeSet<String>,
    /// Names that a reported fault may have cost their declaration, so that their uses fail in silence.
    lost_names: BTreeSet<String>,
    /// States whose names are not fit for a variant.
    misnamed: Vec<Id>,
    /// States with a member that could not be read, and so may be more than they seem.
    damaged: BTreeSet<Id>,
    /// Whether something dropped may have led to any state.
    may_lead_anywhere: bool,
    events: EventTable,
    /// The state whose code is being resolved.
    source: Id,
    /// The index of its first edge.
    first_edge: usize,
    /// The last state reported for having too many edges.
    overfull: Option<Id>,
}

pub fn machine(mut machine: ast::Machine, hosts: &BTreeSet<String>, report: &mut Report) -> Inline {
    let mut resolver = Resolver::new(hosts, report);
    let mut pending = resolver.declare_states(machine.root);
    for param in &mut machine.params {
        resolver.value_names[usize::from(ROOT)].push(text::name(&param.name));
        if !resolver.check_typed(param) {
            // Callers still pass it, and most often as a reference.
            param.ty = syn::parse_quote!(&impl ::core::marker::Sized);
        }
    }
    resolver.check_states();
    resolver.check_former_names(&pending);
    resolver.demote_unreachable_params(&mut pending);
    let mut bodies: Vec<_> = (ROOT..).zip(pending).map(|(id, state)| resolver.body(id, state)).collect();
    resolver.check_edges();
    resolver.check_events_are_handled();
    resolver.rename_misnamed(&mut bodies);
    let (events, draft) = (resolver.events.into_events(), resolver.draft);
    Inline { generics: machine.generics, params: machine.params, events, draft, bodies, has_errors: false }
}

impl<'r> Resolver<'r> {
    fn new(hosts: &'r BTreeSet<String>, report: &'r mut Report) -> Self {
        let draft = Draft::default();
        Self {
            report,
            hosts,
            facts: Facts::of(&draft),
            draft,
            ids: BTreeMap::new(),
            lost_names: BTreeSet::new(),
            misnamed: Vec::new(),
            damaged: BTreeSet::new(),
            may_lead_anywhere: false,
            events: EventTable::default(),
            source: ROOT,
            first_edge: 0,
            overfull: None,
            param_names: Vec::new(),
            value_names: Vec::new(),
            lost_values: BTreeSet::new(),
        }
    }

    fn chart(&self) -> Chart<'_, String> {
        self.draft.chart()
    }

    fn name(&self, id: Id) -> &str {
        &self.chart().state(id).name
    }

    /// Counts the states that dropped tokens mention as reached, and the events as handled.
    /// Tells whether they mention a state, and whether an event.
    fn excuse(&mut self, tokens: &[TokenTree]) -> (bool, bool) {
        let (mut has_state, mut has_event) = (false, false);
        visit_words(tokens, &mut |word, _| {
            let name = text::name(word);
            self.facts.external.extend(self.ids.get(&name).inspect(|_| has_state = true));
            has_event |= self.events.mark_handled(&name);
        });
        (has_state, has_event)
    }

    fn lose_names(&mut self, tokens: &[TokenTree]) {
        visit_words(tokens, &mut |word, _| self.lost_names.extend([text::name(word)]));
    }

    fn check_edges(&mut self) {
        for found in check::check_edges(&self.draft, &self.facts) {
            if !(self.may_lead_anywhere && found.kind == Kind::Unreachable) {
                self.report.finding(found);
            }
        }
    }

    /// Comes last, so that messages show the names as written.
    fn rename_misnamed(&mut self, bodies: &mut [Body]) {
        let mut taken: BTreeSet<_> = self.draft.states.iter().map(|state| state.name.clone()).collect();
        for id in self.misnamed.iter().map(|&id| usize::from(id)) {
            let mut name = format!("Misnamed{id}");
            while !taken.insert(name.clone()) {
                name.push('X');
            }
            bodies[id].name = Ident::new(&name, bodies[id].name.span());
            self.draft.states[id].name = name;
        }
    }
}
