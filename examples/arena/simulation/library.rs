//! The XML files.

use std::path::{Path, PathBuf};

use fsm_runtime::data::{Blueprint, Files};

use super::Kind;

/// Each kind's last good blueprint, and why its file does not load now.
pub struct Library {
    folder: PathBuf,
    blueprints: [Option<Blueprint>; Kind::ALL.len()],
    errors: [Option<String>; Kind::ALL.len()],
}

impl Library {
    pub fn open(folder: &Path) -> Self {
        let mut library = Self { folder: folder.into(), blueprints: Default::default(), errors: Default::default() };
        for kind in Kind::ALL {
            library.read(kind);
        }
        library
    }

    /// Reads a kind's file again. If it is broken or says the same, this gives the blueprint that it gave before.
    pub fn read(&mut self, kind: Kind) -> Option<&Blueprint> {
        let (kept, error) = (&mut self.blueprints[kind as usize], &mut self.errors[kind as usize]);
        *error = match Blueprint::load_from(self.folder.join(kind.file()?), &Files::under(&self.folder)) {
            Ok(new) => {
                kept.take_if(|old| old.definition() != new.definition());
                kept.get_or_insert(new);
                None
            }
            Err(error) => Some(error.to_string()),
        };
        kept.as_ref()
    }

    pub fn error(&self, kind: Kind) -> Option<&str> {
        self.errors[kind as usize].as_deref()
    }
}
