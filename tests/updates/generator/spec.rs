//! A random machine and a random update of it. Each part keeps its number, by which the test knows it in both.

/// A linear congruential generator.
struct Dice {
    state: u64,
    last_id: u32,
}

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.below(index + 1)));
    }

    fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// A whole number of the test's ticks, in milliseconds.
    fn time(&mut self) -> u32 {
        50 * (2 + self.below(14) as u32)
    }
}

/// The parts that an update adds are numbered from here.
const FIRST_NEW: u32 = 1000;

/// Each type, one that can hold all its values, and one that some value or some format refuses.
const TYPES: [[&str; 3]; 9] = [
    ["u8", "i32", "String"],
    ["i32", "i64", "u32"],
    ["i32", "i32", "u8"],
    ["i32", "i32", "Option<i32>"],
    ["Option<i32>", "Option<i32>", "i32"],
    ["f32", "f32", "i32"],
    ["Spot", "Spot", "Mood"],
    ["Mood", "Mood", "u8"],
    ["Vec<Option<u8>>", "Vec<Option<u8>>", "String"],
];

#[derive(Clone)]
pub struct Local {
    pub id: u32,
    types: [&'static str; 3],
    pub ty: &'static str,
    pub is_renamed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    After,
    OnEvery,
    /// Its number is a band of health, so that no two turn true together.
    When,
}

#[derive(Clone)]
pub struct Timer {
    pub id: u32,
    pub trigger: Trigger,
    pub number: u32,
}

#[derive(Clone, Default)]
pub struct State {
    pub id: u32,
    pub is_renamed: bool,
    pub is_initial: bool,
    pub has_param: bool,
    pub locals: Vec<Local>,
    pub timers: Vec<Timer>,
    pub latency: Option<u32>,
    /// The sibling that `Go` leads to.
    pub next: Option<u32>,
    pub has_wider_pattern: bool,
    pub has_sub_machine: bool,
    pub children: Vec<State>,
}

impl State {
    fn random(dice: &mut Dice) -> Self {
        let mut state = Self { id: dice.id(), ..Self::default() };
        (0..dice.below(3)).for_each(|_| state.add_local(dice));
        state
    }

    fn add_local(&mut self, dice: &mut Dice) {
        let types = dice.pick(&TYPES);
        self.locals.push(Local { id: dice.id(), types, ty: types[0], is_renamed: false });
    }

    fn add_timers(&mut self, dice: &mut Dice) {
        let whens = [2, 1].map(|band| (Trigger::When, band));
        let timed = [Trigger::After, Trigger::After, Trigger::OnEvery, Trigger::OnEvery].map(|it| (it, dice.time()));
        for (trigger, number) in whens.into_iter().chain(timed) {
            if !dice.one_in(3) {
                self.timers.push(Timer { id: dice.id(), trigger, number });
            }
        }
    }

    /// A state whose children form a ring.
    fn ring(dice: &mut Dice) -> Self {
        let mut ring = Self { has_sub_machine: dice.one_in(3), ..Self::random(dice) };
        ring.children = (0..2 + dice.below(2)).map(|_| Self::random(dice)).collect();
        let ids: Vec<_> = ring.children.iter().map(|child| child.id).collect();
        for (index, child) in ring.children.iter_mut().enumerate() {
            child.next = Some(ids[(index + 1) % ids.len()]);
            (child.is_initial, child.has_param) = (index == 0, index > 0 && dice.one_in(2));
            if dice.one_in(2) { child.latency = Some(dice.time()) } else { child.add_timers(dice) }
        }
        ring
    }

    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::all)).collect()
    }

    /// Makes edits after which every save must load.
    fn update(&mut self, dice: &mut Dice) {
        (self.is_renamed, self.has_wider_pattern) = (dice.one_in(3), dice.one_in(2));
        for local in &mut self.locals {
            (local.ty, local.is_renamed) = (local.types[dice.below(2)], dice.one_in(4));
        }
        if !self.locals.is_empty() && dice.one_in(5) {
            self.locals.pop();
        }
        if dice.one_in(2) {
            self.add_local(dice);
        }
        for timer in self.timers.iter_mut().filter(|timer| timer.trigger != Trigger::When) {
            timer.number = if dice.one_in(3) { timer.number } else { dice.time() };
        }
        self.latency = self.latency.filter(|_| dice.one_in(2)).map(|_| dice.time());
        self.children.iter_mut().for_each(|child| child.update(dice));
        if self.children.is_empty() && dice.one_in(4) {
            self.children.push(Self { is_initial: true, ..Self::random(dice) });
        }
        dice.shuffle(&mut self.locals);
        dice.shuffle(&mut self.timers);
        dice.shuffle(&mut self.children);
    }

    /// Gives one local a type that cannot hold every value, and says which.
    fn narrow(&mut self) -> Option<u32> {
        if let Some(local) = self.locals.iter_mut().find(|local| local.id < FIRST_NEW) {
            (local.ty, local.is_renamed) = (local.types[2], false);
            return Some(self.id);
        }
        self.children.iter_mut().find_map(Self::narrow)
    }
}

pub struct Update {
    /// The root, which is parallel.
    pub old: State,
    pub new: State,
    /// The state whose data may no longer fit.
    pub narrowed: Option<u32>,
    pub renames_health: bool,
}

impl Update {
    pub fn random(seed: u64) -> Self {
        let dice = &mut Dice { state: seed.wrapping_mul(0x9E37_79B9_7F4A_7C15), last_id: 0 };
        let old = State { children: vec![State::ring(dice), State::ring(dice)], ..State::random(dice) };
        let mut new = old.clone();
        dice.last_id = FIRST_NEW;
        new.update(dice);
        let narrowed = dice.one_in(6).then(|| new.children[0].narrow()).flatten();
        if dice.one_in(2) {
            new.children.push(State::random(dice));
        }
        Self { old, new, narrowed, renames_health: dice.one_in(2) }
    }
}
