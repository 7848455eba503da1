//! `#[serde(…)]` on a state's parameter or local.

use alloc::{format, string::ToString, vec::Vec};

use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, LitStr, Result, Token, parse_quote_spanned, spanned::Spanned};

use crate::syntax::cursor::{trees, visit_words};
use crate::syntax::nesting;
use crate::syntax::report::Report;
use crate::syntax::resolved::Saving;

/// Takes out each `#[serde(…)]`.
pub fn take(attrs: &mut Vec<Attribute>, report: &mut Report) -> Saving {
    for attr in attrs.extract_if(.., |attr| is_conditional(attr)) {
        let message = "write `#[serde(…)]` here without `cfg_attr`; it does nothing unless the machine is saved";
        report.push(Error::new_spanned(attr, message));
    }
    let mut saving = Saving::default();
    for attr in attrs.extract_if(.., |attr| attr.path().is_ident("serde")) {
        report.ok(attr.parse_nested_meta(|option| read(&option, &mut saving)));
    }
    saving
}

fn is_conditional(attr: &Attribute) -> bool {
    let mut names_serde = false;
    visit_words(&trees(attr.meta.to_token_stream()), &mut |word, _| names_serde |= word == "serde");
    names_serde && attr.path().is_ident("cfg_attr")
}

fn read(option: &ParseNestedMeta<'_>, saving: &mut Saving) -> Result<()> {
    let name = option.path.to_token_stream().to_string();
    let text = |example: &str| {
        let text = option.value().and_then(|value| value.parse::<LitStr>());
        text.map_err(|_| option.error(format!("expected a string; write `{name} = \"{example}\"`")))
    };
    match &*name {
        "skip" => saving.is_skipped = true,
        "alias" => saving.aliases.push(text("old_name")?.value()),
        "default" if option.input.peek(Token![=]) => {
            let function = text("path::to::function")?;
            nesting::check_type(function.parse()?, 0)?;
            saving.default = Some(function.parse()?);
        }
        "default" => {
            saving.default = Some(parse_quote_spanned!(option.path.span()=> ::core::default::Default::default))
        }
        "rename" => return Err(option.error("a value is saved under its own name; to read an old one, write `alias`")),
        _ => {
            let fix = "for anything else, wrap the value in a type of your own";
            return Err(option.error(format!("a parameter or local takes `default`, `skip` or `alias`; {fix}")));
        }
    }
    Ok(())
}
