//! A data machine as its designer gives it: what a file is read into, and the builder.

use alloc::{collections::BTreeSet, string::String, sync::Arc, vec::Vec};
use core::time::Duration;

use crate::xml::Place;

/// A name or a path, and where it was written. Equality ignores the place.
#[derive(Clone, Debug, Default)]
pub struct Word {
    /// The text, without white space around it.
    pub text: String,
    /// Where it is.
    pub place: Place,
}

impl Word {
    /// White space counts as it does in a file, so that whatever is built can be saved.
    pub(crate) fn new(text: &str, place: Place) -> Self {
        Self { text: text.split_whitespace().collect::<Vec<_>>().join(" "), place }
    }

    fn built(text: &str) -> Self {
        Self::new(text, Place::default())
    }

    /// `None` for the ways to write "nothing".
    pub(crate) fn unless_null(self) -> Option<Self> {
        (!self.text.is_empty() && !self.text.eq_ignore_ascii_case("NULL")).then_some(self)
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// How the states of a data machine take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One state is active.
    Classic,
    /// One state is active, and its latency delays the transitions that leave it.
    Inertial,
    /// Stackable events suspend the active state in favour of one with a higher priority.
    Stack,
    /// States are active while they hold credits.
    Concurrent {
        /// The most states that may be active together.
        max: u16,
    },
}

/// A data machine that has not been checked yet. `Blueprint::build` checks it.
///
/// Two definitions are equal if they hold the same values, wherever their files are.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Definition {
    pub(crate) id: Word,
    pub(crate) kind: Kind,
    pub(crate) is_probabilistic: bool,
    pub(crate) callback: Word,
    pub(crate) states: Vec<StateDef>,
    pub(crate) transitions: Vec<TransitionDef>,
}

impl Definition {
    /// A deterministic machine with no states, which asks `callback` for its events.
    pub fn new(id: &str, kind: Kind, callback: &str) -> Self {
        let (id, callback) = (Word::built(id), Word::built(callback));
        Self { id, kind, is_probabilistic: false, callback, states: Vec::new(), transitions: Vec::new() }
    }

    /// Makes each transition roll against its [`probability`](TransitionDef::probability).
    pub fn probabilistic(self) -> Self {
        Self { is_probabilistic: true, ..self }
    }

    /// Adds a state.
    pub fn state(mut self, state: StateDef) -> Self {
        self.states.push(state);
        self
    }

    /// Adds a transition. Those of one state are tried in the order that they were added.
    pub fn transition(mut self, transition: TransitionDef) -> Self {
        self.transitions.push(transition);
        self
    }

    /// The machine's id.
    pub fn id(&self) -> &str {
        &self.id.text
    }

    /// The machine's kind.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Where the id is written.
    pub fn place(&self) -> &Place {
        &self.id.place
    }

    /// This machine, then each sub-machine once, however many states share it.
    pub(crate) fn machines(&self) -> Vec<&Self> {
        let (mut machines, mut seen, mut next) = (Vec::from([self]), BTreeSet::new(), 0);
        while let Some(&machine) = machines.get(next) {
            let inner = machine.states.iter().filter_map(StateDef::machine);
            machines.extend(inner.filter(|&inner| seen.insert(core::ptr::from_ref(inner))));
            next += 1;
        }
        machines
    }
}

/// A state of a [`Definition`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct StateDef {
    pub(crate) name: Word,
    pub(crate) former_names: Vec<Word>,
    pub(crate) is_initial: bool,
    pub(crate) action: Option<Word>,
    pub(crate) in_action: Option<Word>,
    pub(crate) out_action: Option<Word>,
    pub(crate) link: Option<Link>,
    pub(crate) latency: Duration,
    pub(crate) priority: i32,
    pub(crate) credits: Option<u16>,
}

