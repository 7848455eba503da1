//! Many agents on each tick: in a `Crowd`, in a slice taken by state, and in plain loops.

mod heavy;
// A copy of their own, since smlang's and statig's functions are inlined only if they have a single caller.
#[path = "../guard/peers.rs"]
#[expect(clippy::duplicate_mod)]
mod peers;
mod stacked;
mod waiting;

use std::borrow::BorrowMut;

use fsm_runtime::rand::RngExt;
use fsm_runtime::{Crowd, Drive, for_each_by_state};

use self::peers::{Boxed, ByHand, RustFsm, Smlang, Statig};
use crate::guard::{DT, Guard, Npc, Polled};
use crate::harness::{Contender, compare, contender, random};

pub use heavy::run as run_heavy;
pub use waiting::run as run_waiting;

/// A distance and a health that lead to each of the guard's five leaves.
const SENSES: [(f32, f32); 5] = [(120.0, 100.0), (60.0, 100.0), (10.0, 100.0), (20.0, 100.0), (60.0, 20.0)];

/// What the guards see at first, and the news that reaches some of them before each tick.
struct Script {
    npcs: Vec<Npc>,
    news: Vec<Vec<(u32, u8)>>,
    ticks_per_round: usize,
}

impl Script {
    /// Guards spread evenly over `leaves`. Before each tick, `percent` of them see something new.
    fn new(agents: usize, leaves: std::ops::Range<u8>, percent: usize) -> Self {
        let mut random = random();
        let mut npcs = vec![Npc::default(); agents];
        for npc in &mut npcs {
            (npc.enemy_dist, npc.health) = SENSES[usize::from(random.random_range(leaves.clone()))];
        }
        let ticks_per_round = (1_000_000 / agents).max(6);
        let mut news = || {
            let mut item = |_| (random.random_range(0..agents as u32), random.random_range(leaves.clone()));
            let mut news: Vec<_> = (0..agents * percent / 100).map(&mut item).collect();
            news.sort_unstable();
            news
        };
        Self { npcs, news: (0..ticks_per_round * 8).map(|_| news()).collect(), ticks_per_round }
    }

    /// A contender that keeps its agents in `store`, where `items` finds them and `npc` what each sees.
    fn play<'a, S: 'a, T>(
        &'a self,
        name: &'static str,
        mut store: S,
        items: impl Fn(&mut S) -> &mut [T] + 'a,
        npc: impl Fn(&mut T) -> &mut Npc + 'a,
        tick: impl Fn(&mut S) + 'a,
    ) -> Contender<'a> {
        let mut news = self.news.iter().cycle();
        contender(name, move || {
            for news in news.by_ref().take(self.ticks_per_round) {
                let items = items(&mut store);
                for &(agent, sense) in news {
                    let npc = npc(&mut items[agent as usize]);
                    (npc.enemy_dist, npc.health) = SENSES[usize::from(sense)];
                }
                apart(&mut store, &tick);
            }
            // Reading every agent would add a tick's worth of time to each contender.
            items(&mut store).iter_mut().step_by(61).map(|item| u64::from(npc(item).work)).sum()
        })
    }

    fn contexts<C: Context>(&self) -> impl Iterator<Item = C> {
        self.npcs.iter().map(|&npc| npc.into())
    }

    /// Machines and contexts are in two arrays, which suits a plain loop best.
    fn plain<G: Polled + 'static, C: Context>(&self) -> Contender<'_> {
        let store: (Vec<G>, Vec<C>) = self.contexts().map(|context: C| (G::default(), context)).unzip();
        let name = if G::NAME == Guard::NAME { "fsm-runtime, plain loop" } else { G::NAME };
        self.play(
            name,
            store,
            |store| &mut store.1,
            C::borrow_mut,
            |(guards, contexts)| {
                guards.iter_mut().zip(contexts).for_each(|(guard, context)| guard.tick(context.borrow_mut()));
            },
        )
    }

    fn by_state<G: Ours, C: Context>(&self) -> Contender<'_> {
        let store: Vec<_> = self.contexts().map(|context: C| (G::default(), context)).collect();
        self.play(
            "for_each_by_state",
            store,
            |store| store,
            |item| item.1.borrow_mut(),
            |store| {
                for_each_by_state(store, |item| item.0.state(), |item| item.0.tick(item.1.borrow_mut()));
            },
        )
    }

    fn crowd<G: Ours, C: Context>(&self) -> Contender<'_> {
        let crowd = self.contexts().map(|context: C| (G::default(), context)).collect();
        self.play("Crowd", crowd, Crowd::data_mut, C::borrow_mut, |crowd| {
            crowd.process(DT, |turn, context| turn.run((context.borrow_mut(),))).unwrap();
        })
    }

    fn threads<G: Ours, C: Context>(&self) -> Contender<'_> {
        let crowd = self.contexts().map(|context: C| (G::default(), context)).collect();
        self.play("Crowd, par_process", crowd, Crowd::data_mut, C::borrow_mut, |crowd| {
            crowd.par_process(DT, |turn, context| turn.run((context.borrow_mut(),))).unwrap();
        })
    }

    fn compare(&self, title: &str, contenders: Vec<Contender<'_>>) {
        compare(&format!("{title}, {} agents", self.npcs.len()), self.npcs.len() * self.ticks_per_round, contenders);
    }
}

