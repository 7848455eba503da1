//! What the tests drive: a compiled machine or the interpreter, behind one trait.

use std::time::Duration;

use crate::probe::Probe;
use crate::spec::{Event, Id};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Process(Duration),
    Send(Event),
    SetState(Id),
    Start,
    Stop,
    Reset,
}

/// A call's outcome or error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Ok,
    Transitioned,
    Handled,
    Deferred,
    Ignored,
    FlipFlop,
    QueueFull,
    NeedsArguments,
    Panicked,
}

/// The answers to every query on one machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub root: Id,
    pub is_running: bool,
    pub is_done: bool,
    pub state: Id,
    pub active: Vec<Id>,
    pub suspended: Vec<Id>,
    /// Those above zero.
    pub degrees: Vec<(Id, f32)>,
    /// Those above zero, of the children of concurrent regions.
    pub credits: Vec<(Id, u32)>,
}

pub trait Subject {
    fn call(&mut self, call: Call, probe: &mut Probe) -> Reply;

    /// The machine, then each sub-machine whose state is active.
    fn views(&self) -> Vec<View>;
}
