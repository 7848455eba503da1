//! The test of one `transition` line.

use fsm_model::layout::flag;
use fsm_model::syntax::resolved::{ChanceCode, Code, Goal, Line, Request, TriggerCode};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::usage::requests;
use super::{Expansion, number};

impl Expansion<'_> {
    /// Code that asks for the line's transition and returns if the line matches, and otherwise falls through.
    pub(super) fn line(&self, line: &Line) -> TokenStream {
        let edge = number(first_edge(line));
        let attempt = self.attempt(line);
        if let TriggerCode::Event(pattern) = &line.trigger {
            let test = self.on_event(pattern, line.guard.as_ref(), &attempt);
            // The `do` block, which runs elsewhere, may be the only one to use a field.
            let quiet = line.action.is_some().then(|| quote!(#[allow(unused_variables)]));
            return quote!(#quiet #test);
        }
        let test = self.guarded(line.guard.as_ref(), &attempt);
        match &line.trigger {
            TriggerCode::After(_) | TriggerCode::Every(_) => quote!(if fsm.__is_due(#edge) { #test }),
            TriggerCode::When(_) => {
                let rose = rose(line);
                quote!(if #rose { #test })
            }
            // The test keeps what follows an unconditional line from counting as unreachable.
            _ if line.guard.is_none() => quote!(if true { #test }),
            _ => test,
        }
    }

    /// Samples a `when` line. Every one is sampled before any is tested.
    pub(super) fn sample(&self, line: &Line, condition: &Code) -> TokenStream {
        let (rose, edge, condition) = (rose(line), number(first_edge(line)), self.typed("bool", condition));
        quote!(let #rose = __fsm::Fsm::__rises(#condition, #edge, fsm);)
    }

    /// A `by` line, which moves membership and falls through.
    pub(super) fn by_line(&self, line: &Line, factor: &Code) -> TokenStream {
        let (edge, factor) = (number(first_edge(line)), self.typed("f32", factor));
        let action = line.action.as_ref().map(|action| self.code(action));
        // `return` ends the block, not the lines that follow.
        let action = action.map(|action| quote!(__fsm::block(|| { #action; });));
        let moving = quote!(if __fsm::Fsm::__move(#factor, #edge, fsm) { #action });
        self.guarded(line.guard.as_ref(), &self.rolled(line, moving))
    }

    fn guarded(&self, guard: Option<&Code>, then: &TokenStream) -> TokenStream {
        match guard.map(|guard| self.code(guard)) {
            // Unlike an `if`, an arm's guard takes a struct literal.
            Some(guard) => quote!(match () { () if #guard => { #then } _ => {} }),
            None => then.clone(),
        }
    }

    /// What follows the guard: the region's consent, the roll, the pick and the request.
    fn attempt(&self, line: &Line) -> TokenStream {
        let routes: Vec<_> = requests(line).iter().map(|request| &self.plan.routes[request.edge]).collect();
        let edge = number(first_edge(line));
        let mut attempt = self.rolled(line, self.pick(line));
        if matches!(line.trigger, TriggerCode::After(_)) {
            attempt = quote!(fsm.__spend(#edge); #attempt);
        }
        if routes.iter().all(|route| route.has(flag::REFUSABLE)) {
            let edges = routes.iter().map(|route| route.index);
            attempt = quote!(if #(fsm.__allows(#edges))||* { #attempt });
        }
        let rolls = line.chance.is_some() || matches!(line.goal, Goal::Choose(_));
        if rolls && matches!(line.trigger, TriggerCode::Polled) && self.chart.state(routes[0].source).latency.is_some()
        {
            attempt = quote!(if fsm.__renews(#edge) { return; } #attempt);
        }
        attempt
    }

    fn rolled(&self, line: &Line, then: TokenStream) -> TokenStream {
        let probability = match &line.chance {
            None => return then,
            Some(ChanceCode::Computed(code)) => self.typed("f32", code),
            Some(ChanceCode::Percent(percent)) => {
                let probability = Literal::f32_suffixed(percent / 100.0);
                quote!(#probability)
            }
        };
        quote!(let __fsm_is_lucky = __fsm::Fsm::__roll(#probability, fsm); if __fsm_is_lucky { #then })
    }

    fn pick(&self, line: &Line) -> TokenStream {
        let (pick, options) = match &line.goal {
            Goal::One(request) => return self.matched(request),
            Goal::Choose(options) => (quote!(__choose), options),
            Goal::Best(options) => (quote!(__best), options),
        };
        let edge = number(first_edge(line));
        let weights = options.iter().map(|(_, weight)| self.code(weight));
        let weights = weights.map(|weight| quote_spanned!(weight.span()=> __fsm::Weight::weight(#weight)));
        let (indices, arms) =
            ((0..options.len()).map(number), options.iter().map(|(request, _)| self.matched(request)));
        quote! {
            match __fsm::Fsm::#pick([#(#weights),*], #edge, fsm) {
                #(__fsm::Some(#indices) => { #arms })*
                _ => {}
            }
        }
    }

    fn matched(&self, request: &Request) -> TokenStream {
        let (edge, ask) = (number(request.edge), self.ask(&format_ident!("fsm"), request));
        let ask = if request.args.is_empty() {
            ask
        } else {
            quote!(if fsm.__needs_args(#edge) { #ask } else { fsm.set_state(#edge) })
        };
        quote!(#ask; return;)
    }
}

fn first_edge(line: &Line) -> usize {
    requests(line)[0].edge
}

fn rose(line: &Line) -> Ident {
    format_ident!("__fsm_rose_{}", first_edge(line))
}
