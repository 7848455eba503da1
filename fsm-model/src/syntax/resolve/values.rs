//! The parameters and locals that code may use.

use alloc::{format, vec::Vec};

use proc_macro2::TokenTree;
use syn::Type;

use super::{Resolver, uses};
use crate::chart::{Id, Region, Target};
use crate::check::route;
use crate::layout::routes::domain;
use crate::syntax::cursor::visit_words;
use crate::syntax::resolved::Field;
use crate::syntax::text;

impl Resolver<'_> {
    /// Whether a field has a type. Code that mentions one without is left out, as it could not compile.
    pub fn check_typed(&mut self, field: &Field) -> bool {
        let is_typed = !matches!(&field.ty, Type::Verbatim(tokens) if tokens.is_empty());
        self.lost_values.extend((!is_typed).then(|| text::name(&field.name)));
        is_typed
    }

    pub fn mentions_lost_value(&self, tokens: &[TokenTree]) -> bool {
        let mut is_mentioned = false;
        if !self.lost_values.is_empty() {
            visit_words(tokens, &mut |word, _| is_mentioned |= self.lost_values.contains(&text::name(word)));
        }
        is_mentioned
    }

    /// Whether code that runs on a fuzzy step keeps off the data of states that may not be entered.
    pub fn check_member_values(&mut self, tokens: &[TokenTree]) -> bool {
        let is_fuzzy_child = |&id: &Id| matches!(self.region_around(id), Some(Region::Fuzzy { .. }));
        let hidden = self.chart().lineage(self.source).take_while(is_fuzzy_child).count();
        self.check_values(hidden, tokens, &[], "which may not be entered when this runs")
    }

    /// Whether a `do` block keeps off the data of the states that its line exits. `pattern` may bind other names.
    pub fn check_action_values(&mut self, targets: &[Target], block: &[TokenTree], pattern: &[TokenTree]) -> bool {
        let (chart, source) = (self.chart(), self.source);
        let left = targets.iter().map(|&target| route::below(chart, domain(chart, source, target), source).count());
        let why = match targets {
            [Target::Push(_)] => "which is suspended by the time that `do` runs",
            _ => "which has exited by the time that `do` runs",
        };
        self.check_values(left.max().unwrap_or(0), block, pattern, why)
    }

    /// Reports sure uses of the data of the innermost `hidden` states. The compiler reports any others.
    fn check_values(&mut self, hidden: usize, tokens: &[TokenTree], binders: &[TokenTree], why: &str) -> bool {
        let lineage: Vec<_> = self.chart().lineage(self.source).collect();
        let (hidden, visible) = lineage.split_at(hidden);
        let names = |id: Id| &self.value_names[usize::from(id)];
        if hidden.iter().all(|&id| names(id).is_empty()) {
            return true;
        }
        let mut uses = uses::find(tokens);
        visit_words(binders, &mut |word, _| _ = uses.remove(&text::name(word)));
        visible.iter().flat_map(|&id| names(id)).for_each(|name| _ = uses.remove(name));
        let earlier_faults = self.report.count();
        for (id, name) in hidden.iter().flat_map(|&id| names(id).iter().map(move |name| (id, name))) {
            let Some(Some(span)) = uses.remove(name) else { continue };
            let [owner, outer] = [id, visible[0]].map(|id| &self.draft.states[usize::from(id)].name);
            self.report.error(span, format!("`{name}` belongs to `{owner}`, {why}; keep the value in `{outer}`"));
        }
        self.report.count() == earlier_faults
    }
}
