//! The front end of `state_machine!`, and the checks on a chart.

mod accepted;
mod chart;
mod checks;
mod code;
mod faults;
mod robustness;
mod soundness;

use fsm_model::syntax::resolved::{Inline, Invocation, Source};
use proc_macro2::TokenStream;

fn tokens(source: &str) -> TokenStream {
    source.parse().unwrap_or_else(|error| panic!("{error} in {source}"))
}

/// Parses tokens, and asserts that the result is fit to expand.
fn parse(tokens: TokenStream) -> Invocation {
    let invocation = fsm_model::syntax::parse(tokens);
    soundness::assert_sound(&invocation);
    invocation
}

fn messages(invocation: &Invocation) -> Vec<String> {
    invocation.errors.iter().map(ToString::to_string).collect()
}

/// A machine with a context, around a body.
fn machine(body: &str) -> String {
    format!("machine M(npc: &mut Npc) {{ {body} }}")
}

fn first_inline(invocation: Invocation) -> Inline {
    match invocation.machines.into_iter().next().map(|machine| machine.source) {
        Some(Source::Inline(inline)) => *inline,
        _ => panic!("no inline machine"),
    }
}

/// The machine with this body, which must have no faults.
#[track_caller]
fn valid(body: &str) -> Inline {
    let invocation = parse(tokens(&machine(body)));
    assert_eq!(messages(&invocation), [""; 0], "in {body}");
    first_inline(invocation)
}
