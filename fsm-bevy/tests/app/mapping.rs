//! The entities that a machine holds follow it through clones and scenes.

use std::collections::{BTreeMap, HashMap, HashSet};

use bevy_ecs::entity::{EntityCloner, EntityHashMap, EntityHashSet, MapEntities, SceneEntityMapper};
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};

use super::*;

/// The entities that handlers have come across, in order.
#[derive(Resource, Default)]
struct Seen(Vec<Entity>);

#[derive(Clone, MapEntities)]
struct Route {
    #[entities]
    stops: Vec<Entity>,
}

/// Has no trait but `Clone`.
#[derive(Clone)]
struct Mood;

#[derive(Clone, MapEntities)]
enum Shared {
    Meet(#[entities] Entity),
    Go,
}

state_machine! {
    #[derive(Component, Clone, Reflect, Serialize, Deserialize)]
    #[reflect(opaque)]
    #[reflect(Component, Clone, Serialize, Deserialize)]
    machine Hunter(seen: &mut Seen) {
        events { Meet(Entity), Later { friend: Entity }, Go }
        State Idle { transition Chase(*target) on Meet(target); }
        State Chase(target: Entity) { defer Later; transition Rest on Go; OnExit { seen.0.push(*target); } }
        State Rest { OnEvent(Later { friend }) { seen.0.push(*friend); } }
    }

    #[derive(Component)]
    machine Hoarder(seen: &mut Seen) {
        events { Meet(Entity), Go }
        State Idle { transition Keep(*other) on Meet(other); }
        State Keep(other: Entity) {
            let _mood: Mood = Mood;
            let option: Option<Entity> = Some(*other);
            let list: Vec<Entity> = vec![*other];
            let route: Route = Route { stops: vec![*other] };
            let pairs: Vec<(Mood, Option<(f32, Entity)>)> = vec![(Mood, Some((1.0, *other)))];
            let array: [(Entity, u8); 1] = [(*other, 0)];
            let boxed: Box<[Box<Entity>]> = Box::new([Box::new(*other)]);
            let set: HashSet<Entity> = HashSet::from([*other]);
            let threats: HashMap<Entity, f32> = HashMap::from([(*other, 1.0)]);
            let roles: BTreeMap<&'static str, Entity> = BTreeMap::from([("boss", *other)]);
            let partners: EntityHashMap<Entity> = EntityHashMap::from_iter([(*other, *other)]);
            let crowd: EntityHashSet = EntityHashSet::from_iter([*other]);
            OnEvent(Go) {
                seen.0.extend([*other, option.unwrap(), list[0], route.stops[0], pairs[0].1.unwrap().1, array[0].0]);
                seen.0.extend([*boxed[0], roles["boss"], partners[&*other]]);
                seen.0.extend([set.get(other), threats.keys().next(), crowd.get(other)].into_iter().flatten());
            }
        }
    }

    #[derive(Component)]
    machine Stacked(seen: &mut Seen) {
        events Shared;
        stack;
        State Idle { transition Follow(*other) on Meet(other); }
        State Follow(other: Entity) { transition push Stunned on enter; OnResume { seen.0.push(*other); } }
        State Stunned { transition pop on Go; }
    }

    #[derive(Component)]
    machine Slow(seen: &mut Seen) {
        events Shared;
        State Idle { latency 300ms; transition Follow(*other) on Meet(other) do { seen.0.push(*other); }; }
        State Follow(other: Entity) { OnEnter { seen.0.push(*other); } }
    }

    machine Inner(seen: &mut Seen) {
        events Shared;
        State Idle { transition Follow(*other) on Meet(other); }
        State Follow(other: Entity) { OnEvent(Go) { seen.0.push(*other); } }
    }

    machine Middle(seen: &mut Seen) {
        events Shared;
        State Host { machine Inner(seen); }
    }

    #[cfg_attr(test, derive(Component))]
    machine Outer(seen: &mut Seen) {
        events Shared;
        State Host { machine Middle(seen); }
    }

    #[derive(Component)]
    machine Patient(seen: &mut Seen) {
        events Shared;
        State Busy { defer Meet; transition Free on Go; }
        State Free { OnEvent(Meet(other)) { seen.0.push(*other); } }
    }

    // Bevy's derive has an `M` of its own.
    #[derive(Component)]
    machine Generic<M: Copy + Into<Entity>>(seen: &mut Seen) {
        events { Meet(M), Go }
        State Idle { transition Follow(vec![*other]) on Meet(other); }
        State Follow(others: Vec<M>) { OnEvent(Go) { seen.0.push(others[0].into()); } }
    }
}

type Seeing<M> = MachinePlugin<M, (ResMut<'static, Seen>,)>;

fn seeing_app(plugin: impl Plugin) -> App {
    let mut app = app();
    app.init_resource::<Seen>().add_plugins(plugin);
    app
}

fn take_seen(app: &mut App) -> Vec<Entity> {
    std::mem::take(&mut app.world_mut().resource_mut::<Seen>().0)
}

/// A machine meets an entity, and is cloned with that mapped to another. The clone must see the other `count` times.
fn assert_mapped<M: MachineComponent>(plugin: Seeing<M>, meet: fn(Entity) -> M::Event, go: M::Event, count: usize)
where
    Seeing<M>: Plugin,
{
    let mut app = seeing_app(plugin);
    let [old, new, original, clone] = [(); 4].map(|()| spawn(&mut app, ()));
    app.world_mut().entity_mut(original).insert(M::default());
    inbox::<M>(&mut app).send(original, meet(old));
    app.update();

    let mut map = EntityHashMap::from_iter([(old, new), (original, clone)]);
    EntityCloner::default().clone_entity_mapped(app.world_mut(), original, &mut map);
    app.world_mut().despawn(original);
    take_seen(&mut app);
    inbox::<M>(&mut app).send(clone, go);
    frames(&mut app, 4);
    assert_eq!(take_seen(&mut app), vec![new; count]);
}

#[test]
fn a_parameter_is_mapped() {
    assert_mapped(Seeing::<Hunter>::new(Update), HunterEvent::Meet, HunterEvent::Go, 1);
}

#[test]
fn locals_are_mapped_inside_tuples_collections_and_the_users_types() {
    assert_mapped(Seeing::<Hoarder>::new(Update), HoarderEvent::Meet, HoarderEvent::Go, 12);
}

#[test]
fn a_suspended_state_is_mapped() {
    assert_mapped(Seeing::<Stacked>::new(Update), Shared::Meet, Shared::Go, 1);
}

#[test]
fn the_arguments_and_the_event_of_a_waiting_request_are_mapped() {
    assert_mapped(Seeing::<Slow>::new(Update), Shared::Meet, Shared::Go, 2);
}

#[test]
fn sub_machines_are_mapped_though_they_are_not_components() {
    assert_mapped(Seeing::<Outer>::new(Update), Shared::Meet, Shared::Go, 1);
}

#[test]
fn a_deferred_event_is_mapped() {
    assert_mapped(Seeing::<Patient>::new(Update), Shared::Meet, Shared::Go, 1);
}

#[test]
fn a_type_parameter_that_is_an_entity_is_mapped() {
    assert_mapped(Seeing::<Generic<Entity>>::new(Update), GenericEvent::Meet, GenericEvent::Go, 1);
}

#[test]
fn a_machine_that_is_loaded_as_a_scene_loads_it_has_the_new_worlds_entities() {
    let mut first = seeing_app(Seeing::<Hunter>::new(Update));
    let [prey, friend] = [(); 2].map(|()| spawn(&mut first, ()));
    let hunter = spawn(&mut first, Hunter::new());
    inbox::<Hunter>(&mut first).send(hunter, HunterEvent::Meet(prey));
    inbox::<Hunter>(&mut first).send(hunter, HunterEvent::Later { friend });
    first.update();
    let (loaded, types) = saves::through_json(first.world().get::<Hunter>(hunter).unwrap());

    let mut second = seeing_app(Seeing::<Hunter>::new(Update));
    let [_, _, _, new_hunter, new_friend, new_prey] = [(); 6].map(|()| spawn(&mut second, ()));
    let mut map = EntityHashMap::from_iter([(prey, new_prey), (friend, new_friend), (hunter, new_hunter)]);
    let component = types.get_type_data::<ReflectComponent>(std::any::TypeId::of::<Hunter>()).unwrap();
    SceneEntityMapper::world_scope(&mut map, second.world_mut(), |world, mapper| {
        let mut entity = world.entity_mut(new_hunter);
        component.apply_or_insert_mapped(&mut entity, &*loaded, &types, mapper, RelationshipHookMode::Skip);
    });
    inbox::<Hunter>(&mut second).send(new_hunter, HunterEvent::Go);
    second.update();
    assert_eq!(take_seen(&mut second), [new_prey, new_friend]);
}

#[test]
fn the_inbox_maps_its_calls_even_those_that_have_begun_to_wait() {
    let mut app = seeing_app(Seeing::<Patient>::new(Update));
    let [old, new] = [(); 2].map(|()| spawn(&mut app, ()));
    let unspawned = app.world().entity_allocator().alloc();
    inbox::<Patient>(&mut app).send(unspawned, Shared::Meet(old));
    app.update();

    let patient = spawn(&mut app, Patient::new());
    let mut inbox = inbox::<Patient>(&mut app);
    inbox.broadcast(Shared::Meet(old));
    inbox.set_state(unspawned, PatientState::Free);
    Component::map_entities(&mut *inbox, &mut EntityHashMap::from_iter([(old, new), (unspawned, patient)]));
    app.update();
    assert_eq!(take_seen(&mut app), [new, new]);
}

#[test]
fn a_function_of_the_users_own_takes_the_place_of_the_mapping() {
    fn start_afresh<E>(machine: &mut Forgetful, _: &mut E) {
        *machine = Forgetful::new();
    }

    state_machine! {
        #[derive(Component)]
        #[component(map_entities = start_afresh)]
        machine Forgetful() { State Idle {} }
    }

    let mut machine = Forgetful::new();
    machine.start().unwrap();
    Component::map_entities(&mut machine, &mut ());
    assert!(!machine.is_running());
}
