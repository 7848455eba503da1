//! The derives that the user asks for above a machine, those inside `#[cfg_attr]` included.

use fsm_model::syntax::resolved::Header;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Path, Token, parse_quote};

/// Deriving these is harmless, since a machine has them whenever it can.
pub(crate) const OWN_TRAITS: [&str; 3] = ["Clone", "Debug", "Default"];

/// One derive.
pub(crate) struct Derive {
    pub path: Path,
    /// The last name in the path.
    pub name: String,
    /// The predicate of its `#[cfg_attr]`.
    condition: Option<TokenStream>,
}

impl Derive {
    fn new(path: Path, condition: Option<TokenStream>) -> Self {
        Self { name: path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default(), path, condition }
    }

    /// All that a machine has, and its attributes without them.
    fn split(header: &Header) -> (Vec<Self>, Vec<Attribute>) {
        let mut derives = header.derives.iter().map(|path| Self::new(path.clone(), None)).collect();
        let attrs = header.attrs.iter().map(|attr| take_derives(attr, &mut derives).unwrap_or_else(|| attr.clone()));
        let attrs = attrs.collect();
        (derives, attrs)
    }

    /// Those of a machine that have one of these names.
    pub fn named(header: &Header, names: &[&str]) -> Vec<Self> {
        Self::split(header).0.into_iter().filter(|derive| names.contains(&&*derive.name)).collect()
    }

    /// A machine's attributes, without the derives of these names.
    pub fn attrs_without(header: &Header, names: &[&[&str]]) -> Vec<Attribute> {
        let ((derives, attrs), names) = (Self::split(header), names.concat());
        derives.iter().filter(|derive| !names.contains(&&*derive.name)).map(Self::attr).chain(attrs).collect()
    }

    /// The derive as an attribute of its own.
    pub fn attr(&self) -> Attribute {
        let path = &self.path;
        self.conditional(&quote!(derive(#path)))
    }

    /// An attribute that applies whenever the derive does.
    pub fn conditional(&self, meta: &TokenStream) -> Attribute {
        match &self.condition {
            Some(condition) => parse_quote!(#[cfg_attr(#condition, #meta)]),
            None => parse_quote!(#[#meta]),
        }
    }

    /// The attribute for an item that stands in for it.
    pub fn cfg(&self) -> Option<TokenStream> {
        self.condition.as_ref().map(|condition| quote!(#[cfg(#condition)]))
    }
}

/// Moves the derives out of a `#[cfg_attr]`. `None` for any other attribute.
fn take_derives(attr: &Attribute, derives: &mut Vec<Derive>) -> Option<Attribute> {
    let list = attr.meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"))?;
    let mut metas = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?.into_iter();
    let condition = metas.next()?.into_token_stream();
    let mut kept = Vec::new();
    for meta in metas {
        let list = meta.require_list().ok().filter(|list| list.path.is_ident("derive"));
        match list.and_then(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok()) {
            Some(paths) => derives.extend(paths.into_iter().map(|path| Derive::new(path, Some(condition.clone())))),
            None => kept.push(meta),
        }
    }
    // With nothing left in it, the compiler would warn.
    Some(if kept.is_empty() { parse_quote!(#[derive()]) } else { parse_quote!(#[cfg_attr(#condition, #(#kept),*)]) })
}
