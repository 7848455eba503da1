//! Event patterns.

use alloc::vec::Vec;

use proc_macro2::TokenTree;
use syn::{Error, Result};

use super::{expr, name};
use crate::syntax::cursor::Cursor;
use crate::syntax::report::Report;
use crate::syntax::resolved::{Alternative, Pattern};

const EVENT: &str = "the name of an event";

pub fn pattern(cursor: &mut Cursor, report: &mut Report) -> Result<Pattern> {
    let mut alternatives = Vec::new();
    cursor.open_fragment();
    cursor.eat("|");
    loop {
        cursor.open_fragment();
        if let Some(group) = cursor.eat_group("(") {
            let mut inner = Cursor::inside(&group);
            alternatives.extend(pattern(&mut inner, report)?.0);
            inner.expect_end("`|`")?;
        } else {
            alternatives.push(alternative(cursor, report)?);
        }
        if cursor.is(",") && cursor.is_word(1) || cursor.is_pair(0, "||") || cursor.is("or") {
            return Err(Error::new(cursor.span(), "join the events of a pattern with `|`"));
        }
        if !cursor.eat("|") {
            return Ok(Pattern(alternatives));
        }
    }
}

fn alternative(cursor: &mut Cursor, report: &mut Report) -> Result<Alternative> {
    if cursor.eat("_") {
        return Ok(Alternative::Any(cursor.last_span()));
    }
    if matches!(cursor.text(0), "if" | "do") {
        return Err(cursor.expected(EVENT));
    }
    let name = name::bare(cursor, EVENT, report)?;
    name::check(&name)?;
    if cursor.is("@") {
        return Err(Error::new(name.span(), "a pattern cannot bind the whole event; bind its fields instead"));
    }
    let fields = if cursor.is("{") && expr::are_fields(cursor) { cursor.eat_group("{") } else { cursor.eat_group("(") };
    Ok(Alternative::Variant(name, fields.map(TokenTree::Group).into_iter().collect()))
}
