//! `fsm diagram`.

mod rust_file;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use fsm_model::chart::{Chart, Edge, Id, ROOT, State, Target};
use fsm_model::xml::{Checked, Files};

use crate::{Root, report};

/// Draw an XML machine, or the machines in a Rust file
#[derive(Args)]
#[command(after_help = "\
Examples:
  fsm diagram monster.xml
  fsm diagram src/ai.rs --machine Guard --format dot | dot -Tsvg > guard.svg")]
pub struct Diagram {
    /// An XML file, or a .rs file with `state_machine!` in it
    file: PathBuf,
    /// The language of the output
    #[arg(long, value_enum, default_value_t = Format::Mermaid)]
    format: Format,
    /// Draw only the machine of this name
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    #[command(flatten)]
    root: Root,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mermaid,
    Dot,
}

/// A chart's states and edges.
type Parts = (Vec<State<String>>, Vec<Edge<String>>);

impl Diagram {
    pub fn run(self) -> io::Result<ExitCode> {
        let machines = if self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs")) {
            rust_file::machines(&self.file, self.machine.as_deref())?
        } else {
            self.xml_machine()?
        };
        let Some(machines) = machines else { return Ok(ExitCode::FAILURE) };
        let (states, edges) = match <[Parts; 1]>::try_from(machines) {
            Ok([machine]) => machine,
            Err(machines) => side_by_side(&self.file.file_name().unwrap_or_default().to_string_lossy(), machines)?,
        };
        let (chart, mut out) = (Chart { states: &states, edges: &edges }, BufWriter::new(io::stdout()));
        match self.format {
            Format::Mermaid => write!(out, "{}", chart.mermaid())?,
            Format::Dot => write!(out, "{}", chart.dot())?,
        }
        out.flush().map(|()| ExitCode::SUCCESS)
    }

    fn xml_machine(&self) -> io::Result<Option<Vec<Parts>>> {
        let Some(machine) = load(&self.file, &self.root.files()) else { return Ok(None) };
        let id = &machine.0[usize::from(ROOT)].name;
        match &self.machine {
            Some(wanted) if wanted != id => Err(no_such_machine(wanted, std::slice::from_ref(id))),
            _ => Ok(Some(vec![machine])),
        }
    }
}

/// An XML machine, or `None` once its errors are reported.
fn load(path: &Path, files: &Files) -> Option<Parts> {
    let checked = Checked::load(path, files).inspect_err(|error| report::problems(error.problems())).ok()?;
    report::problems(checked.warnings());
    let draft = checked.flatten().draft;
    Some((draft.states, draft.edges))
}

fn no_such_machine(wanted: &str, names: &[String]) -> io::Error {
    io::Error::other(format!("no machine is named `{wanted}`; the file has `{}`", names.join("`, `")))
}

/// One chart with a box for each machine, since a Mermaid text holds only one diagram.
fn side_by_side(title: &str, machines: Vec<Parts>) -> io::Result<Parts> {
    let end = Id::try_from(1 + machines.iter().map(|(states, _)| states.len()).sum::<usize>())
        .map_err(|_| io::Error::other("the machines have too many states for one picture; pick one with --machine"))?;
    let (mut all_states, mut all_edges) = (vec![State::new(title.to_owned(), ROOT, end, true)], Vec::new());
    for (states, edges) in machines {
        let root = all_states.len() as Id;
        all_states.extend(states.into_iter().map(|state| State {
            parent: root + state.parent,
            end: root + state.end,
            ..state
        }));
        let body = &mut all_states[usize::from(root)];
        (body.parent, body.is_initial) = (ROOT, false);
        all_edges.extend(edges.into_iter().map(|mut edge| {
            edge.source += root;
            if let Target::State(id) | Target::Push(id) | Target::Clear(id) = &mut edge.target {
                *id += root;
            }
            edge
        }));
    }
    Ok((all_states, all_edges))
}
