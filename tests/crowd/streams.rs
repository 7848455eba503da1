//! Each agent's random stream.

use std::collections::HashSet;

use fsm_runtime::rand::Rng;
use fsm_runtime::{Crowd, state_machine};

use crate::ms;

state_machine! {
    machine Die(roll: &mut u64) {
        State Rolling { OnUpdate { *roll = fsm.rng().next_u64(); } }
    }
    machine Cup(roll: &mut u64) {
        State Shaking { machine Die(roll); }
    }
}

fn rolls(mut crowd: Crowd<Cup, u64>, cup: &Cup) -> Vec<u64> {
    crowd.extend((0..50).map(|_| (cup.clone(), 0)));
    crowd.process(ms(1), |turn, roll| turn.run((roll,))).unwrap();
    crowd.data().to_vec()
}

#[test]
fn clones_get_streams_of_their_own_in_any_crowd() {
    let cup = Cup::new();
    let crowds = [Crowd::new(), Crowd::new(), Crowd::seeded(1), Crowd::seeded(2)];
    assert_eq!(crowds.into_iter().flat_map(|crowd| rolls(crowd, &cup)).collect::<HashSet<_>>().len(), 200);
}

#[test]
fn a_seeded_crowd_repeats_itself() {
    assert_eq!(rolls(Crowd::seeded(1), &Cup::new()), rolls(Crowd::seeded(1), &Cup::new()));
}

#[test]
fn a_seeded_machine_keeps_its_stream() {
    let mut roll = 0;
    Cup::seeded(5).process(ms(1), &mut roll).unwrap();
    assert_eq!(rolls(Crowd::new(), &Cup::seeded(5)), [roll; 50]);
}

#[test]
fn a_copy_of_an_agent_of_a_seeded_crowd_goes_its_own_way() {
    let mut crowd = Crowd::seeded(1);
    let id = crowd.insert(Cup::new(), 0);
    let copy = crowd.get(id).unwrap().to_machine();
    assert_eq!(rolls(crowd, &copy).into_iter().collect::<HashSet<_>>().len(), 51);
}
