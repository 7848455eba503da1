//! The event enum, and patterns over it.

use std::collections::BTreeMap;

use fsm_model::syntax::resolved::{Alternative, Code, Events, Handler, Item, Pattern, TriggerCode};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::attrs::{attrs_named, default_doc, lint_levels, may_derive};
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
        quote! {
            #cfgs #lints #doc #(#attrs)*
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

    /// The name of `__fsm_event`. Of a shared enum, only the variants that the machine names are known.
    pub(super) fn event_name(&self) -> TokenStream {
        let mut variants: BTreeMap<String, TokenStream> = BTreeMap::new();
        if let Events::Declared { variants: declared, .. } = &self.inline.events {
            variants.extend(
                declared.iter().map(|syn::Variant { ident, .. }| (ident.unraw().to_string(), quote!(#ident { .. }))),
            );
        }
        for alternative in
            self.inline.bodies.iter().flat_map(|body| &body.items).filter_map(pattern_of).flat_map(|pattern| &pattern.0)
        {
            if let Alternative::Variant(name, fields) = alternative {
                // In the shape that the user wrote, a misspelt variant repeats their error, which is shown once.
                let is_tuple = fields.to_string().starts_with('(');
                let variant = if is_tuple { quote!(#name(..)) } else { quote!(#name { .. }) };
                variants.entry(name.unraw().to_string()).or_insert(variant);
            }
        }
        let arms = variants.iter().map(|(name, variant)| quote!(__FsmEvent::#variant => #name,));
        quote!(#[allow(deprecated, unreachable_patterns)] match *__fsm_event { #(#arms)* _ => "?" })
    }

    /// Runs `then` with the pattern's bindings if `__fsm_event` matches it and the guard holds.
    pub(super) fn on_event(&self, pattern: &Pattern, guard: Option<&Code>, then: &TokenStream) -> TokenStream {
        // With a guard of some kind, the last arm never counts as unreachable.
        let (pattern, guard) = (alternatives(pattern), guard.map_or_else(|| quote!(true), |guard| self.code(guard)));
        quote!(match __fsm_event { #pattern if #guard => { #then } _ => {} })
    }

    /// Binds the fields of the event that a `do` block reads.
    pub(super) fn bind_event(&self, pattern: &Pattern) -> TokenStream {
        let pattern = alternatives(pattern);
        quote!(#[allow(unused_variables)] let __fsm::Some(#pattern) = __fsm_event else { return };)
    }
}

fn alternatives(pattern: &Pattern) -> TokenStream {
    let alternatives = pattern.0.iter().map(|alternative| match alternative {
        Alternative::Any(span) => quote_spanned!(*span=> _),
        Alternative::Variant(name, fields) if fields.is_empty() => quote!(__FsmEvent::#name { .. }),
        Alternative::Variant(name, fields) => quote!(__FsmEvent::#name #fields),
    });
    quote!(#(#alternatives)|*)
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
