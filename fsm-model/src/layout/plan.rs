//! Lays a chart out in memory.

use alloc::{vec, vec::Vec};
use core::time::Duration;

use super::flag::{self, Flags};
use super::{Layout, Length, Node, Route, Run, Timer, TimerKind, deadlines, nanos, routes};
use crate::chart::{Caller, Chart, Edge, History, Id, ROOT, Region, Time, Trigger, Weight};

/// What a state's code needs that its chart does not show.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The flags up to [`flag::CLOCK`] that its handlers call for.
    pub flags: Flags,
    /// Each `OnEvery`.
    pub periods: Vec<Period>,
    /// Whether its code, or its sub-machine, may raise events.
    pub raises: bool,
}

/// What the plan needs to know of an `OnEvery`.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    /// Its length; `None` for a computed one.
    pub length: Option<Duration>,
    /// Whether it may raise events.
    pub raises: bool,
}

/// The tables of a machine, and how much memory an instance needs.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// See [`Layout::nodes`].
    pub nodes: Vec<Node>,
    /// See [`Layout::routes`].
    pub routes: Vec<Route>,
    /// See [`Layout::timers`].
    pub timers: Vec<Timer>,
    /// The union of all flags.
    pub uses: Flags,
    /// How many words.
    pub words: usize,
    /// How many times.
    pub times: usize,
    /// How many degrees.
    pub degrees: usize,
    /// How many places for kept arguments.
    pub parked: usize,
    /// How many events waiting requests may keep at once.
    pub held: usize,
}

/// Cells shared out among states.
#[derive(Clone, Debug)]
pub struct Shares {
    /// Each state's first cell.
    pub starts: Vec<usize>,
    /// How many cells there are in all.
    pub total: usize,
}

/// Gives each state `size` cells, so that states that are never entered together overlap.
pub fn share(nodes: &[Node], size: impl Fn(&Node) -> usize) -> Shares {
    let mut below = vec![0; nodes.len()];
    let mut whole = vec![0; nodes.len()];
    for (id, node) in nodes.iter().enumerate().rev() {
        whole[id] = size(node) + below[id];
        let parent = usize::from(node.parent);
        let is_split = nodes[parent].has(flag::SPLIT);
        below[parent] = if is_split { below[parent] + whole[id] } else { below[parent].max(whole[id]) };
    }
    let mut starts = vec![0; nodes.len()];
    let mut next_child = vec![0; nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        let parent = usize::from(node.parent);
        starts[id] = next_child[parent];
        if nodes[parent].has(flag::SPLIT) {
            next_child[parent] += whole[id];
        }
        next_child[id] = starts[id] + size(node);
    }
    Shares { starts, total: whole[0] }
}

/// How many cells a state has beyond those that its flags imply.
#[derive(Clone, Copy, Default)]
struct Extras {
    latches: u16,
    computed: u32,
}

impl Plan {
    /// Lays out `chart`. `needs` is asked about each state, and `edge_flags` for
    /// each edge's [`flag::ACTS`] and [`flag::READS_EVENT`].
    pub fn new<Text>(chart: Chart<'_, Text>, needs: impl Fn(Id) -> Needs, edge_flags: impl Fn(usize) -> Flags) -> Self {
        let routes = (0..chart.edges.len()).map(|index| routes::route(chart, index, edge_flags(index))).collect();
        let mut plan = Self { routes, ..Self::default() };
        let needs: Vec<_> = chart.ids().map(needs).collect();
        let extras: Vec<_> = chart.ids().map(|id| plan.add_state(chart, id, &needs)).collect();
        deadlines::mark(&mut plan.nodes, &plan.routes);
        plan.add_priorities(chart);
        plan.raise_flags();
        plan.spread_restlessness(chart);
        plan.place_words(&extras);
        plan.place_times(&extras);
        plan.place_kept_requests();
        plan.uses = plan.all_flags();
        plan
    }

