//! Which generic parameters each generated item takes.

use std::collections::BTreeSet;

use fsm_model::syntax::resolved::{Events, Inline};
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics};

/// The parameters that the machine's type takes: those of its data, events and sub-machines.
pub(super) fn of_machine(inline: &Inline) -> Generics {
    let mut stored = event_types(&inline.events);
    for body in &inline.bodies {
        let fields = body.params.iter().chain(body.locals.iter().map(|(field, _)| field)).map(|field| &field.ty);
        fields.chain(body.sub_machine.iter().map(|sub| &sub.ty)).for_each(|ty| ty.to_tokens(&mut stored));
    }
    used_by(&inline.generics, stored)
}

pub(super) fn event_types(events: &Events) -> TokenStream {
    match events {
        Events::None => TokenStream::new(),
        Events::Shared(ty) => ty.to_token_stream(),
        Events::Declared { variants, .. } => {
            variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty.to_token_stream()).collect()
        }
    }
}

/// The parameters that `tokens` name, those that their bounds name, and the predicates on these alone.
pub(super) fn used_by(generics: &Generics, tokens: TokenStream) -> Generics {
    if generics.params.is_empty() {
        return Generics::default();
    }
    let mut used = names(tokens);
    for _ in &generics.params {
        for param in &generics.params {
            if used.contains(&name(param)) {
                used.extend(names(param.to_token_stream()));
            }
        }
    }
    let unused: BTreeSet<_> = generics.params.iter().map(name).filter(|name| !used.contains(name)).collect();
    filter(generics, |name| used.contains(name), |names| names.is_disjoint(&unused))
}

/// What is left of `all` for a method of a type that takes `taken`.
pub(super) fn left_by(all: &Generics, taken: &Generics) -> Generics {
    let taken: BTreeSet<_> = taken.params.iter().map(name).collect();
    filter(all, |name| !taken.contains(name), |_| true)
}

/// Whether `tokens` name `ident`.
pub(super) fn mention(tokens: TokenStream, ident: &proc_macro2::Ident) -> bool {
    names(tokens).contains(&ident.to_string())
}

/// The predicates of a `where` clause, each with its comma.
pub(super) fn predicates(generics: &Generics) -> TokenStream {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(#(#predicates,)*)
}

/// `generics` with more parameters, as an `impl` or a function declares them.
pub(super) fn declare(generics: &Generics, lifetimes: &TokenStream, types: &TokenStream) -> TokenStream {
    let own = generics.params.iter();
    quote!(<#lifetimes #(#own,)* #types>)
}

/// Replaces each `impl Trait` in a type, which an `impl` header cannot hold, with a parameter that it adds to `params`.
pub(super) fn name_impl_traits(ty: TokenStream, params: &mut Vec<TokenStream>) -> TokenStream {
    let mut output = TokenStream::new();
    let mut tokens = ty.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(ident) if ident == "impl" => {
                let mut scan = BoundScan::default();
                let bounds = std::iter::from_fn(|| tokens.next_if(|token| scan.continues(token))).collect();
                let bounds = name_impl_traits(bounds, params);
                let param = format_ident!("__FsmImpl{}", params.len());
                params.push(quote!(#param: #bounds));
                param.to_tokens(&mut output);
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), name_impl_traits(group.stream(), params)).to_tokens(&mut output);
            }
            other => other.to_tokens(&mut output),
        }
    }
    output
}

/// Finds the `,`, `;` or `>` that ends a list of bounds.
#[derive(Default)]
struct BoundScan {
    depth: usize,
    is_in_arrow: bool,
}

impl BoundScan {
    fn continues(&mut self, token: &TokenTree) -> bool {
        let was_in_arrow = std::mem::take(&mut self.is_in_arrow);
        let TokenTree::Punct(punct) = token else { return true };
        match punct.as_char() {
            '-' => self.is_in_arrow = punct.spacing() == Spacing::Joint,
            '>' if was_in_arrow => {}
            '<' => self.depth += 1,
            ',' | ';' | '>' if self.depth == 0 => return false,
            '>' => self.depth -= 1,
            _ => {}
        }
        true
    }
}

fn filter(
    generics: &Generics,
    keeps_param: impl Fn(&String) -> bool,
    keeps_predicate: impl Fn(&BTreeSet<String>) -> bool,
) -> Generics {
    let mut kept = generics.clone();
    kept.params = kept.params.into_iter().filter(|param| keeps_param(&name(param))).collect();
    if let Some(clause) = &mut kept.where_clause {
        let predicates = std::mem::take(&mut clause.predicates).into_iter();
        clause.predicates =
            predicates.filter(|predicate| keeps_predicate(&names(predicate.to_token_stream()))).collect();
    }
    kept
}

fn name(param: &GenericParam) -> String {
    match param {
        GenericParam::Lifetime(param) => param.lifetime.to_string(),
        GenericParam::Type(param) => param.ident.to_string(),
        GenericParam::Const(param) => param.ident.to_string(),
    }
}

/// Every identifier and lifetime in `tokens`.
fn names(tokens: TokenStream) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let mut groups = vec![Group::new(Delimiter::None, tokens)];
    while let Some(group) = groups.pop() {
        let mut is_lifetime = false;
        for token in group.stream() {
            match &token {
                TokenTree::Ident(ident) => _ = names.insert(format!("{}{ident}", if is_lifetime { "'" } else { "" })),
                TokenTree::Group(group) => groups.push(group.clone()),
                _ => {}
            }
            is_lifetime = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        }
    }
    names
}
