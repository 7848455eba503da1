//! What the runtime's walk over a machine's live cells needs, to compare, hash and save it.

use proc_macro2::TokenStream;
use quote::quote;

use super::Expansion;

impl Expansion<'_> {
    /// The items of `Compiled` through which the walk over live cells reaches sub-machines.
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
        let labels = self.labels_item();
        quote!(#guests #labels)
    }
}
