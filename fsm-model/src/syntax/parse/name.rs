//! The names of states and events.

use alloc::{format, vec::Vec};

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Error, Result};

use super::{expr, keyword};
use crate::syntax::ast::Named;
use crate::syntax::cursor::Cursor;
use crate::syntax::report::{Report, error_over};

pub fn same(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
}

/// Refuses a word that Rust does not take as a name.
pub fn check(word: &Ident) -> Result<()> {
    let parsed = syn::parse2::<Ident>(quote::quote!(#word));
    parsed.map(drop).map_err(|_| Error::new(word.span(), format!("`{word}` is reserved in Rust; choose another name")))
}

/// A name that is being declared.
pub fn declared(cursor: &mut Cursor, what: &str) -> Result<Ident> {
    let name = word(cursor, what)?;
    check(&name).map(|()| name)
}

/// A word of the current item.
pub fn word(cursor: &mut Cursor, what: &str) -> Result<Ident> {
    if keyword::surely_begins_item(cursor) && cursor.begins_line() {
        return Err(cursor.expected(what));
    }
    cursor.eat_word().ok_or_else(|| cursor.expected(what))
}

/// A use of a state or an event. A path is a fault, and stands for its last name.
pub fn bare(cursor: &mut Cursor, what: &str, report: &mut Report) -> Result<Ident> {
    cursor.open_fragment();
    let start = cursor.mark();
    let mut name = word(cursor, what)?;
    while cursor.eat_pair("::") {
        name = word(cursor, what)?;
    }
    if cursor.mark() > start + 1 {
        let message = format!("states and events are named without a path here; write `{name}`");
        report.push(error_over(&cursor.since(start), message));
    }
    Ok(name)
}

/// `State` or `State(args)`.
pub fn named(cursor: &mut Cursor, report: &mut Report) -> Result<Named> {
    let name = bare(cursor, "the name of a state", report)?;
    let args = cursor.eat_group("(").map_or(Ok(Vec::new()), |group| expr::arguments(&group))?;
    Ok(Named { name, args })
}
