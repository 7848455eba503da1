//! The checks as a source without code calls them, and the search for a misspelt name.

use fsm_model::chart::{Edge, State, Target, Trigger};
use fsm_model::check::check;
use fsm_model::diagnostic::{Kind, nearest};
use fsm_model::draft::Draft;

#[test]
fn findings_carry_their_kind_and_places() {
    let state = |name: &str, end, is_initial| State::new(name.to_owned(), 0, end, is_initial);
    let edge = |line| Edge::new(1, line, Trigger::Event("go".to_owned()), Target::State(1));
    let draft = Draft {
        states: vec![state("M", 3, true), state("A", 2, true), state("A", 3, false)],
        edges: vec![edge(0), edge(1)],
        state_locs: vec![10, 11, 12],
        edge_locs: vec![20, 21],
    };
    let found: Vec<_> = check(&draft).into_iter().map(|d| (d.kind, d.loc, d.related.map(|other| other.loc))).collect();
    let expected =
        [(Kind::DuplicateState(2), 12, Some(11)), (Kind::Unreachable, 12, None), (Kind::Beaten, 21, Some(20))];
    assert_eq!(found, expected);
}

#[test]
fn the_nearest_name_is_a_likely_slip() {
    let names = ["Idle", "Chase", "OnEnter", "A"];
    for (typed, meant) in [("Chsae", "Chase"), ("Chas", "Chase"), ("IDLE", "Idle"), ("on_enter", "OnEnter")] {
        assert_eq!(nearest(typed, names), Some(meant));
    }
    for typed in ["Flee", "B", ""] {
        assert_eq!(nearest(typed, names), None);
    }
}
