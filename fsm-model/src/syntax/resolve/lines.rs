//! `transition` lines.

use alloc::{format, string::String, vec, vec::Vec};

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use super::Resolver;
use super::code::Place;
use super::events::pattern_text;
use super::items::time_text;
use crate::chart::{Chance, Edge, Region, Target, Trigger, Weight};
use crate::check::Cover;
use crate::syntax::ast::{self, Tokens};
use crate::syntax::cursor::trees;
use crate::syntax::resolved::{Alternative, ChanceCode, Code, Goal, Line, Request, TriggerCode};
use crate::syntax::text;

/// One target of a line, and what weighs it.
struct Branch<'a> {
    request: &'a ast::Request,
    weight: Option<&'a Tokens>,
}

impl Resolver<'_> {
    pub fn line(&mut self, mut line: ast::Line) -> Option<Line> {
        let earlier_faults = self.report.count();
        let unfinished = line.unfinished.take().filter(|_| !line.is_faulty);
        let resolved = self.checked_line(line);
        if let Some(error) = unfinished {
            // The part that is still to be typed may name any event.
            self.events.may_all_be_handled = true;
            if self.report.count() == earlier_faults {
                self.report.push(error);
            }
        }
        resolved
    }

    /// Resolves every part before giving up on any, so that all its faults are reported.
    fn checked_line(&mut self, mut line: ast::Line) -> Option<Line> {
        let place = |usual| if line.by.is_some() { Place::By } else { usual };
        let (in_guard, in_action, in_value) = (place(Place::Guard), place(Place::Action), place(Place::Expression));
        let targets = self.targets(&line).filter(|targets| self.check_line_values(&line, targets));
        let trigger = self.trigger(line.trigger.take());
        let branches = branches(&line.goal);
        let codes: Vec<_> = branches.iter().map(|branch| self.branch_code(branch, &in_value)).collect();
        let chance = line.chance.as_ref().map(|chance| match chance {
            ast::Chance::Percent(percent) => ChanceCode::Percent(*percent),
            ast::Chance::Computed(tokens) => ChanceCode::Computed(self.code_in(in_value.clone(), tokens)),
        });
        let guard = line.guard.as_ref().map(|guard| self.code_in(in_guard, guard));
        let by = line.by.as_ref().map(|(_, factor)| self.code_in(Place::By, factor));
        let action = line.action.clone().map(|block| self.code_in(in_action, &[TokenTree::Group(block)]));

        let (targets, (trigger, label, covers)) = targets.zip(trigger).filter(|_| !line.is_faulty)?;
        let edges = branches.iter().zip(targets).map(|(branch, target)| {
            (edge(&line, branch, Edge::new(self.source, 0, label.clone(), target)), branch.request.span())
        });
        let first = self.add_line(edges.collect())?;
        if let Some(covers) = covers {
            self.add_taker(branches[0].request.span(), Some(first), covers, false);
        }
        let mut options = (first..)
            .zip(branches)
            .zip(codes)
            .map(|((edge, branch), (args, weight))| (Request { edge, args, span: branch.request.span() }, weight));
        let goal = match line.goal {
            ast::Goal::One(_) => Goal::One(options.next()?.0),
            ast::Goal::Choose(_) => Goal::Choose(options.collect()),
            ast::Goal::Best(_) => Goal::Best(options.collect()),
        };
        Some(Line { goal, trigger, chance, guard, by, action })
    }

    fn check_line_values(&mut self, line: &ast::Line, targets: &[Target]) -> bool {
        if let Some((_, factor)) = &line.by {
            let chance = if let Some(ast::Chance::Computed(tokens)) = &line.chance { Some(tokens) } else { None };
            let exprs = [chance, line.guard.as_ref(), Some(factor)].into_iter().flatten();
            let exprs = exprs.map(|tokens| Group::new(Delimiter::Brace, tokens.iter().cloned().collect()));
            let code: Vec<_> = exprs.chain(line.action.clone()).map(TokenTree::Group).collect();
            return self.check_member_values(&code);
        }
        let Some(block) = &line.action else { return true };
        let alternatives = match &line.trigger {
            Some((_, ast::Trigger::Event(pattern))) => pattern.0.as_slice(),
            _ => &[],
        };
        let fields = alternatives.iter().flat_map(|alternative| match alternative {
            Alternative::Variant(_, fields) => trees(fields.clone()),
            Alternative::Any(_) => Vec::new(),
        });
        self.check_action_values(targets, &trees(block.stream()), &fields.collect::<Vec<_>>())
    }

    fn branch_code(&mut self, branch: &Branch<'_>, place: &Place) -> (Vec<Code>, Code) {
        let args = branch.request.args().iter().map(|arg| self.code_in(place.clone(), arg)).collect();
        (args, branch.weight.map_or_else(Code::default, |weight| self.code_in(place.clone(), weight)))
    }

    fn targets(&mut self, line: &ast::Line) -> Option<Vec<Target>> {
        let Some((by, _)) = line.by else {
            let targets: Vec<_> = branches(&line.goal).iter().map(|branch| self.target(branch.request)).collect();
            return targets.into_iter().collect();
        };
        if !self.check_fuzzy_child(by, "`by`") {
            return None;
        }
        let ast::Goal::One(request) = &line.goal else {
            self.report.error(by, "`by` moves membership to one sibling; write a line for each");
            return None;
        };
        let sibling = self.fuzzy_sibling(request, "`by`");
        if let Some((span, _)) = line.trigger {
            self.report
                .error(span, "a `by` line runs on every fuzzy step and takes no trigger; use `if` for a condition");
            return None;
        }
        Some(vec![Target::State(sibling?)])
    }

    /// A trigger's code, its label in the chart, and the events that it matches.
    fn trigger(
        &mut self,
        trigger: Option<(Span, ast::Trigger)>,
    ) -> Option<(TriggerCode, Trigger<String>, Option<Vec<Cover>>)> {
        let Some((span, trigger)) = trigger else { return Some((TriggerCode::Polled, Trigger::Polled, None)) };
        let (code, label) = match trigger {
            ast::Trigger::Event(pattern) => {
                let (covers, label) = (self.covers(&pattern, &["enter", "done"])?, pattern_text(&pattern));
                return Some((TriggerCode::Event(pattern), Trigger::Event(label), Some(covers)));
            }
            ast::Trigger::After(time) => (TriggerCode::After(self.time(&time)), Trigger::After(time_text(&time))),
            ast::Trigger::Every(time) => (TriggerCode::Every(self.time(&time)), Trigger::Every(time_text(&time))),
            ast::Trigger::When(test) => {
                (TriggerCode::When(self.code_in(Place::Guard, &test)), Trigger::When(text::source(&test)))
            }
            ast::Trigger::Enter => (TriggerCode::Enter, Trigger::Enter),
            ast::Trigger::Done => self.check_done(span).then_some((TriggerCode::Done, Trigger::Done))?,
        };
        Some((code, label, None))
    }

    fn check_done(&mut self, span: Span) -> bool {
        if self.can_finish(self.source) {
            return true;
        }
        let chart = self.chart();
        let (state, name) = (chart.state(self.source), self.name(self.source));
        let unfinished = chart.children(self.source).find(|&id| !chart.state(id).is_final && !self.can_finish(id));
        let why = match unfinished {
            None => format!("`{name}` has no states; put this line in the parent of a state marked `final;`"),
            Some(child) if state.region == Region::Parallel => {
                format!("the parallel `{name}` waits for `{}`, which has no state marked `final;`", self.name(child))
            }
            Some(_) => format!("no state of `{name}` is final; write `final;` in one"),
        };
        self.report.error(span, format!("`on done` can never match, as {why}"));
        false
    }
}

fn branches(goal: &ast::Goal) -> Vec<Branch<'_>> {
    match goal {
        ast::Goal::One(request) => vec![Branch { request, weight: None }],
        ast::Goal::Choose(options) | ast::Goal::Best(options) => {
            options.iter().map(|(request, weight)| Branch { request, weight: Some(weight) }).collect()
        }
    }
}

/// Labels an edge with the clauses of its line.
fn edge(line: &ast::Line, branch: &Branch<'_>, plain: Edge<String>) -> Edge<String> {
    let weight = branch.weight.map(|weight| text::source(weight));
    let weight = match line.goal {
        ast::Goal::One(_) => line.by.as_ref().map(|(_, factor)| Weight::By(text::source(factor))),
        ast::Goal::Choose(_) => weight.map(Weight::Choose),
        ast::Goal::Best(_) => weight.map(Weight::Best),
    };
    let chance = line.chance.as_ref().map(|chance| match chance {
        ast::Chance::Percent(percent) => Chance::Percent(*percent),
        ast::Chance::Computed(tokens) => Chance::Computed(text::source(tokens)),
    });
    Edge { guard: line.guard.as_deref().map(text::source), chance, weight, ..plain }
}
