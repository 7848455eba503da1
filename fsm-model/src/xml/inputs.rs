//! What a load saw of the files, so that an unchanged machine need not be parsed again.

use alloc::{collections::BTreeSet, vec::Vec};
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use super::Files;

/// Every answer that one load got from its [`Files`], failures included.
///
/// Contents are compared rather than times, since an edit can leave a file's time and size as they were.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    keys: BTreeSet<(PathBuf, Option<PathBuf>)>,
    contents: BTreeSet<(PathBuf, Result<u64, io::ErrorKind>)>,
}

impl Inputs {
    /// Whether loading again would read the same bytes from the same files.
    pub fn are_unchanged(&self, files: &Files) -> bool {
        self.keys.iter().all(|(path, key)| files.identify(path).ok() == *key)
            && self.contents.iter().all(|(key, seen)| hash(&files.read(key)) == *seen)
    }

    pub(super) fn identify(&mut self, files: &Files, path: &Path) -> io::Result<PathBuf> {
        let key = files.identify(path);
        self.keys.insert((path.into(), key.as_ref().ok().cloned()));
        key
    }

    pub(super) fn read(&mut self, files: &Files, key: &Path) -> io::Result<Vec<u8>> {
        let bytes = files.read(key);
        self.contents.insert((key.into(), hash(&bytes)));
        bytes
    }
}

fn hash(bytes: &io::Result<Vec<u8>>) -> Result<u64, io::ErrorKind> {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes.as_ref().map_err(io::Error::kind)?);
    Ok(hasher.finish())
}
