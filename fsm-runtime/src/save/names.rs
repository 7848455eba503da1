//! The names by which a save knows states, lines and timers.

use alloc::{borrow::Cow, collections::BTreeMap, format, string::String, vec::Vec};
use core::fmt::Write;
use core::time::Duration;

use fsm_model::chart::{Caller, Chart, Id, ROOT, Region, Target, Time, Trigger};
use fsm_model::layout::{Layout, Length, Node, Route, TimerKind};

use crate::live::facts::lines_of;
use crate::live::{Labels, Stored};

/// The root's name. No state of a compiled machine can have it, and the machine itself may be renamed.
pub(super) const ROOT_NAME: &str = "self";

pub(crate) struct Names<'a, Text = &'static str> {
    pub chart: Chart<'a, Text>,
    pub labels: Labels<'a, Text>,
    /// Whether names repeat, so that a state goes by its path: `/Outer/Inner`.
    pub by_path: bool,
}

/// The names of a run of routes or timers.
pub(crate) struct Keys {
    first: u32,
    keys: Vec<Key>,
}

pub(super) struct Key {
    pub name: String,
    /// Whether it is the second or a later route of its line.
    pub is_option: bool,
}

impl Keys {
    /// Adds the hash of each one's code to its name, and numbers the second and later uses of a name.
    fn new(first: u32, names: impl Iterator<Item = (Key, Option<u16>)>) -> Self {
        let mut uses = BTreeMap::<String, u32>::new();
        let keys = names.map(|(mut key, hash)| {
            let mut bare = String::with_capacity(key.name.len());
            bare.extend(squeezed(&key.name));
            let count = uses.entry(bare).or_default();
            *count += 1;
            if let Some(hash) = hash {
                _ = write!(key.name, " @{hash:04x}");
            }
            if *count > 1 {
                _ = write!(key.name, " #{count}");
            }
            key
        });
        Self { first, keys: keys.collect() }
    }

    pub fn name(&self, row: u32) -> &str {
        &self.keys[(row - self.first) as usize].name
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Key)> {
        (self.first..).zip(&self.keys)
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let exact = self.iter().find(|(_, key)| key.name == name);
        exact.or_else(|| self.iter().find(|(_, key)| squeezed(&key.name).eq(squeezed(name)))).map(|(row, _)| row)
    }
}

