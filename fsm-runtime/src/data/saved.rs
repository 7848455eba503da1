//! Saving and loading instances.

use std::{format, string::String, vec::Vec};

use fsm_model::chart::ROOT;
use fsm_model::layout::{Layout, Node, flag};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::model::LoadedRun;
use super::{Blueprint, Instance, Name, Vocabulary};
use crate::Stream;
use crate::engine::{Any, Unobserved};
use crate::live::facts::{Image, Status};
use crate::live::{CellsMut, CellsRef, Labels, Stored};
use crate::save::{LoadError, Names, Progress, VERSION, capture, check_version, restore};

/// An [`Instance`] as it was saved, without its blueprint. [`Blueprint::restore`] makes an instance of it.
///
/// It reads what `Serialize` writes for an instance, so it can stand in for one in a game's own save.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedInstance {
    #[serde(deserialize_with = "version")]
    version: u32,
    blueprint: String,
    progress: Progress,
    /// Those that lead the next cycle.
    actions: Vec<String>,
}

/// Refuses another version before its shape can cause a less helpful error.
/// A binary format might drop the message, so there [`Blueprint::restore`] does it.
fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let is_text = deserializer.is_human_readable();
    let version = u32::deserialize(deserializer)?;
    check_version(version).or_else(|fault| if is_text { Err(D::Error::custom(fault)) } else { Ok(()) })?;
    // What an earlier version says means the same in this one.
    Ok(if check_version(version).is_ok() { VERSION } else { version })
}

impl SavedInstance {
    /// The id of the blueprint that it ran, by which a [`Registry`](super::Registry) finds it.
    pub fn blueprint_id(&self) -> &str {
        &self.blueprint
    }
}

impl<V: Vocabulary> From<&Instance<V>> for SavedInstance {
    fn from(instance: &Instance<V>) -> Self {
        let undelivered = instance.actions.iter().filter(|_| !instance.is_delivered);
        Self {
            version: VERSION,
            blueprint: instance.blueprint.id().into(),
            progress: capture(&Image::of(instance), &instance.blueprint.save_names()),
            actions: undelivered.map(|action| action.name().into()).collect(),
        }
    }
}

impl<V: Vocabulary> Serialize for Instance<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedInstance::from(self).serialize(serializer)
    }
}

impl<V: Vocabulary> Blueprint<V> {
    /// An instance that goes on as the saved one would have. This may be a later edition of its blueprint.
    ///
    /// What is new to an active state starts: a sub-machine, or an initial concurrent state. Its actions lead those of the next cycle.
    ///
    /// # Errors
    /// If the save is damaged, or does not fit this blueprint.
    pub fn restore(&self, saved: &SavedInstance) -> Result<Instance<V>, LoadError> {
        check_version(saved.version)?;
        let status = saved.progress.status;
        if !matches!(status, Status::New | Status::Running) {
            return Err(LoadError::Impossible(format!("the status of an instance cannot be {status:?}")));
        }
        let mut instance = Instance::with_stream(self, Stream::spare());
        let overdue = restore(&mut instance, self.0.plan.layout(), &self.save_names(), &saved.progress, false)?;
        for name in &saved.actions {
            let unknown = || LoadError::Impossible(format!("the game has no action `{name}`"));
            instance.actions.push(V::Action::from_name(name).ok_or_else(unknown)?);
        }
        if instance.is_running() {
            instance.between_cycles(&mut Unobserved, |run| {
                run.complete(run.fsm.layout().node(ROOT));
                overdue.into_iter().for_each(|route| run.take_overdue(route));
            });
        }
        if Image::of(&instance).status() != status {
            return Err(LoadError::Impossible("the top of a stack is not entered".into()));
        }
        instance.actions.reserve(self.0.most_actions);
        Ok(instance)
    }

    fn save_names(&self) -> Names<'_, String> {
        Names {
            chart: self.chart(),
            labels: Labels { former_names: &self.0.former_names, ..Labels::NONE },
            by_path: true,
        }
    }
}

impl<'r, V: Vocabulary> LoadedRun<'r, '_, V, Unobserved> {
    /// Starts the new sub-machines below an entered state, and marks what is suspended there.
    fn complete(&mut self, owner: &'r Node) {
        let states = self.fsm.layout().children(owner);
        if !states.clone().any(|state| self.fsm.view().is_on_track(state)) {
            return self.enter_below::<Any>(owner.id);
        }
        for state in states {
            if self.fsm.view().is_on_track(state) {
                let given = self.data.actions.len();
                self.complete(state);
                if owner.has(flag::STACK) && !self.fsm.view().is_active_child(owner, state) {
                    self.pause::<Any>(state.id);
                    self.data.actions.truncate(given);
                }
            }
        }
        self.start_new_initial_states(owner);
    }

    /// Takes a transition whose latency is gone, unless its state is not active.
    fn take_overdue(&mut self, route: u32) {
        let state = self.fsm.layout().node(self.fsm.route(route).source);
        if self.fsm.is_active_now(state.id) {
            self.follow(state, route);
        }
    }
}

impl<V: Vocabulary> Stored for Instance<V> {
    fn layout(&self) -> Layout<'_> {
        self.blueprint.0.plan.layout()
    }

    fn cells(&self) -> CellsRef<'_> {
        CellsRef { words: self.words(), ..CellsRef::of(&self.store) }
    }

    fn cells_mut(&mut self) -> &mut dyn CellsMut {
        self.leave_shortcuts();
        &mut self.store
    }

    fn has_idle_credits(&self) -> bool {
        true
    }
}
