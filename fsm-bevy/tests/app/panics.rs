//! One entity's panic is that entity's alone.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use bevy_ecs::error::ignore;
use fsm_bevy::Cause;
use fsm_bevy::context::Param;

use super::*;

#[derive(Component, Default)]
struct Counts {
    is_faulty: bool,
    ticks: u32,
    pokes: u32,
}

impl Counts {
    fn check(&self) {
        assert!(!self.is_faulty, "a fault in the game");
    }
}

state_machine! {
    #[derive(Component)]
    machine Worker(counts: &mut Counts) {
        events { Poke, Move }
        OnEvent(Poke) { counts.pokes += 1; counts.check(); }
        OnUpdate { counts.ticks += 1; counts.check(); }
        OnExit { counts.check(); }
        State Here { transition There on Move; }
        State There { transition Here; }
    }

    #[derive(Component)]
    machine Unsorted(counts: &mut Mut<'_, Counts>) {
        State Here { OnUpdate { counts.ticks += 1; counts.check(); } }
    }

    #[derive(Component)]
    machine Alone(counts: &mut Counts, _calls: &mut Local<'_, u32>) {
        State Here { OnUpdate { counts.ticks += 1; counts.check(); } }
    }
}

type Workers = MachinePlugin<Worker, (&'static mut Counts,)>;

fn lenient_app(plugin: impl Plugin) -> App {
    let mut app = app();
    app.set_error_handler(ignore).add_plugins(plugin);
    app
}

fn spawn_worker<M: MachineComponent>(app: &mut App, is_faulty: bool) -> Entity {
    spawn(app, (M::default(), Counts { is_faulty, ..Counts::default() }))
}

fn counts(app: &App, entity: Entity) -> &Counts {
    app.world().get(entity).unwrap()
}

#[test]
fn the_others_get_their_events() {
    let mut app = lenient_app(Workers::new(Update));
    let workers = [false, true, false].map(|is_faulty| spawn_worker::<Worker>(&mut app, is_faulty));
    workers.iter().for_each(|&worker| inbox::<Worker>(&mut app).send(worker, WorkerEvent::Poke));
    inbox::<Worker>(&mut app).broadcast(WorkerEvent::Poke);
    app.update();
    assert_eq!(workers.map(|worker| counts(&app, worker).pokes), [2; 3]);
    // Two events and a tick.
    assert_eq!(take_failures::<Worker>(&mut app), [(workers[1], Cause::Panicked); 3]);

    app.world_mut().get_mut::<Counts>(workers[1]).unwrap().is_faulty = false;
    inbox::<Worker>(&mut app).send(workers[1], WorkerEvent::Poke);
    app.update();
    assert_eq!(counts(&app, workers[1]).pokes, 3);
    assert_eq!(take_failures::<Worker>(&mut app), []);
}

/// Several blocks of entities, of which `prepare` may put some in another state.
fn assert_each_ticks_once<M: MachineComponent>(plugin: impl Plugin, prepare: fn(&mut Inbox<M>, Entity)) {
    const FAULTY: [usize; 4] = [70, 75, 130, 199];
    let mut app = lenient_app(plugin);
    let workers = Vec::from_iter((0..200).map(|index| spawn_worker::<M>(&mut app, FAULTY.contains(&index))));
    workers.iter().step_by(3).for_each(|&worker| prepare(&mut inbox(&mut app), worker));
    app.update();
    assert_eq!(Vec::from_iter(workers.iter().map(|&worker| counts(&app, worker).ticks)), [1; 200]);
    let mut failures = take_failures::<M>(&mut app);
    failures.sort_by_key(|failure| failure.0.index_u32());
    assert_eq!(failures, FAULTY.map(|index| (workers[index], Cause::Panicked)));
}

#[test]
fn the_others_get_exactly_one_tick() {
    for plugin in [Workers::new(Update), Workers::new(Update).parallel()] {
        assert_each_ticks_once::<Worker>(plugin, |inbox, worker| inbox.send(worker, WorkerEvent::Move));
    }
    let unsorted = || MachinePlugin::<Unsorted, (Mut<Counts>,)>::new(Update);
    for plugin in [unsorted(), unsorted().parallel()] {
        assert_each_ticks_once::<Unsorted>(plugin, Inbox::start);
    }
    assert_each_ticks_once::<Alone>(
        MachinePlugin::<Alone, (&mut Counts, Param<Local<u32>>)>::new(Update),
        Inbox::start,
    );
}

#[test]
fn a_despawn_goes_through_when_an_exit_panics() {
    let mut app = lenient_app(Workers::new(Update));
    let worker = spawn_worker::<Worker>(&mut app, false);
    app.update();
    app.world_mut().get_mut::<Counts>(worker).unwrap().is_faulty = true;
    app.world_mut().despawn(worker);
    assert!(app.world().get_entity(worker).is_err());
    assert_eq!(take_failures::<Worker>(&mut app), [(worker, Cause::Panicked)]);
}

#[test]
fn the_others_are_observed_when_an_observer_panics() {
    let mut app = lenient_app(Workers::new(Update));
    let workers = [(); 3].map(|()| spawn_worker::<Worker>(&mut app, false));
    app.add_observer(move |on: On<Entered<Worker>>, mut log: ResMut<Log>| {
        assert_ne!(on.entity, workers[0]);
        log.add(on.entity);
    });
    app.update();
    assert_eq!(take_log(&mut app), [workers[1].to_string(), workers[2].to_string()]);
}

#[test]
fn bevys_error_handler_hears_of_the_panic() {
    static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut app = app();
    app.set_error_handler(|error, _| ERRORS.lock().unwrap().push(error.to_string()));
    let worker = spawn_worker::<Worker>(app.add_plugins(Workers::new(Update)), true);
    app.update();
    let errors = ERRORS.lock().unwrap();
    assert_eq!(errors.len(), 1);
    assert!(
        errors[0].starts_with(&format!("`Worker` panicked for entity {worker}: a fault in the game")),
        "{errors:?}"
    );
}

#[test]
fn bevys_default_error_handler_goes_on_with_the_panic() {
    let mut app = app();
    spawn_worker::<Worker>(app.add_plugins(Workers::new(Update)), true);
    let payload = catch_unwind(AssertUnwindSafe(|| app.update())).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"a fault in the game"));
}

#[test]
fn a_machine_counts_as_changed_after_a_panic() {
    fn assert_changed<M: MachineComponent>(plugin: impl Plugin) {
        let mut app = lenient_app(plugin);
        log_change_detection::<M>(&mut app);
        let _ = [false, true].map(|is_faulty| spawn_worker::<M>(&mut app, is_faulty));
        frames(&mut app, 2);
        assert_eq!(take_log(&mut app), ["2", "1"]);
    }

    assert_changed::<Worker>(Workers::new(Update));
    assert_changed::<Unsorted>(MachinePlugin::<Unsorted, (Mut<Counts>,)>::new(Update));
}
