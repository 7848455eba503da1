//! The code of a state: its locals, handlers and `defer`s.

use alloc::{boxed::Box, collections::BTreeMap, format, string::String, vec::Vec};

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use super::Resolver;
use super::code::{Place, Scope, ends_in_sure_call, faulty_code};
use super::events::pattern_text;
use super::states::Pending;
use crate::chart::{Caller, Id, ROOT, Region, Time};
use crate::check::{Cover, Taker};
use crate::syntax::ast::{self, ItemKind};
use crate::syntax::resolved::{Body, Handler, Item, SubMachine, TimeCode, TriggerCode};
use crate::syntax::text;

pub fn time_text(time: &ast::Time) -> Time<String> {
    match time {
        ast::Time::Fixed(duration) => Time::Fixed(*duration),
        ast::Time::Computed(tokens) => Time::Computed(text::source(tokens)),
    }
}

impl Resolver<'_> {
    pub fn body(&mut self, id: Id, state: Pending) -> Body {
        (self.source, self.first_edge) = (id, self.draft.edges.len());
        let Pending { name, attrs, former_names, params, locals, settings, items, broken } = state;
        broken.iter().for_each(|tokens| self.excuse_broken(tokens));
        let locals = locals.into_iter().map(|(field, value)| {
            let value =
                value.map_or_else(|| faulty_code(field.name.span()), |value| self.code_in(Place::Local, &value));
            (field, value)
        });
        let locals = locals.collect();
        let latency = settings.latency.map(|(_, time)| self.time(&time));
        let fuzzy_period = settings.fuzzy_period.map(|time| self.time(&time));
        let sub_machine =
            settings.sub_machine.map(|(_, (ty, args))| SubMachine { ty, args: self.code_in(Place::Expression, &args) });
        let periods = items.iter().filter_map(|item| match &item.kind {
            ItemKind::Handler(ast::Handler::Every(time), _) => Some(time_text(time)),
            _ => None,
        });
        let periods = periods.collect();
        let mut handlers = BTreeMap::new();
        let items = items.into_iter().filter_map(|item| self.item(item, &mut handlers)).collect();
        let former_names = former_names.iter().map(syn::LitStr::value).collect();
        Body { name, attrs, former_names, params, locals, latency, fuzzy_period, periods, sub_machine, items }
    }

    /// What stops short of a block may be half typed, and still to name its state or event.
    fn excuse_broken(&mut self, tokens: &[TokenTree]) {
        let (has_state, has_event) = self.excuse(tokens);
        if !matches!(tokens.last(), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace) {
            self.may_lead_anywhere |= !has_state;
            self.events.may_all_be_handled |= !has_event;
        }
    }

    /// `handlers` holds those that a state may have only once.
    fn item(&mut self, item: ast::Item, handlers: &mut BTreeMap<&'static str, Span>) -> Option<Item> {
        let resolved = match item.kind {
            ItemKind::Line(line) => self.line(*line).map(|line| Item::Line(Box::new(line))),
            ItemKind::Defer(pattern) => self.covers(&pattern, &[]).map(|covers| {
                self.add_taker(item.span, None, covers, false);
                Item::Defer(pattern)
            }),
            ItemKind::Handler(head, block) => {
                let is_in_place = self.check_handler(&head, item.span, handlers)
                    && (!matches!(head, ast::Handler::Member) || self.check_member_values(&item.tokens));
                is_in_place.then(|| self.handler(head, block, item.span)).flatten()
            }
        };
        match &resolved {
            Some(resolved) => self.check_runs_when_done(resolved, item.span),
            None => _ = self.excuse(&item.tokens),
        }
        resolved
    }

    /// Reports what waits for a tick or an event in a state that is active only while the machine is done.
    fn check_runs_when_done(&mut self, item: &Item, span: Span) {
        let chart = self.chart();
        let Some(top) = chart.lineage(self.source).take_while(|&id| id != ROOT).last() else { return };
        let (region, is_final) = (&chart.state(ROOT).region, |id| chart.state(id).is_final);
        if !is_final(top) || (*region == Region::Parallel && !chart.children(ROOT).all(is_final)) {
            return;
        }
        // Membership flows out of a fuzzy state while it is not active.
        let is_fuzzy = matches!(region, Region::Fuzzy { .. });
        let can_run = match item {
            Item::Line(line) if line.by.is_some() => is_fuzzy,
            Item::Line(line) => matches!(line.trigger, TriggerCode::Enter | TriggerCode::Done),
            Item::Handler(Handler::Member, _) => is_fuzzy,
            Item::Handler(handler, _) => {
                matches!(handler, Handler::Enter | Handler::Exit | Handler::Pause | Handler::Resume)
            }
            Item::Defer(_) => false,
        };
        if !can_run {
            let name = self.name(top);
            let why = format!("the machine is done in the `final` state `{name}`, and then ignores ticks and events");
            let fix =
                format!("to go on from `{name}`, as for a respawn, remove its `final;`, or call `reset` from outside");
            self.report.error(span, format!("this never runs: {why}; {fix}"));
        }
    }

    pub fn add_taker(&mut self, loc: Span, edge: Option<usize>, covers: Vec<Cover>, is_guarded: bool) {
        self.facts.takers.push(Taker { source: self.source, loc, edge, covers, is_guarded });
    }

    pub fn time(&mut self, time: &ast::Time) -> TimeCode {
        match time {
            ast::Time::Fixed(duration) => TimeCode::Fixed(*duration),
            ast::Time::Computed(tokens) => TimeCode::Computed(self.code_in(Place::Expression, tokens)),
        }
    }

    /// Whether the current state is a child of a fuzzy region, as `what` needs.
    pub fn check_fuzzy_child(&mut self, span: Span, what: &str) -> bool {
        let is_fuzzy = matches!(self.region_around(self.source), Some(Region::Fuzzy { .. }));
        if !is_fuzzy {
            self.needs_region(span, what, "fuzzy", self.source);
        }
        is_fuzzy
    }

    fn check_handler(&mut self, head: &ast::Handler, span: Span, handlers: &mut BTreeMap<&'static str, Span>) -> bool {
        let name = match head {
            ast::Handler::Enter => "OnEnter",
            ast::Handler::Update => "OnUpdate",
            ast::Handler::Exit => "OnExit",
            ast::Handler::Pause => "OnPause",
            ast::Handler::Resume => "OnResume",
            ast::Handler::Member if self.check_fuzzy_child(span, "`OnMember`") => "OnMember",
            ast::Handler::Member => return false,
            ast::Handler::Every(_) | ast::Handler::Event(..) | ast::Handler::Before(..) => return true,
        };
        if let Some(&first) = handlers.get(name) {
            self.report.duplicate(span, &format!("`{name}` in `{}`", self.name(self.source)), first);
            return false;
        }
        handlers.insert(name, span);
        true
    }

    fn handler(&mut self, head: ast::Handler, block: Group, span: Span) -> Option<Item> {
        let mut guard_text = None;
        let (head, place) = match head {
            ast::Handler::Enter => (Handler::Enter, Place::Caller(Caller::Enter)),
            ast::Handler::Update => (Handler::Update, Place::Caller(Caller::Update)),
            ast::Handler::Resume => (Handler::Resume, Place::Caller(Caller::Resume)),
            ast::Handler::Member => (Handler::Member, Place::Caller(Caller::Member)),
            ast::Handler::Exit => (Handler::Exit, Place::Exit),
            ast::Handler::Pause => (Handler::Pause, Place::Pause),
            ast::Handler::Every(time) => {
                (Handler::Every(self.time(&time)), Place::Caller(Caller::Every(time_text(&time))))
            }
            ast::Handler::Before(pattern, guard) => {
                self.covers(&pattern, &[])?;
                (Handler::Before(pattern, guard.map(|guard| self.code_in(Place::Guard, &guard))), Place::Before)
            }
            ast::Handler::Event(pattern, guard) => {
                let covers = self.covers(&pattern, &[])?;
                self.add_taker(span, None, covers, guard.is_some());
                guard_text = guard.as_deref().map(text::source);
                let place = Place::Caller(Caller::Event(pattern_text(&pattern)));
                (Handler::Event(pattern, guard.map(|guard| self.code_in(Place::Guard, &guard))), place)
            }
        };
        let code = self.whole_code(&[TokenTree::Group(block)], Scope::new(place, guard_text));
        if matches!(head, Handler::Enter) {
            self.facts.sure_calls.extend(ends_in_sure_call(&code));
        }
        Some(Item::Handler(head, code))
    }
}
