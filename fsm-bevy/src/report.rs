//! What other systems hear from machines. Each report is both a message and an entity event.

use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use fsm_runtime::Error;

use crate::MachineComponent;

macro_rules! changes {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// Read it with a `MessageReader`, or observe it with `On`. It is only about the states of `M` itself:
        /// a change inside a sub-machine has no report, but `Changed<M>` matches it.
        #[derive(Message, EntityEvent)]
        pub struct $name<M: MachineComponent> {
            /// The entity that has the machine.
            pub entity: Entity,
            /// The state.
            pub state: M::State,
        }

        // Derives would ask these traits of the machine.
        impl<M: MachineComponent> Copy for $name<M> {}

        impl<M: MachineComponent> Clone for $name<M> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<M: MachineComponent> Debug for $name<M> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_struct(stringify!($name)).field("entity", &self.entity).field("state", &self.state).finish()
            }
        }
    )*};
}

changes! {
    /// A state was entered, if only on the way to another. If a handler despawned its entity, the entity is gone by now.
    Entered,
    /// A state exited. If that is because its entity was despawned, the entity is gone by now.
    Exited,
    /// A state was suspended by a push.
    Paused,
    /// A suspended state was resumed.
    Resumed,
}

/// A call on an entity's machine failed. The frame went on, and the failure is in the log.
///
/// Read it with a `MessageReader`, or observe it with `On`.
#[derive(Message, EntityEvent)]
pub struct Failed<M: MachineComponent> {
    /// The entity that the call was for.
    pub entity: Entity,
    /// What went wrong.
    pub cause: Cause,
    /// With [`Cause::MissingComponent`], the type name of the first component that the entity lacks.
    pub component: Option<&'static str>,
    machine: PhantomData<M>,
}

/// All of a failure but its entity.
pub(crate) type Reason = (Cause, Option<&'static str>);

impl<M: MachineComponent> Failed<M> {
    pub(crate) fn new(entity: Entity, cause: Cause) -> Self {
        Self { entity, cause, component: None, machine: PhantomData }
    }

    pub(crate) fn lacking(entity: Entity, component: Option<&'static str>) -> Self {
        Self { component, ..Self::new(entity, Cause::MissingComponent) }
    }

    pub(crate) fn reason(&self) -> Reason {
        (self.cause, self.component)
    }
}

/// Why a call [`Failed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The machine returned this error. It stays usable.
    Machine(Error),
    /// The entity lacks a component of the context, so its machine cannot run until it has them all.
    /// [`Failed::component`] names it.
    MissingComponent,
    /// A resource or other system parameter of the context is not there. Ticks stop and calls wait until it is back;
    /// a machine that is removed meanwhile cannot run its `OnExit`s.
    MissingParam,
    /// The entity is despawned or disabled, or has no such machine. That is routine, so it is logged at debug level.
    NoMachine,
    /// A handler panicked. The machine stays usable, and Bevy's error handler gets the panic once the others have run.
    Panicked,
    /// The app has no `TimePlugin`, so no machine ticks. Events are still delivered.
    MissingTime,
}

impl<M: MachineComponent> Copy for Failed<M> {}

impl<M: MachineComponent> Clone for Failed<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: MachineComponent> Debug for Failed<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, cause, component, .. } = self;
        formatter
            .debug_struct("Failed")
            .field("entity", entity)
            .field("cause", cause)
            .field("component", component)
            .finish()
    }
}

impl<M: MachineComponent> Display for Failed<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let machine = M::CHART.name();
        write!(formatter, "entity {}: ", self.entity)?;
        match self.cause {
            Cause::Machine(error @ Error::FlipFlop { .. }) => write!(formatter, "{error}"),
            Cause::Machine(error) => write!(formatter, "in `{machine}`, {error}"),
            Cause::MissingComponent => match self.component {
                Some(component) => write!(formatter, "`{machine}` cannot run, since the entity lacks `{component}`"),
                None => write!(formatter, "`{machine}` cannot run, since the entity does not match its context"),
            },
            Cause::MissingParam => {
                write!(
                    formatter,
                    "`{machine}` cannot run, since a resource or other parameter of its context is missing"
                )
            }
            Cause::NoMachine => write!(formatter, "there is no `{machine}` to take the call"),
            Cause::Panicked => write!(formatter, "a handler of `{machine}` panicked"),
            Cause::MissingTime => write!(formatter, "`{machine}` cannot tick, since the app has no `TimePlugin`"),
        }
    }
}

impl<M: MachineComponent> std::error::Error for Failed<M> {}
