//! Machines that are saved through reflection, as a scene saves them, and spawned again.

use bevy_reflect::prelude::*;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy_reflect::{GetTypeRegistration, TypeRegistry};
use fsm_runtime::rand::RngExt;
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Component, Default)]
struct Rolls(Vec<u64>);

state_machine! {
    #[derive(Component, Clone, Reflect, Serialize, Deserialize)]
    #[reflect(opaque)]
    #[reflect(Component, Clone, Serialize, Deserialize)]
    machine Gambler(rolls: &mut Rolls) {
        State Play { OnEnter { rolls.0.push(0); } OnUpdate { rolls.0.push(fsm.rng().random()); } }
    }
}

/// A value as a scene's file gives it back, and the registry that knows its type.
pub fn through_json<T: Reflect + GetTypeRegistration>(value: &T) -> (Box<dyn PartialReflect>, TypeRegistry) {
    let mut types = TypeRegistry::new();
    types.register::<T>();
    let saved = serde_json::to_string(&ReflectSerializer::new(value, &types)).unwrap();
    let loaded = ReflectDeserializer::new(&types).deserialize(&mut serde_json::Deserializer::from_str(&saved));
    (loaded.unwrap(), types)
}

fn save_and_load(gambler: &Gambler) -> Gambler {
    Gambler::from_reflect(&*through_json(gambler).0).unwrap()
}

/// What a gambler and its saved copy roll from the save on, if that is made after `played` frames.
fn rolls_after_saving(played: usize) -> [Vec<u64>; 2] {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Gambler, (&mut Rolls,)>::new(Update));
    let original = spawn(&mut app, (Gambler::new(), Rolls::default()));
    frames(&mut app, played);
    app.world_mut().entity_mut(original).insert(Rolls::default());
    let loaded = save_and_load(app.world().get(original).unwrap());
    let loaded = spawn(&mut app, (loaded, Rolls::default()));
    frames(&mut app, 4);
    [original, loaded].map(|entity| app.world().get::<Rolls>(entity).unwrap().0.clone())
}

#[test]
fn a_machine_saved_after_it_started_keeps_its_state_and_stream() {
    let [original, loaded] = rolls_after_saving(2);
    assert_eq!(original.len(), 4);
    assert_eq!(original, loaded);
}

#[test]
fn a_machine_saved_before_it_started_gets_a_stream_of_its_own() {
    let [original, loaded] = rolls_after_saving(0);
    assert_ne!(original, loaded);
}

#[test]
fn reflection_clones_a_running_machine() {
    let mut gambler = Gambler::new();
    gambler.start(&mut Rolls::default()).unwrap();
    assert!(gambler.reflect_clone().unwrap().downcast::<Gambler>().unwrap().is_running());
}
