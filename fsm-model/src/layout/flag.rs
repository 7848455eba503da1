//! What a state or route has, one bit each.
//!
//! A machine's flags are the union of them all, so the runtime compiles only what is used.

/// A set of the flags in this module.
pub type Flags = u64;

macro_rules! flags {
    ($bit:expr;) => {};
    ($bit:expr; $(#[$doc:meta])* $name:ident, $($rest:tt)*) => {
        $(#[$doc])* pub const $name: Flags = 1 << $bit;
        flags!($bit + 1; $($rest)*);
    };
}

flags! { 0;
    /// The state sets locals or computes times on entry.
    INIT,
    /// It has parameters or locals.
    DATA,
    /// It has `OnEnter`.
    ENTER,
    /// It has `OnUpdate`.
    UPDATE,
    /// It has `OnExit`.
    EXIT,
    /// It has `OnPause`.
    PAUSE,
    /// It has `OnResume`.
    RESUME,
    /// It has `OnMember`.
    MEMBER,
    /// It has `OnEvery`.
    PERIODIC,
    /// It has `OnBefore`.
    BEFORE,
    /// It has `OnEvent`, `defer` or `on` lines.
    OFFER,
    /// It has `when` lines. Their routes have this flag too.
    WHEN,
    /// It has polled, `after` or `every` lines.
    POLL,
    /// It has `on enter` lines.
    ON_ENTER,
    /// It has `on done` lines.
    ON_DONE,
    /// It has `by` lines.
    BY,
    /// It raises or defers events.
    QUEUES,
    /// It calls `fsm.is_in`.
    READS_STATES,
    /// It calls `fsm.source` or `fsm.target`.
    READS_ENDS,
    /// It draws random numbers.
    DRAWS,
    /// It counts the time since its entry.
    CLOCK,
}

flags! { 21;
    /// It declares a transition.
    ASKS,
    /// It has a clock or a timer that runs.
    TIMED,
    /// It has `every` lines. Their routes have this flag too.
    EVERY,
    /// It has a latency.
    LATENCY,
    /// Its entry, resumption or completion may ask for a transition.
    CHAINS,
    /// It, or a state below it, has [`CHAINS`].
    CHAINS_WITHIN,
    /// It may have to keep the arguments of a request.
    PARKS,
    /// It has cells that its entry clears.
    CELLS,
    /// Exiting what is below it takes more than moving a cursor.
    EXIT_BELOW,
    /// It has parameters.
    PARAMS,
    /// Its parent starts in it.
    INITIAL,
    /// It is `final`.
    FINAL,
    /// The machine may be done while the root's cursor is here.
    MAY_END,
    /// It has `history` or `history deep`.
    HISTORY,
    /// It has `history deep`.
    DEEP,
    /// It, or a `history deep` above it, needs to know where its region last was.
    REMEMBERS,
    /// Its parent keeps its id as the last active child.
    REMEMBERED,
    /// Its children form a finite region.
    FINITE,
    /// Its children form a fuzzy region.
    FUZZY,
    /// Its children form a stack.
    STACK,
    /// Its children form a concurrent region.
    CONCURRENT,
    /// Its children are parallel.
    PARALLEL,
    /// It runs a separately declared machine.
    SUB,
    /// Its parent is fuzzy.
    IN_FUZZY,
    /// It has a cursor of its own: it is the root, or its parent is [`SPLIT`].
    TRACK,
}

flags! { 46;
    /// The route has a `do` block.
    ACTS,
    /// Its `do` block reads the event's fields.
    READS_EVENT,
    /// It is a `stay`.
    STAY,
    /// It is a `push`.
    PUSH,
    /// It is a `pop`.
    POP,
    /// It is a `clear`.
    CLEAR,
    /// A stack decides what it exits and enters.
    BY_STACK,
    /// A concurrent region decides what it exits and enters.
    BY_CREDIT,
    /// It leads to a descendant of its source.
    INWARD,
    /// It turns above its source's track.
    LEAVES_TRACK,
    /// It holds while its target is active.
    HOLDS,
    /// Under a latency, it must be asked for again on every tick.
    RENEWS,
    /// An entry, resumption or completion asks for it.
    CHAINED,
    /// Its line has a bit that says whether its `when` or `after` is used up. Under a latency, the next bit says
    /// that it has asked in vain, and asks again once no request waits.
    LATCHED,
}

flags! { 60;
    /// The state has `after` lines, or the route is of one.
    AFTER,
    /// The route is of an `after` or `every` line with no `if` or `chance`. The state has timers or a sub-machine
    /// that a timed line may stop.
    DEADLINE,
    /// The state may pass over a timer that has ended, so it counts the time since its lines were last tested.
    HOLDS_BACK,
    /// While the state is active, every tick has work to do: in it, above it or below it.
    RESTLESS,
}

/// The kinds of region whose children share their parent's cursor.
pub const INLINE: Flags = FINITE | FUZZY;
/// The kinds of region whose children each have a cursor.
pub const SPLIT: Flags = STACK | CONCURRENT | PARALLEL;
/// The routes that their region may refuse.
pub const REFUSABLE: Flags = PUSH | POP | BY_CREDIT;
/// A machine with any of these marks itself busy during a call, to notice a handler that panicked.
pub const GUARDED: Flags = SPLIT | CHAINS | SUB;
