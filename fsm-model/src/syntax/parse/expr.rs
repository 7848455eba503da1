//! Finds where a Rust expression ends, without parsing it.
//!
//! Two operands never stand side by side in Rust, so a word after a whole operand begins the next clause, and the
//! same word anywhere else, as in `x.by`, is part of the expression.

use alloc::vec::Vec;

use proc_macro2::{Delimiter, Group, TokenTree};
use quote::quote_spanned;
use syn::Result;

use super::{keyword, typed};
use crate::syntax::ast::Tokens;
use crate::syntax::cursor::{Cursor, FRAGMENT, trees};

/// Words that an operand follows.
pub const PREFIXES: [&str; 16] = [
    "async", "break", "const", "dyn", "for", "if", "impl", "let", "loop", "match", "move", "mut", "ref", "return",
    "unsafe", "while",
];
/// Words that may follow an operand, as in `x as u8`, `} else` and `&raw const`.
pub const INFIXES: [&str; 5] = ["as", "else", "in", "const", "mut"];

#[derive(Default)]
struct Scan {
    has_operand: bool,
    /// Whether a `<` opens generic arguments, as it does after `as`.
    is_in_type: bool,
    /// Whether a block may follow an operand, as it does after `if`.
    takes_blocks: bool,
    /// Whether there is an operator that binds less tightly than a method call.
    is_compound: bool,
}

/// Takes an expression, which is called `what` if it is missing.
pub fn expr(cursor: &mut Cursor, what: &str) -> Result<Tokens> {
    let start = cursor.mark();
    let scan = Scan::run(cursor);

    if cursor.mark() == start {
        return Err(cursor.expected(what));
    }
    if is_half_typed(cursor) {
        // As a statement it is one syntax error to the compiler, and an editor can still complete it.
        let tokens = cursor.since(start);
        let block = quote_spanned!(cursor.last_span()=> { let _ = #(#tokens)*; ::core::option::Option::None.unwrap() });
        return Ok(trees(block));
    }
    if !scan.has_operand && !matches!(cursor.text_before(1), "." | "return") {
        return Err(cursor.expected("the rest of the expression"));
    }
    Ok(cursor.since(start))
}

/// Whether what was just taken ends in a lone `.` or in `::`.
pub fn is_half_typed(cursor: &Cursor) -> bool {
    match (cursor.text_before(2), cursor.text_before(1)) {
        (before, ".") => before != ".",
        last_two => last_two == (":", ":"),
    }
}

/// The comma-separated expressions in a group.
pub fn arguments(group: &Group) -> Result<Vec<Tokens>> {
    let mut cursor = Cursor::inside(group);
    let mut arguments = Vec::new();
    while !cursor.is_empty() {
        arguments.push(expr(&mut cursor, "an argument")?);
        if !cursor.eat(",") {
            cursor.expect_end("`,`")?;
        }
    }
    Ok(arguments)
}

/// A fragment that comes next, in parentheses, if the operators around it would otherwise tear it apart.
///
/// The compiler ignores the invisible group of a fragment that has been through a procedural macro.
pub fn guarded_fragment(cursor: &Cursor) -> Option<TokenTree> {
    let Some(TokenTree::Group(fragment)) = cursor.tree(0).filter(|_| cursor.is(FRAGMENT)) else { return None };
    let is_operator = |text: &str| text.len() == 1 && "+-*/%^!&|<>=.?".contains(text);
    let is_operand = is_operator(cursor.text_before(1)) || is_operator(cursor.text(1)) || cursor.text(1) == "as";
    let mut inner = Cursor::inside(fragment);
    // A negative literal may bound a range pattern, where parentheses are not allowed.
    let is_literal = inner.is("-") && matches!(inner.tree(1), Some(TokenTree::Literal(_))) && inner.text(2).is_empty();
    let is_receiver = cursor.text(1) == "." && cursor.text(2) != ".";
    let scan = Scan::run(&mut inner);
    let is_compound = scan.is_compound && scan.has_operand && inner.is_empty();
    (is_operand && is_compound && (!is_literal || is_receiver))
        .then(|| Group::new(Delimiter::Parenthesis, fragment.stream()).into())
}

/// Whether braces that come next hold the fields of a struct, and not statements.
pub fn are_fields(cursor: &Cursor) -> bool {
    let Some(TokenTree::Group(group)) = cursor.tree(0) else { return false };
    let inner = Cursor::inside(group);
    let is_field = matches!(inner.text(1), "" | "," | ":") && !inner.is_pair(1, "::");
    is_field || matches!(inner.text(0), "." | "#" | "ref" | "mut" | FRAGMENT)
}

impl Scan {
    fn run(cursor: &mut Cursor) -> Self {
        let mut scan = Self::default();
        while !matches!(cursor.text(0), "" | ";" | "," | "do") && !keyword::surely_begins_item(cursor) {
            if !scan.has_operand {
                scan.operand(cursor);
            } else if !scan.operator(cursor) {
                break;
            }
        }
        scan
    }

    fn operand(&mut self, cursor: &mut Cursor) {
        self.is_compound |= matches!(cursor.text(0), "-" | "!" | "*" | "&" | "|");
        match cursor.text(0) {
            "<" => {
                typed::skip_angles(cursor);
                self.has_operand = true;
                return;
            }
            "|" => {
                cursor.skip(1);
                while !matches!(cursor.text(0), "" | "|" | ";") {
                    cursor.skip(1);
                }
                self.is_in_type = cursor.is_pair(1, "->");
                self.takes_blocks |= self.is_in_type;
            }
            "'" => cursor.skip(1),
            word if PREFIXES.contains(&word) => self.takes_blocks |= matches!(word, "if" | "match" | "while" | "for"),
            _ => self.has_operand = !matches!(cursor.tree(0), Some(TokenTree::Punct(_))),
        }
        cursor.skip(1);
    }

    /// Takes what continues an operand, if anything does.
    fn operator(&mut self, cursor: &mut Cursor) -> bool {
        let is_tight = matches!(cursor.text(0), "(" | "[" | "{" | "?" | "." | ":" | "!");
        self.is_compound |= !is_tight || cursor.is_pair(0, "!=") || cursor.is_pair(0, "..");
        match cursor.text(0) {
            "<" if self.is_in_type && !cursor.is_pair(0, "<=") => {
                typed::skip_angles(cursor);
                return true;
            }
            "{" if !self.takes_blocks && !are_fields(cursor) => return false,
            "(" | "[" | "{" | "?" => self.is_in_type = false,
            "#" => return false,
            "else" if !self.takes_blocks => return false,
            word if INFIXES.contains(&word) => (self.has_operand, self.is_in_type) = (false, word == "as"),
            _ if !matches!(cursor.tree(0), Some(TokenTree::Punct(_))) => return false,
            symbol => {
                self.has_operand = false;
                self.is_in_type &= symbol == ":";
                // The second half would look like the start of a closure or of a qualified path.
                cursor.skip((cursor.is_pair(0, "||") || cursor.is_pair(0, "<<")).into());
            }
        }
        cursor.skip(1);
        true
    }
}
