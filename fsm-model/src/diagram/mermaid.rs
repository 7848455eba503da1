//! Mermaid's `stateDiagram-v2`.

use core::fmt::{Display, Formatter, Result, Write, from_fn};

use super::Diagram;
use super::label::{self, List};
use super::shape::{self, ACTIVE_BOX_FILL, ACTIVE_FILL, ACTIVE_OUTLINE, AGAIN, ANY, Node};
use super::text::{self, indent};
use crate::chart::{Chart, Id, ROOT};

pub fn write(diagram: &Diagram<impl AsRef<str>>, out: &mut Formatter) -> Result {
    let chart = diagram.chart;
    out.write_str("stateDiagram-v2\n")?;
    state(chart, ROOT, 1, out)?;
    // A state belongs to the last box that mentions it, so arrows stand outside every box.
    for arrow in shape::arrows(chart) {
        writeln!(out, "    {} --> {} : {}", arrow.from, arrow.to, shape::labels(arrow.edges(), "<br>or ", escape))?;
    }
    highlight(diagram, "active", ACTIVE_FILL, false, out)?;
    highlight(diagram, "activeBox", ACTIVE_BOX_FILL, true, out)
}

fn state(chart: Chart<impl AsRef<str>>, id: Id, depth: usize, out: &mut Formatter) -> Result {
    let (node, margin) = (Node::State(id), indent(depth));
    let (name, notes) = (escaped(chart.state(id).name.as_ref()), label::notes(chart.state(id)));
    let notes = (text::length(&notes) > 0).then(|| escaped(notes));
    if !shape::has_children(chart, id) {
        writeln!(out, "{margin}state \"{name}\" as {node}")?;
        if let Some(notes) = notes {
            writeln!(out, "{margin}{node} : {notes}")?;
        }
        return inner_edges(chart, id, node, depth, out);
    }
    match notes {
        Some(notes) => writeln!(out, "{margin}state \"{name} ({notes})\" as {node} {{")?,
        None => writeln!(out, "{margin}state \"{name}\" as {node} {{")?,
    }
    contents(chart, id, depth + 1, out)?;
    writeln!(out, "{margin}}}")
}

fn contents(chart: Chart<impl AsRef<str>>, id: Id, depth: usize, out: &mut Formatter) -> Result {
    let margin = indent(depth);
    chart.children(id).try_for_each(|child| state(chart, child, depth, out))?;
    if shape::has_any(chart, id) {
        writeln!(out, "{margin}state \"({ANY})\" as {}", Node::Any(id))?;
        inner_edges(chart, id, Node::Any(id), depth, out)?;
    }
    if shape::has_again(chart, id) {
        let name = escaped(chart.state(id).name.as_ref());
        writeln!(out, "{margin}state \"({AGAIN} {name})\" as {}", Node::Again(id))?;
    }
    let mut starts = chart.children(id).filter(|&child| shape::is_start(chart, child));
    starts.try_for_each(|child| writeln!(out, "{margin}[*] --> {}", Node::State(child)))?;
    let mut finals = chart.children(id).filter(|&child| chart.state(child).is_final);
    finals.try_for_each(|child| writeln!(out, "{margin}{} --> [*]", Node::State(child)))
}

fn inner_edges(chart: Chart<impl AsRef<str>>, id: Id, node: Node, depth: usize, out: &mut Formatter) -> Result {
    let margin = indent(depth);
    shape::inner_edges(chart, id).try_for_each(|edge| writeln!(out, "{margin}{node} : {}", escaped(label::edge(edge))))
}

fn highlight(diagram: &Diagram<impl AsRef<str>>, class: &str, fill: &str, boxes: bool, out: &mut Formatter) -> Result {
    let chart = diagram.chart;
    let members = chart.ids().filter(|&id| diagram.is_highlighted(id) && shape::has_children(chart, id) == boxes);
    if members.clone().next().is_none() {
        return Ok(());
    }
    writeln!(out, "    classDef {class} fill:{fill},stroke:{ACTIVE_OUTLINE},stroke-width:2px,color:#000")?;
    out.write_str("    class ")?;
    let mut list = List::new(out, ",");
    members.map(Node::State).try_for_each(|node| list.add(&node))?;
    writeln!(out, " {class}")
}

fn escaped(text: impl Display) -> impl Display {
    from_fn(move |out| escape(&text, out))
}

/// Writes as an entity whatever Mermaid's grammar, its Markdown or HTML could take for its own.
fn escape(text: &dyn Display, out: &mut Formatter) -> Result {
    // Mermaid looks for `direction TB` anywhere in a line, even between quotes.
    const KEYWORD: [char; 9] = ['d', 'i', 'r', 'e', 'c', 't', 'i', 'o', 'n'];
    let mut recent = ['\0'; KEYWORD.len()];
    text::each_shown_char(text, &mut |character| {
        let previous = recent[recent.len() - 1];
        recent.rotate_left(1);
        recent[recent.len() - 1] = character.to_ascii_lowercase();
        let is_plain = match character {
            _ if recent == KEYWORD => false,
            '_' => previous.is_alphanumeric(),
            '%' => previous.is_ascii_digit(),
            '-' | '+' => previous != '\0',
            ' ' | '.' | ',' | '(' | ')' | '=' | '!' | '?' | '/' | '\'' | '|' => true,
            _ => character.is_alphanumeric(),
        };
        if is_plain { out.write_char(character) } else { write!(out, "#{};", u32::from(character)) }
    })?;
    // An empty title is a syntax error.
    if recent[recent.len() - 1] == '\0' { out.write_str("#160;") } else { Ok(()) }
}
