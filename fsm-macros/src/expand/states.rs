//! The enum of a machine's states.

use proc_macro2::TokenStream;
use quote::quote;

use super::Expansion;
use super::attrs::{attrs_named, default_doc, lint_levels, with_expect_as_allow};
use super::enums::fmt_method;

impl Expansion<'_> {
    pub(super) fn state_enum(&self) -> TokenStream {
        let (vis, name, cfgs) = (&self.header.vis, &self.state_enum, attrs_named(&self.header.attrs, &["cfg"]));
        let doc = format!("The states of `{}`.", self.chart.name());
        let lints = lint_levels(&self.header.attrs);
        let variants = self.inline.bodies[1..].iter().map(|body| {
            let (attrs, name) = (with_expect_as_allow(&body.attrs), &body.name);
            let doc = default_doc(&body.attrs, "A state.");
            quote!(#doc #attrs #name)
        });
        quote! {
            #cfgs #lints
            #[doc = #doc]
            #[derive(
                ::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq,
                ::core::cmp::PartialOrd, ::core::cmp::Ord, ::core::hash::Hash,
            )]
            #[allow(dead_code, clippy::enum_variant_names)]
            #vis enum #name { #(#variants),* }
        }
    }

    pub(super) fn state_impls(&self) -> TokenStream {
        let (name, machine) = (&self.state_enum, self.chart.name());
        let variants: Vec<_> = self.inline.bodies[1..].iter().map(|body| &body.name).collect();
        let count = variants.len();
        // A machine with no states has been reported, and still needs its types.
        let index = if count == 0 { quote!(0) } else { quote!(self as __fsm::usize) };
        let write_name = fmt_method(&quote!(__fsm_formatter.pad((*self).name())));
        quote! {
            #[allow(dead_code, deprecated)]
            impl #name {
                /// Every state, in declaration order.
                pub const ALL: [Self; #count] = [#(Self::#variants),*];

                /// The name, as written.
                #[must_use]
                pub const fn name(self) -> &'static __fsm::str {
                    __FSM_CHART.states[#index + 1].name
                }

                /// The state that contains this one, unless that is the machine itself.
                #[must_use]
                pub const fn parent(self) -> __fsm::Option<Self> {
                    match __FSM_CHART.states[#index + 1].parent {
                        0 => __fsm::None,
                        __fsm_id => __fsm::Some(<Self as __fsm::StateEnum>::ALL[__fsm_id as __fsm::usize - 1]),
                    }
                }
            }

            #[allow(deprecated)]
            impl __fsm::StateEnum for #name {
                const ALL: &'static [Self] = &[#(Self::#variants),*];

                #[inline(always)]
                fn index(self) -> __fsm::usize { #index }
                fn name(self) -> &'static __fsm::str { self.name() }
                fn parent(self) -> __fsm::Option<Self> { self.parent() }
            }

            impl ::core::fmt::Debug for #name { #write_name }
            impl ::core::fmt::Display for #name { #write_name }

            impl ::core::str::FromStr for #name {
                type Err = __fsm::UnknownState;

                fn from_str(state: &__fsm::str) -> __fsm::Result<Self, __fsm::UnknownState> {
                    __fsm::parse_state(state, #machine)
                }
            }
        }
    }
}
