//! Which generic parameters each generated item takes.

use std::collections::{BTreeMap, BTreeSet};

use fsm_model::syntax::resolved::{Events, Inline};
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, Lifetime, Type, WherePredicate, parse_quote};

/// The parameters that the machine's type takes: those of its data, events and sub-machines,
/// and those that the arguments of a call do not determine.
pub(super) fn of_machine(inline: &Inline) -> Generics {
    let mut stored = event_types(&inline.events);
    stored_types(inline).for_each(|ty| ty.to_tokens(&mut stored));
    let determined = determined_by_context(inline);
    for param in inline.generics.params.iter().filter(|param| !determined.contains(&name(param))) {
        match param {
            GenericParam::Type(param) => param.ident.to_tokens(&mut stored),
            GenericParam::Const(param) => param.ident.to_tokens(&mut stored),
            GenericParam::Lifetime(_) => {}
        }
    }
    used_by(&inline.generics, stored)
}

/// The types of the states' parameters, locals and sub-machines.
pub(super) fn stored_types(inline: &Inline) -> impl Iterator<Item = &Type> {
    inline
        .bodies
        .iter()
        .flat_map(|body| body.fields().map(|field| &field.ty).chain(body.sub_machine.iter().map(|sub| &sub.ty)))
}

/// Whether `ty` names one of the parameters.
pub(super) fn is_generic(generics: &Generics, ty: &impl ToTokens) -> bool {
    !used_by(generics, ty.to_token_stream()).params.is_empty()
}

pub(super) fn names_static(ty: &Type) -> bool {
    names(ty.to_token_stream()).contains("'static")
}

/// Whether `tokens` name an associated type of one of the parameters.
pub(super) fn has_projection(generics: &Generics, tokens: TokenStream) -> bool {
    mentions(tokens).any(|(name, is_projected)| is_projected && generics.type_params().any(|param| param.ident == name))
}

/// The names that the context's types hold, and those that a bound assigns, as in `Item = T` or `-> T`.
fn determined_by_context(inline: &Inline) -> BTreeSet<String> {
    let mut bounds = Vec::new();
    let mut types: TokenStream =
        inline.params.iter().map(|param| name_impl_traits(param.ty.to_token_stream(), &mut bounds)).collect();
    bounds.push(predicates(&with_bounds_apart(&inline.generics)));
    let mut tokens = bounds.into_iter().flat_map(flatten).peekable();
    let mut last = ' ';
    while let Some(token) = tokens.next() {
        let this = if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
        if this == '=' || (last, this) == ('-', '>') {
            let mut scan = BoundScan::default();
            types.extend(std::iter::from_fn(|| tokens.next_if(|token| scan.continues(token))));
        }
        last = this;
    }
    mentions(types).filter_map(|(name, is_projected)| (!is_projected).then_some(name)).collect()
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

/// The parameters that `tokens` name, and the bounds on these alone.
pub(super) fn used_by(generics: &Generics, tokens: TokenStream) -> Generics {
    if generics.params.is_empty() {
        return Generics::default();
    }
    let generics = with_bounds_apart(generics);
    let mut used = names(tokens.clone());
    // `G::Id` means nothing without the bounds of `G`.
    let projected: BTreeSet<_> =
        mentions(tokens).filter_map(|(name, is_projected)| is_projected.then_some(name)).collect();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if matches!(predicate, WherePredicate::Type(on) if projected.contains(&on.bounded_ty.to_token_stream().to_string()))
        {
            used.extend(names(predicate.to_token_stream()));
        }
    }
    let unused: BTreeSet<_> = generics.params.iter().map(name).filter(|name| !used.contains(name)).collect();
    filter(generics, |name| used.contains(name), |names| names.is_disjoint(&unused))
}

/// What is left of `all` for a method of a type that takes `taken`.
pub(super) fn left_by(all: &Generics, taken: &Generics) -> Generics {
    let taken: BTreeSet<_> = taken.params.iter().map(name).collect();
    let left: BTreeSet<_> = all.params.iter().map(name).filter(|name| !taken.contains(name)).collect();
    filter(with_bounds_apart(all), |name| left.contains(name), |names| taken.is_empty() || !names.is_disjoint(&left))
}

