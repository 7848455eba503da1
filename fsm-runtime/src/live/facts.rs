//! The walk from cells to facts.

use core::iter::successors;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{BUSY_WORD, Layout, Length, Node, ROOT_CURSOR, Route, Timer, TimerKind, end_of, flag};

use super::Stored;
use crate::Stream;
use crate::engine::{FRESH, STOPPED, UNMEASURED, View};
use crate::stream::Origin;

/// How a machine stands as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum Status {
    /// The next call starts it.
    New,
    Running,
    /// The next call first finishes what a handler's panic cut short, or what an update has added.
    Interrupted,
    Stopped,
    /// A sub-machine whose state has exited, and has history. Its entered states are those that it left.
    Resumable,
}

/// One thing about a state that bears on what the machine will do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fact {
    /// A child is entered. Those of a stack come top first.
    Entered(Id),
    /// A child is the top of the stack, but a panic cut its entry or exit short.
    Covering(Id),
    /// The child that history goes back to.
    Last(Id),
    /// Whether history resumes the sub-machine.
    HasRun(bool),
    /// The bits of a child's degree.
    Degree(Id, u32),
    Credits(Id, u16),
    Clock(u64),
    /// How far a timer is into its period.
    Elapsed(u32, u64),
    /// The computed length of a timer.
    Length(u32, u64),
    /// The first route of a `when` line that was true, or of an `after` line that is spent.
    Latched(u32),
    /// The first route of such a line that has asked in vain, and asks again once no request waits.
    Unserved(u32),
    /// The time on its clocks for which its lines have yet to be tested.
    Untested(u64),
    /// A request waits, perhaps with one of the held events.
    Wait {
        route: u32,
        elapsed: u64,
        event: Option<u16>,
    },
    /// The word with what a chain had left to do when a handler panicked.
    Pending(u16),
    /// The sub-machine is done.
    Done,
}

/// What is left of a machine.
#[derive(Clone, Copy)]
enum Role<'a> {
    /// Everything: it is the outermost, or its state is entered.
    Present,
    /// Its history, and the words that it stopped with.
    Resumable(&'a [u16]),
    /// Only its stream.
    Forgotten,
}

/// One machine, outermost or not.
#[derive(Clone, Copy)]
pub(crate) struct Image<'a> {
    pub machine: &'a dyn Stored,
    pub layout: Layout<'a>,
    words: &'a [u16],
    role: Role<'a>,
}

impl View<'_, '_> {
    /// Whether a state is active or suspended.
    #[inline]
    pub(crate) fn is_entered(self, node: &Node) -> bool {
        let mut node = node;
        while self.is_on_track(node) {
            if node.id == ROOT {
                return true;
            }
            node = self.layout.node(node.parent);
        }
        false
    }
}

impl<'a> Image<'a> {
    pub fn of(machine: &'a dyn Stored) -> Self {
        Self { machine, layout: machine.layout(), words: machine.cells().words, role: Role::Present }
    }

    /// Its stream, which is the same whether or not it has been through a save.
    pub fn stream(&self) -> Option<Stream> {
        let &stream = self.machine.cells().streams.first()?;
        Some(if stream.origin == Origin::Chosen { stream } else { Stream { origin: Origin::Arbitrary, ..stream } })
    }

    pub fn status(&self) -> Status {
        match (self.role, self.words[ROOT_CURSOR]) {
            (Role::Resumable(_), _) => Status::Resumable,
            (Role::Forgotten, _) | (_, 0) => Status::New,
            (_, STOPPED) => Status::Stopped,
            _ if (self.is_guarded() && self.words[BUSY_WORD] != 0) || !self.is_whole() => Status::Interrupted,
            _ => Status::Running,
        }
    }

    /// Whether the machine has a [`BUSY_WORD`].
    pub fn is_guarded(&self) -> bool {
        self.layout.nodes.iter().any(|node| node.has(flag::GUARDED))
    }

    /// Whether nothing is left to enter or to chain, in a running machine or its sub-machines.
    pub fn is_whole(&self) -> bool {
        !self.is_loading() && self.layout.nodes.iter().all(|node| !self.is_entered(node) || self.is_settled(node))
    }

    /// Whether a load has left locals to compute or requests to take.
    pub fn is_loading(&self) -> bool {
        self.machine.load_cells().is_some_and(|cells| self.words[cells.word] != 0)
    }

    fn is_settled(&self, node: &Node) -> bool {
        let (view, mut children) = (self.view(), self.layout.children(node));
        let is_complete = if node.has(flag::SUB) {
            self.guest(node).is_some_and(|guest| {
                guest.status() == Status::Running && guest.view().is_done(guest.layout.node(ROOT)) == view.is_done(node)
            })
        } else if node.has(flag::PARALLEL) {
            children.all(|child| view.is_on_track(child))
        } else if node.has(flag::CONCURRENT) {
            let is_owed = |child| view.credits(child) > 0 && !view.is_on_track(child);
            children.clone().any(|child| view.is_on_track(child))
                && (self.machine.has_idle_credits() || !children.any(is_owed))
        } else {
            !node.has(flag::INLINE | flag::STACK) || view.only_child(node).is_some()
        };
        is_complete && !(node.has(flag::CHAINS) && self.words[node.pending_word()] != 0)
    }

