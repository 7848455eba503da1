//! Comparing and hashing a machine by what still matters, and what that needs of its sub-machines.

use fsm_model::syntax::resolved::{Handler, Item, TimeCode};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::asked::Derive;
use super::data::pairs;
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
        let of_states = 0..self.data.slots.len() - self.data.of_sub.len();
        parts.extend(of_states.map(|slot| self.data.path(slot)).map(|path| quote!(&#machine.data #path)));
        parts.extend(self.data.of_sub.keys().map(|&state| {
            let bind = self.bind_sub(state, &quote!(&));
            quote!({ let __fsm_data = &#machine.data; #bind __fsm::live::entered(#machine, #state, __fsm_sub) })
        }));
        pairs(&parts)
    }

    /// The items of `Compiled` through which the walk over live cells reaches sub-machines and names timers.
    pub(super) fn live_items(&self) -> TokenStream {
        let states: Vec<_> = self.data.of_sub.keys().collect();
        let bind = |borrow| states.iter().map(|&&state| self.bind_sub(state, &borrow)).collect::<Vec<_>>();
        let (shared, unique) = (bind(quote!(&)), bind(quote!(&mut)));
        let guests = (!states.is_empty()).then(|| {
            quote! {
                #[inline]
                fn guest(__fsm_state: __fsm::u16, __fsm_data: &Self::Data) -> __fsm::Option<__fsm::live::Guest<'_>> {
                    match __fsm_state {
                        #(#states => { #shared __fsm::Some(__fsm::live::Guest::new(__fsm_sub, __fsm_recall)) })*
                        _ => __fsm::None,
                    }
                }

                #[inline]
                fn lend_guest(__fsm_state: __fsm::u16, __fsm_data: &mut Self::Data, __fsm_work: &mut __fsm::live::Work<'_>) {
                    match __fsm_state {
                        #(#states => { #unique __fsm::live::lend(__fsm_sub, __fsm_recall, __fsm_work) })*
                        _ => {}
                    }
                }
            }
        });
        let periods = self.computed_periods();
        let periods = (!periods.is_empty())
            .then(|| quote!(const PERIODS: &'static [(__fsm::u32, &'static __fsm::str)] = &[#(#periods),*];));
        quote!(#guests #periods)
    }

    /// The timer and the source text of each computed `OnEvery` period.
    fn computed_periods(&self) -> Vec<TokenStream> {
        let mut periods = Vec::new();
        for (node, body) in self.plan.nodes.iter().zip(&self.inline.bodies) {
            let first = node.timers.start + u32::from(body.latency.is_some()) + u32::from(body.fuzzy_period.is_some());
            let times = body.items.iter().filter_map(|item| match item {
                Item::Handler(Handler::Every(time), _) => Some(time),
                _ => None,
            });
            for (timer, time) in (first..).zip(times) {
                if let TimeCode::Computed(code) = time {
                    let text = self.code(code).to_string();
                    periods.push(quote!((#timer, #text)));
                }
            }
        }
        periods
    }
}
