//! A machine with every name resolved: its chart, and the Rust code that hangs on it.
//!
//! Whatever could not be parsed or resolved is left out, so this is always fit to expand.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::time::Duration;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::{Attribute, Generics, LitStr, Path, Type, Variant, Visibility};

use crate::chart::{Id, Time};
use crate::draft::Draft;

/// An index into the chart's edges.
pub type EdgeIndex = usize;

/// All the machines of one invocation.
pub struct Invocation {
    /// The machines, in written order.
    pub machines: Vec<Machine>,
    /// Every fault found.
    pub errors: Vec<syn::Error>,
}

/// One `machine` item.
pub struct Machine {
    /// What stands before the body.
    pub header: Header,
    /// The body.
    pub source: Source,
}

/// The attributes and name of a machine.
pub struct Header {
    /// The attributes, without `derive` and `fsm`.
    pub attrs: Vec<Attribute>,
    /// The paths in `#[derive(…)]`.
    pub derives: Vec<Path>,
    /// `#[fsm(max_transitions = N)]`.
    pub max_transitions: Option<u32>,
    /// `#[fsm(queue = N)]`.
    pub queue: Option<u16>,
    /// `#[fsm(crate = path)]`.
    pub runtime: Option<Path>,
    /// The visibility of every generated type.
    pub vis: Visibility,
    /// The machine's name.
    pub name: Ident,
}

/// Where a machine's states are written.
pub enum Source {
    /// In the macro.
    Inline(Box<Inline>),
    /// `from "file.xml";`
    File(LitStr),
}

/// A machine written in the macro.
pub struct Inline {
    /// The generics, with the `where` clause.
    pub generics: Generics,
    /// The context.
    pub params: Vec<Field>,
    /// The event type.
    pub events: Events,
    /// The chart. It may lack any state but the root if there were errors.
    pub draft: Draft<Span>,
    /// The code of each state, by [`Id`].
    pub bodies: Vec<Body>,
    /// Whether any fault was reported in this machine.
    pub has_errors: bool,
}

/// `name: Type`.
pub struct Field {
    /// The name.
    pub name: Ident,
    /// The type.
    pub ty: Type,
    /// What `#[serde(…)]` says of a state's parameter or local.
    pub saving: Saving,
}

/// How a parameter or local is saved and loaded.
#[derive(Default)]
pub struct Saving {
    /// `skip`.
    pub is_skipped: bool,
    /// The function that `default` stands for or names.
    pub default: Option<Path>,
    /// Each `alias`.
    pub aliases: Vec<String>,
}

/// A machine's event type.
#[allow(clippy::large_enum_variant, reason = "a machine has only one")]
pub enum Events {
    /// There is no `events` item.
    None,
    /// `events { … }`.
    Declared {
        /// The attributes of the enum.
        attrs: Vec<Attribute>,
        /// Its variants, without duplicates.
        variants: Vec<Variant>,
    },
    /// `events path::To::Event;`
    Shared(Type),
}

/// The code in one state.
pub struct Body {
    /// The state's name; the machine's for the root.
    pub name: Ident,
    /// The attributes for the state's variant, without `fsm`.
    pub attrs: Vec<Attribute>,
    /// The name in each `#[fsm(was = "…")]`.
    pub former_names: Vec<String>,
    /// The parameters.
    pub params: Vec<Field>,
    /// The `let` items and their initial values. No two parameters or locals share a name.
    pub locals: Vec<(Field, Code)>,
    /// `latency TIME;`
    pub latency: Option<TimeCode>,
    /// `fuzzy every TIME;`
    pub fuzzy_period: Option<TimeCode>,
    /// The period of each `OnEvery`, in written order, as a chart would spell it.
    pub periods: Vec<Time<String>>,
    /// `machine Path(args);`
    pub sub_machine: Option<SubMachine>,
    /// Handlers, lines and `defer`s, in written order.
    pub items: Vec<Item>,
}

impl Body {
    /// The parameters, then the locals.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.params.iter().chain(self.locals.iter().map(|(field, _)| field))
    }
}

/// `machine Path(args);`
pub struct SubMachine {
    /// The machine's type.
    pub ty: Type,
    /// What stands between the parentheses.
    pub args: Code,
}

