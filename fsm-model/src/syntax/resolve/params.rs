//! States with parameters, which can be entered only by name.

use alloc::{format, string::String, vec::Vec};

use proc_macro2::Span;

use super::Resolver;
use super::states::Pending;
use crate::chart::{History, Id, Region};
use crate::check::route;

impl Resolver<'_> {
    /// Reports each state that could be entered without its arguments. Its parameters live on as locals.
    pub fn demote_unreachable_params(&mut self, pending: &mut [Pending]) {
        for id in self.chart().ids() {
            let Some(why) = self.chart().state(id).has_params.then(|| self.entry_without_name(id)).flatten() else {
                continue;
            };
            let state = &mut pending[usize::from(id)];
            self.report.error(state.name.span(), format!("state `{}` has parameters, so {why}", self.name(id)));
            let locals: Vec<_> = state.params.drain(..).map(|param| (param, None)).collect();
            state.locals.splice(..0, locals);
            self.draft.states[usize::from(id)].has_params = false;
            self.withdraw_name(id);
            self.may_lead_anywhere |= self.chart().state(id).is_initial;
        }
    }

    /// How `id` could be entered without being named, and the fix.
    fn entry_without_name(&self, id: Id) -> Option<String> {
        const USE_LOCALS: &str = "use `let` locals instead";
        let chart = self.chart();
        let (parent, is_initial) = (chart.state(id).parent, chart.state(id).is_initial);
        let recalls = |&owner: &Id| match chart.state(owner).history {
            History::None => false,
            History::Shallow => owner == parent,
            History::Deep => true,
        };
        Some(match chart.state(parent).region {
            Region::Parallel => {
                format!("it cannot be in a `parallel` region, which enters all its states; {USE_LOCALS}")
            }
            Region::Fuzzy { .. } => {
                format!("it cannot be in a `fuzzy` region, which enters it by a draw; {USE_LOCALS}")
            }
            Region::Concurrent { .. } if is_initial => {
                format!("it cannot start with credits; give them to another state, or {USE_LOCALS}")
            }
            _ if is_initial => format!("it cannot be the initial state; mark another with `initial;`, or {USE_LOCALS}"),
            _ => {
                let owner = self.name(chart.lineage(parent).find(recalls)?);
                format!("it cannot be resumed by the `history` of `{owner}`; remove that, or {USE_LOCALS}")
            }
        })
    }

    /// Whether a plain transition enters no state with parameters but its target.
    pub fn check_way_to(&mut self, target: Id, span: Span) -> bool {
        let chart = self.draft.chart();
        let mut on_the_way = route::below(chart, route::turn(chart, self.source, target), target).skip(1);
        let Some(blocker) = on_the_way.find(|&id| chart.state(id).has_params) else { return true };
        let name = self.name(blocker);
        let how = if chart.contains(blocker, self.source) {
            format!("leaves a parallel region, so it exits `{name}` and enters it again")
        } else {
            format!("enters `{name}` on the way to `{}`", self.name(target))
        };
        self.report
            .error(span, format!("this {how}, with no arguments for its parameters; target `{name}(…)` instead"));
        false
    }
}
