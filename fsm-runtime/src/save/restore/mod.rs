//! From a save to cells: which states are entered. What an update has added is left for the next call to enter.

mod lines;
mod regions;
mod timers;

use alloc::{borrow::Cow, collections::BTreeMap, collections::BTreeSet, format, string::String, vec, vec::Vec};

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Layout, Node, ROOT_CURSOR, flag};

use super::LoadError;
use super::error::impossible;
use super::format::{Entry, Progress};
use super::names::{Names, ROOT_NAME};
use crate::engine::{STOPPED, View};
use crate::live::Stored;
use crate::live::facts::Status;
use crate::stream::Origin;

/// Fills the cells of a new machine, but not those of its sub-machines. After an error it is fit only to be dropped.
/// For an instance, it gives the routes of the requests that were waiting out a latency which is gone.
pub(crate) fn restore<Text: AsRef<str>>(
    machine: &mut dyn Stored,
    layout: Layout<'_>,
    names: &Names<'_, Text>,
    progress: &Progress,
    has_started: bool,
) -> Result<Vec<u32>, LoadError> {
    if let Some(saved) = &progress.stream {
        machine.cells_mut().set_stream(saved.stream(if has_started { Origin::Loaded } else { Origin::Arbitrary })?);
    }
    let mut restorer = Restorer { machine, layout, names, progress, entered: BTreeMap::new(), overdue: Vec::new() };
    match progress.status {
        Status::New => {}
        Status::Stopped => *restorer.word(ROOT_CURSOR) = STOPPED,
        Status::Running | Status::Interrupted | Status::Resumable => restorer.enter_all()?,
    }
    let mut entries = vec![&[][..]; layout.nodes.len()];
    for (name, saved) in &progress.states {
        // Of two states that an update has made one, that which was entered counts.
        if let Some(state) = names.find(name).filter(|state| restorer.entered.get(state).is_none_or(|it| it == name)) {
            entries[usize::from(state)] = saved;
        }
    }
    for (node, entries) in layout.nodes.iter().zip(&entries) {
        let is_entered = restorer.view().is_entered(node);
        if !entries.is_empty() || node.has(flag::REMEMBERS | flag::FUZZY | flag::CONCURRENT) {
            restorer.restore_region(node, entries)?;
        }
        if is_entered {
            restorer.restore_timers(node, entries);
            restorer.restore_lines(node, entries)?;
        } else if !entries.iter().all(outlives_exit) && progress.status != Status::Resumable {
            impossible!("state `{}` has progress but is not entered", restorer.name(node));
        }
    }
    if progress.status != Status::Resumable {
        // Whether a state is done depends on those below it.
        layout.nodes.iter().zip(entries).for_each(|(node, entries)| restorer.queue_untested_lines(node, entries));
    }
    Ok(restorer.overdue)
}

fn outlives_exit(entry: &Entry) -> bool {
    matches!(entry, Entry::Last(_) | Entry::HasRun(_) | Entry::Degrees(_) | Entry::Credits { .. })
}

struct Restorer<'a, Text> {
    machine: &'a mut dyn Stored,
    layout: Layout<'a>,
    names: &'a Names<'a, Text>,
    progress: &'a Progress,
    /// The name under which the save has each state entered.
    entered: BTreeMap<Id, &'a str>,
    overdue: Vec<u32>,
}

impl<'a, Text: AsRef<str>> Restorer<'a, Text> {
    fn word(&mut self, index: usize) -> &mut u16 {
        self.machine.cells_mut().word(index)
    }

    fn view(&self) -> View<'_, '_> {
        View::new(&self.layout, self.machine.cells().words)
    }

