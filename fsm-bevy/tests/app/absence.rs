//! A context whose components, resources or other system parameters come and go.

use bevy_ecs::entity_disabling::Disabled;
use fsm_bevy::context::{Data, Param};
use fsm_bevy::{Cause, MachineSystems};

use super::*;

#[derive(Resource)]
struct Level;

#[derive(Component)]
struct Player;

state_machine! {
    #[derive(Component)]
    machine Native(_level: &impl Sized, log: &mut Log) {
        events { Call(u32) }
        State Home { OnEvent(Call(number)) { log.add(number); } OnExit { log.add("exit"); } }
    }

    #[derive(Component)]
    machine Mapper(_level: &Level) {
        State Survey {}
    }

    #[derive(Component)]
    machine Stalker(_player: &mut Single<'_, '_, &Player>, log: &mut Log) {
        events { Call }
        State Follow { OnEvent(Call) { log.add("call"); } OnExit { log.add("exit"); } }
    }
}

fn native_app() -> App {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Native, (Res<Level>, ResMut<Log>)>::new(Update));
    app
}

#[test]
fn a_missing_resource_is_reported_once_for_each_entity_each_time_it_goes() {
    type Plugin = MachinePlugin<Mapper, (Res<'static, Level>,)>;
    for plugin in [Plugin::new(Update), Plugin::new(Update).parallel()] {
        let mut app = app();
        app.add_plugins(plugin).update();
        assert_eq!(take_failures::<Mapper>(&mut app), []);

        let [first, second] = [(); 2].map(|()| {
            let entity = spawn(&mut app, Mapper::new());
            frames(&mut app, 2);
            assert_eq!(take_failures::<Mapper>(&mut app), [(entity, Cause::MissingParam)]);
            entity
        });

        app.insert_resource(Level).update();
        assert_eq!(take_messages::<Entered<Mapper>>(&mut app).len(), 2);
        app.world_mut().remove_resource::<Level>();
        app.update();
        assert_eq!(take_failures::<Mapper>(&mut app), [(first, Cause::MissingParam), (second, Cause::MissingParam)]);
    }
}

#[test]
fn letters_wait_in_order_for_a_missing_resource() {
    let mut app = native_app();
    let native = spawn(&mut app, Native::new());
    inbox::<Native>(&mut app).send(native, NativeEvent::Call(1));
    frames(&mut app, 3);
    inbox::<Native>(&mut app).broadcast_with(|| NativeEvent::Call(2));
    app.insert_resource(Level).update();
    assert_eq!(take_log(&mut app), ["1", "2"]);
}

#[test]
fn despawning_without_a_resource_reports_only_the_machines_that_ran() {
    let mut app = native_app();
    app.configure_sets(Update, MachineSystems::of::<Native>().run_if(resource_exists::<Level>));
    let started = spawn(&mut app, Native::new());
    app.insert_resource(Level).update();
    app.world_mut().remove_resource::<Level>();
    let unstarted = spawn(&mut app, Native::new());
    app.update();
    app.world_mut().despawn(started);
    app.world_mut().despawn(unstarted);
    assert_eq!(take_failures::<Native>(&mut app), [(started, Cause::MissingParam)]);
    assert!(take_log(&mut app).is_empty());
}

#[test]
fn a_single_that_does_not_match_pauses_quietly_but_a_lost_exit_is_reported() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Stalker, (Param<Single<&Player>>, ResMut<Log>)>::new(Update));
    let stalker = spawn(&mut app, Stalker::new());
    inbox::<Stalker>(&mut app).send(stalker, StalkerEvent::Call);
    app.update();
    assert_eq!(take_failures::<Stalker>(&mut app), []);

    let player = spawn(&mut app, Player);
    app.update();
    app.world_mut().despawn(player);
    app.world_mut().despawn(stalker);
    assert_eq!(take_log(&mut app), ["call"]);
    assert_eq!(take_failures::<Stalker>(&mut app), [(stalker, Cause::MissingParam)]);
}

/// Every failure of a door over some frames, as the log has it.
fn door_failures(app: &mut App, count: usize) -> Vec<String> {
    let mut failures = Vec::new();
    for _ in 0..count {
        app.update();
        failures.extend(take_messages::<Failed<Door>>(app).iter().map(Failed::to_string));
    }
    failures
}

#[test]
fn a_component_that_is_removed_is_named_once_each_time_it_goes() {
    let mut app = door_app();
    let [door, _] = ["a", "b"].map(|label| spawn(&mut app, (Door::new(), Label(label))));
    for _ in 0..2 {
        assert!(door_failures(&mut app, 2).is_empty());
        app.world_mut().entity_mut(door).remove::<Label>();
        let expected = format!("entity {door}: `Door` cannot run, since the entity lacks `app::Label`");
        assert_eq!(door_failures(&mut app, 3), [expected]);
        app.world_mut().entity_mut(door).insert(Player);
        assert!(door_failures(&mut app, 2).is_empty());
        app.world_mut().entity_mut(door).insert(Label("back")).remove::<Player>();
    }
}

#[test]
fn the_component_is_named_whatever_its_entry() {
    state_machine! {
        #[derive(Component)]
        machine Picky(_door: Option<&Door>, _label: &mut Mut<'_, Label>, _player: &mut &Player) { State Idle {} }
    }

    let mut app = app();
    app.add_plugins(MachinePlugin::<Picky, (Option<&Door>, Mut<Label>, Data<&Player>)>::new(Update));
    let picky = spawn(&mut app, Picky::new());
    let missing = |app: &mut App| {
        app.update();
        Vec::from_iter(take_messages::<Failed<Picky>>(app).iter().map(|failed| failed.component))
    };
    assert_eq!(missing(&mut app), [Some("app::Label")]);
    app.world_mut().entity_mut(picky).insert(Label("a"));
    assert_eq!(missing(&mut app), [Some("&app::absence::Player")]);
}

#[test]
fn a_component_that_is_put_back_before_the_tick_or_a_disabled_entity_is_no_failure() {
    let mut app = door_app();
    let [swapped, pooled] = ["a", "b"].map(|label| spawn(&mut app, (Door::new(), Label(label))));
    app.update();
    app.world_mut().entity_mut(swapped).remove::<Label>().insert(Label("new"));
    app.world_mut().entity_mut(pooled).insert(Disabled).remove::<Label>();
    assert!(door_failures(&mut app, 2).is_empty());
    app.world_mut().entity_mut(pooled).remove::<Disabled>();
    assert_eq!(door_failures(&mut app, 2).len(), 1);
}

#[test]
fn events_wait_in_order_for_a_missing_component() {
    let mut app = door_app();
    let door = spawn(&mut app, Door::new());
    inbox::<Door>(&mut app).send(door, DoorEvent::Knock(1));
    inbox::<Door>(&mut app).broadcast(DoorEvent::Knock(2));
    assert_eq!(door_failures(&mut app, 3).len(), 1);
    inbox::<Door>(&mut app).send(door, DoorEvent::Knock(3));
    app.world_mut().entity_mut(door).insert(Label("late"));
    app.update();
    assert_eq!(take_log(&mut app), ["late heard 1", "late heard 2", "late heard 3"]);
}

#[test]
fn an_event_fails_after_64_ticks_without_the_component() {
    let mut app = door_app();
    spawn(&mut app, Door::new());
    inbox::<Door>(&mut app).broadcast(DoorEvent::Knock(1));
    let stalled = door_failures(&mut app, 64);
    assert_eq!(stalled.len(), 1);
    assert_eq!(door_failures(&mut app, 1), stalled);
    assert!(door_failures(&mut app, 2).is_empty());
}
