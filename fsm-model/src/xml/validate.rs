//! The rules of data machines, and the shared checks in the format's own words.

use alloc::{collections::BTreeMap, collections::BTreeSet, format, vec::Vec};

use super::Place;
use super::limits::{self, MAX_NAME_LENGTH};
use super::lower::{Depth, Flat};
use super::problem::{Log, describe, quoted};
use super::schema::Tag;
use super::spelling::{self, Hints};
use crate::check::check;
use crate::definition::{Definition, Kind, StateDef, TransitionDef, Word};
use crate::diagnostic::{Diagnostic, Kind as Fault};

pub(super) fn validate(outermost: &Definition, log: &mut Log) {
    if log.is_full() || !limits::check(outermost, log) {
        return;
    }
    let (mut by_id, mut hints) = (BTreeMap::new(), Hints::default());
    let machines = outermost.machines();
    for &machine in &machines {
        let first: &Definition = by_id.entry(machine.id()).or_insert(machine);
        let is_copy = || first.id.place.path() == machine.id.place.path() && first == machine;
        if !machine.id().is_empty() && !core::ptr::eq(first, machine) && !is_copy() {
            let message = format!("duplicate machine id {}; the first is at {}", quoted(machine.id()), first.id.place);
            log.error(&machine.id.place, message);
        }
        Rules { machine, log, hints: &mut hints }.check();
    }
    let warnings: Vec<_> = machines.into_iter().flat_map(|machine| shared_checks(machine, log)).collect();
    // Whatever an error left out would make a sound state look unreachable.
    if !log.has_errors() {
        warnings.iter().for_each(|found| log.warning(&found.loc, describe(found)));
        spelling::check(&Flat::new(outermost, Depth::All), log);
    }
}

/// Logs the errors, and returns the warnings.
fn shared_checks(machine: &Definition, log: &mut Log) -> Vec<Diagnostic<Place>> {
    let mut warnings = Vec::new();
    for found in check(&Flat::new(machine, Depth::One).draft) {
        match found.kind {
            Fault::DuplicateState(id) if machine.states[usize::from(id) - 1].name.text.is_empty() => {}
            Fault::Beaten => {
                let message = "this transition never fires on this event: an earlier one always takes it".into();
                let help = "put this one first, or give the earlier one a probability";
                warnings.push(Diagnostic { message, ..found }.with_help(help));
            }
            Fault::Unreachable | Fault::ForbiddenPush => warnings.push(found),
            _ => log.error(&found.loc, describe(&found)),
        }
    }
    warnings
}

struct Rules<'a> {
    machine: &'a Definition,
    log: &'a mut Log,
    hints: &'a mut Hints,
}

