//! What a machine that derives `Deserialize` needs to finish a load on its next call.

use fsm_model::chart::Id;
use fsm_model::layout::{Node, Plan, flag, share};
use fsm_model::syntax::resolved::Inline;
use proc_macro2::TokenStream;
use quote::quote;

use super::data::{vacant, value_names};
use super::{Expansion, option};

/// The cells that follow those of the plan. See `LoadCells` in the runtime.
#[derive(Default)]
pub(super) struct LoadCells {
    pub words: usize,
    pub parked: usize,
    /// The value of `Model::LOAD_CELLS`, if the machine needs any.
    pub table: Option<TokenStream>,
}

impl LoadCells {
    pub fn new(inline: &Inline, plan: &Plan) -> Self {
        let chart = inline.draft.chart();
        // A polled line asks again by itself.
        let requests = |node: &Node| {
            let routes = chart.edges_of(node.id).filter(|&edge| !chart.edges[edge].moves_membership());
            let has_latency = node.has(flag::LATENCY);
            routes.map(|edge| &plan.routes[edge]).filter(move |it| !has_latency && !it.has(flag::STAY | flag::RENEWS))
        };
        let asks = |node: &Node| requests(node).next().is_some();
        let has_args =
            |node: &Node| requests(node).any(|route| !route.has(flag::POP) && chart.state(route.target).has_params);
        let (words, parked) = (share(&plan.nodes, |it| asks(it).into()), share(&plan.nodes, |it| has_args(it).into()));
        if words.total == 0 && inline.bodies.iter().all(|body| body.locals.is_empty()) {
            return Self::default();
        }
        let first = plan.words;
        let rows = plan.nodes.iter().filter(|node| asks(node)).map(|node| {
            let (state, index) = (node.id, usize::from(node.id));
            let word = first + 1 + words.starts[index];
            let parked = option(has_args(node).then(|| plan.parked + parked.starts[index]));
            quote!(__fsm::Overdue { state: #state, word: #word, parked: #parked })
        });
        let table = quote!(__fsm::Some(__fsm::LoadCells { word: #first, overdue: &[#(#rows),*] }));
        Self { words: 1 + words.total, parked: parked.total, table: Some(table) }
    }
}

impl Expansion<'_> {
    /// Gives a value to each local of a state that has none yet. The others stay in place, in case this panics.
    pub(super) fn compute_locals(&self, state: Id) -> Option<TokenStream> {
        let (partial, (variant, place)) = (self.partial_variant(state)?, self.slot_of(state)?);
        let body = self.body(state);
        let values = value_names(body.fields().count());
        let (args, locals) = values.split_at(body.params.len());
        let params = body.params.iter().map(|param| &param.name);
        let computed = body.locals.iter().zip(locals).map(|((field, initial), value)| {
            let (name, ty, initial) = (&field.name, &field.ty, self.code(initial));
            quote! {
                if #value.is_none() { let __fsm_value: #ty = #initial; *#value = __fsm::Some(__fsm_value); }
                #[allow(unused_variables)] let __fsm::Some(#name) = #value else { return };
            }
        });
        let (slot, vacant) = (&self.data.slots[self.data.of_state[&state]].name, vacant());
        Some(quote! {
            let #partial(#(#values),*) = &mut #place else { return };
            #(#[allow(unused_variables)] let #params = #args;)*
            #(#computed)*
            if let #partial(#(#args,)* #(__fsm::Some(#locals)),*) = ::core::mem::replace(&mut #place, #slot::#vacant()) {
                #place = #variant(#(#values),*);
            }
        })
    }
}