    pub fn view(&self) -> View<'_, 'a> {
        View::new(&self.layout, self.words)
    }

    pub fn is_entered(&self, node: &Node) -> bool {
        matches!(self.role, Role::Present) && self.view().is_entered(node)
    }

    /// Each state that runs a sub-machine, and that sub-machine.
    pub fn guests(&self) -> impl Iterator<Item = (Id, Self)> {
        let hosts = self.layout.nodes.iter().filter(|node| node.has(flag::SUB));
        hosts.filter_map(|host| Some((host.id, self.guest(host)?)))
    }

    fn guest(&self, host: &Node) -> Option<Self> {
        let guest = self.machine.guest(host.id)?;
        // Without history of its own, it is resumed with the machine around it.
        let resumes =
            if self.remembers(host) { self.words[host.last as usize] != 0 } else { self.occupied(host).is_some() };
        let role = match guest.recall {
            _ if self.is_entered(host) => Role::Present,
            Some(words) if resumes => Role::Resumable(words),
            _ => Role::Forgotten,
        };
        Some(Self { role, ..Self::of(guest.machine) })
    }

    /// The states that may have facts, which in a large machine are few.
    pub fn notable(&self) -> impl Iterator<Item = &'a Node> {
        let may_outlive_exit = |node: &Node| node.has(flag::REMEMBERS | flag::FUZZY);
        self.layout.nodes.iter().filter(move |node| may_outlive_exit(node) || self.occupied(node).is_some())
    }

    pub fn all_facts(&self) -> impl Iterator<Item = (Id, Fact)> {
        self.notable().flat_map(|node| self.facts(node).map(|fact| (node.id, fact)))
    }

    pub fn facts(&self, node: &'a Node) -> impl Iterator<Item = Fact> {
        let running = self.is_entered(node).then(|| self.times(node).chain(self.lines(node)));
        let children = self.occupied(node).map(|view| self.children(view, node));
        children.into_iter().flatten().chain(self.memory(node)).chain(running.into_iter().flatten())
    }

    fn remembers(&self, node: &Node) -> bool {
        node.has(flag::REMEMBERS) && !matches!(self.role, Role::Forgotten)
    }

    /// The words that say which children are entered, if the state is entered or will be resumed.
    fn occupied(&self, node: &Node) -> Option<View<'_, 'a>> {
        match self.role {
            Role::Present => Some(self.view()).filter(|view| view.is_entered(node)),
            Role::Resumable(words) => Some(View::new(&self.layout, words)).filter(|view| view.is_active(node.id)),
            Role::Forgotten => None,
        }
    }

    fn children(&self, view: View<'_, 'a>, node: &'a Node) -> impl Iterator<Item = Fact> {
        let is_stacked = node.has(flag::STACK) && matches!(self.role, Role::Present);
        let stack = successors(is_stacked.then(|| view.top(node)).flatten(), move |child| view.under(child));
        let others = self.layout.children(node).filter(move |child| !is_stacked && view.is_active_child(node, child));
        let fact = move |child: &Node| if view.is_on_track(child) { Fact::Entered } else { Fact::Covering }(child.id);
        stack.map(fact).chain(others.map(fact))
    }

    /// Whether the degrees or credits of a state's children will be read before they are set afresh.
    fn keeps_shares(&self, node: &Node) -> bool {
        let is_inner = node.has(flag::FUZZY) && node.has(flag::IN_FUZZY);
        self.remembers(node)
            || self.occupied(node).is_some()
            || (is_inner && self.keeps_shares(self.layout.node(node.parent)))
    }

    /// What may outlive an exit.
    fn memory(&self, node: &'a Node) -> impl Iterator<Item = Fact> {
        let last = if !self.remembers(node) {
            None
        } else if node.has(flag::SUB) {
            let has_run = self.words[node.last as usize] != 0;
            (has_run || self.occupied(node).is_some()).then_some(Fact::HasRun(has_run))
        } else if node.has(flag::INLINE | flag::STACK) {
            self.view().last_child(node).map(|child| Fact::Last(child.id))
        } else {
            None
        };
        let has_shares = node.has(flag::FUZZY | flag::CONCURRENT) && self.keeps_shares(node);
        let shares = self.layout.children(node).take_while(move |_| has_shares).map(|child| {
            if node.has(flag::FUZZY) {
                Fact::Degree(child.id, self.machine.cells().degrees[child.share as usize].0.to_bits())
            } else {
                Fact::Credits(child.id, self.view().credits(child))
            }
        });
        // A region that was never entered has none.
        let is_set = shares.clone().any(|share| !matches!(share, Fact::Degree(_, 0) | Fact::Credits(_, 0)));
        last.into_iter().chain(shares.take_while(move |_| is_set))
    }

    fn time(&self, cell: u32) -> u64 {
        self.machine.cells().times[cell as usize].0
    }

    fn times(&self, node: &Node) -> impl Iterator<Item = Fact> {
        let timers =
            self.layout.timers[node.timers.range()].iter().zip(node.timers.start..).flat_map(|(timer, row)| {
                let is_periodic = !matches!(timer.kind, TimerKind::Latency | TimerKind::After);
                let length = if let Length::Computed(cell) = timer.length { Some(self.time(cell)) } else { None };
                [
                    is_periodic.then(|| Fact::Elapsed(row, self.elapsed(node, timer))),
                    length.filter(|&to| to != UNMEASURED).map(|to| Fact::Length(row, to)),
                ]
            });
        let clock = node.has(flag::CLOCK).then(|| Fact::Clock(self.time(node.times.start)));
        clock.into_iter().chain(self.untested(node).map(Fact::Untested)).chain(timers.flatten())
    }

    fn length(&self, timer: &Timer) -> u64 {
        match timer.length {
            Length::Fixed(nanos) => nanos,
            Length::Computed(cell) => self.time(cell),
        }
    }

    /// A period that an `every` line was tested for counts as whole, though it ended a little early.
    /// So one that is a little short can only come from a version 1 save, in which it had yet to end.
    fn elapsed(&self, node: &Node, timer: &Timer) -> u64 {
        let (elapsed, length) = (self.time(timer.elapsed), self.length(timer));
        let was_tested = timer.kind == TimerKind::Every && self.time(node.untested_time()) == 0;
        if was_tested && elapsed >= end_of(length) { elapsed.max(length) } else { elapsed }
    }

    /// A state that holds no timer back has been tested for none of the time on a clock that has passed an `after`.
    fn untested(&self, node: &Node) -> Option<u64> {
        let has_ended =
            |timer: &Timer| timer.kind == TimerKind::After && self.time(timer.elapsed) >= self.length(timer);
        let cell = if node.has(flag::HOLDS_BACK) {
            Some(node.untested_time())
        } else {
            self.layout.timers[node.timers.range()].iter().find(|timer| has_ended(timer)).map(|timer| timer.elapsed)
        };
        cell.map(|cell| self.time(cell)).filter(|&time| time > 0)
    }

    fn lines(&self, node: &'a Node) -> impl Iterator<Item = Fact> {
        let lines = lines_of(self.layout, node).map(|line| &line[0]);
        let latched = lines.filter(|route| route.has(flag::LATCHED)).filter_map(|route| {
            let (word, bit) = latch(node, route);
            let is_unserved = node.has(flag::LATENCY) && self.words[word] & unserved_bit(bit) != 0;
            (self.words[word] & bit != 0)
                .then_some(Fact::Latched(route.index))
                .or(is_unserved.then_some(Fact::Unserved(route.index)))
        });
        let pending = node.has(flag::CHAINS).then(|| self.words[node.pending_word()]).filter(|&word| word != 0);
        let is_done = node.has(flag::SUB) && self.words[node.region_word()] != 0;
        let others = [self.wait(node), pending.map(Fact::Pending), is_done.then_some(Fact::Done)];
        latched.chain(others.into_iter().flatten())
    }

    fn wait(&self, node: &Node) -> Option<Fact> {
        if self.is_loading()
            && let Some(overdue) = self.machine.load_cells()?.overdue_of(node.id)
        {
            let route = node.routes + u32::from(self.words[overdue.word].checked_sub(1)?);
            return Some(Fact::Wait { route, elapsed: 0, event: None });
        }
        let route = (node.has(flag::LATENCY).then(|| self.words[node.wait_word()])? & !FRESH).checked_sub(1)?;
        Some(Fact::Wait {
            route: node.routes + u32::from(route),
            elapsed: self.time(self.layout.timers[node.timers.start as usize].elapsed),
            event: self.words[node.wait_word() + 1].checked_sub(1),
        })
    }
}

/// The routes that a state declares.
pub(crate) fn routes_of<'a>(layout: Layout<'a>, node: &Node) -> &'a [Route] {
    let rest = &layout.routes[node.routes as usize..];
    &rest[..rest.partition_point(|route| route.source == node.id)]
}

/// The same, line by line. A line has a route for each of its options.
#[inline]
pub(crate) fn lines_of<'a>(layout: Layout<'a>, node: &Node) -> impl Iterator<Item = &'a [Route]> + use<'a> {
    routes_of(layout, node).chunk_by(|left, right| left.line == right.line)
}

/// The word and the bit of a route's latch.
#[inline(always)]
pub(crate) fn latch(source: &Node, route: &Route) -> (usize, u16) {
    (source.latch_word() + usize::from(route.latch / 16), 1 << (route.latch % 16))
}

/// In a state with a latency, the bit beside a latch's says that the line has asked in vain.
#[inline(always)]
pub(crate) const fn unserved_bit(latch_bit: u16) -> u16 {
    latch_bit << 1
}
