//! A state's settings: whether each is in its place, and what they make of the chart.

use alloc::{format, string::String, vec::Vec};

use proc_macro2::Span;
use quote::ToTokens;
use syn::Type;

use super::Resolver;
use super::items::time_text;
use super::states::Pending;
use crate::chart::{History, Id, ROOT, Region, State};
use crate::syntax::ast::{Setting, Time, Tokens};
use crate::syntax::cursor::trees;
use crate::syntax::report::Report;
use crate::syntax::text;

/// A value, and the span of the keyword that set it.
type Slot<T> = Option<(Span, T)>;

#[derive(Default)]
pub struct Settings {
    initial: Slot<()>,
    is_final: Slot<()>,
    history: Slot<History>,
    priority: Slot<i32>,
    credits: Slot<u16>,
    region: Slot<Region<String>>,
    pub fuzzy_period: Option<Time>,
    pub latency: Slot<Time>,
    pub sub_machine: Slot<(Type, Tokens)>,
}

impl Settings {
    pub fn add(&mut self, span: Span, setting: Setting, report: &mut Report) {
        fn fill<T>(slot: &mut Slot<T>, span: Span, value: T) -> Option<Span> {
            let first = slot.as_ref().map(|&(first, _)| first);
            slot.get_or_insert((span, value));
            first
        }
        const KIND: &str = "kind of region";
        let (what, first) = match setting {
            Setting::Initial => ("`initial`", fill(&mut self.initial, span, ())),
            Setting::Final => ("`final`", fill(&mut self.is_final, span, ())),
            Setting::History(history) => ("`history`", fill(&mut self.history, span, history)),
            Setting::Priority(priority) => ("`priority`", fill(&mut self.priority, span, priority)),
            Setting::Credits(credits) => ("`credits`", fill(&mut self.credits, span, credits)),
            Setting::Latency(time) => ("`latency`", fill(&mut self.latency, span, time)),
            Setting::SubMachine(ty, args) => ("sub-machine", fill(&mut self.sub_machine, span, (*ty, args))),
            Setting::Stack => (KIND, fill(&mut self.region, span, Region::Stack)),
            Setting::Parallel => (KIND, fill(&mut self.region, span, Region::Parallel)),
            // No `max` can be written as 0, so that stands for no limit until the children are counted.
            Setting::Concurrent(max) => {
                (KIND, fill(&mut self.region, span, Region::Concurrent { max: max.unwrap_or(0) }))
            }
            Setting::Fuzzy(period) => {
                let every = period.as_ref().map(time_text);
                if self.region.is_none() {
                    self.fuzzy_period = period;
                }
                (KIND, fill(&mut self.region, span, Region::Fuzzy { every }))
            }
        };
        if let Some(first) = first {
            report.duplicate(span, what, first);
        }
    }
}

