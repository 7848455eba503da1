//! Puts each generated machine behind [`Subject`]. Generic code here is compiled once for every machine,
//! so it only passes calls on.

use std::sync::LazyLock;

use fsm_runtime::{Drive, Error, Machine, Outcome, StateEnum};

use crate::probe::Probe;
use crate::spec::{Event, Id, Spec};
use crate::subject::{Call, Reply, Subject, View};

/// A generated machine and its description.
pub struct Case {
    pub spec: Spec,
    construct: Constructor,
}

type Constructor = fn(u64) -> Box<dyn Forkable>;

pub trait Forkable: Subject {
    fn fork(&self) -> Box<dyn Forkable>;
}

/// What the build script tells of each machine and sub-machine.
pub trait Generated: Machine + Clone + 'static {
    const ROOT: Id;
    /// Its states, in declaration order.
    const IDS: &[Id];

    fn add_sub_views(&self, views: &mut Vec<View>);
}

/// A generated machine that is no sub-machine.
pub trait Outermost: Generated<Event = Event> + for<'p> Drive<(&'p mut Probe,)> {}

impl<M: Generated<Event = Event> + for<'p> Drive<(&'p mut Probe,)>> Outermost for M {}

pub fn cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let case = |(seed, construct)| Case { spec: Spec::generate(seed), construct };
        all_machines!(construct as Constructor).into_iter().map(case).collect()
    });
    &CASES
}

impl Case {
    pub fn seeded(&self, seed: u64) -> Box<dyn Forkable> {
        (self.construct)(seed)
    }
}

fn construct<M: Outermost>(seed: u64) -> Box<dyn Forkable> {
    Box::new(M::seeded(seed))
}

impl<M: Outermost> Forkable for M {
    fn fork(&self) -> Box<dyn Forkable> {
        Box::new(self.clone())
    }
}

impl<M: Outermost> Subject for M {
    fn call(&mut self, call: Call, probe: &mut Probe) -> Reply {
        let context = (probe,);
        reply(match call {
            Call::Send(event) => return send_reply(self.send(event, context)),
            Call::Process(dt) => self.process(dt, context),
            Call::SetState(id) => self.set_state(M::State::ALL[index_of(M::IDS, id)], context),
            Call::Start => self.start(context),
            Call::Reset => self.reset(context),
            Call::Stop => {
                self.stop(context);
                Ok(())
            }
        })
    }

    fn views(&self) -> Vec<View> {
        let mut views = Vec::new();
        add_views(self, &mut views);
        views
    }
}

fn index_of(ids: &[Id], id: Id) -> usize {
    ids.binary_search(&id).expect("the state is the machine's own")
}

pub fn reply(result: Result<(), Error>) -> Reply {
    match result {
        Ok(()) => Reply::Ok,
        Err(Error::FlipFlop { .. }) => Reply::FlipFlop,
        Err(Error::QueueFull { .. }) => Reply::QueueFull,
        Err(Error::NeedsArguments { .. }) => Reply::NeedsArguments,
        Err(error) => panic!("no call should give `{error}`"),
    }
}

pub fn send_reply(result: Result<Outcome, Error>) -> Reply {
    match result {
        Ok(Outcome::Transitioned) => Reply::Transitioned,
        Ok(Outcome::Handled) => Reply::Handled,
        Ok(Outcome::Deferred) => Reply::Deferred,
        Ok(Outcome::Ignored) => Reply::Ignored,
        Err(error) => reply(Err(error)),
    }
}

pub fn add_views<M: Generated>(machine: &M, views: &mut Vec<View>) {
    let (is_running, is_done, state) = (machine.is_running(), machine.is_done(), M::IDS[machine.state().index()]);
    let mut view = View { root: M::ROOT, is_running, is_done, state, ..View::default() };
    for state in machine.active_states() {
        view.active.push(M::IDS[state.index()]);
    }
    for state in machine.stack() {
        view.suspended.push(M::IDS[state.index()]);
    }
    for index in 0..M::IDS.len() {
        let state = M::State::ALL[index];
        view.add(M::IDS[index], machine.is_in(state), machine.degree(state), machine.credits(state));
    }
    views.push(view);
    machine.add_sub_views(views);
}

impl View {
    fn add(&mut self, state: Id, is_in: bool, degree: f32, credits: u32) {
        assert_eq!(is_in, self.active.contains(&state), "`is_in` and `active_states` differ on S{state}");
        self.degrees.extend((degree != 0.0).then_some((state, degree)));
        self.credits.extend((credits != 0).then_some((state, credits)));
    }
}

pub fn id_or_zero<S: StateEnum>(state: Option<S>) -> u64 {
    state.map_or(0, |state| parse_id(state.name()))
}

fn parse_id(name: &str) -> u64 {
    name[1..].parse().expect("a state's name is `S` and its id")
}
