//! The machine's events, and the patterns that name them.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::{Fields, Variant};

use super::Resolver;
use crate::chart::{Id, ROOT};
use crate::check::Cover;
use crate::syntax::cursor::{Cursor, trees};
use crate::syntax::parse::name;
use crate::syntax::report::one_of;
use crate::syntax::resolved::{Alternative, Events, Pattern};
use crate::syntax::text;

/// What an event's name is written for.
#[derive(Clone, Copy)]
pub enum Usage {
    Pattern,
    Raise,
}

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

    fn variants(&self) -> &[Variant] {
        match &self.item {
            Some((_, Some(Events::Declared { variants, .. }))) => variants,
            _ => &[],
        }
    }

    fn declared(&self) -> impl Iterator<Item = &Ident> {
        self.variants().iter().map(|variant| &variant.ident)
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
            Alternative::Variant(word, fields) => {
                let (name, group) = (text::name(word), group_in(fields));
                self.events.mark_handled(&name);
                // A name alone matches any fields.
                let is_sound = self.check_event(word, keywords)
                    && (group.is_none() || self.check_shape(word, group.as_ref(), Usage::Pattern));
                let is_whole = group.as_ref().is_none_or(matches_any_fields);
                is_sound.then(|| if is_whole { Cover::Whole(name) } else { Cover::Part(name, format!("{fields}")) })
            }
        }
    }

    /// Whether an event has the kind of brackets that it is declared with. The compiler checks what is in them.
    pub fn check_shape(&mut self, word: &Ident, written: Option<&Group>, usage: Usage) -> bool {
        let Some(variant) = self.events.variants().iter().find(|variant| name::same(&variant.ident, word)) else {
            return true;
        };
        let fits = match (&variant.fields, written) {
            (fields, None) => matches!(fields, Fields::Unit),
            (fields, Some(group)) if group.delimiter() == Delimiter::Parenthesis => {
                matches!(fields, Fields::Unnamed(_))
            }
            // Any variant takes `{ .. }` and `{ 0: x }`.
            (fields, Some(group)) => matches!(fields, Fields::Named(_)) || !Cursor::inside(group).is_word(0),
        };
        if !fits {
            let message = wrong_shape(variant, usage);
            self.report.error(word.span(), message);
        }
        fits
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

fn wrong_shape(variant: &Variant, usage: Usage) -> String {
    let name = &variant.ident;
    let fields = variant.fields.iter().enumerate().map(|(index, field)| match (&field.ident, usage) {
        (Some(name), Usage::Pattern) => format!("{name}"),
        (Some(name), Usage::Raise) => format!("{name}: …"),
        (None, Usage::Pattern) if variant.fields.len() == 1 => "value".into(),
        (None, Usage::Pattern) => format!("value_{}", index + 1),
        (None, Usage::Raise) => "…".into(),
    });
    let fields = fields.collect::<Vec<_>>().join(", ");
    let (has, shape) = match variant.fields {
        Fields::Unit => ("no fields", format!("{name}")),
        Fields::Unnamed(_) => ("its fields in parentheses", format!("{name}({fields})")),
        Fields::Named(_) => ("its fields in braces", format!("{name} {{ {fields} }}")),
    };
    match usage {
        Usage::Pattern => format!("event `{name}` has {has}; write `{shape}`"),
        Usage::Raise => format!("event `{name}` has {has}; write `fsm.raise({shape})`"),
    }
}

fn group_in(fields: &TokenStream) -> Option<Group> {
    if let Some(TokenTree::Group(group)) = fields.clone().into_iter().next() { Some(group) } else { None }
}

/// Whether a variant's `(…)` or `{…}` holds only bindings, `_` and `..`.
fn matches_any_fields(group: &Group) -> bool {
    let mut cursor = Cursor::inside(group);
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
