//! Messages, observers, change detection and errors.

use fsm_bevy::MachineSystems;

use super::*;

state_machine! {
    machine Combo() {
        State Left { transition Right after 200ms; }
        State Right {}
    }

    #[derive(Component)]
    machine Boxer() {
        events { Tire, Recover }
        stack;
        State Fight { machine Combo(); transition push Rest on Tire; }
        State Rest { transition pop on Recover; }
    }

    #[derive(Component)]
    machine Fickle(label: &Label) {
        State Calm { transition Yes; }
        State Yes { transition No on enter if label.0 == "torn"; }
        State No { transition Yes on enter; }
    }
}

#[test]
fn a_later_system_reads_entries_in_the_same_frame() {
    let mut app = door_app();
    let read = |mut entries: MessageReader<Entered<Door>>, labels: Query<&Label>, mut log: ResMut<Log>| {
        entries.read().for_each(|entry| log.add(format!("{} {}", labels.get(entry.entity).unwrap().0, entry.state)));
    };
    app.add_systems(Update, read.after(MachineSystems::of::<Door>()));
    let door = spawn(&mut app, (Door::new(), Label("a")));
    inbox::<Door>(&mut app).send(door, DoorEvent::Push);
    app.update();
    assert_eq!(take_log(&mut app), ["a Shut", "a Open", "a Ajar"]);
    let exits = take_messages::<Exited<Door>>(&mut app);
    assert_eq!(exits.iter().map(|exit| (exit.entity, exit.state)).collect::<Vec<_>>(), [(door, DoorState::Shut)]);
}

#[test]
fn an_entity_observer_hears_only_its_entity() {
    let mut app = door_app();
    let [a, _] = ["a", "b"].map(|label| spawn(&mut app, (Door::new(), Label(label))));
    app.world_mut().entity_mut(a).observe(|on: On<Entered<Door>>, mut log: ResMut<Log>| log.add(on.state));
    app.update();
    assert_eq!(take_log(&mut app), ["Shut"]);
}

#[test]
fn change_detection_ignores_clocks_and_consumed_events() {
    let mut app = door_app();
    log_change_detection::<Door>(&mut app);
    let door = spawn(&mut app, (Door::new(), Label("a")));
    frames(&mut app, 2);
    inbox::<Door>(&mut app).send(door, DoorEvent::Knock(1));
    app.update();
    assert_eq!(take_log(&mut app), ["1", "0", "a heard 1", "0"]);

    inbox::<Door>(&mut app).send(door, DoorEvent::Push);
    frames(&mut app, 4);
    assert_eq!(take_log(&mut app), ["1", "0", "a leaves Ajar", "1", "0"]);
}

#[test]
fn stacks_are_reported_and_sub_machines_mark_a_change() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Boxer, ()>::new(Update));
    log_changes::<Boxer>(&mut app);
    log_change_detection::<Boxer>(&mut app);
    let boxer = spawn(&mut app, Boxer::new());
    frames(&mut app, 3);
    assert_eq!(take_log(&mut app), ["+Fight", "1", "1", "0"]);
    assert_eq!(app.world().get::<Boxer>(boxer).unwrap().sub::<Combo>().unwrap().state(), ComboState::Right);

    inbox::<Boxer>(&mut app).send(boxer, BoxerEvent::Tire);
    inbox::<Boxer>(&mut app).send(boxer, BoxerEvent::Recover);
    app.update();
    assert_eq!(take_log(&mut app), ["pause Fight", "+Rest", "-Rest", "resume Fight", "1"]);
}

#[test]
fn an_error_names_its_entity_and_the_frame_goes_on() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Fickle, (&Label,)>::new(Update));
    app.add_observer(|on: On<Failed<Fickle>>, mut log: ResMut<Log>| log.add(on.event()));
    let [torn, sure] = ["torn", "sure"].map(|label| spawn(&mut app, (Fickle::new(), Label(label))));
    app.update();
    assert_eq!(state::<Fickle>(&app, sure), FickleState::Yes);
    assert!(matches!(take_failures::<Fickle>(&mut app)[..], [(entity, _)] if entity == torn));
    let log = take_log(&mut app).concat();
    assert!(log.starts_with(&format!("entity {torn}: `Fickle` is flip-flopping")), "{log}");
}
