//! From a tree of tags to a definition.

use alloc::{format, sync::Arc, vec::Vec};

use super::number::{self, Reason};
use super::place::Source;
use super::problem::{Log, quoted};
use super::schema::{CLASSIC, CONCURRENT_STATES, INERTIAL, STACK_BASED, Tag};
use super::spelling::did_you_mean;
use super::tree::{self, Node};
use crate::chart::MAX_STATES;
use crate::definition::{Definition, EventDef, Kind, Link, StateDef, TransitionDef, Word};

const KINDS: &[(&str, Kind)] = &[
    (CLASSIC, Kind::Classic),
    (INERTIAL, Kind::Inertial),
    (STACK_BASED, Kind::Stack),
    (CONCURRENT_STATES, Kind::Concurrent { max: u16::MAX }),
    ("CONCURRENT", Kind::Concurrent { max: u16::MAX }),
];

/// Reads one file, leaving its links unresolved. A name that is missing is left empty, for the checks to report.
pub(super) fn read(source: &Arc<Source>, log: &mut Log) -> Option<Definition> {
    let file = tree::parse(source, log)?;
    let mut reader = Reader { source, log };
    let machine = file.child(Tag::Machine).unwrap_or(&file);
    if machine.tag == Tag::Machine {
        for stray in file.children.iter().filter(|child| child.tag != Tag::Machine) {
            reader.error(stray, format!("`<{}>` belongs inside `<FSM_Machine>`", stray.tag.name()));
        }
    }
    let Some(body) = machine.child(Tag::Body) else {
        reader.error(machine, "this file holds no machine: it has no `<Fsm>`");
        return None;
    };
    if let Some(extra) = body.items(Tag::States).get(MAX_STATES) {
        reader.error(extra, super::limits::too_many_states());
        return None;
    }
    Some(reader.machine(machine, body))
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    log: &'a mut Log,
}