/// Something that runs.
pub enum Item {
    /// A handler and its block, braces included.
    Handler(Handler, Code),
    /// A `transition`.
    Line(Box<Line>),
    /// `defer PATTERN;`
    Defer(Pattern),
}

/// The head of a handler.
pub enum Handler {
    /// `OnEnter`.
    Enter,
    /// `OnUpdate`.
    Update,
    /// `OnExit`.
    Exit,
    /// `OnPause`.
    Pause,
    /// `OnResume`.
    Resume,
    /// `OnMember`.
    Member,
    /// `OnEvery(TIME)`.
    Every(TimeCode),
    /// `OnEvent(PATTERN [if EXPR])`.
    Event(Pattern, Option<Code>),
    /// `OnBefore(PATTERN [if EXPR])`.
    Before(Pattern, Option<Code>),
}

/// A `transition`.
pub struct Line {
    /// Where it leads.
    pub goal: Goal,
    /// When it is tested.
    pub trigger: TriggerCode,
    /// `chance P`.
    pub chance: Option<ChanceCode>,
    /// `if EXPR`.
    pub guard: Option<Code>,
    /// `by EXPR`. Such a line is polled and has one plain target.
    pub by: Option<Code>,
    /// The `do` block, braces included.
    pub action: Option<Code>,
}

/// Where a line leads.
pub enum Goal {
    /// A state, `stay`, `push`, `pop` or `clear`.
    One(Request),
    /// `choose { … }`: at least one option, each with its weight.
    Choose(Vec<(Request, Code)>),
    /// `best { … }`: at least one option, each with its score.
    Best(Vec<(Request, Code)>),
}

/// A target with its arguments.
pub struct Request {
    /// The edge that says where it leads.
    pub edge: EdgeIndex,
    /// One argument for each parameter of the target.
    pub args: Vec<Code>,
    /// The target as written.
    pub span: Span,
}

/// When a line is tested.
pub enum TriggerCode {
    /// `on PATTERN`.
    Event(Pattern),
    /// No trigger.
    Polled,
    /// `after TIME`.
    After(TimeCode),
    /// `every TIME`.
    Every(TimeCode),
    /// `when EXPR`.
    When(Code),
    /// `on enter`.
    Enter,
    /// `on done`.
    Done,
}

/// A `TIME`.
pub enum TimeCode {
    /// A literal.
    Fixed(Duration),
    /// A `Duration` expression, without its parentheses.
    Computed(Code),
}

/// A `P`.
pub enum ChanceCode {
    /// A literal, from 0 to 100.
    Percent(f32),
    /// An `f32` expression, without its parentheses.
    Computed(Code),
}

/// An event pattern: alternatives joined by `|`.
pub struct Pattern(pub Vec<Alternative>);

/// One alternative of a [`Pattern`].
pub enum Alternative {
    /// `_`.
    Any(Span),
    /// A variant's name and its `(…)` or `{…}`, which is empty if the name stands alone.
    Variant(Ident, TokenStream),
}

/// The user's Rust, untouched but for the uses of `fsm`.
#[derive(Default)]
pub struct Code(pub Vec<Piece>);

/// A part of [`Code`].
pub enum Piece {
    /// A token, or a whole group with no `fsm` in it.
    Token(TokenTree),
    /// A group with `fsm` somewhere in it.
    Group(Delimiter, Span, Code),
    /// The name `fsm`, where the tokens that follow stay as they are: `fsm.dt()`, or a half-typed `fsm.`.
    /// The text is the method's name, or empty.
    Handle(Span, String),
    /// A whole call that names a state or an event, and the span of its `fsm`.
    Call(Span, Call),
}

/// A call on `fsm` that the macro rewrites.
pub enum Call {
    /// `fsm.set_state(S)`, `fsm.push(S)` or `fsm.pop()`.
    Request(Request),
    /// `fsm.set_state(Sibling, factor)`.
    Move(EdgeIndex, Code),
    /// `fsm.raise(E)`: the variant's name, and its `(…)` or `{…}` if it has one.
    Raise(Ident, Code),
    /// `fsm.is_in(S)`.
    IsIn(Id),
    /// A call whose fault has been reported. It expands to an expression of any type.
    Faulty,
}
