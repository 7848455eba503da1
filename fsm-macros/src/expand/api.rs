//! The machine's type and its public methods.

use fsm_model::layout::flag;
use fsm_model::syntax::resolved::{Events, Inline, Source, SubMachine};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::attrs::{default_doc, table_doc, with_expect_as_allow};
use super::compare::COMPARISONS;
use super::derives::{Derive, OWN_TRAITS};
use super::entities::MAPPING;
use super::enums::implement_if;
use super::save::SERDE;
use super::{Expansion, generics, usage};

impl Expansion<'_> {
    pub(super) fn machine_struct(&self) -> TokenStream {
        let attrs = &Derive::attrs_without(self.header, &[&OWN_TRAITS, &COMPARISONS, &SERDE, MAPPING]);
        let (vis, name) = (&self.header.vis, &self.header.name);
        let (private, machine, generics, bounds) =
            (&self.private, &self.machine, &self.generics, &self.generics.where_clause);
        let doc = default_doc(attrs, "A state machine.");
        let table = table_doc(attrs, "", self.chart);
        let attrs = with_expect_as_allow(attrs.iter().chain(&self.mapping_attrs()));
        let outlives = self.outlives_marker().map(|ty| quote!(#[allow(clippy::type_complexity)] outlives: #ty,));
        quote! {
            #doc #attrs
            #table
            #[allow(dead_code, private_bounds, clippy::type_repetition_in_bounds)]
            #vis struct #name #generics #bounds {
                cells: <#machine as #private::Model>::Cells,
                data: <#machine as #private::Model>::Data,
                mailbox: <#machine as #private::Compiled>::Mailbox,
                #outlives
            }
        }
    }

    /// A type from which the compiler infers bounds such as `T: 'a`, since it does not look into associated types.
    /// As the last field, it also makes the machine `Sized` in the `impl` that chooses its mailbox.
    fn outlives_marker(&self) -> Option<TokenStream> {
        self.generics.params.first()?;
        let event = (!matches!(self.inline.events, Events::None)).then(|| self.event_type());
        let types = generics::stored_types(self.inline).map(ToTokens::to_token_stream).chain(event);
        Some(quote!(::core::marker::PhantomData<fn() -> (#(#types,)*)>))
    }

    /// The field of [`Self::outlives_marker`] in a constructor.
    fn outlives_field(&self) -> Option<TokenStream> {
        self.outlives_marker().map(|_| quote!(outlives: ::core::marker::PhantomData,))
    }

    pub(super) fn api(&self) -> TokenStream {
        let (machine, (params, arguments, bounds)) = (&self.machine, self.generics.split_for_impl());
        let (constructors, queries, traits) = (self.constructors(), self.queries(), self.standard_traits());
        let calls = self.calls(|name, args| quote!(__fsm::call::#name(self, #args, &mut __fsm::Unobserved)));
        let observed_calls = self.calls(|name, args| quote!(self.0.#name(#args)));
        let run_inside = self.run_inside();
        let observed_params = generics::declare(&self.generics, &quote!('__fsm,), &TokenStream::new());
        let arguments: Vec<_> = arguments.into_token_stream().into_iter().collect();
        let arguments = arguments.get(1..arguments.len().saturating_sub(1)).unwrap_or_default();
        let observed = quote!(__FsmObserved<'__fsm, #(#arguments)*>);
        quote! {
            #[allow(dead_code)]
            impl #params #machine #bounds {
                #constructors
                #calls
                #queries
                #run_inside

                /// The machine, making calls that `observer` is told about:
                /// `process`, `send`, `set_state`, `start`, `reset` and `stop`.
                pub fn observed<'__fsm>(&'__fsm mut self, observer: &'__fsm mut dyn __fsm::Observer) -> #observed {
                    __FsmObserved(__fsm::Machine::observed(self, observer))
                }
            }

            /// A machine whose calls an observer is told about.
            pub struct __FsmObserved #observed_params (__fsm::Observed<'__fsm, #machine>) #bounds;

            #[allow(dead_code)]
            impl #observed_params #observed #bounds { #observed_calls }

            #traits
        }
    }

    /// A machine that has run nothing, given how to make its stream and a sub-machine of some type.
    pub(super) fn unstarted(&self, stream: &TokenStream, sub: impl Fn(&TokenStream) -> TokenStream) -> TokenStream {
        let (data, outlives) = (self.data.empty(sub), self.outlives_field());
        let stream = (self.plan.uses & flag::DRAWS != 0).then_some(stream);
        let mailbox = quote!(__fsm::Post::<<Self as __fsm::Model>::Event>::EMPTY);
        quote!(Self { cells: __fsm::Cells::new([#stream]), data: #data, mailbox: #mailbox, #outlives })
    }

    fn constructors(&self) -> TokenStream {
        let new = self.unstarted(&quote!(__fsm::Stream::unique()), |sub| quote!(<#sub>::new()));
        let constness = (!self.may_draw(self.inline, 0)).then(|| quote!(const));
        quote! {
            /// The states, kinds and edges, for tools.
            pub const CHART: __fsm::chart::Chart<'static> = __FSM_CHART;

            /// A machine that has run no handler. Its first call starts it.
            #[must_use]
            #[inline]
            pub #constness fn new() -> Self {
                #new
            }

            /// A machine with a chosen random stream.
            #[must_use]
            pub fn seeded(seed: __fsm::u64) -> Self { __fsm::Machine::seeded(seed) }

            /// A machine seeded from `rng`.
            #[must_use]
            pub fn from_rng(rng: &mut (impl __fsm::Rng + ?::core::marker::Sized)) -> Self { __fsm::Machine::from_rng(rng) }

            /// Switches to the random stream of `seed`.
            pub fn reseed(&mut self, seed: __fsm::u64) { __fsm::Machine::reseed(self, seed) }
        }
    }

    /// Whether a machine uses chance, or runs one that may. Only those of this invocation can be looked into.
    fn may_draw(&self, inline: &Inline, depth: usize) -> bool {
        let uses = if depth == 0 { self.plan.uses } else { usage::plan(inline).uses };
        let sub_may_draw = |sub: &SubMachine| {
            let name = sub.ty.to_token_stream().to_string();
            // `cfg` may choose between several of one name.
            let mut named = self.neighbours.iter().filter(|machine| machine.header.name == name).peekable();
            named.peek().is_none()
                || named.any(|machine| match &machine.source {
                    Source::Inline(sub) if depth < self.neighbours.len() => self.may_draw(sub, depth + 1),
                    _ => true,
                })
        };
        uses & flag::DRAWS != 0 || inline.bodies.iter().filter_map(|body| body.sub_machine.as_ref()).any(sub_may_draw)
    }

    /// The generic parameters, `where` predicates, parameters and context tuple of a method that runs handlers.
    fn context(&self, extra_generics: &TokenStream) -> [TokenStream; 4] {
        let left = generics::left_by(&self.inline.generics, &self.generics);
        let names: Vec<_> = self.inline.params.iter().map(|param| &param.name).collect();
        let types = self.inline.params.iter().map(|param| &param.ty);
        [
            generics::declare(&left, &TokenStream::new(), extra_generics),
            generics::predicates(&left),
            quote!(#(#names: #types,)*),
            quote!((#(#names,)*)),
        ]
    }

    /// The methods that run handlers. `forward` writes the body, given the name and the arguments.
    fn calls(&self, forward: impl Fn(&Ident, TokenStream) -> TokenStream) -> TokenStream {
        let [generics, predicates, params, context] = self.context(&TokenStream::new());
        let (event, state) = (self.event_type(), &self.state_enum);
        let unit = quote!(-> __fsm::Result<(), __fsm::Error>);
        let outcome = quote!(-> __fsm::Result<__fsm::Outcome, __fsm::Error>);
        let calls = [
            ("process", Some(("dt", quote!(__fsm::Duration))), &unit, "One tick, `dt` after the last."),
            ("send", Some(("event", event)), &outcome, "One event."),
            ("set_state", Some(("state", quote!(#state))), &unit, "A transition forced from outside, at once."),
            ("start", None, &unit, "Enters the initial states, unless the machine is running."),
            ("reset", None, &unit, "Exits all states, forgets history and starts."),
            ("stop", None, &TokenStream::new(), "Exits all states. Input is then ignored until `start` or `reset`."),
        ];
        let methods = calls.into_iter().map(|(name, input, result, doc)| {
            let name = format_ident!("{name}");
            // A context parameter may have the same name.
            let input = input.map(|(name, ty)| (Ident::new(name, Span::mixed_site()), ty));
            let (own, ty): (Vec<_>, Vec<_>) = input.into_iter().unzip();
            let body = forward(&name, quote!(#(#own,)* #context));
            let inline = if name == "process" { self.tick_inline() } else { quote!(#[inline]) };
            quote! {
                #[doc = #doc]
                #inline
                pub fn #name #generics(&mut self, #(#own: #ty,)* #params) #result where #predicates { #body }
            }
        });
        methods.collect()
    }

    /// The method by which another machine runs this one.
    fn run_inside(&self) -> TokenStream {
        let [generics, predicates, params, context] = self.context(&quote! {
            __FsmOuter, __FsmOp: __fsm::nested::Op<__FsmOuter>, __FsmWatch: __fsm::Watch + ?::core::marker::Sized
        });
        quote! {
            #[doc(hidden)]
            #[inline]
            pub fn __run_inside #generics(
                &mut self, #params __fsm_link: __fsm::nested::Link<'_, __FsmOuter, __FsmOp, __fsm::nested::Recall<Self>, __FsmWatch>,
            ) -> __fsm::nested::Report
            where
                #predicates Self: __fsm::nested::Shares<__FsmOuter>,
            {
                __fsm::nested::Link::run(__fsm_link, self, #context)
            }
        }
    }

    fn queries(&self) -> TokenStream {
        let state = &self.state_enum;
        let states = quote!(impl ::core::iter::Iterator<Item = #state> + '_);
        quote! {
            /// The innermost active state; the first declared if there are several.
            /// While the machine is not running, the one that it would start in.
            #[must_use]
            #[inline]
            pub fn state(&self) -> #state { __fsm::Machine::state(self) }

            /// Whether `state` is active. The ancestors of an active state are.
            #[must_use]
            #[inline]
            pub fn is_in(&self, state: #state) -> __fsm::bool { __fsm::Machine::is_in(self, state) }

            /// The active states, in declaration order.
            #[inline]
            pub fn active_states(&self) -> #states { __fsm::Machine::active_states(self) }

            /// The absolute membership of `state`. It is 1 or 0 outside fuzzy regions.
            #[must_use]
            #[inline]
            pub fn degree(&self, state: #state) -> __fsm::f32 { __fsm::Machine::degree(self, state) }

            /// The suspended states, bottom first.
            #[inline]
            pub fn stack(&self) -> #states { __fsm::Machine::stack(self) }

            /// The credits that `state` holds in its concurrent region.
            #[must_use]
            #[inline]
            pub fn credits(&self, state: #state) -> __fsm::u32 { __fsm::Machine::credits(self, state) }

            /// The sub-machine of this type, while the state that runs it is active.
            #[must_use]
            pub fn sub<__FsmSub: 'static>(&self) -> __fsm::Option<&__FsmSub> where Self: 'static { __fsm::Machine::sub(self) }

            /// The machine's picture, with its active states highlighted.
            #[must_use]
            pub fn diagram(&self) -> __fsm::Diagram<'static> { __fsm::Machine::diagram(self) }

            /// Whether the machine has started and not been stopped.
            #[must_use]
            #[inline]
            pub fn is_running(&self) -> __fsm::bool { __fsm::Machine::is_running(self) }

            /// Whether a top-level `final` state is active. A done machine ignores ticks and events.
            #[must_use]
            #[inline]
            pub fn is_done(&self) -> __fsm::bool { __fsm::Machine::is_done(self) }
        }
    }

    fn standard_traits(&self) -> TokenStream {
        let (machine, (params, _, bounds)) = (&self.machine, self.generics.split_for_impl());
        let fields = [self.data.args.ty(), self.data.ty(), quote!(<Self as __fsm::Compiled>::Mailbox)];
        let outlives = self.outlives_field();
        let clone = quote! {
            #[inline]
            fn clone(&self) -> Self {
                Self {
                    cells: ::core::clone::Clone::clone(&self.cells),
                    data: ::core::clone::Clone::clone(&self.data),
                    mailbox: ::core::clone::Clone::clone(&self.mailbox),
                    #outlives
                }
            }
        };
        let clone = implement_if(&quote!(::core::clone::Clone), machine, &self.generics, fields.iter(), &clone);
        let debug = self.debug_impl();
        quote! {
            impl #params ::core::default::Default for #machine #bounds {
                #[inline]
                fn default() -> Self { Self::new() }
            }

            #clone
            #debug
        }
    }
}
