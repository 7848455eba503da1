//! The test of one `transition` line.

use std::collections::BTreeMap;

use fsm_model::layout::{Route, flag};
use fsm_model::syntax::resolved::{ChanceCode, Code, Goal, Line, Request, TriggerCode};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::usage::requests;
use super::{Expansion, number};

/// The routes of lines with `when`, `after` or `every`.
const TRIGGERED: flag::Flags = flag::WHEN | flag::AFTER | flag::EVERY;

impl Expansion<'_> {
    /// Code that asks for the line's transition and returns if the line matches, and otherwise falls through.
    pub(super) fn line(&self, line: &Line) -> TokenStream {
        let attempt = self.attempt(line, &|request| self.ask_and_return(line, request));
        if let TriggerCode::Event(pattern) = &line.trigger {
            let test = self.on_event(pattern, line.guard.as_ref(), &attempt);
            // The `do` block, which runs elsewhere, may be the only one to use a field.
            let quiet = line.action.is_some().then(|| quote!(#[allow(unused_variables)]));
            return quote!(#quiet #test);
        }
        let test = self.guarded(line.guard.as_ref(), &attempt);
        match has_fired(line) {
            Some(has_fired) => quote!(if #has_fired { #test }),
            // The test keeps what follows an unconditional line from counting as unreachable.
            None if line.guard.is_none() => quote!(if true { #test }),
            None => test,
        }
    }

    /// Whether a line in this list of `when` lines, or of polled and timed ones, may match without hiding all below it.
    pub(super) fn has_several_winners(&self, lines: &[&Line]) -> bool {
        let mut routes = lines.iter().flat_map(|line| self.routes(line));
        let may_not_compete = if self.plan.uses & flag::PARALLEL == 0 { flag::PUSH } else { flag::PUSH | flag::INWARD };
        routes.any(|route| route.has(TRIGGERED) && route.has(flag::STAY | may_not_compete))
    }

    /// The tests of such a list. A winner's request stays open while the lines below it are gone through, and a `stay`
    /// calls its `do` block at once. That call needs all the state data, so each test borrows it anew with `bind`.
    pub(super) fn list_with_several_winners(
        &self,
        lines: &[&Line],
        bind: &TokenStream,
        actions: &BTreeMap<usize, TokenStream>,
    ) -> TokenStream {
        let mut code = TokenStream::new();
        for line in lines {
            if let TriggerCode::When(condition) = &line.trigger {
                let (rose, sample) = (rose(line), self.sample(line, condition));
                code.extend(quote!(let #rose = { #bind #sample #rose };));
            }
        }
        let trigger = |line: &Line| &self.chart.edges[first_edge(line)].trigger;
        for (index, line) in lines.iter().enumerate() {
            let edge = number(first_edge(line));
            let Some(has_fired) = has_fired(line) else {
                let test = self.line(line);
                code.extend(quote!(if fsm.__reaches(#edge) { #bind #test }));
                continue;
            };
            // Lines with the same trigger share a variable that says whether one of them has matched.
            let first = lines.iter().position(|other| trigger(other) == trigger(line)).unwrap_or(index);
            let matched = format_ident!("__fsm_matched_{first}");
            if first == index {
                code.extend(quote!(let mut #matched = false;));
            }
            let attempt = self.attempt(line, &|request| {
                if is_triggered_stay(&self.plan.routes[request.edge]) {
                    let edge = number(request.edge);
                    return quote!(#matched = true; __fsm_stays = true; fsm.__stay(#edge););
                }
                let ask = self.ask_for_line(line, request);
                quote!(#matched = true; #ask)
            });
            let test = self.guarded(line.guard.as_ref(), &attempt);
            let is_stay = matches!(line.goal, Goal::One(_)) && self.routes(line).all(is_triggered_stay);
            let reaches = if is_stay { quote!(__reaches_stay) } else { quote!(__reaches) };
            let action = actions.get(&first_edge(line));
            let test = if self.routes(line).any(is_triggered_stay) {
                quote! {
                    let mut __fsm_stays = false;
                    { #bind #test }
                    if __fsm_stays { #action }
                }
            } else {
                quote!(#bind #test)
            };
            code.extend(quote!(if #has_fired && !#matched && fsm.#reaches(#edge) { #test } __fsm::discard(#matched);));
        }
        code
    }

    fn routes(&self, line: &Line) -> impl Iterator<Item = &Route> {
        requests(line).into_iter().map(|request| &self.plan.routes[request.edge])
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

    /// What follows the guard: the region's consent, the roll, the pick, and what `matched` gives for it.
    fn attempt(&self, line: &Line, matched: &dyn Fn(&Request) -> TokenStream) -> TokenStream {
        let routes: Vec<_> = self.routes(line).collect();
        let edge = number(first_edge(line));
        let mut attempt = self.rolled(line, self.pick(line, matched));
        if matches!(line.trigger, TriggerCode::After(_)) {
            attempt = quote!(fsm.__spend(#edge); #attempt);
        }
        let refused = routes[0].has(flag::WHEN).then(|| quote!(else { fsm.__ask_again(#edge); }));
        if routes.iter().all(|route| route.has(flag::REFUSABLE)) {
            let edges = routes.iter().map(|route| route.index);
            attempt = quote!(if #(fsm.__allows(#edges))||* { #attempt } #refused);
        }
        let source = &self.plan.nodes[usize::from(routes[0].source)];
        let may_replace = routes[0].has(TRIGGERED | flag::RENEWS) && routes.iter().any(|route| !route.has(flag::STAY));
        if may_replace && source.has(flag::LATENCY) && source.has(flag::WHEN | flag::AFTER) {
            attempt = quote!(if !fsm.__is_outranked(#edge) { #attempt } #refused);
        }
        let rolls = line.chance.is_some() || matches!(line.goal, Goal::Choose(_));
        if rolls && matches!(line.trigger, TriggerCode::Polled) && source.has(flag::LATENCY) {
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

    fn pick(&self, line: &Line, matched: &dyn Fn(&Request) -> TokenStream) -> TokenStream {
        let (pick, options) = match &line.goal {
            Goal::One(request) => return matched(request),
            Goal::Choose(options) => (quote!(__choose), options),
            Goal::Best(options) => (quote!(__best), options),
        };
        let edge = number(first_edge(line));
        let weights = options.iter().map(|(_, weight)| self.code(weight));
        let weights = weights.map(|weight| quote_spanned!(weight.span()=> __fsm::Weight::weight(#weight)));
        let (indices, arms) = ((0..options.len()).map(number), options.iter().map(|(request, _)| matched(request)));
        quote! {
            match __fsm::Fsm::#pick([#(#weights),*], #edge, fsm) {
                #(__fsm::Some(#indices) => { #arms })*
                _ => {}
            }
        }
    }

    fn ask_and_return(&self, line: &Line, request: &Request) -> TokenStream {
        let ask = self.ask_for_line(line, request);
        quote!(#ask return;)
    }

    fn ask_for_line(&self, line: &Line, request: &Request) -> TokenStream {
        let (edge, ask) = (number(request.edge), self.ask(&format_ident!("fsm"), request));
        let ask = if request.args.is_empty() {
            ask
        } else {
            quote!(if fsm.__needs_args(#edge) { #ask } else { fsm.set_state(#edge) })
        };
        let is_timed = matches!(line.trigger, TriggerCode::After(_) | TriggerCode::Every(_));
        let pass_on = is_timed.then(|| quote!(fsm.__pass_on(#edge);));
        quote!(#ask; #pass_on)
    }
}

fn is_triggered_stay(route: &Route) -> bool {
    route.has(flag::STAY) && route.has(TRIGGERED)
}

/// The test of a `when`, `after` or `every`.
fn has_fired(line: &Line) -> Option<TokenStream> {
    let edge = number(first_edge(line));
    match line.trigger {
        TriggerCode::After(_) | TriggerCode::Every(_) => Some(quote!(fsm.__is_due(#edge))),
        TriggerCode::When(_) => Some(rose(line).into_token_stream()),
        _ => None,
    }
}

pub(super) fn first_edge(line: &Line) -> usize {
    requests(line)[0].edge
}

fn rose(line: &Line) -> Ident {
    format_ident!("__fsm_rose_{}", first_edge(line))
}
