//! The systems of one machine type: collecting letters, delivering them and ticking.

use std::time::Duration;

use bevy_ecs::entity::EntityNotSpawnedError;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryEntityError;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, StaticSystemParam, SystemParam, SystemState};

use crate::absence::{Owners, Stalls};
use crate::backlog::Supplies;
use crate::call::{Order, make};
use crate::clock::{Clock, Clocks};
use crate::context::{Context, Source};
use crate::inbox::{Due, Letter, collect, put_back};
use crate::journal::Journal;
use crate::lifecycle::LateDismissal;
use crate::tick::RowsOrAgents;
use crate::{Cause, Failed, MachineComponent};

type Tick<M, C> = fn(Duration, RowsOrAgents<M, C>, StaticSystemParam<<C as Source>::Param>, &mut Journal<M>);

#[derive(SystemParam)]
struct Crew<'w, 's, M: MachineComponent, C: Source> {
    clocks: Clocks<'w>,
    due: ResMut<'w, Due<M>>,
    agents: RowsOrAgents<'w, 's, M, C>,
    owners: Owners<'w, 's, M, C>,
    stalls: Local<'s, Stalls>,
    commands: Commands<'w, 's>,
    supplies: Supplies<'w, 's, M, C>,
}

pub(crate) fn systems<M: MachineComponent, C: Context<M>>(
    tick: Tick<M, C>,
    clock: Clock,
) -> ScheduleConfigs<ScheduleSystem> {
    if !C::MAY_KEEP_STATE {
        return (collect::<M>, deliver::<M, C>, move |crew: Crew<M, C>| advance(crew, tick, clock)).chain();
    }
    // Two systems would each have their own `Local` or message cursor. Only an exclusive one can apply commands midway.
    let both = move |world: &mut World,
                     crew: &mut SystemState<Crew<'static, 'static, M, C>>,
                     _: Local<LateDismissal<M, C>>|
          -> Result {
        let last_run = crew.meta().get_last_run();
        deliver(crew.get_mut(world)?);
        crew.apply(world);
        // Delivery must not hide changes from the tick.
        crew.meta_mut().set_last_run(last_run);
        advance(crew.get_mut(world)?, tick, clock);
        crew.apply(world);
        Ok(())
    };
    (collect::<M>, both).chain()
}

/// How many deliveries a letter waits through for its entity or a component, since neither may ever come.
const MAX_WAIT: u8 = 64;

fn deliver<M: MachineComponent, C: Context<M>>(crew: Crew<M, C>) {
    let Crew { mut due, mut agents, mut owners, mut commands, supplies: Supplies { mut journal, param, .. }, .. } =
        crew;
    if let Ok(mut param) = param {
        let (mut agents, mut waiting) = (agents.p1(), Vec::new());
        for letter in due.0.drain(..) {
            match letter {
                Letter::To(entity, order, waited) => match agents.get_mut(entity) {
                    Ok((_, mut machine, mut data)) => {
                        make::<M, C, _, _>(order, entity, &mut machine, &mut data, &mut *param, &mut journal);
                    }
                    Err(error) => match owners.failure(entity) {
                        failure if waited < MAX_WAIT && (failure.is_some() || may_be_spawned(entity, error)) => {
                            waiting.push(Letter::To(entity, order, waited + 1));
                        }
                        failure => journal.add_failure(failure.unwrap_or(Failed::new(entity, Cause::NoMachine))),
                    },
                },
                Letter::ToAll(mut broadcast) => {
                    for (entity, mut machine, mut data) in &mut agents {
                        if let Some(event) = broadcast.event_for(entity, &mut journal) {
                            let order = Order::Send(event);
                            make::<M, C, _, _>(order, entity, &mut machine, &mut data, &mut *param, &mut journal);
                        }
                    }
                    for Failed { entity, .. } in owners.incomplete() {
                        let event = broadcast.event_for(entity, &mut journal);
                        waiting.extend(event.map(|event| Letter::To(entity, Order::Send(event), 1)));
                    }
                }
            }
        }
        due.0.append(&mut waiting);
    }
    if !due.0.is_empty() {
        commands.queue(put_back::<M>);
    }
}

/// Bevy cannot tell a reserved id from a made-up one.
fn may_be_spawned(entity: Entity, error: QueryEntityError) -> bool {
    entity != Entity::PLACEHOLDER
        && matches!(error, QueryEntityError::NotSpawned(EntityNotSpawnedError::ValidButNotSpawned(_)))
}

fn advance<M: MachineComponent, C: Context<M>>(crew: Crew<M, C>, tick: Tick<M, C>, clock: Clock) {
    let Crew { clocks, agents, mut owners, mut stalls, supplies: Supplies { mut journal, param, .. }, .. } = crew;
    let dt = match &param {
        // `Single`, `Populated` and `If` ask to be skipped, which is no error in Bevy.
        Err(error) if !error.skipped => Err(Cause::MissingParam),
        _ => clocks.dt(clock),
    };
    match dt {
        Ok(_) => stalls.report(owners.incomplete(), &mut journal),
        Err(cause) => stalls.report(owners.all().map(|entity| Failed::new(entity, cause)), &mut journal),
    }
    if let (Ok(Some(dt)), Ok(param)) = (dt, param) {
        tick(dt, agents, param, &mut journal);
    }
}
