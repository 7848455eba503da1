//! Visiting a table's agents state by state, so that the processor can predict their branches.

use std::ops::Range;

use bevy_ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut};
use bevy_ecs::prelude::*;
use fsm_runtime::__private::{Progress, for_each_machine};

use crate::MachineComponent;
use crate::journal::Journal;
use crate::panic::catch;
use crate::table::{Fetched, Table};

/// Visits each agent once, even if some panic, and marks its machine as changed if `visit` says so.
pub(crate) fn for_each_row<M: MachineComponent, T: Table>(
    (entities, machines, fetched): (&[Entity], ContiguousMut<'_, M>, Fetched<'_, '_, T>),
    journal: &mut Journal<M>,
    mut visit: impl FnMut(Entity, &mut M, &mut T::Row<'_>, &mut Journal<M>) -> bool,
) {
    let (machines, mut ticks) = ContiguousMut::bypass_change_detection_split(machines);
    let (len, mut columns) = (machines.len(), T::columns(fetched));
    let mut visit_until_panic = |rows: Range<usize>| {
        let (mut progress, mut ticks) =
            (Progress::default(), ticks.reborrow().slice(rows.start as u32..rows.end as u32));
        let (machines, entities) = (&mut machines[rows.clone()], &entities[rows.clone()]);
        let table = (entities, T::slice(&mut columns, rows), &mut ticks);
        let payload = catch(|| visit_rows::<M, T>(machines, table, journal, &mut progress, &mut visit)).err()?;
        journal.panic(entities[progress.current()], payload);
        mark(&mut ticks, progress.current() as u32);
        Some(progress)
    };
    if let Some(progress) = visit_until_panic(0..len) {
        progress.unvisited(len).for_each(|index| _ = visit_until_panic(index..index + 1));
    }
}

/// Panics are caught outside, since a loop that catches them keeps less in registers.
#[inline(never)]
fn visit_rows<M: MachineComponent, T: Table>(
    machines: &mut [M],
    (entities, mut columns, ticks): (&[Entity], T::Columns<'_>, &mut ContiguousComponentTicksMut<'_>),
    journal: &mut Journal<M>,
    progress: &mut Progress,
    visit: &mut impl FnMut(Entity, &mut M, &mut T::Row<'_>, &mut Journal<M>) -> bool,
) {
    // With one length for all, one test of an index serves for all.
    let (entities, mut columns) = (&entities[..machines.len()], T::slice(&mut columns, 0..machines.len()));
    for_each_machine(
        machines,
        progress,
        #[inline(always)]
        |index, machine| {
            if let Some(mut row) = T::row(&mut columns, index)
                && visit(entities[index], machine, &mut row, journal)
            {
                mark(ticks, index as u32);
            }
        },
    );
}

#[cold]
#[inline(never)]
fn mark(ticks: &mut ContiguousComponentTicksMut<'_>, index: u32) {
    ticks.reborrow().slice(index..index + 1).mark_all_as_changed();
}
