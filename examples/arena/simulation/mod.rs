//! The game, with no window: a player, monsters, and the machines that drive them.

mod census;
mod crowd;
mod inline;
mod kind;
mod library;
mod loaded;
mod monster;
#[cfg(test)]
mod tests;
mod world;

use std::path::Path;
use std::time::{Duration, Instant};

use fsm_runtime::Stream;
use fsm_runtime::data::Blueprint;
use macroquad::math::Vec2;

pub use self::census::Census;
pub use self::kind::Kind;
use self::library::Library;
use self::loaded::LoadedHerd;
pub use self::monster::Monster;
pub use self::world::{SIGHT, SIZE, World};

const SEED: u64 = 1;

/// How often the XML file in use is read again.
const RELOAD_PERIOD: Duration = Duration::from_millis(250);

/// A state's name, as its machine spells it.
pub type State = &'static str;

/// What one monster's machine holds.
#[derive(Debug, Default)]
pub struct Mind {
    pub active: Vec<State>,
    pub stack: Vec<State>,
    pub credits: Vec<(State, u32)>,
    pub degrees: Vec<(State, f32)>,
}

/// Monsters, each with its own machine of one kind.
trait Herd {
    /// The AI: each monster senses, decides and steers.
    fn think(&mut self, world: &World) -> Result<(), String>;

    /// Visits each monster in order, with its innermost active states.
    fn for_each(&mut self, visit: &mut dyn FnMut(&mut Monster, &[State]));

    fn monsters(&self) -> Box<dyn Iterator<Item = &Monster> + '_>;

    fn mind(&self, index: usize) -> Option<Mind>;

    /// Moves loaded machines to `blueprint`. If that is a change, it says how many had to restart.
    fn reload(&mut self, _blueprint: &Blueprint) -> Option<usize> {
        None
    }
}

pub struct Arena {
    pub world: World,
    pub census: Census,
    pub kind: Kind,
    pub wants_xml: bool,
    /// Whether the running machines came from XML.
    pub is_loaded: bool,
    /// How long the last tick's AI took.
    pub ai_time: Duration,
    /// What the last reload did, and when.
    pub news: Option<(Duration, String)>,
    herd: Box<dyn Herd>,
    library: Library,
    next_reload: Duration,
    /// The last tick's error.
    fault: Option<String>,
}

impl Arena {
    pub fn new(agents: usize, machines: &Path, kind: Kind, wants_xml: bool) -> Self {
        let mut arena = Self {
            world: World::new(),
            census: Census::default(),
            kind,
            wants_xml,
            ai_time: Duration::ZERO,
            news: None,
            herd: crowd::herd(kind, Vec::new()),
            is_loaded: false,
            library: Library::open(machines),
            next_reload: Duration::ZERO,
            fault: None,
        };
        arena.populate(scatter(agents));
        arena
    }

    pub fn restart(&mut self) {
        (self.world, self.next_reload, self.news) = (World::new(), Duration::ZERO, None);
        self.populate(scatter(self.monsters().count()));
    }

    /// Gives the monsters new machines where they stand.
    pub fn switch(&mut self, kind: Kind, wants_xml: bool) {
        (self.kind, self.wants_xml) = (kind, wants_xml);
        self.populate(self.monsters().map(Monster::at_ease).collect());
    }

    fn populate(&mut self, monsters: Vec<Monster>) {
        let blueprint = self.wants_xml.then(|| self.library.read(self.kind)).flatten();
        self.is_loaded = blueprint.is_some();
        self.herd = match blueprint {
            Some(blueprint) => Box::new(LoadedHerd::new(blueprint, monsters, &self.world)),
            None => crowd::herd(self.kind, monsters),
        };
        self.census = Census::default();
        self.take_census(|_, _| {});
    }

    /// One frame, in which the player runs towards `steering`.
    pub fn tick(&mut self, dt: Duration, steering: Vec2) {
        self.world.advance(dt, steering);
        if self.wants_xml && self.world.time >= self.next_reload {
            self.next_reload = self.world.time + RELOAD_PERIOD;
            self.reload();
        }
        let start = Instant::now();
        self.fault = self.herd.think(&self.world).err();
        self.ai_time = start.elapsed();
        self.take_census(Monster::advance);
    }

    fn take_census(&mut self, mut before_counting: impl FnMut(&mut Monster, &World)) {
        let mut index = 0;
        self.herd.for_each(&mut |monster, states| {
            before_counting(monster, &self.world);
            self.census.note(index, states, self.world.time);
            index += 1;
        });
    }

    fn reload(&mut self) {
        let Some(blueprint) = self.library.read(self.kind) else { return };
        if !self.is_loaded {
            self.switch(self.kind, true);
        } else if let Some(restarted) = self.herd.reload(blueprint) {
            self.news =
                Some((self.world.time, format!("Reloaded {}; monsters restarted: {restarted}", blueprint.id())));
        }
    }

    /// Where the running machines came from.
    pub fn source(&self) -> &'static str {
        if self.is_loaded { "XML" } else { "inline" }
    }

    /// Why the wanted XML file does not load, or else what went wrong in the last tick.
    pub fn error(&self) -> Option<&str> {
        self.library.error(self.kind).filter(|_| self.wants_xml).or(self.fault.as_deref())
    }

    pub fn monsters(&self) -> impl Iterator<Item = &Monster> {
        self.herd.monsters()
    }

    pub fn mind(&self, index: usize) -> Option<Mind> {
        self.herd.mind(index)
    }

    /// The monster nearest to `place`, if one is within `reach`.
    pub fn monster_at(&self, place: Vec2, reach: f32) -> Option<usize> {
        let distances = self.monsters().map(|monster| monster.position.distance(place)).enumerate();
        distances.filter(|&(_, distance)| distance <= reach).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}

fn scatter(agents: usize) -> Vec<Monster> {
    let mut random = Stream::seeded(SEED);
    (0..agents).map(|_| Monster::random(&mut random)).collect()
}
