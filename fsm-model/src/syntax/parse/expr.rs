//! Finds where a Rust expression ends, without parsing it.
//!
//! Two operands never stand side by side in Rust, so a word after a whole operand begins the next clause, and the
//! same word anywhere else, as in `x.by`, is part of the expression.

use alloc::vec::Vec;

use proc_macro2::{Group, TokenTree};
use syn::Result;

use super::{keyword, typed};
use crate::syntax::ast::Tokens;
use crate::syntax::cursor::{Cursor, FRAGMENT};

/// Words that an operand follows.
const PREFIXES: [&str; 16] = [
    "async", "break", "const", "dyn", "for", "if", "impl", "let", "loop", "match", "move", "mut", "ref", "return",
    "unsafe", "while",
];
/// Words that may follow an operand, as in `x as u8`, `} else` and `&raw const`.
const INFIXES: [&str; 5] = ["as", "else", "in", "const", "mut"];

#[derive(Default)]
struct Scan {
    has_operand: bool,
    /// Whether a `<` opens generic arguments, as it does after `as`.
    is_in_type: bool,
    /// Whether a block may follow an operand, as it does after `if`.
    takes_blocks: bool,
}

/// Takes an expression, which is called `what` if it is missing.
pub fn expr(cursor: &mut Cursor, what: &str) -> Result<Tokens> {
    let start = cursor.mark();
    let mut scan = Scan::default();
    while !matches!(cursor.text(0), "" | ";" | "," | "do") && !keyword::surely_begins_item(cursor) {
        if !scan.has_operand {
            scan.operand(cursor);
        } else if !scan.operator(cursor) {
            break;
        }
    }
    if cursor.mark() == start {
        return Err(cursor.expected(what));
    }
    // A last `.` or `::` goes through, so that an editor can complete it.
    if !scan.has_operand && !matches!(cursor.text_before(1), "." | ":" | ">" | "return") {
        return Err(cursor.expected("the rest of the expression"));
    }
    Ok(cursor.since(start))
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

/// Whether braces that come next hold the fields of a struct, and not statements.
pub fn are_fields(cursor: &Cursor) -> bool {
    let Some(TokenTree::Group(group)) = cursor.tree(0) else { return false };
    let inner = Cursor::inside(group);
    let is_field = matches!(inner.text(1), "" | "," | ":") && !inner.is_pair(1, "::");
    is_field || matches!(inner.text(0), "." | "#" | "ref" | "mut" | FRAGMENT)
}

impl Scan {
    fn operand(&mut self, cursor: &mut Cursor) {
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
        match cursor.text(0) {
            "<" if self.is_in_type => {
                typed::skip_angles(cursor);
                return true;
            }
            "{" if !self.takes_blocks && !are_fields(cursor) => return false,
            "(" | "[" | "{" | "?" => self.is_in_type = false,
            "#" => return false,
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
