//! Records as Chrome trace JSON: a process for each agent, a thread for each lane, a slice for each stay in a state.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter, Write};
use core::time::Duration;

use super::directory::{Address, Clocks, SeenState};
use super::recorder::{Fact, Record};

pub(super) fn write(records: &[Record], clocks: &Clocks, out: &mut Formatter<'_>) -> fmt::Result {
    let mut agents = BTreeMap::<_, Vec<_>>::new();
    for record in records {
        agents.entry(record.agent).or_default().push(record);
    }
    out.write_str("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[")?;
    let mut writer = Writer { out, separator: "\n", process: 0, last_id: 0, threads: BTreeMap::new() };
    for (agent, records) in &agents {
        writer.agent(*agent, records, clocks.times.get(agent).copied().unwrap_or_default())?;
    }
    out.write_str("\n]}\n")
}

struct Writer<'a, 'f> {
    out: &'a mut Formatter<'f>,
    separator: &'static str,
    process: usize,
    /// Processes and threads are numbered together: viewers expect unique ids of 32 bits, and an agent has 64.
    last_id: usize,
    /// The threads of this process. `None` has its events and transitions.
    threads: BTreeMap<Option<Address>, usize>,
}

impl Writer<'_, '_> {
    /// Writes one agent's records, which are not empty.
    fn agent(&mut self, agent: Option<u64>, records: &[&Record], end: Duration) -> fmt::Result {
        self.last_id += 1;
        self.process = self.last_id;
        self.threads.clear();
        let name = fmt::from_fn(|out| match agent {
            Some(agent) => write!(out, "agent {agent}"),
            None => out.write_str("machine"),
        });
        self.emit('M', "process_name", format_args!(r#""args":{{"name":"{name}"}}"#))?;
        let mut open = active_before(records);
        open.iter().try_for_each(|state| self.slice('B', state, records[0].time))?;
        for &&Record { time, ref fact, .. } in records {
            match fact {
                Fact::Enter(state) | Fact::Resume(state) => {
                    // It is still open if it was left in a call that was not observed.
                    self.close(&mut open, state, time)?;
                    open.push(state);
                    self.slice('B', state, time)?;
                }
                Fact::Exit(state) | Fact::Pause(state) => self.close(&mut open, state, time)?,
                Fact::Transition(..) | Fact::Event(..) => self.instant(fact, time)?,
                Fact::Degree(state, degree) => {
                    self.emit('C', &state.path, format_args!(r#"{},"args":{{"degree":{degree}}}"#, stamp(time)))?;
                }
            }
        }
        open.iter().rev().try_for_each(|state| self.slice('E', state, end))
    }

    /// Ends the slice of `state`, after any that it contains. A suspended state has none.
    fn close(&mut self, open: &mut Vec<&SeenState>, state: &SeenState, time: Duration) -> fmt::Result {
        let Some(index) = open.iter().rposition(|open| open.number == state.number) else { return Ok(()) };
        let ended: Vec<_> = open.extract_if(index.., |open| open.lane.0 == state.lane.0).collect();
        ended.iter().rev().try_for_each(|state| self.slice('E', state, time))
    }

    fn slice(&mut self, phase: char, state: &SeenState, time: Duration) -> fmt::Result {
        let thread = self.thread(Some(state.lane.0), &state.lane.1)?;
        self.emit(phase, &state.name, format_args!(r#""tid":{thread},{}"#, stamp(time)))
    }

    fn instant(&mut self, fact: &Fact, time: Duration) -> fmt::Result {
        let thread = self.thread(None, "events and transitions")?;
        self.emit('i', &fact.to_string(), format_args!(r#""tid":{thread},{},"s":"t""#, stamp(time)))
    }

    fn thread(&mut self, lane: Option<Address>, name: &str) -> Result<usize, fmt::Error> {
        if let Some(&thread) = self.threads.get(&lane) {
            return Ok(thread);
        }
        self.last_id += 1;
        let thread = self.last_id;
        self.threads.insert(lane, thread);
        self.emit('M', "thread_name", format_args!(r#""tid":{thread},"args":{{"name":{}}}"#, string(name)))?;
        Ok(thread)
    }

    fn emit(&mut self, phase: char, name: &str, fields: fmt::Arguments<'_>) -> fmt::Result {
        self.out.write_str(core::mem::replace(&mut self.separator, ",\n"))?;
        write!(self.out, r#"{{"ph":"{phase}","cat":"fsm","name":{},"pid":{},{fields}}}"#, string(name), self.process)
    }
}

/// The states that are left before they are seen to be entered, outermost first.
fn active_before<'a>(records: &[&'a Record]) -> Vec<&'a SeenState> {
    let mut seen = BTreeSet::new();
    let mut states = Vec::new();
    for record in records {
        match &record.fact {
            Fact::Enter(state) | Fact::Resume(state) => _ = seen.insert(state.number),
            Fact::Exit(state) | Fact::Pause(state) if seen.insert(state.number) => states.push(&**state),
            _ => {}
        }
    }
    states.reverse();
    states
}

/// The field for a time, in microseconds.
fn stamp(time: Duration) -> impl Display {
    fmt::from_fn(move |out| write!(out, r#""ts":{}.{:03}"#, time.as_micros(), time.subsec_nanos() % 1000))
}

/// A JSON string. A JSON library would add to the build of every game.
fn string(text: &str) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        text.chars().try_for_each(|character| match character {
            '"' | '\\' | ..' ' => write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.write_char(character),
        })?;
        out.write_char('"')
    })
}
