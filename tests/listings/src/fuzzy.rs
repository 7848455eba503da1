//! Listing 4.5 (a fuzzy guard), and the product rule for fuzzy inside fuzzy.

use fsm_runtime::{Stream, fuzzy_eval, state_machine};

use crate::Event::{self, Enter, Exit, Update};
use crate::{ATTACK, CHASE, IDLE, Npc, REST, TICK};

/// Listing 4.5.
struct Port {
    degrees: [f32; 4],
    active_state: usize,
}

impl Port {
    /// The listing leaves its draw out, so the caller supplies the result.
    fn process(&mut self, npc: &mut Npc, drawn: usize) {
        for state in 0..4 {
            if self.degrees[state] > 0.0 {
                self.run_machine(Update, state, npc);
            }
        }
        if drawn != self.active_state {
            self.run_machine(Exit, self.active_state, npc);
            self.active_state = drawn;
            self.run_machine(Enter, self.active_state, npc);
        }
    }

    fn fuzzy_eval(number: f32, target: f32) -> f32 {
        let factor = if number < target { number / target } else { target / number };
        if factor < 0.6 { 0.0 } else { factor }
    }

    fn run_machine(&mut self, event: Event, state: usize, npc: &mut Npc) {
        if event == Update && state == self.active_state && state != IDLE {
            npc.act(["run", "attack", "rest"][state - 1]);
        }
        match (state, event) {
            (IDLE, Update) => self.set_state(IDLE, CHASE, Self::fuzzy_eval(npc.enemy_dist, 90.0)),
            (CHASE | ATTACK, Enter) => npc.act("find enemy"),
            (CHASE | ATTACK, Exit) => npc.act("forget enemy"),
            (CHASE, Update) => {
                self.set_state(CHASE, IDLE, Self::fuzzy_eval(npc.enemy_dist, 90.0));
                self.set_state(CHASE, ATTACK, Self::fuzzy_eval(npc.enemy_dist, 25.0));
                self.set_state(CHASE, REST, Self::fuzzy_eval(npc.health, 25.0));
            }
            (ATTACK, Update) => {
                self.set_state(ATTACK, CHASE, Self::fuzzy_eval(npc.enemy_dist, 35.0));
                self.set_state(ATTACK, REST, Self::fuzzy_eval(npc.health, 25.0));
            }
            (REST, Enter) => npc.act("find shelter"),
            (REST, Update) => self.set_state(REST, IDLE, Self::fuzzy_eval(npc.health, 100.0)),
            _ => {}
        }
    }

    fn set_state(&mut self, source: usize, destination: usize, factor: f32) {
        let moved = self.degrees[source] * factor;
        self.degrees[source] -= moved;
        self.degrees[destination] += moved;
    }
}

state_machine! {
    machine Mood(npc: &mut Npc) {
        fuzzy;
        State Idle { transition Chase by fuzzy_eval(npc.enemy_dist, 90.0); }
        State Chase {
            OnEnter { npc.act("find enemy"); }
            OnUpdate { npc.act("run"); }
            OnExit { npc.act("forget enemy"); }
            transition Idle by fuzzy_eval(npc.enemy_dist, 90.0);
            transition Attack by fuzzy_eval(npc.enemy_dist, 25.0);
            transition Rest by fuzzy_eval(npc.health, 25.0);
        }
        State Attack {
            OnEnter { npc.act("find enemy"); }
            OnUpdate { npc.act("attack"); }
            OnExit { npc.act("forget enemy"); }
            OnMember {
                fsm.set_state(Chase, fuzzy_eval(npc.enemy_dist, 35.0));
                fsm.set_state(Rest, fuzzy_eval(npc.health, 25.0));
            }
        }
        State Rest {
            OnEnter { npc.act("find shelter"); }
            OnUpdate { npc.act("rest"); }
            transition Idle by fuzzy_eval(npc.health, 100.0);
        }
    }
}

/// How often a state was drawn, against how often its degrees say that it should be.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    drawn: f64,
    expected: f64,
    variance: f64,
}

