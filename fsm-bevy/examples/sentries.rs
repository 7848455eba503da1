//! Three sentries and a thief who walks past them, in an app with no window.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use fsm_bevy::{Entered, MachineCommands, MachinePlugin, MachineSystems};
use fsm_runtime::state_machine;

#[derive(Component)]
struct Position(f32);

#[derive(Resource)]
struct Thief(f32);

state_machine! {
    #[derive(Component)]
    machine Sentry(position: &mut Position, thief: &Thief, me: Entity, commands: &mut Commands<'_, '_>) {
        events { Alarm }

        State Watch {
            transition Chase if (thief.0 - position.0).abs() < 5.0 do {
                commands.broadcast::<Sentry>(SentryEvent::Alarm);
            };
            transition choose { Chase: 1, Flee: 1 } on Alarm;
        }
        State Chase {
            OnUpdate { position.0 += (thief.0 - position.0).signum() * 6.0 * fsm.dt().as_secs_f32(); }
            transition Caught if (thief.0 - position.0).abs() < 1.0;
        }
        State Flee { transition Gone after 1s; }
        State Gone { OnEnter { commands.entity(me).despawn(); } }
        State Caught { final; }
    }
}

fn main() {
    let mut app = App::new();
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
        .insert_resource(Thief(0.0))
        .add_plugins(MachinePlugin::<Sentry, (&mut Position, Res<Thief>, Entity, Commands)>::new(Update))
        .add_systems(Startup, post_sentries)
        .add_systems(Update, sneak.before(MachineSystems::of::<Sentry>()))
        .add_observer(narrate);
    (0..80).for_each(|_| app.update());
}

fn post_sentries(mut commands: Commands) {
    for (number, position) in [(1, 10.0), (2, 25.0), (3, 40.0)] {
        commands.spawn((Name::new(format!("sentry {number}")), Sentry::seeded(number), Position(position)));
    }
}

fn sneak(mut thief: ResMut<Thief>, time: Res<Time>) {
    thief.0 += 3.0 * time.delta_secs();
}

fn narrate(entered: On<Entered<Sentry>>, names: Query<&Name>, time: Res<Time>) -> Result {
    println!("{:.1} s  {} enters {}", time.elapsed_secs(), names.get(entered.entity)?, entered.state);
    Ok(())
}
