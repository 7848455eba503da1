//! `OnExit` runs however an entity loses its machine.

use bevy_ecs::entity_disabling::Disabled;
use fsm_bevy::Cause;

use super::*;

state_machine! {
    #[derive(Component)]
    machine Bomb(me: Entity, commands: &mut Commands<'_, '_>) {
        State Ticking { transition Boom; }
        State Boom {
            OnEnter { commands.entity(me).despawn(); }
            OnExit { commands.spawn(Label("crater")); }
        }
    }
}

fn open_door() -> (App, Entity) {
    let mut app = door_app();
    let door = spawn(&mut app, (Door::new(), Label("a")));
    inbox::<Door>(&mut app).send(door, DoorEvent::Push);
    app.update();
    log_changes::<Door>(&mut app);
    (app, door)
}

#[test]
fn losing_a_machine_exits_its_states() {
    let ways: [fn(EntityWorldMut); 6] = [
        |door| door.despawn(),
        |mut door| _ = door.remove::<Door>(),
        |mut door| _ = door.remove::<(Label, Door)>(),
        |mut door| _ = door.insert(Door::new()),
        |mut door| {
            door.insert(Disabled);
            door.despawn();
        },
        |door| {
            let child = door.id();
            let mut house = door.into_world_mut().spawn_empty();
            house.add_child(child);
            house.despawn();
        },
    ];
    for (index, lose) in ways.into_iter().enumerate() {
        let (mut app, door) = open_door();
        lose(app.world_mut().entity_mut(door));
        assert_eq!(take_log(&mut app), ["a leaves Ajar", "a leaves Open", "-Ajar", "-Open"], "way {index}");
    }
}

#[test]
fn a_machine_despawns_its_own_entity() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Bomb, (Entity, Commands)>::new(Update));
    log_changes::<Bomb>(&mut app);
    let bomb = spawn(&mut app, Bomb::new());
    app.update();
    assert!(app.world().get_entity(bomb).is_err());
    assert_eq!(take_log(&mut app), ["+Ticking", "-Ticking", "+Boom", "-Boom"]);
    assert_eq!(app.world_mut().query::<&Label>().single(app.world()).unwrap().0, "crater");
}

#[test]
fn a_missing_component_is_reported_and_the_machine_waits_for_it() {
    let mut app = door_app();
    let door = spawn(&mut app, Door::new());
    app.update();
    assert_eq!(take_failures::<Door>(&mut app), [(door, Cause::MissingComponent)]);

    app.world_mut().entity_mut(door).insert(Label("late"));
    app.update();
    assert!(app.world().get::<Door>(door).unwrap().is_running());
    assert_eq!(take_failures::<Door>(&mut app), []);
}

#[test]
fn an_exit_that_cannot_run_is_reported() {
    let (mut app, door) = open_door();
    app.world_mut().entity_mut(door).remove::<Label>();
    app.world_mut().despawn(door);
    assert_eq!(take_failures::<Door>(&mut app), [(door, Cause::MissingComponent)]);
}

#[test]
fn a_games_own_disabling_component_does_not_hide_an_exit() {
    #[derive(Component)]
    struct Pooled;

    let mut app = app();
    app.world_mut().register_disabling_component::<Pooled>();
    app.add_plugins(MachinePlugin::<Door, (&Label, ResMut<Log>)>::new(Update));
    let door = spawn(&mut app, (Door::new(), Label("a")));
    inbox::<Door>(&mut app).send(door, DoorEvent::Push);
    app.update();
    log_changes::<Door>(&mut app);
    app.world_mut().entity_mut(door).insert(Pooled);
    frames(&mut app, 5);
    app.world_mut().despawn(door);
    assert_eq!(take_log(&mut app), ["a leaves Ajar", "a leaves Open", "-Ajar", "-Open"]);
}
