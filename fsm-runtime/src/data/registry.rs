//! Blueprints by id, kept up to date with their files.

use core::fmt;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::{format, vec::Vec};

use fsm_model::xml::Hints;

use super::watched::{Watched, key};
use super::{Blueprint, Files, Instance, LoadError, Place, Problem, Reloaded, Tags, Vocabulary};

/// The blueprints of a game, by `FSMId`.
///
/// It remembers each file and folder that it was given, even one that failed, for [`reload`](Self::reload).
/// `Registry::<Monster>::default()` loads against the enums of the compiled machine `Monster`.
pub struct Registry<V: Vocabulary = Tags> {
    files: Files,
    entries: Vec<Entry<V>>,
    /// An id that a file has since changed stays here, so that its instances follow.
    by_id: BTreeMap<String, Holders>,
    /// Each file's path as it was given, and its [`key`].
    by_path: BTreeMap<PathBuf, usize>,
    by_key: BTreeMap<PathBuf, usize>,
    folders: BTreeSet<PathBuf>,
    /// For missing files. All loads from one reload to the next share them.
    hints: Hints,
}

struct Entry<V: Vocabulary> {
    /// `None` for a blueprint that was inserted.
    file: Option<Watched<V>>,
    /// The blueprint in use, which outlasts an error in its file.
    blueprint: Option<Blueprint<V>>,
    /// The text of the last load's error, empty for a missing file, so that it is reported once.
    failure: Option<String>,
}

/// The entries that have had one id.
#[derive(Default)]
struct Holders {
    /// If several have the id at once, the first of these gets it.
    ranked: Vec<usize>,
    last: usize,
}

/// What [`Registry::reload`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use = "a file may have failed to load"]
pub struct Changes {
    /// The ids of the blueprints that are new or different.
    pub reloaded: Vec<String>,
    /// An error for each file that now fails, unless it failed in the same way last time. Its old blueprint is kept.
    pub errors: Vec<LoadError>,
}

impl Registry {
    /// An empty registry, with the working directory as its root folder.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<V: Vocabulary> Default for Registry<V> {
    fn default() -> Self {
        let (files, entries, by_id, by_path, by_key, folders, hints) = Default::default();
        Self { files, entries, by_id, by_path, by_key, folders, hints }
    }
}

