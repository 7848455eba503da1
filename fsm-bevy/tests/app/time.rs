//! Schedules and clocks.

use bevy_time::{Fixed, Time, Virtual};
use fsm_bevy::MachineSystems;

use super::*;

state_machine! {
    #[derive(Component)]
    machine Clock(log: &mut Log) {
        State Running { OnUpdate { log.add(fsm.dt().as_millis()); } }
    }
}

#[test]
fn a_tick_lasts_as_long_as_the_virtual_frame() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Clock, (ResMut<Log>,)>::new(Update));
    spawn(&mut app, Clock::new());
    app.update();
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    app.update();
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.update();
    assert_eq!(take_log(&mut app), ["100", "50", "0"]);
}

#[test]
fn fixed_update_gives_fixed_ticks() {
    let mut app = app();
    app.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(40)));
    app.add_plugins(MachinePlugin::<Clock, (ResMut<Log>,)>::new(FixedUpdate));
    spawn(&mut app, Clock::new());
    frames(&mut app, 2);
    assert_eq!(take_log(&mut app), ["40"; 5]);
}

#[test]
fn events_wait_while_a_run_condition_holds_the_machine_back() {
    #[derive(Resource)]
    struct Playing;

    let mut app = door_app();
    app.configure_sets(Update, MachineSystems::of::<Door>().run_if(resource_exists::<Playing>));
    let door = spawn(&mut app, (Door::new(), Label("a")));
    inbox::<Door>(&mut app).send(door, DoorEvent::Push);
    frames(&mut app, 10);
    assert_eq!(state::<Door>(&app, door), DoorState::Shut);

    app.insert_resource(Playing);
    frames(&mut app, 2);
    assert_eq!(state::<Door>(&app, door), DoorState::Ajar);
    app.update();
    assert_eq!(state::<Door>(&app, door), DoorState::Wide);
}