/// Keeps each contender's loop a function of its own, as it would be in a game.
#[inline(never)]
fn apart<S>(store: &mut S, tick: &impl Fn(&mut S)) {
    tick(store);
}

/// A guard that `state_machine!` made.
trait Ours: Polled + for<'a> Drive<(&'a mut Npc,)> + Send + 'static {}

impl<G: Polled + for<'a> Drive<(&'a mut Npc,)> + Send + 'static> Ours for G {}

/// What each agent has besides its machine.
trait Context: BorrowMut<Npc> + From<Npc> + Send + 'static {}

impl<C: BorrowMut<Npc> + From<Npc> + Send + 'static> Context for C {}

/// An [`Npc`] among other data, 128 bytes in all.
struct Large(Npc, #[expect(dead_code)] [u32; 29]);

impl From<Npc> for Large {
    fn from(npc: Npc) -> Self {
        Self(npc, [0; 29])
    }
}

impl std::borrow::Borrow<Npc> for Large {
    fn borrow(&self) -> &Npc {
        &self.0
    }
}

impl BorrowMut<Npc> for Large {
    fn borrow_mut(&mut self) -> &mut Npc {
        &mut self.0
    }
}

pub fn run_mixed() {
    for (agents, percent) in [(1_000, 1), (100_000, 1), (1_000_000, 1), (100_000, 10)] {
        let script = Script::new(agents, 0..5, percent);
        let contenders = [
            Script::crowd::<Guard, Npc>,
            Script::threads::<Guard, Npc>,
            Script::by_state::<Guard, Npc>,
            Script::plain::<Guard, Npc>,
            Script::plain::<ByHand, Npc>,
            Script::plain::<Statig, Npc>,
            Script::plain::<Smlang, Npc>,
            Script::plain::<RustFsm, Npc>,
            Script::plain::<Boxed, Npc>,
        ];
        let title = format!("mixed states, news for {percent}% on each tick");
        script.compare(&title, contenders.map(|contender| contender(&script)).into());
    }
}

/// The cases in which grouping has little to gain.
pub fn run_adverse() {
    fn against_a_loop<G: Ours, C: Context>(title: &str, script: &Script) {
        script.compare(title, vec![script.plain::<G, C>(), script.crowd::<G, C>(), script.by_state::<G, C>()]);
    }
    for agents in [1_000, 100_000, 1_000_000] {
        against_a_loop::<Guard, Npc>("lockstep", &Script::new(agents, 1..2, 0));
    }
    for agents in [100_000, 1_000_000] {
        against_a_loop::<Guard, Large>("mixed states, 128-byte context", &Script::new(agents, 0..5, 1));
    }
    against_a_loop::<stacked::Stacked, Npc>("mixed states in a stack", &Script::new(100_000, 0..5, 1));
}
