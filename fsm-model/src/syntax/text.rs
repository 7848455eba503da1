//! The source text of tokens, for a chart's labels.

use alloc::string::{String, ToString};

use proc_macro2::{Delimiter, Ident, LineColumn, Span, TokenTree};
use syn::ext::IdentExt;

/// A name without its `r#`.
pub fn name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The tokens on one line, with a space wherever the source has a gap.
pub fn source(tokens: &[TokenTree]) -> String {
    let mut writer = Writer::default();
    tokens.iter().for_each(|token| writer.token(token));
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
    last_end: Option<LineColumn>,
}

impl Writer {
    fn token(&mut self, token: &TokenTree) {
        let TokenTree::Group(group) = token else { return self.write(&token.to_string(), token.span()) };
        let brackets = match group.delimiter() {
            Delimiter::Parenthesis => Some(("(", ")")),
            Delimiter::Brace => Some(("{", "}")),
            Delimiter::Bracket => Some(("[", "]")),
            Delimiter::None => None,
        };
        if let Some((open, _)) = brackets {
            self.write(open, group.span_open());
        }
        group.stream().into_iter().for_each(|token| self.token(&token));
        if let Some((_, close)) = brackets {
            self.write(close, group.span_close());
        }
    }

    fn write(&mut self, piece: &str, span: Span) {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let gap_start = self.last_end.replace(span.end()).filter(|&end| end != span.start());
        let is_wrapped_call = piece == "." && gap_start.is_some_and(|end| end.line != span.start().line);
        let is_tight = is_wrapped_call || self.text.ends_with(['(', '[']) || piece.starts_with([')', ']', ',']);
        if (gap_start.is_some() && !is_tight) || (self.text.ends_with(is_word) && piece.starts_with(is_word)) {
            self.text.push(' ');
        }
        self.text.push_str(piece);
    }
}
