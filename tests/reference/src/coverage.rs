//! The default machines and their scripts reach what the other checks are meant to cover.

use std::collections::BTreeSet;

use crate::interpreter::Interpreter;
use crate::probe::{Note, Odds, What};
use crate::script::Script;
use crate::spec::{DEFAULT_SEEDS, Id, KINDS, Kind, Spec};
use crate::subject::Reply;

/// The states directly inside a state. For a host, those at the top of its sub-machine.
fn inside(spec: &Spec, state: Id) -> &[Id] {
    let children = &spec[state].children;
    if spec[state].kind == Kind::Host { &spec[children[0]].children } else { children }
}

fn is_body(what: What) -> bool {
    matches!(what, What::Enter | What::Exit | What::Pause | What::Resume | What::Run)
}

fn levels(spec: &Spec, state: Id) -> usize {
    inside(spec, state).iter().map(|&child| 1 + levels(spec, child)).max().unwrap_or(0)
}

#[test]
fn every_kind_nests_in_every_kind_up_to_four_levels() {
    let specs: Vec<Spec> = DEFAULT_SEEDS.map(Spec::generate).collect();
    let mut pairs = BTreeSet::new();
    for spec in &specs {
        for outer in spec.ids() {
            // The kind of a sub-machine's root counts as inside its host.
            let inner = spec[outer].children.iter().chain(inside(spec, outer));
            pairs.extend(inner.map(|&inner| (spec[outer].kind, spec[inner].kind)));
        }
    }
    for pair in KINDS.into_iter().flat_map(|outer| KINDS.map(|inner| (outer, inner))) {
        assert!(pairs.contains(&pair), "no machine has {pair:?}");
    }
    assert_eq!(specs.iter().map(|spec| levels(spec, 0)).max(), Some(4));
}

#[test]
fn scripts_meet_every_reply_and_run_most_bodies() {
    let (mut replies, mut bodies, mut bodies_run) = (Vec::new(), 0, 0);
    for spec in DEFAULT_SEEDS.map(Spec::generate) {
        let mut sites = BTreeSet::new();
        for record in (0..3).flat_map(|run| Script::new(&spec, run, Odds::Certain).play(&mut Interpreter::new(&spec))) {
            replies.push(record.reply);
            sites.extend(record.notes.iter().filter(|note| is_body(note.0)).map(|&Note(_, site, _)| site));
        }
        bodies += spec.states.iter().flat_map(|state| &state.items).filter(|item| item.body.is_some()).count();
        bodies_run += sites.len();
    }
    use Reply::{Deferred, FlipFlop, Handled, Ignored, NeedsArguments, QueueFull, Transitioned};
    for wanted in [Transitioned, Handled, Deferred, Ignored, FlipFlop, QueueFull, NeedsArguments] {
        let count = replies.iter().filter(|&&reply| reply == wanted).count();
        assert!(count >= 20, "{wanted:?} is the reply to only {count} calls");
    }
    assert!(bodies_run * 100 >= bodies * 80, "only {bodies_run} of {bodies} bodies ran");
}
