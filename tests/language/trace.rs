//! Machines that write down what they do.

use std::fmt::Display;
use std::time::Duration;

use fsm_runtime::{Drive, Outcome};

/// The events of every traced machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    T,
    U,
    V,
    N(u32),
}

/// The context of every traced machine: what it has said, and inputs for its guards.
#[derive(Clone, Default)]
pub struct Trace {
    words: Vec<String>,
    pub a: bool,
    pub b: bool,
    pub x: f32,
}

impl Trace {
    pub fn say(&mut self, word: impl Display) {
        self.words.push(word.to_string());
    }

    /// Says `word` from inside an expression.
    pub fn eval<T>(&mut self, word: &str, value: T) -> T {
        self.say(word);
        value
    }

    /// What has been said since the last time.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.words).join(" ")
    }
}

/// A machine over [`Signal`] and [`Trace`]. `Traced A { … }` is a state that says `+A` on entry and `-A` on exit.
macro_rules! traced {
    ($(#[$attr:meta])* $name:ident($t:ident) { $($body:tt)* }) => {
        traced!(@ $t [$(#[$attr])* machine $name($t: &mut crate::trace::Trace)] [] [events crate::trace::Signal;] $($body)*);
    };
    (@ $t:ident $head:tt [$($open:tt)*] [$($done:tt)*] Traced $state:ident { $($inner:tt)* } $($rest:tt)*) => {
        traced!(@ $t $head [([$($done)* State $state] [$($rest)*]) $($open)*] [
            OnEnter { $t.say(concat!("+", stringify!($state))); }
            OnExit { $t.say(concat!("-", stringify!($state))); }
        ] $($inner)*);
    };
    (@ $t:ident $head:tt [$($open:tt)*] [$($done:tt)*] State $state:ident $(($($params:tt)*))? { $($inner:tt)* } $($rest:tt)*) => {
        traced!(@ $t $head [([$($done)* State $state $(($($params)*))?] [$($rest)*]) $($open)*] [] $($inner)*);
    };
    (@ $t:ident $head:tt $open:tt [$($done:tt)*] $next:tt $($rest:tt)*) => {
        traced!(@ $t $head $open [$($done)* $next] $($rest)*);
    };
    (@ $t:ident $head:tt [([$($outer:tt)*] [$($rest:tt)*]) $($open:tt)*] [$($done:tt)*]) => {
        traced!(@ $t $head [$($open)*] [$($outer)* { $($done)* }] $($rest)*);
    };
    (@ $t:ident [$($head:tt)*] [] [$($done:tt)*]) => {
        fsm_runtime::state_machine! { $($head)* { $($done)* } }
    };
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A machine and its trace. Each call gives what was said in it, and then its error if it failed.
#[derive(Clone)]
pub struct Run<M> {
    pub machine: M,
    pub t: Trace,
    /// Of the last event sent.
    pub outcome: Option<Outcome>,
}

impl<M: for<'a> Drive<(&'a mut Trace,)>> Run<M> {
    pub fn new() -> Self {
        Self { machine: M::seeded(1), t: Trace::default(), outcome: None }
    }

    pub fn started() -> Self {
        let mut run = Self::new();
        run.start();
        run
    }

    pub fn start(&mut self) -> String {
        let result = self.machine.start((&mut self.t,));
        self.said(result)
    }

    pub fn reset(&mut self) -> String {
        let result = self.machine.reset((&mut self.t,));
        self.said(result)
    }

    pub fn stop(&mut self) -> String {
        self.machine.stop((&mut self.t,));
        self.t.take()
    }

    pub fn tick(&mut self, millis: u64) -> String {
        let result = self.machine.process(ms(millis), (&mut self.t,));
        self.said(result)
    }

    /// What each of several ticks said, with `|` between them.
    pub fn ticks(&mut self, count: usize, millis: u64) -> String {
        (0..count).map(|_| self.tick(millis)).collect::<Vec<_>>().join("|")
    }

    pub fn send(&mut self, event: M::Event) -> String {
        let result = self.machine.send(event, (&mut self.t,));
        self.outcome = result.ok();
        self.said(result.map(drop))
    }

    /// What each of several events said, with `|` between them.
    pub fn sends(&mut self, events: impl IntoIterator<Item = M::Event>) -> String {
        events.into_iter().map(|event| self.send(event)).collect::<Vec<_>>().join("|")
    }

    pub fn set(&mut self, state: M::State) -> String {
        let result = self.machine.set_state(state, (&mut self.t,));
        self.said(result)
    }

    pub fn active(&self) -> String {
        names(self.machine.active_states())
    }

    pub fn stack(&self) -> String {
        names(self.machine.stack())
    }

    fn said(&mut self, result: Result<(), fsm_runtime::Error>) -> String {
        if let Err(error) = result {
            self.t.say(format_args!("{error:?}"));
        }
        self.t.take()
    }
}

fn names(states: impl Iterator<Item = impl Display>) -> String {
    states.map(|state| state.to_string()).collect::<Vec<_>>().join(" ")
}

/// Asserts that `counts` are within 4.5 standard deviations of `shares` of their sum.
#[track_caller]
pub fn assert_shares<const N: usize>(counts: [u32; N], shares: [f64; N]) {
    let total = f64::from(counts.iter().sum::<u32>());
    for (count, share) in counts.into_iter().zip(shares) {
        let tolerance = 4.5 * (total * share * (1.0 - share)).sqrt();
        assert!((f64::from(count) - total * share).abs() <= tolerance, "{counts:?} are not in the shares {shares:?}");
    }
}
