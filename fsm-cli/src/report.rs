//! Errors and warnings on standard error, in colour on a terminal.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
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
            Some(((line, _), (text, span))) if text.len() <= LONGEST_QUOTE => {
                let snippet = Snippet::source(text).path(path).line_start(line);
                title.element(snippet.annotation(AnnotationKind::Primary.span(span)))
            }
            Some(((line, column), _)) => title.element(Origin::path(path).line(line).char_column(column)),
            None => title.element(Origin::path(path)),
        });
    }
}

fn print(group: Group) {
    // With standard error closed there is nobody to tell, and the exit code still says what happened.
    _ = writeln!(anstream::stderr(), "{}\n", Renderer::styled().render(&[group]));
}
