//! Requests for a transition, and the edges that they make.

use alloc::{format, string::String, vec::Vec};

use proc_macro2::Span;

use super::Resolver;
use crate::chart::{Edge, Id, MAX_EDGES_PER_STATE, Region, Target};
use crate::check::limits;
use crate::syntax::ast::{Named, Request, Tokens, Verb};
use crate::syntax::resolved::EdgeIndex;

impl Request {
    pub fn span(&self) -> Span {
        match self {
            Self::Stay(span) | Self::Pop(span) => *span,
            Self::To(_, named) => named.name.span(),
        }
    }

    pub fn args(&self) -> &[Tokens] {
        match self {
            Self::Stay(_) | Self::Pop(_) => &[],
            Self::To(_, named) => &named.args,
        }
    }
}

impl Resolver<'_> {
    /// Where a request of the current state leads, if it may be made.
    pub fn target(&mut self, request: &Request) -> Option<Target> {
        let (verb, named) = match request {
            Request::Stay(_) => return Some(Target::Stay),
            Request::Pop(span) => return self.check_pop(*span).then_some(Target::Pop),
            Request::To(verb, named) => (*verb, named),
        };
        let id = self.state_id(&named.name)?;
        let (target, is_in_place) = match verb {
            Verb::Plain => (Target::State(id), self.check_way_to(id, named.name.span())),
            Verb::Push(span) => (Target::Push(id), self.check_stacked(id, "push", span)),
            Verb::Clear(span) => (Target::Clear(id), self.check_stacked(id, "clear", span)),
        };
        let is_sound = self.check_arguments(id, named) && is_in_place;
        self.facts.external.extend((!is_sound).then_some(id));
        is_sound.then_some(target)
    }

    /// The sibling that the current state may move membership to. `what` is the construct that moves it.
    pub fn fuzzy_sibling(&mut self, request: &Request, what: &str) -> Option<Id> {
        let Request::To(Verb::Plain, named) = request else {
            self.report.error(request.span(), format!("{what} moves membership to a sibling; name one as the target"));
            return None;
        };
        let id = self.state_id(&named.name)?;
        let parent = self.chart().state(self.source).parent;
        if id == self.source || self.chart().state(id).parent != parent {
            let message =
                format!("{what} moves membership to a sibling; name another state of `{}`", self.name(parent));
            self.report.error(named.name.span(), message);
        } else if self.check_arguments(id, named) {
            return Some(id);
        }
        self.facts.external.push(id);
        None
    }

    fn check_pop(&mut self, span: Span) -> bool {
        let chart = self.chart();
        if chart.lineage(self.source).any(|id| chart.state(id).region == Region::Stack) {
            return true;
        }
        let owner = self.name(chart.state(self.source).parent);
        self.report.error(span, format!("`pop` needs a `stack` region; write `stack;` in `{owner}`"));
        false
    }

    fn check_stacked(&mut self, target: Id, verb: &str, span: Span) -> bool {
        let owner = self.chart().state(target).parent;
        let (name, owner_name) = (self.name(target), self.name(owner));
        let message = if self.chart().state(owner).region != Region::Stack {
            format!("`{verb}` needs a target whose parent is a `stack`; write `stack;` in `{owner_name}`")
        } else if !self.chart().contains(owner, self.source) {
            format!(
                "`{verb} {name}` works only in or inside its stack `{owner_name}`; use a plain transition from here"
            )
        } else {
            return true;
        };
        self.report.error(span, message);
        false
    }

    fn check_arguments(&mut self, target: Id, named: &Named) -> bool {
        let params = &self.param_names[usize::from(target)];
        if params.len() == named.args.len() {
            return true;
        }
        let (name, given) = (self.name(target), named.args.len());
        let message = match params.len() {
            0 => format!("state `{name}` takes no arguments; write `{name}` alone"),
            count => {
                let (plural, verb) = (if count == 1 { "" } else { "s" }, if given == 1 { "was" } else { "were" });
                let usage = format!("{name}({})", params.join(", "));
                format!("state `{name}` takes {count} argument{plural} but {given} {verb} given; write `{usage}`")
            }
        };
        self.report.error(named.name.span(), message);
        false
    }

    /// Adds the edges of one line of the current state, and returns the index of the first.
    pub fn add_line(&mut self, edges: Vec<(Edge<String>, Span)>) -> Option<EdgeIndex> {
        let first = self.draft.edges.len();
        if let Some(&(_, span)) = edges.get(MAX_EDGES_PER_STATE - (first - self.first_edge)) {
            if self.overfull.replace(self.source) != Some(self.source) {
                self.report.finding(limits::too_many_edges(span));
            }
            self.may_lead_anywhere = true;
            return None;
        }
        let line = self.draft.edges[self.first_edge..].last().map_or(0, |edge| edge.line + 1);
        for (edge, span) in edges {
            self.draft.edges.push(Edge { line, ..edge });
            self.draft.edge_locs.push(span);
        }
        Some(first)
    }
}
