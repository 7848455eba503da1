//! The plugin in a real, headless app.

mod absence;
mod commands;
mod context;
mod crowds;
mod events;
mod lifecycle;
mod mapping;
mod moving;
mod panics;
mod plugin;
mod reports;
mod saves;
mod time;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use fsm_bevy::{Entered, Exited, Failed, Inbox, MachineComponent, MachinePlugin, Paused, Resumed};
use fsm_runtime::state_machine;

const FRAME: Duration = Duration::from_millis(100);

/// What handlers and observers have done, in order.
#[derive(Resource, Default)]
struct Log(Vec<String>);

impl Log {
    fn add(&mut self, line: impl ToString) {
        self.0.push(line.to_string());
    }
}

#[derive(Component)]
struct Label(&'static str);

state_machine! {
    #[derive(Component)]
    machine Door(label: &Label, log: &mut Log) {
        events { Push, Knock(u32) }
        OnEvent(Knock(times)) { log.add(format!("{} heard {times}", label.0)); }
        State Shut { transition Open on Push; }
        State Open {
            OnExit { log.add(format!("{} leaves Open", label.0)); }
            State Ajar {
                OnExit { log.add(format!("{} leaves Ajar", label.0)); }
                transition Wide after 300ms;
            }
            State Wide { transition Wide on Push; }
        }
    }
}

/// An app whose clock has started, and in which each frame lasts [`FRAME`].
fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)).init_resource::<Log>().update();
    app
}

fn door_app() -> App {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Door, (&Label, ResMut<Log>)>::new(Update));
    app
}

fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn frames(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

fn inbox<M: MachineComponent>(app: &mut App) -> Mut<'_, Inbox<M>> {
    app.world_mut().resource_mut()
}

fn state<M: MachineComponent>(app: &App, entity: Entity) -> M::State {
    app.world().get::<M>(entity).unwrap().state()
}

fn take_log(app: &mut App) -> Vec<String> {
    std::mem::take(&mut app.world_mut().resource_mut::<Log>().0)
}

fn take_messages<T: Message>(app: &mut App) -> Vec<T> {
    app.world_mut().resource_mut::<Messages<T>>().drain().collect()
}

fn take_failures<M: MachineComponent>(app: &mut App) -> Vec<(Entity, fsm_bevy::Cause)> {
    take_messages::<Failed<M>>(app).iter().map(|failed| (failed.entity, failed.cause)).collect()
}

/// Has observers write each change of `M` in the log.
fn log_changes<M: MachineComponent>(app: &mut App) {
    app.add_observer(|on: On<Entered<M>>, mut log: ResMut<Log>| log.add(format!("+{}", on.state)));
    app.add_observer(|on: On<Exited<M>>, mut log: ResMut<Log>| log.add(format!("-{}", on.state)));
    app.add_observer(|on: On<Paused<M>>, mut log: ResMut<Log>| log.add(format!("pause {}", on.state)));
    app.add_observer(|on: On<Resumed<M>>, mut log: ResMut<Log>| log.add(format!("resume {}", on.state)));
}

/// Has each frame write in the log how many machines Bevy sees as changed.
fn log_change_detection<M: MachineComponent>(app: &mut App) {
    app.add_systems(Last, |changed: Query<(), Changed<M>>, mut log: ResMut<Log>| log.add(changed.count()));
}
