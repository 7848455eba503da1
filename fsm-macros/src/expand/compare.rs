//! Comparing and hashing a machine by what still matters.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::derives::Derive;
use super::{Expansion, generics};

/// A derive of these would see the stale cells of states that have exited.
pub(super) const COMPARISONS: [&str; 4] = ["PartialEq", "PartialOrd", "Ord", "Hash"];

impl Expansion<'_> {
    pub(super) fn comparisons(&self) -> TokenStream {
        let impls = Derive::named(self.header, &COMPARISONS).into_iter().filter_map(|derive| {
            let (own, other) = (quote!(self), quote!(__fsm_other));
            let parts = self.compared_parts(&own, &derive).into_iter().zip(self.compared_parts(&other, &derive));
            let calls = |method: &str| -> Vec<TokenStream> {
                let call = |((span, own), (_, other)): ((Span, TokenStream), (Span, TokenStream))| {
                    let (name, method) = (Ident::new(&derive.name, span), Ident::new(method, span));
                    match &*derive.name {
                        "Hash" => quote_spanned!(span=> ::core::hash::#name::#method(&#own, __fsm_hasher)),
                        _ => quote_spanned!(span=> ::core::cmp::#name::#method(&#own, &#other)),
                    }
                };
                parts.clone().map(call).collect()
            };
            let (name, method) = match &*derive.name {
                "PartialEq" => {
                    let calls = calls("eq");
                    (quote!(::core::cmp::PartialEq), quote!(fn eq(&self, __fsm_other: &Self) -> __fsm::bool { #(#calls)&&* }))
                }
                "PartialOrd" => {
                    let order = first_unequal(&calls("partial_cmp"), &quote!(__fsm::Some(::core::cmp::Ordering::Equal)));
                    let method = quote!(fn partial_cmp(&self, __fsm_other: &Self) -> __fsm::Option<::core::cmp::Ordering> { #order });
                    (quote!(::core::cmp::PartialOrd), method)
                }
                "Ord" => {
                    let order = first_unequal(&calls("cmp"), &quote!(::core::cmp::Ordering::Equal));
                    (quote!(::core::cmp::Ord), quote!(fn cmp(&self, __fsm_other: &Self) -> ::core::cmp::Ordering { #order }))
                }
                "Hash" => {
                    let calls = calls("hash");
                    let method = quote!(fn hash<__FsmHasher: ::core::hash::Hasher>(&self, __fsm_hasher: &mut __FsmHasher) { #(#calls;)* });
                    (quote!(::core::hash::Hash), method)
                }
                _ => return None,
            };
            let (machine, params) = (&self.machine, self.generics.split_for_impl().0);
            let predicates = generics::predicates(&self.generics);
            let types: Vec<&Ident> = self.generics.type_params().map(|param| &param.ident).collect();
            let (cfg, projected) = (derive.cfg(), self.projected_parts());
            Some(quote! {
                #cfg
                #[automatically_derived]
                impl #params #name for #machine where #predicates #(#types: #name,)* #(#projected: #name,)* { #method }
            })
        });
        impls.collect()
    }

    /// The types of all parts, if they hold one such as `T::Id`, which a bound on `T` says nothing of.
    fn projected_parts(&self) -> Vec<TokenStream> {
        let mut stored = generics::event_types(&self.inline.events);
        stored.extend(generics::stored_types(self.inline).map(ToTokens::to_token_stream));
        if !generics::has_projection(&self.generics, stored) {
            return Vec::new();
        }
        let slots = self.data.state_slots().map(|slot| self.data.slots[slot].ty());
        let subs = self.data.sub_types().map(|(_, ty)| ty.clone());
        slots.chain(subs).chain([self.data.args.ty(), quote!(<Self as __fsm::Compiled>::Mailbox)]).collect()
    }

    /// All that is compared of `machine`, each part with the place to point at if it lacks the trait.
    fn compared_parts(&self, machine: &TokenStream, derive: &Derive) -> Vec<(Span, TokenStream)> {
        let at_derive = Span::call_site().located_at(derive.path.span());
        let mut parts = vec![
            quote!(__fsm::live::Live(#machine)),
            quote!(__fsm::Memory::parked(&#machine.cells)),
            quote!(#machine.mailbox),
        ];
        parts.extend(self.data.state_slots().map(|slot| self.data.path(slot)).map(|path| quote!(#machine.data #path)));
        let subs = self.data.of_sub.keys().map(|&state| (self.sub_span(state), self.entered_sub(state, machine)));
        let parts = parts.into_iter().map(|part| (at_derive, part)).chain(subs);
        parts.map(|(span, part)| (span, quote_spanned!(span=> (#part)))).collect()
    }
}

fn first_unequal(orders: &[TokenStream], equal: &TokenStream) -> TokenStream {
    quote!(#(match #orders { #equal => {} __fsm_order => return __fsm_order })* #equal)
}
