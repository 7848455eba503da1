//! The Markdown table. Users' text is in code spans, where nothing is a link, a tag or a doctest.

use core::fmt::{Display, Formatter, Result, Write, from_fn};

use super::label::{self, List};
use super::{shape, text};
use crate::chart::{Chart, Id, ROOT};

pub fn write(chart: Chart<impl AsRef<str>>, out: &mut Formatter) -> Result {
    out.write_str("| State | Inside | Declares | Transitions |\n|---|---|---|---|\n")?;
    chart.ids().try_for_each(|id| row(chart, id, out))
}

fn row(chart: Chart<impl AsRef<str>>, id: Id, out: &mut Formatter) -> Result {
    let state = chart.state(id);
    let name = |id| code(chart.state(id).name.as_ref());
    if id == ROOT {
        write!(out, "| {} (the machine) | |", name(id))?;
    } else {
        let mark = if shape::is_start(chart, id) { " (initial)" } else { "" };
        write!(out, "| {}{mark} | {} |", name(id), name(state.parent))?;
    }
    write!(out, " {} | ", code(label::notes(state)))?;
    let mut list = List::new(out, "<br>");
    for edge in &chart.edges[chart.edges_of(id)] {
        let label = code(label::edge(edge));
        match edge.target.state() {
            Some(target) => list.add(&format_args!("{label} → {}", name(target)))?,
            None => list.add(&label)?,
        }
    }
    out.write_str(" |\n")
}

/// A code span that is fit for a table's cell, or nothing for empty text.
fn code(text: impl Display) -> impl Display {
    from_fn(move |out| {
        if text::length(&text) == 0 {
            return Ok(());
        }
        let (mut run, mut longest_run) = (0, 0);
        text::each_char(&text, &mut |character| {
            run = if character == '`' { run + 1 } else { 0 };
            longest_run = longest_run.max(run);
            Ok(())
        })?;
        let fence = from_fn(|out| (0..=longest_run).try_for_each(|_| out.write_char('`')));
        let padding = if longest_run > 0 { " " } else { "" };
        write!(out, "{fence}{padding}")?;
        text::each_char(&text, &mut |character| match character {
            '|' => out.write_str("\\|"),
            _ => out.write_char(character),
        })?;
        write!(out, "{padding}{fence}")
    })
}
