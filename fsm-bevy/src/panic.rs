//! Keeping one entity's panic from the others. Bevy's error handler still decides whether the app goes on.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy_ecs::error::ErrorContext;
use bevy_ecs::prelude::*;

use crate::MachineComponent;

pub(crate) type Payload = Box<dyn Any + Send>;

/// A machine repairs itself on the call after a panic, so it is safe to go on using.
#[inline(always)]
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Payload> {
    catch_unwind(AssertUnwindSafe(work))
}

/// A panic as Bevy's executors would report it. `culprit` is whose code it was.
pub(crate) fn to_error(culprit: &str, entity: Entity, payload: Payload) -> BevyError {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    let message = format!("{culprit} panicked for entity {entity}: {}", text.unwrap_or("no message"));
    BevyError::panic(message, payload)
}

/// Bevy's default handler goes on with the panic from here.
pub(crate) fn hand_to_bevy<M: MachineComponent>(error: BevyError, world: &World) {
    let context = ErrorContext::System { name: M::CHART.name().into(), last_run: world.read_change_tick() };
    world.fallback_error_handler()(error, context);
}
