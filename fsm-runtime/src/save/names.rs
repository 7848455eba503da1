//! The names by which a save knows states, lines and timers.

use alloc::{borrow::Cow, collections::BTreeMap, format, string::String, vec::Vec};

use fsm_model::chart::{Caller, Chart, Id, ROOT, Region, Target, Time, Trigger};
use fsm_model::layout::{Layout, Length, Node, Route, TimerKind};

use crate::live::Stored;
use crate::live::facts::routes_of;

/// The root's name. No state of a compiled machine can have it, and the machine itself may be renamed.
pub(super) const ROOT_NAME: &str = "self";

pub(crate) struct Names<'a, Text = &'static str> {
    pub chart: Chart<'a, Text>,
    /// The source text of each computed `OnEvery` period, by timer.
    pub periods: &'a [(u32, &'a str)],
    /// Whether names repeat, so that a state goes by its path: `/Outer/Inner`.
    pub by_path: bool,
}

/// The names of a run of routes or timers.
pub(crate) struct Keys {
    first: u32,
    keys: Vec<String>,
}

impl Keys {
    /// Numbers the second and later uses of a name.
    fn new(first: u32, names: impl Iterator<Item = String>) -> Self {
        let mut uses = BTreeMap::<String, u32>::new();
        let keys = names.map(|name| {
            let count = uses.entry(squeezed(&name).collect()).or_default();
            *count += 1;
            if *count == 1 { name } else { format!("{name} #{count}") }
        });
        Self { first, keys: keys.collect() }
    }

    pub fn name(&self, row: u32) -> String {
        self.keys[(row - self.first) as usize].clone()
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.keys.iter().position(|key| squeezed(key).eq(squeezed(name))).map(|index| self.first + index as u32)
    }
}

/// Reformatting the source must not rename anything.
fn squeezed(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

/// Whether the route with this name has the trigger. The machine may no longer have it, so this goes by the text.
pub(super) fn has_trigger(route: &str, wanted: &Trigger<&str>) -> bool {
    has_words(route, &trigger(wanted))
}

/// Whether the latch belongs to the line of the route, by their names.
/// The options of a `choose` or `best` share the latch of the first, whose target differs.
pub(super) fn is_latch_of(latch: &str, route: &str, has_options: bool) -> bool {
    if latch.starts_with("when ") {
        return has_words(route, latch);
    }
    latch == route || (has_options && latch.find(" after ").is_some_and(|at| has_words(route, &latch[at + 1..])))
}

/// Whether `words` follow the target in a route's name, up to its end, its guard or its number.
fn has_words(route: &str, words: &str) -> bool {
    let words = words.rsplit_once(" #").map_or(words, |(unnumbered, _)| unnumbered);
    let rest = route.split_once(&format!(" {words}")).map(|(_, rest)| rest);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" if ") || rest.starts_with(" #"))
}

/// The chart and layout of a compiled machine, which outlive a loan of it.
pub(super) fn constants(machine: &dyn Stored) -> (Chart<'static>, Layout<'static>) {
    machine.constants().expect("only compiled machines come here")
}

impl Names<'static> {
    pub fn of(machine: &dyn Stored) -> Self {
        Self { chart: constants(machine).0, periods: machine.periods(), by_path: false }
    }
}

