//! Finds the uses of `fsm` in the user's Rust.

use alloc::{format, string::String, string::ToString, vec, vec::Vec};

use proc_macro2::{Delimiter, Span, TokenTree};

use super::Resolver;
use crate::chart::{Caller, Target};
use crate::syntax::cursor::{Cursor, trees, visit_words};
use crate::syntax::parse::expr;
use crate::syntax::resolved::{Call, Code, EdgeIndex, Piece};

/// Macros that are known not to `return`.
const PLAIN_MACROS: [&str; 17] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "dbg",
    "debug",
    "eprint",
    "eprintln",
    "error",
    "format",
    "info",
    "matches",
    "print",
    "println",
    "trace",
    "vec",
    "warn",
    "writeln",
];

/// Where code stands, which decides what it may ask of `fsm`.
#[derive(Clone, PartialEq)]
pub enum Place {
    /// A handler that may ask for a transition.
    Caller(Caller<String>),
    Exit,
    Pause,
    Before,
    Guard,
    Action,
    /// Any part of a `by` line.
    By,
    /// The value of a local.
    Local,
    /// An argument, weight, chance or time.
    Expression,
}

/// One handler or expression.
pub struct Scope {
    pub place: Place,
    /// The text of the `if` of an `OnEvent`.
    pub guard: Option<String>,
    /// The edges that its calls have made.
    pub edges: Vec<(Target, EdgeIndex)>,
}

impl Scope {
    pub fn new(place: Place, guard: Option<String>) -> Self {
        Self { place, guard, edges: Vec::new() }
    }
}

impl Resolver<'_> {
    pub fn code_in(&mut self, place: Place, tokens: &[TokenTree]) -> Code {
        self.whole_code(tokens, Scope::new(place, None))
    }

    /// A handler's block or an expression. If it cannot compile for a fault elsewhere, it is only checked.
    pub fn whole_code(&mut self, tokens: &[TokenTree], mut scope: Scope) -> Code {
        if let Some(span) = stray_line(Cursor::new(tokens.iter().cloned())) {
            let fix = "move it into the state's body, or call `fsm.set_state(Target)` in a handler";
            self.report.error(span, format!("a `transition` line cannot stand inside Rust code; {fix}"));
            self.excuse(tokens);
            return faulty_code(span);
        }
        let earlier_edges = self.draft.edges.len();
        let code = self.code(tokens, &mut scope);
        if !self.mentions_lost_value(tokens) {
            return code;
        }
        self.draft.edges.truncate(earlier_edges);
        self.draft.edge_locs.truncate(earlier_edges);
        self.excuse(tokens);
        faulty_code(tokens[0].span())
    }

    pub fn code(&mut self, tokens: &[TokenTree], scope: &mut Scope) -> Code {
        let mut cursor = Cursor::new(tokens.iter().cloned());
        let mut pieces = Vec::new();
        loop {
            if is_handle(&cursor) {
                pieces.push(self.handle(&mut cursor, scope));
                continue;
            }
            let is_bracketed = matches!(cursor.tree(0), Some(TokenTree::Group(_)));
            let guarded = expr::guarded_fragment(&cursor);
            pieces.push(match cursor.take().map(|token| guarded.unwrap_or(token)) {
                Some(TokenTree::Group(group)) if is_bracketed => {
                    let inner = self.code(&trees(group.stream()), scope);
                    if inner.0.iter().all(|piece| matches!(piece, Piece::Token(_))) {
                        Piece::Token(group.into())
                    } else {
                        Piece::Group(group.delimiter(), group.span(), inner)
                    }
                }
                Some(token) => Piece::Token(token),
                None => return Code(pieces),
            });
        }
    }
}

/// Stands in for code whose fault has been reported.
pub fn faulty_code(span: Span) -> Code {
    Code(vec![Piece::Call(span, Call::Faulty)])
}

/// Finds a statement that begins `transition Target`, which is never Rust. A macro's input may be anything.
fn stray_line(mut cursor: Cursor) -> Option<Span> {
    while !cursor.is_empty() {
        let is_statement = matches!(cursor.text_before(1), "" | ";" | "{");
        if is_statement && cursor.is("transition") && cursor.is_word(1) && !matches!(cursor.text(1), "as" | "if") {
            return Some(cursor.span());
        }
        let is_macro_input = cursor.text_before(1) == "!" || cursor.text_before(3) == "macro_rules";
        if let Some(TokenTree::Group(group)) = cursor.tree(0).filter(|_| !is_macro_input && !cursor.is("["))
            && let Some(span) = stray_line(Cursor::inside(group))
        {
            return Some(span);
        }
        cursor.skip(1);
    }
    None
}

/// Whether the next token is the variable `fsm`, and not a field, module, macro or label of that name.
fn is_handle(cursor: &Cursor) -> bool {
    if !cursor.is("fsm") {
        return false;
    }
    let is_member = match (cursor.text_before(2), cursor.text_before(1)) {
        (".", ".") => false,
        (_, "." | "'") | (":", ":") => true,
        _ => false,
    };
    let is_field = cursor.text(1) == ":" && !matches!(cursor.text_before(1), "let" | "mut" | "|");
    let is_macro = cursor.text(1) == "!" && cursor.text(2) != "=";
    !(is_member || is_field || cursor.is_pair(1, "::") || is_macro)
}

/// The edge that a handler is sure to ask for: its last request is a statement of its own, with no way out before it.
pub fn ends_in_sure_call(block: &Code) -> Option<EdgeIndex> {
    let [Piece::Group(_, _, Code(pieces))] = block.0.as_slice() else { return None };
    let last = pieces.iter().rposition(may_request)?;
    let Piece::Call(_, Call::Request(request)) = &pieces[last] else { return None };
    let is_statement = match pieces[..last].last() {
        None | Some(Piece::Group(Delimiter::Brace, ..)) => true,
        Some(Piece::Token(TokenTree::Group(group))) => group.delimiter() == Delimiter::Brace,
        Some(Piece::Token(TokenTree::Punct(punct))) => punct.as_char() == ';',
        Some(_) => false,
    };
    let mut before = Vec::new();
    pieces[..last].iter().for_each(|piece| flatten(piece, &mut before));
    request.args.iter().flat_map(|arg| &arg.0).for_each(|piece| flatten(piece, &mut before));
    let mut may_return = false;
    visit_words(&before, &mut |word, next| {
        let is_macro = matches!(next, Some(TokenTree::Punct(punct)) if punct.as_char() == '!') && word != "if";
        may_return |= word == "return" || (is_macro && !PLAIN_MACROS.contains(&word.to_string().as_str()));
    });
    (is_statement && !may_return).then_some(request.edge)
}

fn may_request(piece: &Piece) -> bool {
    match piece {
        Piece::Group(_, _, code) | Piece::Call(_, Call::Raise(_, code)) => code.0.iter().any(may_request),
        Piece::Call(_, Call::Request(_) | Call::Faulty) => true,
        Piece::Token(_) | Piece::Handle(..) | Piece::Call(..) => false,
    }
}

/// The user's own tokens in a piece.
fn flatten(piece: &Piece, tokens: &mut Vec<TokenTree>) {
    let codes = match piece {
        Piece::Token(token) => return tokens.push(token.clone()),
        Piece::Group(_, _, code) | Piece::Call(_, Call::Raise(_, code)) => core::slice::from_ref(code),
        Piece::Call(_, Call::Request(request)) => &request.args,
        Piece::Handle(..) | Piece::Call(..) => &[],
    };
    codes.iter().flat_map(|code| &code.0).for_each(|piece| flatten(piece, tokens));
}
