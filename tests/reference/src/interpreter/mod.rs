//! The language's rules, run directly on a [`Spec`]. It is meant to be read, and uses nothing of the runtime.
//!
//! It has no random generator, so it needs a probe whose odds are certain.

mod bodies;
mod chains;
mod entry;
mod events;
mod fuzzy;
mod lines;
mod queries;
mod tick;
mod time;
mod transitions;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::probe::Probe;
use crate::spec::{Event, Goal, History, Id, Item, Kind, Site, Spec};
use crate::subject::{Call, Reply, Subject, View};
use crate::token::Token;
use time::Timer;

pub struct Interpreter<'a> {
    spec: &'a Spec,
    memory: Memory<'a>,
    room: events::Room,
}

/// All that lasts from one call to the next.
#[derive(Clone)]
struct Memory<'a> {
    has_started: bool,
    /// What each state holds between its entry and its exit.
    entered: BTreeMap<Id, Entered<'a>>,
    /// What each state holds at all times.
    kept: Vec<Kept>,
    queue: Vec<events::Queued>,
    visits: u64,
}

#[derive(Clone, Default)]
struct Entered<'a> {
    is_suspended: bool,
    /// Changes on each entry and suspension, so that a step can tell whether the state was left meanwhile.
    visit: u64,
    parameter: Option<Token>,
    local: Option<Token>,
    clock: u64,
    /// The time on its clock for which its timed lines have yet to be tested.
    untested: u64,
    latency: Timer,
    timers: BTreeMap<Site, Timer>,
    fuzzy_timer: Option<Timer>,
    /// The `after` lines that have had their turn, and the `when` lines that have since they turned true.
    used_up: BTreeSet<Site>,
    /// Those that have asked in vain, and ask again once nothing waits.
    unserved: BTreeSet<Site>,
    wait: Option<Wait<'a>>,
    pending: chains::Pending<'a>,
    /// In a stack, its suspended children, bottom first.
    underneath: Vec<Id>,
}

#[derive(Clone, Default)]
struct Kept {
    /// The children that were active when the region last exited.
    last_children: Vec<Id>,
    credits: u32,
    /// With certain odds, one child of a fuzzy region holds all the membership. `None` is the initial child.
    member: Option<Id>,
}

#[derive(Clone)]
struct Request<'a> {
    source: Id,
    /// The handler or line that made it. `None` from outside.
    item: Option<&'a Item>,
    goal: Goal,
    argument: Option<Token>,
    event: Option<Event>,
}

#[derive(Clone)]
struct Wait<'a> {
    request: Request<'a>,
    asked_this_tick: bool,
}

/// One call in progress.
struct Run<'a, 'r> {
    spec: &'a Spec,
    memory: &'r mut Memory<'a>,
    probe: &'r mut Probe,
    dt: Duration,
    flip_flopped: bool,
    overflowed: bool,
    events_handled: usize,
    step: Step,
    /// By root, the active states that `fsm.is_in` answers from while a parallel state visits its children.
    frozen: BTreeMap<Id, Vec<Id>>,
    /// The time that the transition under way passes on.
    late: u64,
    /// By root, the least that was passed on to a final state in this step.
    latest_finish: BTreeMap<Id, u64>,
    /// By root, where time stops because of the machines around it.
    stops_of_host: BTreeMap<Id, time::Stops>,
    /// By root, the last state that owes periods for want of room, and how much of the tick lies past the first of all those.
    owed: BTreeMap<Id, (Id, u64)>,
    /// The roots of the machines that have put periods off.
    put_off: BTreeSet<Id>,
    /// States with a later visit were entered or resumed in this tick or event.
    visits_before_step: u64,
    room: events::Room,
}

/// What has happened in the current tick or event.
#[derive(Default)]
struct Step {
    has_transition: bool,
    /// A state for each credit that it has received.
    received: Vec<Id>,
    stayed: Vec<Id>,
    /// The parallel children that a transition from above has changed.
    steered: Vec<Id>,
}

impl<'a> Interpreter<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let kept = vec![Kept::default(); spec.states.len()];
        let memory = Memory { has_started: false, entered: BTreeMap::new(), kept, queue: Vec::new(), visits: 0 };
        Interpreter { spec, memory, room: events::Room::of(spec) }
    }
}

