//! How a state is named to an observer.

use core::fmt;

use fsm_model::chart::{Chart, Id, ROOT, Region};

/// A state, as an [`Observer`](super::Observer) sees it.
///
/// It displays as its name, after those of the states whose sub-machines it is in: `Fight/Swing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateRef<'a> {
    /// The name of the machine that declares it.
    pub machine: &'a str,
    /// Its name.
    pub name: &'a str,
    /// Its id in its chart.
    pub id: Id,
    /// Its parent's id there. A root is its own parent.
    pub parent: Id,
    /// The id there of the nearest child of a parallel or concurrent region that it is or is in; else the root's.
    pub lane: Id,
    /// The name of that child or root.
    pub lane_name: &'a str,
    /// The state that runs its chart as a sub-machine. A loaded machine has one chart for all its sub-machines.
    pub host: Option<&'a StateRef<'a>>,
    /// In a loaded machine, the start of its path: `Fight/`.
    pub(crate) within: &'a str,
}

impl<'a> StateRef<'a> {
    /// The state `id` of `chart`.
    pub fn new<Text: AsRef<str>>(chart: Chart<'a, Text>, id: Id) -> Self {
        let name = |id| chart.state(id).name.as_ref();
        let runs_beside_others = |&id: &Id| {
            matches!(chart.state(chart.state(id).parent).region, Region::Parallel | Region::Concurrent { .. })
        };
        let lane = chart.lineage(id).find(runs_beside_others).unwrap_or(ROOT);
        let parent = chart.state(id).parent;
        let sub_machine = chart.lineage(parent).find_map(|outer| chart.state(outer).sub_machine.as_ref());
        let machine = sub_machine.map_or(chart.name(), AsRef::as_ref);
        Self { machine, name: name(id), id, parent, lane, lane_name: name(lane), host: None, within: "" }
    }

    /// Whether this is a machine's body, rather than one of its states.
    pub const fn is_root(self) -> bool {
        self.id == ROOT
    }
}

impl fmt::Display for StateRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(host) = self.host {
            write!(formatter, "{host}/")?;
        }
        write!(formatter, "{}{}", self.within, self.name)
    }
}
