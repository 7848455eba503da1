//! The chart as constant data.

use fsm_model::chart::{Caller, Chance, Edge, History, Region, State, Target, Time, Trigger, Weight};
use proc_macro2::TokenStream;
use quote::quote;

use super::{Expansion, option};

impl Expansion<'_> {
    pub(super) fn chart_static(&self) -> TokenStream {
        let (states, edges) = (self.chart.states.iter().map(state), self.chart.edges.iter().map(edge));
        quote! {
            static __FSM_CHART: __fsm::chart::Chart<'static> = {
                #[allow(unused_imports)]
                use __fsm::chart::{Caller, Chance, Chart, Edge, History, Region, State, Target, Time, Trigger, Weight};
                Chart { states: &[#(#states),*], edges: &[#(#edges),*] }
            };
        }
    }
}

fn state(state: &State<String>) -> TokenStream {
    let State {
        name,
        parent,
        end,
        region,
        history,
        is_initial,
        is_final,
        has_params,
        priority,
        credits,
        latency,
        sub_machine,
    } = state;
    if *state == State::new(name.clone(), *parent, *end, *is_initial) {
        return quote!(State::new(#name, #parent, #end, #is_initial));
    }
    let region = match region {
        Region::Finite => quote!(Finite),
        Region::Fuzzy { every } => {
            let every = option(every.as_ref().map(time));
            quote!(Fuzzy { every: #every })
        }
        Region::Stack => quote!(Stack),
        Region::Concurrent { max } => quote!(Concurrent { max: #max }),
        Region::Parallel => quote!(Parallel),
    };
    let history = match history {
        History::None => quote!(None),
        History::Shallow => quote!(Shallow),
        History::Deep => quote!(Deep),
    };
    let (priority, latency, sub_machine) =
        (option(*priority), option(latency.as_ref().map(time)), option(sub_machine.as_ref()));
    quote!(State {
        name: #name, parent: #parent, end: #end, region: Region::#region, history: History::#history,
        is_initial: #is_initial, is_final: #is_final, has_params: #has_params, priority: #priority,
        credits: #credits, latency: #latency, sub_machine: #sub_machine
    })
}

fn edge(edge: &Edge<String>) -> TokenStream {
    let Edge { source, line, trigger: edge_trigger, target, guard, chance, weight } = edge;
    if let (Target::State(target), None, None) = (target, chance, weight) {
        let (trigger, guard) = (trigger(edge_trigger), guard.as_deref().unwrap_or_default());
        return quote!(Edge::plain(#source, #line, Trigger::#trigger, #target, #guard));
    }
    let target = match target {
        Target::State(id) => quote!(State(#id)),
        Target::Stay => quote!(Stay),
        Target::Push(id) => quote!(Push(#id)),
        Target::Pop => quote!(Pop),
        Target::Clear(id) => quote!(Clear(#id)),
    };
    let chance = chance.as_ref().map(|chance| match chance {
        Chance::Percent(percent) => quote!(Chance::Percent(#percent)),
        Chance::Computed(text) => quote!(Chance::Computed(#text)),
    });
    let weight = weight.as_ref().map(|weight| match weight {
        Weight::Choose(text) => quote!(Weight::Choose(#text)),
        Weight::Best(text) => quote!(Weight::Best(#text)),
        Weight::By(text) => quote!(Weight::By(#text)),
    });
    let (trigger, guard, chance, weight) =
        (trigger(edge_trigger), option(guard.as_ref()), option(chance), option(weight));
    quote!(Edge {
        source: #source, line: #line, trigger: Trigger::#trigger, target: Target::#target,
        guard: #guard, chance: #chance, weight: #weight
    })
}

fn trigger(trigger: &Trigger<String>) -> TokenStream {
    let timed = |variant: TokenStream, length| {
        let length = time(length);
        quote!(#variant(#length))
    };
    match trigger {
        Trigger::Event(pattern) => quote!(Event(#pattern)),
        Trigger::Polled => quote!(Polled),
        Trigger::After(length) => timed(quote!(After), length),
        Trigger::Every(length) => timed(quote!(Every), length),
        Trigger::When(condition) => quote!(When(#condition)),
        Trigger::Enter => quote!(Enter),
        Trigger::Done => quote!(Done),
        Trigger::Call(caller) => {
            let caller = match caller {
                Caller::Enter => quote!(Enter),
                Caller::Update => quote!(Update),
                Caller::Every(length) => timed(quote!(Every), length),
                Caller::Event(pattern) => quote!(Event(#pattern)),
                Caller::Resume => quote!(Resume),
                Caller::Member => quote!(Member),
            };
            quote!(Call(Caller::#caller))
        }
    }
}

fn time(time: &Time<String>) -> TokenStream {
    match time {
        Time::Fixed(duration) => {
            let (secs, nanos) = (duration.as_secs(), duration.subsec_nanos());
            quote!(Time::Fixed(__fsm::Duration::new(#secs, #nanos)))
        }
        Time::Computed(text) => quote!(Time::Computed(#text)),
    }
}
