//! What is wrong with a data machine.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use super::Place;
use crate::diagnostic::Diagnostic;

/// Errors past this many are not looked for: such a file is no machine, and must be refused quickly.
const MAX_ERRORS: usize = 1000;

/// An error or a warning. It displays as `path:line:column: error: message`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// Whether it stops the machine from loading.
    pub is_error: bool,
    /// What is wrong, and the fix.
    pub message: String,
    /// Where it is.
    pub place: Place,
}

impl Problem {
    /// An error.
    pub fn error(place: &Place, message: impl Into<String>) -> Self {
        Self { is_error: true, message: message.into(), place: place.clone() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.place, if self.is_error { "error" } else { "warning" }, self.message)
    }
}

/// Why a machine did not load. It displays a line for each problem.
#[derive(Clone)]
pub struct LoadError {
    problems: Vec<Problem>,
}

impl LoadError {
    /// Every error and warning, by file and position.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl FromIterator<Problem> for LoadError {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        Self { problems: in_order(problems.into_iter().collect()) }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            write!(f, "{}{problem}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// The same as `Display`, since `unwrap` and `main` show a designer this.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for LoadError {}

/// Sorts, and drops the repeats that come from a machine being used in several states.
fn in_order(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort_by(|a, b| (a.place.key(), &a.message).cmp(&(b.place.key(), &b.message)));
    problems.dedup_by(|a, b| a.place.key() == b.place.key() && a.message == b.message);
    problems
}

/// The problems found so far in one load.
#[derive(Default)]
pub(super) struct Log {
    problems: Vec<Problem>,
    errors: usize,
}

impl Log {
    pub fn error(&mut self, place: &Place, message: impl Into<String>) {
        self.errors += 1;
        if self.errors <= MAX_ERRORS {
            self.problems.push(Problem::error(place, message));
        } else if self.errors == MAX_ERRORS + 1 {
            self.problems.push(Problem::error(place, format!("more than {MAX_ERRORS} errors; the rest are not shown")));
        }
    }

    pub fn warning(&mut self, place: &Place, message: impl Into<String>) {
        self.problems.push(Problem { is_error: false, ..Problem::error(place, message) });
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn is_full(&self) -> bool {
        self.errors > MAX_ERRORS
    }

    pub fn into_error(self) -> LoadError {
        self.problems.into_iter().collect()
    }

    pub fn into_warnings(self) -> Vec<Problem> {
        in_order(self.problems)
    }
}

/// All that a shared check says, on one line.
pub(super) fn describe(found: &Diagnostic<Place>) -> String {
    let related = found.related.as_ref().and_then(|related| Some((&related.label, related.loc.line_and_column()?.0)));
    let related = related.map(|(label, line)| format!(" ({label} is on line {line})"));
    let help = found.help.as_ref().map(|help| format!("; {help}"));
    let text = format!("{}{}{}", found.message, related.unwrap_or_default(), help.unwrap_or_default());
    text.replace(char::is_control, "\u{fffd}")
}

/// A user's text in backticks, cut short and with control characters made visible.
pub(super) fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(120);
    let visible = text[..end].replace(char::is_control, "\u{fffd}");
    format!("`{visible}{}`", if end < text.len() { "…" } else { "" })
}
