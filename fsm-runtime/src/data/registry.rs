//! Blueprints by id, kept up to date with their files.

use core::fmt;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::{format, vec::Vec};

use fsm_model::xml::Checked;

use super::{Blueprint, Files, Instance, LoadError, Place, Problem, Reloaded, Tags, Vocabulary};

/// The blueprints of a game, by `FSMId`.
///
/// It remembers each file and folder that it was given, even one that failed, for [`reload`](Self::reload).
/// `Registry::<Monster>::default()` loads against the enums of the compiled machine `Monster`.
pub struct Registry<V: Vocabulary = Tags> {
    files: Files,
    entries: Vec<Entry<V>>,
    /// An id that a file has since changed stays here, so that its instances follow.
    by_id: BTreeMap<String, usize>,
    folders: Vec<PathBuf>,
}

struct Entry<V: Vocabulary> {
    /// `None` for a blueprint that was inserted.
    path: Option<PathBuf>,
    blueprint: Option<Blueprint<V>>,
    /// The text of the last load's error, empty for a missing file, so that it is reported once.
    failure: Option<String>,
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
        Self { files: Files::default(), entries: Vec::new(), by_id: BTreeMap::new(), folders: Vec::new() }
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
        let index = self.watch(path.as_ref());
        self.read(index, path.as_ref())
    }

    /// Loads the `.xml` files directly in a folder. If some fail the others are kept, and the error tells of all.
    pub fn load_folder(&mut self, folder: impl AsRef<Path>) -> Result<Vec<Blueprint<V>>, LoadError> {
        let folder = folder.as_ref();
        let unreadable = |error| Problem::error(&Place::whole(folder), format!("cannot read the folder: {error}"));
        let paths = self.files.list(folder).map_err(|error| LoadError::from_iter([unreadable(error)]))?;
        self.folders.push(folder.into());
        let (mut loaded, mut problems) = (Vec::new(), Vec::new());
        for path in paths {
            match self.load(path) {
                Ok(blueprint) => loaded.push(blueprint),
                Err(error) => problems.extend_from_slice(error.problems()),
            }
        }
        if problems.is_empty() { Ok(loaded) } else { Err(problems.into_iter().collect()) }
    }

    /// Adds a blueprint, or replaces one that was added this way. It is an error if a file has the same id.
    pub fn insert(&mut self, blueprint: Blueprint<V>) -> Result<(), LoadError> {
        let inserted = self.by_id.get(blueprint.id()).copied().filter(|&index| self.entries[index].path.is_none());
        let index = inserted.unwrap_or(self.entries.len());
        self.claim_id(index, &blueprint)?;
        let entry = Entry { path: None, blueprint: Some(blueprint), failure: None };
        self.entries.splice(index..index + usize::from(inserted.is_some()), [entry]);
        Ok(())
    }

    /// The blueprint with this id.
    pub fn get(&self, id: &str) -> Option<&Blueprint<V>> {
        self.successor(id).filter(|blueprint| blueprint.id() == id)
    }

    /// The blueprint with this id, or else that of the file which last had it.
    fn successor(&self, id: &str) -> Option<&Blueprint<V>> {
        self.entries[*self.by_id.get(id)?].blueprint.as_ref()
    }

    /// A new instance of the blueprint with this id.
    pub fn instance(&self, id: &str) -> Option<Instance<V>> {
        self.get(id).map(Instance::new)
    }

    /// Every blueprint, in the order that they were first given.
    pub fn iter(&self) -> impl Iterator<Item = &Blueprint<V>> {
        self.entries.iter().filter_map(|entry| entry.blueprint.as_ref())
    }

    /// Reads every file again, and any that are new in its folders. Call it a few times a second, not on each frame.
    pub fn reload(&mut self) -> Changes {
        // If a folder has gone, each of its files says so.
        let listed: Vec<_> = self.folders.iter().filter_map(|folder| self.files.list(folder).ok()).flatten().collect();
        for path in listed {
            self.watch(&path);
        }
        let mut changes = Changes::default();
        for index in 0..self.entries.len() {
            let Entry { path: Some(path), blueprint, failure } = &self.entries[index] else { continue };
            let (path, old, failure) = (path.clone(), blueprint.clone(), failure.clone());
            match self.read(index, &path) {
                Ok(new) if old.is_none_or(|old| !old.is(&new)) => changes.reloaded.push(new.id().into()),
                Err(error) if failure != self.entries[index].failure => changes.errors.push(error),
                _ => {}
            }
        }
        changes
    }

    /// Moves an instance to the newest blueprint with its id. See [`Instance::reload`].
    pub fn refresh(&self, instance: &mut Instance<V>) -> Reloaded {
        self.successor(instance.blueprint().id()).map_or(Reloaded::Unchanged, |blueprint| instance.reload(blueprint))
    }

    /// The index of the file's entry, which is added if it is new.
    fn watch(&mut self, path: &Path) -> usize {
        let paths = || self.entries.iter().map(|entry| entry.path.as_deref());
        let known = paths().position(|known| known == Some(path)).or_else(|| {
            let key = self.files.identify(path).ok()?;
            paths()
                .position(|known| known.is_some_and(|known| self.files.identify(known).is_ok_and(|known| known == key)))
        });
        known.unwrap_or_else(|| {
            self.entries.push(Entry { path: Some(path.into()), blueprint: None, failure: None });
            self.entries.len() - 1
        })
    }

    fn read(&mut self, index: usize, path: &Path) -> Result<Blueprint<V>, LoadError> {
        let result = Checked::load(path, &self.files).and_then(|checked| {
            let same = self.entries[index].blueprint.clone().filter(|old| old.definition() == checked.definition());
            let blueprint = same.map_or_else(|| Blueprint::new(checked), Ok)?;
            self.claim_id(index, &blueprint)?;
            self.entries[index].blueprint = Some(blueprint.clone());
            Ok(blueprint)
        });
        // The message for a missing file changes with the files around it, which it suggests.
        let describe = |error: &LoadError| self.files.identify(path).map(|_| error.to_string()).unwrap_or_default();
        self.entries[index].failure = result.as_ref().err().map(describe);
        result
    }

    fn claim_id(&mut self, index: usize, blueprint: &Blueprint<V>) -> Result<(), LoadError> {
        let id = blueprint.id();
        let holder = self.by_id.get(id).filter(|&&holder| holder != index).map(|&holder| &self.entries[holder]);
        let holder = holder.filter(|holder| holder.path.as_ref().is_none_or(|path| !self.has_given_up(path, id)));
        if let Some(first) = holder.and_then(|holder| holder.blueprint.as_ref()).filter(|first| first.id() == id) {
            let message = format!("duplicate machine id `{id}`; the first is at {}", first.definition().place());
            return Err(LoadError::from_iter([Problem::error(blueprint.definition().place(), message)]));
        }
        if let Some(last) = self.by_id.insert(id.into(), index).filter(|&last| last != index) {
            self.entries[last].blueprint.take_if(|old| old.id() == id);
        }
        Ok(())
    }

    /// Whether a file has been moved, deleted or given another id since it was last read.
    fn has_given_up(&self, path: &Path, id: &str) -> bool {
        self.files.identify(path).is_err()
            || Checked::load(path, &self.files).is_ok_and(|checked| checked.definition().id() != id)
    }
}

impl<V: Vocabulary> fmt::Debug for Registry<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter().map(Blueprint::id)).finish()
    }
}
