//! The herd of an inline machine is a `Crowd`.

use fsm_runtime::chart::{ROOT, Region};
use fsm_runtime::{Crowd, Drive, Machine, StateEnum};

use super::inline::{Attack, AttackState, Concurrent, Deterministic, Fuzzy, Inertial, Probabilistic, Stacked};
use super::{Herd, Kind, Mind, Monster, SEED, State, World};

pub(super) fn herd(kind: Kind, monsters: Vec<Monster>) -> Box<dyn Herd> {
    match kind {
        Kind::Deterministic => crowd::<Deterministic>(monsters),
        Kind::Probabilistic => crowd::<Probabilistic>(monsters),
        Kind::Inertial => crowd::<Inertial>(monsters),
        Kind::Stack => crowd::<Stacked>(monsters),
        Kind::Concurrent => crowd::<Concurrent>(monsters),
        Kind::Fuzzy => crowd::<Fuzzy>(monsters),
    }
}

/// Any of the inline machines.
trait Brain: Machine + for<'a, 'b> Drive<(&'a mut Monster, &'b World)> + 'static {}

impl<M: Machine + for<'a, 'b> Drive<(&'a mut Monster, &'b World)> + 'static> Brain for M {}

fn crowd<M: Brain>(monsters: Vec<Monster>) -> Box<dyn Herd> {
    let mut crowd = Crowd::seeded(SEED);
    for monster in monsters {
        crowd.insert(M::default(), monster);
    }
    Box::new(crowd)
}

impl<M: Brain> Herd for Crowd<M, Monster> {
    fn think(&mut self, world: &World) -> Result<(), String> {
        self.process(
            world.dt,
            #[inline(always)]
            |turn, monster| turn.run((monster, world)),
        )
        .map_err(|faults| faults.to_string())
    }

    fn for_each(&mut self, visit: &mut dyn FnMut(&mut Monster, &[State])) {
        let mut states = Vec::new();
        for agent in self.iter_mut() {
            states.clear();
            if matches!(M::CHART.state(ROOT).region, Region::Concurrent { .. }) {
                states.extend(agent.active_states().map(StateEnum::name));
            } else {
                states.push(agent.sub_state::<Attack>().map_or(agent.state().name(), AttackState::name));
            }
            visit(agent.data, &states);
        }
    }

    fn monsters(&self) -> Box<dyn Iterator<Item = &Monster> + '_> {
        Box::new(self.iter().map(|agent| agent.data))
    }

    fn mind(&self, index: usize) -> Option<Mind> {
        let agent = self.iter().nth(index)?;
        let attack = agent.sub_state::<Attack>().map(AttackState::name);
        let mut mind = Mind {
            active: agent.active_states().map(StateEnum::name).chain(attack).collect(),
            stack: agent.stack().map(StateEnum::name).collect(),
            ..Mind::default()
        };
        let states = M::State::ALL.iter();
        match M::CHART.state(ROOT).region {
            Region::Concurrent { .. } => mind.credits.extend(states.map(|&state| (state.name(), agent.credits(state)))),
            Region::Fuzzy { .. } => mind.degrees.extend(states.map(|&state| (state.name(), agent.degree(state)))),
            _ => {}
        }
        Some(mind)
    }
}
