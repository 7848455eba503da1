//! Handlers that take far longer than choosing among them does.

use fsm_runtime::{Crowd, for_each_by_state, state_machine};

use crate::guard::DT;
use crate::harness::{compare, contender};

/// A chain of multiplications that cannot be shortened.
#[inline(never)]
fn think(mind: &mut u64, salt: u64) {
    *mind = (0..64).fold(*mind, |mind, _| (mind ^ mind >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(salt));
}

state_machine! {
    machine Thinker(mind: &mut u64) {
        State Plan { OnUpdate { think(mind, 1); } transition Search if mind.is_multiple_of(32); }
        State Search { OnUpdate { think(mind, 2); } transition Weigh if mind.is_multiple_of(32); }
        State Weigh { OnUpdate { think(mind, 3); } transition Plan if mind.is_multiple_of(32); }
    }
}

fn checksum<'a>(minds: impl Iterator<Item = &'a u64>) -> u64 {
    minds.fold(0, |sum, &mind| sum.wrapping_add(mind))
}

pub fn run() {
    const AGENTS: u64 = 10_000;
    let agents = || (0..AGENTS).map(|mind| (Thinker::new(), mind));
    let (mut plain, mut slice): (Vec<_>, Vec<_>) = (agents().collect(), agents().collect());
    let (mut crowd, mut shared): (Crowd<_, _>, Crowd<_, _>) = (agents().collect(), agents().collect());
    let tick = |(thinker, mind): &mut (Thinker, u64)| thinker.process(DT, mind).unwrap();
    let contenders = vec![
        contender("fsm-runtime, plain loop", || {
            plain.iter_mut().for_each(tick);
            checksum(plain.iter().map(|agent| &agent.1))
        }),
        contender("Crowd", || {
            crowd.process(DT, |turn, mind| turn.run((mind,))).unwrap();
            checksum(crowd.data().iter())
        }),
        contender("Crowd, par_process", || {
            shared.par_process(DT, |turn, mind| turn.run((mind,))).unwrap();
            checksum(shared.data().iter())
        }),
        contender("for_each_by_state", || {
            for_each_by_state(&mut slice, |agent| agent.0.state(), tick);
            checksum(slice.iter().map(|agent| &agent.1))
        }),
    ];
    compare(&format!("heavy handlers, {AGENTS} agents"), AGENTS as usize, contenders);
}