impl<V: Vocabulary> Registry<V> {
    /// Finds files under another root folder, or in memory.
    #[must_use]
    pub fn with_files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    /// Loads a file, or loads it again. It is an error if another file has the same id.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Blueprint<V>, LoadError> {
        let index = self.request(path.as_ref());
        self.accept(index)
    }

    /// Loads the `.xml` files directly in a folder. If some fail the others are kept, and the error tells of all.
    pub fn load_folder(&mut self, folder: impl AsRef<Path>) -> Result<Vec<Blueprint<V>>, LoadError> {
        let folder = folder.as_ref();
        self.folders.insert(folder.into());
        let unreadable = |error| Problem::error(&Place::whole(folder), format!("cannot read the folder: {error}"));
        let paths = self.files.list(folder).map_err(|error| LoadError::from_iter([unreadable(error)]))?;
        let indices: Vec<_> = paths.iter().map(|path| self.request(path)).collect();
        let (mut loaded, mut problems) = (Vec::new(), Vec::new());
        for result in self.accept_all(&indices) {
            match result {
                Ok(blueprint) => loaded.push(blueprint),
                Err(error) => problems.extend_from_slice(error.problems()),
            }
        }
        if problems.is_empty() { Ok(loaded) } else { Err(problems.into_iter().collect()) }
    }

    /// Adds a blueprint, or replaces one that was added this way. It is an error if a file has the same id.
    pub fn insert(&mut self, blueprint: Blueprint<V>) -> Result<(), LoadError> {
        let last = self.by_id.get(blueprint.id()).map(|holders| holders.last);
        let index = last.filter(|&last| self.entries[last].file.is_none()).unwrap_or(self.entries.len());
        self.check_id(index, &blueprint, false)?;
        if index == self.entries.len() {
            self.entries.push(Entry { file: None, blueprint: None, failure: None });
            // No file may take the id back.
            self.by_id.entry(blueprint.id().into()).or_default().ranked.insert(0, index);
        }
        self.give_id(index, blueprint);
        Ok(())
    }

    /// The blueprint with this id.
    pub fn get(&self, id: &str) -> Option<&Blueprint<V>> {
        self.successor(id).filter(|blueprint| blueprint.id() == id)
    }

    /// The blueprint with this id, or else that of the file which last had it.
    fn successor(&self, id: &str) -> Option<&Blueprint<V>> {
        self.entries[self.by_id.get(id)?.last].blueprint.as_ref()
    }

    /// A new instance of the blueprint with this id.
    pub fn instance(&self, id: &str) -> Option<Instance<V>> {
        self.get(id).map(Instance::new)
    }

    /// Every blueprint, in the order that they were first given.
    pub fn iter(&self) -> impl Iterator<Item = &Blueprint<V>> {
        self.entries.iter().filter_map(|entry| entry.blueprint.as_ref())
    }

    /// Loads the files that have changed, and any that are new in its folders.
    ///
    /// It reads every file to compare it, so call it a few times a second, not on each frame.
    pub fn reload(&mut self) -> Changes {
        self.hints = Hints::default();
        (0..self.entries.len()).for_each(|index| self.update(index));
        // If a folder has gone, each of its files says so.
        let listed: Vec<_> = self.folders.iter().filter_map(|folder| self.files.list(folder).ok()).flatten().collect();
        for path in listed {
            if self.find(&path).is_none() {
                self.watch(&path);
            }
        }
        let indices: Vec<_> = (0..self.entries.len()).filter(|&index| self.entries[index].file.is_some()).collect();
        let before: Vec<_> = self.entries.iter().map(|old| (old.blueprint.clone(), old.failure.clone())).collect();
        let mut changes = Changes::default();
        for (&index, result) in indices.iter().zip(self.accept_all(&indices)) {
            let ((old, old_failure), Entry { blueprint, failure, .. }) = (&before[index], &self.entries[index]);
            match result {
                Ok(new) if old.as_ref().is_none_or(|old| !old.is(&new)) => changes.reloaded.push(new.id().into()),
                // Nothing is lost with a file that was moved, or that was never in use.
                Err(_) if blueprint.is_none() && failure.as_deref() == Some("") => {}
                Err(error) if failure != old_failure => changes.errors.push(error),
                _ => {}
            }
        }
        changes
    }

    /// Moves an instance to the newest blueprint with its id. See [`Instance::reload`].
    pub fn refresh(&self, instance: &mut Instance<V>) -> Reloaded {
        self.successor(instance.blueprint().id()).map_or(Reloaded::Unchanged, |blueprint| instance.reload(blueprint))
    }

    /// The entry of a file that the game asks for, up to date.
    fn request(&mut self, path: &Path) -> usize {
        let Some(index) = self.find(path) else { return self.watch(path) };
        self.update(index);
        self.file_mut(index).is_duplicate = false;
        index
    }

    /// The entry of a file, however its path is spelt.
    fn find(&self, path: &Path) -> Option<usize> {
        self.by_path.get(path).copied().or_else(|| {
            let wanted = key(&self.files, path)?;
            // A symbolic link may lead elsewhere by now.
            let is_current = |&index: &usize| key(&self.files, &self.file(index).path).as_ref() == Some(&wanted);
            self.by_key.get(&wanted).copied().filter(is_current)
        })
    }

    /// Reads a file into a new entry.
    fn watch(&mut self, path: &Path) -> usize {
        let index = self.entries.len();
        self.entries.push(Entry { file: None, blueprint: None, failure: None });
        self.by_path.insert(path.into(), index);
        self.read(index, path);
        index
    }

    /// Reads an entry's file again if it has changed. The blueprint in use stays until [`Self::accept`].
    fn update(&mut self, index: usize) {
        if let Some(file) = self.entries[index].file.as_ref().filter(|file| file.has_changed(&self.files)) {
            self.read(index, &file.path.clone());
        }
    }

    fn read(&mut self, index: usize, path: &Path) {
        let entry = &mut self.entries[index];
        entry.file = Some(Watched::load(path, entry.blueprint.as_ref(), &self.files, &mut self.hints));
        self.by_key.extend(key(&self.files, path).map(|key| (key, index)));
    }

    fn file(&self, index: usize) -> &Watched<V> {
        self.entries[index].file.as_ref().expect("the entry is a file's")
    }

    fn file_mut(&mut self, index: usize) -> &mut Watched<V> {
        self.entries[index].file.as_mut().expect("the entry is a file's")
    }

    /// The result for each entry. Short names go first, so that of `guard - Copy.xml` and `guard.xml` the copy is refused.
    fn accept_all(&mut self, indices: &[usize]) -> Vec<Result<Blueprint<V>, LoadError>> {
        let mut turns: Vec<_> = indices.iter().copied().enumerate().collect();
        turns.sort_by_cached_key(|&(_, index)| self.file(index).path.file_name().map(|name| name.len()));
        let results: BTreeMap<_, _> = turns.into_iter().map(|(place, index)| (place, self.accept(index))).collect();
        results.into_values().collect()
    }

    /// Puts what was last read from an entry's file to use.
    fn accept(&mut self, index: usize) -> Result<Blueprint<V>, LoadError> {
        let result = self.file(index).latest.clone().and_then(|blueprint| {
            let checked = self.check_id(index, &blueprint, self.file(index).is_duplicate);
            self.file_mut(index).is_duplicate = checked.is_err();
            checked?;
            self.give_id(index, blueprint.clone());
            Ok(blueprint)
        });
        // The message for a missing file changes with the files around it, which it suggests.
        let describe = |error: &LoadError| {
            if self.file(index).is_missing(&self.files) { String::new() } else { error.to_string() }
        };
        self.entries[index].failure = result.as_ref().err().map(describe);
        result
    }

    /// Refuses a blueprint if an entry that ranks above this one has its id.
    fn check_id(&mut self, index: usize, blueprint: &Blueprint<V>, is_duplicate: bool) -> Result<(), LoadError> {
        let id = blueprint.id();
        let ranked = self.by_id.get(id).map(|holders| holders.ranked.clone()).unwrap_or_default();
        for holder in ranked.into_iter().take_while(|&holder| holder != index) {
            self.update(holder);
            let Entry { file, blueprint: in_use, .. } = &self.entries[holder];
            let held = match file {
                Some(Watched { latest: Ok(latest), .. }) => Some(latest),
                // It may have been moved, but not to a file that lay beside it. Some editors remove a file to save it.
                Some(file) if !is_duplicate && file.is_missing(&self.files) => None,
                _ => in_use.as_ref(),
            };
            if let Some(first) = held.filter(|first| first.id() == id) {
                let message = format!("duplicate machine id `{id}`; the first is at {}", first.definition().place());
                return Err(LoadError::from_iter([Problem::error(blueprint.definition().place(), message)]));
            }
        }
        Ok(())
    }

    fn give_id(&mut self, index: usize, blueprint: Blueprint<V>) {
        let holders = self.by_id.entry(blueprint.id().into()).or_default();
        if !holders.ranked.contains(&index) {
            holders.ranked.push(index);
        }
        let last = core::mem::replace(&mut holders.last, index);
        self.entries[last].blueprint.take_if(|old| old.id() == blueprint.id());
        self.entries[index].blueprint = Some(blueprint);
    }
}

impl<V: Vocabulary> fmt::Debug for Registry<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter().map(Blueprint::id)).finish()
    }
}
