//! One call on one machine, and what its steps tell one another.

use fsm_model::chart::Id;
use fsm_model::layout::Node;

use super::{Any, Fsm, Handlers, Model, Parts, Place, Visit};
use crate::Outcome;
use crate::observe::{Observer, StateRef};

/// A machine with the context and observer of one call.
pub struct Run<'a, M: Model, C, O: ?Sized> {
    pub(crate) fsm: Fsm<'a, M>,
    pub(crate) data: &'a mut M::Data,
    /// Absent only while it is lent to [`Run::aside`].
    pub(crate) context: Option<C>,
    pub(crate) observer: &'a mut O,
}

/// The depth from which a state's lineage has exited or been suspended. Work goes on above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow(pub u8);

/// What became of an event or a request. Among several children, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Nothing matched, or the region refused.
    Ignored,
    /// A `defer` matched.
    Kept,
    /// It was consumed with no exit or entry.
    Handled,
    /// A request waits out a latency.
    Waiting,
    /// A transition was made.
    Transitioned,
}

/// A [`Verdict`], and what is left active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reply {
    /// What happened.
    pub verdict: Verdict,
    /// What has exited.
    pub flow: Flow,
}

/// An observer, or none.
pub trait Watch {
    /// Whether there is one.
    const IS_ACTIVE: bool;
    /// Whether [`Watch::note`] must hear of every exit, even those that run no code.
    const TAKES_NOTES: bool = true;

    /// The observer.
    fn observer(&mut self) -> Option<&mut dyn Observer>;

    /// Hears of a change even with no observer, so the call keeps the speed of an unobserved one.
    #[inline(always)]
    fn note(&mut self, _change: Change, _state: Id) {}

    /// Hears that the changes which follow are one sub-machine further in (1) or out (-1).
    #[inline(always)]
    fn nest(&mut self, _levels: i8) {}

    /// Lends itself to a slow path. One with fields can lend a copy, for the reason that `Run::aside` does.
    #[inline(always)]
    fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        work(self)
    }
}

/// How a state became active, or ceased to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It was entered.
    Enter,
    /// It exited.
    Exit,
    /// It was suspended.
    Pause,
    /// It was resumed.
    Resume,
}

/// No observer.
pub struct Unobserved;

impl Watch for Unobserved {
    const IS_ACTIVE: bool = false;
    const TAKES_NOTES: bool = false;

    fn observer(&mut self) -> Option<&mut dyn Observer> {
        None
    }
}

impl Watch for dyn Observer + '_ {
    const IS_ACTIVE: bool = true;

    fn observer(&mut self) -> Option<&mut dyn Observer> {
        Some(self)
    }
}

impl Flow {
    /// Nothing has exited.
    pub const ON: Self = Self(u8::MAX);
    /// The call is over.
    pub const ABORT: Self = Self(0);

    /// Whether `node` has not exited.
    #[inline(always)]
    pub const fn keeps(self, node: &Node) -> bool {
        node.depth < self.0
    }

    /// What is left after both.
    #[inline(always)]
    pub const fn and(self, other: Self) -> Self {
        if other.0 < self.0 { other } else { self }
    }
}

impl Reply {
    /// Nothing happened.
    pub const IGNORED: Self = Self::still(Verdict::Ignored);

    /// A verdict with no exit.
    #[inline(always)]
    pub const fn still(verdict: Verdict) -> Self {
        Self { verdict, flow: Flow::ON }
    }
}

impl From<Verdict> for Outcome {
    #[inline(always)]
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ignored => Self::Ignored,
            Verdict::Kept | Verdict::Waiting => Self::Deferred,
            Verdict::Handled => Self::Handled,
            Verdict::Transitioned => Self::Transitioned,
        }
    }
}

impl<'a, M: Handlers<C>, C, O: Watch + ?Sized> Run<'a, M, C, O> {
    /// Begins a call.
    #[inline(always)]
    pub fn new(parts: Parts<'a, M>, context: C, observer: &'a mut O) -> Self {
        Self {
            fsm: Fsm::new(parts.layout, parts.cells, parts.mail, parts.dt),
            data: parts.data,
            context: Some(context),
            observer,
        }
    }

    /// Does work that is not inlined on a copy of this `Run`. If its own address were passed on, a small machine's
    /// `Run` would have to be built in memory on every call, and not only on those that come here.
    #[inline(always)]
    pub(super) fn aside<P: Place<M>, T>(&mut self, work: impl FnOnce(&mut Run<'_, M, C, O>) -> T) -> T {
        self.aside_if(P::IS_KNOWN, work)
    }

    /// See [`Run::aside`].
    #[inline(always)]
    pub(super) fn aside_if<T>(&mut self, is_known: bool, work: impl FnOnce(&mut Run<'_, M, C, O>) -> T) -> T {
        if !is_known {
            return work(self);
        }
        let mut copy =
            Run { fsm: self.fsm.lend(), data: self.data, context: self.context.take(), observer: self.observer };
        let result = work(&mut copy);
        self.context = copy.context;
        let notes = copy.fsm.into_notes();
        self.fsm.adopt(notes);
        result
    }

    /// Visits the innermost entered state of a track, unless it has none or has children left to enter.
    #[inline(always)]
    pub(super) fn with_leaf<V: Visit<M>>(
        layout: &fsm_model::layout::Layout<'_>,
        cursor: u16,
        visitor: V,
    ) -> Option<V::Out> {
        // Observed calls are rare and slow anyway, so they do not get a copy of the code for each state.
        if const { M::IS_SPECIALISED && !O::IS_ACTIVE } {
            M::with_leaf(cursor, visitor)
        } else {
            <Any as Place<M>>::with_leaf(layout, cursor, visitor)
        }
    }

    /// Tells the observer about a state.
    pub(crate) fn report(&mut self, state: Id, tell: impl FnOnce(&mut dyn Observer, StateRef<'_>)) {
        if let Some(observer) = self.observer.observer() {
            tell(observer, M::describe(self.data, state));
        }
    }
}
