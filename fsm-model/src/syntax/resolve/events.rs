//! The machine's events, and the patterns that name them.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use super::Resolver;
use crate::chart::{Id, ROOT};
use crate::check::Cover;
use crate::syntax::cursor::{Cursor, trees};
use crate::syntax::report::one_of;
use crate::syntax::resolved::{Alternative, Events, Pattern};
use crate::syntax::text;

#[derive(Default)]
pub struct EventTable {
    /// The `events` item. It has no type if that could not be read.
    item: Option<(Span, Option<Events>)>,
    /// For each declared event, whether something handles it.
    is_handled: BTreeMap<String, bool>,
    /// Whether a `_`, a sub-machine or something dropped may handle any event.
    pub may_all_be_handled: bool,
}

impl EventTable {
    pub fn declares(&self, name: &str) -> bool {
        self.is_handled.contains_key(name)
    }

    /// Tells whether the event is declared.
    pub fn mark_handled(&mut self, name: &str) -> bool {
        self.is_handled.get_mut(name).map(|is_handled| *is_handled = true).is_some()
    }

    pub fn into_events(self) -> Events {
        self.item.and_then(|(_, events)| events).unwrap_or(Events::None)
    }

    fn declared(&self) -> impl Iterator<Item = &Ident> {
        let variants = match &self.item {
            Some((_, Some(Events::Declared { variants, .. }))) => variants.as_slice(),
            _ => &[],
        };
        variants.iter().map(|variant| &variant.ident)
    }
}

impl Resolver<'_> {
    pub fn declare_events(&mut self, owner: Id, span: Span, events: Option<Events>, skipped: &[TokenTree]) {
        self.lose_names(skipped);
        if let Some((first, _)) = self.events.item {
            self.report.duplicate(span, "`events`", first);
            let second = EventTable { item: Some((span, events)), ..EventTable::default() };
            return self.lost_names.extend(second.declared().map(text::name));
        }
        if owner != ROOT {
            self.report.error(span, "events belong to the whole machine; move `events` out of this state");
        }
        self.events.item = Some((span, events));
        self.events.is_handled = self.events.declared().map(|name| (text::name(name), false)).collect();
    }

    /// Whether the machine has an event type. Its lack is reported once.
    fn has_events(&mut self, span: Span) -> bool {
        if self.events.item.is_none() && !self.damaged.contains(&ROOT) {
            let fix = "declare them with `events { … }`, or share an enum with `events Path;`";
            self.report.error(span, format!("machine `{}` has no events; {fix}", self.name(ROOT)));
        }
        self.events.item.get_or_insert((span, None)).1.is_some()
    }

    /// Whether `word` names an event, as far as the macro can tell. An `on` before it makes keywords likely too.
    pub fn check_event(&mut self, word: &Ident, keywords: &[&str]) -> bool {
        let name = text::name(word);
        let is_shared = matches!(self.events.item, Some((_, Some(Events::Shared(_)))));
        if is_shared || self.events.declares(&name) {
            return true;
        }
        let candidates = self.events.is_handled.keys().map(String::as_str);
        let near = self.report.nearest(&name, candidates.clone().chain(keywords.iter().copied())).map(String::from);
        let help = match &near {
            Some(near) => format!("did you mean `{near}`?"),
            None if self.events.is_handled.is_empty() => "add it to `events { … }`".into(),
            None => format!("add it to `events {{ … }}`, or name {}", one_of(candidates)),
        };
        if !self.lost_names.contains(&name) && (near.is_some() || self.has_events(word.span())) {
            self.report.error(word.span(), format!("unknown event `{name}`; {help}"));
        }
        match near {
            Some(near) => drop(self.events.mark_handled(&near)),
            None => self.events.may_all_be_handled = true,
        }
        false
    }

    /// The events that a pattern matches, which now count as handled.
    pub fn covers(&mut self, pattern: &Pattern, keywords: &[&str]) -> Option<Vec<Cover>> {
        let covers: Vec<_> = pattern.0.iter().map(|alternative| self.cover(alternative, keywords)).collect();
        covers.into_iter().collect()
    }

    fn cover(&mut self, alternative: &Alternative, keywords: &[&str]) -> Option<Cover> {
        match alternative {
            Alternative::Any(span) => {
                self.events.may_all_be_handled = true;
                self.has_events(*span).then_some(Cover::Any)
            }
            Alternative::Variant(word, fields) => self.check_event(word, keywords).then(|| {
                let name = text::name(word);
                self.events.mark_handled(&name);
                if matches_any_fields(fields) { Cover::Whole(name) } else { Cover::Part(name, format!("{fields}")) }
            }),
        }
    }

    pub fn check_events_are_handled(&mut self) {
        let is_unhandled =
            |word: &&Ident| !self.events.may_all_be_handled && !self.events.is_handled[&text::name(word)];
        for word in self.events.declared().filter(is_unhandled) {
            let fix = format!("add `transition Target on {word};` or `OnEvent({word}) {{ … }}`, or remove the event");
            self.report.error(word.span(), format!("no state handles event `{}`; {fix}", text::name(word)));
        }
    }
}

/// Whether a variant's `(…)` or `{…}` holds only bindings, `_` and `..`.
fn matches_any_fields(fields: &TokenStream) -> bool {
    let Some(TokenTree::Group(group)) = fields.clone().into_iter().next() else { return true };
    let mut cursor = Cursor::inside(&group);
    while !cursor.is_empty() {
        let word = cursor.text(0);
        let is_binding =
            cursor.is_word(0) && !word.starts_with(char::is_uppercase) && !matches!(word, "true" | "false");
        let is_rest = cursor.is_pair(0, "..") && matches!(cursor.text_before(1), "" | ",");
        if is_rest && matches!(cursor.text(2), "" | ",") {
            cursor.skip(1);
        } else if !(is_binding || cursor.is(",") || (cursor.is(":") && !cursor.is_pair(0, "::"))) {
            return false;
        }
        cursor.skip(1);
    }
    true
}

/// A pattern as a chart shows it.
pub fn pattern_text(pattern: &Pattern) -> String {
    let text = |alternative: &Alternative| match alternative {
        Alternative::Any(_) => "_".into(),
        Alternative::Variant(name, fields) => {
            let fields = text::source(&trees(fields.clone()));
            format!("{}{}{fields}", text::name(name), if fields.starts_with('{') { " " } else { "" })
        }
    };
    pattern.0.iter().map(text).collect::<Vec<String>>().join(" | ")
}
