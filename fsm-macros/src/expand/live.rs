//! What the runtime's walk over a machine's live cells needs, to compare, hash and save it.

use fsm_model::chart::Time;
use proc_macro2::TokenStream;
use quote::quote;

use super::Expansion;

impl Expansion<'_> {
    /// The items of `Compiled` through which the walk over live cells reaches sub-machines and names timers.
    pub(super) fn live_items(&self) -> TokenStream {
        let (states, shared, unique) = self.bind_subs();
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
            for (timer, time) in (first..).zip(&body.periods) {
                if let Time::Computed(text) = time {
                    periods.push(quote!((#timer, #text)));
                }
            }
        }
        periods
    }
}
