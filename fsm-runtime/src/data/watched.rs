//! A machine's file, which is parsed again only when it or a sub-machine's file has changed.

use std::path::{Path, PathBuf};

use fsm_model::xml::{Checked, Hints, Inputs};

use super::{Blueprint, Files, LoadError, Vocabulary};

pub(super) struct Watched<V: Vocabulary> {
    pub path: PathBuf,
    /// What the file held when it was last read.
    pub latest: Result<Blueprint<V>, LoadError>,
    /// Whether `latest` has been refused as a duplicate.
    pub is_duplicate: bool,
    inputs: Inputs,
}

impl<V: Vocabulary> Watched<V> {
    /// Loads the file. If it holds the machine of `old`, that blueprint stays, and so its instances need not move.
    pub fn load(path: &Path, old: Option<&Blueprint<V>>, files: &Files, hints: &mut Hints) -> Self {
        let (checked, inputs) = Checked::load_with_inputs(path, files, hints);
        let latest = checked.and_then(|checked| {
            let same = old.filter(|old| old.definition() == checked.definition() && old.files() == checked.files());
            same.cloned().map_or_else(|| Blueprint::new(checked), Ok)
        });
        Self { path: path.into(), latest, is_duplicate: false, inputs }
    }

    pub fn has_changed(&self, files: &Files) -> bool {
        !self.inputs.are_unchanged(files)
    }

    pub fn is_missing(&self, files: &Files) -> bool {
        files.identify(&self.path).is_err()
    }
}

/// The one spelling of a file's path, even if only its folder exists so far.
pub(super) fn key(files: &Files, path: &Path) -> Option<PathBuf> {
    files.identify(path).ok().or_else(|| Some(files.identify(path.parent()?).ok()?.join(path.file_name()?)))
}
