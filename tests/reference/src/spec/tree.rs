//! Grows a random tree of states, with their kinds and markers.

use fastrand::Rng;

use super::{History, Id, KINDS, Kind, Site, Spec, State, Time, Uses, site};

const LEVELS: usize = 4;

// These times belong to no item, so they take places that no item reaches.
const FUZZY_PERIOD_PLACE: usize = 98;
const LATENCY_PLACE: usize = 99;

pub fn percent(rng: &mut Rng, chance: u32) -> bool {
    rng.u32(..100) < chance
}

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

pub fn time(rng: &mut Rng, site: Site) -> Time {
    if percent(rng, 25) { Time::Computed(site) } else { Time::Millis(pick(rng, &[10, 20, 30, 50])) }
}

pub fn grow(seed: u64, rng: &mut Rng) -> Spec {
    // After the 36 pairs of kinds come six plain machines, the sort that games have most of.
    let (spine, richness) = match (seed % 42) as usize {
        pair @ ..36 => (spine(pair, rng), 72),
        _ => (vec![Kind::Finite; rng.usize(1..=LEVELS)], 40),
    };
    let [chains, queue, latency, data, history, finals] = std::array::from_fn(|_| percent(rng, richness));
    let uses = Uses { chains, queue, latency, data, history, finals };
    let queue = pick(rng, &[None, None, Some(2), Some(4)]).filter(|_| queue);
    let mut spec = Spec { seed, states: Vec::new(), queue, uses };
    add_state(&mut spec, None, &spine, 0, rng);
    for state in spec.ids() {
        mark_region(&mut spec, state, rng);
        mark_state(&mut spec, state, rng);
    }
    spec
}

fn root_kind(rng: &mut Rng) -> Kind {
    pick(rng, &KINDS[..5])
}

/// The kinds along the deepest path. `pair` chooses two neighbours on it.
fn spine(pair: usize, rng: &mut Rng) -> Vec<Kind> {
    let mut spine = vec![KINDS[pair % 6], KINDS[pair / 6]];
    if spine[0] == Kind::Host || percent(rng, 15) {
        spine.insert(0, root_kind(rng));
    }
    if percent(rng, 15) {
        spine.push(root_kind(rng));
    }
    spine
}

fn add_state(spec: &mut Spec, parent: Option<Id>, spine: &[Kind], level: usize, rng: &mut Rng) {
    let id = spec.states.len();
    let root = parent.filter(|&parent| spec[parent].kind != Kind::Host).map_or(id, |parent| spec[parent].root);
    let kind = spine.first().copied().unwrap_or_default();
    spec.states.push(State { root, parent, kind, ..State::default() });
    if let Some(parent) = parent {
        spec.states[parent].children.push(id);
    }
    match (kind, spine.get(1)) {
        (Kind::Leaf, _) => {}
        (Kind::Host, None | Some(Kind::Host)) => {
            let spine = [&[root_kind(rng)], &spine[1..]].concat();
            add_state(spec, Some(id), &spine, level, rng);
        }
        (Kind::Host, _) => add_state(spec, Some(id), &spine[1..], level, rng),
        _ => add_children(spec, id, &spine[1..], level + 1, rng),
    }
}

fn add_children(spec: &mut Spec, parent: Id, spine: &[Kind], level: usize, rng: &mut Rng) {
    let kind = spec[parent].kind;
    let count = 2 + usize::from(percent(rng, if matches!(kind, Kind::Stack | Kind::Concurrent) { 50 } else { 8 }));
    let deepest = rng.usize(..count);
    for child in 0..count {
        let branches = level < LEVELS && percent(rng, if kind == Kind::Parallel { 35 } else { 2 });
        let own_spine = match () {
            () if child == deepest && !spine.is_empty() => spine,
            () if branches => &[pick(rng, &[Kind::Finite, Kind::Finite, Kind::Stack, Kind::Concurrent])],
            () => &[],
        };
        add_state(spec, Some(parent), own_spine, level, rng);
    }
}

fn mark_region(spec: &mut Spec, id: Id, rng: &mut Rng) {
    let (kind, children) = (spec[id].kind, spec[id].children.clone());
    if spec.uses.history && kind != Kind::Leaf && percent(rng, if spec.is_root(id) { 12 } else { 40 }) {
        spec.states[id].history =
            if kind == Kind::Parallel || percent(rng, 40) { History::Deep } else { History::Shallow };
    }
    if matches!(kind, Kind::Finite | Kind::Fuzzy | Kind::Stack) && percent(rng, 25) {
        spec.states[pick(rng, &children)].is_initial = true;
    }
    match kind {
        Kind::Fuzzy if spec.parent_kind(id) != Some(Kind::Fuzzy) && percent(rng, 50) => {
            spec.states[id].fuzzy_period = Some(time(rng, site(id, FUZZY_PERIOD_PLACE)));
        }
        Kind::Stack if percent(rng, 40) => {
            for child in children {
                spec.states[child].priority = pick(rng, &[None, Some(1), Some(2), Some(3)]);
            }
        }
        Kind::Concurrent => {
            for &child in &children {
                spec.states[child].credits = pick(rng, &[0, 0, 1, 1, 2]);
            }
            let holders = children.iter().filter(|&&child| spec[child].credits > 0).count();
            spec.states[id].max_active = percent(rng, 50).then(|| holders.max(rng.usize(1..=2)));
        }
        _ => {}
    }
}

fn mark_state(spec: &mut Spec, id: Id, rng: &mut Rng) {
    let has_parameter = spec.uses.data && may_have_parameter(spec, id) && percent(rng, 35);
    // A done machine ignores its input, so top-level final states are kept rare.
    let final_chance = match spec.parent(id) {
        None => 0,
        Some(0) => 3,
        Some(parent) if spec[parent].children[0] == id => 8,
        Some(_) => 30,
    };
    let state = &mut spec.states[id];
    state.has_parameter = has_parameter;
    state.has_local = spec.uses.data && percent(rng, 20);
    state.is_final = spec.uses.finals && percent(rng, final_chance);
    state.latency = (spec.uses.latency && percent(rng, 20)).then(|| time(rng, site(id, LATENCY_PLACE)));
    if state.root == id {
        state.max_transitions = percent(rng, 40).then(|| rng.usize(2..5));
        state.is_deaf = id != 0 && percent(rng, 15);
    }
    // A sub-machine cannot have events that the machine around it lacks.
    if let Some(host) = spec[id].parent.filter(|_| spec.is_root(id)) {
        spec.states[id].is_deaf |= spec[spec[host].root].is_deaf;
    }
}

/// Whether the state can be entered only by naming it.
fn may_have_parameter(spec: &Spec, id: Id) -> bool {
    let Some(parent) = spec.parent(id) else { return false };
    let entered_by_name = match spec[parent].kind {
        Kind::Finite | Kind::Stack => spec.initial_child(parent) != id,
        Kind::Concurrent => spec.initial_credits(id) == 0,
        _ => false,
    };
    entered_by_name
        && spec[parent].history == History::None
        && spec.lineage(parent).all(|above| spec[above].history != History::Deep)
}
