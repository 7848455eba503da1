//! The user's attributes and documentation, on their way to the generated items.

use fsm_model::chart::Chart;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Attribute;

use super::generics;

/// The attributes that have one of these names.
pub(crate) fn attrs_named(attrs: &[Attribute], names: &[&str]) -> TokenStream {
    let named = attrs.iter().filter(|attr| names.iter().any(|name| attr.path().is_ident(name)));
    quote!(#(#named)*)
}

/// `text` as the documentation of an item that has none.
pub(super) fn default_doc(attrs: &[Attribute], text: &str) -> Option<Attribute> {
    attrs_named(attrs, &["doc"]).is_empty().then(|| syn::parse_quote!(#[doc = #text]))
}

/// The attributes that set the level of a lint.
pub(crate) fn lint_levels(attrs: &[Attribute]) -> TokenStream {
    let is_level =
        |attr: &&Attribute| ["allow", "expect", "warn", "deny"].iter().any(|name| attr.path().is_ident(name));
    with_expect_as_allow(attrs.iter().filter(is_level))
}

/// The attributes go on several items, and an expected lint fires on only one of them.
pub(crate) fn with_expect_as_allow<'a>(attrs: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let converted = attrs.into_iter().map(|attr| match &attr.meta {
        syn::Meta::List(syn::MetaList { path, tokens, .. }) if path.is_ident("expect") => quote!(#[allow(#tokens)]),
        _ => attr.to_token_stream(),
    });
    converted.collect()
}

/// Whether the attributes derive this trait, in any configuration.
pub(super) fn may_derive(attrs: &[Attribute], name: &str) -> bool {
    generics::has_name(attrs_named(attrs, &["derive", "cfg_attr"]), &format_ident!("{name}"))
}

/// The end of a machine's rustdoc: a paragraph, if not empty, and the table of its states and transitions.
pub(crate) fn table_doc(attrs: &[Attribute], paragraph: &str, chart: Chart<String>) -> TokenStream {
    // Rustdoc strips the indentation that all lines share. With less here, the user's text could become a doctest.
    let margin = " ".repeat(attrs.iter().filter_map(doc_indentation).min().unwrap_or(0));
    let section = format!("\n\n{paragraph}\n\n# States and transitions\n\n{}", chart.table())
        .replace('\n', &format!("\n{margin}"));
    quote!(#[doc = #section])
}

fn doc_indentation(attr: &Attribute) -> Option<usize> {
    let doc = attr.meta.require_name_value().ok().filter(|meta| meta.path.is_ident("doc"))?;
    let Ok(text) = syn::parse2::<syn::LitStr>(doc.value.to_token_stream()) else { return Some(0) };
    text.value().lines().filter_map(|line| line.find(|character| !matches!(character, ' ' | '\t'))).min()
}
