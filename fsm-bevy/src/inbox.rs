//! Events and other calls that wait for a machine's next tick, when its context is at hand.

use bevy_ecs::prelude::*;

use crate::MachineComponent;
use crate::call::Order;

pub(crate) enum Letter<M: MachineComponent> {
    /// With how many deliveries it has waited through for its entity to be spawned.
    To(Entity, Order<M>, u8),
    ToAll(Box<dyn FnMut() -> M::Event + Send + Sync>),
    /// Not a call: the entity has just got its machine, and should have its context too.
    Welcome(Entity),
}

/// Calls for the machines of type `M`. They are made in order, just before the next tick, however long that takes to come.
#[derive(Resource)]
pub struct Inbox<M: MachineComponent>(pub(crate) Vec<Letter<M>>);

impl<M: MachineComponent> Inbox<M> {
    /// Sends an event to one entity. If that has yet to be spawned, the event waits for it, for up to 64 ticks.
    pub fn send(&mut self, entity: Entity, event: M::Event) {
        self.order(entity, Order::Send(event));
    }

    /// Sends an event to every entity that has the machine when it is delivered.
    pub fn broadcast(&mut self, event: M::Event)
    where
        M::Event: Clone,
    {
        self.broadcast_with(move || event.clone());
    }

    /// Like [`Inbox::broadcast`], for an event that is not `Clone`.
    pub fn broadcast_with(&mut self, event: impl FnMut() -> M::Event + Send + Sync + 'static) {
        self.0.push(Letter::ToAll(Box::new(event)));
    }

    /// Forces a transition.
    pub fn set_state(&mut self, entity: Entity, state: M::State) {
        self.order(entity, Order::SetState(state));
    }

    /// Exits all states. The machine then ignores ticks and events until it is started or reset.
    pub fn stop(&mut self, entity: Entity) {
        self.order(entity, Order::Stop);
    }

    /// Starts a stopped machine. A new one starts by itself.
    pub fn start(&mut self, entity: Entity) {
        self.order(entity, Order::Start);
    }

    /// Exits all states, forgets history and starts.
    pub fn reset(&mut self, entity: Entity) {
        self.order(entity, Order::Reset);
    }

    fn order(&mut self, entity: Entity, order: Order<M>) {
        self.0.push(Letter::To(entity, order, 0));
    }
}

/// The letters of the coming tick. Holding them apart lets a machine have its own [`Inbox`] in its context.
#[derive(Resource)]
pub(crate) struct Due<M: MachineComponent>(pub(crate) Vec<Letter<M>>);

/// Its `Commands` make Bevy put a sync point before delivery, so whatever the senders spawned or inserted is there by then.
pub(crate) fn collect<M: MachineComponent>(mut inbox: ResMut<Inbox<M>>, mut due: ResMut<Due<M>>, _: Commands) {
    due.0.append(&mut inbox.bypass_change_detection().0);
}

/// Reaches an [`Inbox`] through `Commands`.
pub trait MachineCommands {
    /// See [`Inbox::send`].
    fn send_to<M: MachineComponent>(&mut self, entity: Entity, event: M::Event);

    /// See [`Inbox::broadcast`].
    fn broadcast<M: MachineComponent<Event: Clone>>(&mut self, event: M::Event);
}

impl MachineCommands for Commands<'_, '_> {
    fn send_to<M: MachineComponent>(&mut self, entity: Entity, event: M::Event) {
        post(self, move |inbox: &mut Inbox<M>| inbox.send(entity, event));
    }

    fn broadcast<M: MachineComponent<Event: Clone>>(&mut self, event: M::Event) {
        post(self, move |inbox: &mut Inbox<M>| inbox.broadcast(event));
    }
}

fn post<M: MachineComponent>(commands: &mut Commands, write: impl FnOnce(&mut Inbox<M>) + Send + 'static) {
    commands.queue(move |world: &mut World| match world.get_resource_mut() {
        Some(mut inbox) => write(&mut inbox),
        None => log::error!(target: "fsm", "an event was sent to `{}`, which has no `MachinePlugin`", M::CHART.name()),
    });
}
