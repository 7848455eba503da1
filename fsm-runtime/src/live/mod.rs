//! The cells that still matter. Not public API.
//!
//! An exit leaves a state's cells as they are, so two machines that will behave alike may differ in memory.
//! Comparing, hashing and saving all go by the [`facts`] of a machine instead.

pub(crate) mod facts;
mod stored;

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

use fsm_model::chart::Id;

use facts::Image;
#[cfg(all(feature = "serde", feature = "xml"))]
pub(crate) use stored::{CellsMut, CellsRef};
pub use stored::{Guest, Labels, Stored, Work, lend};

use crate::engine::Compiled;
use crate::engine::call::view;

/// All of a machine and its sub-machines but their data and events, for comparing and hashing.
pub struct Live<'a>(pub &'a dyn Stored);

/// A state's sub-machine, while the state is entered. At other times it holds no data.
pub fn entered<'s, M: Compiled, S>(machine: &M, state: Id, sub_machine: &'s S) -> Option<&'s S> {
    let view = view(machine);
    view.is_entered(view.layout.node(state)).then_some(sub_machine)
}

fn compare(left: Image<'_>, right: Image<'_>) -> Ordering {
    let own = (left.status(), left.stream()).cmp(&(right.status(), right.stream()));
    own.then_with(|| left.all_facts().cmp(right.all_facts())).then_with(|| {
        let mut guests = left.guests().zip(right.guests()).map(|((_, left), (_, right))| compare(left, right));
        guests.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    })
}

fn hash(image: Image<'_>, mut hasher: &mut dyn Hasher) {
    (image.status(), image.stream()).hash(&mut hasher);
    image.all_facts().for_each(|fact| fact.hash(&mut hasher));
    image.guests().for_each(|(_, guest)| hash(guest, hasher));
}

impl Ord for Live<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        compare(Image::of(self.0), Image::of(other.0))
    }
}

impl PartialOrd for Live<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Live<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Live<'_> {}

impl Hash for Live<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hash(Image::of(self.0), hasher);
    }
}