impl<'a, Text: AsRef<str>> Names<'a, Text> {
    fn own_name(&self, state: Id) -> &'a str {
        self.chart.state(state).name.as_ref()
    }

    pub fn state(&self, state: Id) -> Cow<'a, str> {
        if state == ROOT {
            return ROOT_NAME.into();
        } else if !self.by_path {
            return self.own_name(state).into();
        }
        let parent = self.chart.state(state).parent;
        let prefix = if parent == ROOT { "".into() } else { self.state(parent) };
        format!("{prefix}/{}", self.own_name(state).replace('%', "%25").replace('/', "%2F")).into()
    }

    pub fn find(&self, name: &str) -> Option<Id> {
        if name == ROOT_NAME {
            return Some(ROOT);
        } else if !self.by_path {
            return self.chart.ids().skip(1).find(|&state| self.own_name(state) == name);
        }
        name.strip_prefix('/')?.split('/').try_fold(ROOT, |parent, step| {
            let step = step.replace("%2F", "/").replace("%25", "%");
            self.chart.children(parent).find(|&child| self.own_name(child) == step)
        })
    }

    /// A state's routes, each named by its target, trigger and guard.
    pub fn routes(&self, layout: Layout<'_>, node: &Node) -> Keys {
        Keys::new(node.routes, routes_of(layout, node).iter().map(|route| self.route(route)))
    }

    /// The same, but the value of a `when` line's condition does not depend on where the line leads.
    pub fn latches(&self, layout: Layout<'_>, node: &Node) -> Keys {
        let lines = routes_of(layout, node).chunk_by(|left, right| left.line == right.line);
        let names = lines.flat_map(|line| line.iter().enumerate()).map(|(option, route)| {
            match &self.chart.edges[route.index as usize].trigger {
                when @ Trigger::When(_) if option == 0 => trigger(when),
                _ => self.route(route),
            }
        });
        Keys::new(node.routes, names)
    }

    /// A state's timers, each named by its kind and length.
    pub fn timers(&self, layout: Layout<'_>, node: &Node) -> Keys {
        let names = layout.timers[node.timers.range()].iter().zip(node.timers.start..).map(|(timer, row)| {
            match (timer.kind, timer.length) {
                (TimerKind::Latency, _) => "latency".into(),
                (TimerKind::FuzzyStep, _) => match &self.chart.state(node.id).region {
                    Region::Fuzzy { every: Some(period) } => format!("fuzzy every {}", time(period)),
                    _ => String::new(),
                },
                (TimerKind::OnEvery, Length::Fixed(nanos)) => format!("OnEvery({})", seconds(nanos.into())),
                (TimerKind::OnEvery, Length::Computed(_)) => {
                    format!("OnEvery({})", self.periods.iter().find(|period| period.0 == row).map_or("", |it| it.1))
                }
                (TimerKind::After | TimerKind::Every, _) => {
                    // A line with no timer holds the row of the next one that has.
                    let line = routes_of(layout, node).iter().rfind(|route| {
                        let trigger = &self.chart.edges[route.index as usize].trigger;
                        route.timer == row && matches!(trigger, Trigger::After(_) | Trigger::Every(_))
                    });
                    line.map_or_else(String::new, |route| trigger(&self.chart.edges[route.index as usize].trigger))
                }
            }
        });
        Keys::new(node.timers.start, names)
    }

    fn route(&self, route: &Route) -> String {
        let edge = &self.chart.edges[route.index as usize];
        let mut name = match edge.target {
            Target::State(state) => self.state(state).into_owned(),
            Target::Push(state) => format!("push {}", self.state(state)),
            Target::Clear(state) => format!("clear {}", self.state(state)),
            Target::Stay => "stay".into(),
            Target::Pop => "pop".into(),
        };
        if !matches!(edge.trigger, Trigger::Polled) {
            name.extend([" ", &trigger(&edge.trigger)]);
        }
        if let Some(guard) = &edge.guard {
            name.extend([" if ", guard.as_ref()]);
        }
        name
    }
}

// Diagrams spell these too, but their labels are free to change and these are not.
fn trigger<Text: AsRef<str>>(trigger: &Trigger<Text>) -> String {
    match trigger {
        Trigger::Event(pattern) => format!("on {}", pattern.as_ref()),
        Trigger::Polled => String::new(),
        Trigger::After(length) => format!("after {}", time(length)),
        Trigger::Every(period) => format!("every {}", time(period)),
        Trigger::When(condition) => format!("when {}", condition.as_ref()),
        Trigger::Enter => "on enter".into(),
        Trigger::Done => "on done".into(),
        Trigger::Call(Caller::Enter) => "in OnEnter".into(),
        Trigger::Call(Caller::Update) => "in OnUpdate".into(),
        Trigger::Call(Caller::Resume) => "in OnResume".into(),
        Trigger::Call(Caller::Member) => "in OnMember".into(),
        Trigger::Call(Caller::Every(period)) => format!("in OnEvery({})", time(period)),
        Trigger::Call(Caller::Event(pattern)) => format!("in OnEvent({})", pattern.as_ref()),
    }
}

fn time<Text: AsRef<str>>(time: &Time<Text>) -> String {
    match time {
        Time::Fixed(length) => seconds(length.as_nanos()),
        Time::Computed(text) => format!("({})", text.as_ref()),
    }
}

fn seconds(nanos: u128) -> String {
    let exact = format!("{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000);
    format!("{}s", exact.trim_end_matches('0').trim_end_matches('.'))
}
