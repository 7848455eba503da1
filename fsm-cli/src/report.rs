//! Errors and warnings on standard error, in colour on a terminal.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title};
use fsm_runtime::data::Problem;

/// A longer line is not quoted: a file that is all on one line would be printed once for each problem.
const LONGEST_QUOTE: usize = 1000;

pub fn error(message: &str) {
    print(Group::with_title(Level::ERROR.primary_title(message)));
}

pub fn warning(message: &str) {
    print(Group::with_title(Level::WARNING.primary_title(message)));
}

/// Shows each problem under the line that it is about.
pub fn problems<'a>(problems: impl IntoIterator<Item = &'a Problem>) {
    for Problem { is_error, message, place, .. } in problems {
        let title = if *is_error { Level::ERROR } else { Level::WARNING }.primary_title(message);
        let path = place.path().map(|path| path.to_string_lossy()).unwrap_or_default();
        print(match place.line_and_column().zip(place.excerpt()) {
            Some((position, excerpt)) => located(title, path, position, excerpt),
            None => title.element(Origin::path(path)),
        });
    }
}

/// Shows an error at a line and column, under the text of that line and at these bytes of it.
pub fn error_at(message: &str, path: &Path, position: (usize, usize), excerpt: (&str, Range<usize>)) {
    print(located(Level::ERROR.primary_title(message), path.to_string_lossy(), position, excerpt));
}

fn located<'a>(
    title: Title<'a>,
    path: Cow<'a, str>,
    (line, column): (usize, usize),
    (text, span): (&'a str, Range<usize>),
) -> Group<'a> {
    if text.len() > LONGEST_QUOTE {
        return title.element(Origin::path(path).line(line).char_column(column));
    }
    title.element(Snippet::source(text).path(path).line_start(line).annotation(AnnotationKind::Primary.span(span)))
}

fn print(group: Group) {
    // With standard error closed there is nobody to tell, and the exit code still says what happened.
    _ = writeln!(anstream::stderr(), "{}\n", Renderer::styled().render(&[group]));
}