/// A state's sub-machine.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// As written in `S_Fsm`; empty if the link was built in code.
    pub path: Word,
    /// `None` if the file could not be read.
    pub machine: Option<Arc<Definition>>,
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        self.machine == other.machine
    }
}

impl StateDef {
    /// A state with no actions.
    pub fn new(name: &str) -> Self {
        Self {
            name: Word::built(name),
            former_names: Vec::new(),
            is_initial: false,
            action: None,
            in_action: None,
            out_action: None,
            link: None,
            latency: Duration::ZERO,
            priority: 0,
            credits: None,
        }
    }

    /// Adds a name that the state had before, so that saves and running instances find it.
    pub fn was(mut self, name: &str) -> Self {
        self.former_names.push(Word::built(name));
        self
    }

    /// Makes the machine start here.
    pub fn initial(self) -> Self {
        Self { is_initial: true, ..self }
    }

    /// The action of each cycle that ends in this state.
    pub fn action(self, action: &str) -> Self {
        Self { action: Word::built(action).unless_null(), ..self }
    }

    /// The action for entering or resuming this state.
    pub fn in_action(self, action: &str) -> Self {
        Self { in_action: Word::built(action).unless_null(), ..self }
    }

    /// The action for leaving or suspending this state.
    pub fn out_action(self, action: &str) -> Self {
        Self { out_action: Word::built(action).unless_null(), ..self }
    }

    /// The machine that runs inside this state. States can share one through an [`Arc`].
    pub fn sub_machine(self, machine: impl Into<Arc<Definition>>) -> Self {
        Self { link: Some(Link { path: Word::default(), machine: Some(machine.into()) }), ..self }
    }

    /// In an inertial machine, how long a transition from this state waits.
    pub fn latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// In a stack-based machine, the priority that a push from this state must exceed. The default is 0.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// In a concurrent machine, the credits held at first. The default is 1 for an initial state, otherwise 0.
    pub fn credits(self, credits: u16) -> Self {
        Self { credits: Some(credits), ..self }
    }

    pub(crate) fn machine(&self) -> Option<&Definition> {
        self.link.as_ref()?.machine.as_deref()
    }

    pub(crate) fn first_credits(&self) -> u16 {
        self.credits.unwrap_or(u16::from(self.is_initial))
    }
}

/// A transition of a [`Definition`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct TransitionDef {
    pub(crate) name: Word,
    pub(crate) origin: Word,
    pub(crate) destination: Word,
    pub(crate) action: Option<Word>,
    pub(crate) events: Vec<EventDef>,
    pub(crate) probability: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EventDef {
    pub id: Word,
    pub is_stackable: bool,
}

impl TransitionDef {
    /// A transition between two states of one machine, with no events yet.
    pub fn new(origin: &str, destination: &str) -> Self {
        Self {
            name: Word::default(),
            origin: Word::built(origin),
            destination: Word::built(destination),
            action: None,
            events: Vec::new(),
            probability: 100.0,
        }
    }

    /// A label for people. It has no effect, and may repeat.
    pub fn name(self, name: &str) -> Self {
        Self { name: Word::built(name), ..self }
    }

    /// Adds an event that takes the transition.
    pub fn on(mut self, event: &str) -> Self {
        self.events.push(EventDef { id: Word::built(event), is_stackable: false });
        self
    }

    /// Adds an event that, in a stack-based machine, suspends the origin instead of leaving it.
    pub fn on_stackable(mut self, event: &str) -> Self {
        self.events.push(EventDef { id: Word::built(event), is_stackable: true });
        self
    }

    /// The action between the origin's *out* and the destination's *in*.
    pub fn action(self, action: &str) -> Self {
        Self { action: Word::built(action).unless_null(), ..self }
    }

    /// In a probabilistic machine, the percentage of rolls that pass, clamped to 0–100. The default is 100.
    pub fn probability(self, percent: f32) -> Self {
        Self { probability: percent.clamp(0.0, 100.0), ..self }
    }
}
