//! The values of the user's own types that a machine holds, and their keys in a save.

use alloc::{format, string::String, vec::Vec};

use fsm_model::chart::Id;
use fsm_model::layout::{Node, flag};

use super::LoadError;
use super::capture::chained_route;
use super::error::impossible;
use super::names::Names;
use crate::live::Stored;
use crate::live::facts::{Fact, Image};

/// A value that only generated code can write or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// A state's parameters and locals.
    Data(Id),
    /// The arguments for a state, and where they are kept. They have no place once their line is gone.
    Args(Id, Option<usize>),
    /// The queued events, and those that waiting requests keep.
    Events,
    /// The queue alone, in version 1.
    Queue,
    /// The kept events alone, in version 1.
    Held,
}

/// The states that lead from the outermost machine to a sub-machine.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path {
    pub hosts: Vec<Id>,
    /// Their names, each followed by `/`.
    pub prefix: String,
}

impl Path {
    pub fn join(&self, host: Id, names: &Names<'_>) -> Self {
        Self { hosts: [&self.hosts[..], &[host]].concat(), prefix: format!("{}{}/", self.prefix, names.state(host)) }
    }

    pub fn progress_key(&self) -> String {
        [&self.prefix, "progress"].concat()
    }
}

/// The data and arguments that one machine holds, by key.
pub(super) fn parts(image: &Image<'_>, names: &Names<'_>, path: &Path) -> Vec<(String, Part)> {
    let (prefix, mut parts) = (&path.prefix, Vec::new());
    let is_loading = image.is_loading();
    let holders = image.layout.nodes.iter().filter(|node| is_loading || node.has(flag::DATA | flag::PARKS));
    for node in holders.filter(|node| image.is_entered(node)) {
        let name = names.state(node.id);
        if node.has(flag::DATA) {
            parts.push(([prefix, "data:", &name].concat(), Part::Data(node.id)));
        }
        for fact in (is_loading || node.has(flag::PARKS)).then(|| image.facts(node)).into_iter().flatten() {
            let (kind, route) = match fact {
                Fact::Pending(word) => (0, chained_route(node, word)),
                Fact::Wait { route, .. } => (1, Some(route)),
                _ => continue,
            };
            let target = route.and_then(|route| names.chart.edges[route as usize].target.state());
            if let Some(target) = target.filter(|&target| names.chart.state(target).has_params) {
                let key = format!("{prefix}{}:{name}:{}", REQUESTS[kind], names.state(target));
                parts.push((key, Part::Args(target, place(image.machine, node, kind))));
            }
        }
    }
    parts
}

/// The kinds of request that keep arguments, in the order of their places.
const REQUESTS: [&str; 2] = ["chained", "wait"];

/// Where a state keeps the arguments of one kind of request.
fn place(machine: &dyn Stored, node: &Node, kind: usize) -> Option<usize> {
    if REQUESTS[kind] == "wait" && !node.has(flag::LATENCY) {
        return machine.load_cells()?.overdue_of(node.id)?.parked;
    }
    node.has(flag::PARKS).then_some(usize::from(node.parked) + kind)
}

/// What a key stands for: the hosts that lead to its machine, and the part. `None` if the machine has no such part.
pub(super) fn find(mut machine: &dyn Stored, key: &str) -> Result<Option<(Vec<Id>, Part)>, LoadError> {
    let mut steps = key.split('/');
    let own: Vec<_> = steps.next_back().unwrap_or_default().split(':').collect();
    let mut hosts = Vec::new();
    for step in steps {
        let host = Names::of(machine).find(step);
        let Some((host, guest)) = host.and_then(|host| Some((host, machine.guest(host)?))) else { return Ok(None) };
        hosts.push(host);
        machine = guest.machine;
    }
    let (names, layout) = (Names::of(machine), machine.layout());
    let state = |name, flags| names.find(name).map(|state| layout.node(state)).filter(|node| node.has(flags));
    let kind = REQUESTS.iter().position(|&kind| kind == own[0]);
    let part = match (&own[..], kind) {
        (["events"], _) if hosts.is_empty() => Some(Part::Events),
        (["queue"], _) if hosts.is_empty() => Some(Part::Queue),
        (["held"], _) if hosts.is_empty() => Some(Part::Held),
        (["data", name], _) => state(name, flag::DATA).map(|node| Part::Data(node.id)),
        ([_, source, target], Some(kind)) => {
            let place = names.find(source).and_then(|source| place(machine, layout.node(source), kind));
            state(target, flag::PARAMS).map(|node| Part::Args(node.id, place))
        }
        _ => impossible!("`{key}` is no part of a save"),
    };
    Ok(part.map(|part| (hosts, part)))
}
