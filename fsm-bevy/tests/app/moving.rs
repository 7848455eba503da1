//! A machine that leaves one entity for another.

use super::*;

/// Without `Clone`, Bevy moves a component instead of copying it.
struct Key;

state_machine! {
    #[derive(Component)]
    machine Copied(log: &mut Log) {
        events { Go }
        State First { transition Second on Go; }
        State Second { OnExit { log.add("exit"); } }
    }

    #[derive(Component)]
    machine Unique(log: &mut Log) {
        events { Go }
        State First { transition Second on Go; }
        State Second { let _key: Key = Key; OnExit { log.add("exit"); } }
    }
}

type Way = fn(&mut World, Entity, Entity);

fn ways<M: MachineComponent>() -> [Way; 3] {
    [
        |world, from, to| {
            let machine = world.entity_mut(from).take::<M>().unwrap();
            world.entity_mut(to).insert(machine);
        },
        |world, from, to| _ = world.entity_mut(from).move_components::<M>(to),
        |world, from, to| _ = world.entity_mut(from).clone_with_opt_out(to, |cloner| _ = cloner.move_components(true)),
    ]
}

fn assert_starts_again<M: MachineComponent>(
    plugin: fn() -> MachinePlugin<M, (ResMut<'static, Log>,)>,
    go: fn() -> M::Event,
) where
    MachinePlugin<M, (ResMut<'static, Log>,)>: Plugin,
{
    for (index, way) in ways::<M>().into_iter().enumerate() {
        let mut app = app();
        app.add_plugins(plugin());
        log_changes::<M>(&mut app);
        let [a, b] = [(); 2].map(|()| spawn(&mut app, M::default()));
        app.world_mut().entity_mut(b).remove::<M>();
        for (from, to) in [(a, b), (b, a)] {
            inbox::<M>(&mut app).send(from, go());
            app.update();
            take_log(&mut app);
            way(app.world_mut(), from, to);
            app.update();
            assert_eq!(take_log(&mut app), ["exit", "-Second", "+First"], "way {index}");
            assert!(app.world().get::<M>(to).unwrap().is_running(), "way {index}");
        }
    }
}

#[test]
fn a_moved_machine_exits_and_starts_again() {
    assert_starts_again::<Copied>(|| MachinePlugin::new(Update), || CopiedEvent::Go);
    assert_starts_again::<Unique>(|| MachinePlugin::new(Update), || UniqueEvent::Go);
}

fn app_in_second() -> (App, Entity) {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Copied, (ResMut<Log>,)>::new(Update));
    let entity = spawn(&mut app, Copied::new());
    inbox::<Copied>(&mut app).send(entity, CopiedEvent::Go);
    app.update();
    (app, entity)
}

#[test]
fn a_machine_that_was_told_to_stop_stays_stopped_when_moved() {
    for way in ways::<Copied>() {
        let (mut app, from) = app_in_second();
        inbox::<Copied>(&mut app).stop(from);
        app.update();
        let to = spawn(&mut app, ());
        way(app.world_mut(), from, to);
        app.update();
        assert!(!app.world().get::<Copied>(to).unwrap().is_running());
    }
}

#[test]
fn a_clone_goes_on_from_where_the_original_is() {
    let (mut app, original) = app_in_second();
    let clone = app.world_mut().entity_mut(original).clone_and_spawn();
    app.update();
    assert_eq!([original, clone].map(|entity| state::<Copied>(&app, entity)), [CopiedState::Second; 2]);
    assert!(take_log(&mut app).is_empty());
}

#[test]
fn a_machine_exits_once_when_it_moves_to_a_clone_that_was_made_without_it() {
    let (mut app, from) = app_in_second();
    let to = app.world_mut().entity_mut(from).clone_and_spawn_with_opt_out(|cloner| _ = cloner.deny::<Copied>());
    app.world_mut().entity_mut(from).move_components::<Copied>(to);
    assert!(!app.world().get::<Copied>(to).unwrap().is_running());
}

#[test]
fn a_clone_exits_when_it_is_moved() {
    let (mut app, original) = app_in_second();
    let (clone, to) = (app.world_mut().entity_mut(original).clone_and_spawn(), spawn(&mut app, ()));
    app.world_mut().entity_mut(clone).move_components::<Copied>(to);
    assert!(!app.world().get::<Copied>(to).unwrap().is_running());
}