impl Rules<'_> {
    fn check(&mut self) {
        let machine = self.machine;
        self.required(&machine.id, Tag::MachineId);
        self.required(&machine.callback, Tag::Callback);
        machine.states.iter().for_each(|state| self.state(state));
        self.former_names();
        self.start();
        let states = machine.states.iter().map(|state| state.name.text.as_str()).collect();
        for transition in &machine.transitions {
            if !self.log.is_full() {
                self.transition(transition, &states);
            }
        }
    }

    fn state(&mut self, state: &StateDef) {
        self.required(&state.name, Tag::StateName);
        [&state.action, &state.in_action, &state.out_action].into_iter().flatten().for_each(|name| self.name(name));
        let kind = self.machine.kind;
        let is_concurrent = matches!(kind, Kind::Concurrent { .. });
        let misplaced = [
            (!state.latency.is_zero() && kind != Kind::Inertial, "latency", "an inertial"),
            (state.priority != 0 && kind != Kind::Stack, "priority", "a stack-based"),
            (state.credits > Some(0) && !is_concurrent, "number of credits", "a concurrent"),
        ];
        for (_, what, kind) in misplaced.into_iter().filter(|&(is_misplaced, ..)| is_misplaced) {
            let message = format!("the {what} of {} counts only in {kind} machine", quoted(&state.name.text));
            self.log.warning(&state.name.place, message);
        }
        if is_concurrent && state.is_initial && state.first_credits() == 0 {
            let message =
                format!("initial state {} has no credit, so it does not start active", quoted(&state.name.text));
            self.log.warning(&state.name.place, message);
        }
    }

    /// A name in an older save must stand for only one state.
    fn former_names(&mut self) {
        let states = &self.machine.states;
        let mut owners: BTreeMap<_, _> = states.iter().map(|state| (&state.name.text, &state.name.text)).collect();
        for (state, old) in states.iter().flat_map(|state| state.former_names.iter().map(move |old| (state, old))) {
            self.required(old, Tag::Was);
            if let Some(owner) = owners.insert(&old.text, &state.name.text).filter(|_| !old.text.is_empty()) {
                let (name, owner) = (quoted(&old.text), quoted(owner));
                self.log.error(&old.place, format!("{name} already stands for state {owner}; remove this `S_Was`"));
            }
        }
    }

    fn start(&mut self) {
        let Definition { id, kind, states, .. } = self.machine;
        let machine = if id.text.is_empty() { "this machine".into() } else { format!("machine {}", quoted(&id.text)) };
        let mut initial = states.iter().filter(|state| state.is_initial);
        let Some(first) = initial.clone().next() else {
            if let Some(state) = states.first() {
                let message = format!("{machine} has no initial state; mark one `Initial=\"YES\"`");
                self.log.error(&state.name.place, message);
            }
            return;
        };
        if !matches!(kind, Kind::Concurrent { .. }) {
            self.only_one_initial(initial.map(|state| &state.name));
        } else if initial.all(|state| state.first_credits() == 0) {
            self.log.error(&first.name.place, "no initial state holds a credit, so nothing would ever run");
        } else if states.iter().map(|state| u32::from(state.first_credits())).sum::<u32>() > u16::MAX.into() {
            self.log.error(&id.place, format!("the states of {machine} hold more than {} credits", u16::MAX));
        }
    }

    fn only_one_initial<'w>(&mut self, names: impl Iterator<Item = &'w Word>) {
        // A name that is missing or repeated has an error of its own.
        let mut seen = BTreeSet::new();
        let mut names = names.filter(|name| !name.text.is_empty() && seen.insert(&name.text));
        let Some(first) = names.next().map(|name| quoted(&name.text)) else { return };
        for extra in names {
            let name = quoted(&extra.text);
            let message = format!("{name} is initial, and so is {first}; only a concurrent machine has several");
            self.log.error(&extra.place, message);
        }
    }

    fn transition(&mut self, transition: &TransitionDef, states: &BTreeSet<&str>) {
        let TransitionDef { name, origin, destination, action, events, probability } = transition;
        for (end, tag) in [(origin, Tag::Origin), (destination, Tag::Destination)] {
            self.required(end, tag);
            if !end.text.is_empty() && !states.contains(end.text.as_str()) {
                let hint = self.hints.did_you_mean(&end.text, states.iter().copied());
                self.log.error(&end.place, format!("unknown state {}{hint}", quoted(&end.text)));
            }
        }
        action.iter().chain([name]).for_each(|name| self.name(name));
        events.iter().for_each(|event| self.required(&event.id, Tag::EventId));
        if let Some(action) = action.as_ref().filter(|_| origin == destination) {
            let message = format!("{} never runs: a self-loop gives only its state's action", quoted(&action.text));
            self.log.warning(&action.place, message);
        }
        let remark = match (self.machine.is_probabilistic, *probability) {
            _ if probability.is_nan() => return self.log.error(&origin.place, "a probability is not a number"),
            _ if events.is_empty() => "never fires: it lists no event",
            (true, 0.0) => "never fires: its probability is 0",
            (false, ..100.0) => "does not roll: its probability counts only with `Probabilistic=\"YES\"`",
            _ => return,
        };
        let (from, to) = (quoted(&origin.text), quoted(&destination.text));
        self.log.warning(&origin.place, format!("the transition from {from} to {to} {remark}"));
    }

    fn required(&mut self, word: &Word, tag: Tag) {
        if word.text.is_empty() {
            self.log.error(&word.place, format!("`{}` is not filled in; write a name in it", tag.name()));
        }
        self.name(word);
    }

    fn name(&mut self, word: &Word) {
        if word.text.chars().nth(MAX_NAME_LENGTH).is_some() {
            self.log.error(&word.place, format!("{} is longer than {MAX_NAME_LENGTH} characters", quoted(&word.text)));
        } else if let Some(hidden) = word.text.chars().find(|&letter| is_hidden(letter)) {
            let message =
                format!("{} holds the invisible character U+{:04X}; remove it", quoted(&word.text), hidden as u32);
            self.log.error(&word.place, message);
        }
    }
}

/// Such a character makes two names that look the same differ.
fn is_hidden(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
