//! Messages, observers, change detection and errors.

use fsm_bevy::MachineSystems;
use fsm_runtime::observe::{Fact, Recorder};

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

enum Signal {
    Flick,
}

state_machine! {
    machine Bulb() {
        events Signal;
        State Dark { transition Lit on Flick; }
        State Lit { transition Spent after 200ms; }
        State Spent {}
    }

    machine Lamp() {
        events Signal;
        State Wired { machine Bulb(); }
    }

    #[derive(Component)]
    machine Room(_label: &mut impl Sized) {
        events Signal;
        State Furnished { machine Lamp(); }
    }
}

/// Changes `Bulb`, two machines down, by an event and then by a tick.
fn assert_changed_with_no_report(plugin: impl Plugin) {
    let mut app = app();
    app.add_plugins(plugin);
    log_changes::<Room>(&mut app);
    log_change_detection::<Room>(&mut app);
    let room = spawn(&mut app, (Room::new(), Label("a")));
    frames(&mut app, 2);
    assert_eq!(take_log(&mut app), ["+Furnished", "1", "0"]);
    assert_eq!(take_messages::<Entered<Room>>(&mut app).len(), 1);

    inbox::<Room>(&mut app).send(room, Signal::Flick);
    for (changed, state) in [("1", BulbState::Lit), ("1", BulbState::Spent), ("0", BulbState::Spent)] {
        app.update();
        let bulb = app.world().get::<Room>(room).and_then(Room::sub::<Lamp>).and_then(Lamp::sub::<Bulb>);
        assert_eq!(bulb.map(Bulb::state), Some(state));
        assert_eq!(take_log(&mut app), [changed]);
        assert!(take_messages::<Entered<Room>>(&mut app).is_empty());
        assert!(take_messages::<Exited<Room>>(&mut app).is_empty());
    }
}

#[test]
fn a_change_inside_a_sub_machine_is_detected_however_it_is_ticked() {
    type ByColumns = MachinePlugin<Room, (&'static mut Label,)>;
    type ByQuery = MachinePlugin<Room, (Mut<'static, Label>,)>;
    assert_changed_with_no_report(ByColumns::new(Update));
    assert_changed_with_no_report(ByColumns::new(Update).parallel());
    assert_changed_with_no_report(ByQuery::new(Update));
    assert_changed_with_no_report(ByQuery::new(Update).parallel());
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

state_machine! {
    #[derive(Component)]
    machine Restless() {
        State Nested {
            State Outer { State Inner { transition Twin chance 50%; } State Twin {} }
            transition Both chance 30%;
        }
        State Both {
            parallel;
            State Legs { State Walk { transition Run chance 50%; } State Run {} }
            State Arms { State Hang {} }
            transition Shared chance 30%;
        }
        State Shared {
            concurrent;
            State Giver { credits 2; transition Taker chance 50%; }
            State Taker { transition Giver chance 50%; }
            transition Vague chance 20%;
        }
        State Vague {
            fuzzy;
            State This { transition That by 0.5; }
            State That {}
            transition Piled chance 20%;
        }
        State Piled {
            stack;
            State Under { State Deep {} transition push Over chance 50%; }
            State Over { transition pop chance 50%; }
            transition Nested chance 20%;
        }
    }
}

#[test]
fn the_reports_are_what_an_observer_of_the_machine_sees() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Restless, ()>::new(Update));
    log_changes::<Restless>(&mut app);
    spawn(&mut app, Restless::seeded(5));
    frames(&mut app, 300);

    let (mut twin, mut recorder) = (Restless::seeded(5), Recorder::new());
    (0..300).for_each(|_| twin.observed(&mut recorder).process(FRAME).unwrap());
    // The first record is the root's entry.
    let seen = recorder.records()[1..].iter().filter_map(|record| match &record.fact {
        Fact::Enter(state) => Some(format!("+{state}")),
        Fact::Exit(state) => Some(format!("-{state}")),
        Fact::Pause(state) => Some(format!("pause {state}")),
        Fact::Resume(state) => Some(format!("resume {state}")),
        _ => None,
    });
    let log = take_log(&mut app);
    assert_eq!(log, seen.collect::<Vec<_>>());
    assert!(RestlessState::ALL.iter().all(|state| log.contains(&format!("-{state}"))));
}
