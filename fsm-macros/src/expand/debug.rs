//! `Debug` for a machine: its active states, and what the entered ones hold.

use proc_macro2::TokenStream;
use quote::quote;

use super::Expansion;
use super::data::vacant;
use super::enums::{fmt_method, implement_if};

impl Expansion<'_> {
    pub(super) fn debug_impl(&self) -> TokenStream {
        let (types, values): (Vec<_>, Vec<_>) = self.debug_parts().unzip();
        let body = quote!(__fsm::debug_machine(self, &[#(#values),*], __fsm_formatter));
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
        let subs = self.data.sub_types().map(|(state, ty)| {
            let sub = self.entered_sub(state, &quote!(self));
            (
                ty.clone(),
                quote!(match #sub { __fsm::Some(__fsm_sub) => __fsm::Some(__fsm_sub), __fsm::None => __fsm::None }),
            )
        });
        slots.chain(subs)
    }
}
