//! How far an instance has come, told by name, so that it can go on in another blueprint.

use core::fmt;
use std::{string::String, vec::Vec};

use fsm_model::chart::ROOT;
use fsm_model::layout::{Node, flag};

use super::model::LoadedRun;
use super::{Blueprint, Instance, Name, Vocabulary};
use crate::engine::{Any, Mode, Unobserved, Watch};
use crate::live::facts::routes_of;

/// What [`Instance::reload`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "an instance may have restarted"]
pub enum Reloaded {
    /// It already ran that blueprint.
    Unchanged,
    /// It kept its states, waits, stack and credits.
    Moved,
    /// It had no place in the new blueprint, and was [`reset`](Instance::reset).
    Restarted(Misfit),
}

/// Why an instance has no place in a blueprint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misfit {
    /// This state, active or suspended, is gone.
    StateGone(String),
    /// The machine that this state belongs to is now of a kind or size that cannot hold its stack or credits.
    KindChanged(String),
}

impl fmt::Display for Misfit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StateGone(state) => write!(formatter, "state `{state}` is gone"),
            Self::KindChanged(state) => write!(formatter, "the machine of `{state}` cannot hold its stack or credits"),
        }
    }
}

impl core::error::Error for Misfit {}

/// The progress of one machine.
#[derive(Clone, Debug, Default)]
struct Progress {
    /// Those of a stack from the bottom up, and otherwise the active ones. None if the machine has not started.
    entered: Vec<Entered>,
    /// What each state holds, if the machine is concurrent.
    credits: Vec<(String, u16)>,
}

#[derive(Clone, Debug)]
struct Entered {
    name: String,
    wait: Option<Wait>,
    sub_machine: Progress,
}

/// A transition that waits out a latency.
#[derive(Clone, Debug)]
struct Wait {
    event: String,
    destination: String,
    /// How many transitions with the same event and destination come before it.
    rank: usize,
    nanos: u64,
    /// The event and destination of each of the state's transitions, which tell one that is edited from one that was there.
    known: Vec<(String, String)>,
}

impl<V: Vocabulary> Instance<V> {
    /// Moves to `blueprint` by state name, keeping waits, stack, credits and the random stream.
    ///
    /// A new sub-machine of an active state starts, and so does a new initial concurrent state. If there is no place for the instance, it restarts.
    /// The actions of either lead those of the next cycle.
    pub fn reload(&mut self, blueprint: &Blueprint<V>) -> Reloaded {
        self.reload_watched(blueprint, &mut Unobserved)
    }

    pub(super) fn reload_watched<O: Watch + ?Sized>(&mut self, blueprint: &Blueprint<V>, observer: &mut O) -> Reloaded {
        if self.blueprint.is(blueprint) {
            return Reloaded::Unchanged;
        }
        let progress = self.between_cycles(&mut Unobserved, |run| run.progress(run.fsm.layout().node(ROOT)));
        let stream = self.store.stream;
        let fresh = || Self::with_stream(blueprint, stream);
        let (mut moved, outcome) = match fresh().restored(&progress, &mut Unobserved) {
            Ok(moved) => (moved, Reloaded::Moved),
            Err(misfit) => {
                self.reset_watched(observer);
                (fresh(), Reloaded::Restarted(misfit))
            }
        };
        // The observer hears of the move only once it is known to succeed.
        if O::IS_ACTIVE && outcome == Reloaded::Moved {
            self.clone().reset_watched(observer);
            _ = fresh().restored(&progress, observer);
        }
        moved.actions.splice(..0, self.actions.drain(..));
        moved.actions.reserve(blueprint.0.most_actions);
        *self = moved;
        outcome
    }

    /// Brings a new instance to `progress`.
    fn restored<O: Watch + ?Sized>(mut self, progress: &Progress, observer: &mut O) -> Result<Self, Misfit> {
        if !progress.entered.is_empty() {
            self.between_cycles(observer, |run| {
                run.enter_one::<Any>(ROOT);
                run.restore(run.fsm.layout().node(ROOT), progress)
            })?;
        }
        Ok(self)
    }
}

