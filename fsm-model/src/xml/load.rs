//! Reads a file and the sub-machine files that it links to.

use alloc::{collections::BTreeMap, format, string::String, string::ToString, sync::Arc, vec::Vec};
use std::io;
use std::path::{self, Path, PathBuf};

use super::files::{Files, tidy};
use super::inputs::Inputs;
use super::limits::{self, MAX_FILE_SIZE};
use super::place::{Place, Source};
use super::problem::{LoadError, Log, quoted};
use super::spelling::Hints;
use super::{Checked, decode::decode, read::read};
use crate::chart::{MAX_LEVELS, MAX_STATES};
use crate::definition::{Definition, Word};

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

impl Checked {
    /// Reads and checks the file at `path`, with its sub-machines.
    pub fn load(path: &Path, files: &Files) -> Result<Self, LoadError> {
        Self::load_with_inputs(path, files, &mut Hints::default()).0
    }

    /// Like [`Checked::load`], and tells what was read. Many loads can share the `hints` for missing files.
    pub fn load_with_inputs(path: &Path, files: &Files, hints: &mut Hints) -> (Result<Self, LoadError>, Inputs) {
        let mut loader = Loader::new(files, folder_of(path), hints);
        let inputs = &mut loader.inputs;
        let machine = match inputs.identify(files, path).and_then(|key| Ok((inputs.read(files, &key)?, key))) {
            Ok((bytes, key)) => loader.file(path, key, &bytes),
            Err(error) => loader.unreadable(&Place::whole(path), path, &error),
        };
        loader.finish(machine)
    }

    /// Reads and checks `text`, as if it were a file in the root folder.
    pub fn parse(text: &str, files: &Files) -> Result<Self, LoadError> {
        let (mut hints, path) = (Hints::default(), Path::new("<text>"));
        let mut loader = Loader::new(files, files.root(), &mut hints);
        let machine = match text.len() {
            ..=MAX_FILE_SIZE => loader.source(&Source::new(path, text), files.root(), PathBuf::new()),
            _ => loader.fail(&Place::whole(path), limits::too_large()),
        };
        loader.finish(machine).0
    }
}

struct Loader<'a> {
    files: &'a Files,
    inputs: Inputs,
    hints: &'a mut Hints,
    /// The folders that links may lead into.
    allowed: Vec<PathBuf>,
    /// The files being read, outermost first: their keys, and their paths as shown.
    open: Vec<(PathBuf, PathBuf)>,
    /// Each file is read once, however many states link to it.
    done: BTreeMap<PathBuf, Option<Arc<Definition>>>,
    states: usize,
    log: Log,
}

impl<'a> Loader<'a> {
    fn new(files: &'a Files, folder: &Path, hints: &'a mut Hints) -> Self {
        let mut inputs = Inputs::default();
        let allowed = [files.root(), folder].iter().filter_map(|folder| inputs.identify(files, folder).ok()).collect();
        Self { files, inputs, hints, allowed, open: Vec::new(), done: BTreeMap::new(), states: 0, log: Log::default() }
    }

    fn finish(self, machine: Option<Arc<Definition>>) -> (Result<Checked, LoadError>, Inputs) {
        let checked = match machine {
            Some(machine) => Checked::with_log(machine, self.done.into_keys().collect(), self.log),
            None => Err(self.log.into_error()),
        };
        (checked, self.inputs)
    }

    fn file(&mut self, path: &Path, key: PathBuf, bytes: &[u8]) -> Option<Arc<Definition>> {
        let source = decode(path, bytes, &mut self.log);
        let machine = source.and_then(|source| self.source(&source, folder_of(path), key.clone()));
        self.done.insert(key, machine.clone());
        machine
    }

    fn source(&mut self, source: &Arc<Source>, folder: &Path, key: PathBuf) -> Option<Arc<Definition>> {
        let mut machine = read(source, &mut self.log)?;
        self.states += machine.states.len();
        self.open.push((key, source.path.clone()));
        for link in machine.states.iter_mut().filter_map(|state| state.link.as_mut()) {
            // Past the limit, which the checks report, more files would only cost time.
            if self.states <= MAX_STATES && !self.log.is_full() {
                link.machine = self.follow(&link.path, folder);
            }
        }
        self.open.pop();
        Some(Arc::new(machine))
    }

    fn follow(&mut self, link: &Word, folder: &Path) -> Option<Arc<Definition>> {
        let written = link.text.replace('\\', "/");
        let start = if written.starts_with('/') { self.files.root() } else { folder };
        let path = tidy(&start.join(written.trim_start_matches('/').replace('/', path::MAIN_SEPARATOR_STR)));
        let key = match self.inputs.identify(self.files, &path) {
            Ok(key) => key,
            Err(error) => return self.unreadable(&link.place, &path, &error),
        };
        if let Some(message) = self.objection(&key, link) {
            return self.fail(&link.place, message);
        }
        if let Some(machine) = self.done.get(&key) {
            return machine.clone();
        }
        match self.inputs.read(self.files, &key) {
            Ok(bytes) => self.file(&path, key, &bytes),
            Err(error) => self.unreadable(&link.place, &path, &error),
        }
    }

    /// Why the file with this key may not be linked from here.
    fn objection(&self, key: &Path, link: &Word) -> Option<String> {
        if key.starts_with("..") || !self.allowed.iter().any(|folder| key.starts_with(folder)) {
            return Some(format!("{} leaves the root folder; move the file, or set another root", quoted(&link.text)));
        }
        if let Some(first) = self.open.iter().position(|(open, _)| open == key) {
            let cycle = self.open[first..].iter().chain([&self.open[first]]);
            let names: Vec<_> = cycle.map(|(_, path)| path.display().to_string()).collect();
            return Some(format!("a machine cannot contain itself: {}", names.join(" -> ")));
        }
        (self.open.len() == MAX_LEVELS).then(limits::too_deep)
    }

    fn unreadable(&mut self, place: &Place, path: &Path, error: &io::Error) -> Option<Arc<Definition>> {
        let shown = quoted(&path.to_string_lossy());
        if error.kind() != io::ErrorKind::NotFound {
            return self.fail(place, format!("cannot read {shown}: {error}"));
        }
        let siblings =
            if self.hints.are_spent() { Vec::new() } else { self.files.list(folder_of(path)).unwrap_or_default() };
        let names = siblings.iter().filter_map(|sibling| sibling.file_name()?.to_str());
        let hint = self.hints.did_you_mean(&path.file_name().unwrap_or_default().to_string_lossy(), names);
        self.fail(place, format!("there is no file {shown}{hint}"))
    }

    fn fail(&mut self, place: &Place, message: String) -> Option<Arc<Definition>> {
        self.log.error(place, message);
        None
    }
}
