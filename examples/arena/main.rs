//! Monsters that react to a player, with every kind of machine. `docs/arena.md` is its manual.

mod headless;
mod options;
mod simulation;
mod view;

use std::process::ExitCode;

use options::{Options, USAGE};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let result = Options::parse(arguments).map_err(|error| format!("{error}\n\n{USAGE}")).and_then(|options| {
        if options.is_headless { headless::run(&options, &mut std::io::stdout()) } else { view::run(&options) }
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("arena: {error}");
            ExitCode::FAILURE
        }
    }
}
