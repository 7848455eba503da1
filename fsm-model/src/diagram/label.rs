//! The words for states and edges, in the spelling of the language. No format's escapes are in them yet.

use core::fmt::{Display, Formatter, Result, from_fn};

use crate::chart::{Caller, Chance, Edge, History, Region, State, Target, Time, Trigger, Weight};

/// Writes items with a separator between them.
pub struct List<'a, 'f> {
    out: &'a mut Formatter<'f>,
    separator: &'static str,
    pub is_empty: bool,
}

impl<'a, 'f> List<'a, 'f> {
    pub fn new(out: &'a mut Formatter<'f>, separator: &'static str) -> Self {
        Self { out, separator, is_empty: true }
    }

    pub fn add(&mut self, item: &dyn Display) -> Result {
        let separator = if core::mem::take(&mut self.is_empty) { "" } else { self.separator };
        write!(self.out, "{separator}{item}")
    }

    fn add_some(&mut self, word: &str, value: Option<impl Display>) -> Result {
        value.map_or(Ok(()), |value| self.add(&format_args!("{word} {value}")))
    }
}

/// What is declared in a state besides its lines, such as `stack, history`. It may be empty.
pub fn notes(state: &State<impl AsRef<str>>) -> impl Display {
    from_fn(move |out| {
        let mut list = List::new(out, ", ");
        if state.is_final {
            list.add(&"final")?;
        }
        list.add_some("machine", state.sub_machine.as_ref().map(AsRef::as_ref))?;
        match &state.region {
            Region::Finite => {}
            Region::Fuzzy { every: None } => list.add(&"fuzzy")?,
            Region::Fuzzy { every } => list.add_some("fuzzy every", every.as_ref().map(time))?,
            Region::Stack => list.add(&"stack")?,
            Region::Concurrent { max: u16::MAX } => list.add(&"concurrent")?,
            Region::Concurrent { max } => list.add_some("concurrent max", Some(max))?,
            Region::Parallel => list.add(&"parallel")?,
        }
        match state.history {
            History::None => {}
            History::Shallow => list.add(&"history")?,
            History::Deep => list.add(&"history deep")?,
        }
        list.add_some("priority", state.priority)?;
        list.add_some("credits", (state.credits > 0).then_some(state.credits))?;
        list.add_some("latency", state.latency.as_ref().map(time))
    })
}

/// An edge without the state that it names, such as `push on Noise chance 10% if npc.is_awake`.
pub fn edge(edge: &Edge<impl AsRef<str>>) -> impl Display {
    from_fn(move |out| {
        let mut list = List::new(out, " ");
        match edge.target {
            Target::State(_) if matches!(edge.trigger, Trigger::Call(_)) => list.add(&"set_state")?,
            Target::State(_) => {}
            Target::Stay => list.add(&"stay")?,
            Target::Push(_) => list.add(&"push")?,
            Target::Pop => list.add(&"pop")?,
            Target::Clear(_) => list.add(&"clear")?,
        }
        trigger(&edge.trigger, &mut list)?;
        list.add_some("chance", edge.chance.as_ref().map(chance))?;
        list.add_some("if", edge.guard.as_ref().map(AsRef::as_ref))?;
        match &edge.weight {
            Some(Weight::Choose(weight)) => list.add(&format_args!("(choose: {})", weight.as_ref())),
            Some(Weight::Best(score)) => list.add(&format_args!("(best: {})", score.as_ref())),
            Some(Weight::By(share)) => list.add_some("by", Some(share.as_ref())),
            None if list.is_empty => list.add(&"always"),
            None => Ok(()),
        }
    })
}

fn trigger(trigger: &Trigger<impl AsRef<str>>, list: &mut List) -> Result {
    match trigger {
        Trigger::Polled => Ok(()),
        Trigger::Event(pattern) => list.add_some("on", Some(pattern.as_ref())),
        Trigger::After(delay) => list.add_some("after", Some(time(delay))),
        Trigger::Every(period) => list.add_some("every", Some(time(period))),
        Trigger::When(condition) => list.add_some("when", Some(condition.as_ref())),
        Trigger::Enter => list.add(&"on enter"),
        Trigger::Done => list.add(&"on done"),
        Trigger::Call(handler) => list.add_some("in", Some(caller(handler))),
    }
}

fn caller(caller: &Caller<impl AsRef<str>>) -> impl Display {
    from_fn(move |out| match caller {
        Caller::Enter => out.write_str("OnEnter"),
        Caller::Update => out.write_str("OnUpdate"),
        Caller::Every(period) => write!(out, "OnEvery({})", time(period)),
        Caller::Event(pattern) => write!(out, "OnEvent({})", pattern.as_ref()),
        Caller::Resume => out.write_str("OnResume"),
        Caller::Member => out.write_str("OnMember"),
    })
}

fn time(time: &Time<impl AsRef<str>>) -> impl Display {
    from_fn(move |out| match time {
        Time::Fixed(duration) => write!(out, "{duration:?}"),
        Time::Computed(source) => write!(out, "({})", source.as_ref()),
    })
}

fn chance(chance: &Chance<impl AsRef<str>>) -> impl Display {
    from_fn(move |out| match chance {
        Chance::Percent(percent) => write!(out, "{percent}%"),
        Chance::Computed(source) => write!(out, "({})", source.as_ref()),
    })
}
