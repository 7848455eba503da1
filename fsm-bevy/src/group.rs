//! Visiting a table's agents state by state, so that the processor can predict their branches.

use bevy_ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut};
use bevy_ecs::prelude::*;
use fsm_runtime::__private::Memory;
use fsm_runtime::__private::layout::ROOT_CURSOR;
use fsm_runtime::StateEnum;

use crate::MachineComponent;
use crate::table::{Fetched, Table};

/// How many agents are grouped at a time: one for each bit of a mask.
const BLOCK: usize = u64::BITS as usize;

/// Visits each agent once, and marks its machine as changed if `visit` says so.
#[inline(never)]
pub(crate) fn for_each_row<M: MachineComponent, T: Table>(
    (entities, machines, fetched): (&[Entity], ContiguousMut<'_, M>, Fetched<'_, '_, T>),
    mut visit: impl FnMut(Entity, &mut M, &mut T::Row<'_>) -> bool,
) {
    let (machines, mut ticks) = ContiguousMut::bypass_change_detection_split(machines);
    let (entities, mut columns) = (&entities[..machines.len()], T::columns(fetched));
    if !is_mixed(machines) {
        for (index, machine) in machines.iter_mut().enumerate() {
            turn::<M, T>(index, entities[index], machine, &mut columns, &mut ticks, &mut visit);
        }
        return;
    }
    for (start, (block, entities)) in (0..).step_by(BLOCK).zip(machines.chunks_mut(BLOCK).zip(entities.chunks(BLOCK))) {
        for mut group in groups(block) {
            while group != 0 {
                let place = group.trailing_zeros() as usize;
                turn::<M, T>(start + place, entities[place], &mut block[place], &mut columns, &mut ticks, &mut visit);
                group &= group - 1;
            }
        }
    }
}

#[inline(always)]
fn turn<M, T: Table>(
    index: usize,
    entity: Entity,
    machine: &mut M,
    columns: &mut T::Columns<'_>,
    ticks: &mut ContiguousComponentTicksMut<'_>,
    visit: &mut impl FnMut(Entity, &mut M, &mut T::Row<'_>) -> bool,
) {
    if let Some(mut row) = T::row(columns, index)
        && visit(entity, machine, &mut row)
    {
        mark(ticks, index as u32);
    }
}

/// A number that is the same for machines in the same state, and runs on by one from state to state.
#[inline(always)]
fn key<M: MachineComponent>(machine: &M) -> u64 {
    machine.parts().0.words()[ROOT_CURSOR].into()
}

/// Whether neighbours differ in state so often that grouping them pays, going by the first few.
fn is_mixed<M: MachineComponent>(machines: &[M]) -> bool {
    const SAMPLE: usize = 256;
    machines.array_windows().take(SAMPLE).filter(|[a, b]| key(a) != key(b)).count() > SAMPLE / 8
}

/// Masks of a block's agents, one for each state that any is in.
#[inline(always)]
fn groups<M: MachineComponent>(block: &[M]) -> impl Iterator<Item = u64> + use<M> {
    let bits = const { M::State::ALL.len().next_power_of_two().ilog2() as usize };
    // Bit `i` of plane `b` is bit `b` of the key of agent `i`.
    let mut planes = [0_u64; u16::BITS as usize];
    for key in block.iter().rev().map(key) {
        (0..bits).for_each(|bit| planes[bit] = planes[bit] << 1 | key >> bit & 1);
    }
    let mut left = u64::MAX >> (BLOCK - block.len());
    std::iter::from_fn(move || {
        let first = std::num::NonZero::new(left)?.trailing_zeros();
        let others =
            planes[..bits].iter().fold(0, |others, plane| others | plane ^ (plane >> first & 1).wrapping_neg());
        let group = left & !others;
        left &= others;
        Some(group)
    })
}

#[cold]
#[inline(never)]
fn mark(ticks: &mut ContiguousComponentTicksMut<'_>, index: u32) {
    ticks.reborrow().slice(index..index + 1).mark_all_as_changed();
}
