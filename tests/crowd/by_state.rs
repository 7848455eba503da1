//! The order in which a slice is visited.

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Crowd, StateEnum, Stream, for_each_by_state, state_machine};

use crate::ids::LampState;
use crate::ms;

macro_rules! wide {
    ($($state:ident)*) => {
        state_machine! {
            machine Wide(visits: &mut Vec<usize>, place: usize) {
                OnUpdate { visits.push(place); }
                $(#[fsm(external)] State $state {})*
            }
        }
    };
}

wide!(
    A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9
    C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 D0 D1 D2 D3 D4 D5 D6 D7 D8 D9
    E0 E1 E2 E3 E4 E5 E6 E7 E8 E9 F0 F1 F2 F3 F4 F5 F6 F7 F8 F9 G0 G1 G2 G3 G4 G5 G6 G7 G8 G9
);

/// Random states, in runs.
fn states<S: StateEnum>(len: usize, longest_run: usize) -> Vec<S> {
    let mut random = Stream::seeded(len as u64);
    let run = || vec![S::ALL[random.random_range(0..S::ALL.len())]; random.random_range(1..=longest_run)];
    std::iter::repeat_with(run).flatten().take(len).collect()
}

fn by_block_state_and_place<S: StateEnum>(states: &[S]) -> Vec<usize> {
    let mut places: Vec<_> = (0..states.len()).collect();
    places.sort_by_key(|&place| (place / 64, states[place]));
    places
}

fn check<S: StateEnum>() {
    for (len, longest_run) in [(0, 1), (1, 1), (63, 1), (64, 3), (65, 1), (1000, 1), (1000, 20)] {
        let states = states::<S>(len, longest_run);
        let (mut items, mut visits) = (states.iter().copied().enumerate().collect::<Vec<_>>(), Vec::new());
        for_each_by_state(
            &mut items,
            |item| item.1,
            |item| {
                visits.push(item.0);
                // A new state must not earn a second visit.
                item.1 = S::ALL[(item.1.index() + 1) % S::ALL.len()];
            },
        );
        assert_eq!(visits, by_block_state_and_place(&states));
    }
}

#[test]
fn every_item_is_visited_once_by_block_state_and_place() {
    check::<LampState>();
    check::<WideState>();
}

#[test]
fn long_runs_are_visited_once_and_grouping_resumes_after_them() {
    let states = [states::<LampState>(3008, 700), states(640, 1)].concat();
    let (mut items, mut visits) = (states.iter().copied().enumerate().collect::<Vec<_>>(), Vec::new());
    for_each_by_state(&mut items, |item| item.1, |item| visits.push(item.0));
    assert_eq!(visits[3200..], by_block_state_and_place(&states)[3200..]);
    visits.sort_unstable();
    assert!(visits.into_iter().eq(0..states.len()));
}

#[test]
fn a_crowd_of_a_wide_machine_has_that_order_but_for_states_64_apart() {
    let (states, mut visits) = (states::<WideState>(900, 2), Vec::new());
    let mut crowd: Crowd<_, _> = (0..states.len()).map(|place| (Wide::new(), place)).collect();
    for id in crowd.iter().map(|agent| agent.id).collect::<Vec<_>>() {
        crowd.update(id, |wide, &mut place| wide.set_state(states[place], &mut visits, place)).unwrap().unwrap();
    }
    crowd.process(ms(1), |turn, &mut place| turn.run((&mut visits, place))).unwrap();
    let mut expected: Vec<_> = (0..states.len()).collect();
    expected.sort_by_key(|&place| (place / 64, states[place].id() % 64));
    assert_eq!(visits, expected);
}
