//! A position in the tokens of one group.

use alloc::{format, string::String, string::ToString, vec::Vec};

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::{Error, Result};

/// A token, seen through the invisible group that `macro_rules!` puts around a fragment.
struct Token {
    /// As given. Code is passed on so.
    raw: TokenTree,
    /// Without any invisible group that holds nothing else.
    tree: TokenTree,
    /// A word, symbol or literal as written, a group's opening bracket, or [`FRAGMENT`].
    text: String,
}

/// The text of an invisible group that holds several tokens.
pub const FRAGMENT: &str = "$fragment";

impl Token {
    /// `None` for an empty fragment, such as a private `$vis`.
    fn new(raw: TokenTree) -> Option<Self> {
        let TokenTree::Group(group) = &raw else { return Some(Self { text: raw.to_string(), tree: raw.clone(), raw }) };
        let text = match group.delimiter() {
            Delimiter::Parenthesis => "(",
            Delimiter::Brace => "{",
            Delimiter::Bracket => "[",
            Delimiter::None => {
                let mut inner = group.stream().into_iter();
                let first = inner.next()?;
                if inner.next().is_none() {
                    return Some(Self { raw, ..Self::new(first)? });
                }
                FRAGMENT
            }
        };
        Some(Self { text: text.into(), tree: raw.clone(), raw })
    }
}

pub struct Cursor {
    tokens: Vec<Token>,
    position: usize,
    /// What an error points at if there are no tokens.
    outside: Span,
}

impl Cursor {
    pub fn new(tokens: impl IntoIterator<Item = TokenTree>) -> Self {
        Self { tokens: tokens.into_iter().filter_map(Token::new).collect(), position: 0, outside: Span::call_site() }
    }

    pub fn inside(group: &Group) -> Self {
        Self { outside: group.span(), ..Self::new(group.stream()) }
    }

    pub fn is_empty(&self) -> bool {
        self.position == self.tokens.len()
    }

    /// The text of the token `ahead` places on, which is empty past the end.
    pub fn text(&self, ahead: usize) -> &str {
        self.tokens.get(self.position + ahead).map_or("", |token| &token.text)
    }

    /// The text of the token `back` places before, which is empty before the start.
    pub fn text_before(&self, back: usize) -> &str {
        self.position.checked_sub(back).map_or("", |index| &self.tokens[index].text)
    }

    pub fn tree(&self, ahead: usize) -> Option<&TokenTree> {
        self.tokens.get(self.position + ahead).map(|token| &token.tree)
    }

    pub fn is(&self, text: &str) -> bool {
        self.text(0) == text
    }

    pub fn is_word(&self, ahead: usize) -> bool {
        matches!(self.tree(ahead), Some(TokenTree::Ident(_)))
    }

    /// Whether a two-character operator, such as `::`, stands `ahead` places on.
    pub fn is_pair(&self, ahead: usize, pair: &str) -> bool {
        let is_joint = matches!(self.tree(ahead), Some(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint);
        is_joint && pair.split_at(1) == (self.text(ahead), self.text(ahead + 1))
    }

    /// Whether the next token came from a `macro_rules!` fragment.
    pub fn is_fragment(&self) -> bool {
        let next = self.tokens.get(self.position).map(|token| &token.raw);
        matches!(next, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None)
    }

    /// Whether the next token is the first on its line.
    pub fn begins_line(&self) -> bool {
        self.span().start().line > self.last_span().end().line
    }

    /// The span of the next token, or of the last at the end.
    pub fn span(&self) -> Span {
        self.tree(0).map_or_else(|| self.last_span(), TokenTree::span)
    }

    pub fn last_span(&self) -> Span {
        match self.position.checked_sub(1).map(|index| &self.tokens[index].tree) {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => group.span_close(),
            Some(tree) => tree.span(),
            None => self.outside,
        }
    }

    pub fn skip(&mut self, count: usize) {
        self.position = self.tokens.len().min(self.position + count);
    }

    /// Takes the next token as it was given.
    pub fn take(&mut self) -> Option<TokenTree> {
        let token = self.tokens.get(self.position)?.raw.clone();
        self.skip(1);
        Some(token)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is(text);
        self.skip(is_next.into());
        is_next
    }

    pub fn eat_pair(&mut self, pair: &str) -> bool {
        let is_next = self.is_pair(0, pair);
        self.skip(2 * usize::from(is_next));
        is_next
    }

    pub fn eat_word(&mut self) -> Option<Ident> {
        let Some(TokenTree::Ident(word)) = self.tree(0).cloned() else { return None };
        self.skip(1);
        Some(word)
    }

    /// Takes a group that opens with `bracket`.
    pub fn eat_group(&mut self, bracket: &str) -> Option<Group> {
        let Some(TokenTree::Group(group)) = self.tree(0).filter(|_| self.is(bracket)).cloned() else { return None };
        self.skip(1);
        Some(group)
    }

    /// Replaces a fragment that comes next by its tokens, where it is not an expression.
    pub fn open_fragment(&mut self) {
        while let Some(TokenTree::Group(group)) = self.tree(0).filter(|_| self.is(FRAGMENT)) {
            let inner = Self::inside(group).tokens;
            self.tokens.splice(self.position..=self.position, inner);
        }
    }

    /// The position, for [`Self::since`] and [`Self::rewind`].
    pub fn mark(&self) -> usize {
        self.position
    }

    pub fn rewind(&mut self, mark: usize) {
        self.position = mark;
    }

    pub fn since(&self, mark: usize) -> Vec<TokenTree> {
        self.tokens[mark..self.position].iter().map(|token| token.raw.clone()).collect()
    }

    /// An error at the next token, or at the last if the next belongs to something else.
    pub fn expected(&self, what: &str) -> Error {
        if self.position == 0 && self.is_empty() {
            Error::new(self.outside, format!("expected {what}"))
        } else if self.position > 0 && (self.is_empty() || self.is(";") || self.begins_line()) {
            Error::new(self.last_span(), format!("expected {what} after this"))
        } else if self.is(FRAGMENT) {
            Error::new(self.span(), format!("expected {what}"))
        } else {
            Error::new(self.span(), format!("expected {what}, found `{}`", self.text(0)))
        }
    }

    pub fn expect_end(&self, what: &str) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.expected(what)) }
    }
}

/// Calls `visit` with each word in `tokens`, at any depth, and the token after it.
pub fn visit_words(tokens: &[TokenTree], visit: &mut impl FnMut(&Ident, Option<&TokenTree>)) {
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(word) => visit(word, tokens.get(index + 1)),
            TokenTree::Group(group) => visit_words(&trees(group.stream()), visit),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}

pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}
