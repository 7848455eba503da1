//! The machines that are read from XML: the events that monsters give them, and what their actions mean.

use fsm_runtime::Stream;
use fsm_runtime::data::{Blueprint, Instance, Reloaded, Tag};

use super::{Herd, Mind, Monster, SEED, State, World};

type Deed = fn(&mut Monster, &World);

/// The actions that do something. A file may name others, as cues for sounds and animations that this game lacks.
const DEEDS: [(&str, Deed); 15] = [
    ("WANDER", Monster::wander),
    ("LOOK_AROUND", Monster::look_around),
    ("CHASE", Monster::chase),
    ("STRIKE", Monster::strike),
    ("CAST", Monster::cast),
    ("CIRCLE", Monster::circle),
    ("FLEE", Monster::flee),
    ("RECOVER", Monster::recover),
    ("CHANGE_COLOR", Monster::change_color),
    ("CHANGE_SHAPE", Monster::change_shape),
    ("BOUNCE", Monster::bounce),
    ("ROAR", |monster, _| monster.roar()),
    ("RESET_COLOR", |monster, _| monster.tint = 0.0),
    ("RESET_SHAPE", |monster, _| monster.morph = 0.0),
    ("LAND", |monster, _| monster.flight = 0.0),
];

/// The names that one blueprint uses, looked up once. Each pair is the event for no, then for yes.
struct Senses {
    check_range: Tag,
    is_near: [Tag; 2],
    sees: [Tag; 2],
    /// These are given only to a machine that has a use for them.
    stop: Option<Tag>,
    fancies: Option<[[Tag; 2]; 2]>,
}

impl Senses {
    fn new(blueprint: &Blueprint) -> Self {
        let (stop, events) = (Tag::new("EVENT_STOP"), blueprint.events());
        let fancies = [["EVENT_COLOR", "EVENT_SHAPE"], ["EVENT_MOVEMENT", "EVENT_JUMP"]].map(|pair| pair.map(Tag::new));
        Self {
            check_range: Tag::new("CheckRange"),
            is_near: ["EVENT_FAR", "EVENT_NEAR"].map(Tag::new),
            sees: ["EVENT_WAIT", "EVENT_ATTACK"].map(Tag::new),
            stop: events.contains(&stop).then_some(stop),
            fancies: fancies.as_flattened().iter().any(|event| events.contains(event)).then_some(fancies),
        }
    }

    #[inline]
    fn event(&self, callback: Tag, monster: &Monster, world: &World) -> Option<Tag> {
        let sees = monster.sees_player(world);
        if callback == self.check_range {
            // No event hands the cycle back to the parent.
            sees.then(|| self.is_near[usize::from(monster.reaches_player(world))])
        } else {
            self.stop.filter(|_| monster.is_exhausted).or(Some(self.sees[usize::from(sees)]))
        }
    }
}

pub struct LoadedHerd {
    agents: Vec<(Instance, Monster)>,
    senses: Senses,
    deeds: [(Tag, Deed); DEEDS.len()],
}

impl LoadedHerd {
    pub fn new(blueprint: &Blueprint, monsters: Vec<Monster>, world: &World) -> Self {
        let mut seeds = Stream::seeded(SEED);
        let mut herd = Self {
            agents: monsters.into_iter().map(|monster| (Instance::from_rng(blueprint, &mut seeds), monster)).collect(),
            senses: Senses::new(blueprint),
            deeds: DEEDS.map(|(name, deed)| (Tag::new(name), deed)),
        };
        // Starts them, so that the census sees their first transition. Only events can be too many.
        _ = herd.cycle(world, |_, _, _| None);
        herd
    }

    fn cycle<Events: IntoIterator<Item = Tag>>(
        &mut self,
        world: &World,
        sense: impl Fn(&Senses, Tag, &Monster) -> Events,
    ) -> Result<(), String> {
        for (instance, monster) in &mut self.agents {
            let actions = instance.update(world.dt, |callback| sense(&self.senses, callback, monster));
            for action in actions.map_err(|error| error.to_string())? {
                if let Some((_, deed)) = self.deeds.iter().find(|deed| deed.0 == *action) {
                    deed(monster, world);
                }
            }
        }
        Ok(())
    }
}

impl Herd for LoadedHerd {
    fn think(&mut self, world: &World) -> Result<(), String> {
        match self.senses.fancies {
            Some([looks, gaits]) => self.cycle(world, |_, _, monster| {
                [looks[usize::from(monster.fancies_shape(world))], gaits[usize::from(monster.fancies_jump(world))]]
            }),
            None => self.cycle(world, |senses, callback, monster| senses.event(callback, monster, world)),
        }
    }

    fn for_each(&mut self, visit: &mut dyn FnMut(&mut Monster, &[State])) {
        let mut states = Vec::new();
        for (instance, monster) in &mut self.agents {
            states.clear();
            states.extend(instance.innermost_states().map(Tag::name));
            visit(monster, &states);
        }
    }

    fn monsters(&self) -> Box<dyn Iterator<Item = &Monster> + '_> {
        Box::new(self.agents.iter().map(|(_, monster)| monster))
    }

    fn mind(&self, index: usize) -> Option<Mind> {
        let (instance, _) = self.agents.get(index)?;
        let states = instance.blueprint().states().into_iter();
        let credits: Vec<_> = states.map(|state| (state.name(), instance.credits(state))).collect();
        Some(Mind {
            active: instance.active_states().map(Tag::name).collect(),
            stack: instance.stack().map(Tag::name).collect(),
            credits: if credits.iter().any(|&(_, held)| held > 0) { credits } else { Vec::new() },
            degrees: Vec::new(),
        })
    }

    fn reload(&mut self, blueprint: &Blueprint) -> Option<usize> {
        let mut restarted = 0;
        for (instance, _) in &mut self.agents {
            match instance.reload(blueprint) {
                // They all run the same blueprint.
                Reloaded::Unchanged => return None,
                Reloaded::Moved => {}
                Reloaded::Restarted(_) => restarted += 1,
            }
        }
        self.senses = Senses::new(blueprint);
        Some(restarted)
    }
}
