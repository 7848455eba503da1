//! Visiting a table's agents state by state, so that the processor can predict their branches.

use bevy_ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut};
use bevy_ecs::prelude::*;
use fsm_runtime::__private::for_each_machine;

use crate::MachineComponent;
use crate::table::{Fetched, Table};

/// Visits each agent once, and marks its machine as changed if `visit` says so.
#[inline(never)]
pub(crate) fn for_each_row<M: MachineComponent, T: Table>(
    (entities, machines, fetched): (&[Entity], ContiguousMut<'_, M>, Fetched<'_, '_, T>),
    mut visit: impl FnMut(Entity, &mut M, &mut T::Row<'_>) -> bool,
) {
    let (machines, mut ticks) = ContiguousMut::bypass_change_detection_split(machines);
    let (entities, mut columns) = (&entities[..machines.len()], T::columns(fetched));
    for_each_machine(
        machines,
        #[inline(always)]
        |index, machine| {
            if let Some(mut row) = T::row(&mut columns, index)
                && visit(entities[index], machine, &mut row)
            {
                mark(&mut ticks, index as u32);
            }
        },
    );
}

#[cold]
#[inline(never)]
fn mark(ticks: &mut ContiguousComponentTicksMut<'_>, index: u32) {
    ticks.reborrow().slice(index..index + 1).mark_all_as_changed();
}
