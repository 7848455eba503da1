//! The states and routes of a small machine as types, so that the engine's code is specialised on each.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, Route, flag};
use proc_macro2::TokenStream;
use quote::quote;

use super::Expansion;

/// A machine gets code of its own for each pair of a leaf and a line that it can reach, up to this many.
/// Beyond it the build time would grow faster than the machine.
/// This crate is built with the user's profile, so a dev build does not even generate what it would not use.
const MAX_SPECIALISED: usize = if cfg!(debug_assertions) { 400 } else { 1200 };

/// The same limit in a debug build, whose time to build counts for more.
const MAX_SPECIALISED_IN_DEBUG: usize = 200;

/// The same measure, up to which a plain machine's tick is so short that calling it would be a good part of its time.
const MAX_INLINED_TICK: usize = 48;

impl Expansion<'_> {
    fn is_within(&self, limit: usize) -> bool {
        let track = |leaf: &Node| {
            self.chart
                .lineage(leaf.id)
                .filter(|&id| self.plan.nodes[usize::from(id)].cursor == leaf.cursor)
                .collect::<Vec<_>>()
        };
        let mut cost = 0;
        self.leaves().flat_map(track).all(|id| {
            let node = &self.plan.nodes[usize::from(id)];
            // A fuzzy step has the code of all the region's states.
            let states = id..if node.has(flag::FUZZY) { node.end } else { id + 1 };
            cost += states.map(|id| 1 + self.chart.edges_of(id).len()).sum::<usize>();
            cost <= limit
        })
    }

    fn is_plain(&self) -> bool {
        self.plan.uses & (flag::SPLIT | flag::FUZZY | flag::SUB | flag::CHAINS | flag::LATENCY) == 0
    }

    /// The attribute of the machine's `process`.
    pub(super) fn tick_inline(&self) -> TokenStream {
        if self.is_plain() && self.is_within(MAX_INLINED_TICK) { inline_in_release() } else { quote!(#[inline]) }
    }

    /// The states in which a cursor can rest.
    fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.plan.nodes.iter().filter(|node| !node.has(flag::INLINE))
    }

    /// The attribute of a function that matches on a state which the engine knows at compile time.
    pub(super) fn force_inline(&self) -> TokenStream {
        if self.is_within(MAX_SPECIALISED) { inline_in_release() } else { quote!(#[inline]) }
    }

    /// The items of `Model` that lead to the types, and their impls.
    pub(super) fn known_states(&self) -> (TokenStream, TokenStream) {
        if !self.is_within(MAX_SPECIALISED) {
            return Default::default();
        }
        let (machine, (params, _, bounds)) = (&self.machine, self.generics.split_for_impl());
        // Unoptimised, the code of other kinds takes far longer to build than it saves.
        let when = (!self.is_plain() || !self.is_within(MAX_SPECIALISED_IN_DEBUG))
            .then(|| quote!(#[cfg(not(debug_assertions))]));
        let impls = self.plan.nodes.iter().map(|node| {
            let (id, parent, initial) = (node.id, at(node.parent), at(node.initial));
            let methods = [self.with_route(node), self.with_leaf(node), self.child_methods(node)];
            quote! {
                #when
                impl #params __fsm::Known<#id> for #machine #bounds {
                    type Parent = #parent;
                    type Initial = #initial;
                    #(#methods)*
                }
            }
        });
        let head = with_leaf_head();
        let root = quote! {
            #when
            const IS_SPECIALISED: __fsm::bool = true;

            #when
            #[inline(always)]
            #head { <Self as __fsm::Known<0>>::with_leaf(__fsm_cursor, __fsm_visitor) }
        };
        (root, impls.collect())
    }

    fn with_leaf(&self, node: &Node) -> Option<TokenStream> {
        let below = &self.plan.nodes[usize::from(node.id)..usize::from(node.end)];
        let arms = below.iter().filter(|leaf| leaf.cursor == node.cursor && !leaf.has(flag::INLINE)).map(|leaf| {
            let (cursor, visit) = (leaf.id + 1, visit(leaf.id));
            quote!(#cursor => __fsm::Some(#visit),)
        });
        let (inline, head) = (inline_in_release(), with_leaf_head());
        node.has(flag::INLINE).then(|| quote!(#inline #head { match __fsm_cursor { #(#arms)* _ => __fsm::None } }))
    }

    fn child_methods(&self, node: &Node) -> Option<TokenStream> {
        let children: Vec<_> = self.chart.children(node.id).filter(|_| node.has(flag::FUZZY | flag::SPLIT)).collect();
        let (&last, others) = children.split_last()?;
        let (last, visits, places) = (visit(last), others.iter().copied().map(visit), children.iter().copied().map(at));
        let inline = inline_in_release();
        Some(quote! {
            #inline
            fn with_child<__FsmVisit: __fsm::Visit<Self>>(__fsm_child: __fsm::u16, __fsm_visitor: __FsmVisit) -> __FsmVisit::Out {
                match __fsm_child { #(#others => #visits,)* _ => #last }
            }

            #inline
            fn each_child<__FsmEach: __fsm::Each<Self>>(__fsm_visitor: &mut __FsmEach) {
                __fsm::discard(#(__fsm::Each::visit::<#places>(__fsm_visitor, #children))&&*);
            }
        })
    }

    fn with_route(&self, node: &Node) -> Option<TokenStream> {
        let edges = self.chart.edges_of(node.id).filter(|&edge| !self.chart.edges[edge].moves_membership());
        let routes: Vec<_> = edges.map(|edge| &self.plan.routes[edge]).collect();
        let (last, others) = routes.split_last()?;
        let (last, indices) = (follow(last, node), others.iter().map(|route| route.index));
        let (others, inline) = (others.iter().map(|route| follow(route, node)), inline_in_release());
        Some(quote! {
            #inline
            fn with_route<__FsmFollow: __fsm::Follow<Self>>(__fsm_route: __fsm::u32, __fsm_follower: __FsmFollow) -> __FsmFollow::Out {
                match __fsm_route { #(#indices => #others,)* _ => #last }
            }
        })
    }
}

/// In a debug build, inlining only makes stack frames huge.
fn inline_in_release() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

fn with_leaf_head() -> TokenStream {
    quote! {
        fn with_leaf<__FsmVisit: __fsm::Visit<Self>>(__fsm_cursor: __fsm::u16, __fsm_visitor: __FsmVisit) -> __fsm::Option<__FsmVisit::Out>
    }
}

fn at(state: Id) -> TokenStream {
    quote!(__fsm::At<#state>)
}

fn visit(state: Id) -> TokenStream {
    let place = at(state);
    quote!(__fsm::Visit::visit::<#place>(__fsm_visitor, #state))
}

fn follow(route: &Route, source: &Node) -> TokenStream {
    let (index, target) = (route.index, at(route.target));
    // Which child is on top is not known to the owner of a stack.
    let is_owner = route.from == route.domain || (route.has(flag::POP) && source.has(flag::STACK));
    let from = if is_owner { quote!(__fsm::Any) } else { at(route.from) };
    let to = at(route.to);
    let children = route.has(flag::BY_STACK | flag::BY_CREDIT).then(|| quote!(, #from, #to));
    quote!(__fsm::Follow::follow::<__fsm::Via<#index, #target #children>>(__fsm_follower, #index))
}