impl Resolver<'_> {
    fn state_mut(&mut self, id: Id) -> &mut State<String> {
        &mut self.draft.states[usize::from(id)]
    }

    /// The kind of the region that `id` is a child in.
    pub fn region_around(&self, id: Id) -> Option<&Region<String>> {
        (id != ROOT).then(|| &self.chart().state(self.chart().state(id).parent).region)
    }

    /// Reports that `what` belongs in a child of a region of another kind than the one around `id`.
    pub fn needs_region(&mut self, span: Span, what: &str, kind: &str, id: Id) {
        let parent = self.chart().state(id).parent;
        let fix = match self.region_around(id) {
            None => "move it into one".into(),
            Some(Region::Finite) => format!("write `{kind};` in `{}`", self.name(parent)),
            Some(_) => format!("`{}` is of another kind", self.name(parent)),
        };
        self.report.error(span, format!("{what} needs a state whose parent is `{kind}`; {fix}"));
    }

    /// Applies a state's settings, and picks its initial children. Its parent has been settled.
    pub fn settle_region(&mut self, id: Id, pending: &mut [Pending]) {
        let children: Vec<_> = self.chart().children(id).collect();
        let settings = &mut pending[usize::from(id)].settings;
        self.settle_as_child(id, settings);
        self.settle_kind(id, children.len(), settings);
        self.settle_sub_machine(id, !children.is_empty(), settings);
        self.settle_history(id, !children.is_empty(), settings);
        settings.latency.take_if(|(_, time)| matches!(time, Time::Fixed(time) if time.is_zero()));
        self.state_mut(id).latency = settings.latency.as_ref().map(|(_, time)| time_text(time));

        let of = |&child: &Id| (child, &pending[usize::from(child)].settings);
        let marked: Vec<_> = children.iter().map(of).filter_map(|(id, set)| Some((id, set.initial?.0))).collect();
        let initial = match self.chart().state(id).region {
            Region::Parallel => {
                self.refuse_initial(&marked, "parallel", "all its states start active");
                children
            }
            Region::Concurrent { .. } => {
                self.refuse_initial(&marked, "concurrent", "the states with `credits N;` start active");
                self.deal_credits(children.iter().map(of).map(|(id, set)| (id, set.credits)).collect())
            }
            _ => Vec::from_iter(self.marked_initial(id, &marked).or(children.first().copied())),
        };
        initial.into_iter().for_each(|child| self.state_mut(child).is_initial = true);
    }

    fn settle_as_child(&mut self, id: Id, settings: &Settings) {
        for (word, slot) in [("initial", settings.initial), ("final", settings.is_final)] {
            if let Some((span, ())) = slot.filter(|_| id == ROOT) {
                self.report.error(span, format!("`{word}` marks the state that it stands in; move it into a state"));
                self.damaged.insert(ROOT);
                self.may_lead_anywhere = true;
            }
        }
        self.state_mut(id).is_final = id != ROOT && settings.is_final.is_some();
        match (settings.priority, self.region_around(id)) {
            (Some((_, priority)), Some(Region::Stack)) => self.state_mut(id).priority = Some(priority),
            (Some((span, _)), _) => self.needs_region(span, "`priority`", "stack", id),
            (None, _) => {}
        }
        if let Some((span, _)) = settings.credits
            && !matches!(self.region_around(id), Some(Region::Concurrent { .. }))
        {
            self.needs_region(span, "`credits`", "concurrent", id);
            self.facts.external.push(id);
        }
    }

    fn settle_kind(&mut self, id: Id, children: usize, settings: &mut Settings) {
        let Some((span, mut region)) = settings.region.take() else { return };
        if children == 0 {
            if id != ROOT && !self.damaged.contains(&id) {
                let message = format!("`{}` has no states for this kind to apply to", self.name(id));
                self.report.error(span, message + "; the kind goes in the parent of the states that it governs");
                self.may_lead_anywhere = true;
            }
            settings.fuzzy_period = None;
            return;
        }
        match &mut region {
            Region::Concurrent { max: max @ 0 } => *max = children as u16,
            Region::Fuzzy { every: every @ Some(_) }
                if matches!(self.region_around(id), Some(Region::Fuzzy { .. })) =>
            {
                let message = "a fuzzy region directly inside another steps when that one does";
                self.report.error(span, format!("{message}; only the outermost takes `every`"));
                (*every, settings.fuzzy_period) = (None, None);
            }
            _ => {}
        }
        self.state_mut(id).region = region;
    }

    fn settle_sub_machine(&mut self, id: Id, has_children: bool, settings: &mut Settings) {
        let Some((span, (ty, _))) = &settings.sub_machine else { return };
        let name = text::source(&trees(ty.to_token_stream()));
        self.events.may_all_be_handled = true;
        let (own_name, local_name) = (self.name(ROOT), text::local_name(ty));
        let message = if id == ROOT {
            format!("a sub-machine runs inside a state; write `State Name {{ machine {name}(…); }}`")
        } else if has_children {
            format!(
                "`{}` has states of its own, so it cannot run a sub-machine; move this into a state that has none",
                self.name(id)
            )
        } else if local_name.as_deref() == Some(own_name) {
            format!("`{own_name}` cannot run itself as a sub-machine, as it would be of infinite size")
        } else if let Some(host) = local_name.filter(|name| self.hosts.contains(name)) {
            let fix = "to go back to the host, enter a `final` state and take `on done` there";
            format!(
                "`{own_name}` cannot run `{host}`, which runs `{own_name}`, as they would be of infinite size; {fix}"
            )
        } else {
            self.state_mut(id).sub_machine = Some(name);
            return;
        };
        self.report.error(*span, message);
        self.damaged.insert(id);
        settings.sub_machine = None;
    }

    fn settle_history(&mut self, id: Id, has_children: bool, settings: &Settings) {
        let Some((span, history)) = settings.history else { return };
        let name = self.name(id);
        let message = if !has_children && settings.sub_machine.is_none() {
            if id == ROOT || self.damaged.contains(&id) {
                return;
            }
            format!("`{name}` has no states to remember; `history` goes in the parent of the states to resume")
        } else if history == History::Shallow && self.chart().state(id).region == Region::Parallel {
            format!("all the states of the parallel `{name}` are always active; write `history deep;` to resume theirs")
        } else {
            self.state_mut(id).history = history;
            return;
        };
        self.report.error(span, message);
    }

    fn refuse_initial(&mut self, marked: &[(Id, Span)], kind: &str, why: &str) {
        for &(id, span) in marked {
            self.report.error(span, format!("`initial` has no meaning in a `{kind}` region, as {why}; remove it"));
            self.facts.external.push(id);
        }
    }

    fn marked_initial(&mut self, owner: Id, marked: &[(Id, Span)]) -> Option<Id> {
        let &(initial, first) = marked.first()?;
        for &(other, span) in &marked[1..] {
            self.report.duplicate(span, &format!("`initial` among the states of `{}`", self.name(owner)), first);
            self.facts.external.push(other);
        }
        Some(initial)
    }

    /// Gives each child of a concurrent region its credits, and returns the holders.
    fn deal_credits(&mut self, declared: Vec<(Id, Slot<u16>)>) -> Vec<Id> {
        let mut holders = Vec::new();
        let mut total = 0_u16;
        for &(id, slot) in &declared {
            let Some((span, credits @ 1..)) = slot else { continue };
            let Some(sum) = total.checked_add(credits) else {
                self.report.error(span, format!("too many credits: the limit is {} in a region", u16::MAX));
                self.facts.external.push(id);
                continue;
            };
            total = sum;
            self.state_mut(id).credits = credits;
            holders.push(id);
        }
        if let Some(&(first, slot)) = declared.first().filter(|_| holders.is_empty()) {
            if let Some((span, _)) = slot {
                self.report
                    .error(span, "no state of this region holds a credit, so none could be active; give one some");
                self.may_lead_anywhere = true;
            }
            self.state_mut(first).credits = 1;
            holders.push(first);
        }
        holders
    }

    /// Whether `id` can ever be done.
    pub fn can_finish(&self, id: Id) -> bool {
        let chart = self.chart();
        let (state, mut children) = (chart.state(id), chart.children(id));
        let is_final = |child| chart.state(child).is_final;
        state.sub_machine.is_some()
            || self.damaged.contains(&id)
            || match state.region {
                Region::Parallel => children.all(|child| is_final(child) || self.can_finish(child)),
                _ => children.any(|child| is_final(child) || self.damaged.contains(&child)),
            }
    }
}
