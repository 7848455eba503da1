//! Types, and the parameters and locals that have them.

use alloc::{format, vec::Vec};

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Type};

use super::{attr, expr, keyword, name, serde};
use crate::syntax::ast::{Member, Tokens};
use crate::syntax::cursor::Cursor;
use crate::syntax::nesting;
use crate::syntax::report::{Report, error_over};
use crate::syntax::resolved::{Field, Saving};

/// Hands tokens to syn.
pub fn with_syn<T>(tokens: &[TokenTree], what: &str, parser: fn(ParseStream<'_>) -> Result<T>) -> Result<T> {
    let stream: TokenStream = tokens.iter().cloned().collect();
    nesting::check_type(stream.clone(), 0)?;
    parser.parse2(stream).map_err(|_| error_over(tokens, format!("expected {what}")))
}

/// Skips from a `<` past its `>`.
pub fn skip_angles(cursor: &mut Cursor) {
    let mut depth = 0_usize;
    while !cursor.is_empty() && !cursor.is(";") {
        if cursor.eat_pair("->") {
            continue;
        }
        depth = depth + usize::from(cursor.is("<")) - usize::from(cursor.is(">"));
        cursor.skip(1);
        if depth == 0 {
            return;
        }
    }
}

/// Takes tokens up to the end, or to where `stops` holds outside `<…>`.
pub fn until(cursor: &mut Cursor, stops: impl Fn(&Cursor) -> bool) -> Tokens {
    let start = cursor.mark();
    while !cursor.is_empty() && !stops(cursor) {
        if cursor.is("<") { skip_angles(cursor) } else { cursor.skip(1) }
    }
    cursor.since(start)
}

/// Takes a type that ends where `stops` holds.
pub fn ty(cursor: &mut Cursor, what: &str, stops: impl Fn(&Cursor) -> bool) -> Result<Type> {
    match until(cursor, stops).as_slice() {
        [] => Err(cursor.expected(what)),
        tokens => with_syn(tokens, what, |input| input.parse()),
    }
}

/// `name: Type`, where the type ends at `end`. A faulty type is left empty.
fn field(cursor: &mut Cursor, what: &str, end: &str, saving: Saving, report: &mut Report) -> Result<Field> {
    cursor.open_fragment();
    cursor.eat("mut");
    let name = if cursor.eat("_") {
        Ident::new(&format!("_unnamed_{}", cursor.mark()), cursor.last_span())
    } else {
        name::declared(cursor, &format!("the name of a {what}"))?
    };
    if name == "fsm" {
        return Err(Error::new(name.span(), format!("`fsm` is reserved for the machine itself; rename this {what}")));
    }
    let ty = if cursor.eat(":") {
        ty(cursor, "a type", |cursor| cursor.is(end) || cursor.is(";") || keyword::surely_begins_item(cursor))
    } else {
        Err(Error::new(name.span(), format!("{what} `{name}` needs a type; write `{name}: Type`")))
    };
    Ok(Field { name, ty: report.ok(ty).unwrap_or(Type::Verbatim(TokenStream::new())), saving })
}

/// The parameters of a machine or a state, without duplicates.
pub fn params(group: &Group, of_state: bool, report: &mut Report) -> Vec<Field> {
    let mut cursor = Cursor::inside(group);
    let mut params: Vec<Field> = Vec::new();
    while !cursor.is_empty() {
        let earlier_faults = report.count();
        let mut attrs = attr::outer(&mut cursor, report);
        let saving = if of_state { serde::take(&mut attrs, report) } else { Saving::default() };
        attr::refuse(attrs, if of_state { "a parameter" } else { "the context, which is never saved" }, report);
        let param = field(&mut cursor, "parameter", ",", saving, report);
        if let Some(param) = report.ok(param) {
            add_field(&mut params, param, report);
        }
        if report.count() == earlier_faults && !cursor.is_empty() && !cursor.is(",") {
            report.push(cursor.expected("`,`"));
        }
        until(&mut cursor, |cursor| cursor.is(","));
        cursor.skip(1);
    }
    params
}

fn add_field(fields: &mut Vec<Field>, field: Field, report: &mut Report) {
    match fields.iter().find(|other| name::same(&other.name, &field.name)) {
        Some(first) => report.duplicate(field.name.span(), &format!("parameter `{}`", field.name), first.name.span()),
        None => fields.push(field),
    }
}

/// What follows `let`, up to the `;`.
pub fn local(cursor: &mut Cursor, saving: Saving, report: &mut Report) -> Result<Member> {
    let earlier_faults = report.count();
    let field = field(cursor, "local", "=", saving, report)?;
    let value = if cursor.eat("=") {
        expr::expr(cursor, "the local's value")
    } else {
        let name = &field.name;
        Err(Error::new(name.span(), format!("local `{name}` needs a value to take on entry; add `= …`")))
    };
    let value = if report.count() == earlier_faults { report.ok(value) } else { value.ok() };
    if value.is_none() {
        until(cursor, keyword::ends_item);
    }
    Ok(Member::Local(field, value))
}
