//! From facts to a save.

use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};
use core::cell::LazyCell;
use core::mem::discriminant;

use fsm_model::chart::{Caller, Edge, Trigger};
use fsm_model::layout::{Node, flag};

use super::format::{Entry, Progress, SavedStream};
use super::names::Names;
use crate::engine::{ON_DONE, ON_ENTER, REQUEST};
use crate::live::facts::{Fact, Image};

pub(crate) fn capture<Text: AsRef<str> + PartialEq>(image: &Image<'_>, names: &Names<'_, Text>) -> Progress {
    let states = image.notable().filter_map(|node| {
        let entries = entries(image, names, node);
        (!entries.is_empty()).then(|| (names.state(node.id).into_owned(), entries))
    });
    Progress { status: image.status(), states: states.collect(), stream: image.stream().map(SavedStream::new) }
}

fn entries<'a, Text: AsRef<str> + PartialEq>(image: &Image<'a>, names: &Names<'_, Text>, node: &'a Node) -> Vec<Entry> {
    let name = |state| String::from(names.state(state));
    let routes = LazyCell::new(|| names.routes(image.layout, node));
    let timers = LazyCell::new(|| names.timers(image.layout, node));
    let (route_name, timer_name) = (|row| String::from(routes.name(row)), |row| String::from(timers.name(row)));
    // The routes that the entries name.
    let (mut entries, mut named) = (Vec::new(), Vec::new());
    for fact in image.facts(node) {
        match (fact, entries.last_mut()) {
            (Fact::Entered(child), Some(Entry::Entered(children))) => {
                children.insert(if node.has(flag::STACK) { 0 } else { children.len() }, name(child));
            }
            (Fact::Entered(child), _) => entries.push(Entry::Entered(vec![name(child)])),
            (Fact::Degree(child, bits), Some(Entry::Degrees(degrees))) => degrees.extend([(name(child), degree(bits))]),
            (Fact::Degree(child, bits), _) => entries.push(Entry::Degrees([(name(child), degree(bits))].into())),
            (Fact::Credits(child, credits), Some(Entry::Credits { total, held })) => {
                *total += u32::from(credits);
                held.insert(name(child), credits);
            }
            (Fact::Credits(child, credits), _) => {
                entries.push(Entry::Credits { total: credits.into(), held: BTreeMap::from([(name(child), credits)]) });
            }
            (Fact::Covering(child), _) => entries.push(Entry::Covering(name(child))),
            (Fact::Last(child), _) => entries.push(Entry::Last(name(child))),
            (Fact::HasRun(has_run), _) => entries.push(Entry::HasRun(has_run)),
            (Fact::Clock(nanos), _) => entries.push(Entry::Clock(nanos)),
            (Fact::Elapsed(timer, nanos), _) => entries.push(Entry::Elapsed(timer_name(timer), nanos)),
            (Fact::Length(timer, nanos), _) => entries.push(Entry::Length(timer_name(timer), nanos)),
            (Fact::Untested(nanos), _) => entries.push(Entry::Untested(nanos)),
            (Fact::Latched(first) | Fact::Unserved(first), _) => {
                let entry = if matches!(fact, Fact::Latched(_)) { Entry::Latched } else { Entry::Unserved };
                // Every option is named, since an update may remove any.
                let options =
                    routes.iter().skip_while(|it| it.0 < first).take_while(|it| it.0 == first || it.1.is_option);
                for (route, _) in options {
                    named.push(route);
                    entries.push(entry(route_name(route)));
                }
            }
            (Fact::Wait { route, elapsed, event }, _) => {
                named.push(route);
                entries.push(Entry::Wait { line: route_name(route), elapsed, event });
            }
            (Fact::Pending(word), _) => {
                named.extend(chained_route(node, word));
                entries.extend(chained_route(node, word).map(|route| Entry::Chained(route_name(route))));
                entries.extend((word & ON_ENTER != 0).then_some(Entry::OnEnter));
                entries.extend((word & ON_DONE != 0).then_some(Entry::OnDone));
            }
            (Fact::Done, _) => entries.push(Entry::Done),
        }
    }
    if !named.is_empty() {
        let others = routes.iter().map(|(route, _)| route).filter(|route| !named.contains(route));
        let edge = |route: u32| &names.chart.edges[route as usize];
        let lookalikes = others.filter(|&other| named.iter().any(|&route| looks_alike(edge(route), edge(other))));
        entries.extend(lookalikes.map(|route| Entry::Line(route_name(route))));
    }
    if image.is_entered(node) {
        let marks = [
            (Entry::Stacked, node.has(flag::STACK) && image.view().has_suspended(node)),
            (Entry::HasOnEnter, node.has(flag::ON_ENTER)),
            (Entry::HasOnDone, node.has(flag::ON_DONE) && image.view().is_done(node)),
        ];
        entries.extend(marks.into_iter().filter_map(|(mark, applies)| applies.then_some(mark)));
    }
    entries
}

/// Whether one line could be taken for an edit of the other.
fn looks_alike<Text: PartialEq>(line: &Edge<Text>, other: &Edge<Text>) -> bool {
    let is_event = |edge: &Edge<Text>| matches!(edge.trigger, Trigger::Event(_) | Trigger::Call(Caller::Event(_)));
    let is_same_kind =
        discriminant(&line.trigger) == discriminant(&other.trigger) || (is_event(line) && is_event(other));
    is_same_kind && (line.target == other.target || line.trigger == other.trigger)
}

fn degree(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

/// The route that a pending word asks for.
pub(super) fn chained_route(node: &Node, word: u16) -> Option<u32> {
    (word & REQUEST).checked_sub(1).map(|route| node.routes + u32::from(route))
}
