//! Graphviz's DOT. A state with children is a cluster.

use core::fmt::{Display, Formatter, Result, Write, from_fn};

use super::shape::{self, ACTIVE_BOX_FILL, ACTIVE_FILL, ACTIVE_OUTLINE, AGAIN, ANY, Arrow, Node};
use super::text::{self, indent};
use super::{Diagram, label};
use crate::chart::{Chart, Edge, Id, ROOT, Trigger};

const DEFAULTS: &str = r##"    graph [compound=true, fontname="Arial", fontsize=13, labeljust=l, labelloc=t, nodesep=0.4, ranksep=0.3]
    node [shape=box, style="rounded,filled", fillcolor="#e8eefa", color="#44546a", fontname="Arial", fontsize=13]
    edge [color="#44546a", arrowsize=0.8, fontname="Arial", fontsize=11]
"##;
const START_DOT: &str = r##"shape=point, width=0.14, fillcolor="#44546a""##;
const HIDDEN_POINT: &str = "shape=point, width=0, style=invis";
/// The point above a cluster's children, which is its start dot.
const TOP: &str = "top";
/// The hidden point below a cluster's children.
const BOTTOM: &str = "bottom";
/// The width in characters past which a label goes on in the next line.
const LINE_WIDTH: usize = 28;

pub fn write(diagram: &Diagram<impl AsRef<str>>, out: &mut Formatter) -> Result {
    writeln!(out, "digraph {{\n{DEFAULTS}    label=<{}>", title(diagram.chart, ROOT, "  "))?;
    contents(diagram, ROOT, 1, out)?;
    shape::arrows(diagram.chart).try_for_each(|each| arrow(diagram.chart, &each, out))?;
    out.write_str("}\n")
}

fn state(diagram: &Diagram<impl AsRef<str>>, id: Id, depth: usize, out: &mut Formatter) -> Result {
    let (chart, node, margin) = (diagram.chart, Node::State(id), indent(depth));
    if shape::has_children(chart, id) {
        writeln!(out, "{margin}subgraph cluster_{node} {{")?;
        cluster(diagram, id, depth + 1, out)?;
        return writeln!(out, "{margin}}}");
    }
    write!(out, "{margin}{node} [label=<{}{}>", title(chart, id, "<br/>"), inner_edges(chart, id))?;
    if chart.state(id).is_final {
        out.write_str(", peripheries=2")?;
    }
    if diagram.is_highlighted(id) {
        write!(out, ", fillcolor=\"{ACTIVE_FILL}\", color=\"{ACTIVE_OUTLINE}\", penwidth=2")?;
    }
    out.write_str("]\n")
}

fn cluster(diagram: &Diagram<impl AsRef<str>>, id: Id, depth: usize, out: &mut Formatter) -> Result {
    let (chart, margin) = (diagram.chart, indent(depth));
    let (fill, outline, pen) =
        if diagram.is_highlighted(id) { (ACTIVE_BOX_FILL, ACTIVE_OUTLINE, 2) } else { ("white", "#8a97a8", 1) };
    write!(out, "{margin}graph [label=<{}>, margin=10, style=\"rounded,filled\", ", title(chart, id, "  "))?;
    writeln!(out, "fillcolor=\"{fill}\", color=\"{outline}\", penwidth={pen}]")?;
    contents(diagram, id, depth, out)?;
    writeln!(out, "{margin}{BOTTOM}{id} [{HIDDEN_POINT}]")?;
    chart.children(id).try_for_each(|child| {
        writeln!(out, "{margin}{} -> {BOTTOM}{id} [style=invis]", anchor(chart, Node::State(child), BOTTOM))
    })
}

fn contents(diagram: &Diagram<impl AsRef<str>>, id: Id, depth: usize, out: &mut Formatter) -> Result {
    let (chart, margin) = (diagram.chart, indent(depth));
    let has_start = chart.children(id).any(|child| shape::is_start(chart, child));
    let (dot, line) = if has_start { (START_DOT, "weight=4") } else { (HIDDEN_POINT, "style=invis") };
    writeln!(out, "{margin}{TOP}{id} [{dot}]")?;
    chart.children(id).try_for_each(|child| state(diagram, child, depth, out))?;
    let mut marker = |node: Node, label: &dyn Display| {
        writeln!(out, "{margin}{node} [label=<{label}>, style=\"rounded,dashed\", fontsize=11, height=0.3]")
    };
    if shape::has_any(chart, id) {
        marker(Node::Any(id), &format_args!("<i>{ANY}</i>{}", inner_edges(chart, id)))?;
    }
    if shape::has_again(chart, id) {
        marker(Node::Again(id), &format_args!("<i>{AGAIN} {}</i>", escaped(chart.state(id).name.as_ref())))?;
    }
    chart.children(id).filter(|&child| chart.state(child).is_initial).map(Node::State).try_for_each(|child| {
        writeln!(out, "{margin}{TOP}{id} -> {} [{line}{}]", anchor(chart, child, TOP), clip(chart, child, "lhead"))
    })
}