/// Reformatting the source must not rename anything.
pub(super) fn squeezed(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

fn label<T>(labels: &[(u32, T)], row: u32) -> Option<&T> {
    labels.binary_search_by_key(&row, |label| label.0).ok().map(|index| &labels[index].1)
}

/// The chart and layout of a compiled machine, which outlive a loan of it.
pub(super) fn constants(machine: &dyn Stored) -> (Chart<'static>, Layout<'static>) {
    machine.constants().expect("only compiled machines come here")
}

impl Names<'static> {
    pub fn of(machine: &dyn Stored) -> Self {
        Self { chart: constants(machine).0, labels: machine.labels(), by_path: false }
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

    /// The state that has this name, or had it.
    pub fn find(&self, name: &str) -> Option<Id> {
        if name == ROOT_NAME {
            return Some(ROOT);
        } else if !self.by_path {
            let current = self.chart.ids().skip(1).find(|&state| self.own_name(state) == name);
            return current.or_else(|| self.once_named(name).next());
        }
        name.strip_prefix('/')?.split('/').try_fold(ROOT, |parent, step| {
            let step = step.replace("%2F", "/").replace("%25", "%");
            let current = self.chart.children(parent).find(|&child| self.own_name(child) == step);
            current.or_else(|| self.once_named(&step).find(|&state| self.chart.state(state).parent == parent))
        })
    }

    fn once_named(&self, name: &str) -> impl Iterator<Item = Id> {
        self.labels.former_names.iter().filter(move |(_, old)| old.as_ref() == name).map(|&(state, _)| state)
    }

    /// A state's routes, each named by its target, trigger, guard and `do` block.
    pub fn routes(&self, layout: Layout<'_>, node: &Node) -> Keys {
        let routes = lines_of(layout, node).flat_map(|line| line.iter().enumerate());
        Keys::new(node.routes, routes.map(|(option, route)| self.route_key(route, option > 0)))
    }

    /// A state's timers. That of a line has the line's name.
    pub fn timers(&self, layout: Layout<'_>, node: &Node) -> Keys {
        let lines = lines_of(layout, node).map(|line| &line[0]);
        let mut timed = lines.filter(|route| {
            matches!(self.chart.edges[route.index as usize].trigger, Trigger::After(_) | Trigger::Every(_))
        });
        let names = layout.timers[node.timers.range()].iter().zip(node.timers.start..).map(|(timer, row)| {
            let name = match (timer.kind, timer.length, &self.chart.state(node.id).region) {
                (TimerKind::After | TimerKind::Every, ..) => {
                    return self.route_key(timed.next().expect("such timers come in the order of their lines"), false);
                }
                (TimerKind::Latency, ..) => "latency".into(),
                (TimerKind::FuzzyStep, _, Region::Fuzzy { every: Some(period) }) => {
                    format!("fuzzy every {}", time(period))
                }
                (_, Length::Fixed(nanos), _) => ["OnEvery(", &seconds(Duration::from_nanos(nanos)), ")"].concat(),
                (_, Length::Computed(_), _) => {
                    format!("OnEvery({})", label(self.labels.periods, row).map_or("", AsRef::as_ref))
                }
            };
            (Key { name, is_option: false }, label(self.labels.period_hashes, row).copied())
        });
        Keys::new(node.timers.start, names)
    }

    fn route_key(&self, route: &Route, is_option: bool) -> (Key, Option<u16>) {
        (Key { name: self.route(route), is_option }, label(self.labels.action_hashes, route.index).copied())
    }

    fn route(&self, route: &Route) -> String {
        let edge = &self.chart.edges[route.index as usize];
        let mut name = String::with_capacity(64);
        name.push_str(match edge.target {
            Target::State(_) => "",
            Target::Push(_) => "push ",
            Target::Clear(_) => "clear ",
            Target::Stay => "stay",
            Target::Pop => "pop",
        });
        name.extend(edge.target.state().map(|state| self.state(state)));
        add_trigger(&mut name, &edge.trigger);
        if let Some(guard) = &edge.guard {
            name.extend([" if ", guard.as_ref()]);
        }
        name
    }
}

// Diagrams spell these too, but their labels are free to change and these are not.
fn add_trigger<Text: AsRef<str>>(name: &mut String, trigger: &Trigger<Text>) {
    match trigger {
        Trigger::Event(pattern) => name.extend([" on ", pattern.as_ref()]),
        Trigger::Polled => {}
        Trigger::After(length) => name.extend([" after ", &time(length)]),
        Trigger::Every(period) => name.extend([" every ", &time(period)]),
        Trigger::When(condition) => name.extend([" when ", condition.as_ref()]),
        Trigger::Enter => name.push_str(" on enter"),
        Trigger::Done => name.push_str(" on done"),
        Trigger::Call(Caller::Enter) => name.push_str(" in OnEnter"),
        Trigger::Call(Caller::Update) => name.push_str(" in OnUpdate"),
        Trigger::Call(Caller::Resume) => name.push_str(" in OnResume"),
        Trigger::Call(Caller::Member) => name.push_str(" in OnMember"),
        Trigger::Call(Caller::Every(period)) => name.extend([" in OnEvery(", &time(period), ")"]),
        Trigger::Call(Caller::Event(pattern)) => name.extend([" in OnEvent(", pattern.as_ref(), ")"]),
    }
}

fn time<Text: AsRef<str>>(time: &Time<Text>) -> String {
    match time {
        Time::Fixed(length) => seconds(*length),
        Time::Computed(text) => ["(", text.as_ref(), ")"].concat(),
    }
}

fn seconds(length: Duration) -> String {
    let mut text = String::with_capacity(24);
    _ = write!(text, "{}", length.as_secs());
    if length.subsec_nanos() > 0 {
        _ = write!(text, ".{:09}", length.subsec_nanos());
        text.truncate(text.trim_end_matches('0').len());
    }
    text + "s"
}
