//! Every construct of the language under the strictest lints. `tests/bare` compiles this file too.
#![forbid(missing_docs, unsafe_code)]
#![deny(warnings, unused, rust_2018_idioms, clippy::pedantic, clippy::nursery)]
#![deny(missing_debug_implementations, trivial_casts, trivial_numeric_casts, unreachable_pub, unused_qualifications)]
#![deny(unused_lifetimes, unused_results, clippy::unwrap_used, clippy::panic)]

use core::time::Duration;

use super::runtime::rand::RngExt;
use super::runtime::{fuzzy_eval, state_machine};

// Apart, since the two editions that include this file would sort it differently.
use super::runtime::Error;

/// What the machines control.
#[derive(Debug, Default)]
pub struct Npc {
    health: f32,
    count: u32,
    is_alert: bool,
}

/// What the machines only read.
#[derive(Debug, Default)]
pub struct World {
    patience: Duration,
}

state_machine! {
    /// Uses each construct once.
    #[derive(Clone, Debug)]
    #[fsm(max_transitions = 40, queue = 4)]
    pub machine Everything(npc: &mut Npc, world: &World, level: u32) {
        events { Noise(f32), Echo(f32), Hit { damage: f32 }, Seen(u32), Next, Die }
        let hits: u32 = 0;

        OnBefore(Hit { damage } if *damage > 0.0) { npc.health -= *damage; *hits += 1; }
        transition Dead on Die;
        transition Dead when npc.health < 0.0;

        /// A documented state.
        State Idle {
            OnEnter { npc.is_alert = fsm.source().is_some(); }
            OnUpdate { if fsm.time_in_state() > fsm.dt() * 100 { fsm.set_state(Chase(level)); } }
            OnEvery(500ms) { npc.count += fsm.rng().random_range(0..2); }
            OnExit { npc.is_alert = fsm.target() == Some(EverythingState::Dead); }
            OnEvent(Hit { .. } if !fsm.is_in(Dead)) { fsm.raise(Noise(1.0)); }
            defer Echo;
            transition Chase(*id) on Seen(id);
            transition stay on Noise(volume) | Echo(volume) do { npc.health += *volume; };
            transition choose { Mood: 3, Work: npc.health, Chase(1): 0.5 } on Next chance 50%;
            transition best { Face: npc.health, Body: 2 } every 1.5s chance (npc.health);
            transition Fight after (world.patience) if npc.is_alert;
        }
        State Chase(target: u32) {
            let steps: u32 = *target;
            latency 200ms;
            OnUpdate { *steps += 1; }
            transition Idle on enter if *target == 0;
            transition Idle if *steps > 9 do { npc.count = *hits; };
        }
        State Mood {
            fuzzy every 250ms;
            history;
            State Calm { transition Angry by fuzzy_eval(npc.health, 50.0) do { npc.count += 1; }; }
            State Angry {
                OnMember { if fsm.is_active() { fsm.set_state(Calm, fsm.degree()); } }
            }
        }
        State Work {
            stack;
            transition clear Build on Echo;
            State Build {
                OnPause { npc.count += 1; }
                OnResume { npc.count += 2; }
                OnUpdate { fsm.push(Rest); }
                transition push Rest on Hit;
            }
            State Rest {
                priority 1;
                OnEvent(Next) { fsm.pop(); }
                transition pop on _;
            }
        }
        State Face {
            concurrent max 2;
            State Mouth { credits 2; transition Nose on Next; }
            State Nose { transition Mouth on Next; }
        }
        State Body {
            parallel;
            history deep;
            State Legs { State Stand { final; } State Walk { initial; transition Stand on Next; } }
            State Arms { final; }
            transition Idle on done;
        }
        State Fight {
            machine Melee(npc);
            transition Idle on done;
        }
        #[fsm(external)]
        State Cutscene {}
        State Dead { final; }
    }

    /// Runs inside another machine.
    pub machine Melee(npc: &mut Npc) {
        events EverythingEvent;
        State Swing { transition Over on Next do { npc.count += 1; }; }
        State Over { final; }
    }

    /// Has generic data and a generic context.
    #[derive(PartialEq, Eq)]
    pub machine Holder<T: Copy + Default, F>(report: &mut F, seed: &impl Fn() -> T) where F: FnMut(T) {
        events { Give(T) }
        State Empty { transition Full(*item) on Give(item); }
        State Full(item: T) { OnUpdate { report(*item); report(seed()); } }
    }

    /// Takes what a function that never used it should not.
    pub machine Odd(_quiet: &mut u8, small: &u8, text: &mut &str, a: bool, b: bool, c: bool, d: bool, e: Option<u8>) {
        #[derive(Clone, Copy, PartialEq, Eq)]
        events { KeyUp, KeyDown, KeyHeld }
        State ModeA { transition ModeB on KeyUp | KeyDown if a && b || c && d; }
        State ModeB { transition ModeC on KeyHeld if e == Some(*small) do { *text = "held"; }; }
        State ModeC { OnEnter { if a { fsm.set_state(ModeA); } else { fsm.set_state(ModeB); } } }
    }

    /// Has as little as a machine can.
    pub machine Least { State Only {} }

    machine NeverUsed(npc: &mut Npc) {
        events { Go }
        State Here { transition There on Go; }
        State There {}
    }
}

/// Runs a machine to its end.
///
/// # Errors
/// If a call fails.
pub fn play() -> Result<EverythingState, Error> {
    let (mut machine, mut npc, world) = (Everything::seeded(1), Npc::default(), World::default());
    for event in [EverythingEvent::Hit { damage: 0.0 }, EverythingEvent::Next, EverythingEvent::Die] {
        machine.process(Duration::from_secs(1), &mut npc, &world, 1)?;
        let _outcome = machine.send(event, &mut npc, &world, 1)?;
    }
    Ok(machine.state())
}
