//! What a picture consists of, in either format: nodes, and the arrows between them.
//!
//! Neither renderer can draw an arrow between a box and something inside it, so such an arrow
//! begins or ends at a small node in that box.

use core::fmt::{Display, Formatter, Result, from_fn};

use super::label::{self, List};
use crate::chart::{Chart, Edge, Id, Region};

/// One end of an arrow. It displays as its identifier, which is never a state's name:
/// names may repeat, and may be keywords of the format.
#[derive(Clone, Copy, PartialEq)]
pub enum Node {
    /// A state.
    State(Id),
    /// "Any state" within this one: the source of its own lines that do not leave it.
    Any(Id),
    /// The target of transitions from within this state to itself.
    Again(Id),
}

impl Display for Node {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::State(id) => write!(out, "s{id}"),
            Self::Any(id) => write!(out, "any{id}"),
            Self::Again(id) => write!(out, "again{id}"),
        }
    }
}

/// The edges of one state that share a target, drawn as one. Mermaid shows only one loop on a node.
pub struct Arrow<'a, Text> {
    pub from: Node,
    pub to: Node,
    /// The arrow's first edge, and the later ones of that state.
    rest: &'a [Edge<Text>],
}

impl<'a, Text> Arrow<'a, Text> {
    pub fn edges(&self) -> impl Iterator<Item = &'a Edge<Text>> + Clone + use<'a, Text> {
        let target = self.rest[0].target.state();
        self.rest.iter().filter(move |edge| edge.target.state() == target)
    }
}

pub fn has_children<Text>(chart: Chart<Text>, id: Id) -> bool {
    chart.state(id).end > id + 1
}

/// Whether the start dot of its parent points to `id`. All children of a parallel state are initial, so it has no dot.
pub fn is_start<Text>(chart: Chart<Text>, id: Id) -> bool {
    chart.state(id).is_initial && !matches!(chart.state(chart.state(id).parent).region, Region::Parallel)
}

/// The `stay` and `pop` edges of `id`, which name no state and so are written in its box.
pub fn inner_edges<'a, Text>(chart: Chart<'a, Text>, id: Id) -> impl Iterator<Item = &'a Edge<Text>> + Clone {
    chart.edges[chart.edges_of(id)].iter().filter(|edge| edge.target.state().is_none())
}

/// Whether the box of `id`, a state with children, holds a [`Node::Any`].
pub fn has_any<Text>(chart: Chart<Text>, id: Id) -> bool {
    chart.edges[chart.edges_of(id)].iter().any(|edge| edge.target.state().is_none_or(|to| chart.contains(id, to)))
}

/// Whether the box of `id`, a state with children, holds a [`Node::Again`].
pub fn has_again<Text>(chart: Chart<Text>, id: Id) -> bool {
    let inside = chart.edges[chart.edges_of(id).start..].iter().take_while(|edge| chart.contains(id, edge.source));
    inside.map(|edge| edge.target.state()).any(|target| target == Some(id))
}

pub fn arrows<'a, Text>(chart: Chart<'a, Text>) -> impl Iterator<Item = Arrow<'a, Text>> {
    chart.edges.chunk_by(|one, next| one.source == next.source).flat_map(move |edges| {
        edges.iter().enumerate().filter_map(move |(index, edge)| {
            let (source, target) = (edge.source, edge.target.state()?);
            let is_first = edges[..index].iter().rev().all(|earlier| earlier.target.state() != Some(target));
            let encloses = |outer, inner| has_children(chart, outer) && chart.contains(outer, inner);
            is_first.then(|| Arrow {
                from: if encloses(source, target) { Node::Any(source) } else { Node::State(source) },
                to: if encloses(target, source) { Node::Again(target) } else { Node::State(target) },
                rest: &edges[index..],
            })
        })
    })
}

/// The labels of `edges`, each passed through `escape`, with `separator` between them.
pub fn labels<'a, Text: AsRef<str> + 'a>(
    edges: impl Iterator<Item = &'a Edge<Text>> + Clone,
    separator: &'static str,
    escape: fn(&dyn Display, &mut Formatter) -> Result,
) -> impl Display {
    from_fn(move |out| {
        let mut list = List::new(out, separator);
        edges.clone().try_for_each(|edge| list.add(&from_fn(|out| escape(&label::edge(edge), out))))
    })
}

/// The title of a [`Node::Any`].
pub const ANY: &str = "any state";
/// The title of a [`Node::Again`], before the state's name.
pub const AGAIN: &str = "re-enter";
/// The fill of a highlighted state without children.
pub const ACTIVE_FILL: &str = "#ffd966";
/// The fill of a highlighted state with children.
pub const ACTIVE_BOX_FILL: &str = "#fff6d9";
/// The outline of a highlighted state.
pub const ACTIVE_OUTLINE: &str = "#b45f06";
