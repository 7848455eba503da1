//! The tags and attributes of the format, and where each may stand.

/// An element or an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    /// The file itself, which may hold a machine's parts without `FSM_Machine` around them.
    File,
    Machine,
    Kind,
    Probabilistic,
    MachineId,
    Body,
    MaxConcurrent,
    Callback,
    States,
    State,
    Initial,
    StateName,
    Was,
    StateAction,
    InAction,
    OutAction,
    SubMachine,
    Latency,
    Priority,
    Credits,
    Transitions,
    Transition,
    TransitionName,
    Origin,
    Destination,
    TransitionAction,
    Probability,
    Events,
    Event,
    EventId,
    EventType,
}

use Tag::*;

impl Tag {
    pub fn name(self) -> &'static str {
        match self {
            File | Machine => "FSM_Machine",
            Kind => "FSMtype",
            Probabilistic => "Probabilistic",
            MachineId => "FSMId",
            Body => "Fsm",
            MaxConcurrent => "MaxConcurrent",
            Callback => "Callback",
            States => "States",
            State => "State",
            Initial => "Initial",
            StateName => "S_Name",
            Was => "S_Was",
            StateAction => "S_Action",
            InAction => "S_inAction",
            OutAction => "S_outAction",
            SubMachine => "S_Fsm",
            Latency => "S_Latency",
            Priority => "S_Priority",
            Credits => "S_Credits",
            Transitions => "Transitions",
            Transition => "Transition",
            TransitionName => "T_Name",
            Origin => "T_Origin",
            Destination => "T_Destination",
            TransitionAction => "T_Action",
            Probability => "Probability",
            Events => "Events",
            Event => "Event",
            EventId => "ID",
            EventType => "Type",
        }
    }

    /// The elements that may stand inside. An element with none holds a value.
    pub fn children(self) -> &'static [Tag] {
        match self {
            File => &[Machine, Kind, MachineId, Body],
            Machine => &[Kind, MachineId, Body],
            Body => &[Callback, States, Transitions],
            States => &[State],
            State => &[StateName, Was, StateAction, InAction, OutAction, SubMachine, Latency, Priority, Credits],
            Transitions => &[Transition],
            Transition => &[TransitionName, Origin, Destination, TransitionAction, Events, Probability],
            Events => &[Event],
            Event => &[EventId, EventType],
            _ => &[],
        }
    }

    pub fn attributes(self) -> &'static [Tag] {
        match self {
            Kind => &[Probabilistic],
            Body => &[MaxConcurrent],
            State => &[Initial],
            _ => &[],
        }
    }

    pub fn may_repeat(self) -> bool {
        matches!(self, State | Was | Transition | Event)
    }

    /// The element at or below this one in which an element or attribute called `name` belongs, and that tag.
    pub fn locate(self, name: &str) -> Option<(Tag, Tag)> {
        match find(self.children(), name).or_else(|| find(self.attributes(), name)) {
            Some(tag) => Some((self, tag)),
            None => self.children().iter().find_map(|child| child.locate(name)),
        }
    }

    /// Whether `tag` belongs directly in this element.
    pub fn holds(self, tag: Tag) -> bool {
        self.children().contains(&tag) || self.attributes().contains(&tag)
    }

    pub fn is_attribute(self) -> bool {
        matches!(self, Probabilistic | MaxConcurrent | Initial)
    }
}

pub(super) fn find(tags: &[Tag], name: &str) -> Option<Tag> {
    tags.iter().copied().find(|tag| tag.name().eq_ignore_ascii_case(name))
}

pub(super) const CLASSIC: &str = "CLASSIC";
pub(super) const INERTIAL: &str = "INERTIAL";
pub(super) const STACK_BASED: &str = "STACK_BASED";
pub(super) const CONCURRENT_STATES: &str = "CONCURRENT_STATES";