/// The same generics with each bound as a predicate of its own, so that each can be kept or left out.
fn with_bounds_apart(generics: &Generics) -> Generics {
    let mut apart = generics.clone();
    let mut predicates: Vec<WherePredicate> = Vec::new();
    for param in &mut apart.params {
        match param {
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                predicates.extend(std::mem::take(bounds).iter().map(|bound| parse_quote!(#ident: #bound)));
            }
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, bounds, .. }) => {
                predicates.extend(std::mem::take(bounds).iter().map(|bound| parse_quote!(#lifetime: #bound)));
            }
            GenericParam::Const(_) => {}
        }
    }
    for predicate in apart.where_clause.take().into_iter().flat_map(|clause| clause.predicates) {
        match &predicate {
            WherePredicate::Type(syn::PredicateType { lifetimes, bounded_ty, bounds, .. }) => {
                predicates.extend(bounds.iter().map(|bound| parse_quote!(#lifetimes #bounded_ty: #bound)));
            }
            _ => predicates.push(predicate),
        }
    }
    apart.make_where_clause().predicates.extend(predicates);
    apart
}

/// Whether `tokens` name `ident`.
pub(super) fn has_name(tokens: TokenStream, ident: &Ident) -> bool {
    names(tokens).contains(&ident.to_string())
}

/// Whether a field's type holds `owner`, the enum that it is in. A bound on such a type would be circular.
pub(super) fn is_recursive(ty: &TokenStream, owner: &Ident) -> bool {
    let names = names(ty.clone());
    names.contains("Self") || names.contains(&owner.to_string())
}

/// Each type once, after a binder, for the left of a bound. Bounds on types that differ only by
/// their lifetimes would be ambiguous, so those become one type that takes any lifetimes.
pub(super) fn bounded_types<'t>(generics: &Generics, types: impl Iterator<Item = &'t TokenStream>) -> Vec<TokenStream> {
    let mut shapes = BTreeMap::<String, (String, TokenStream)>::new();
    for ty in types {
        let mut lifetimes = Vec::new();
        let shape = with_any_lifetimes(generics, ty.clone(), &mut lifetimes);
        let (first, bounded) =
            shapes.entry(shape.to_string()).or_insert_with(|| (ty.to_string(), quote!(for<'__fsm> #ty)));
        if *first != ty.to_string() {
            *bounded = quote!(for<#(#lifetimes),*> #shape);
        }
    }
    shapes.into_values().map(|(_, bounded)| bounded).collect()
}

/// Replaces `'static` and each lifetime parameter in a type with a new lifetime, which it adds to `lifetimes`.
fn with_any_lifetimes(generics: &Generics, ty: TokenStream, lifetimes: &mut Vec<Lifetime>) -> TokenStream {
    let is_free = |name: &Ident| name == "static" || generics.lifetimes().any(|param| param.lifetime.ident == *name);
    let mut follows_quote = false;
    let replace = |token: TokenTree| {
        let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (std::mem::replace(&mut follows_quote, is_quote), token) {
            (true, TokenTree::Ident(name)) if is_free(&name) => {
                let lifetime = Lifetime::new(&format!("'__fsm{}", lifetimes.len()), name.span());
                lifetimes.push(lifetime.clone());
                TokenTree::Ident(lifetime.ident)
            }
            (_, TokenTree::Group(group)) => {
                Group::new(group.delimiter(), with_any_lifetimes(generics, group.stream(), lifetimes)).into()
            }
            (_, other) => other,
        }
    };
    ty.into_iter().map(replace).collect()
}

/// The predicates of a `where` clause, each with its comma.
pub(super) fn predicates(generics: &Generics) -> TokenStream {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(#(#predicates,)*)
}

/// `generics` with more parameters, as an `impl` or a function declares them.
pub(super) fn declare(generics: &Generics, lifetimes: &TokenStream, types: &TokenStream) -> TokenStream {
    let own = generics.params.iter().cloned().map(|mut param| {
        match &mut param {
            GenericParam::Type(param) => param.default = None,
            GenericParam::Const(param) => param.default = None,
            GenericParam::Lifetime(_) => {}
        }
        param
    });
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
    mut kept: Generics,
    keeps_param: impl Fn(&String) -> bool,
    keeps_predicate: impl Fn(&BTreeSet<String>) -> bool,
) -> Generics {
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
    mentions(tokens).map(|(name, _)| name).collect()
}

/// Each identifier and lifetime in `tokens`, and whether it leads to an associated type, as in `G::Id`.
fn mentions(tokens: TokenStream) -> impl Iterator<Item = (String, bool)> {
    let tokens = flatten(tokens);
    (0..tokens.len()).filter_map(move |index| {
        let TokenTree::Ident(ident) = &tokens[index] else { return None };
        let text = |index| tokens.get(index).map(ToString::to_string).unwrap_or_default();
        let quote = if text(index.wrapping_sub(1)) == "'" { "'" } else { "" };
        let is_projected = text(index + 1) == "as" || (text(index + 1) == ":" && text(index + 2) == ":");
        Some((format!("{quote}{ident}"), is_projected))
    })
}

/// The tokens in order, with `<` and `>` for the brackets of each group.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => flat.extend(flatten(group.stream())),
            TokenTree::Group(group) => {
                let inner = flatten(group.stream());
                flat.extend(quote!(< #(#inner)* >));
            }
            other => flat.push(other),
        }
    }
    flat
}