impl Subject for Interpreter<'_> {
    fn call(&mut self, call: Call, probe: &mut Probe) -> Reply {
        let mut run = Run {
            spec: self.spec,
            memory: &mut self.memory,
            probe,
            dt: if let Call::Process(dt) = call { dt } else { Duration::ZERO },
            flip_flopped: false,
            overflowed: false,
            events_handled: 0,
            step: Step::default(),
            frozen: BTreeMap::new(),
            late: 0,
            latest_finish: BTreeMap::new(),
            stops_of_host: BTreeMap::new(),
            owed: BTreeMap::new(),
            put_off: BTreeSet::new(),
            visits_before_step: 0,
            room: self.room,
        };
        let reply = run.call(call);
        run.finish(reply)
    }

    fn views(&self) -> Vec<View> {
        self.memory.views(self.spec)
    }
}

impl<'a> Run<'a, '_> {
    fn call(&mut self, call: Call) -> Reply {
        let is_new = !std::mem::replace(&mut self.memory.has_started, true);
        match call {
            Call::Stop => self.stop(),
            Call::Reset => {
                self.stop();
                self.memory.forget(self.spec, 0);
                self.start();
            }
            _ if is_new || call == Call::Start => self.start(),
            _ => {}
        }
        self.handle_queue();
        let flip_flopped_before = self.end_flip_flop();
        let is_running = self.memory.is_active(0);
        self.begin_step();
        let takes_input = is_running && !self.memory.is_done(self.spec, 0);
        let mut reply = if matches!(call, Call::Send(_)) { Reply::Ignored } else { Reply::Ok };
        match call {
            Call::Process(_) if takes_input => self.tick_machine(0),
            Call::Send(event) if takes_input => reply = self.send(event),
            Call::SetState(target) if is_running => reply = self.force(target),
            _ => {}
        }
        let has_own_work = matches!(call, Call::Process(_) | Call::Send(_) | Call::SetState(_));
        if has_own_work {
            self.handle_queue();
        }
        self.flip_flopped |= flip_flopped_before;
        reply
    }

    fn begin_step(&mut self) {
        self.visits_before_step = self.memory.visits;
        self.late = 0;
        self.latest_finish.clear();
    }

    /// Gives up what a flip-flop has left pending, and says whether there was one.
    fn end_flip_flop(&mut self) -> bool {
        if self.flip_flopped {
            self.memory.entered.values_mut().for_each(|state| state.pending = chains::Pending::default());
        }
        std::mem::take(&mut self.flip_flopped)
    }

    fn finish(&mut self, reply: Reply) -> Reply {
        if self.end_flip_flop() {
            return Reply::FlipFlop;
        }
        if self.overflowed && reply != Reply::NeedsArguments { Reply::QueueFull } else { reply }
    }

    fn start(&mut self) {
        if !self.memory.is_active(0) {
            self.start_machine(0, History::None);
        }
    }

    fn stop(&mut self) {
        if self.memory.is_active(0) {
            self.exit(0, None);
        }
        self.memory.queue.clear();
        self.overflowed = false;
    }

    fn force(&mut self, target: Id) -> Reply {
        if self.spec.lineage(target).any(|state| self.spec[state].has_parameter) {
            return Reply::NeedsArguments;
        }
        self.take(Request { source: 0, item: None, goal: Goal::To(target), argument: None, event: None });
        self.run_chain(0, 1);
        Reply::Ok
    }

    fn at(&mut self, state: Id) -> &mut Entered<'a> {
        self.memory.entered.get_mut(&state).expect("the state is entered")
    }

    /// Whether the call goes on, and the state has been active ever since `visit` was read.
    fn is_still(&self, state: Id, visit: u64) -> bool {
        !self.flip_flopped && self.memory.entered.get(&state).is_some_and(|now| now.visit == visit)
    }

    /// Calls `visit` on each child that is active now, unless it has been left by its turn.
    fn visit_children(&mut self, state: Id, mut visit: impl FnMut(&mut Self, Id)) {
        let root = self.spec[state].root;
        let freezes = self.spec[state].kind == Kind::Parallel && !self.frozen.contains_key(&root);
        if freezes {
            self.frozen.insert(root, self.memory.active_members(self.spec, root));
        }
        let outside = |child: &Id| self.spec[*child].parent != Some(state);
        self.step.received.retain(outside);
        self.step.stayed.retain(outside);
        let children = self.memory.active_children(self.spec, state);
        let visits: Vec<u64> = children.iter().map(|&child| self.at(child).visit).collect();
        for (child, since) in children.into_iter().zip(visits) {
            if self.is_still(child, since) {
                visit(self, child);
            }
        }
        if freezes {
            self.frozen.remove(&root);
        }
    }
}
