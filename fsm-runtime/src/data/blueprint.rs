//! A checked machine that instances share.

use core::{fmt, str::FromStr};
use std::path::{Path, PathBuf};
use std::{format, fs, io, string::String, sync::Arc, vec::Vec};

use fsm_model::chart::Chart;
use fsm_model::xml::{Checked, Role};

use super::tables::Tables;
use super::{Definition, Files, Instance, LoadError, Name, Problem, Tags, Vocabulary};

/// A checked data machine, with its sub-machines. A clone shares it, and costs only a count.
///
/// Blueprints are equal if their definitions are. `V` gives the types of the names: [`Tag`](super::Tag)s,
/// or the enums of a machine that `state_machine!` compiled from a file.
pub struct Blueprint<V: Vocabulary = Tags>(pub(super) Arc<Tables<V>>);

impl Blueprint {
    /// Loads an XML file and its sub-machine files, with the working directory as the root folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_from(path, &Files::default())
    }

    /// Like [`Blueprint::load`], with another root folder or from memory.
    pub fn load_from(path: impl AsRef<Path>, files: &Files) -> Result<Self, LoadError> {
        Self::new(Checked::load(path.as_ref(), files)?)
    }

    /// Reads XML text. Sub-machine paths start at the working directory.
    pub fn parse(xml: &str) -> Result<Self, LoadError> {
        Self::parse_from(xml, &Files::default())
    }

    /// Like [`Blueprint::parse`], with sub-machine paths that start at the root of `files`.
    pub fn parse_from(xml: &str, files: &Files) -> Result<Self, LoadError> {
        Self::new(Checked::parse(xml, files)?)
    }

    /// Checks a machine that was built in code.
    pub fn build(definition: impl Into<Arc<Definition>>) -> Result<Self, LoadError> {
        Self::new(Checked::new(definition.into())?)
    }
}

impl<V: Vocabulary> Blueprint<V> {
    pub(super) fn new(checked: Checked) -> Result<Self, LoadError> {
        Ok(Self(Arc::new(Tables::new(checked)?)))
    }

    /// The same machine in the enums of a compiled one. A name that they lack is an error.
    pub fn typed<W: Vocabulary>(&self) -> Result<Blueprint<W>, LoadError> {
        Blueprint::new(self.0.checked.clone())
    }

    /// A new instance, with a random stream of its own.
    pub fn instance(&self) -> Instance<V> {
        Instance::new(self)
    }

    /// The machine's `FSMId`.
    pub fn id(&self) -> &str {
        self.definition().id()
    }

    /// The machine as it was written. Clone it to build on it.
    pub fn definition(&self) -> &Definition {
        self.0.checked.definition()
    }

    /// States, kinds and edges, for tools. A sub-machine's states are the children of the state that runs it.
    pub fn chart(&self) -> Chart<'_, String> {
        self.0.chart()
    }

    /// What looks like a mistake, but does not stop the machine from running.
    pub fn warnings(&self) -> &[Problem] {
        self.0.checked.warnings()
    }

    /// The full path of every file that it was read from.
    pub fn files(&self) -> &[PathBuf] {
        self.0.checked.files()
    }

    /// Every state name, once.
    pub fn states(&self) -> Vec<V::State> {
        self.names(Role::State)
    }

    /// Every event that a transition lists, once.
    pub fn events(&self) -> Vec<V::Event> {
        self.names(Role::Event)
    }

    /// Every action, once.
    pub fn actions(&self) -> Vec<V::Action> {
        self.names(Role::Action)
    }

    /// Every callback, once.
    pub fn callbacks(&self) -> Vec<V::Callback> {
        self.names(Role::Callback)
    }

    fn names<N: Name>(&self, role: Role) -> Vec<N> {
        self.0.checked.flatten().names(role).into_iter().filter_map(|word| N::from_name(&word.text)).collect()
    }

    /// The outermost machine as XML. A link keeps the path that it was read with, or else names `ID.xml`.
    pub fn to_xml(&self) -> String {
        self.0.checked.to_xml()
    }

    /// Writes the machine to `path`, and its sub-machines to a folder beside it: `monster.xml` and `monster.sub/`.
    ///
    /// Each file is replaced whole or not at all, so a game that reloads never sees half of one.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let stem = path.file_stem().ok_or_else(|| io::Error::other(format!("`{}` names no file", path.display())))?;
        let folder = format!("{}.sub", stem.to_string_lossy().trim().replace('\\', "_"));
        let (outermost, inner) = self.0.checked.to_files(&folder);
        if !inner.is_empty() {
            fs::create_dir_all(path.with_file_name(&folder))?;
        }
        inner.iter().try_for_each(|(name, text)| replace(&path.with_file_name(name), text))?;
        replace(path, &outermost)
    }

    /// Whether both are one blueprint, rather than only equal.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path)).map_err(|error| {
        _ = fs::remove_file(&draft);
        io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
    })
}

impl FromStr for Blueprint {
    type Err = LoadError;

    fn from_str(xml: &str) -> Result<Self, LoadError> {
        Self::parse(xml)
    }
}

impl<V: Vocabulary> Clone for Blueprint<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V: Vocabulary> PartialEq for Blueprint<V> {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.definition() == other.definition()
    }
}

impl<V: Vocabulary> fmt::Debug for Blueprint<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Blueprint").field(self.definition()).finish()
    }
}
