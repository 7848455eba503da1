//! The layout as constant data.

use fsm_model::layout::{Length, Node, Route, Run, Timer};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Expansion, option};

impl Expansion<'_> {
    pub(super) fn tables(&self) -> TokenStream {
        let nodes = self.plan.nodes.iter().map(node);
        let routes = self.plan.routes.iter().map(route);
        let timers = self.plan.timers.iter().map(timer);
        quote! {
            const __FSM_LAYOUT: &__fsm::layout::Layout<'static> = {
                #[allow(unused_imports)]
                use __fsm::layout::{Layout, Length, Node, Route, Run, Timer, TimerKind};
                &Layout { nodes: &[#(#nodes),*], routes: &[#(#routes),*], timers: &[#(#timers),*] }
            };
        }
    }
}

fn node(node: &Node) -> TokenStream {
    let Node {
        flags,
        id,
        parent,
        end,
        initial,
        depth,
        cursor,
        words,
        times,
        timers,
        routes,
        last,
        share,
        parked,
        credits,
        max,
        priority,
    } = *node;
    let [words, times, timers] =
        [words, times, timers].map(|Run { start, len }| quote!(Run { start: #start, len: #len }));
    let priority = option(priority);
    quote!(Node {
        flags: #flags, id: #id, parent: #parent, end: #end, initial: #initial, depth: #depth, cursor: #cursor,
        words: #words, times: #times, timers: #timers, routes: #routes, last: #last, share: #share,
        parked: #parked, credits: #credits, max: #max, priority: #priority
    })
}

fn route(route: &Route) -> TokenStream {
    let Route { flags, index, source, target, domain, from, to, line, latch, timer } = *route;
    quote!(Route {
        flags: #flags, index: #index, source: #source, target: #target, domain: #domain, from: #from, to: #to,
        line: #line, latch: #latch, timer: #timer
    })
}

fn timer(timer: &Timer) -> TokenStream {
    let (kind, elapsed) = (format_ident!("{}", format!("{:?}", timer.kind)), timer.elapsed);
    let length = match timer.length {
        Length::Fixed(nanos) => quote!(Length::Fixed(#nanos)),
        Length::Computed(cell) => quote!(Length::Computed(#cell)),
    };
    quote!(Timer { kind: TimerKind::#kind, elapsed: #elapsed, length: #length })
}
