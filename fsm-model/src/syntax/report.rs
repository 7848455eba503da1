//! The faults of an invocation, and their wording for the compiler.

use alloc::{format, string::String, vec::Vec};
use core::fmt::Display;

use proc_macro2::{Span, TokenTree};
use syn::Error;

use crate::diagnostic::{Diagnostic, Kind, nearest};

/// Every fault so far.
#[derive(Default)]
pub struct Report(Vec<Error>);

impl Report {
    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn error(&mut self, span: Span, message: impl Display) {
        self.push(Error::new(span, message));
    }

    /// Reports a failure, and hands on a success.
    pub fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn duplicate(&mut self, span: Span, what: &str, first: Span) {
        self.error(span, format!("duplicate {what} (the first is {}); keep only one", place(first)));
    }

    /// Words a check's finding in the terms of the language.
    pub fn finding(&mut self, found: Diagnostic<Span>) {
        let help = match found.kind {
            Kind::NoStates => Some("declare one, such as `State Idle {}`"),
            Kind::Unreachable => Some(
                "add a transition to it, or put `#[fsm(external)]` on it if it is entered by `set_state` from outside",
            ),
            _ => found.help.as_deref(),
        };
        let related = found.related.map(|related| format!(" ({} is {})", related.label, place(related.loc)));
        let help = help.map(|help| format!("; {help}"));
        self.error(found.loc, found.message + &related.unwrap_or_default() + &help.unwrap_or_default());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The candidate that `name` misspells. Each search takes linear time, so a flood of faults gets none.
    pub fn nearest<'a>(&self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        (self.count() < 100).then(|| nearest(name, candidates)).flatten()
    }

    /// The faults in written order.
    pub fn into_errors(mut self) -> Vec<Error> {
        self.0.sort_by_cached_key(|error| error.span().start());
        self.0
    }
}

/// A macro cannot attach a note to an error, and a second error would be noise, so a place is told in words.
fn place(span: Span) -> String {
    format!("on line {}", span.start().line)
}

/// An error that underlines all of `tokens`.
pub fn error_over(tokens: &[TokenTree], message: impl Display) -> Error {
    Error::new_spanned(quote::quote!(#(#tokens)*), message)
}

/// The error for a `word` that stands for the keyword `meant`.
pub fn misspelt_keyword(span: Span, word: &str, meant: &str) -> Error {
    Error::new(span, format!("unknown keyword `{word}`; did you mean `{meant}`?"))
}

/// "`a`, `b` or `c`", cut short if there are many.
pub fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let mut names: Vec<_> = names.into_iter().take(SHOWN + 1).map(|name| format!("`{name}`")).collect();
    if let Some(excess) = names.get_mut(SHOWN) {
        *excess = "another".into();
    }
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}
