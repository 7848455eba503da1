//! Many entities: grouping, threads and random streams.

use std::collections::HashSet;

use fsm_runtime::rand::RngExt;

use super::*;

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Tally(u64);

#[derive(Resource)]
struct Stride(u64);

#[derive(Component)]
struct Visited;

state_machine! {
    #[derive(Component)]
    machine Walker(tally: &mut Tally, stride: &Stride) {
        OnUpdate { tally.0 = tally.0.rotate_left(7) ^ fsm.rng().random::<u64>(); }
        State North { transition choose { East: 1, South: 1 } chance 50%; }
        State East { OnUpdate { tally.0 ^= stride.0; } transition South chance 30%; }
        State South { transition North after 200ms; }
    }

    #[derive(Component)]
    machine Counter(rare: &mut Rare) {
        State Count { OnEnter { rare.0 += 1; } }
    }

    #[derive(Component)]
    machine Marker(me: Entity, commands: &ParallelCommands<'_, '_>) {
        State Mark { OnEnter { commands.command_scope(|mut commands| _ = commands.entity(me).insert(Visited)); } }
    }
}

/// With it in the context, Bevy has no columns to give.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Rare(u32);

type Plugin = MachinePlugin<Walker, (&'static mut Tally, Res<'static, Stride>)>;

/// Not a whole number of blocks or of tasks.
const CROWD: u64 = 5_001;
const FRAMES: usize = 6;

/// Each walker's tally and the states that it was reported to enter.
fn walk(plugin: Plugin, walkers: impl Iterator<Item = Walker>) -> Vec<(Tally, Vec<WalkerState>)> {
    let mut app = app();
    app.insert_resource(Stride(3)).add_plugins(plugin);
    log_change_detection::<Walker>(&mut app);
    let entities: Vec<_> = app.world_mut().spawn_batch(walkers.map(|walker| (walker, Tally(0)))).collect();
    let mut entries = bevy_ecs::entity::EntityHashMap::<Vec<_>>::new();
    for _ in 0..FRAMES {
        app.update();
        let entered = take_messages::<Entered<Walker>>(&mut app);
        assert_eq!(
            take_log(&mut app),
            [entered.iter().map(|entry| entry.entity).collect::<HashSet<_>>().len().to_string()]
        );
        for entry in entered {
            entries.entry(entry.entity).or_default().push(entry.state);
        }
    }
    entities.iter().map(|&entity| (app.world().get(entity).cloned().unwrap(), entries[&entity].clone())).collect()
}

fn walk_alone(seed: u64) -> (Tally, Vec<WalkerState>) {
    let (mut walker, mut tally, mut entries) = (Walker::seeded(seed), Tally(0), vec![WalkerState::North]);
    for _ in 0..FRAMES {
        walker.process(FRAME, &mut tally, &Stride(3)).unwrap();
        entries.push(walker.state());
    }
    entries.dedup();
    (tally, entries)
}

#[test]
fn grouped_and_parallel_ticks_do_what_a_plain_loop_does() {
    let expected: Vec<_> = (0..CROWD).map(walk_alone).collect();
    assert!(walk(Plugin::new(Update), (0..CROWD).map(Walker::seeded)) == expected);
    assert!(walk(Plugin::new(Update).parallel(), (0..CROWD).map(Walker::seeded)) == expected);
}

#[test]
fn clones_get_streams_of_their_own_unless_they_were_seeded() {
    let distinct =
        |walker| walk(Plugin::new(Update), std::iter::repeat_n(walker, 100)).into_iter().collect::<HashSet<_>>();
    assert_eq!(distinct(Walker::new()).len(), 100);
    assert_eq!(distinct(Walker::seeded(7)), HashSet::from([walk_alone(7)]));
}

#[test]
fn parallel_handlers_issue_commands_and_are_reported_in_entity_order() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Marker, (Entity, ParallelCommands)>::new(Update).parallel());
    app.world_mut().spawn_batch((0..CROWD).map(|_| Marker::new()));
    app.update();
    assert_eq!(app.world_mut().query::<&Visited>().iter(app.world()).count() as u64, CROWD);
    let entries = take_messages::<Entered<Marker>>(&mut app);
    assert_eq!(entries.len() as u64, CROWD);
    assert!(entries.is_sorted_by_key(|entry| entry.entity.index_u32()));
}

#[test]
fn sparse_components_are_ticked_in_parallel_too() {
    let mut app = app();
    app.add_plugins(MachinePlugin::<Counter, (&mut Rare,)>::new(Update).parallel());
    app.world_mut().spawn_batch((0..CROWD).map(|_| (Counter::new(), Rare(0))));
    app.update();
    assert_eq!(app.world_mut().query::<&Rare>().iter(app.world()).filter(|rare| rare.0 == 1).count() as u64, CROWD);
    assert_eq!(take_messages::<Entered<Counter>>(&mut app).len() as u64, CROWD);
}