impl Reader<'_> {
    fn machine(&mut self, machine: &Node, body: &Node) -> Definition {
        let is_probabilistic =
            machine.child(Tag::Kind).and_then(|kind| self.value(kind, Tag::Probabilistic, flag)).unwrap_or(false);
        let states = self.states(body.items(Tag::States));
        Definition {
            id: self.word(machine, Tag::MachineId),
            kind: self.kind(machine, body, &states),
            is_probabilistic,
            callback: self.word(body, Tag::Callback),
            states,
            transitions: self.transitions(body, is_probabilistic),
        }
    }

    fn kind(&mut self, machine: &Node, body: &Node, states: &[StateDef]) -> Kind {
        self.require(machine, Tag::Kind, "write `CLASSIC`, `INERTIAL`, `STACK_BASED` or `CONCURRENT_STATES`");
        let max = self.value(body, Tag::MaxConcurrent, number::count);
        match self.value(machine, Tag::Kind, |text| keyword(text, KINDS)) {
            Some(Kind::Concurrent { .. }) => {
                self.require(body, Tag::MaxConcurrent, "write the most states that may be active together");
                Kind::Concurrent { max: max.unwrap_or(u16::MAX) }
            }
            Some(kind) => kind,
            // The error is reported; pick the kind that adds no other.
            None if states.iter().any(|state| !state.latency.is_zero()) => Kind::Inertial,
            None if states.iter().any(|state| state.priority != 0) => Kind::Stack,
            None if states.iter().any(|state| state.credits.is_some()) => Kind::Concurrent { max: u16::MAX },
            None => Kind::Classic,
        }
    }

    fn states(&mut self, nodes: &[Node]) -> Vec<StateDef> {
        let mut states: Vec<_> = nodes.iter().map(|state| self.state(state)).collect();
        // If no state is initial, a mark that could not be read was meant to say so. Its error is reported.
        let is_misspelt = |state: &Node| text(state, Tag::Initial).is_some_and(|text| flag(text).is_err());
        if !states.iter().any(|state| state.is_initial)
            && let Some(meant) = nodes.iter().position(is_misspelt)
        {
            states[meant].is_initial = true;
        }
        states
    }

    fn state(&mut self, state: &Node) -> StateDef {
        StateDef {
            name: self.word(state, Tag::StateName),
            former_names: self.words(state, Tag::Was),
            is_initial: self.value(state, Tag::Initial, flag).unwrap_or(false),
            action: self.word(state, Tag::StateAction).unless_null(),
            in_action: self.word(state, Tag::InAction).unless_null(),
            out_action: self.word(state, Tag::OutAction).unless_null(),
            link: self.link(state),
            latency: self.value(state, Tag::Latency, number::milliseconds).unwrap_or_default(),
            priority: self.value(state, Tag::Priority, number::priority).unwrap_or(0),
            credits: self.value(state, Tag::Credits, number::count),
        }
    }

    fn link(&self, state: &Node) -> Option<Link> {
        let place = self.word(state, Tag::SubMachine).unless_null()?.place;
        // Unlike in a name, each space inside a path counts.
        Some(Link { path: Word { text: text(state, Tag::SubMachine)?.into(), place }, machine: None })
    }

    fn transitions(&mut self, body: &Node, is_probabilistic: bool) -> Vec<TransitionDef> {
        let mut transitions = Vec::new();
        for transition in body.items(Tag::Transitions) {
            if self.log.is_full() {
                break;
            }
            if is_probabilistic {
                self.require(transition, Tag::Probability, "a probabilistic machine needs a percentage here");
            }
            transitions.push(TransitionDef {
                name: self.word(transition, Tag::TransitionName),
                origin: self.word(transition, Tag::Origin),
                destination: self.word(transition, Tag::Destination),
                action: self.word(transition, Tag::TransitionAction).unless_null(),
                events: transition.items(Tag::Events).iter().map(|event| self.event(event)).collect(),
                probability: self.value(transition, Tag::Probability, number::percent).unwrap_or(100.0),
            });
        }
        transitions
    }

    fn event(&mut self, event: &Node) -> EventDef {
        let is_stackable = |text: &str| keyword(text, &[("BASIC", false), ("STACKABLE", true)]);
        EventDef {
            id: self.word(event, Tag::EventId),
            is_stackable: self.value(event, Tag::EventType, is_stackable).unwrap_or(false),
        }
    }

    fn word(&self, parent: &Node, tag: Tag) -> Word {
        let node = parent.child(tag).unwrap_or(parent);
        Word::new(text(parent, tag).unwrap_or(""), self.source.place(node.span.clone()))
    }

    /// Each of the elements with a tag that may repeat, unless it is empty.
    fn words(&self, parent: &Node, tag: Tag) -> Vec<Word> {
        let nodes = parent.children.iter().filter(|node| node.tag == tag && !node.text.trim().is_empty());
        nodes.map(|node| Word::new(node.text.trim(), self.source.place(node.span.clone()))).collect()
    }

    /// `None` if the value is missing, empty or wrong. Only the last is reported.
    fn value<T>(&mut self, parent: &Node, tag: Tag, parse: impl Fn(&str) -> Result<T, Reason>) -> Option<T> {
        let (node, text) = (parent.child(tag)?, text(parent, tag)?);
        let report = |reason| self.error(node, format!("{} in `{}` {reason}", quoted(text), tag.name()));
        parse(text).map_err(report).ok()
    }

    fn require(&mut self, parent: &Node, tag: Tag, fix: &str) {
        if text(parent, tag).is_none() {
            self.error(parent.child(tag).unwrap_or(parent), format!("`{}` is not filled in; {fix}", tag.name()));
        }
    }

    fn error(&mut self, node: &Node, message: impl Into<Reason>) {
        self.log.error(&self.source.place(node.span.clone()), message);
    }
}

fn text<'a>(parent: &'a Node, tag: Tag) -> Option<&'a str> {
    Some(parent.child(tag)?.text.trim()).filter(|text| !text.is_empty())
}

fn flag(text: &str) -> Result<bool, Reason> {
    keyword(text, &[("YES", true), ("NO", false)])
}

fn keyword<T: Copy>(text: &str, options: &[(&str, T)]) -> Result<T, Reason> {
    let found = options.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = options.iter().map(|&(name, _)| name).collect();
        format!("is not one of {}{}", names.join(", "), did_you_mean(text, names.iter().copied()))
    })
}
