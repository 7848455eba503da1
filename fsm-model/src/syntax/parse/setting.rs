//! The lines that describe a state: its kind, history, latency and so on.

use alloc::{boxed::Box, format, vec::Vec};

use syn::{Error, Result};

use super::{keyword, literal, typed};
use crate::chart::History;
use crate::syntax::ast::Setting;
use crate::syntax::cursor::{Cursor, trees};
use crate::syntax::report::Report;

/// What follows one of [`keyword::SETTINGS`], up to the `;`.
///
/// A setting outlives a fault in its value, since the lines around it depend on it.
pub fn setting(cursor: &mut Cursor, keyword: &str, report: &mut Report) -> Result<Setting> {
    Ok(match keyword {
        "initial" if cursor.is_word(0) && !keyword::ends_item(cursor) => {
            let message = format!("`initial` takes no name; write `initial;` inside `State {}`", cursor.text(0));
            return Err(Error::new(cursor.span(), message));
        }
        "initial" => Setting::Initial,
        "final" => Setting::Final,
        "stack" => Setting::Stack,
        "parallel" => Setting::Parallel,
        "history" => {
            Setting::History(option(cursor, "deep", report, |_, _| Ok(History::Deep)).unwrap_or(History::Shallow))
        }
        "fuzzy" => Setting::Fuzzy(option(cursor, "every", report, |cursor, report| {
            literal::period(cursor, report, literal::time)
        })),
        "concurrent" => Setting::Concurrent(option(cursor, "max", report, |cursor, _| {
            literal::integer(cursor, "max", 1..=u16::MAX)
        })),
        "latency" => Setting::Latency(literal::time(cursor, report)?),
        "priority" => Setting::Priority(literal::integer(cursor, keyword, i32::MIN..=i32::MAX)?),
        "credits" => Setting::Credits(literal::integer(cursor, keyword, 0..=u16::MAX)?),
        _ => sub_machine(cursor)?,
    })
}

/// An optional `word` and the value after it.
fn option<T>(
    cursor: &mut Cursor,
    word: &str,
    report: &mut Report,
    parse: fn(&mut Cursor, &mut Report) -> Result<T>,
) -> Option<T> {
    if keyword::ends_item(cursor) {
        return None;
    }
    let value =
        if cursor.eat(word) { parse(cursor, report) } else { Err(cursor.expected(&format!("`{word}` or `;`"))) };
    if value.is_err() {
        typed::until(cursor, keyword::ends_item);
    }
    report.ok(value)
}

fn sub_machine(cursor: &mut Cursor) -> Result<Setting> {
    let stops = |cursor: &Cursor| cursor.is("(") || cursor.is("{") || keyword::ends_item(cursor);
    let ty = typed::ty(cursor, "the name of a machine", stops)?;
    let args = cursor.eat_group("(").map_or_else(Vec::new, |group| trees(group.stream()));
    if cursor.is("{") {
        let message =
            "a machine cannot be declared inside another; declare it outside, and run it with `machine Name(args);`";
        return Err(Error::new(cursor.span(), message));
    }
    Ok(Setting::SubMachine(Box::new(ty), args))
}
