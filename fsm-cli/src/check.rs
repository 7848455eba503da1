//! `fsm check`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use fsm_runtime::Registry;
use fsm_runtime::data::{LoadError, Place, Problem};

use crate::{Root, report};

/// Report every error and warning in XML machines and their sub-machines
///
/// The files are checked as one game's, so no two may share an id. The exit code is 1 if there is an error.
#[derive(Args)]
#[command(after_help = "Examples:\n  fsm check monster.xml guard.xml\n  fsm check --root assets assets/machines")]
pub struct Check {
    /// XML files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    root: Root,
}

impl Check {
    pub fn run(self) -> ExitCode {
        let mut registry = Registry::new().with_files(self.root.files());
        let mut problems = Vec::new();
        for path in &self.paths {
            match if path.is_dir() { registry.load_folder(path) } else { registry.load(path).map(|one| vec![one]) } {
                Ok(loaded) if loaded.is_empty() => {
                    problems.push(Problem::error(&Place::whole(path), "this folder has no `.xml` file"))
                }
                Ok(_) => {}
                Err(error) => problems.extend_from_slice(error.problems()),
            }
        }
        problems.extend(registry.iter().flat_map(|blueprint| blueprint.warnings()).cloned());
        // Collecting sorts them, and tells only once of a sub-machine that several files share.
        let all: LoadError = problems.into_iter().collect();
        report::problems(all.problems());

        let errors = all.problems().iter().filter(|problem| problem.is_error).count();
        let counts =
            [(registry.iter().count(), "sound machine"), (errors, "error"), (all.problems().len() - errors, "warning")];
        let summary = counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        // A closed pipe must not change the verdict.
        _ = writeln!(io::stdout(), "{}", summary.join(", "));
        if errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