impl<'r, 'a, V: Vocabulary, O: Watch + ?Sized> LoadedRun<'r, 'a, V, O> {
    fn name(&self, state: &Node) -> &'a String {
        &self.data.tables.chart().state(state.id).name
    }

    fn progress(&self, owner: &'r Node) -> Progress {
        let (view, states) = (self.fsm.view(), self.fsm.layout().children(owner));
        if !view.is_on_track(owner) {
            return Progress::default();
        }
        let mut entered: Vec<_> = match owner.has(flag::STACK) {
            true => core::iter::successors(view.top(owner), |state| view.under(state)).collect(),
            false => view.active_children(owner).rev().collect(),
        };
        entered.reverse();
        let holders = states.take_while(|_| owner.has(flag::CONCURRENT));
        let describe = |state| Entered {
            name: self.name(state).clone(),
            wait: self.wait(state),
            sub_machine: self.progress(state),
        };
        Progress {
            entered: entered.into_iter().map(describe).collect(),
            credits: holders.map(|state| (self.name(state).clone(), view.credits(state))).collect(),
        }
    }

    fn wait(&self, state: &Node) -> Option<Wait> {
        let route = state.has(flag::LATENCY).then(|| self.fsm.waiting(state))??;
        let event = self.data.tables.edges[route.index as usize].event;
        let destination = self.name(self.fsm.layout().node(route.target));
        Some(Wait {
            event: event.name().into(),
            destination: destination.clone(),
            rank: self.routes_to(state, event, destination).take_while(|&other| other != route.index).count(),
            nanos: self.fsm.time(self.fsm.latency(state).elapsed),
            known: self
                .transitions(state)
                .map(|(_, event, target)| (event.name().into(), self.name(target).clone()))
                .collect(),
        })
    }

    /// The transitions of `state` that list the event and lead to the destination.
    fn routes_to(&self, state: &Node, event: V::Event, destination: &str) -> impl Iterator<Item = u32> {
        let routes = self.data.tables.choices(state.id, event).map(|choice| choice.then);
        routes.filter(move |&route| self.is_named(self.fsm.layout().node(self.fsm.route(route).target), destination))
    }

    /// The route, event and destination of each transition of `state`.
    fn transitions(&self, state: &Node) -> impl Iterator<Item = (u32, V::Event, &'r Node)> {
        let (layout, edges) = (self.fsm.layout(), &self.data.tables.edges);
        let routes = routes_of(*layout, state).iter();
        routes.map(move |route| (route.index, edges[route.index as usize].event, layout.node(route.target)))
    }

    /// Whether a state has this name, or had it.
    fn is_named(&self, state: &Node, name: &str) -> bool {
        self.name(state) == name || self.data.tables.former_names.iter().any(|it| it.0 == state.id && it.1 == name)
    }

    /// Enters the states of `progress` below `owner`, giving no action for those that were entered before.
    fn restore(&mut self, owner: &'r Node, progress: &Progress) -> Result<(), Misfit> {
        let Some(last) = progress.entered.last() else {
            self.enter_below::<Any>(owner.id);
            return Ok(());
        };
        let find = |entered: &Entered| {
            let state = self.fsm.layout().children(owner).find(|state| self.is_named(state, &entered.name));
            state.ok_or_else(|| Misfit::StateGone(entered.name.clone()))
        };
        let states = progress.entered.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let fits = match owner.has(flag::CONCURRENT) {
            true => self.restore_credits(owner, &states, &progress.credits),
            false => progress.credits.is_empty() && (states.len() == 1 || owner.has(flag::STACK)),
        };
        let is_merged =
            states.iter().enumerate().any(|(index, state)| states[..index].iter().any(|it| it.id == state.id));
        if !fits || is_merged {
            return Err(Misfit::KindChanged(last.name.clone()));
        }
        for (state, entered) in states.into_iter().zip(&progress.entered) {
            let given = self.data.actions.len();
            if owner.has(flag::STACK) {
                self.fsm.put_on_top(owner, state);
            }
            self.enter_one::<Any>(state.id);
            self.data.actions.truncate(given);
            self.restore(state, &entered.sub_machine)?;
            if owner.has(flag::STACK) && !core::ptr::eq(entered, last) {
                self.pause::<Any>(state.id);
                self.data.actions.truncate(given);
            } else if let Some(wait) = &entered.wait {
                self.restore_wait(state, wait);
            }
        }
        self.start_new_initial_states(owner);
        Ok(())
    }

    /// Enters the initial states that an edit has added to a concurrent machine, as far as it has room.
    pub(super) fn start_new_initial_states(&mut self, owner: &'r Node) {
        for state in self.fsm.layout().children(owner).filter(|_| owner.has(flag::CONCURRENT)) {
            let view = self.fsm.view();
            let is_new = state.has(flag::INITIAL) && view.credits(state) > 0 && !view.is_on_track(state);
            if is_new && view.count_entered(owner) < owner.max.into() {
                self.enter_child(state, Mode::Fresh);
            }
        }
    }

    /// A state that is new holds the credits that it declares. False if the machine cannot hold these credits.
    fn restore_credits(&mut self, owner: &Node, active: &[&Node], credits: &[(String, u16)]) -> bool {
        let mut total = 0;
        for state in self.fsm.layout().children(owner) {
            let own = credits.iter().filter(|(name, _)| self.is_named(state, name));
            let held = own.map(|&(_, held)| held).reduce(u16::saturating_add).unwrap_or(state.credits);
            *self.fsm.word_mut(state.share as usize) = held;
            total += u32::from(held);
        }
        !credits.is_empty()
            && total <= u16::MAX.into()
            && active.len() <= owner.max.into()
            && active.iter().all(|state| self.fsm.view().credits(state) > 0)
    }

    /// A transition that is new, and has the event of the one that waited.
    fn edited(&self, state: &Node, wait: &Wait) -> Option<u32> {
        let is_new = |&(_, event, target): &(u32, V::Event, &Node)| {
            !wait.known.iter().any(|known| known.0 == event.name() && self.is_named(target, &known.1))
        };
        self.transitions(state).filter(is_new).find(|it| it.1.name() == wait.event).map(|(route, ..)| route)
    }

    /// Asks again for the transition, if it is still there or has been edited. It is taken at once if the latency has gone.
    fn restore_wait(&mut self, state: &Node, wait: &Wait) {
        let event = V::Event::from_name(&wait.event);
        let same = event.and_then(|event| self.routes_to(state, event, &wait.destination).take(wait.rank + 1).last());
        let Some(route) = same.or_else(|| self.edited(state, wait)) else { return };
        self.follow(state, route);
        if state.has(flag::LATENCY) {
            self.fsm.set_time(self.fsm.latency(state).elapsed, wait.nanos);
        }
    }
}
