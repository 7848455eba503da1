//! Runs the benchmarks whose group is named on the command line, or all of them.

mod build;
mod crowd;
mod events;
mod files;
mod fuzzy;
mod guard;
mod harness;
mod kinds;
mod large;
mod loaded;
mod observers;
mod saving;

use std::process::ExitCode;

const GROUPS: &[(&str, fn())] = &[
    ("guard", guard::run),
    ("events", events::run),
    ("kinds", kinds::run),
    ("large", large::run),
    ("loaded", loaded::run),
    ("files", files::run),
    ("saving", saving::run),
    ("observers", observers::run),
    ("fuzzy", fuzzy::run),
    ("crowd", crowd::run_mixed),
    ("adverse", crowd::run_adverse),
    ("heavy", crowd::run_heavy),
    ("waiting", crowd::run_waiting),
    ("build", build::run),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|name| GROUPS.iter().all(|group| group.0 != *name)) {
        let names: Vec<_> = GROUPS.iter().map(|group| group.0).collect();
        eprintln!("there is no group `{unknown}`; the groups are {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (_, run) in GROUPS.iter().filter(|group| wanted.is_empty() || wanted.iter().any(|name| name == group.0)) {
        run();
    }
    ExitCode::SUCCESS
}
