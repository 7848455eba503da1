//! Comparing and hashing a machine by what still matters.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::data::pairs;
use super::derives::Derive;
use super::{Expansion, generics};

/// A derive of these would see the stale cells of states that have exited.
pub(super) const COMPARISONS: [&str; 4] = ["PartialEq", "PartialOrd", "Ord", "Hash"];

impl Expansion<'_> {
    pub(super) fn comparisons(&self) -> TokenStream {
        let (own, other) = (self.key(&quote!(self)), self.key(&quote!(__fsm_other)));
        let impls = Derive::named(self.header, &COMPARISONS).into_iter().filter_map(|derive| {
            let (name, method) = match &*derive.name {
                "PartialEq" => (
                    quote!(::core::cmp::PartialEq),
                    quote!(fn eq(&self, __fsm_other: &Self) -> __fsm::bool { #own == #other }),
                ),
                "PartialOrd" => (
                    quote!(::core::cmp::PartialOrd),
                    quote!(fn partial_cmp(&self, __fsm_other: &Self) -> __fsm::Option<::core::cmp::Ordering> {
                        ::core::cmp::PartialOrd::partial_cmp(&#own, &#other)
                    }),
                ),
                "Ord" => (
                    quote!(::core::cmp::Ord),
                    quote!(fn cmp(&self, __fsm_other: &Self) -> ::core::cmp::Ordering {
                        ::core::cmp::Ord::cmp(&#own, &#other)
                    }),
                ),
                "Hash" => (
                    quote!(::core::hash::Hash),
                    quote!(fn hash<__FsmHasher: ::core::hash::Hasher>(&self, __fsm_hasher: &mut __FsmHasher) {
                        ::core::hash::Hash::hash(&#own, __fsm_hasher)
                    }),
                ),
                _ => return None,
            };
            let (machine, params) = (&self.machine, self.generics.split_for_impl().0);
            let predicates = generics::predicates(&self.generics);
            let types: Vec<&Ident> = self.generics.type_params().map(|param| &param.ident).collect();
            let cfg = derive.cfg();
            Some(quote! {
                #cfg
                #[automatically_derived]
                impl #params #name for #machine where #predicates #(#types: #name,)* { #method }
            })
        });
        impls.collect()
    }

    /// All that is compared of `machine`, as one value.
    fn key(&self, machine: &TokenStream) -> TokenStream {
        let mut parts = vec![
            quote!(__fsm::live::Live(#machine)),
            quote!(__fsm::Memory::parked(&#machine.cells)),
            quote!(&#machine.mailbox),
        ];
        parts.extend(self.data.state_slots().map(|slot| self.data.path(slot)).map(|path| quote!(&#machine.data #path)));
        parts.extend(self.data.of_sub.keys().map(|&state| self.entered_sub(state, machine)));
        pairs(&parts)
    }
}
