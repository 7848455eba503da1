//! How many events a machine's queue holds.

/// The least room, unless `#[fsm(queue = N)]` says otherwise.
const MIN_ROOM: usize = 8;

/// The room that each timer whose periods raise events adds, for the ticks that have several.
const ROOM_FOR_PERIODS: usize = 8;

/// What a machine and its sub-machines ask of the outermost machine's queue.
#[derive(Clone, Copy)]
pub struct QueueNeeds {
    /// How many calls of `fsm.raise` are written.
    pub raises: usize,
    /// How many `OnEvery` handlers and `fuzzy every` regions may raise events.
    pub timers: usize,
    /// Whether any events are deferred.
    pub defers: bool,
    /// The most room that one of them names.
    pub asked: usize,
}

/// How many events of each kind a queue holds.
#[derive(Clone, Copy)]
pub struct Room {
    pub(super) raised: u16,
    pub(super) deferred: u16,
    /// How many calls of `fsm.raise` share the room.
    pub(super) raises: u16,
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

const fn narrow(count: usize) -> u16 {
    if count > u16::MAX as usize { u16::MAX } else { count as u16 }
}

impl QueueNeeds {
    /// Those of a machine that neither raises nor defers.
    pub const NONE: Self = Self { raises: 0, timers: 0, defers: false, asked: 0 };

    /// What a generic sub-machine is taken to need, since an array's length cannot ask it.
    pub const GUESSED: Self = Self { raises: MIN_ROOM / 2, defers: true, ..Self::NONE };

    /// With a sub-machine, of which `copies` may run at once.
    #[must_use]
    pub const fn with(self, sub: Self, copies: usize) -> Self {
        Self {
            raises: self.raises.saturating_add(sub.raises.saturating_mul(copies)),
            timers: self.timers.saturating_add(sub.timers.saturating_mul(copies)),
            defers: self.defers || sub.defers,
            asked: max(self.asked, sub.asked),
        }
    }

    /// Whether any event is queued.
    pub const fn queues(self) -> bool {
        self.raises > 0 || self.defers
    }

    /// The room of an outermost machine, given its `#[fsm(queue = N)]`.
    pub const fn room(self, option: Option<usize>) -> Room {
        let needed = self.raises.saturating_mul(2).saturating_add(self.timers.saturating_mul(ROOM_FOR_PERIODS));
        let each = narrow(if let Some(room) = option { room } else { max(max(MIN_ROOM, self.asked), needed) });
        let (raised, deferred) = (if self.raises > 0 { each } else { 0 }, if self.defers { each } else { 0 });
        Room { raised, deferred, raises: narrow(self.raises) }
    }
}

impl Room {
    /// No room.
    pub const NONE: Self = Self { raised: 0, deferred: 0, raises: 0 };

    /// The same room, for a machine with these needs.
    #[must_use]
    pub const fn shared_by(self, needs: QueueNeeds) -> Self {
        Self { raises: narrow(needs.raises), ..self }
    }

    /// How many events it holds in all.
    pub const fn total(self) -> usize {
        self.raised as usize + self.deferred as usize
    }
}
