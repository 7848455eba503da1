//! `Debug` for a machine: its active states, and what the entered ones hold.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Expansion;
use super::data::vacant;
use super::enums::{fmt_method, implement_if};

impl Expansion<'_> {
    pub(super) fn debug_impl(&self) -> TokenStream {
        let (types, values): (Vec<_>, Vec<_>) = self.debug_parts().unzip();
        let count = values.len();
        let body = if count == 0 {
            quote!(__fsm::debug_machine(self, &[], __fsm_formatter))
        } else {
            quote! {
                let mut __fsm_shown: [&dyn ::core::fmt::Debug; #count] = [&(); #count];
                let mut __fsm_count = 0;
                #(if let __fsm::Some(__fsm_value) = #values {
                    __fsm_shown[__fsm_count] = __fsm_value;
                    __fsm_count += 1;
                })*
                __fsm::debug_machine(self, &__fsm_shown[..__fsm_count], __fsm_formatter)
            }
        };
        implement_if(&quote!(::core::fmt::Debug), &self.machine, &self.generics, types.iter(), &fmt_method(&body))
    }

    /// The type of each slot and sub-machine, and an `Option` that borrows it while it is in use.
    fn debug_parts(&self) -> impl Iterator<Item = (TokenStream, TokenStream)> {
        let slots = self.data.state_slots().map(|slot| {
            let (shape, path, vacant) = (&self.data.slots[slot], self.data.path(slot), vacant());
            let name = &shape.name;
            let value = quote!(match &self.data #path { #name::#vacant() => __fsm::None, __fsm_slot => __fsm::Some(__fsm_slot) });
            (shape.ty(), value)
        });
        let subs = self.chart.ids().filter_map(|state| {
            Some((self.body(state).sub_machine.as_ref()?.ty.to_token_stream(), self.entered_sub(state, &quote!(self))))
        });
        slots.chain(subs)
    }
}
