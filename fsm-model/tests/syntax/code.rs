//! Where the user's Rust ends, and what is found in it.

use std::time::Duration;

use fsm_model::chart::{Chance, Time, Trigger, Weight};
use fsm_model::syntax::resolved::{Call, Code, Item, Piece};
use proc_macro2::{Delimiter, Group};
use quote::quote;

use crate::{first_inline, machine, messages, parse, tokens, valid};

const EXPRESSIONS: [&str; 23] = [
    "!npc.seen.any(|n| *n != -1) && (0..=9).contains(&x)",
    "Vec::<Vec<u8>>::new() == vec![1; 2] || a * -b >= MAX - 1",
    "npc.by",
    "npc.chance > chance && by",
    "if a { b } else if c { d } else { e }",
    "if let Foo { a } = x { a } else { 0 } > 1",
    "match x { _ => true }",
    "Pos { x: 1, y } == npc.pos",
    "Pos { ..origin } == geometry::zero {}",
    "size::<A, Vec<B>>() < 3",
    "<A as Pair<B, C>>::FLAG",
    "x as Pair<A, B>",
    "x as usize <= limit",
    "x == None::<u8>",
    "a < b || c << 2 > d",
    "|a, b| a | b",
    "move |a: u8| -> Pair<A, B> { pair(a); b }",
    "matches!(x, A | B)",
    "x?.y[0].0",
    "unsafe { read() }",
    "'search: loop { break 'search true }",
    "&raw const x",
    "transition && State::On != stack",
];

#[test]
fn an_expression_ends_at_the_next_clause() {
    for expr in EXPRESSIONS {
        let inline = valid(&format!(
            "fuzzy;
             State A {{ transition B when {expr} chance 5% if {expr} do {{}}; transition B if {expr} by {expr}; }}
             State B {{}}"
        ));
        let [when, by] = inline.draft.edges.as_slice() else { panic!("{expr}") };
        assert_eq!(when.trigger, Trigger::When(expr.into()));
        assert_eq!([when.guard.as_deref(), by.guard.as_deref()], [Some(expr); 2]);
        assert_eq!(by.weight, Some(Weight::By(expr.into())));
    }
}

#[test]
fn an_expression_ends_at_the_next_comma() {
    for expr in EXPRESSIONS {
        let inline = valid(&format!(
            "State A {{ transition best {{ B({expr}, {expr}): {expr}, A: {expr} }}; }} State B(a: u8, b: u8) {{}}"
        ));
        let weights: Vec<_> = inline.draft.edges.into_iter().map(|edge| edge.weight).collect();
        assert_eq!(weights, vec![Some(Weight::Best(expr.into())); 2]);
    }
}

#[test]
fn macro_rules_fragments_stand_for_their_tokens() {
    let fragment = |source: &str| Group::new(Delimiter::None, tokens(source));
    let [private, public, ty, block, pat, state, literal, time, percent, negative, sum, odds] = [
        "",
        "pub(crate)",
        "&mut Npc",
        "{ fsm.set_state(B); }",
        "E(1) | F",
        "B",
        "2s",
        "npc.delay",
        "25",
        "-1",
        "a + b",
        "0.5",
    ]
    .map(fragment);
    let invocation = parse(quote! {
        #private machine M(npc: #ty) {
            events { E(u8), F }
            stack;
            State A {
                priority #negative;
                OnEnter #block
                OnEvery(#literal) #block
                transition #state after #literal chance #percent % if #sum;
                transition #state every #time chance #odds;
                transition stay on #pat do {};
            }
            State #state {}
        }
        #public machine N { State A {} }
    });
    assert_eq!(messages(&invocation), [""; 0]);
    let draft = first_inline(invocation).draft;
    assert_eq!(draft.states[1].priority, Some(-1));
    let lines: Vec<_> = draft.edges[2..].iter().map(|edge| (edge.trigger.clone(), edge.chance.clone())).collect();
    let expected = [
        (Trigger::After(Time::Fixed(Duration::from_secs(2))), Some(Chance::Percent(25.0))),
        (Trigger::Every(Time::Computed("npc.delay".into())), Some(Chance::Computed("0.5".into()))),
        (Trigger::Event("E(1) | F".into()), None),
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_fragment_keeps_its_precedence() {
    for (before, inner, after, is_guarded) in [
        ("!", "a || b", "", true),
        ("", "a + b", "* 2 > c", true),
        ("", "a as u8", ".is_odd()", true),
        ("", "-1", ".is_odd()", true),
        ("", "a || b", "", false),
        ("!", "a.b::<u8>()", "", false),
        ("x ==", "Vec<u8>", "::new()", false),
        ("let", "-1", "..=1 = x", false),
    ] {
        let (fragment, before, after) = (Group::new(Delimiter::None, tokens(inner)), tokens(before), tokens(after));
        let inline = first_inline(parse(quote!(machine M { transition A if #before #fragment #after; State A {} })));
        let [Item::Line(line)] = inline.bodies[0].items.as_slice() else { panic!("no line") };
        let Piece::Token(token) = &line.guard.as_ref().unwrap().0[before.into_iter().count()] else {
            panic!("no token")
        };
        assert_eq!(token.to_string().starts_with('('), is_guarded, "{inner}");
    }
}

/// The uses of `fsm` in some code.
fn uses(code: &Code) -> Vec<String> {
    let of_piece = |piece: &Piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Group(_, _, inner) => uses(inner),
        Piece::Handle(_, method) => vec![format!("handle {method}")],
        Piece::Call(_, Call::Raise(name, fields)) => [vec![format!("raise {name}")], uses(fields)].concat(),
        Piece::Call(_, Call::IsIn(id)) => vec![format!("is_in {id}")],
        Piece::Call(..) => vec!["other".into()],
    };
    code.0.iter().flat_map(of_piece).collect()
}

fn uses_in_handler(block: &str) -> Vec<String> {
    let invocation = parse(tokens(&machine(&format!("events Event; State A {{ OnUpdate {{ {block} }} }}"))));
    assert_eq!(messages(&invocation), [""; 0]);
    let inline = first_inline(invocation);
    let [Item::Handler(_, code)] = inline.bodies[1].items.as_slice() else { panic!("no handler") };
    uses(code)
}

#[test]
fn fsm_is_found_at_any_depth() {
    let block = r#"println!("{}", [0..fsm.dt(), fsm.is_in(A)]); fsm.raise(Hit { at: fsm.time_in_state() });"#;
    assert_eq!(uses_in_handler(block), ["handle dt", "is_in 1", "raise Hit", "handle time_in_state"]);
}

#[test]
fn other_things_called_fsm_are_left_alone() {
    assert_eq!(uses_in_handler("npc.fsm.pop(); fsm::run(ai::fsm); Npc { fsm: 1 }; fsm!();"), [""; 0]);
    assert_eq!(uses_in_handler("let fsm::Id(id) = f(&mut fsm::new(), A | fsm::B, |fsm::Id(id)| id);"), [""; 0]);
}

#[test]
fn a_half_typed_guard_is_left_to_the_compiler() {
    assert_eq!(valid("State A { transition A if npc.\n transition A if Npc::\n transition A; }").draft.edges.len(), 3);
}

#[test]
fn a_half_typed_handler_passes_through() {
    assert_eq!(uses_in_handler("let x = npc. ; fsm."), ["handle "]);
    assert_eq!(uses_in_handler("fsm.set_st"), ["handle "]);
}
