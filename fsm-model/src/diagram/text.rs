//! Users' text on its way into a format.

use core::fmt::{Display, Result, Write, from_fn};

/// The most characters of one label that a picture shows.
const LONGEST_LABEL: usize = 200;

struct Visitor<'a>(&'a mut dyn FnMut(char) -> Result);

impl Write for Visitor<'_> {
    fn write_str(&mut self, text: &str) -> Result {
        text.chars().try_for_each(&mut self.0)
    }
}

/// Visits the characters of `text` as one trimmed line: a run of white space is one space,
/// and a character that SVG cannot hold is U+FFFD.
pub fn each_char(text: &dyn Display, visit: &mut dyn FnMut(char) -> Result) -> Result {
    let (mut has_begun, mut owes_space) = (false, false);
    let mut tidy = |character: char| {
        if character.is_whitespace() {
            owes_space = has_begun;
            return Ok(());
        }
        if core::mem::take(&mut owes_space) {
            visit(' ')?;
        }
        has_begun = true;
        let is_unfit = character.is_control() || matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        visit(if is_unfit { char::REPLACEMENT_CHARACTER } else { character })
    };
    write!(Visitor(&mut tidy), "{text}")
}

/// How many characters [`each_char`] visits.
pub fn length(text: &dyn Display) -> usize {
    let mut length = 0;
    // Neither the labels nor this visitor can fail.
    let _ = each_char(text, &mut |_| {
        length += 1;
        Ok(())
    });
    length
}

/// As [`each_char`], but cuts off a label that would swamp a picture.
pub fn each_shown_char(text: &dyn Display, visit: &mut dyn FnMut(char) -> Result) -> Result {
    let mut seen = 0;
    each_char(text, &mut |character| {
        seen += 1;
        match seen {
            ..=LONGEST_LABEL => visit(character),
            _ if seen == LONGEST_LABEL + 1 => visit('…'),
            _ => Ok(()),
        }
    })
}

/// The indentation of a line at this depth.
pub fn indent(depth: usize) -> impl Display {
    from_fn(move |out| write!(out, "{:1$}", "", 4 * depth))
}
