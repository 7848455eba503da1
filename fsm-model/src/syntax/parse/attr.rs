//! Attributes, and the options in `#[fsm(…)]`.

use alloc::{format, vec::Vec};

use proc_macro2::Ident;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, LitStr, Meta, Path, Result, Token};

use super::{literal, typed};
use crate::diagnostic::nearest;
use crate::syntax::cursor::{Cursor, trees};
use crate::syntax::report::{Report, error_over, one_of};
use crate::syntax::resolved::Header;

const MACHINE_OPTIONS: [&str; 3] = ["max_transitions", "queue", "crate"];
const STATE_OPTIONS: [&str; 2] = ["external", "was"];
const LINTS: [&str; 5] = ["allow", "expect", "warn", "deny", "forbid"];

/// The attributes that come next.
pub fn outer(cursor: &mut Cursor, report: &mut Report) -> Vec<Attribute> {
    let mut attrs = Vec::new();
    loop {
        cursor.open_fragment();
        let start = cursor.mark();
        let is_inner = cursor.text(1) == "!";
        if !cursor.is("#") || cursor.text(1 + usize::from(is_inner)) != "[" {
            return attrs;
        }
        cursor.skip(2 + usize::from(is_inner));
        let tokens = cursor.since(start);
        let parsed = if is_inner {
            Err(error_over(&tokens, "write this as `#[…]` or `///` above the machine or state that it is for"))
        } else {
            typed::with_syn(&tokens[..], "an attribute", Attribute::parse_outer)
        };
        attrs.extend(report.ok(parsed).into_iter().flatten());
    }
}

fn is(attr: &Attribute, name: &str) -> bool {
    attr.path().is_ident(name)
}

/// Reports and removes any `#[cfg]`, which a macro cannot evaluate.
pub fn without_cfg(mut attrs: Vec<Attribute>, what: &str, fix: &str, report: &mut Report) -> Vec<Attribute> {
    for attr in attrs.extract_if(.., |attr| is(attr, "cfg")) {
        report.push(Error::new_spanned(attr, format!("`#[cfg]` works on a whole machine, not on {what}; {fix}")));
    }
    attrs
}

/// Reports attributes that have nothing to apply to. Doc comments pass as comments.
pub fn refuse(attrs: Vec<Attribute>, what: &str, report: &mut Report) {
    for attr in attrs.iter().filter(|attr| !is(attr, "doc")) {
        report.push(Error::new_spanned(attr, format!("this attribute does not apply to {what}")));
    }
}

/// Takes out the attributes that set the level of a lint.
pub fn take_lints(attrs: &mut Vec<Attribute>) -> Vec<Attribute> {
    attrs.extract_if(.., |attr| LINTS.iter().any(|lint| is(attr, lint))).collect()
}

/// Takes out `#[fsm(…)]`, and gives whether it says `external`, and the name in each `was`.
pub fn take_state_options(attrs: &mut Vec<Attribute>, report: &mut Report) -> (bool, Vec<LitStr>) {
    let (mut is_external, mut former_names, earlier_faults) = (false, Vec::new(), report.count());
    take_options(attrs, "state", &STATE_OPTIONS, report, |option, cursor| {
        match option {
            "was" => former_names.push(former_name(cursor)?),
            _ => is_external = true,
        }
        Ok(())
    });
    // A faulty option may have been meant as `external`.
    (is_external || report.count() > earlier_faults, former_names)
}

fn former_name(cursor: &mut Cursor) -> Result<LitStr> {
    const NAME: &str = "the state's old name in quotes, as in `was = \"Old\"`";
    if !cursor.eat("=") {
        return Err(cursor.expected(NAME));
    }
    let name: LitStr = match typed::until(cursor, |cursor| cursor.is(",")).as_slice() {
        [] => return Err(cursor.expected(NAME)),
        tokens => typed::with_syn(tokens, NAME, |input| input.parse())?,
    };
    let text = name.value();
    if text.is_empty()
        || text == "self"
        || text.contains(|it: char| it.is_ascii() && !it.is_alphanumeric() && it != '_')
    {
        return Err(Error::new(
            name.span(),
            "write one old name of the state, without a path; repeat `was` for another",
        ));
    }
    Ok(name)
}

/// Moves `#[derive(…)]` and `#[fsm(…)]` from the header's attributes to its fields.
pub fn take_machine_options(header: &mut Header, report: &mut Report) {
    for attr in header.attrs.extract_if(.., |attr| is(attr, "derive")) {
        let paths = attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
        header.derives.extend(report.ok(paths).into_iter().flatten());
    }
    take_options(&mut header.attrs, "machine", &MACHINE_OPTIONS, report, |option, cursor| {
        if !cursor.eat("=") {
            return Err(cursor.expected("`=` and a value"));
        }
        match option {
            "max_transitions" => header.max_transitions = Some(literal::integer(cursor, option, 1..=u32::MAX)?),
            "queue" => header.queue = Some(literal::integer(cursor, option, 1..=u16::MAX)?),
            _ => header.runtime = Some(path(cursor)?),
        }
        Ok(())
    });
}

fn path(cursor: &mut Cursor) -> Result<Path> {
    const PATH: &str = "the path of the runtime crate, without quotes";
    match typed::until(cursor, |cursor| cursor.is(",")).as_slice() {
        [] => Err(cursor.expected(PATH)),
        tokens => typed::with_syn(tokens, PATH, Path::parse_mod_style),
    }
}

/// Takes out each `#[fsm(…)]`, and has `read` take what follows each option's name.
fn take_options(
    attrs: &mut Vec<Attribute>,
    owner: &str,
    known: &[&str],
    report: &mut Report,
    mut read: impl FnMut(&str, &mut Cursor) -> Result<()>,
) {
    let mut seen: Vec<Ident> = Vec::new();
    for attr in attrs.extract_if(.., |attr| is(attr, "fsm")) {
        let Meta::List(list) = &attr.meta else {
            let options = one_of(known.iter().copied());
            report.push(Error::new_spanned(attr, format!("expected `#[fsm(…)]` with {options}")));
            continue;
        };
        let mut cursor = Cursor::new(trees(list.tokens.clone()));
        while !cursor.is_empty() {
            let result = option_name(&mut cursor, owner, known).and_then(|name| {
                if let Some(first) = seen.iter().find(|&first| *first == name && name != "was") {
                    report.duplicate(name.span(), &format!("option `{name}`"), first.span());
                }
                read(&format!("{name}"), &mut cursor)?;
                seen.push(name);
                if cursor.is(",") { Ok(()) } else { cursor.expect_end("`,`") }
            });
            report.ok(result);
            typed::until(&mut cursor, |cursor| cursor.is(","));
            cursor.skip(1);
        }
    }
}

fn option_name(cursor: &mut Cursor, owner: &str, known: &[&str]) -> Result<Ident> {
    cursor.open_fragment();
    let choices = one_of(known.iter().copied());
    let name = cursor.eat_word().ok_or_else(|| cursor.expected(&choices))?;
    let text = format!("{name}");
    let message = match nearest(&text, known.iter().copied()) {
        _ if known.contains(&text.as_str()) => return Ok(name),
        Some(near) => format!("unknown option `{name}`; did you mean `{near}`?"),
        None if MACHINE_OPTIONS.contains(&text.as_str()) => {
            format!("`{name}` is an option of a machine; move it there")
        }
        None if STATE_OPTIONS.contains(&text.as_str()) => format!("`{name}` is an option of a state; move it there"),
        None => format!("unknown option `{name}`; a {owner} takes {choices}"),
    };
    Err(Error::new(name.span(), message))
}
