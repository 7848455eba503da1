//! The methods of `fsm`, and where each may be called.

use alloc::{format, string::String, vec};

use proc_macro2::{Group, Ident, Span, TokenTree};
use syn::{Error, Result};

use super::Resolver;
use super::code::{Place, Scope};
use super::events::Usage;
use crate::chart::{Caller, Edge, Region, Target, Trigger};
use crate::diagnostic::nearest;
use crate::syntax::ast::{self, Named, Verb};
use crate::syntax::cursor::Cursor;
use crate::syntax::parse::{expr, name};
use crate::syntax::report::{error_over, one_of};
use crate::syntax::resolved::{Call, EdgeIndex, Piece, Request};
use crate::syntax::text;

/// The methods that name a state or an event, and how each is written.
const REWRITTEN: [(&str, &str); 5] = [
    ("set_state", "fsm.set_state(State)"),
    ("push", "fsm.push(State)"),
    ("pop", "fsm.pop()"),
    ("raise", "fsm.raise(Event)"),
    ("is_in", "fsm.is_in(State)"),
];
const QUERIES: [&str; 7] = ["dt", "time_in_state", "rng", "source", "target", "degree", "is_active"];

impl Resolver<'_> {
    /// Takes `fsm`, and the call after it unless that stays as it is.
    pub fn handle(&mut self, cursor: &mut Cursor, scope: &mut Scope) -> Piece {
        let (start, span) = (cursor.mark(), cursor.span());
        cursor.skip(1);
        if !cursor.is(".") || cursor.is_pair(0, "..") {
            return self.stray_handle(cursor, start, span);
        }
        let word = cursor.text(1);
        let is_known = QUERIES.contains(&word) || REWRITTEN.iter().any(|&(method, _)| method == word);
        let method = match cursor.tree(1) {
            Some(TokenTree::Ident(method)) if is_known || cursor.text(2) == "(" => method.clone(),
            // Half typed: the compiler reports it, and an editor completes it.
            _ => {
                self.may_lead_anywhere = true;
                return Piece::Handle(span, String::new());
            }
        };
        let is_query = QUERIES.contains(&word);
        let allowed = self.check_place(&method, &scope.place);
        if is_query {
            // Even out of place it keeps its type, for the code around it.
            self.report.ok(allowed);
            return Piece::Handle(span, text::name(&method));
        }
        cursor.skip(2);
        let args = cursor.eat_group("(");
        let is_empty = args.as_ref().is_none_or(|args| args.stream().is_empty());
        self.may_lead_anywhere |= is_empty && (method == "set_state" || method == "push");
        let call = allowed.and_then(|()| self.call(&method, args, scope));
        let call = self.report.ok(call).flatten().unwrap_or_else(|| {
            self.excuse(&cursor.since(start + 3));
            Call::Faulty
        });
        Piece::Call(span, call)
    }

    fn stray_handle(&mut self, cursor: &mut Cursor, start: usize, span: Span) -> Piece {
        cursor.rewind(start);
        let is_binding = matches!(cursor.text_before(1), "let" | "|") || cursor.text_before(2) == "let";
        cursor.skip(1);
        if is_binding && matches!(cursor.text(0), "=" | ":" | ";" | "|") {
            self.report.error(span, "`fsm` is reserved for the machine itself; choose another name");
            return Piece::Token(Ident::new("_fsm", span).into());
        }
        let fix = "call its methods here, and pass their results on";
        self.report.error(span, format!("`fsm` can be used only as `fsm.method(…)`; {fix}"));
        self.may_lead_anywhere = true;
        Piece::Call(span, Call::Faulty)
    }

    fn check_place(&self, method: &Ident, place: &Place) -> Result<()> {
        let chart = self.chart();
        let is_fuzzy_child = |id| matches!(self.region_around(id), Some(Region::Fuzzy { .. }));
        let is_membership = matches!(place, Place::By | Place::Caller(Caller::Member));
        let is_entry = matches!(place, Place::Local | Place::Caller(Caller::Enter | Caller::Resume));
        let fault = match text::name(method).as_str() {
            "set_state" if matches!(place, Place::Caller(_)) => return Ok(()),
            "push" | "pop" if matches!(place, Place::Caller(_)) && !is_membership => return Ok(()),
            "set_state" | "push" | "pop" => format!("cannot be called in {}", no_request(place)),
            "source" | "target" if matches!(place, Place::Action) => return Ok(()),
            "source" if !is_entry => {
                "is known only in `OnEnter`, `OnResume`, a `do` block and the value of a local".into()
            }
            "target" if !matches!(place, Place::Exit | Place::Pause) => {
                "is known only in `OnExit`, `OnPause` and a `do` block".into()
            }
            "time_in_state" if is_membership => {
                "has no value in `OnMember` or a `by` line, which run while the state is not entered".into()
            }
            "degree" | "is_active" if !chart.lineage(self.source).any(is_fuzzy_child) => {
                "needs a state inside a `fuzzy` region; elsewhere, ask `fsm.is_in(State)`".into()
            }
            _ => return Ok(()),
        };
        Err(Error::new(method.span(), format!("`fsm.{method}` {fault}")))
    }

    /// `Ok(None)` is a fault that has been reported.
    fn call(&mut self, method: &Ident, args: Option<Group>, scope: &mut Scope) -> Result<Option<Call>> {
        let name = text::name(method);
        let Some(&(_, usage)) = REWRITTEN.iter().find(|&&(known, _)| known == name) else {
            return Err(unknown_method(method));
        };
        let is_member = scope.place == Place::Caller(Caller::Member) && name == "set_state";
        let usage = if is_member { "fsm.set_state(Sibling, factor)" } else { usage };
        let misuse = |why: &str| Error::new(method.span(), format!("{why}; write `{usage}`"));
        let args = expr::arguments(&args.ok_or_else(|| misuse(&format!("`{name}` is a method")))?)?;
        let span = method.span();
        Ok(match (name.as_str(), args.as_slice()) {
            ("set_state", [state, factor]) if is_member => {
                let request = ast::Request::To(Verb::Plain, self.named_state(state, usage)?);
                let sibling = self.fuzzy_sibling(&request, "`fsm.set_state` in `OnMember`");
                let edge = sibling.and_then(|id| self.call_edge(Target::State(id), request.span(), scope));
                edge.map(|edge| Call::Move(edge, self.code(factor, scope)))
            }
            ("set_state", [_]) if is_member => {
                return Err(misuse("`OnMember` runs while the state is not entered, so it can only move membership"));
            }
            ("set_state", [_, _]) => {
                let why = "a second argument moves membership, which only the `OnMember` of a `fuzzy` region may do";
                return Err(Error::new(span, format!("{why}; pass a state's arguments as `fsm.set_state(State(…))`")));
            }
            ("set_state", [state]) => self.named_request(Verb::Plain, state, usage, scope)?,
            ("push", [state]) => self.named_request(Verb::Push(span), state, usage, scope)?,
            ("pop", []) => self.request(&ast::Request::Pop(span), scope),
            ("raise", [event]) => self.raise(event, scope)?,
            ("is_in", [state]) => match self.named_state(state, usage)? {
                Named { name, args } if args.is_empty() => self.state_id(&name).map(Call::IsIn),
                Named { name, .. } => return Err(error_over(state, format!("name the state alone, as in `{name}`"))),
            },
            _ => return Err(misuse(&format!("wrong number of arguments to `fsm.{name}`"))),
        })
    }

    /// An argument that must name a state literally.
    fn named_state(&mut self, tokens: &[TokenTree], usage: &str) -> Result<Named> {
        let mut cursor = Cursor::new(tokens.iter().cloned());
        let named = name::named(&mut cursor, self.report).ok().filter(|_| cursor.is_empty());
        let is_state = |named: &Named| {
            let name = text::name(&named.name);
            self.ids.contains_key(&name) || self.lost_names.contains(&name) || !name.starts_with(char::is_lowercase)
        };
        named.filter(is_state).ok_or_else(|| {
            self.may_lead_anywhere = true;
            let fix = format!("write `{usage}` with a literal name, in each branch of an `if` or `match` if need be");
            error_over(tokens, format!("this is not the name of a state; {fix}"))
        })
    }

    fn named_request(
        &mut self,
        verb: Verb,
        state: &[TokenTree],
        usage: &str,
        scope: &mut Scope,
    ) -> Result<Option<Call>> {
        let named = self.named_state(state, usage)?;
        Ok(self.request(&ast::Request::To(verb, named), scope))
    }

    fn request(&mut self, request: &ast::Request, scope: &mut Scope) -> Option<Call> {
        let (target, span) = (self.target(request)?, request.span());
        let edge = self.call_edge(target, span, scope)?;
        let args = request.args().iter().map(|arg| self.code(arg, scope)).collect();
        Some(Call::Request(Request { edge, args, span }))
    }

    /// The one edge of this handler's calls with this target.
    fn call_edge(&mut self, target: Target, span: Span, scope: &mut Scope) -> Option<EdgeIndex> {
        let Place::Caller(caller) = &scope.place else { return None };
        if let Some(&(_, edge)) = scope.edges.iter().find(|&&(known, _)| known == target) {
            return Some(edge);
        }
        let edge =
            Edge { guard: scope.guard.clone(), ..Edge::new(self.source, 0, Trigger::Call(caller.clone()), target) };
        self.add_line(vec![(edge, span)]).inspect(|&edge| scope.edges.push((target, edge)))
    }

    fn raise(&mut self, tokens: &[TokenTree], scope: &mut Scope) -> Result<Option<Call>> {
        let mut cursor = Cursor::new(tokens.iter().cloned());
        let name = name::bare(&mut cursor, "an event", self.report);
        let fields = cursor.eat_group("(").or_else(|| cursor.eat_group("{"));
        let is_event =
            |name: &Ident| self.events.declares(&text::name(name)) || !text::name(name).starts_with(char::is_lowercase);
        let Some(name) = name.ok().filter(|name| cursor.is_empty() && is_event(name)) else {
            let message = "this is not the name of an event; write `fsm.raise(Event)` with a literal name";
            return Err(error_over(tokens, message));
        };
        name::check(&name)?;
        let is_sound = self.check_event(&name, &[]) && self.check_shape(&name, fields.as_ref(), Usage::Raise);
        Ok(is_sound.then(|| Call::Raise(name, self.code(fields.map(TokenTree::Group).as_slice(), scope))))
    }
}

