//! From checked machines to code.

mod api;
pub(crate) mod attrs;
mod chart;
mod code;
mod compare;
mod data;
mod debug;
pub(crate) mod derives;
mod entities;
mod enums;
mod events;
mod generics;
mod handlers;
mod known;
mod labels;
mod lines;
mod live;
mod loading;
mod model;
pub(crate) mod save;
mod states;
mod tables;
mod usage;

use fsm_model::chart::{Chart, Id};
use fsm_model::layout::Plan;
use fsm_model::syntax::resolved::{Body, Header, Inline, Machine, Source};
use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::Generics;

use self::attrs::{attrs_named, lint_levels};

/// Expands `runtime::path; machines…`. Faults become errors beside whatever could be expanded.
pub(crate) fn invocation(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let is_path = |token: &TokenTree| !matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    let runtime: TokenStream = tokens.by_ref().take_while(is_path).collect();
    let parsed = fsm_model::syntax::parse(tokens.collect());

    let mut output: TokenStream = parsed.errors.iter().map(syn::Error::to_compile_error).collect();
    for Machine { header, source } in &parsed.machines {
        let runtime = header.runtime.as_ref().map_or_else(|| runtime.clone(), ToTokens::to_token_stream);
        output.extend(match source {
            Source::Inline(inline) => Expansion::new(header, inline, runtime, &parsed.machines).items(),
            #[cfg(feature = "xml")]
            Source::File(path) => crate::from_file::expand(&runtime, header, path),
            #[cfg(not(feature = "xml"))]
            Source::File(path) => {
                let message = "a machine from a file needs the `xml` feature; add `features = [\"xml\"]` to fsm-runtime in Cargo.toml";
                syn::Error::new(path.span(), message).to_compile_error()
            }
        });
    }
    output
}

/// One inline machine, and what all parts of its code agree on.
struct Expansion<'a> {
    header: &'a Header,
    inline: &'a Inline,
    chart: Chart<'a, String>,
    /// The other machines of the invocation.
    neighbours: &'a [Machine],
    /// The path of the runtime's `__private`. Inside the generated blocks it is `__fsm`.
    private: TokenStream,
    plan: Plan,
    data: data::Data,
    load_cells: loading::LoadCells,
    /// The generic parameters of the machine's type.
    generics: Generics,
    /// The machine's type, with its arguments.
    machine: TokenStream,
    state_enum: Ident,
}

impl<'a> Expansion<'a> {
    fn new(header: &'a Header, inline: &'a Inline, runtime: TokenStream, neighbours: &'a [Machine]) -> Self {
        let plan = usage::plan(inline);
        let generics = generics::of_machine(inline);
        let is_loadable = save::load_derive(header).is_some();
        let (name, arguments) = (&header.name, generics.split_for_impl().1);
        Self {
            header,
            inline,
            chart: inline.draft.chart(),
            neighbours,
            private: quote!(#runtime::__private),
            data: data::Data::new(inline, &plan, is_loadable),
            load_cells: if is_loadable { loading::LoadCells::new(inline, &plan) } else { Default::default() },
            plan,
            machine: quote!(#name #arguments),
            generics,
            state_enum: format_ident!("{name}State"),
        }
    }

    fn items(&self) -> TokenStream {
        let private = &self.private;
        let cfgs = attrs_named(&self.header.attrs, &["cfg"]);
        let lints = lint_levels(&self.header.attrs);
        // What was left out for a fault must not cause warnings of its own.
        let quiet = self.inline.has_errors.then(|| quote!(#[allow(warnings)]));
        let (machine, states, events) =
            (self.without_param_m(self.machine_struct()), self.state_enum(), self.event_enum());
        let internals = [
            self.chart_static(),
            self.tables(),
            self.event_items(),
            self.data_items(),
            self.model(),
            self.comparisons(),
            self.mapping_impls(),
            self.save_impls(),
        ];
        let (handlers, state_impls, api) = (self.handlers(), self.state_impls(), self.api());
        quote! {
            #machine
            #states
            #events

            #cfgs #lints #quiet
            #[allow(private_bounds, private_interfaces, type_alias_bounds, unnameable_types, unreachable_pub)]
            // Each handler takes the whole context, whatever it needs of it.
            #[allow(
                clippy::needless_pass_by_ref_mut, clippy::needless_pass_by_value, clippy::ptr_arg,
                clippy::too_many_arguments, clippy::trivially_copy_pass_by_ref, clippy::fn_params_excessive_bools,
                clippy::type_repetition_in_bounds, clippy::used_underscore_binding,
            )]
            const _: () = {
                use #private as __fsm;
                #(#internals)*
                #handlers

                const _: () = {
                    // A user's constant would turn a parameter of the same name into a pattern; a function does not.
                    #[allow(dead_code)]
                    mod __fsm_names {
                        pub fn dt() {}
                        pub fn event() {}
                        pub fn observer() {}
                        pub fn rng() {}
                        pub fn seed() {}
                        pub fn state() {}
                    }
                    #[allow(unused_imports)]
                    use __fsm_names::*;
                    #state_impls
                    #api
                };
            };
        }
    }

    fn body(&self, id: Id) -> &'a Body {
        &self.inline.bodies[usize::from(id)]
    }
}

/// A number with no suffix.
fn number(value: impl TryInto<u64>) -> Literal {
    Literal::u64_unsuffixed(value.try_into().unwrap_or(u64::MAX))
}

/// `Option` as the generated blocks spell it.
fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__fsm::None), |value| quote!(__fsm::Some(#value)))
}
