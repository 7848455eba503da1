//! Times a frame of 100,000 guards in Bevy: with fsm-bevy, with a hand-written system and with seldom_state.

mod current;
mod guard;
mod seldom;

use std::time::Duration;

use cpu_time::ProcessTime;
use guard::{Game, Mode, Npc, crowd};

const AGENTS: usize = 100_000;

/// The frames of a round. The first finds the cache full of another contender's data.
const FRAMES: usize = 3;

type Setup = (&'static str, fn(&[(Mode, Npc)]) -> Box<dyn Game>);

const BY_HAND: Setup = ("a system with a match", current::by_hand);
const OURS: Setup = ("fsm-bevy", current::with_plugin);
const SELDOM: Setup = ("seldom_state", seldom::game);

fn main() {
    let (mixed, in_step) = (crowd(AGENTS, true), crowd(AGENTS, false));
    race("guards in mixed states", &mixed, 100, &[BY_HAND, OURS]);
    race("guards all in one state", &in_step, 100, &[BY_HAND, OURS]);
    race("guards in mixed states", &mixed, 8, &[OURS, SELDOM]);
}

/// Runs the contenders in turn, and prints each one's best frame and its ratio to the first's.
fn race(title: &str, crowd: &[(Mode, Npc)], rounds: usize, setups: &[Setup]) {
    let mut games: Vec<_> = setups.iter().map(|(_, setup)| (setup(crowd), Duration::MAX)).collect();
    for _ in 0..rounds {
        for (game, best) in &mut games {
            for _ in 0..FRAMES {
                // Processor time, since other processes would interrupt a long frame more than a short one.
                let start = ProcessTime::now();
                game.frame();
                *best = start.elapsed().min(*best);
            }
        }
    }
    println!("{title}, per agent and frame");
    for ((name, _), (game, best)) in setups.iter().zip(&games) {
        assert!(game.npcs() == games[0].0.npcs(), "{title}: {name} did other work");
        let nanos = best.as_secs_f64() * 1e9 / AGENTS as f64;
        println!("  {name:<28}{nanos:>10.2} ns {:>7.2}x", best.div_duration_f64(games[0].1));
    }
}
