//! Schedules and clocks.

use bevy_time::{Fixed, Time, Virtual};
use fsm_bevy::{Cause, MachineSystems};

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
    assert_eq!(take_log(&mut app), ["100", "50"]);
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

state_machine! {
    #[derive(Component)]
    machine Dice() {
        events { Cheat }
        State Rolling { transition Won on Cheat; transition Lost chance 50%; }
        State Won {}
        State Lost {}
    }
}

#[test]
fn a_paused_game_rolls_no_dice_but_takes_events() {
    let stops: [fn(&mut Time<Virtual>); 2] = [Time::pause, |time| time.set_relative_speed(0.0)];
    for stop in stops {
        let mut app = app();
        app.add_plugins(MachinePlugin::<Dice, ()>::new(Update));
        let [dice, loaded] = [1, 2].map(|seed| spawn(&mut app, Dice::seeded(seed)));
        stop(&mut app.world_mut().resource_mut());
        frames(&mut app, 50);
        inbox::<Dice>(&mut app).send(loaded, DiceEvent::Cheat);
        app.update();
        assert_eq!([dice, loaded].map(|entity| state::<Dice>(&app, entity)), [DiceState::Rolling, DiceState::Won]);

        app.insert_resource(Time::<Virtual>::default());
        frames(&mut app, 50);
        assert_eq!(state::<Dice>(&app, dice), DiceState::Lost);
    }
}

#[test]
fn real_time_goes_on_while_the_game_is_slowed_or_paused() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Clock, (ResMut<Log>,)>::new(Update).real_time());
    spawn(&mut app, Clock::new());
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    app.update();
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.update();
    assert_eq!(take_log(&mut app), ["100", "100"]);
}

#[test]
fn real_time_does_not_count_a_frame_once_for_each_fixed_step() {
    let mut app = app();
    app.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(50)));
    app.add_plugins(MachinePlugin::<Clock, (ResMut<Log>,)>::new(FixedUpdate).real_time());
    spawn(&mut app, Clock::new());
    app.update();
    assert_eq!(take_log(&mut app), ["50", "50"]);
}

#[test]
fn a_paused_game_can_be_stepped_by_hand() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Clock, (ResMut<Log>,)>::new(FixedUpdate));
    spawn(&mut app, Clock::new());
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.update();
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_millis(20));
    app.world_mut().run_schedule(FixedUpdate);
    assert_eq!(take_log(&mut app), ["20"]);
}

#[test]
fn an_app_with_no_time_is_reported_once_and_still_takes_events() {
    let mut app = App::new();
    app.add_plugins(MachinePlugin::<Dice, ()>::new(Update));
    let dice = spawn(&mut app, Dice::new());
    inbox::<Dice>(&mut app).send(dice, DiceEvent::Cheat);
    frames(&mut app, 2);
    assert_eq!(take_failures::<Dice>(&mut app), [(dice, Cause::MissingTime)]);
    assert_eq!(state::<Dice>(&app, dice), DiceState::Won);
}
