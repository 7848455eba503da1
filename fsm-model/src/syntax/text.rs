//! The source text of tokens, for a chart's labels.

use alloc::string::{String, ToString};

use proc_macro2::{Delimiter, Ident, Spacing, TokenTree};
use syn::ext::IdentExt;

use super::cursor::Cursor;
use super::parse::expr::{INFIXES, PREFIXES};

/// A name without its `r#`.
pub fn name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The tokens on one line, spaced as Rust usually is.
///
/// Their true places would be simpler to go by, but the compiler scans a whole line to find each.
pub fn source(tokens: &[TokenTree]) -> String {
    Writer::default().write(Cursor::new(tokens.iter().cloned()))
}

#[derive(Default)]
struct Writer {
    text: String,
    has_operand: bool,
    /// Whether the last token wants a space after it.
    is_loose: bool,
    /// How many `<` of generic arguments are open.
    angles: usize,
    is_in_closure_head: bool,
}

impl Writer {
    fn write(mut self, mut cursor: Cursor) -> String {
        while let Some(tree) = cursor.tree(0) {
            match tree {
                TokenTree::Punct(_) => self.operator(&mut cursor),
                TokenTree::Group(group) => {
                    let inner = Self::default().write(Cursor::inside(group));
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace if inner.is_empty() => ("{", "}"),
                        Delimiter::Brace => ("{ ", " }"),
                        Delimiter::None => ("", ""),
                    };
                    let is_call = self.has_operand && matches!(open, "(" | "[");
                    self.push(!is_call, &[open, &inner, close].concat(), true);
                    self.has_operand = true;
                }
                TokenTree::Ident(_) | TokenTree::Literal(_) => {
                    let word = cursor.text(0);
                    self.push(true, word, true);
                    self.has_operand = !PREFIXES.contains(&word) && !INFIXES.contains(&word);
                }
            }
            cursor.skip(1);
        }
        self.text
    }

    /// Writes an operator, and stops at its last character.
    fn operator(&mut self, cursor: &mut Cursor) {
        let is_type = |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let follows_type = is_type(cursor.text_before(1));
        let mut operator = cursor.text(0).to_string();
        while matches!(cursor.tree(0), Some(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint)
            && is_operator(&[&operator, cursor.text(1)].concat())
            && !(operator == ">" && self.angles > 0)
        {
            cursor.skip(1);
            operator.push_str(cursor.text(0));
        }
        let (before, after, ends_operand) = match operator.as_str() {
            "<" if !self.has_operand || follows_type => {
                self.angles += 1;
                (!follows_type, false, false)
            }
            ">" if self.angles > 0 => {
                self.angles -= 1;
                (false, true, true)
            }
            "|" if self.is_in_closure_head || !self.has_operand => {
                self.is_in_closure_head ^= true;
                (self.is_in_closure_head, !self.is_in_closure_head, false)
            }
            "," | ";" | ":" => (false, true, false),
            "?" => (false, true, true),
            "." | "::" | ".." | "..=" | "!" => (!self.has_operand, false, false),
            "-" | "*" | "&" | "&&" | "'" | "#" if !self.has_operand => (true, false, false),
            _ => (true, true, false),
        };
        self.push(before, &operator, after);
        self.has_operand = ends_operand;
    }

    fn push(&mut self, wants_space_before: bool, piece: &str, wants_space_after: bool) {
        if core::mem::replace(&mut self.is_loose, wants_space_after) && wants_space_before {
            self.text.push(' ');
        }
        self.text.push_str(piece);
    }
}

/// Whether these characters are one operator.
fn is_operator(symbols: &str) -> bool {
    const OPERATORS: &str = ":: .. ..= -> => && || << >> == != <= >= += -= *= /= %= ^= &= |= <<= >>=";
    OPERATORS.split(' ').any(|operator| operator == symbols)
}

/// The name of a type that is written without a module, whatever its arguments.
pub fn local_name(ty: &syn::Type) -> Option<String> {
    let syn::Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return None };
    let only = path.segments.first().filter(|_| path.segments.len() == 1 && path.leading_colon.is_none())?;
    Some(name(&only.ident))
}
