//! An event machine with three levels and twelve leaves, each state with an entry and an exit action.

mod peers;

use std::hint::black_box;

use fsm_runtime::rand::RngExt;
use fsm_runtime::state_machine;

use crate::harness::{Contender, ROUND, compare, contender, random};

/// Leaves take `Next`, the middle level `Swap`, the top level `Jump` and the machine itself `Poke`.
///
/// The order is that of smlang's own enum, so that converting to it costs nothing.
#[derive(Clone, Copy)]
pub enum Event {
    Jump,
    Next,
    Poke,
    Swap,
}

/// A checksum of actions. A state's number has a digit for each level.
#[derive(Default)]
pub struct Log(u64);

impl Log {
    #[inline(always)]
    fn enter(&mut self, state: u64) {
        self.0 = self.0.rotate_left(1).wrapping_add(state);
    }

    #[inline(always)]
    fn exit(&mut self, state: u64) {
        self.0 ^= state;
    }

    #[inline(always)]
    fn poke(&mut self) {
        self.0 = !self.0;
    }
}

/// The machine, however it is written.
trait Reactive {
    const NAME: &'static str;

    /// A machine that has entered its first leaf.
    fn started() -> Self;

    fn react(&mut self, event: Event, log: &mut Log);
}

state_machine! {
    machine Tree(log: &mut Log) {
        events Event;
        OnEvent(Poke) { log.poke(); }
        State A {
            OnEnter { log.enter(100); } OnExit { log.exit(100); }
            transition B on Jump;
            State A1 {
                OnEnter { log.enter(110); } OnExit { log.exit(110); }
                transition A2 on Swap;
                State A1x { OnEnter { log.enter(111); } OnExit { log.exit(111); } transition A1y on Next; }
                State A1y { OnEnter { log.enter(112); } OnExit { log.exit(112); } transition A1z on Next; }
                State A1z { OnEnter { log.enter(113); } OnExit { log.exit(113); } transition A1x on Next; }
            }
            State A2 {
                OnEnter { log.enter(120); } OnExit { log.exit(120); }
                transition A1 on Swap;
                State A2x { OnEnter { log.enter(121); } OnExit { log.exit(121); } transition A2y on Next; }
                State A2y { OnEnter { log.enter(122); } OnExit { log.exit(122); } transition A2z on Next; }
                State A2z { OnEnter { log.enter(123); } OnExit { log.exit(123); } transition A2x on Next; }
            }
        }
        State B {
            OnEnter { log.enter(200); } OnExit { log.exit(200); }
            transition A on Jump;
            State B1 {
                OnEnter { log.enter(210); } OnExit { log.exit(210); }
                transition B2 on Swap;
                State B1x { OnEnter { log.enter(211); } OnExit { log.exit(211); } transition B1y on Next; }
                State B1y { OnEnter { log.enter(212); } OnExit { log.exit(212); } transition B1z on Next; }
                State B1z { OnEnter { log.enter(213); } OnExit { log.exit(213); } transition B1x on Next; }
            }
            State B2 {
                OnEnter { log.enter(220); } OnExit { log.exit(220); }
                transition B1 on Swap;
                State B2x { OnEnter { log.enter(221); } OnExit { log.exit(221); } transition B2y on Next; }
                State B2y { OnEnter { log.enter(222); } OnExit { log.exit(222); } transition B2z on Next; }
                State B2z { OnEnter { log.enter(223); } OnExit { log.exit(223); } transition B2x on Next; }
            }
        }
    }
}

impl Reactive for Tree {
    const NAME: &'static str = "fsm-runtime";

    fn started() -> Self {
        let mut tree = Self::new();
        tree.start(&mut Log::default()).unwrap();
        tree
    }

    #[inline(always)]
    fn react(&mut self, event: Event, log: &mut Log) {
        self.send(event, log).unwrap();
    }
}

fn one<R: Reactive + 'static>(events: &[Event]) -> Contender<'_> {
    let (mut machine, mut log) = (R::started(), Log::default());
    contender(R::NAME, move || {
        for &event in events {
            black_box(&mut machine).react(event, &mut log);
        }
        log.0
    })
}

pub fn run() {
    use Event::{Jump, Next, Poke, Swap};
    use peers::{Boxed, ByHand, EventFirst, FlatStatig, NestedStatig, RustFsm, Smlang};
    const CYCLE: [Event; 8] = [Next, Next, Swap, Next, Poke, Next, Swap, Jump];
    let mut random = random();
    let shuffled: Vec<_> = (0..ROUND).map(|_| CYCLE[random.random_range(0..CYCLE.len())]).collect();
    let cyclic = CYCLE.repeat(shuffled.len() / CYCLE.len());
    for (title, events) in [("three levels, random events", shuffled), ("three levels, cyclic events", cyclic)] {
        let contenders = [
            one::<ByHand>,
            one::<EventFirst>,
            one::<Tree>,
            one::<NestedStatig>,
            one::<FlatStatig>,
            one::<Smlang>,
            one::<RustFsm>,
            one::<Boxed>,
        ];
        compare(title, events.len(), contenders.map(|contender| contender(&events)).into());
    }
}
