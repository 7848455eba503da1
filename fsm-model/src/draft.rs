//! A chart under construction, which knows where each of its parts was written.

use alloc::{string::String, vec::Vec};

use crate::chart::{Chart, Edge, Id, State};

/// An owned chart. `Loc` is a place in the source: a span, or a file, line and column.
#[derive(Clone, Debug)]
pub struct Draft<Loc> {
    /// See [`Chart::states`].
    pub states: Vec<State<String>>,
    /// See [`Chart::edges`].
    pub edges: Vec<Edge<String>>,
    /// Where each state is named.
    pub state_locs: Vec<Loc>,
    /// Where each edge names its target.
    pub edge_locs: Vec<Loc>,
}

impl<Loc> Default for Draft<Loc> {
    fn default() -> Self {
        Self { states: Vec::new(), edges: Vec::new(), state_locs: Vec::new(), edge_locs: Vec::new() }
    }
}

impl<Loc> Draft<Loc> {
    /// The chart so far.
    pub fn chart(&self) -> Chart<'_, String> {
        Chart { states: &self.states, edges: &self.edges }
    }

    /// Where the state with this id is named.
    pub fn state_loc(&self, id: Id) -> Loc
    where
        Loc: Clone,
    {
        self.state_locs[usize::from(id)].clone()
    }
}
