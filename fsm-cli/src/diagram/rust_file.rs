//! Finding the machines in a Rust file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use fsm_model::syntax::resolved::{Machine, Source};
use fsm_model::xml::{Files, MAX_FILE_SIZE};
use proc_macro2::{Span, TokenStream, TokenTree};

use super::{Parts, load, no_such_machine};
use crate::report;

/// The file's machines, or only those named `wanted`. `None` once their errors are reported.
pub fn machines(path: &Path, wanted: Option<&str>) -> io::Result<Option<Vec<Parts>>> {
    let text = read(path).map_err(|error| io::Error::other(format!("cannot read {}: {error}", path.display())))?;
    let Some(mut machines) = parse(path, text.trim_start_matches('\u{feff}')) else { return Ok(None) };
    if machines.is_empty() {
        return Err(io::Error::other(format!("{} declares no machine with `state_machine!`", path.display())));
    }
    if let Some(wanted) = wanted {
        let names: Vec<_> = machines.iter().map(|machine| machine.header.name.to_string()).collect();
        machines.retain(|machine| machine.header.name == wanted);
        if machines.is_empty() {
            return Err(no_such_machine(wanted, &names));
        }
    }
    let charts = machines.into_iter().map(|machine| chart(path, machine)).collect::<io::Result<Vec<_>>>()?;
    Ok(charts.into_iter().collect())
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8, as a Rust file must be"))
}

fn parse(path: &Path, text: &str) -> Option<Vec<Machine>> {
    let lines: Vec<_> = text.lines().collect();
    let report = |span: Span, message: &str| {
        let (start, end) = (span.start(), span.end());
        let line = lines.get(start.line.saturating_sub(1)).copied().unwrap_or_default();
        let offset = |column| line.char_indices().nth(column).map_or(line.len(), |(offset, _)| offset);
        let end = if end.line == start.line { offset(end.column) } else { line.len() };
        report::error_at(message, path, (start.line, start.column + 1), (line, offset(start.column)..end));
    };
    let message = "this is not Rust; look for a bracket, quote or comment that is left open, or a stray character";
    let tokens = text.parse::<TokenStream>().inspect_err(|error| report(error.span(), message)).ok()?;
    let (mut machines, mut is_sound) = (Vec::new(), true);
    for invocation in invocations(tokens).into_iter().map(fsm_model::syntax::parse) {
        machines.extend(invocation.machines);
        for error in invocation.errors.into_iter().flatten() {
            report(error.span(), &error.to_string());
            is_sound = false;
        }
    }
    is_sound.then_some(machines)
}

/// The body of each `state_machine!`, at any depth and in written order.
fn invocations(tokens: TokenStream) -> Vec<TokenStream> {
    // A file may nest deeper than the call stack could.
    let (mut bodies, mut open) = (Vec::new(), vec![tokens.into_iter()]);
    let mut recent: [Option<TokenTree>; 3] = Default::default();
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            Some(TokenTree::Group(group)) => match std::mem::take(&mut recent) {
                [_, name, bang] if is_macro(&name, &bang, "state_machine") => bodies.push(group.stream()),
                // What a macro of the user's would expand to is known only to the compiler.
                [name, bang, _] if is_macro(&name, &bang, "macro_rules") => {}
                _ => open.push(group.stream().into_iter()),
            },
            Some(token) => {
                recent.rotate_left(1);
                recent[2] = Some(token);
            }
            None => {
                open.pop();
                recent = Default::default();
            }
        }
    }
    bodies
}

fn is_macro(name: &Option<TokenTree>, bang: &Option<TokenTree>, wanted: &str) -> bool {
    matches!((name, bang), (Some(TokenTree::Ident(name)), Some(TokenTree::Punct(bang))) if name == wanted && bang.as_char() == '!')
}

fn chart(path: &Path, machine: Machine) -> io::Result<Option<Parts>> {
    match machine.source {
        Source::Inline(inline) => Ok(Some((inline.draft.states, inline.draft.edges))),
        Source::File(file) => {
            let (path, file) = (path.canonicalize()?, file.value());
            let missing = || {
                io::Error::other(format!("`{file}` is relative to a Cargo.toml, but none is above {}", path.display()))
            };
            let folder = path.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).ok_or_else(missing)?;
            Ok(load(&folder.join(&file), &Files::under(folder)))
        }
    }
}
