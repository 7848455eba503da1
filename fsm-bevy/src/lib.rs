//! Runs the machines of [`fsm_runtime::state_machine!`] as Bevy components.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use fsm_bevy::MachinePlugin;
//! use fsm_runtime::state_machine;
//!
//! #[derive(Component)]
//! struct Health(f32);
//!
//! state_machine! {
//!     #[derive(Component)]
//!     machine Guard(health: &Health, me: Entity, commands: &mut Commands<'_, '_>) {
//!         State Alive { transition Dead if health.0 <= 0.0; }
//!         State Dead { OnEnter { commands.entity(me).despawn(); } }
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(bevy_time::TimePlugin);
//! app.add_plugins(MachinePlugin::<Guard, (&Health, Entity, Commands)>::new(Update));
//! let guard = app.world_mut().spawn((Guard::new(), Health(0.0))).id();
//! app.update();
//! assert!(app.world().get_entity(guard).is_err());
//! ```
//!
//! | To | Use |
//! |---|---|
//! | run a machine | [`MachinePlugin`], [`MachineSystems`] |
//! | lend it components, resources and `Commands` | [`context`] |
//! | send it events | [`Inbox`], [`MachineCommands`] |
//! | hear what it does | [`Entered`], [`Exited`], [`Paused`], [`Resumed`], [`Failed`], `Changed<M>` |

/// Calls a macro with the names for a tuple of twelve, and for every shorter one.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each: (A DA PA) (B DB PB) (C DC PC) (D DD PD) (E DE PE) (F DF PF)
            (G DG PG) (H DH PH) (I DI PI) (J DJ PJ) (K DK PK) (L DL PL));
    };
    ($each:ident:) => {
        $each!();
    };
    ($each:ident: $first:tt $($rest:tt)*) => {
        $each!($first $($rest)*);
        for_each_tuple!($each: $($rest)*);
    };
}

mod absence;
mod backlog;
mod call;
mod clock;
pub mod context;
mod group;
mod inbox;
mod journal;
mod lifecycle;
mod moving;
mod panic;
mod plugin;
mod report;
mod systems;
mod table;
mod tick;

use bevy_ecs::component::{Component, Mutable};
use fsm_runtime::__private::entities::MapEvent;
use fsm_runtime::Machine;

pub use inbox::{Inbox, MachineCommands};
pub use plugin::{MachinePlugin, MachineSystems};
pub use report::{Cause, Entered, Exited, Failed, Paused, Resumed};

/// A machine that has `#[derive(Component)]` above it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a machine that can be a component",
    note = "write `#[derive(Component)]` above `machine`; its events must be `Send` and `Sync`"
)]
pub trait MachineComponent: Machine<Event: Send + Sync> + MapEvent + Component<Mutability = Mutable> {}

impl<M: Machine<Event: Send + Sync> + MapEvent + Component<Mutability = Mutable>> MachineComponent for M {}

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}
