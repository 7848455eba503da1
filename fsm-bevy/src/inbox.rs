//! Events and other calls that wait for a machine's next tick, when its context is at hand.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;

use crate::MachineComponent;
use crate::call::Order;
use crate::journal::Journal;
use crate::panic::catch;

pub(crate) enum Letter<M: MachineComponent> {
    /// With how many deliveries it has waited through for its entity to be ready.
    To(Entity, Order<M>, u8),
    ToAll(Broadcast<M>),
}

/// The source of an event for each entity.
pub(crate) enum Broadcast<M: MachineComponent> {
    Clones(M::Event, fn(&M::Event) -> M::Event),
    Closure(Box<dyn FnMut() -> M::Event + Send + Sync>),
}

impl<M: MachineComponent> Broadcast<M> {
    /// `None` if making the event panics.
    pub(crate) fn event_for(&mut self, entity: Entity, journal: &mut Journal<M>) -> Option<M::Event> {
        let event = catch(|| match self {
            Self::Clones(event, clone) => clone(event),
            Self::Closure(make) => make(),
        });
        event.map_err(|payload| journal.panic(entity, payload)).ok()
    }
}

/// Calls for the machines of one type. They are made in order, just before the next tick, however long that takes to come.
// The derive takes the name `M` for itself.
#[derive(Resource)]
#[component(map_entities)]
pub struct Inbox<Machine: MachineComponent>(pub(crate) Vec<Letter<Machine>>);

/// Maps whom the waiting calls are for, and the entities in their events.
impl<M: MachineComponent> MapEntities for Inbox<M> {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for letter in &mut self.0 {
            if let Letter::To(entity, ..) = letter {
                entity.map_entities(mapper);
            }
            if let Letter::To(_, Order::Send(event), _) | Letter::ToAll(Broadcast::Clones(event, _)) = letter {
                M::map_event(event, mapper);
            }
        }
    }
}

impl<M: MachineComponent> Inbox<M> {
    /// Sends an event to one entity. If that is not yet spawned or lacks a component, the event waits for up to 64 ticks.
    pub fn send(&mut self, entity: Entity, event: M::Event) {
        self.order(entity, Order::Send(event));
    }

    /// Sends an event to every entity that has the machine when it is delivered.
    pub fn broadcast(&mut self, event: M::Event)
    where
        M::Event: Clone,
    {
        self.0.push(Letter::ToAll(Broadcast::Clones(event, Clone::clone)));
    }

    /// Like [`Inbox::broadcast`], for an event that is not `Clone`.
    pub fn broadcast_with(&mut self, event: impl FnMut() -> M::Event + Send + Sync + 'static) {
        self.0.push(Letter::ToAll(Broadcast::Closure(Box::new(event))));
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
    move_letters(&mut inbox.bypass_change_detection().0, &mut due.0);
}

/// Returns the letters that have to wait to the front of the inbox, where mapping its entities reaches them.
pub(crate) fn put_back<M: MachineComponent>(world: &mut World) {
    let mut letters = std::mem::take(&mut world.resource_mut::<Due<M>>().0);
    let mut inbox = world.resource_mut::<Inbox<M>>();
    let inbox = &mut inbox.bypass_change_detection().0;
    letters.append(inbox);
    *inbox = letters;
}

/// Letters may go back and forth for many frames, so they are not copied if that can be avoided.
fn move_letters<M: MachineComponent>(from: &mut Vec<Letter<M>>, to: &mut Vec<Letter<M>>) {
    if to.is_empty() { std::mem::swap(from, to) } else { to.append(from) }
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
