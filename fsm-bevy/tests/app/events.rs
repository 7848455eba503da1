//! Events and other calls from outside.

use fsm_bevy::{Cause, MachineCommands, MachineSystems};

use super::*;

struct Baton(u32);

#[derive(Component)]
struct Next(Entity);

state_machine! {
    #[derive(Component)]
    machine Runner(next: Option<&Next>, log: &mut Log, inbox: &mut Inbox<Runner>) {
        events { Take(Baton) }
        State Ready {
            OnEvent(Take(baton)) {
                log.add(baton.0);
                if let Some(next) = next { inbox.send(next.0, RunnerEvent::Take(Baton(baton.0 + 1))); }
            }
        }
    }
}

#[test]
fn events_reach_one_entity_or_all_in_the_order_sent() {
    let mut app = door_app();
    let [a, b] = ["a", "b"].map(|label| spawn(&mut app, (Door::new(), Label(label))));
    let mut inbox = inbox::<Door>(&mut app);
    inbox.send(b, DoorEvent::Knock(1));
    inbox.broadcast(DoorEvent::Knock(2));
    inbox.send(a, DoorEvent::Knock(3));
    frames(&mut app, 2);
    assert_eq!(take_log(&mut app), ["b heard 1", "a heard 2", "b heard 2", "a heard 3"]);
}

#[test]
fn commands_reach_an_entity_in_the_frame_that_spawns_it() {
    let mut app = door_app();
    let build = |mut commands: Commands| {
        let door = commands.spawn((Door::new(), Label("new"))).id();
        commands.send_to::<Door>(door, DoorEvent::Knock(1));
        commands.broadcast::<Door>(DoorEvent::Knock(2));
    };
    app.add_systems(Update, build.before(MachineSystems::of::<Door>())).update();
    assert_eq!(take_log(&mut app), ["new heard 1", "new heard 2"]);
}

#[test]
fn a_machine_sends_its_own_kind_events_that_are_not_clone() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Runner, (Option<&Next>, ResMut<Log>, ResMut<Inbox<Runner>>)>::new(Update));
    let last = spawn(&mut app, Runner::new());
    spawn(&mut app, (Runner::new(), Next(last)));
    inbox::<Runner>(&mut app).broadcast_with(|| RunnerEvent::Take(Baton(1)));
    app.update();
    assert_eq!(take_log(&mut app), ["1", "1"]);
    app.update();
    assert_eq!(take_log(&mut app), ["2"]);
}

#[test]
fn a_machine_is_forced_stopped_started_and_reset() {
    let mut app = door_app();
    log_changes::<Door>(&mut app);
    let door = spawn(&mut app, (Door::new(), Label("a")));
    let mut order = |order: fn(&mut Inbox<Door>, Entity)| {
        order(&mut inbox(&mut app), door);
        app.update();
        take_log(&mut app)
    };
    assert_eq!(order(|inbox, door| inbox.set_state(door, DoorState::Wide)), ["+Shut", "-Shut", "+Open", "+Wide"]);
    assert_eq!(order(Inbox::stop), ["a leaves Open", "-Wide", "-Open"]);
    assert_eq!(order(Inbox::start), ["+Shut"]);
    assert_eq!(order(Inbox::reset), ["-Shut", "+Shut"]);
}

#[test]
fn an_event_for_an_entity_that_is_gone_is_reported() {
    let mut app = door_app();
    let [gone, there] = ["a", "b"].map(|label| spawn(&mut app, (Door::new(), Label(label))));
    inbox::<Door>(&mut app).send(gone, DoorEvent::Knock(1));
    inbox::<Door>(&mut app).send(there, DoorEvent::Knock(2));
    app.world_mut().despawn(gone);
    app.update();
    assert_eq!(take_failures::<Door>(&mut app), [(gone, Cause::NoMachine)]);
    assert_eq!(take_log(&mut app), ["b heard 2"]);
}

#[test]
fn the_inbox_reaches_what_the_senders_commands_have_yet_to_make() {
    let ways: [fn(&mut Commands, Entity) -> Entity; 2] = [
        |commands, _| commands.spawn((Door::new(), Label("new"))).id(),
        |commands, bare| commands.entity(bare).insert((Door::new(), Label("new"))).id(),
    ];
    for (make, is_added_first) in ways.into_iter().flat_map(|way| [(way, true), (way, false)]) {
        let mut app = app();
        let bare = spawn(&mut app, ());
        let build = move |mut commands: Commands, mut inbox: ResMut<Inbox<Door>>| {
            let door = make(&mut commands, bare);
            inbox.send(door, DoorEvent::Knock(1));
            inbox.broadcast(DoorEvent::Knock(2));
            inbox.send(door, DoorEvent::Knock(3));
        };
        // Any ordering would bring a sync point of its own.
        let builder = move |app: &mut App| _ = app.add_systems(Update, build.run_if(run_once));
        let doors = MachinePlugin::<Door, (&Label, ResMut<Log>)>::new(Update);
        if is_added_first {
            app.add_plugins((builder, doors));
        } else {
            app.add_plugins((doors, builder));
        }
        frames(&mut app, 2);
        assert_eq!(take_log(&mut app), ["new heard 1", "new heard 2", "new heard 3"]);
    }
}

#[test]
fn events_wait_for_an_entity_that_is_spawned_frames_later() {
    let mut app = door_app();
    let door = app.world().entity_allocator().alloc();
    inbox::<Door>(&mut app).send(door, DoorEvent::Knock(1));
    inbox::<Door>(&mut app).send(Entity::PLACEHOLDER, DoorEvent::Knock(0));
    frames(&mut app, 2);
    assert_eq!(take_failures::<Door>(&mut app), [(Entity::PLACEHOLDER, Cause::NoMachine)]);

    inbox::<Door>(&mut app).send(door, DoorEvent::Knock(2));
    app.world_mut().spawn_at(door, (Door::new(), Label("late"))).unwrap();
    app.update();
    assert_eq!(take_log(&mut app), ["late heard 1", "late heard 2"]);
}

#[test]
fn an_event_for_an_entity_that_never_comes_fails_after_64_ticks() {
    let (mut app, stranger) = (door_app(), Entity::from_raw_u32(5000).unwrap());
    inbox::<Door>(&mut app).send(stranger, DoorEvent::Knock(1));
    frames(&mut app, 64);
    assert_eq!(take_failures::<Door>(&mut app), []);
    app.update();
    assert_eq!(take_failures::<Door>(&mut app), [(stranger, Cause::NoMachine)]);
}
