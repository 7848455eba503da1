//! Events that outlive the step in which they came: raised, deferred, or kept by a waiting request.

use super::Room;

/// Why an event is in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Status {
    /// A handler raised it.
    Raised,
    /// It was deferred, and no transition has been made since.
    Deferred,
    /// It was deferred, and is due to be offered again.
    Ready,
}

/// An event in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter<E> {
    /// The event.
    pub event: E,
    /// Why it is there.
    pub status: Status,
}

/// An event whose fields the `do` blocks of waiting requests will read. Events need no `Clone`, so they share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Held<E> {
    /// The event; none while it is still being offered.
    pub event: Option<E>,
    /// How many requests wait with it.
    pub holders: u16,
}

/// A loan of the outermost machine's events.
pub struct Mail<'a, E> {
    /// The queue: its letters, then its free places.
    pub queue: &'a mut [Option<Letter<E>>],
    /// The events that waiting requests keep.
    pub held: &'a mut [Held<E>],
    /// How the queue's places are shared out.
    pub room: Room,
}

/// Where a machine stores its [`Mail`].
pub trait Post<E> {
    /// With no events in it.
    const EMPTY: Self;

    /// Lends the events, with no room for more.
    fn mail(&mut self) -> Mail<'_, E>;

    /// The queue and the held events.
    fn contents(&self) -> (&[Option<Letter<E>>], &[Held<E>]);
}

/// Room for events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mailbox<E, const QUEUE: usize, const HELD: usize> {
    queue: [Option<Letter<E>>; QUEUE],
    held: [Held<E>; HELD],
}

/// No room for events, so the machine is `Clone` and `Send` whether or not they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoMail;

/// Whether a machine stores events, which the macro cannot know of a sub-machine.
pub struct Wants<const ANY: bool>;

/// Chooses between [`Mailbox`] and [`NoMail`].
pub trait PickMail<E, const QUEUE: usize, const HELD: usize> {
    /// The choice.
    type Mailbox: Post<E>;
}

impl<E, const QUEUE: usize, const HELD: usize> PickMail<E, QUEUE, HELD> for Wants<true> {
    type Mailbox = Mailbox<E, QUEUE, HELD>;
}

impl<E, const QUEUE: usize, const HELD: usize> PickMail<E, QUEUE, HELD> for Wants<false> {
    type Mailbox = NoMail;
}

impl<E, const QUEUE: usize, const HELD: usize> Post<E> for Mailbox<E, QUEUE, HELD> {
    const EMPTY: Self =
        Self { queue: [const { None }; QUEUE], held: [const { Held { event: None, holders: 0 } }; HELD] };

    #[inline(always)]
    fn mail(&mut self) -> Mail<'_, E> {
        Mail { queue: &mut self.queue, held: &mut self.held, room: Room::NONE }
    }

    fn contents(&self) -> (&[Option<Letter<E>>], &[Held<E>]) {
        (&self.queue, &self.held)
    }
}

impl<E> Post<E> for NoMail {
    const EMPTY: Self = Self;

    #[inline(always)]
    fn mail(&mut self) -> Mail<'_, E> {
        Mail::none()
    }

    fn contents(&self) -> (&[Option<Letter<E>>], &[Held<E>]) {
        (&[], &[])
    }
}

impl<E> Mail<'_, E> {
    /// No room for any event.
    #[inline(always)]
    pub fn none() -> Self {
        Self { queue: &mut [], held: &mut [], room: Room::NONE }
    }

    /// Lends the events on.
    #[inline(always)]
    pub fn lend(&mut self) -> Mail<'_, E> {
        Mail { queue: self.queue, held: self.held, room: self.room }
    }

    #[inline(always)]
    pub(super) fn has_letters(&self) -> bool {
        matches!(self.queue.first(), Some(Some(_)))
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.queue.iter().take_while(|letter| letter.is_some()).count()
    }

    /// The room for raised events, or else for deferred ones.
    #[inline(always)]
    pub(super) fn capacity(&self, is_raised: bool) -> usize {
        usize::from(if is_raised { self.room.raised } else { self.room.deferred })
    }

    /// How much of that is free.
    #[inline]
    pub(super) fn free(&self, is_raised: bool) -> usize {
        let letters = self.queue.iter().map_while(Option::as_ref);
        self.capacity(is_raised).saturating_sub(letters.filter(|it| (it.status == Status::Raised) == is_raised).count())
    }

    /// Puts a letter at `index`, or at the end if that comes first. False if there is no room for its kind.
    #[must_use]
    pub(super) fn insert(&mut self, index: usize, letter: Letter<E>) -> bool {
        let (len, is_raised) = (self.len(), letter.status == Status::Raised);
        let has_room = len < self.capacity(is_raised) || self.free(is_raised) > 0;
        let Some(free) = self.queue.get_mut(len).filter(|_| has_room) else { return false };
        *free = Some(letter);
        (index.min(len)..len).rev().for_each(|at| self.queue.swap(at, at + 1));
        true
    }

    pub(super) fn first_due(&self) -> Option<usize> {
        self.queue.iter().map_while(Option::as_ref).position(|letter| letter.status != Status::Deferred)
    }

    /// Removes the next letter to handle, and says where it stood. That is the first one due, unless the events that
    /// it may raise might not fit. Then the raised letters from `follow_ups` on, which came of earlier ones, go first.
    pub(super) fn take_due(&mut self, follow_ups: usize) -> Option<(usize, Letter<E>)> {
        let (mut index, len) = (self.first_due()?, self.len());
        let raises = usize::from(self.room.raises);
        let most = raises.max(self.capacity(true).saturating_sub(raises));
        if len > most + 1 {
            let is_raised = |at: &usize| self.queue[*at].as_ref().is_some_and(|letter| letter.status == Status::Raised);
            if (index + 1..len).filter(is_raised).count() > most {
                index = (follow_ups..len).find(is_raised).unwrap_or(index);
            }
        }
        (index + 1..len).for_each(|at| self.queue.swap(at - 1, at));
        Some((index, self.queue[len - 1].take()?))
    }

    pub(super) fn wake_deferred(&mut self) {
        for letter in self.queue.iter_mut().map_while(Option::as_mut).filter(|letter| letter.status == Status::Deferred)
        {
            letter.status = Status::Ready;
        }
    }

    pub(super) fn drop_raised(&mut self) {
        let mut kept = 0;
        for index in 0..self.len() {
            if let Some(letter) = self.queue[index].take().filter(|letter| letter.status != Status::Raised) {
                self.queue[kept] = Some(letter);
                kept += 1;
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.queue.fill_with(|| None);
        self.held.fill_with(|| Held { event: None, holders: 0 });
    }

    /// Books a share of the event on offer.
    pub(super) fn hold(&mut self) -> Option<usize> {
        let booked = self.held.iter().position(|held| held.holders > 0 && held.event.is_none());
        let index = booked.or_else(|| self.held.iter().position(|held| held.holders == 0))?;
        self.held[index].holders += 1;
        Some(index)
    }

    /// Stores the event that was on offer, if a request booked it.
    pub(super) fn keep(&mut self, event: E) {
        if let Some(held) = self.held.iter_mut().find(|held| held.holders > 0 && held.event.is_none()) {
            held.event = Some(event);
        }
    }

    /// Gives up one share of a held event.
    pub(super) fn release(&mut self, index: usize) {
        if let Some(held) = self.held.get_mut(index) {
            held.holders = held.holders.saturating_sub(1);
            if held.holders == 0 {
                held.event = None;
            }
        }
    }
}
