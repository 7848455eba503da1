//! The systems that deliver letters and tick machines.

use std::sync::{Mutex, PoisonError};

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{Deferred, StaticSystemParam, SystemParamItem};
use bevy_time::Time;

use crate::call::{Order, make, make_unmarked};
use crate::context::{Context, ParallelContext, Source};
use crate::group::for_each_row;
use crate::inbox::{Due, Letter};
use crate::journal::Journal;
use crate::table::Table;
use crate::{Cause, MachineComponent};

/// Fewer agents than this are not worth handing to a thread.
const MIN_PER_TASK: usize = 2048;

pub(crate) type Agents<'w, 's, M, C, F = ()> = Query<'w, 's, (Entity, &'static mut M, <C as Source>::Data), F>;

/// The same agents as columns, which Bevy has unless a component is in a sparse set.
type Rows<'w, 's, M, C> = Query<'w, 's, (Entity, &'static mut M, <<C as Source>::Table as Table>::Query)>;

type RowsOrAgents<'w, 's, M, C> = ParamSet<'w, 's, (Rows<'static, 'static, M, C>, Agents<'static, 'static, M, C>)>;

pub(crate) fn deliver<M: MachineComponent, C: Context<M>>(
    mut journal: Deferred<Journal<M>>,
    mut due: ResMut<Due<M>>,
    mut agents: Agents<M, C>,
    owners: Query<(), With<M>>,
    mut param: StaticSystemParam<C::Param>,
) {
    for letter in due.0.drain(..) {
        match letter {
            Letter::To(entity, order) => match agents.get_mut(entity) {
                Ok(mut agent) => make::<M, C, _, _>(order, &mut agent, &mut *param, &mut journal),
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
}

pub(crate) fn tick<M: MachineComponent, C: Context<M>>(
    mut journal: Deferred<Journal<M>>,
    time: Res<Time>,
    mut agents: RowsOrAgents<M, C>,
    param: StaticSystemParam<C::Param>,
) {
    let (dt, journal, mut param) = (time.delta(), &mut *journal, param.into_inner());
    if C::Table::HAS_ROWS
        && let Ok(tables) = agents.p0().contiguous_iter_mut()
    {
        for table in tables {
            for_each_row::<M, C::Table>(
                table,
                #[inline(always)]
                |entity, machine, row| make_unmarked::<M, C, _, _>(dt, entity, machine, row, &mut param, journal),
            );
        }
        return;
    }
    for mut agent in &mut agents.p1() {
        make::<M, C, _, _>(dt, &mut agent, &mut param, journal);
    }
}

pub(crate) fn tick_in_parallel<M: MachineComponent, C: ParallelContext<M>>(
    mut journal: Deferred<Journal<M>>,
    time: Res<Time>,
    mut agents: RowsOrAgents<M, C>,
    param: StaticSystemParam<C::Param>,
) where
    for<'w, 's> SystemParamItem<'w, 's, C::Param>: Sync,
{
    let (dt, param) = (time.delta(), &*param);
    let shared = Mutex::new(&mut *journal);
    let begin_task = || Task { journal: Journal::default(), shared: &shared };
    let batches = || BatchingStrategy::new().min_batch_size(MIN_PER_TASK);
    if C::Table::HAS_ROWS
        && let Ok(tables) = agents.p0().contiguous_par_iter_mut()
    {
        tables.batching_strategy(batches()).for_each_init(begin_task, |task, table| {
            for_each_row::<M, C::Table>(
                table,
                #[inline(always)]
                |entity, machine, row| make_unmarked::<M, C, _, _>(dt, entity, machine, row, param, &mut task.journal),
            );
        });
    } else {
        agents.p1().par_iter_mut().batching_strategy(batches()).for_each_init(begin_task, |task, mut agent| {
            make::<M, C, _, _>(dt, &mut agent, param, &mut task.journal);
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