fn title(chart: Chart<impl AsRef<str>>, id: Id, separator: &'static str) -> impl Display {
    from_fn(move |out| {
        write!(out, "<b>{}</b>", escaped(chart.state(id).name.as_ref()))?;
        let notes = label::notes(chart.state(id));
        if text::length(&notes) > 0 {
            write!(out, "{separator}<font point-size=\"11\"><i>{}</i></font>", escaped(notes))?;
        }
        Ok(())
    })
}

fn inner_edges(chart: Chart<impl AsRef<str>>, id: Id) -> impl Display {
    from_fn(move |out| {
        shape::inner_edges(chart, id)
            .try_for_each(|edge| write!(out, "<br/><font point-size=\"11\">{}</font>", escaped(label::edge(edge))))
    })
}

/// Graphviz puts an edge's head below its tail. Every arrow is written in declaration order, and reversed
/// if need be, so that it runs between the facing sides of two clusters and its label lies on the part that shows.
fn arrow<Text: AsRef<str>>(chart: Chart<Text>, arrow: &Arrow<Text>, out: &mut Formatter) -> Result {
    let is_upward = matches!((arrow.from, arrow.to), (Node::State(from), Node::State(to)) if from > to);
    let (upper, lower) = if is_upward { (arrow.to, arrow.from) } else { (arrow.from, arrow.to) };
    let labels = shape::labels(arrow.edges(), " <br/> or ", escape);
    write!(out, "    {} -> {} [label=< {labels} >", anchor(chart, upper, BOTTOM), anchor(chart, lower, TOP))?;
    write!(out, "{}{}", clip(chart, upper, "ltail"), clip(chart, lower, "lhead"))?;
    if is_upward {
        out.write_str(", dir=back")?;
    }
    if arrow.edges().all(Edge::moves_membership) {
        out.write_str(", color=\"#7b4fb5\", arrowhead=empty, arrowtail=empty")?;
    }
    if arrow.edges().all(|edge| matches!(edge.trigger, Trigger::Call(_))) {
        out.write_str(", style=dashed")?;
    }
    out.write_str("]\n")
}

/// An arrow cannot end at a cluster. It is aimed at a point inside, at this `side`, and clipped.
fn anchor<Text>(chart: Chart<Text>, node: Node, side: &'static str) -> impl Display {
    from_fn(move |out| match node {
        Node::State(id) if shape::has_children(chart, id) => write!(out, "{side}{id}"),
        _ => node.fmt(out),
    })
}

fn clip<Text>(chart: Chart<Text>, node: Node, attribute: &'static str) -> impl Display {
    from_fn(move |out| match node {
        Node::State(id) if shape::has_children(chart, id) => write!(out, ", {attribute}=cluster_{node}"),
        _ => Ok(()),
    })
}

fn escaped(text: impl Display) -> impl Display {
    from_fn(move |out| escape(&text, out))
}

/// Writes text for an HTML-like label, in lines of about equal width.
fn escape(text: &dyn Display, out: &mut Formatter) -> Result {
    let length = text::length(text);
    if length == 0 {
        // An empty element is a syntax error.
        return out.write_char(' ');
    }
    let (width, mut column) = (length / length.div_ceil(LINE_WIDTH), 0);
    text::each_shown_char(text, &mut |character| {
        column += 1;
        match character {
            ' ' if column > width => {
                column = 0;
                out.write_str("<br/>")
            }
            // Graphviz expands `\N` and its like after it has read the entities.
            '\\' => out.write_str("\\\\"),
            '&' | '<' | '>' | '"' | '[' | ']' => write!(out, "&#{};", u32::from(character)),
            _ => out.write_char(character),
        }
    })
}
