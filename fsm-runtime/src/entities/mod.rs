//! Mapping the Bevy entities that a machine holds, for scenes and clones. Not public API.
//!
//! The macro cannot tell which types hold entities, so its code asks the compiler. It calls a method on a wrapper around
//! each field: the wrapper's own method applies if the type has a certain trait, and that of [`Otherwise`] if not.

mod parts;

use core::any::Any;

use bevy_ecs::entity::{Entity, EntityHashSet};
pub use bevy_ecs::entity::{EntityMapper, MapEntities};

use crate::engine::{Compiled, Memory, Post};
pub use parts::Part;

/// A machine whose events can be mapped. Their type may be the user's, and need not be `MapEntities`.
pub trait MapEvent: Compiled {
    /// Maps the entities in one event.
    fn map_event(event: &mut Self::Event, mapper: &mut dyn EntityMapper);
}

/// Maps the arguments of waiting requests, and the events that are queued, deferred or held.
pub fn map_waiting<M: MapEvent>(machine: &mut M, mapper: &mut impl EntityMapper)
where
    <M::Cells as Memory>::Args: MapEntities,
{
    let (cells, _, mailbox) = machine.parts_mut();
    cells.parked_mut().iter_mut().for_each(|args| args.map_entities(mapper));
    let mail = mailbox.mail();
    let queued = mail.queue.iter_mut().flatten().map(|letter| &mut letter.event);
    let held = mail.held.iter_mut().filter_map(|held| held.event.as_mut());
    queued.chain(held).for_each(|event| M::map_event(event, mapper));
}

/// A value of any type.
pub struct Whole<'a, T>(pub &'a mut T);

/// A value whose type may have a [`Part`] with this index.
pub struct Inside<'a, T, const INDEX: usize>(pub &'a mut T);

impl<T: MapEntities> Whole<'_, T> {
    /// Maps the value, and says that nothing is left to do.
    pub fn __fsm_map(self, mut mapper: &mut dyn EntityMapper) -> bool {
        self.0.map_entities(&mut mapper);
        true
    }
}

impl<T: Part<INDEX>, const INDEX: usize> Inside<'_, T, INDEX> {
    /// See [`Part::each`].
    pub fn __fsm_each(self, mapper: &mut dyn EntityMapper, map: fn(&mut T::Item, &mut dyn EntityMapper)) {
        self.0.each(mapper, map);
    }
}

/// The wrappers' methods for types that lack the traits.
pub trait Otherwise: Sized {
    /// Says whether it could map the value.
    fn __fsm_map(self, _: &mut dyn EntityMapper) -> bool {
        false
    }

    /// Does nothing.
    fn __fsm_each(self, _: &mut dyn EntityMapper, _: fn(&mut (), &mut dyn EntityMapper)) {}
}

impl<T: 'static> Otherwise for Whole<'_, T> {
    fn __fsm_map(self, mapper: &mut dyn EntityMapper) -> bool {
        map_any(self.0, mapper)
    }
}

impl<T, const INDEX: usize> Otherwise for Inside<'_, T, INDEX> {}

/// A type parameter with no bound may still be `Entity`, and Bevy's own set of entities is not `MapEntities`.
fn map_any(value: &mut dyn Any, mapper: &mut dyn EntityMapper) -> bool {
    if let Some(entity) = value.downcast_mut::<Entity>() {
        *entity = mapper.get_mapped(*entity);
    } else if let Some(set) = value.downcast_mut::<EntityHashSet>() {
        *set = set.drain().map(|entity| mapper.get_mapped(entity)).collect();
    } else {
        return false;
    }
    true
}
