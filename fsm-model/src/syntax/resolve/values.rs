//! The parameters and locals that code may use.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use proc_macro2::{Span, TokenTree};
use syn::Type;

use super::Resolver;
use crate::chart::{Id, Region, Target};
use crate::check::route;
use crate::syntax::cursor::{Cursor, trees, visit_words};
use crate::syntax::resolved::Field;
use crate::syntax::text;

/// For each name, where it is first used, or `None` if something in the same code may bind it.
type Uses = BTreeMap<String, Option<Span>>;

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
        let exited = targets.iter().filter_map(|&target| match target {
            Target::State(target) => Some(route::below(chart, route::turn(chart, source, target), source).count()),
            _ => None,
        });
        self.check_values(exited.max().unwrap_or(0), block, pattern, "which has exited by the time that `do` runs")
    }

    /// Reports sure uses of the data of the innermost `hidden` states. The compiler reports any others.
    fn check_values(&mut self, hidden: usize, tokens: &[TokenTree], binders: &[TokenTree], why: &str) -> bool {
        let lineage: Vec<_> = self.chart().lineage(self.source).collect();
        let (hidden, visible) = lineage.split_at(hidden);
        let names = |id: Id| &self.value_names[usize::from(id)];
        if hidden.iter().all(|&id| names(id).is_empty()) {
            return true;
        }
        let mut uses = Uses::new();
        find_uses(tokens, &mut uses);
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

/// `*name` and `name.` never bind a name.
fn find_uses(tokens: &[TokenTree], uses: &mut Uses) {
    let mut cursor = Cursor::new(tokens.iter().cloned());
    while let Some(tree) = cursor.tree(0) {
        match tree {
            TokenTree::Group(group) => find_uses(&trees(group.stream()), uses),
            TokenTree::Ident(word)
                if cursor.text_before(1) != "." && (cursor.text_before(2), cursor.text_before(1)) != (":", ":") =>
            {
                let is_value = !matches!(cursor.text(1), "(" | "!" | ":");
                let is_use =
                    (cursor.text_before(1) == "*" && is_value) || (cursor.text(1) == "." && cursor.text(2) != ".");
                let first = uses.entry(text::name(word)).or_insert(Some(word.span()));
                *first = first.filter(|_| is_use);
            }
            _ => {}
        }
        cursor.skip(1);
    }
}
