//! Where machine files come from.

use alloc::{collections::BTreeMap, vec::Vec};
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::limits::{self, MAX_FILE_SIZE};

/// Where machine files are found: under a root folder, or in memory.
///
/// An `S_Fsm` path with a leading slash starts at the root; any other starts at the file that holds it.
/// No such path may lead out of both the root and the folder of the file being loaded.
/// The default root is the working directory.
#[derive(Clone, Debug)]
pub struct Files(Store);

#[derive(Clone, Debug)]
enum Store {
    Disk(PathBuf),
    Memory(BTreeMap<PathBuf, Vec<u8>>),
}

impl Default for Files {
    fn default() -> Self {
        Self::under(".")
    }
}

impl Files {
    /// The files on disk, with this root folder.
    pub fn under(root: impl Into<PathBuf>) -> Self {
        Self(Store::Disk(root.into()))
    }

    /// These paths and contents alone, for a game that packs its assets or has no disk.
    pub fn in_memory(files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<Vec<u8>>)>) -> Self {
        Self(Store::Memory(files.into_iter().map(|(path, bytes)| (tidy(path.as_ref()), bytes.into())).collect()))
    }

    /// The `.xml` files directly in `folder`, sorted. Hidden files, which editors leave about, are left out.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths: Vec<PathBuf> = match &self.0 {
            Store::Disk(_) => {
                let entries = fs::read_dir(Path::new(".").join(folder))?;
                entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect::<io::Result<_>>()?
            }
            Store::Memory(files) => {
                let folder = tidy(folder);
                let inside =
                    files.range(folder.clone()..).map(|(path, _)| path).take_while(|path| path.starts_with(&folder));
                inside.filter(|path| path.parent() == Some(&folder)).cloned().collect()
            }
        };
        paths.retain(|path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml"))
                && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
        });
        paths.sort();
        Ok(paths)
    }

    /// The one spelling of `path`, by which files are told apart.
    pub fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        match &self.0 {
            Store::Disk(_) => Path::new(".").join(path).canonicalize(),
            Store::Memory(_) => Ok(tidy(path)),
        }
    }

    pub(super) fn root(&self) -> &Path {
        match &self.0 {
            Store::Disk(root) => root,
            Store::Memory(_) => Path::new(""),
        }
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match &self.0 {
            // Opening a pipe would wait for ever.
            Store::Disk(_) if !fs::metadata(path)?.is_file() => return Err(io::Error::other("it is not a file")),
            Store::Disk(_) => _ = fs::File::open(path)?.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?,
            Store::Memory(files) => bytes.clone_from(files.get(path).ok_or(io::ErrorKind::NotFound)?),
        }
        if bytes.len() > MAX_FILE_SIZE { Err(io::Error::other(limits::too_large())) } else { Ok(bytes) }
    }
}

/// Drops each `.`, and each `..` with the folder before it.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            component => tidy.push(component),
        }
    }
    tidy
}
