//! The loops that run every machine, compiled or loaded. Not public API.
//!
//! The engine walks the tables of [`fsm_model::layout`] and calls a machine's code through
//! [`Handlers`]. A [`Run`] is one call on one machine; the files here each add one job to it.
//!
//! Most functions are generic over a [`Place`]: a state that is either known at compile time
//! ([`At`]) or not ([`Any`]). For a small machine the macro names each state as a type, the tests on
//! its flags fold away, and the same functions become the straight code of a hand-written `match`.

/// Whether a node or route has any of the flags, as a constant wherever its [`Place`] or [`Way`] allows.
macro_rules! has {
    ($row:ident, $flags:expr) => {
        const { M::USES & ($flags) != 0 }
        &&$row.flags & ($flags) != 0
    };
    ($known:ty, $row:expr, $flags:expr) => {
        const { <$known>::MAY & ($flags) != 0 }
        &&(<$known>::IS_KNOWN || $row.flags & ($flags) != 0)
    };
}

/// Whether any state or route of the machine has any of the flags.
macro_rules! uses {
    ($model:ty, $flags:expr) => {
        const { <$model>::USES & ($flags) != 0 }
    };
}

/// The node of a state, as a constant wherever its [`Place`] allows.
macro_rules! node {
    ($run:expr, $place:ty, $id:expr) => {
        if <$place>::IS_KNOWN { <$place>::NODE } else { $run.fsm.layout().node($id) }
    };
}

/// The row of a route, as a constant wherever its [`Way`] allows.
macro_rules! route {
    ($run:expr, $way:ty, $index:expr) => {
        if <$way>::IS_KNOWN { <$way>::ROUTE } else { $run.fsm.route($index) }
    };
}

/// Calls one of the machine's [`Handlers`].
macro_rules! call {
    ($run:expr, $handler:ident($($argument:expr),*)) => {
        if let Some(context) = &mut $run.context {
            M::$handler($($argument,)* &mut $run.fsm, $run.data, context);
        }
    };
}

pub mod call;
mod cells;
mod chain;
mod deadline;
mod entry;
mod exit;
mod fsm;
pub mod idle;
mod latency;
mod lines;
mod loaded;
mod mail;
mod model;
pub mod nested;
mod offer;
mod periods;
mod place;
mod region;
mod room;
mod run;
mod steering;
mod step;
mod tick;
mod time;
mod transition;
mod triggers;
mod view;

#[cfg(feature = "xml")]
pub(crate) use entry::Mode;
#[cfg(feature = "serde")]
pub(crate) use {
    chain::{ON_DONE, ON_ENTER, REQUEST},
    mail::{Held, Letter, Status},
    time::carried_over,
};
pub(crate) use {latency::FRESH, time::UNMEASURED, view::STOPPED};

pub use cells::{Cells, Memory, Packed};
pub use fsm::Fsm;
pub use lines::Weight;
pub use loaded::{LoadCells, Overdue};
pub use mail::{Mail, Mailbox, NoMail, PickMail, Post, Wants};
pub use model::{Compiled, Handlers, Model, Parts};
pub use place::{Any, At, Each, Follow, Known, Place, Via, Visit, Way};
pub use room::{QueueNeeds, Room};
pub use run::{Change, Flow, Reply, Run, Unobserved, Verdict, Watch};
pub use view::{ActiveStates, View};
