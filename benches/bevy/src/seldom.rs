//! The guard in seldom_state 0.16, which runs in Bevy 0.18.

use old_bevy_app::prelude::*;
// The derives name this crate.
use old_bevy_ecs::{self as bevy_ecs, prelude::*};
use seldom_state::prelude::*;

use crate::guard::{Game, Mode, Npc};

#[derive(Component)]
struct Body(Npc);

/// A state. Sparse storage is what seldom_state's examples use.
#[derive(Clone, Component)]
#[component(storage = "SparseSet")]
struct Is<const MODE: u8>;

type Idle = Is<{ Mode::Idle as u8 }>;
type Chase = Is<{ Mode::Chase as u8 }>;
type Attack = Is<{ Mode::Attack as u8 }>;
type Rest = Is<{ Mode::Rest as u8 }>;

struct Seldom {
    app: App,
    entities: Vec<Entity>,
}

impl Game for Seldom {
    fn frame(&mut self) {
        self.app.update();
    }

    fn npcs(&self) -> Vec<Npc> {
        self.entities.iter().map(|&entity| self.app.world().get::<Body>(entity).unwrap().0).collect()
    }
}

fn act<S: Component>(deed: impl Fn(&mut Npc)) -> impl Fn(Query<&mut Body, With<S>>) {
    move |mut bodies| bodies.iter_mut().for_each(|mut body| deed(&mut body.0))
}

fn when(test: impl Fn(&Npc) -> bool) -> impl Fn(In<Entity>, Query<&Body>) -> bool {
    move |In(entity), bodies| bodies.get(entity).is_ok_and(|body| test(&body.0))
}

fn machine() -> StateMachine {
    StateMachine::default()
        .trans::<Idle, _>(when(Npc::sees_enemy), Chase {})
        .trans::<Chase, _>(when(Npc::reaches_enemy), Attack {})
        .trans::<Attack, _>(when(Npc::is_hurt), Rest {})
        .trans::<Rest, _>(when(Npc::is_well), Idle {})
}

pub fn game(crowd: &[(Mode, Npc)]) -> Box<dyn Game> {
    let mut app = App::new();
    let deeds = (act::<Idle>(Npc::wait), act::<Chase>(Npc::run), act::<Attack>(Npc::fight), act::<Rest>(Npc::heal));
    app.add_plugins(StateMachinePlugin::default()).add_systems(Update, deeds);
    let spawn = |&(mode, npc): &(Mode, Npc)| {
        let mut entity = app.world_mut().spawn((machine(), Body(npc)));
        match mode {
            Mode::Idle => entity.insert(Idle {}).id(),
            Mode::Chase => entity.insert(Chase {}).id(),
            Mode::Attack => entity.insert(Attack {}).id(),
            Mode::Rest => entity.insert(Rest {}).id(),
        }
    };
    let entities = crowd.iter().map(spawn).collect();
    Box::new(Seldom { app, entities })
}
