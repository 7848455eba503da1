//! From a definition to XML.

use alloc::{collections::BTreeMap, collections::BTreeSet, format, string::String, string::ToString, vec::Vec};

use quick_xml::escape::escape;

use super::schema::{CLASSIC, CONCURRENT_STATES, INERTIAL, STACK_BASED, Tag};
use super::{Checked, number::write_milliseconds};
use crate::definition::{Definition, Kind, Link, StateDef, TransitionDef, Word};

impl Checked {
    /// The outermost machine's file. A link keeps the path that it was read with, or else names `ID.xml`.
    pub fn to_xml(&self) -> String {
        let names = self.file_names();
        let path = |link: &Link| if link.path.text.is_empty() { file_of(link, &names) } else { link.path.text.clone() };
        write(&self.definition, &path)
    }

    /// The text of the outermost file, then the path and text of each sub-machine's. Those go in `folder`, beside it.
    pub fn to_files(&self, folder: &str) -> (String, Vec<(String, String)>) {
        let names = self.file_names();
        let file = |(machine, name): &(&Definition, String)| {
            (format!("{folder}/{name}"), write(machine, &|link| file_of(link, &names)))
        };
        (
            write(&self.definition, &|link| format!("{folder}/{}", file_of(link, &names))),
            names.values().map(file).collect(),
        )
    }

    /// A file name for each sub-machine that is its own on any file system.
    fn file_names(&self) -> FileNames<'_> {
        let (mut names, mut taken) = (FileNames::new(), BTreeSet::new());
        for machine in self.definition.machines().into_iter().skip(1) {
            names.entry(machine.id()).or_insert_with(|| {
                let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
                let mut stem: String = machine.id().chars().take(48).map(safe).collect();
                if !taken.insert(stem.to_lowercase()) {
                    stem = format!("{stem}-{}", taken.len());
                    taken.insert(stem.to_lowercase());
                }
                (machine, stem + ".xml")
            });
        }
        names
    }
}

/// By machine id.
type FileNames<'a> = BTreeMap<&'a str, (&'a Definition, String)>;

fn file_of(link: &Link, names: &FileNames) -> String {
    link.machine.as_ref().map_or_else(String::new, |machine| names[machine.id()].1.clone())
}

fn write(machine: &Definition, path_of: &dyn Fn(&Link) -> String) -> String {
    let (kind, max) = match machine.kind {
        Kind::Classic => (CLASSIC, None),
        Kind::Inertial => (INERTIAL, None),
        Kind::Stack => (STACK_BASED, None),
        Kind::Concurrent { max } => (CONCURRENT_STATES, Some(max.to_string())),
    };
    let mut out = Writer { text: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n".into(), depth: 0, machine, path_of };
    out.group(Tag::Machine, None, |out| {
        out.line(&format!("{}{kind}</{}>", opening(Tag::Kind, Some(flag(machine.is_probabilistic))), Tag::Kind.name()));
        out.value(Tag::MachineId, &machine.id.text);
        out.group(Tag::Body, max.as_deref(), |out| {
            out.value(Tag::Callback, &machine.callback.text);
            out.group(Tag::States, None, |out| machine.states.iter().for_each(|state| out.state(state)));
            out.group(Tag::Transitions, None, |out| machine.transitions.iter().for_each(|each| out.transition(each)));
        });
    });
    out.text
}

struct Writer<'a> {
    text: String,
    depth: usize,
    machine: &'a Definition,
    path_of: &'a dyn Fn(&Link) -> String,
}

impl Writer<'_> {
    fn state(&mut self, state: &StateDef) {
        self.group(Tag::State, Some(flag(state.is_initial)), |out| {
            out.value(Tag::StateName, &state.name.text);
            state.former_names.iter().for_each(|name| out.value(Tag::Was, &name.text));
            out.action(Tag::StateAction, &state.action);
            out.action(Tag::InAction, &state.in_action);
            out.action(Tag::OutAction, &state.out_action);
            out.value(Tag::SubMachine, &state.link.as_ref().map(out.path_of).unwrap_or_default());
            if out.machine.kind == Kind::Inertial || !state.latency.is_zero() {
                out.value(Tag::Latency, &write_milliseconds(state.latency));
            }
            if out.machine.kind == Kind::Stack || state.priority != 0 {
                out.value(Tag::Priority, &state.priority.to_string());
            }
            if let Some(credits) = state.credits {
                out.value(Tag::Credits, &credits.to_string());
            }
        });
    }

    fn transition(&mut self, transition: &TransitionDef) {
        self.group(Tag::Transition, None, |out| {
            out.value(Tag::TransitionName, &transition.name.text);
            out.value(Tag::Origin, &transition.origin.text);
            out.value(Tag::Destination, &transition.destination.text);
            out.action(Tag::TransitionAction, &transition.action);
            out.group(Tag::Events, None, |out| {
                for event in &transition.events {
                    out.group(Tag::Event, None, |out| {
                        out.value(Tag::EventId, &event.id.text);
                        out.value(Tag::EventType, if event.is_stackable { "STACKABLE" } else { "BASIC" });
                    });
                }
            });
            if out.machine.is_probabilistic || transition.probability != 100.0 {
                out.value(Tag::Probability, &transition.probability.to_string());
            }
        });
    }

    fn group(&mut self, tag: Tag, attribute: Option<&str>, contents: impl FnOnce(&mut Self)) {
        self.line(&opening(tag, attribute));
        self.depth += 1;
        contents(self);
        self.depth -= 1;
        self.line(&format!("</{}>", tag.name()));
    }

    fn action(&mut self, tag: Tag, action: &Option<Word>) {
        self.value(tag, action.as_ref().map_or("NULL", |action| &action.text));
    }

    fn value(&mut self, tag: Tag, value: &str) {
        self.line(&format!("<{0}>{1}</{0}>", tag.name(), escape(value)));
    }

    fn line(&mut self, line: &str) {
        self.text.extend(core::iter::repeat_n("  ", self.depth).chain([line, "\n"]));
    }
}

/// No element has more than one attribute.
fn opening(tag: Tag, attribute: Option<&str>) -> String {
    match tag.attributes().first().zip(attribute) {
        Some((key, value)) => format!("<{} {}=\"{value}\">", tag.name(), key.name()),
        None => format!("<{}>", tag.name()),
    }
}

fn flag(is_set: bool) -> &'static str {
    if is_set { "YES" } else { "NO" }
}
