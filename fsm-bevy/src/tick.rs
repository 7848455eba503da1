//! Ticking every machine of a type, on one thread or on many.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryIter;
use bevy_ecs::system::{StaticSystemParam, SystemParamItem};

use crate::MachineComponent;
use crate::call::{make, make_unmarked};
use crate::context::{Context, ParallelContext, Source};
use crate::group::for_each_row;
use crate::journal::Journal;
use crate::panic::catch;
use crate::table::Table;

/// Fewer agents than this are not worth handing to a thread.
const MIN_PER_TASK: usize = 2048;

pub(crate) type Agents<'w, 's, M, C> = Query<'w, 's, (Entity, &'static mut M, <C as Source>::Data)>;

/// The same agents as columns, which Bevy has unless a component is in a sparse set.
type Rows<'w, 's, M, C> = Query<'w, 's, (Entity, &'static mut M, <<C as Source>::Table as Table>::Query)>;

pub(crate) type RowsOrAgents<'w, 's, M, C> =
    ParamSet<'w, 's, (Rows<'static, 'static, M, C>, Agents<'static, 'static, M, C>)>;

pub(crate) fn tick<M: MachineComponent, C: Context<M>>(
    dt: Duration,
    mut agents: RowsOrAgents<M, C>,
    param: StaticSystemParam<C::Param>,
    journal: &mut Journal<M>,
) {
    let mut param = param.into_inner();
    if C::Table::HAS_ROWS
        && let Ok(tables) = agents.p0().contiguous_iter_mut()
    {
        for table in tables {
            for_each_row::<M, C::Table>(
                table,
                journal,
                #[inline(always)]
                |entity, machine, row, journal| {
                    make_unmarked::<M, C, _, _>(dt, entity, machine, row, &mut param, journal)
                },
            );
        }
        return;
    }
    let mut agents = agents.p1();
    let (mut rest, mut current, mut panicked) = (agents.iter_mut(), Entity::PLACEHOLDER, Vec::new());
    while let Err(payload) = catch(|| tick_each::<M, C>(dt, &mut rest, &mut current, &mut param, journal)) {
        journal.panic(current, payload);
        panicked.push(current);
    }
    drop(rest);
    for entity in panicked {
        if let Ok((_, mut machine, _)) = agents.get_mut(entity) {
            machine.set_changed();
        }
    }
}

/// Panics are caught outside, since a loop that catches them keeps less in registers.
#[inline(never)]
fn tick_each<M: MachineComponent, C: Context<M>>(
    dt: Duration,
    agents: &mut QueryIter<(Entity, &'static mut M, C::Data), ()>,
    current: &mut Entity,
    param: &mut SystemParamItem<C::Param>,
    journal: &mut Journal<M>,
) {
    for (entity, mut machine, mut data) in agents {
        *current = entity;
        if make_unmarked::<M, C, _, _>(dt, entity, machine.bypass_change_detection(), &mut data, &mut *param, journal) {
            machine.set_changed();
        }
    }
}

pub(crate) fn tick_in_parallel<M: MachineComponent, C: ParallelContext<M>>(
    dt: Duration,
    mut agents: RowsOrAgents<M, C>,
    param: StaticSystemParam<C::Param>,
    journal: &mut Journal<M>,
) where
    for<'w, 's> SystemParamItem<'w, 's, C::Param>: Sync,
{
    let param = &*param;
    let shared = Mutex::new(&mut *journal);
    let begin_task = || Task { journal: Journal::default(), shared: &shared };
    let batches = || BatchingStrategy::new().min_batch_size(MIN_PER_TASK);
    if C::Table::HAS_ROWS
        && let Ok(tables) = agents.p0().contiguous_par_iter_mut()
    {
        tables.batching_strategy(batches()).for_each_init(begin_task, |task, table| {
            for_each_row::<M, C::Table>(
                table,
                &mut task.journal,
                #[inline(always)]
                |entity, machine, row, journal| make_unmarked::<M, C, _, _>(dt, entity, machine, row, param, journal),
            );
        });
    } else {
        agents.p1().par_iter_mut().batching_strategy(batches()).for_each_init(begin_task, |task, agent| {
            let (entity, mut machine, mut data) = agent;
            make::<M, C, _, _>(dt, entity, &mut machine, &mut data, param, &mut task.journal);
        });
    }
    journal.sort_by_entity();
}

/// One thread's journal, which joins the system's when the thread is done.
struct Task<'a, 'j, M: MachineComponent> {
    journal: Journal<M>,
    shared: &'a Mutex<&'j mut Journal<M>>,
}

impl<M: MachineComponent> Drop for Task<'_, '_, M> {
    fn drop(&mut self) {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner).append(&mut self.journal);
    }
}