    /// The tables.
    pub fn layout(&self) -> Layout<'_> {
        Layout { nodes: &self.nodes, routes: &self.routes, timers: &self.timers }
    }

    fn all_flags(&self) -> Flags {
        let routes = self.routes.iter().map(|route| route.flags);
        self.nodes.iter().map(|node| node.flags).chain(routes).fold(0, |all, flags| all | flags)
    }

    fn add_state<Text>(&mut self, chart: Chart<'_, Text>, id: Id, needs: &[Needs]) -> Extras {
        let state = chart.state(id);
        let parent = self.nodes.get(usize::from(state.parent));
        let edges = chart.edges_of(id);
        let mut flags = needs[usize::from(id)].flags | own_flags(chart, id);
        flags |= when(routes::may_hold_back(chart, id, &self.routes[edges.clone()]), flag::HOLDS_BACK);
        flags =
            edges.clone().fold(flags, |all, index| all | edge_flags(chart, &chart.edges[index], &self.routes[index]));
        if flags & (flag::CHAINS | flag::LATENCY) == 0 {
            flags &= !flag::PARKS;
        }
        let mut node = Node {
            flags: flags | self.inherited_flags(parent, flags),
            id,
            parent: state.parent,
            end: state.end,
            initial: chart.children(id).find(|&child| chart.state(child).is_initial).unwrap_or(id),
            depth: parent.map_or(0, |parent| parent.depth + 1),
            routes: edges.start as u32,
            credits: state.credits,
            max: if let Region::Concurrent { max } = state.region { max } else { 0 },
            ..Node::BLANK
        };
        let extras = self.add_timers(chart, &mut node, needs);
        self.nodes.push(node);
        extras
    }

    fn inherited_flags(&self, parent: Option<&Node>, own: Flags) -> Flags {
        let has = |flags| own & flags != 0;
        let Some(parent) = parent else {
            return flag::TRACK | when(has(flag::SPLIT), flag::MAY_END) | when(has(flag::HISTORY), flag::REMEMBERS);
        };
        let mut lineage = core::iter::successors(Some(parent), |node| {
            (node.id != ROOT).then(|| &self.nodes[usize::from(node.parent)])
        });
        let ends = if parent.id == ROOT { has(flag::FINAL) } else { parent.has(flag::MAY_END) };
        when(parent.has(flag::SPLIT), flag::TRACK)
            | when(parent.has(flag::FUZZY), flag::IN_FUZZY)
            | when(parent.has(flag::INLINE) && ends, flag::MAY_END)
            | when(parent.has(flag::REMEMBERS) && parent.has(flag::INLINE | flag::STACK), flag::REMEMBERED)
            | when(has(flag::HISTORY) || lineage.any(|node| node.has(flag::DEEP)), flag::REMEMBERS)
    }

    /// Adds the state's timers and latches, numbering their cells from zero.
    fn add_timers<Text>(&mut self, chart: Chart<'_, Text>, node: &mut Node, needs: &[Needs]) -> Extras {
        let state = chart.state(node.id);
        let fuzzy_period = if let Region::Fuzzy { every } = &state.region { every.as_ref() } else { None };
        let (own, below) = (&needs[usize::from(node.id)], &needs[usize::from(node.id) + 1..usize::from(node.end)]);
        let mut wanted: Vec<_> = state.latency.iter().map(|time| (TimerKind::Latency, fixed(time), false)).collect();
        let step = |time| (TimerKind::FuzzyStep, fixed(time), below.iter().any(|inner| inner.raises));
        wanted.extend(fuzzy_period.map(step));
        wanted.extend(own.periods.iter().map(|period| (TimerKind::OnEvery, period.length, period.raises)));

        let mut extras = Extras::default();
        let mut previous: Option<Route> = None;
        for index in chart.edges_of(node.id) {
            let route = &mut self.routes[index];
            if let Some(first) = previous.filter(|first| first.line == route.line) {
                (route.timer, route.latch) = (first.timer, first.latch);
                continue;
            }
            route.timer = (self.timers.len() + wanted.len()) as u32;
            route.latch = extras.latches;
            extras.latches += u16::from(route.has(flag::LATCHED)) << u16::from(state.latency.is_some());
            match &chart.edges[index].trigger {
                Trigger::After(time) => wanted.push((TimerKind::After, fixed(time), false)),
                Trigger::Every(time) => wanted.push((TimerKind::Every, fixed(time), false)),
                _ => {}
            }
            previous = Some(*route);
        }

        node.timers = Run { start: self.timers.len() as u32, len: wanted.len() as u32 };
        node.times.len = u32::from(node.has(flag::CLOCK));
        for (kind, length, raises) in wanted {
            let elapsed = if kind == TimerKind::After { 0 } else { node.times.len };
            node.times.len += u32::from(kind != TimerKind::After);
            self.timers.push(Timer {
                kind,
                elapsed,
                length: length.map_or(Length::Computed(extras.computed), |length| Length::Fixed(nanos(length))),
                raises,
            });
            extras.computed += u32::from(length.is_none());
        }
        node.times.len += u32::from(node.has(flag::HOLDS_BACK));
        node.flags |= when(node.times.len > 0, flag::TIMED | flag::CELLS) | when(extras.computed > 0, flag::INIT);
        extras
    }

    fn add_priorities<Text>(&mut self, chart: Chart<'_, Text>) {
        for id in chart.ids().filter(|&id| chart.children(id).any(|child| chart.state(child).priority.is_some())) {
            for child in chart.children(id) {
                self.nodes[usize::from(child)].priority = Some(chart.state(child).priority.unwrap_or(0));
            }
        }
    }

    /// Tells each state what lies below it.
    fn raise_flags(&mut self) {
        const EXIT_WORK: Flags = flag::EXIT | flag::DATA | flag::SUB | flag::SPLIT | flag::LATENCY | flag::PARKS;
        const MAY_HAVE_PERIODS: Flags = flag::PERIODIC | flag::FUZZY;
        for id in (1..self.nodes.len()).rev() {
            let node = self.nodes[id];
            self.nodes[usize::from(node.parent)].flags |=
                when(node.has(EXIT_WORK | MAY_HAVE_PERIODS | flag::EXIT_BELOW), flag::EXIT_BELOW)
                    | node.flags & flag::CHAINS_WITHIN;
        }
    }

    fn spread_restlessness<Text>(&mut self, chart: Chart<'_, Text>) {
        for id in chart.ids() {
            let node = self.nodes[usize::from(id)];
            let steps = matches!(chart.state(id).region, Region::Fuzzy { every: None }) && !node.has(flag::IN_FUZZY);
            let inherits = self.nodes[usize::from(node.parent)].has(flag::RESTLESS);
            self.nodes[usize::from(id)].flags |=
                when(steps || inherits || node.has(flag::UPDATE | flag::WHEN), flag::RESTLESS);
        }
        for id in (0..self.nodes.len()).rev() {
            let node = self.nodes[id];
            let mut children = self.layout().children(&node).map(|child| child.has(flag::RESTLESS));
            let below = if node.has(flag::PARALLEL) { children.any(|is| is) } else { children.min() == Some(true) };
            self.nodes[id].flags |= when(below, flag::RESTLESS);
        }
    }

    fn place_words(&mut self, extras: &[Extras]) {
        // History and credits outlive an exit, so they are never shared.
        let mut kept = 1 + u32::from(self.all_flags() & flag::GUARDED != 0);
        let mut first_track = vec![0; self.nodes.len()];
        for (id, extras) in extras.iter().enumerate() {
            let mut node = self.nodes[id];
            node.last = kept;
            kept += u32::from(node.has(flag::REMEMBERS) && node.has(flag::INLINE | flag::STACK | flag::SUB));
            if node.has(flag::IN_FUZZY) {
                node.share = self.degrees as u32;
                self.degrees += 1;
            } else if node.id != ROOT && self.nodes[usize::from(node.parent)].has(flag::CONCURRENT) {
                node.share = kept;
                kept += 1;
            }
            first_track[id] = node.latch_word() as u32 + u32::from(extras.latches.div_ceil(16));
            node.words.len = first_track[id] + track_words(&node) * self.layout().children(&node).count() as u32;
            node.flags |= when(node.words.len > 0, flag::CELLS);
            self.nodes[id] = node;
        }
        let shares = share(&self.nodes, |node| node.words.len as usize);
        self.words = kept as usize + shares.total;
        for id in 0..self.nodes.len() {
            self.nodes[id].words.start = kept + shares.starts[id] as u32;
            let parent = self.nodes[usize::from(self.nodes[id].parent)];
            self.nodes[id].cursor = if id > 0 && parent.has(flag::SPLIT) {
                let next = &mut first_track[usize::from(parent.id)];
                parent.words.start + core::mem::replace(next, *next + track_words(&parent))
            } else {
                parent.cursor
            };
        }
    }

    fn place_times(&mut self, extras: &[Extras]) {
        let shares = share(&self.nodes, |node| (node.times.len + extras[usize::from(node.id)].computed) as usize);
        self.times = shares.total;
        for (node, start) in self.nodes.iter_mut().zip(shares.starts) {
            node.times.start = start as u32;
            for timer in &mut self.timers[node.timers.range()] {
                timer.elapsed += node.times.start;
                if let Length::Computed(cell) = &mut timer.length {
                    *cell += node.times.start + node.times.len;
                }
            }
        }
    }

    fn place_kept_requests(&mut self) {
        let parked = share(&self.nodes, |node| 2 * usize::from(node.has(flag::PARKS)));
        self.parked = parked.total;
        for (node, start) in self.nodes.iter_mut().zip(parked.starts) {
            node.parked = start as u16;
        }
        let mut reads_event = vec![false; self.nodes.len()];
        for route in &self.routes {
            reads_event[usize::from(route.source)] |= route.has(flag::READS_EVENT) && !route.has(flag::STAY);
        }
        let holds = |node: &Node| node.has(flag::LATENCY) && reads_event[usize::from(node.id)];
        self.held = share(&self.nodes, |node| usize::from(holds(node))).total;
    }
}

