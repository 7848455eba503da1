//! The event enum, and patterns over it.

use std::collections::BTreeMap;

use fsm_model::layout::flag;
use fsm_model::syntax::resolved::{Alternative, Code, Events, Handler, Item, Pattern, TriggerCode};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::attrs::{attrs_named, default_doc, lint_levels, may_derive};
use super::data::FORWARDED_DERIVES;
use super::derives::Derive;
use super::enums::{Enum, Variant};
use super::{Expansion, generics};

impl Expansion<'_> {
    pub(super) fn event_generics(&self) -> syn::Generics {
        generics::used_by(&self.generics, generics::event_types(&self.inline.events))
    }

    pub(super) fn event_enum_name(&self) -> Ident {
        format_ident!("{}Event", self.header.name)
    }

    pub(super) fn event_type(&self) -> TokenStream {
        match &self.inline.events {
            Events::None => quote!(__fsm::NoEvent),
            Events::Shared(ty) => quote!(#ty),
            Events::Declared { .. } => {
                let (name, generics) = (self.event_enum_name(), self.event_generics());
                let arguments = generics.split_for_impl().1;
                quote!(#name #arguments)
            }
        }
    }

    /// The event type as an associated type may name it, and the items that this needs.
    /// Rust refuses a private enum there, but lets a `where` clause supply it.
    pub(super) fn exported_event_type(&self) -> (TokenStream, TokenStream) {
        let (machine, event) = (&self.machine, self.event_type());
        if !matches!(self.inline.events, Events::Shared(_)) || matches!(self.header.vis, syn::Visibility::Inherited) {
            return (event, TokenStream::new());
        }
        let params = generics::declare(&self.generics, &TokenStream::new(), &quote!(__FsmShared));
        let predicates = generics::predicates(&self.generics);
        let items = quote! {
            pub trait __FsmExports { type Shared; }
            impl #params __FsmExports for #machine
            where
                #predicates ::core::iter::Empty<#event>: ::core::iter::Iterator<Item = __FsmShared>,
            {
                type Shared = __FsmShared;
            }
        };
        (quote!(<Self as __FsmExports>::Shared), items)
    }

    pub(super) fn event_enum(&self) -> TokenStream {
        let Events::Declared { attrs, variants } = &self.inline.events else { return TokenStream::new() };
        let (vis, name, generics) = (&self.header.vis, self.event_enum_name(), self.event_generics());
        let (cfgs, bounds) = (attrs_named(&self.header.attrs, &["cfg"]), &generics.where_clause);
        let doc = default_doc(attrs, &format!("The events of `{}`.", self.chart.name()));
        let variants = variants.iter().cloned().map(|mut variant| {
            variant.attrs.extend(default_doc(&variant.attrs, "An event."));
            for field in variant.fields.iter_mut().filter(|field| field.ident.is_some()) {
                field.attrs.extend(default_doc(&field.attrs, "A field of the event."));
            }
            variant
        });
        let lints = lint_levels(&self.header.attrs);
        let is_stored = self.plan.uses & flag::QUEUES != 0 || self.plan.held > 0;
        let derives = Derive::named(self.header, &FORWARDED_DERIVES);
        let derives = derives.iter().filter(|derive| is_stored && !may_derive(attrs, &derive.name)).map(Derive::attr);
        quote! {
            #cfgs #lints #doc #(#derives)* #(#attrs)*
            #[allow(dead_code, private_bounds, private_interfaces, clippy::type_repetition_in_bounds)]
            #vis enum #name #generics #bounds { #(#variants),* }
        }
    }

    /// The alias through which code names variants, and the traits that the user did not derive.
    pub(super) fn event_items(&self) -> TokenStream {
        let (event, generics) = (self.event_type(), self.event_generics());
        let mut items = quote!(#[allow(dead_code)] type __FsmEvent #generics = #event;);
        if let Events::Declared { attrs, variants } = &self.inline.events {
            let shape =
                Enum { name: self.event_enum_name(), generics, variants: variants.iter().map(Variant::from).collect() };
            items.extend((!may_derive(attrs, "Clone")).then(|| shape.clone_impl()));
            items.extend((!may_derive(attrs, "Debug")).then(|| shape.debug_impl()));
        }
        items
    }

    /// The items of `Model` that name an event to an observer.
    pub(super) fn event_names(&self) -> TokenStream {
        let arms =
            self.named_variants().into_iter().map(|(name, pattern)| quote!(#pattern => return __fsm::Some(#name),));
        let is_shared = matches!(self.inline.events, Events::Shared(_));
        let event = self.event_type();
        let subs = self.data.sub_types().filter(|_| is_shared).map(|(state, ty)| {
            let name = quote_spanned!(self.sub_span(state)=> <#ty as __fsm::nested::Shares<#event>>::name(__fsm_event));
            quote!(if let __fsm::Some(__fsm_name) = #name { return __fsm::Some(__fsm_name); })
        });
        let debug = is_shared.then(|| {
            quote! {
                #[inline]
                fn debug_event(__fsm_event: &Self::Event) -> __fsm::Option<&dyn ::core::fmt::Debug> {
                    __fsm::MaybeDebug(__fsm_event).__as_debug()
                }
            }
        });
        quote! {
            #[inline]
            #[allow(deprecated, unreachable_code, unreachable_patterns)]
            fn event_name(__fsm_event: &Self::Event) -> __fsm::Option<&'static __fsm::str> {
                match __fsm_event { #(#arms)* _ => {} }
                #(#subs)*
                __fsm::None
            }
            #debug
        }
    }

    /// A pattern for each variant that the machine declares or matches, by name. One that it only raises may be under a `#[cfg]`.
    fn named_variants(&self) -> BTreeMap<String, TokenStream> {
        let mut variants = BTreeMap::new();
        let mut add = |name: &Ident, pattern| _ = variants.entry(name.unraw().to_string()).or_insert(pattern);
        if let Events::Declared { variants: declared, .. } = &self.inline.events {
            declared.iter().for_each(|syn::Variant { ident, .. }| add(ident, quote!(__FsmEvent::#ident { .. })));
            return variants;
        }
        let patterns = self.inline.bodies.iter().flat_map(|body| &body.items).filter_map(pattern_of);
        for alternative in patterns.flat_map(|pattern| &pattern.0) {
            let Alternative::Variant(name, fields) = alternative else { continue };
            let fields = match fields.clone().into_iter().next() {
                // In the shape and place the user wrote, a faulty variant repeats their error, which is shown once.
                Some(TokenTree::Group(written)) => {
                    let mut any_fields = Group::new(written.delimiter(), quote_spanned!(written.span()=> ..));
                    any_fields.set_span(written.span());
                    any_fields.into_token_stream()
                }
                _ => TokenStream::new(),
            };
            add(name, self.variant_pattern(name, &fields));
        }
        variants
    }

    /// A name alone matches any fields.
    fn variant_pattern(&self, name: &Ident, fields: &TokenStream) -> TokenStream {
        let path = self.variant_path(name);
        if fields.is_empty() { quote!(#path { .. }) } else { quote!(#path #fields) }
    }

    /// A variant's path, spelt and placed so that the compiler's errors speak of the user's code.
    fn variant_path(&self, name: &Ident) -> TokenStream {
        let span = name.span();
        let (root, mut path) = match &self.inline.events {
            Events::Declared { .. } => (None, vec![self.event_enum_name()]),
            Events::Shared(syn::Type::Path(syn::TypePath { qself: None, path, .. })) => (
                path.leading_colon.map(|colons| syn::Token![::](colons.spans[0].located_at(span))),
                path.segments.iter().map(|segment| segment.ident.clone()).collect(),
            ),
            _ => (None, vec![Ident::new("__FsmEvent", span)]),
        };
        path.iter_mut().for_each(|segment| segment.set_span(segment.span().located_at(span)));
        quote_spanned!(span=> #root #(#path::)* #name)
    }

    fn alternatives(&self, pattern: &Pattern) -> TokenStream {
        let alternatives = pattern.0.iter().map(|alternative| match alternative {
            Alternative::Any(span) => quote_spanned!(*span=> _),
            Alternative::Variant(name, fields) => self.variant_pattern(name, fields),
        });
        quote!(#(#alternatives)|*)
    }

    /// Runs `then` with the pattern's bindings if `__fsm_event` matches it and the guard holds.
    pub(super) fn on_event(&self, pattern: &Pattern, guard: Option<&Code>, then: &TokenStream) -> TokenStream {
        // With a guard of some kind, the last arm never counts as unreachable.
        let (pattern, guard) =
            (self.alternatives(pattern), guard.map_or_else(|| quote!(true), |guard| self.code(guard)));
        quote!(match __fsm_event { #pattern if #guard => { #then } _ => {} })
    }

    /// Binds the fields of the event that a `do` block reads.
    pub(super) fn bind_event(&self, pattern: &Pattern) -> TokenStream {
        let pattern = self.alternatives(pattern);
        quote!(#[allow(unused_variables)] let __fsm::Some(#pattern) = __fsm_event else { return };)
    }
}

fn pattern_of(item: &Item) -> Option<&Pattern> {
    match item {
        Item::Handler(Handler::Event(pattern, _) | Handler::Before(pattern, _), _) | Item::Defer(pattern) => {
            Some(pattern)
        }
        Item::Line(line) => {
            if let TriggerCode::Event(pattern) = &line.trigger {
                Some(pattern)
            } else {
                None
            }
        }
        Item::Handler(..) => None,
    }
}
