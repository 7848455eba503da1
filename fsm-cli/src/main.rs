//! The `fsm` command.

mod check;
mod diagram;
mod report;
mod run;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use fsm_runtime::data::Files;

/// Tools for state machines.
#[derive(Parser)]
#[command(name = "fsm", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  fsm check machines/*.xml
  echo EVENT_ATTACK | fsm run machines/monster.xml
  fsm diagram src/ai.rs --format dot";

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Run(run::Run),
    Diagram(diagram::Diagram),
}

/// The option of every command that reads XML.
#[derive(Args)]
struct Root {
    /// The folder at which a sub-machine path with a leading slash starts
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    root: PathBuf,
}

impl Root {
    fn files(&self) -> Files {
        Files::under(&self.root)
    }
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(check) => Ok(check.run()),
        Command::Run(run) => run.run(),
        Command::Diagram(diagram) => diagram.run(),
    };
    match result {
        Ok(code) => code,
        // Whoever was reading has all that they wanted.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            report::error(&error.to_string());
            ExitCode::FAILURE
        }
    }
}
