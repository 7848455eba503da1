//! Every kind of entry in a context.

use fsm_bevy::context::{Data, Param};

use super::*;

#[derive(Component, Debug, PartialEq)]
struct Health(u32);

#[derive(Component, Debug, PartialEq)]
#[component(storage = "SparseSet")]
struct Ammo(u32);

#[derive(Component)]
struct Shield(u32);

#[derive(Component)]
struct Stunned;

#[derive(Resource)]
struct Damage(u32);

#[derive(Message, Debug, PartialEq)]
struct Alarm(usize);

state_machine! {
    #[derive(Component)]
    machine Everything(
        me: Entity,
        health: &mut Health,
        shield: Option<&Shield>,
        ammo: &mut Option<Mut<'_, Ammo>>,
        is_stunned: &mut bool,
        damage: &Damage,
        log: &mut Log,
        labels: &Query<'_, '_, &Label>,
        alarms: &mut MessageWriter<'_, Alarm>,
        commands: &mut Commands<'_, '_>,
    ) {
        State Fight {
            OnUpdate {
                health.0 -= damage.0 - shield.map_or(0, |shield| shield.0);
                if let Some(ammo) = ammo { ammo.0 -= 1; }
                log.add(is_stunned);
                alarms.write(Alarm(labels.iter().count()));
                commands.entity(me).insert(Stunned);
            }
        }
    }

    #[derive(Component)]
    machine Healer(health: &mut Mut<'_, Health>) {
        State Mend { OnUpdate { if health.0 < 2 { health.0 += 1; } } }
    }

    #[derive(Component)]
    machine Blinker() {
        State Dark { transition Lit; }
        State Lit {}
    }
}

#[test]
fn a_machine_is_lent_components_resources_and_commands() {
    let mut app = app();
    app.insert_resource(Damage(10)).add_message::<Alarm>();
    app.add_plugins(MachinePlugin::<
        Everything,
        (
            Entity,
            &mut Health,
            Option<&Shield>,
            Option<&mut Ammo>,
            Data<Has<Stunned>>,
            Res<Damage>,
            ResMut<Log>,
            Query<&Label>,
            Param<MessageWriter<Alarm>>,
            Commands,
        ),
    >::new(Update));
    let bare = spawn(&mut app, (Everything::new(), Health(100)));
    let armed = spawn(&mut app, (Everything::new(), Health(100), Shield(4), Ammo(5), Label("armed")));
    app.update();
    assert_eq!(take_messages::<Alarm>(&mut app), [Alarm(1), Alarm(1)]);
    app.update();

    assert_eq!(app.world().get(bare), Some(&Health(80)));
    assert_eq!(app.world().get(armed), Some(&Health(88)));
    assert_eq!(app.world().get(armed), Some(&Ammo(3)));
    assert_eq!(take_log(&mut app), ["false", "false", "true", "true"]);
}

#[test]
fn mut_marks_a_component_only_when_a_handler_writes_it() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Healer, (Mut<Health>,)>::new(Update));
    app.add_systems(Last, |changed: Query<(), Changed<Health>>, mut log: ResMut<Log>| log.add(changed.count()));
    spawn(&mut app, (Healer::new(), Health(0)));
    frames(&mut app, 4);
    assert_eq!(take_log(&mut app), ["1", "1", "0", "0"]);
}

#[test]
fn machines_with_and_without_a_context_share_an_entity() {
    let mut app = door_app();
    app.add_plugins(MachinePlugin::<Blinker, ()>::new(Update));
    let entity = spawn(&mut app, (Blinker::new(), Door::new(), Label("a")));
    inbox::<Door>(&mut app).send(entity, DoorEvent::Push);
    app.update();
    assert_eq!((state::<Blinker>(&app, entity), state::<Door>(&app, entity)), (BlinkerState::Lit, DoorState::Ajar));
}

state_machine! {
    #[derive(Component)]
    machine Listener(
        calls: &mut Local<'_, u32>,
        alarms: &mut MessageReader<'_, '_, Alarm>,
        hurt: &Query<'_, '_, (), Changed<Health>>,
        log: &mut Log,
    ) {
        events { Poke }
        State Listen {
            OnEvent(Poke) { **calls += 1; log.add(format!("call {} reads {}", **calls, alarms.read().count())); }
            OnUpdate {
                **calls += 1;
                log.add(format!("call {} reads {}, sees {}", **calls, alarms.read().count(), hurt.count()));
            }
        }
    }
}

#[test]
fn events_and_ticks_share_a_param_and_the_tick_still_sees_changes() {
    type Context<'a> = (
        Param<Local<'a, u32>>,
        Param<MessageReader<'a, 'a, Alarm>>,
        Query<'a, 'a, (), Changed<Health>>,
        ResMut<'a, Log>,
    );
    let mut app = app();
    app.add_message::<Alarm>().add_plugins(MachinePlugin::<Listener, Context>::new(Update));
    let listener = spawn(&mut app, (Listener::new(), Health(1)));
    app.world_mut().write_message(Alarm(0));
    inbox::<Listener>(&mut app).send(listener, ListenerEvent::Poke);
    frames(&mut app, 2);
    assert_eq!(take_log(&mut app), ["call 1 reads 1", "call 2 reads 0, sees 1", "call 3 reads 0, sees 0"]);
}