const fn when(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { 0 }
}

fn fixed<Text>(time: &Time<Text>) -> Option<Duration> {
    if let Time::Fixed(duration) = time { Some(*duration) } else { None }
}

/// How many words each child of this state has for its track.
fn track_words(node: &Node) -> u32 {
    match node.flags & flag::SPLIT {
        flag::PARALLEL => 1,
        flag::STACK => 2,
        flag::CONCURRENT => 3,
        _ => 0,
    }
}

fn own_flags<Text>(chart: Chart<'_, Text>, id: Id) -> Flags {
    let state = chart.state(id);
    let region = match state.region {
        Region::Finite => flag::FINITE,
        Region::Fuzzy { .. } => flag::FUZZY | flag::DRAWS,
        Region::Stack => flag::STACK,
        Region::Concurrent { .. } => flag::CONCURRENT,
        Region::Parallel => flag::PARALLEL,
    };
    when(state.end > id + 1, region)
        | when(state.sub_machine.is_some() && state.end == id + 1, flag::SUB)
        | when(state.history != History::None, flag::HISTORY)
        | when(state.history == History::Deep, flag::DEEP)
        | when(state.is_initial, flag::INITIAL)
        | when(state.is_final, flag::FINAL)
        | when(state.has_params, flag::PARAMS)
        | when(state.latency.is_some(), flag::LATENCY)
}

/// What an edge means for its source.
fn edge_flags<Text>(chart: Chart<'_, Text>, edge: &Edge<Text>, route: &Route) -> Flags {
    let trigger = match edge.trigger {
        Trigger::Polled if edge.moves_membership() => flag::BY,
        Trigger::Polled => flag::POLL | flag::RESTLESS,
        Trigger::After(_) => flag::POLL | flag::CLOCK | flag::AFTER,
        Trigger::Every(_) => flag::POLL | flag::EVERY,
        Trigger::When(_) => flag::WHEN,
        Trigger::Event(_) | Trigger::Call(Caller::Event(_)) => flag::OFFER,
        Trigger::Enter => flag::ON_ENTER,
        Trigger::Done => flag::ON_DONE,
        Trigger::Call(_) => 0,
    };
    trigger
        | when(!edge.moves_membership(), flag::ASKS)
        | when(route.has(flag::CHAINED), flag::CHAINS | flag::CHAINS_WITHIN)
        | when(edge.chance.is_some() || matches!(edge.weight, Some(Weight::Choose(_))), flag::DRAWS)
        | when(edge.target.state().is_some_and(|target| chart.state(target).has_params), flag::PARKS)
}
