//! The layout as constant data.

use fsm_model::layout::{Length, Node, Route, Timer};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Expansion;

impl Expansion<'_> {
    pub(super) fn tables(&self) -> TokenStream {
        let nodes = rows(self.plan.nodes.iter().map(Node::pack));
        let routes = rows(self.plan.routes.iter().map(Route::pack));
        let priorities = self.plan.nodes.iter().enumerate().filter_map(|(index, node)| {
            node.priority.map(|priority| quote!(__fsm_nodes[#index].priority = __fsm::Some(#priority);))
        });
        let timers = self.plan.timers.iter().map(timer);
        quote! {
            const __FSM_LAYOUT: &__fsm::layout::Layout<'static> = &__fsm::layout::Layout {
                nodes: &{
                    let mut __fsm_nodes = __fsm::layout::Node::unpack(&#nodes);
                    #(#priorities)*
                    __fsm_nodes
                },
                routes: &__fsm::layout::Route::unpack(&#routes),
                timers: &[#(#timers),*],
            };
        }
    }
}

/// An array of arrays. Parsing one text is far quicker than handing the compiler each token.
fn rows<const N: usize>(rows: impl Iterator<Item = [u128; N]>) -> TokenStream {
    format!("{:?}", rows.collect::<Vec<_>>()).parse().unwrap_or_default()
}

fn timer(timer: &Timer) -> TokenStream {
    let (kind, elapsed, raises) = (format_ident!("{}", format!("{:?}", timer.kind)), timer.elapsed, timer.raises);
    let length = match timer.length {
        Length::Fixed(nanos) => quote!(__fsm::layout::Length::Fixed(#nanos)),
        Length::Computed(cell) => quote!(__fsm::layout::Length::Computed(#cell)),
    };
    quote!(__fsm::layout::Timer { kind: __fsm::layout::TimerKind::#kind, elapsed: #elapsed, length: #length, raises: #raises })
}
