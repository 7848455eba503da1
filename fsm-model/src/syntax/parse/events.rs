//! The `events` item.

use alloc::{collections::BTreeMap, format, vec::Vec};

use proc_macro2::{Group, Span};
use syn::{Attribute, Variant};

use super::{attr, expr, keyword, typed};
use crate::syntax::ast::{Member, Tokens};
use crate::syntax::cursor::Cursor;
use crate::syntax::report::Report;
use crate::syntax::resolved::Events;
use crate::syntax::text;

const EVENT: &str = "an event such as `Die`, `Noise(f32)` or `Hit { damage: f32 }`";

/// What follows `events`, up to the `;` of a shared enum.
pub fn events(cursor: &mut Cursor, span: Span, attrs: Vec<Attribute>, report: &mut Report) -> Member {
    if let Some(group) = cursor.eat_group("{") {
        let (variants, skipped) = variants(&group, report);
        return Member::Events(span, Some(Events::Declared { attrs, variants }), skipped);
    }
    attr::refuse(attrs, "a shared enum; put it on the enum itself", report);
    let ty = typed::ty(cursor, "`{ … }` or the path of an enum", keyword::ends_item);
    Member::Events(span, report.ok(ty).map(Events::Shared), Vec::new())
}

fn variants(group: &Group, report: &mut Report) -> (Vec<Variant>, Tokens) {
    let mut cursor = Cursor::inside(group);
    let (mut variants, mut skipped) = (Vec::new(), Vec::new());
    let mut firsts = BTreeMap::new();
    while !cursor.is_empty() {
        let attrs = attr::outer(&mut cursor, report);
        let attrs =
            attr::without_cfg(attrs, "an event", "declare the event always, or share an enum of your own", report);
        let tokens = variant_tokens(&mut cursor);
        let variant: syn::Result<Variant> = if tokens.is_empty() {
            Err(cursor.expected(EVENT))
        } else {
            typed::with_syn(&tokens, EVENT, |input| input.parse())
        };
        if variant.is_ok() && !cursor.is(",") && !cursor.is_empty() {
            report.push(cursor.expected("`,`"));
        }
        cursor.skip((cursor.is(",") || cursor.is(";")).into());
        let Some(variant) = report.ok(variant) else {
            skipped.extend(tokens);
            continue;
        };
        let (name, span) = (text::name(&variant.ident), variant.ident.span());
        if let Some(&first) = firsts.get(&name) {
            report.duplicate(span, &format!("event `{name}`"), first);
        } else {
            firsts.insert(name, span);
            variants.push(Variant { attrs, ..variant });
        }
    }
    (variants, skipped)
}

/// Takes one variant, even if the comma after it is missing.
fn variant_tokens(cursor: &mut Cursor) -> Tokens {
    let start = cursor.mark();
    let has_fields = matches!(cursor.text(1), "(" | "{");
    let length = 1 + usize::from(has_fields);
    if cursor.is_word(0) && (cursor.text(length) == "#" || cursor.text(length).starts_with(char::is_uppercase)) {
        cursor.skip(length);
    } else if cursor.is_word(0) && cursor.text(length) == "=" {
        // In a discriminant, `<` is an operator. What is wrong with one is found when the variant is parsed.
        cursor.skip(length + 1);
        _ = expr::expr(cursor, EVENT);
    } else {
        typed::until(cursor, |cursor| cursor.is(",") || cursor.is(";"));
    }
    cursor.since(start)
}
