//! Adding the plugin to an app.

use fsm_bevy::Cause;
use fsm_bevy::context::Param;

use super::*;

#[derive(Resource)]
struct Settings(u32);

struct Tuning(u32);

impl FromWorld for Tuning {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<Settings>().0)
    }
}

state_machine! {
    #[derive(Component)]
    machine Tuned(tuning: &mut Local<'_, Tuning>, log: &mut Log) {
        State Run { OnEnter { log.add(format!("enter {}", tuning.0)); } OnExit { log.add(format!("exit {}", tuning.0)); } }
    }
}

fn tuned_app() -> App {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Tuned, (Param<Local<Tuning>>, ResMut<Log>)>::new(Update));
    app
}

#[test]
fn the_app_knows_that_the_plugin_is_added() {
    assert!(!app().is_plugin_added::<MachinePlugin<Door, (&Label, ResMut<Log>)>>());
    assert!(door_app().is_plugin_added::<MachinePlugin<Door, (&Label, ResMut<Log>)>>());
}

#[test]
#[should_panic(expected = "`Tuned` has a `MachinePlugin` already")]
fn a_second_plugin_with_another_context_is_refused() {
    state_machine! { #[derive(Component)] machine Tuned(_any: &impl Sized) { State Run {} } }

    let mut app = app();
    app.add_plugins(MachinePlugin::<Tuned, (&Label,)>::new(Update));
    app.add_plugins(MachinePlugin::<Tuned, (Res<Log>,)>::new(Update));
}

#[test]
fn a_local_is_built_from_a_resource_that_comes_after_the_plugin() {
    let mut app = tuned_app();
    let tuned = spawn(&mut app, Tuned::new());
    app.insert_resource(Settings(7)).update();
    app.world_mut().despawn(tuned);
    assert_eq!(take_log(&mut app), ["enter 7", "exit 7"]);
    assert_eq!(take_failures::<Tuned>(&mut app), []);
}

#[test]
fn an_exit_before_a_param_has_been_built_is_reported() {
    let mut first = tuned_app();
    let original = spawn(&mut first, Tuned::new());
    first.insert_resource(Settings(7)).update();

    let mut second = tuned_app();
    let copy = spawn(&mut second, first.world().get::<Tuned>(original).unwrap().clone());
    second.world_mut().despawn(copy);
    assert_eq!(take_failures::<Tuned>(&mut second), [(copy, Cause::MissingParam)]);
}
