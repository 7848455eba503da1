//! What code generation may rely on, whatever the input.

use std::collections::HashSet;

use fsm_model::chart::{Caller, Chart, History, Id, MAX_LEVELS, MAX_STATES, ROOT, Region, Target, Trigger};
use fsm_model::syntax::resolved::{
    Alternative, Body, Call, ChanceCode, Code, Events, Goal, Handler, Inline, Invocation, Item, Line, Pattern, Piece,
    Request, Source, TriggerCode,
};
use proc_macro2::Ident;

pub fn assert_sound(invocation: &Invocation) {
    for machine in &invocation.machines {
        let Source::Inline(inline) = &machine.source else { continue };
        assert!(!inline.has_errors || !invocation.errors.is_empty());
        let mut audit = Audit { inline, chart: inline.draft.chart(), id: ROOT, used_edges: HashSet::new() };
        audit.machine();
    }
}

fn assert_unique<'a>(names: impl IntoIterator<Item = &'a Ident>) {
    let mut seen = HashSet::new();
    for name in names {
        assert!(syn::parse2::<Ident>(quote::quote!(#name)).is_ok(), "`{name}` is no name");
        assert!(seen.insert(name.to_string().replace("r#", "")), "`{name}` stands twice");
    }
}

struct Audit<'a> {
    inline: &'a Inline,
    chart: Chart<'a, String>,
    id: Id,
    used_edges: HashSet<usize>,
}

impl Audit<'_> {
    fn machine(&mut self) {
        let (inline, chart) = (self.inline, self.chart);
        assert!(chart.states.len() <= MAX_STATES + 1);
        assert!(chart.states.len() > 1 || inline.has_errors);
        assert_eq!([chart.ids().len(), inline.bodies.len(), inline.draft.state_locs.len()], [chart.states.len(); 3]);
        assert_eq!(inline.draft.edge_locs.len(), chart.edges.len());
        assert!(chart.edges.is_sorted_by_key(|edge| (edge.source, edge.line)));
        assert_unique(inline.bodies[1..].iter().map(|body| &body.name));
        assert_unique(inline.params.iter().map(|param| &param.name));
        if let Events::Declared { variants, .. } = &inline.events {
            assert_unique(variants.iter().map(|variant| &variant.ident));
        }
        for (id, body) in chart.ids().zip(&inline.bodies) {
            self.id = id;
            self.state(body);
            self.region();
            self.body(body);
        }
        assert_eq!(self.used_edges.len(), chart.edges.len(), "an edge has no code");
    }

    fn around(&self, id: Id) -> Option<&Region<String>> {
        (id != ROOT).then(|| &self.chart.state(self.chart.state(id).parent).region)
    }

    fn is_fuzzy_child(&self, id: Id) -> bool {
        matches!(self.around(id), Some(Region::Fuzzy { .. }))
    }

    fn state(&self, body: &Body) {
        let (chart, state) = (self.chart, self.chart.state(self.id));
        assert!(chart.contains(state.parent, self.id) && chart.lineage(self.id).count() <= MAX_LEVELS + 1);
        assert_unique(body.fields().map(|field| &field.name));
        assert_eq!(state.has_params, !body.params.is_empty());
        assert_eq!(state.latency.is_some(), body.latency.is_some());
        assert_eq!(state.sub_machine.is_some(), body.sub_machine.is_some());
        assert_eq!(matches!(state.region, Region::Fuzzy { every: Some(_) }), body.fuzzy_period.is_some());
        let periodic = body.items.iter().filter(|item| matches!(item, Item::Handler(Handler::Every(_), _)));
        assert_eq!(periodic.count(), body.periods.len());
        assert!(body.fuzzy_period.is_none() || !self.is_fuzzy_child(self.id));
        assert!(state.priority.is_none() || self.around(self.id) == Some(&Region::Stack));
        let is_concurrent = matches!(self.around(self.id), Some(Region::Concurrent { .. }));
        assert_eq!(state.credits > 0, is_concurrent && state.is_initial);
        if state.has_params {
            assert!(!state.is_initial && !self.is_fuzzy_child(self.id));
            assert_eq!(chart.state(state.parent).history, History::None);
            assert!(chart.lineage(state.parent).all(|id| chart.state(id).history != History::Deep));
        }
    }

    fn region(&self) {
        let state = self.chart.state(self.id);
        let children = self.chart.children(self.id).count();
        let initial = self.chart.children(self.id).filter(|&child| self.chart.state(child).is_initial).count();
        assert!(state.sub_machine.is_none() || children == 0);
        match state.region {
            _ if children == 0 => assert_eq!(state.region, Region::Finite),
            Region::Parallel => assert!(initial == children && state.history != History::Shallow),
            Region::Concurrent { max } => assert!((1..=max.into()).contains(&initial)),
            _ => assert_eq!(initial, 1),
        }
    }

    fn body(&mut self, body: &Body) {
        body.locals.iter().for_each(|(_, value)| self.code(value, false));
        let mut singles = HashSet::new();
        for item in &body.items {
            match item {
                Item::Line(line) => self.line(line),
                Item::Defer(pattern) => self.pattern(pattern),
                Item::Handler(head, block) => {
                    match head {
                        Handler::Event(pattern, guard) | Handler::Before(pattern, guard) => {
                            self.pattern(pattern);
                            guard.iter().for_each(|guard| self.code(guard, false));
                        }
                        Handler::Every(_) => {}
                        _ => assert!(singles.insert(std::mem::discriminant(head))),
                    }
                    assert!(!matches!(head, Handler::Member) || self.is_fuzzy_child(self.id));
                    self.code(block, !matches!(head, Handler::Exit | Handler::Pause | Handler::Before(..)));
                }
            }
        }
    }

    fn line(&mut self, line: &Line) {
        match &line.goal {
            Goal::One(request) => self.request(request, false),
            Goal::Choose(options) | Goal::Best(options) => {
                assert!(!options.is_empty() && line.by.is_none());
                for (request, weight) in options {
                    self.request(request, false);
                    self.code(weight, false);
                }
            }
        }
        match &line.trigger {
            TriggerCode::Event(pattern) => self.pattern(pattern),
            TriggerCode::When(test) => self.code(test, false),
            _ => {}
        }
        assert!(line.by.is_none() || matches!(line.trigger, TriggerCode::Polled));
        assert!(!matches!(line.chance, Some(ChanceCode::Percent(percent)) if !(0.0..=100.0).contains(&percent)));
        [&line.guard, &line.by, &line.action].into_iter().flatten().for_each(|code| self.code(code, false));
    }

    fn event(&self, name: Option<&Ident>) {
        let bare = |name: &Ident| name.to_string().replace("r#", "");
        match (&self.inline.events, name) {
            (Events::None, _) => panic!("an event in a machine without any"),
            (Events::Declared { variants, .. }, Some(name)) => {
                assert!(variants.iter().any(|variant| bare(&variant.ident) == bare(name)));
            }
            _ => {}
        }
    }

    fn pattern(&self, pattern: &Pattern) {
        assert!(!pattern.0.is_empty());
        for alternative in &pattern.0 {
            self.event(if let Alternative::Variant(name, _) = alternative { Some(name) } else { None });
        }
    }

    fn edge(&mut self, index: usize) -> Target {
        let (chart, edge) = (self.chart, &self.chart.edges[index]);
        self.used_edges.insert(index);
        assert_eq!(edge.source, self.id);
        match edge.target {
            Target::State(id) if edge.moves_membership() => {
                assert!(self.is_fuzzy_child(id) && chart.state(id).parent == chart.state(self.id).parent);
            }
            _ if edge.moves_membership() => panic!("membership moves to no state"),
            Target::State(id) => {
                let mut on_the_way = chart.lineage(id).skip(1).filter(|&outer| !chart.contains(outer, self.id));
                assert!(id != ROOT && on_the_way.all(|outer| !chart.state(outer).has_params));
            }
            Target::Push(id) | Target::Clear(id) => {
                assert!(self.around(id) == Some(&Region::Stack) && chart.contains(chart.state(id).parent, self.id));
            }
            Target::Pop => assert!(chart.lineage(self.id).any(|id| chart.state(id).region == Region::Stack)),
            Target::Stay => {}
        }
        edge.target
    }

    fn request(&mut self, request: &Request, may_request: bool) {
        let params = self.edge(request.edge).state().map_or(0, |id| self.inline.bodies[usize::from(id)].params.len());
        assert_eq!(request.args.len(), params);
        request.args.iter().for_each(|arg| self.code(arg, may_request));
    }

    fn code(&mut self, code: &Code, may_request: bool) {
        for piece in &code.0 {
            match piece {
                Piece::Group(_, _, inner) => self.code(inner, may_request),
                Piece::Call(_, Call::Request(request)) => {
                    assert!(may_request && !self.chart.edges[request.edge].moves_membership());
                    self.request(request, may_request);
                }
                Piece::Call(_, Call::Move(edge, factor)) => {
                    assert_eq!(self.chart.edges[*edge].trigger, Trigger::Call(Caller::Member));
                    self.edge(*edge);
                    self.code(factor, may_request);
                }
                Piece::Call(_, Call::Raise(name, fields)) => {
                    self.event(Some(name));
                    self.code(fields, may_request);
                }
                Piece::Call(_, Call::IsIn(id)) => assert!(self.chart.ids().contains(id) && *id != ROOT),
                Piece::Call(_, Call::Faulty) => assert!(self.inline.has_errors),
                Piece::Token(_) | Piece::Handle(..) => {}
            }
        }
    }
}
