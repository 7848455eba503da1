//! The systems of one machine type: collecting letters, delivering them and ticking.

use std::time::Duration;

use bevy_ecs::entity::{EntityHashSet, EntityNotSpawnedError};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryEntityError;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, StaticSystemParam, SystemParam, SystemState};
use bevy_time::Time;

use crate::backlog::Supplies;
use crate::call::{Order, make};
use crate::context::{Context, Source};
use crate::inbox::{Due, Letter, collect};
use crate::journal::Journal;
use crate::tick::RowsOrAgents;
use crate::{Cause, MachineComponent};

type Tick<M, C> = fn(Duration, RowsOrAgents<M, C>, StaticSystemParam<<C as Source>::Param>, &mut Journal<M>);

#[derive(SystemParam)]
struct Crew<'w, 's, M: MachineComponent, C: Source> {
    time: Res<'w, Time>,
    due: ResMut<'w, Due<M>>,
    agents: RowsOrAgents<'w, 's, M, C>,
    owners: Query<'w, 's, Entity, With<M>>,
    /// The entities that have been reported since a parameter went missing.
    stalled: Local<'s, EntityHashSet>,
    supplies: Supplies<'w, 's, M, C>,
}

pub(crate) fn systems<M: MachineComponent, C: Context<M>>(tick: Tick<M, C>) -> ScheduleConfigs<ScheduleSystem> {
    if !C::MAY_KEEP_STATE {
        return (collect::<M>, deliver::<M, C>, move |crew: Crew<M, C>| advance(crew, tick)).chain();
    }
    // Two systems would each have their own `Local` or message cursor. Only an exclusive one can apply commands midway.
    let both = move |world: &mut World, crew: &mut SystemState<Crew<'static, 'static, M, C>>| -> Result {
        let last_run = crew.meta().get_last_run();
        deliver(crew.get_mut(world)?);
        crew.apply(world);
        // Delivery must not hide changes from the tick.
        crew.meta_mut().set_last_run(last_run);
        advance(crew.get_mut(world)?, tick);
        crew.apply(world);
        Ok(())
    };
    (collect::<M>, both).chain()
}

/// How many deliveries a letter waits through for its entity. Bevy cannot tell a reserved id from a made-up one.
const MAX_WAIT: u8 = 64;

fn deliver<M: MachineComponent, C: Context<M>>(crew: Crew<M, C>) {
    let Crew { mut due, mut agents, owners, supplies: Supplies { mut journal, param, .. }, .. } = crew;
    let Ok(mut param) = param else { return };
    let (mut agents, mut early) = (agents.p1(), Vec::new());
    for letter in due.0.drain(..) {
        match letter {
            Letter::To(entity, order, waited) => match agents.get_mut(entity) {
                Ok(mut agent) => make::<M, C, _, _>(order, &mut agent, &mut *param, &mut journal),
                Err(QueryEntityError::NotSpawned(EntityNotSpawnedError::ValidButNotSpawned(_)))
                    if entity != Entity::PLACEHOLDER && waited < MAX_WAIT =>
                {
                    early.push(Letter::To(entity, order, waited + 1));
                }
                Err(_) if owners.contains(entity) => journal.fail(entity, Cause::MissingComponent),
                Err(_) => journal.fail(entity, Cause::NoMachine),
            },
            Letter::ToAll(mut event) => agents.iter_mut().for_each(|mut agent| {
                make::<M, C, _, _>(Order::Send(event()), &mut agent, &mut *param, &mut journal);
            }),
            Letter::Welcome(entity) if owners.contains(entity) && !agents.contains(entity) => {
                journal.fail(entity, Cause::MissingComponent);
            }
            Letter::Welcome(_) => {}
        }
    }
    due.0.append(&mut early);
}

fn advance<M: MachineComponent, C: Context<M>>(crew: Crew<M, C>, tick: Tick<M, C>) {
    let Crew { time, agents, owners, mut stalled, supplies: Supplies { mut journal, param, .. }, .. } = crew;
    match param {
        Ok(param) => {
            stalled.clear();
            tick(time.delta(), agents, param, &mut journal);
        }
        // `Single`, `Populated` and `If` ask to be skipped, which is no error in Bevy.
        Err(error) if error.skipped => {}
        Err(_) => {
            let fresh = owners.iter().filter(|&entity| stalled.insert(entity));
            fresh.for_each(|entity| journal.fail(entity, Cause::MissingParam));
        }
    }
}
