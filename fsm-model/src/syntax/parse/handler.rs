//! Handlers.

use alloc::format;

use proc_macro2::{Delimiter, Group};
use quote::quote;
use syn::{Attribute, Result};

use super::{expr::expr, literal, pattern::pattern};
use crate::syntax::ast::{Handler, ItemKind, Time, Tokens};
use crate::syntax::cursor::Cursor;
use crate::syntax::report::Report;
use crate::syntax::resolved::Pattern;

/// What follows a handler's keyword. Its attributes move into its block.
pub fn handler(cursor: &mut Cursor, keyword: &str, attrs: &[Attribute], report: &mut Report) -> Result<ItemKind> {
    let head = match keyword {
        "OnEvery" => Handler::Every(literal::period(cursor, report, period)?),
        "OnEvent" => guarded_pattern(cursor, report).map(|(pattern, guard)| Handler::Event(pattern, guard))?,
        "OnBefore" => guarded_pattern(cursor, report).map(|(pattern, guard)| Handler::Before(pattern, guard))?,
        _ => plain(cursor, keyword, report),
    };
    let block = cursor.eat_group("{").ok_or_else(|| cursor.expected("a block `{ … }`"))?;
    if attrs.is_empty() {
        return Ok(ItemKind::Handler(head, block));
    }
    let mut outer = Group::new(Delimiter::Brace, quote!(#(#attrs)* #block));
    outer.set_span(block.span());
    Ok(ItemKind::Handler(head, outer))
}

fn plain(cursor: &mut Cursor, keyword: &str, report: &mut Report) -> Handler {
    if let Some(group) = cursor.eat_group("(") {
        let fix = "remove them, as the machine's parameters and `fsm` are in scope";
        report.error(group.span(), format!("`{keyword}` takes no parentheses; {fix}"));
    }
    match keyword {
        "OnEnter" => Handler::Enter,
        "OnUpdate" => Handler::Update,
        "OnExit" => Handler::Exit,
        "OnPause" => Handler::Pause,
        "OnResume" => Handler::Resume,
        _ => Handler::Member,
    }
}

fn period(cursor: &mut Cursor, report: &mut Report) -> Result<Time> {
    let group = cursor.eat_group("(").ok_or_else(|| cursor.expected("a period in parentheses, such as `(500ms)`"))?;
    literal::time_in(&group, report)
}

fn guarded_pattern(cursor: &mut Cursor, report: &mut Report) -> Result<(Pattern, Option<Tokens>)> {
    let group = cursor.eat_group("(").ok_or_else(|| cursor.expected("an event pattern in parentheses"))?;
    let mut inner = Cursor::inside(&group);
    let pattern = pattern(&mut inner, report)?;
    let guard = inner.eat("if").then(|| expr(&mut inner, "a condition")).transpose()?;
    inner.eat(",");
    inner.expect_end(if guard.is_some() { "`)`" } else { "`if` or `)`" })?;
    Ok((pattern, guard))
}
