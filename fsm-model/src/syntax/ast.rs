//! A machine as written. Names are not yet resolved, and Rust code is raw tokens.

use alloc::{boxed::Box, vec::Vec};
use core::time::Duration;

use proc_macro2::{Group, Ident, Span, TokenTree};
use syn::{Attribute, Generics, LitStr, Type};

use super::resolved::{Events, Field, Pattern};
use crate::chart::History;

pub type Tokens = Vec<TokenTree>;

pub enum Source {
    Inline(Box<Machine>),
    File(LitStr),
}

pub struct Machine {
    pub generics: Generics,
    pub params: Vec<Field>,
    pub root: State,
}

pub struct State {
    pub name: Ident,
    pub attrs: Vec<Attribute>,
    pub is_external: bool,
    pub former_names: Vec<LitStr>,
    /// Whether the name is unfit for a state.
    pub is_misnamed: bool,
    /// Whether the parameters were faulty, so that no request for the state can be checked.
    pub has_faulty_params: bool,
    pub params: Vec<Field>,
    pub members: Vec<Member>,
}

/// One thing in a state's body, and the span of its keyword.
pub enum Member {
    State(State),
    /// The event type, if it could be read, and the tokens of what could not.
    Events(Span, Option<Events>, Tokens),
    Setting(Span, Setting),
    /// A local and its initial value, which is missing after a fault.
    Local(Field, Option<Tokens>),
    Item(Item),
    /// What was skipped after a fault.
    Broken(Tokens),
}

pub enum Setting {
    Initial,
    Final,
    History(History),
    Priority(i32),
    Credits(u16),
    Latency(Time),
    Fuzzy(Option<Time>),
    Stack,
    Concurrent(Option<u16>),
    Parallel,
    SubMachine(Box<Type>, Tokens),
}

/// Something that runs.
pub struct Item {
    /// The span of its keyword.
    pub span: Span,
    /// All of it, to see what it mentions if it is dropped.
    pub tokens: Tokens,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Handler(Handler, Group),
    Line(Box<Line>),
    Defer(Pattern),
}

pub enum Handler {
    Enter,
    Update,
    Exit,
    Pause,
    Resume,
    Member,
    Every(Time),
    Event(Pattern, Option<Tokens>),
    Before(Pattern, Option<Tokens>),
}

pub struct Line {
    pub goal: Goal,
    pub trigger: Option<(Span, Trigger)>,
    pub chance: Option<Chance>,
    pub guard: Option<Tokens>,
    pub by: Option<(Span, Tokens)>,
    pub action: Option<Group>,
    /// Whether a fault in it has been reported.
    pub is_faulty: bool,
    /// The lack of a `;`, which is worth a report only if the line is otherwise right and not half typed.
    pub unfinished: Option<syn::Error>,
}

pub enum Goal {
    One(Request),
    Choose(Vec<(Request, Tokens)>),
    Best(Vec<(Request, Tokens)>),
}

pub enum Request {
    Stay(Span),
    Pop(Span),
    To(Verb, Named),
}

/// How a state is asked for. The span is that of the keyword.
#[derive(Clone, Copy)]
pub enum Verb {
    Plain,
    Push(Span),
    Clear(Span),
}

/// A state's name with its arguments.
pub struct Named {
    pub name: Ident,
    pub args: Vec<Tokens>,
}

pub enum Trigger {
    Event(Pattern),
    After(Time),
    Every(Time),
    When(Tokens),
    Enter,
    Done,
}

pub enum Time {
    Fixed(Duration),
    Computed(Tokens),
}

pub enum Chance {
    Percent(f32),
    Computed(Tokens),
}
