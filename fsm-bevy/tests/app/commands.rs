//! The order of handlers' commands, reports and observers' commands.

use fsm_bevy::context::Param;

use super::*;

#[derive(Component)]
struct Corpse;

state_machine! {
    #[derive(Component)]
    machine Mortal(me: Entity, commands: &mut Commands<'_, '_>) {
        events { Die, Vanish }
        State Alive {
            OnExit { commands.entity(me).try_insert(Label("late")); }
            transition Dead on Die;
            transition Dead after 200ms;
            transition Gone on Vanish;
        }
        State Dead { OnEnter { commands.entity(me).insert(Corpse); } State Cold {} }
        State Gone {
            OnEnter { commands.entity(me).despawn(); }
            OnUpdate { commands.entity(me).insert(Corpse); }
        }
    }
}

type Plain = MachinePlugin<Mortal, (Entity, Commands<'static, 'static>)>;
type Exclusive = MachinePlugin<Mortal, (Entity, Param<Commands<'static, 'static>>)>;

/// An app for each way of scheduling, in which an observer despawns the dead.
fn apps() -> [App; 2] {
    let mut apps = [app(), app()];
    apps[0].add_plugins(Plain::new(Update));
    apps[1].add_plugins(Exclusive::new(Update));
    for app in &mut apps {
        app.add_observer(|on: On<Entered<Mortal>>, corpses: Query<&Corpse>, mut commands: Commands| {
            if on.state == MortalState::Dead {
                assert!(corpses.contains(on.entity));
                commands.entity(on.entity).despawn();
            }
        });
    }
    apps
}

fn count(app: &mut App) -> usize {
    app.world_mut().query::<&Mortal>().iter(app.world()).count()
}

#[test]
fn an_observer_despawns_after_the_commands_of_an_event_or_a_tick() {
    for mut app in apps() {
        log_changes::<Mortal>(&mut app);
        let [killed, _] = [(); 2].map(|()| spawn(&mut app, Mortal::new()));
        inbox::<Mortal>(&mut app).send(killed, MortalEvent::Die);
        frames(&mut app, 3);
        assert_eq!(take_log(&mut app), ["+Alive", "-Alive", "+Dead", "+Cold", "-Cold", "-Dead"].repeat(2));
        assert_eq!(count(&mut app), 0);
    }
}

#[test]
fn an_entity_that_despawns_itself_is_heard_in_order_and_hurries_no_other() {
    for mut app in apps() {
        let [gone, killed] = [(); 2].map(|()| spawn(&mut app, Mortal::new()));
        app.world_mut()
            .entity_mut(gone)
            .observe(|on: On<Entered<Mortal>>, mut log: ResMut<Log>| log.add(format!("+{}", on.state)))
            .observe(|on: On<Exited<Mortal>>, mut log: ResMut<Log>| log.add(format!("-{}", on.state)));
        inbox::<Mortal>(&mut app).send(gone, MortalEvent::Vanish);
        inbox::<Mortal>(&mut app).send(killed, MortalEvent::Die);
        app.update();
        assert_eq!(take_log(&mut app), ["+Alive", "-Alive", "+Gone", "-Gone"]);
        assert_eq!(count(&mut app), 0);
    }
}

#[test]
fn an_exit_by_removal_has_its_commands_applied_before_it_is_observed() {
    for mut app in apps() {
        app.add_observer(|on: On<Exited<Mortal>>, labels: Query<&Label>, mut log: ResMut<Log>| {
            log.add(labels.contains(on.entity));
        });
        let mortal = spawn(&mut app, Mortal::new());
        app.update();
        app.world_mut().entity_mut(mortal).remove::<Mortal>();
        assert_eq!(take_log(&mut app), ["true"]);
    }
}
