//! One machine with every kind of region and every kind of timer, most of whose states can sleep.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use fsm_runtime::rand::RngExt;
use fsm_runtime::state_machine;
use serde::{Deserialize, Serialize};

use crate::ms;

/// A digest of every handler that ran, in order, and of the times that it saw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    digest: u64,
    pub len: u32,
}

impl Trace {
    fn note(&mut self, site: u8, times: [Duration; 2]) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.digest, site, times).hash(&mut hasher);
        *self = Self { digest: hasher.finish(), len: self.len + 1 };
        self.digest.is_multiple_of(3)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    Poke,
    Leave,
}

state_machine! {
    #[derive(Serialize, Deserialize)]
    pub machine Inner(trace: &mut Trace) {
        events Signal;

        State Brood {
            OnEvery(170ms) { trace.note(1, [fsm.dt(), fsm.time_in_state()]); }
            OnEvent(Poke) { trace.note(2, [fsm.dt(), fsm.time_in_state()]); }
            transition Fidget after 400ms chance 70%;
        }
        State Fidget { transition Over if trace.note(3, [fsm.dt(), fsm.time_in_state()]); }
        State Over { final; }
    }

    #[derive(Serialize, Deserialize)]
    pub machine Zoo(trace: &mut Trace) {
        events Signal;

        OnBefore(_) { trace.note(10, [fsm.dt(), fsm.time_in_state()]); }
        transition Hub on Leave;

        State Hub {
            OnEnter { trace.note(11, [fsm.dt(), Duration::ZERO]); }
            transition choose {
                Timers: 9, Inert: 9, Busy: 4, Blend: 9, Pile: 9, Shared: 9, Both: 9, Host: 9, Loop: 3, Dead: 1
            } after (ms(fsm.rng().random_range(0..90)));
        }
        State Timers {
            transition stay after 130ms do { trace.note(12, [fsm.dt(), fsm.time_in_state()]); };
            transition stay every 70ms do { trace.note(13, [fsm.dt(), fsm.time_in_state()]); };
            transition Hub after 500ms if trace.note(14, [fsm.dt(), fsm.time_in_state()]);
        }
        State Inert {
            latency 150ms;
            OnExit { trace.note(15, [fsm.dt(), fsm.time_in_state()]); }
            transition Timers on Poke;
            transition Hub after 600ms;
        }
        State Busy {
            transition Hub when trace.note(16, [fsm.dt(), fsm.time_in_state()]);
        }
        State Blend {
            fuzzy every 110ms;
            State Calm { transition Wary by 0.4; OnExit { trace.note(17, [fsm.dt(), fsm.time_in_state()]); } }
            State Wary { transition Calm by 0.3; OnMember { trace.note(18, [fsm.dt(), Duration::ZERO]); } }
            transition Hub after 900ms;
        }
        State Pile {
            stack;
            State Under {
                OnResume { trace.note(19, [fsm.dt(), fsm.time_in_state()]); }
                transition push Upper on Poke;
                transition push Upper every 190ms;
                transition Hub after 450ms;
            }
            State Upper { transition pop after 120ms; }
        }
        State Shared {
            concurrent;
            State Left { credits 2; transition Right every 140ms; }
            State Right {
                OnExit { trace.note(20, [fsm.dt(), fsm.time_in_state()]); }
                transition Left after 230ms;
                defer Poke;
            }
            transition Hub after 800ms;
        }
        State Both {
            parallel;
            State Slow { OnEvery(250ms) { trace.note(21, [fsm.dt(), fsm.time_in_state()]); } }
            State Fast {
                State Still { transition Stir after 160ms; }
                State Stir { OnUpdate { if trace.note(22, [fsm.dt(), fsm.time_in_state()]) { fsm.set_state(Still); } } }
            }
            transition Hub after 700ms;
        }
        State Host { machine Inner(trace); transition Hub on done; transition Hub after 1s; }
        State Loop {
            OnEvent(Poke) { for _ in 0..9 { fsm.raise(Leave); } }
            transition Hub after 300ms;
        }
        State Dead { final; machine Inner(trace); }
    }
}
