//! Data machines: read from XML or built in code, checked, lowered to a chart and written out again.

mod decode;
mod files;
mod inputs;
mod limits;
mod load;
mod lower;
mod number;
mod place;
mod problem;
mod read;
mod schema;
mod spelling;
mod tree;
mod validate;
mod write;

use alloc::{sync::Arc, vec::Vec};
use std::path::PathBuf;

pub use files::Files;
pub use inputs::Inputs;
pub use limits::{MAX_EDGES, MAX_FILE_SIZE, MAX_NAME_LENGTH};
pub use lower::{Flat, FlatState, Role};
pub use number::milliseconds;
pub use place::Place;
pub use problem::{LoadError, Problem};
pub use spelling::{Hints, did_you_mean};

use crate::definition::Definition;
use problem::Log;

/// A definition that has no errors.
#[derive(Clone, Debug)]
pub struct Checked {
    definition: Arc<Definition>,
    files: Vec<PathBuf>,
    warnings: Vec<Problem>,
}

impl Checked {
    /// Checks a definition that was built in code.
    pub fn new(definition: Arc<Definition>) -> Result<Self, LoadError> {
        Self::with_log(definition, Vec::new(), Log::default())
    }

    fn with_log(definition: Arc<Definition>, files: Vec<PathBuf>, mut log: Log) -> Result<Self, LoadError> {
        validate::validate(&definition, &mut log);
        if log.has_errors() {
            return Err(log.into_error());
        }
        Ok(Self { definition, files, warnings: log.into_warnings() })
    }

    /// The outermost machine.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The full path of every file that was read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What looks like a mistake but does not stop the machine from running.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The machine and its sub-machines as one chart.
    pub fn flatten(&self) -> Flat<'_> {
        Flat::new(&self.definition, lower::Depth::All)
    }
}
