//! Each agent's random stream.

use std::collections::HashSet;
use std::{env, process::Command};

use fsm_runtime::data::{Definition, Kind, StateDef, Tag, TransitionDef};
use fsm_runtime::rand::Rng;
use fsm_runtime::{Blueprint, Crowd, Instance, state_machine};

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

/// What a machine, an agent of a crowd and a data machine draw first.
fn first_draws(mut cup: Cup, crowd: Crowd<Cup, u64>, mut coin: Instance) -> [u64; 3] {
    let mut roll = 0;
    cup.process(ms(1), &mut roll).unwrap();
    let toss = |bits: u64, _| {
        coin.update(ms(1), |_| Some(Tag::new("TOSS"))).unwrap();
        bits << 1 | u64::from(coin.state() == "HEADS")
    };
    [roll, rolls(crowd, &Cup::new())[0], (0..64).fold(0, toss)]
}

fn coin() -> Blueprint {
    let turn = |from, to| TransitionDef::new(from, to).on("TOSS").probability(50.0);
    let coin = Definition::new("Coin", Kind::Classic, "Hand").probabilistic();
    let coin = coin.state(StateDef::new("HEADS").initial()).state(StateDef::new("TAILS"));
    Blueprint::build(coin.transition(turn("HEADS", "TAILS")).transition(turn("TAILS", "HEADS"))).unwrap()
}

#[test]
fn seeded_streams_are_the_same_in_every_launch_and_release() {
    let draws = first_draws(Cup::seeded(5), Crowd::seeded(6), Instance::seeded(&coin(), 7));
    assert_eq!(draws, [16363363981095120648, 15107479716652260361, 7588147392814212896]);
}

/// Runs itself twice more, each time alone in a new process.
#[test]
fn unseeded_streams_differ_on_each_launch() {
    const RELAUNCHED: &str = "FSM_TEST_RELAUNCHED";
    if env::var_os(RELAUNCHED).is_some() {
        return first_draws(Cup::new(), Crowd::new(), coin().instance()).iter().for_each(|draw| eprintln!("{draw}"));
    }
    let launch = |_| {
        let arguments = ["--exact", "streams::unseeded_streams_differ_on_each_launch", "--nocapture"];
        Command::new(env::current_exe().unwrap()).args(arguments).env(RELAUNCHED, "1").output().unwrap().stderr
    };
    let printed = String::from_utf8((0..2).flat_map(launch).collect()).unwrap();
    let draws: HashSet<u64> = printed.lines().map(|line| line.parse().expect(&printed)).collect();
    assert_eq!(draws.len(), 6, "{printed}");
}