/// A place that cannot ask for a transition, why, and what to do instead.
fn no_request(place: &Place) -> &'static str {
    match place {
        Place::Exit => {
            "`OnExit`, as a transition is already under way; raise an event, or call it in the target's `OnEnter`"
        }
        Place::Pause => "`OnPause`, as a push is already under way; raise an event instead",
        Place::Before => "`OnBefore`, which only watches events; use `OnEvent` or a `transition` line",
        Place::Guard => "a guard, which only tests; make the state the target of a line",
        Place::Action => "a `do` block, as its line has already chosen the target; use `OnEvent`, or raise an event",
        Place::By => "a `by` line, which runs while the state is not entered; write another `by` line",
        Place::Caller(_) => "`OnMember`, which runs while the state is not entered; call it in `OnUpdate`",
        Place::Local | Place::Expression => "an expression like this; call it in a handler such as `OnEnter`",
    }
}

fn unknown_method(method: &Ident) -> Error {
    let methods = REWRITTEN.iter().map(|&(method, _)| method).chain(QUERIES);
    let name = text::name(method);
    let synonym = match name.as_str() {
        "send" | "emit" | "fire" | "trigger" => Some("raise"),
        "goto" | "transition" | "transition_to" | "change_state" => Some("set_state"),
        "state" | "current_state" => Some("is_in"),
        "elapsed" => Some("time_in_state"),
        _ => None,
    };
    let help = match synonym.or_else(|| nearest(&name, methods.clone())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("expected {}", one_of(methods)),
    };
    Error::new(method.span(), format!("`fsm` has no method `{name}`; {help}"))
}
