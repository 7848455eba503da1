//! `fsm run`.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use fsm_model::xml::did_you_mean;
use fsm_runtime::data::Tag;
use fsm_runtime::{Blueprint, Instance};

use crate::{Root, report};

/// Run an XML machine on events from standard input
///
/// Each line holds one cycle's events, separated by spaces, and is offered to every callback.
/// Each cycle prints the innermost active states, then ` | `, then its actions.
#[derive(Args)]
#[command(after_help = "\
Examples:
  printf 'EVENT_ATTACK\\n\\nEVENT_WAIT\\n' | fsm run monster.xml
  fsm run inertial.xml --dt 500 --seed 7 < events.txt")]
pub struct Run {
    /// The XML file
    file: PathBuf,
    /// The seed of a probabilistic machine's rolls
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The milliseconds that each cycle lasts
    #[arg(long, value_name = "MS", default_value = "16", value_parser = milliseconds, allow_negative_numbers = true)]
    dt: Duration,
    #[command(flatten)]
    root: Root,
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    fsm_model::xml::milliseconds(text).map_err(|reason| format!("it {reason}"))
}

impl Run {
    pub fn run(self) -> io::Result<ExitCode> {
        let blueprint = match Blueprint::load_from(&self.file, &self.root.files()) {
            Ok(blueprint) => blueprint,
            Err(error) => {
                report::problems(error.problems());
                return Ok(ExitCode::FAILURE);
            }
        };
        report::problems(blueprint.warnings());
        let (mut instance, mut events) = (Instance::seeded(&blueprint, self.seed), Events::new(&blueprint));
        let mut out = io::stdout().lock();
        for (number, line) in (1u64..).zip(io::stdin().lock().lines()) {
            let at_line = |error: &dyn std::error::Error| io::Error::other(format!("input line {number}: {error}"));
            let line = line.map_err(|error| at_line(&error))?;
            let cycle = events.of(line.trim_start_matches('\u{feff}'));
            let actions = instance.update(self.dt, |_| cycle.iter().copied()).map_err(|error| at_line(&error))?;
            let actions = spaced(actions.iter().copied());
            writeln!(out, "{} | {actions}", spaced(instance.innermost_states()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn spaced(names: impl Iterator<Item = Tag>) -> String {
    names.map(Tag::name).collect::<Vec<_>>().join(" ")
}

/// The events met so far.
struct Events {
    listed: Vec<Tag>,
    by_name: HashMap<&'static str, Tag>,
}

impl Events {
    fn new(blueprint: &Blueprint) -> Self {
        let listed = blueprint.events();
        Self { by_name: listed.iter().map(|&event| (event.name(), event)).collect(), listed }
    }

    fn of(&mut self, line: &str) -> Vec<Tag> {
        match self.by_name.get(line.trim()) {
            // This is how to give an event that has spaces in its name.
            Some(&event) => vec![event],
            None => line.split_whitespace().map(|name| self.one(name)).collect(),
        }
    }

    /// An event that no transition lists is how a machine is made idle, so only a near miss is remarked on.
    fn one(&mut self, name: &str) -> Tag {
        let event = Tag::new(name);
        if self.by_name.insert(event.name(), event).is_none() {
            let hint = did_you_mean(name, self.listed.iter().map(|event| event.name()));
            if !hint.is_empty() {
                report::warning(&format!("no transition lists `{name}`{hint}"));
            }
        }
        event
    }
}
