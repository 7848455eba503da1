//! The contenders that run in Bevy 0.20.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use fsm_bevy::{Inbox, MachinePlugin};
use fsm_runtime::state_machine;

use crate::guard::{Game, Mode, Npc, tick};

#[derive(Component)]
struct Body(Npc);

#[derive(Component)]
struct Brain(Mode);

state_machine! {
    #[derive(Component)]
    machine Guard(body: &mut Body) {
        State Idle { OnUpdate { body.0.wait(); } transition Chase if body.0.sees_enemy(); }
        State Chase { OnUpdate { body.0.run(); } transition Attack if body.0.reaches_enemy(); }
        State Attack { OnUpdate { body.0.fight(); } transition Rest if body.0.is_hurt(); }
        State Rest { OnUpdate { body.0.heal(); } transition Idle if body.0.is_well(); }
    }
}

struct Current {
    app: App,
    entities: Vec<Entity>,
}

impl Current {
    fn new<B: Component>(crowd: &[(Mode, Npc)], plugin: impl Plugin, brain: fn(Mode) -> B) -> Box<Self> {
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin));
        let entities = app.world_mut().spawn_batch(crowd.iter().map(|&(mode, npc)| (brain(mode), Body(npc)))).collect();
        Box::new(Self { app, entities })
    }
}

impl Game for Current {
    fn frame(&mut self) {
        self.app.update();
    }

    fn npcs(&self) -> Vec<Npc> {
        self.entities.iter().map(|&entity| self.app.world().get::<Body>(entity).unwrap().0).collect()
    }
}

pub fn with_plugin(crowd: &[(Mode, Npc)]) -> Box<dyn Game> {
    let mut game = Current::new(crowd, MachinePlugin::<Guard, (&mut Body,)>::new(Update), |_| Guard::new());
    let mut inbox = game.app.world_mut().resource_mut::<Inbox<Guard>>();
    for (&entity, &(mode, _)) in game.entities.iter().zip(crowd) {
        inbox.set_state(entity, GuardState::ALL[mode as usize]);
    }
    game
}

pub fn by_hand(crowd: &[(Mode, Npc)]) -> Box<dyn Game> {
    fn think(mut guards: Query<(&mut Brain, &mut Body)>) {
        guards.iter_mut().for_each(|(mut brain, mut body)| {
            if let Some(next) = tick(brain.0, &mut body.0) {
                brain.0 = next;
            }
        });
    }
    Current::new(crowd, |app: &mut App| _ = app.add_systems(Update, think), Brain)
}
