//! A context whose resources or other system parameters come and go.

use fsm_bevy::context::Param;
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
