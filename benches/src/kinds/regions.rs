//! Parallel, stack and concurrent regions, history and sub-machines.

use fsm_runtime::state_machine;

use super::{ByHand, Key, World, pair};

state_machine! {
    machine Parallel(world: &mut World) {
        events Key;
        parallel;
        State Legs {
            State Stand { OnUpdate { world.act(1); } transition Run on A; }
            State Run { OnUpdate { world.act(2); } transition Stand on A; }
        }
        State Arms {
            State Hold { OnUpdate { world.act(3); } transition Fire on B; }
            State Fire { OnUpdate { world.act(4); } transition Hold on B; }
        }
        State Head {
            State Ahead { OnUpdate { world.act(5); } transition Aside on C; }
            State Aside { OnUpdate { world.act(6); } transition Ahead on C; }
        }
    }

    machine Stacked(world: &mut World) {
        events Key;
        stack;
        State Work { OnUpdate { world.act(1); } OnResume { world.act(9); } transition push Eat on A; transition push Flee on B; }
        State Eat { OnUpdate { world.act(2); } transition push Flee on B; transition pop on C; }
        State Flee { OnUpdate { world.act(3); } transition pop on C | D; }
    }

    machine Concurrent(world: &mut World) {
        events Key;
        concurrent max 2;
        State Pool { credits 2; OnUpdate { world.act(1); } transition Blink on A; transition Smile on B; }
        State Blink { OnUpdate { world.act(2); } transition Pool on C; }
        State Smile { OnUpdate { world.act(3); } transition Pool on D; }
    }

    machine Recalling(world: &mut World) {
        events Key;
        State Fight {
            history;
            State Punch { OnUpdate { world.act(1); } transition Kick on A; }
            State Kick { OnUpdate { world.act(2); } transition Punch on A; }
            transition Away on B;
        }
        State Away { OnUpdate { world.act(3); } transition Fight on C; }
    }

    machine Melee(world: &mut World) {
        events Key;
        State Punch { OnUpdate { world.act(1); } transition Kick on A; }
        State Kick { OnUpdate { world.act(2); } transition Punch on A; }
    }

    machine Host(world: &mut World) {
        events Key;
        State Fight { machine Melee(world); transition Away on B; }
        State Away { OnUpdate { world.act(3); } transition Fight on C; }
    }
}

#[derive(Default)]
struct ParallelByHand([bool; 3]);

impl ByHand for ParallelByHand {
    fn tick(&mut self, world: &mut World) {
        for (is_second, first_action) in self.0.into_iter().zip([1, 3, 5]) {
            world.act(first_action + u64::from(is_second));
        }
    }

    fn react(&mut self, key: Key, _: &mut World) {
        if let Some(is_second) = self.0.get_mut(key as usize) {
            *is_second = !*is_second;
        }
    }
}

#[derive(Clone, Copy)]
enum Task {
    Eat,
    Flee,
}

/// What lies above `Work`.
#[derive(Default)]
struct StackedByHand(Vec<Task>);

impl ByHand for StackedByHand {
    fn tick(&mut self, world: &mut World) {
        world.act(self.0.last().map_or(1, |&task| task as u64 + 2));
    }

    fn react(&mut self, key: Key, world: &mut World) {
        match (self.0.last(), key) {
            (None, Key::A) => self.0.push(Task::Eat),
            (None | Some(Task::Eat), Key::B) => self.0.push(Task::Flee),
            (Some(_), Key::C) | (Some(Task::Flee), Key::D) => {
                self.0.pop();
                if self.0.is_empty() {
                    world.act(9);
                }
            }
            _ => {}
        }
    }
}

struct ConcurrentByHand([u8; 3]);

impl Default for ConcurrentByHand {
    fn default() -> Self {
        Self([2, 0, 0])
    }
}

impl ByHand for ConcurrentByHand {
    fn tick(&mut self, world: &mut World) {
        for (credits, action) in self.0.into_iter().zip(1..) {
            if credits > 0 {
                world.act(action);
            }
        }
    }

    fn react(&mut self, key: Key, _: &mut World) {
        let (from, to) = [(0, 1), (0, 2), (1, 0), (2, 0)][key as usize];
        if self.0[from] > 0 {
            self.0[from] -= 1;
            self.0[to] += 1;
        }
    }
}

#[derive(Default)]
struct FighterByHand<const RECALLS: bool> {
    is_away: bool,
    kicks: bool,
}

impl<const RECALLS: bool> ByHand for FighterByHand<RECALLS> {
    fn tick(&mut self, world: &mut World) {
        world.act(if self.is_away { 3 } else { 1 + u64::from(self.kicks) });
    }

    fn react(&mut self, key: Key, _: &mut World) {
        match (self.is_away, key) {
            (false, Key::A) => self.kicks = !self.kicks,
            (false, Key::B) => self.is_away = true,
            (true, Key::C) => *self = Self { is_away: false, kicks: RECALLS && self.kicks },
            _ => {}
        }
    }
}

pub fn run() {
    pair::<ParallelByHand, Parallel>("parallel");
    pair::<StackedByHand, Stacked>("stack");
    pair::<ConcurrentByHand, Concurrent>("concurrent");
    pair::<FighterByHand<true>, Recalling>("history");
    pair::<FighterByHand<false>, Host>("sub-machine");
}
