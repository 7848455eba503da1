//! Expands specs that are broken at random.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fsm_model::syntax::mutants::mutants;
use fsm_model::syntax::resolved::{
    Alternative, Body, Call, ChanceCode, Code, Goal, Handler, Item, Line, Pattern, Piece, Source, TimeCode, TriggerCode,
};
use proc_macro2::{Group, TokenStream};
use quote::quote;

use crate::expand;

#[test]
fn every_mutant_expands_to_items() {
    let mut checked = 0;
    for mutant in mutants(2, 200) {
        let output = catch_unwind(AssertUnwindSafe(|| expand::invocation(quote!(::fsm_runtime; #mutant))));
        let output = output.unwrap_or_else(|_| panic!("in {mutant}"));
        if syn::parse2::<syn::Block>(users_rust(mutant.clone())).is_ok() {
            checked += 1;
            syn::parse2::<syn::File>(output).unwrap_or_else(|error| panic!("{error} in {mutant}"));
        }
    }
    assert!(checked > 100, "only {checked} mutants held valid Rust");
}

/// A block that parses if all the Rust that the macro passes through does.
fn users_rust(spec: TokenStream) -> TokenStream {
    let machines = fsm_model::syntax::parse(spec).machines;
    let bodies = machines.iter().flat_map(|machine| match &machine.source {
        Source::Inline(inline) => inline.bodies.as_slice(),
        Source::File(_) => &[],
    });
    let statements = bodies.map(body);
    quote!({ #(#statements)* })
}

fn body(body: &Body) -> TokenStream {
    let locals = body.locals.iter().map(|(_, value)| expr(value));
    let times = body.latency.iter().chain(&body.fuzzy_period).map(time);
    let sub_args = body.sub_machine.iter().map(|sub| tokens(&sub.args));
    let items = body.items.iter().map(|item| match item {
        Item::Line(item) => line(item),
        Item::Defer(events) => pattern(events),
        Item::Handler(Handler::Every(period), block) => [time(period), expr(block)].into_iter().collect(),
        Item::Handler(Handler::Event(events, guard) | Handler::Before(events, guard), block) => {
            guard.iter().chain([block]).map(expr).chain([pattern(events)]).collect()
        }
        Item::Handler(_, block) => expr(block),
    });
    quote!(#(#locals)* #(#times)* #(call(#sub_args);)* #(#items)*)
}

fn line(line: &Line) -> TokenStream {
    let mut codes: Vec<_> = [&line.guard, &line.by, &line.action].into_iter().flatten().collect();
    match &line.goal {
        Goal::One(request) => codes.extend(&request.args),
        Goal::Choose(options) | Goal::Best(options) => {
            codes.extend(options.iter().flat_map(|(request, weight)| request.args.iter().chain([weight])));
        }
    }
    if let Some(ChanceCode::Computed(chance)) = &line.chance {
        codes.push(chance);
    }
    let trigger = match &line.trigger {
        TriggerCode::Event(events) => pattern(events),
        TriggerCode::After(period) | TriggerCode::Every(period) => time(period),
        TriggerCode::When(test) => expr(test),
        TriggerCode::Polled | TriggerCode::Enter | TriggerCode::Done => TokenStream::new(),
    };
    codes.into_iter().map(expr).chain([trigger]).collect()
}

fn pattern(pattern: &Pattern) -> TokenStream {
    let statement = |alternative: &Alternative| match alternative {
        Alternative::Any(_) => TokenStream::new(),
        Alternative::Variant(name, fields) => quote!(let #name #fields;),
    };
    pattern.0.iter().map(statement).collect()
}

fn time(time: &TimeCode) -> TokenStream {
    if let TimeCode::Computed(code) = time { expr(code) } else { TokenStream::new() }
}

fn expr(code: &Code) -> TokenStream {
    let tokens = tokens(code);
    quote!(let _ = #tokens;)
}

fn tokens(code: &Code) -> TokenStream {
    let piece = |piece: &Piece| match piece {
        Piece::Token(token) => token.clone().into(),
        Piece::Group(delimiter, _, inner) => proc_macro2::TokenTree::from(Group::new(*delimiter, tokens(inner))).into(),
        Piece::Handle(..) => quote!(fsm),
        Piece::Call(_, call) => {
            let args = match call {
                Call::Request(request) => request.args.iter().map(tokens).collect(),
                Call::Move(_, factor) => vec![tokens(factor)],
                Call::Raise(name, fields) => vec![[quote!(#name), tokens(fields)].into_iter().collect()],
                Call::IsIn(_) | Call::Faulty => Vec::new(),
            };
            quote!(fsm.call(#(#args),*))
        }
    };
    code.0.iter().map(piece).collect()
}