    fn name(&self, node: &Node) -> Cow<'a, str> {
        self.names.state(node.id)
    }

    fn find(&self, name: &str) -> Option<&'a Node> {
        self.names.find(name).map(|state| self.layout.node(state))
    }

    /// The child of `owner` that has this name, or that an update has put around the state which has.
    fn child(&self, owner: &Node, name: &str) -> Option<&'a Node> {
        let state = self.find(name).filter(|state| state.id != owner.id && owner.contains(state.id))?;
        Some(self.layout.child_toward(owner.id, state.id))
    }

    /// The children that the save says are entered in a state.
    fn entered_in(&self, state: &str) -> impl DoubleEndedIterator<Item = &'a String> + use<'a, Text> {
        let entries = self.progress.states.get(state).into_iter().flatten();
        entries.flat_map(|entry| if let Entry::Entered(children) = entry { &children[..] } else { &[] })
    }

    fn enter_all(&mut self) -> Result<(), LoadError> {
        *self.word(ROOT_CURSOR) = ROOT + 1;
        let is_history = self.progress.status == Status::Resumable;
        let mut seen = BTreeSet::new();
        // Each name, and the state that it is entered in, if the machine still has that.
        let mut due: Vec<(&'a str, Option<&Node>)> = vec![(ROOT_NAME, None)];
        while let Some((name, holder)) = due.pop() {
            let is_optional = holder.is_none_or(|holder| holder.has(flag::PARALLEL));
            if !seen.insert(name) {
                impossible!("state `{name}` is entered twice");
            }
            let node = self.find(name);
            if let Some(other) = node.and_then(|node| self.entered.insert(node.id, name)).filter(|_| !is_history) {
                impossible!("`{other}` and `{name}` are both entered, and they are now one state");
            }
            match node.map(|node| self.enter(node.id)) {
                Some(Err(fault)) if !is_history => return Err(self.explain(fault, holder, node)),
                None if !is_optional && !is_history => return Err(LoadError::StateGone(name.into())),
                _ => {}
            }
            if !is_history {
                self.check_stacking(name)?;
            }
            due.extend(self.entered_in(name).rev().map(|child| (child.as_str(), node)));
        }
        Ok(())
    }

    /// Children that were suspended must still be, and those that were active together too.
    fn check_stacking(&self, state: &str) -> Result<(), LoadError> {
        let mut children = self.entered_in(state).filter_map(|name| self.find(name));
        let (Some(first), Some(second)) = (children.next(), children.next()) else { return Ok(()) };
        let mut owner = self.layout.node(first.parent);
        while !owner.contains(second.id) {
            owner = self.layout.node(owner.parent);
        }
        let was_stacked =
            self.progress.states[state].iter().any(|it| matches!(it, Entry::Stacked | Entry::Covering(_)));
        let (first, second) = (self.name(first), self.name(second));
        if was_stacked && !owner.has(flag::STACK) {
            impossible!("`{first}` is suspended under `{second}`, and they are no longer on a stack");
        } else if !was_stacked && owner.has(flag::STACK) {
            impossible!("`{first}` and `{second}` are both active, and they are now on a stack");
        }
        Ok(())
    }

    /// Why a state could not be entered, if it is that an update has moved it.
    fn explain(&self, fault: LoadError, holder: Option<&Node>, state: Option<&Node>) -> LoadError {
        let Some((holder, state)) = holder.zip(state).filter(|(holder, state)| !holder.contains(state.id)) else {
            return fault;
        };
        let (holder, state) = (self.name(holder), self.name(state));
        LoadError::Impossible(format!("it has `{state}` active inside `{holder}`, which no longer contains that state"))
    }

    /// Enters a state, and any that an update has put around it.
    fn enter(&mut self, state: Id) -> Result<(), LoadError> {
        let node = self.layout.node(state);
        if self.view().is_entered(node) {
            return Ok(());
        }
        self.enter(node.parent)?;
        let parent = self.layout.node(node.parent);
        if parent.has(flag::STACK) {
            self.put_on_top(parent, node);
        } else if parent.has(flag::INLINE)
            && let Some(sibling) = self.view().only_child(parent)
        {
            impossible!("the siblings `{}` and `{}` are both active", self.name(sibling), self.name(node));
        }
        *self.word(node.cursor as usize) = state + 1;
        if node.has(flag::REMEMBERED) {
            *self.word(parent.last as usize) = state + 1;
        }
        Ok(())
    }

    fn put_on_top(&mut self, owner: &Node, child: &Node) {
        *self.word(child.cursor as usize + 1) = core::mem::replace(self.word(owner.region_word()), child.id + 1);
    }
}