impl Tally {
    fn add(&mut self, degree: f32, is_drawn: bool) {
        self.drawn += f64::from(is_drawn);
        self.expected += f64::from(degree);
        self.variance += f64::from(degree * (1.0 - degree));
    }

    fn is_fair(&self) -> bool {
        self.drawn > 1000.0 && (self.drawn - self.expected).abs() < 4.5 * self.variance.sqrt()
    }
}

#[test]
fn the_mood_has_the_actions_degrees_and_odds_of_listing_4_5() {
    let (mut mood, mut port) = (Mood::seeded(1), Port { degrees: [1.0, 0.0, 0.0, 0.0], active_state: IDLE });
    let (mut npc, mut rng, mut tallies) = (Npc::default(), Stream::seeded(45), [Tally::default(); 4]);
    for _ in 0..200_000 {
        npc.sense(&mut rng);
        let mut twin = npc.twin();
        mood.process(TICK, &mut npc).unwrap();
        port.process(&mut twin, mood.state() as usize);
        assert_eq!(npc.actions, twin.actions);
        // The listing lets rounding errors add up in the sum, and the library does not.
        let sum: f32 = port.degrees.iter().sum();
        for ((state, degree), tally) in MoodState::ALL.into_iter().zip(port.degrees).zip(&mut tallies) {
            assert!((mood.degree(state) - degree / sum).abs() < 1e-5, "{state}: {:?}", port.degrees);
            tally.add(degree / sum, mood.is_in(state));
        }
    }
    assert!(tallies.iter().all(Tally::is_fair), "{tallies:?}");
}

#[test]
fn degrees_stay_normal_and_sum_to_one_for_ten_million_steps() {
    let (mut mood, mut npc, mut rng) = (Mood::seeded(2), Npc::default(), Stream::seeded(18));
    for step in 0..10_000_000 {
        npc.actions.clear();
        // Readings that stand still drain a state towards zero, where subnormal numbers lie.
        if step % 1000 < 500 {
            npc.sense(&mut rng);
        }
        mood.process(TICK, &mut npc).unwrap();
        let degrees = MoodState::ALL.map(|state| mood.degree(state));
        assert!(degrees.iter().all(|&degree| degree == 0.0 || (degree > 0.0 && degree.is_normal())), "{degrees:?}");
        assert!((degrees.iter().sum::<f32>() - 1.0).abs() <= 1e-5, "{degrees:?}");
    }
}

state_machine! {
    machine Nested(factors: [f32; 4]) {
        fuzzy;
        State Calm { transition Fight by factors[0]; }
        State Fight {
            fuzzy;
            transition Calm by factors[1];
            State Punch { transition Kick by factors[2]; }
            State Kick { transition Punch by factors[3]; }
        }
    }
}

#[test]
fn a_leaf_is_drawn_by_the_product_of_the_degrees_above_it() {
    use fsm_runtime::rand::RngExt;
    let (mut nested, mut rng, mut tallies) = (Nested::seeded(3), Stream::seeded(4), [Tally::default(); 3]);
    let (mut calm, mut punch) = (1.0_f32, 1.0_f32);
    let there_and_back = |degree: f32, out: f32, back: f32| 1.0 - (1.0 - degree * (1.0 - out)) * (1.0 - back);
    for _ in 0..200_000 {
        let factors = [(); 4].map(|()| rng.random_range(0.05..0.6));
        nested.process(TICK, factors).unwrap();
        calm = there_and_back(calm, factors[0], factors[1]);
        punch = there_and_back(punch, factors[2], factors[3]);
        let leaves = [NestedState::Calm, NestedState::Punch, NestedState::Kick];
        let products = [calm, (1.0 - calm) * punch, (1.0 - calm) * (1.0 - punch)];
        for ((leaf, product), tally) in leaves.into_iter().zip(products).zip(&mut tallies) {
            assert!((nested.degree(leaf) - product).abs() < 1e-5);
            tally.add(product, nested.state() == leaf);
        }
    }
    assert!(tallies.iter().all(Tally::is_fair), "{tallies:?}");
}
