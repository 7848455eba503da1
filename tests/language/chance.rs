//! `chance`, `choose`, `best` and the random stream.

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Outcome, Stream, state_machine};

use crate::trace::{Run, assert_shares, ms};

state_machine! {
    machine Dice(weights: [f32; 3]) {
        events { Roll, Choose, Best }
        transition A on Roll chance 50%;
        transition B on Roll chance (weights[1]);
        transition C on Roll;
        transition choose { A: weights[0], B: weights[1], C: weights[2] } on Choose;
        transition best { A: weights[0], B: weights[1], C: weights[2] } on Best;
        State A {} State B {} State C {}
    }
}

fn counts(event: DiceEvent, weights: [f32; 3]) -> [u32; 3] {
    let (mut dice, mut counts) = (Dice::seeded(3), [0; 3]);
    for _ in 0..10_000 {
        if dice.send(event.clone(), weights) == Ok(Outcome::Transitioned) {
            counts[dice.state() as usize] += 1;
        }
    }
    counts
}

fn throws(dice: &mut Dice) -> String {
    (0..32).map(|_| dice.send(DiceEvent::Choose, [1.0; 3]).map(|_| dice.state().name()).unwrap()).collect()
}

#[test]
fn each_line_rolls_on_its_own_in_order() {
    assert_shares(counts(DiceEvent::Roll, [0.2; 3]), [0.5, 0.1, 0.4]);
    assert_shares(counts(DiceEvent::Roll, [f32::NAN; 3]), [0.5, 0.0, 0.5]);
    assert_shares(counts(DiceEvent::Roll, [7.0; 3]), [0.5, 0.5, 0.0]);
}

#[test]
fn choose_normalises_its_weights() {
    assert_shares(counts(DiceEvent::Choose, [30.0, 10.0, 160.0]), [0.15, 0.05, 0.8]);
    assert_shares(counts(DiceEvent::Choose, [f32::INFINITY, 1e30, f32::INFINITY]), [0.5, 0.0, 0.5]);
    assert_eq!(counts(DiceEvent::Choose, [-1.0, 1e-30, f32::NAN]), [0, 10_000, 0]);
}

#[test]
fn best_takes_the_highest_score_and_the_first_in_a_tie() {
    assert_eq!(counts(DiceEvent::Best, [1.0, 2.0, 2.0]), [0, 10_000, 0]);
    assert_eq!(counts(DiceEvent::Best, [f32::NAN, 1.0, 2.0]), [0, 0, 10_000]);
}

#[test]
fn a_line_with_no_positive_weight_does_not_match() {
    assert_eq!(counts(DiceEvent::Choose, [0.0, -1.0, f32::NAN]), [0; 3]);
    assert_eq!(counts(DiceEvent::Best, [0.0, -1.0, f32::NAN]), [0; 3]);
}

#[test]
fn a_parents_best_leaves_the_winner_running() {
    traced!(M(t) { transition best { Eat: 1, Sleep: t.x } every 10ms; Traced Eat {} Traced Sleep {} });
    let mut run = Run::<M>::started();
    assert_eq!(run.ticks(2, 10), "|");
    run.t.x = 2.0;
    assert_eq!(run.ticks(4, 5), "|-Eat +Sleep||");
}

#[test]
fn a_markov_chain_has_its_transition_matrix() {
    state_machine! {
        machine Weather {
            State Sun { transition choose { stay: 6, Cloud: 3, Rain: 1 }; }
            State Cloud { transition choose { Sun: 0.25, stay: 0.25, Rain: 0.5 }; }
            State Rain { transition choose { Cloud: 1, stay: 1 }; }
        }
    }
    let (mut weather, mut moves) = (Weather::seeded(5), [[0; 3]; 3]);
    for _ in 0..30_000 {
        let from = weather.state();
        weather.process(ms(1)).unwrap();
        moves[from as usize][weather.state() as usize] += 1;
    }
    assert_shares(moves[0], [0.6, 0.3, 0.1]);
    assert_shares(moves[1], [0.25, 0.25, 0.5]);
    assert_shares(moves[2], [0.0, 0.5, 0.5]);
}

#[test]
fn every_makes_a_roll_independent_of_the_frame_rate() {
    traced!(M(t) { State A { transition stay every 100ms chance 50% do { t.say("hit"); }; } });
    let hits = |count, millis| Run::<M>::started().ticks(count, millis).matches("hit").count();
    assert_eq!(hits(100, 100), hits(1000, 10));
}

#[test]
fn one_seed_gives_one_behaviour_on_every_platform() {
    assert_eq!(throws(&mut Dice::seeded(42)), "BCBACAACACBAAACCBBBACCCACCCBBCBB");
    let mut dice = Dice::new();
    throws(&mut dice);
    dice.reseed(42);
    assert_eq!(throws(&mut dice), throws(&mut Dice::seeded(42)));
}

#[test]
fn each_new_machine_has_its_own_stream_and_a_clone_continues_it() {
    assert_ne!(throws(&mut Dice::new()), throws(&mut Dice::new()));
    let mut dice = Dice::new();
    throws(&mut dice);
    assert_eq!(throws(&mut dice.clone()), throws(&mut dice));
}

#[test]
fn a_generator_seeds_each_machine_differently() {
    let pair = |mut rng| [(); 2].map(|()| throws(&mut Dice::from_rng(&mut rng)));
    let [first, second] = pair(Stream::seeded(1));
    assert_ne!(first, second);
    assert_eq!(pair(Stream::seeded(1)), [first, second]);
}

#[test]
fn handlers_and_sub_machines_draw_from_the_seed() {
    state_machine! {
        machine Outer(draws: &mut Vec<u64>) { State A { OnEnter { draws.push(fsm.rng().random()); } machine Inner(draws); } }
        machine Inner(draws: &mut Vec<u64>) { State A { OnEnter { draws.push(fsm.rng().random()); } } }
    }
    let draws = |seed| {
        let mut draws = Vec::new();
        Outer::seeded(seed).start(&mut draws).unwrap();
        draws
    };
    assert_eq!(draws(1), draws(1));
    assert!(draws(1)[0] != draws(1)[1] && draws(1)[1] != draws(2)[1]);
}
