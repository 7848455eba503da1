//! Prints a machine as `state_machine!` source. Its context is `p`, a `Probe`.

use super::{
    Body, Chance, Effect, Goal, Guard, History, Id, Item, Kind, Pattern, RAISE_QUESTION, Reading, Site, Spec, Time,
    Trigger, site,
};

impl Spec {
    /// The name of the machine with this root.
    pub fn name(&self, root: Id) -> String {
        if root == 0 { format!("M{}", self.seed) } else { format!("M{}Sub{root}", self.seed) }
    }

    /// The machine and its sub-machines.
    pub fn source(&self) -> String {
        let roots = self.ids().filter(|&state| self.is_root(state));
        let machines: Vec<String> = roots.flat_map(|root| self.machine(root)).collect();
        block("state_machine!", machines).join("\n") + "\n"
    }

    fn machine(&self, root: Id) -> Vec<String> {
        let mut lines = vec!["#[derive(PartialEq, serde::Serialize, serde::Deserialize)]".to_owned()];
        lines.extend(self[root].max_transitions.map(|limit| format!("#[fsm(max_transitions = {limit})]")));
        lines.extend(self.queue.filter(|_| root == 0).map(|size| format!("#[fsm(queue = {size})]")));
        let mut body = self.state_body(root);
        if !self[root].is_deaf {
            body.insert(0, "events Event;".into());
        }
        lines.extend(block(&format!("pub machine {}(p: &mut Probe)", self.name(root)), body));
        lines
    }

    fn state(&self, id: Id) -> Vec<String> {
        let external = !self.lineage(id).any(|above| self[above].has_parameter);
        let attribute = if external { "#[fsm(external)] " } else { "" };
        let parameter = if self[id].has_parameter { format!("(given{id}: Token)") } else { String::new() };
        block(&format!("{attribute}State S{id}{parameter}"), self.state_body(id))
    }

    fn state_body(&self, id: Id) -> Vec<String> {
        let state = &self[id];
        let mut lines: Vec<String> = self.markers(id).into_iter().flatten().map(|marker| marker + ";").collect();
        lines.extend(state.items.iter().map(|item| self.item(item)));
        if state.kind != Kind::Host {
            lines.extend(state.children.iter().flat_map(|&child| self.state(child)));
        }
        lines
    }

    fn markers(&self, id: Id) -> [Option<String>; 8] {
        let state = &self[id];
        let kind = match state.kind {
            Kind::Leaf | Kind::Finite => None,
            Kind::Fuzzy => Some(state.fuzzy_period.map_or("fuzzy".into(), |t| format!("fuzzy every {}", time(t)))),
            Kind::Stack => Some("stack".into()),
            Kind::Concurrent => Some(state.max_active.map_or("concurrent".into(), |n| format!("concurrent max {n}"))),
            Kind::Parallel => Some("parallel".into()),
            Kind::Host => Some(format!("machine {}(p)", self.name(state.children[0]))),
        };
        let history = match state.history {
            History::None => None,
            History::Shallow => Some("history".into()),
            History::Deep => Some("history deep".into()),
        };
        [
            kind,
            history,
            state.is_initial.then(|| "initial".into()),
            state.is_final.then(|| "final".into()),
            state.priority.map(|priority| format!("priority {priority}")),
            (state.credits > 0).then(|| format!("credits {}", state.credits)),
            state.latency.map(|latency| format!("latency {}", time(latency))),
            state.has_local.then(|| format!("let local{id}: Token = p.local({})", site(id, 0))),
        ]
    }

    fn item(&self, item: &Item) -> String {
        let site = item.site;
        let target = match &item.effect {
            Effect::Handler => return self.handler(item),
            Effect::Defer => return format!("defer{};", line_trigger(item).replacen(" on", "", 1)),
            Effect::Go(goal) => self.goal(*goal, site),
            Effect::Choose(goals) => self.options("choose", "weight", goals, site),
            Effect::Best(goals) => self.options("best", "score", goals, site),
            Effect::Flow(sibling) => format!("S{sibling}"),
        };
        let chance = match item.chance {
            None => String::new(),
            Some(Chance::Never) => " chance 0%".into(),
            Some(Chance::Always) => " chance 100%".into(),
            Some(Chance::Asked) => format!(" chance (p.chance({site}))"),
        };
        let by = if matches!(item.effect, Effect::Flow(_)) { format!(" by p.factor({site})") } else { String::new() };
        let action = item.body.as_ref().map_or(String::new(), |body| format!(" do {}", self.body("run", body, site)));
        format!("transition {target}{}{chance}{}{by}{action};", line_trigger(item), guard(item))
    }

    fn handler(&self, item: &Item) -> String {
        let (head, method) = match item.trigger {
            Trigger::Enter => ("OnEnter".into(), "enter"),
            Trigger::Exit => ("OnExit".into(), "exit"),
            Trigger::Pause => ("OnPause".into(), "pause"),
            Trigger::Resume => ("OnResume".into(), "resume"),
            Trigger::Tick => ("OnUpdate".into(), "run"),
            Trigger::Member => ("OnMember".into(), "run"),
            Trigger::Every(period) => (format!("OnEvery({})", time(period)), "run"),
            Trigger::Before(events) => (format!("OnBefore({}{})", pattern(events), guard(item)), "run"),
            Trigger::Event(events) => (format!("OnEvent({}{})", pattern(events), guard(item)), "run"),
            Trigger::Done | Trigger::When(_) | Trigger::After(_) => unreachable!("only lines have this trigger"),
        };
        format!("{head} {}", self.body(method, item.body.as_ref().expect("a handler has a body"), item.site))
    }

    fn body(&self, method: &str, body: &Body, site: Site) -> String {
        let mut code = format!("{{ p.{method}({site}, {});", reading(body.reading));
        if let Some(event) = body.raise {
            code += &format!(" if p.wants({site}, {RAISE_QUESTION}) {{ fsm.raise({event:?}); }}");
        }
        for (index, &goal) in body.requests.iter().enumerate() {
            let call = match goal {
                Goal::To(state) => format!("set_state({})", self.named(state, site)),
                Goal::Push(state) => format!("push({})", self.named(state, site)),
                Goal::Pop => "pop()".into(),
                Goal::Stay | Goal::Clear(_) => unreachable!("only lines have this goal"),
            };
            code += &format!(" if p.wants({site}, {index}) {{ fsm.{call}; }}");
        }
        if let Some(sibling) = body.flow {
            code += &format!(" fsm.set_state(S{sibling}, p.factor({site}));");
        }
        code + " }"
    }

    fn options(&self, keyword: &str, method: &str, goals: &[Goal], site: Site) -> String {
        let option = |(index, &goal)| format!("{}: p.{method}({site}, {index})", self.goal(goal, site));
        format!("{keyword} {{ {} }}", goals.iter().enumerate().map(option).collect::<Vec<_>>().join(", "))
    }

    fn goal(&self, goal: Goal, site: Site) -> String {
        match goal {
            Goal::Stay => "stay".into(),
            Goal::To(state) => self.named(state, site),
            Goal::Push(state) => format!("push {}", self.named(state, site)),
            Goal::Pop => "pop".into(),
            Goal::Clear(state) => format!("clear {}", self.named(state, site)),
        }
    }

    fn named(&self, state: Id, site: Site) -> String {
        if self[state].has_parameter { format!("S{state}(p.argument({site}))") } else { format!("S{state}") }
    }
}

fn block(head: &str, lines: Vec<String>) -> Vec<String> {
    let inside = lines.into_iter().map(|line| format!("    {line}"));
    [format!("{head} {{")].into_iter().chain(inside).chain(["}".into()]).collect()
}

fn line_trigger(item: &Item) -> String {
    match item.trigger {
        Trigger::Enter => " on enter".into(),
        Trigger::Done => " on done".into(),
        Trigger::When(condition) => format!(" when p.level({condition})"),
        Trigger::After(delay) => format!(" after {}", time(delay)),
        Trigger::Every(period) => format!(" every {}", time(period)),
        Trigger::Event(events) => format!(" on {}", pattern(events)),
        _ => String::new(),
    }
}

fn guard(item: &Item) -> String {
    match item.guard {
        None => String::new(),
        Some(Guard::Asked) => format!(" if p.guard({})", item.site),
        Some(Guard::IsIn(state)) => format!(" if fsm.is_in(S{state})"),
    }
}

fn time(time: Time) -> String {
    match time {
        Time::Millis(millis) => format!("{millis}ms"),
        Time::Computed(site) => format!("(p.time({site}))"),
    }
}

fn pattern(pattern: Pattern) -> &'static str {
    match pattern {
        Pattern::A => "A(n)",
        Pattern::B => "B { n }",
        Pattern::AOrB => "A(n) | B { n }",
        Pattern::BareA => "A",
        Pattern::C => "C",
        Pattern::Any => "_",
    }
}

fn reading(reading: Reading) -> String {
    match reading {
        Reading::Nothing => "0".into(),
        Reading::Dt => "millis(fsm.dt())".into(),
        Reading::TimeInState => "millis(fsm.time_in_state())".into(),
        Reading::Source => "id_or_zero(fsm.source())".into(),
        Reading::Target => "id_or_zero(fsm.target())".into(),
        Reading::Field => "*n".into(),
        Reading::Degree => "thousandths(fsm.degree())".into(),
        Reading::IsActive => "fsm.is_active() as u64".into(),
        Reading::IsIn(state) => format!("fsm.is_in(S{state}) as u64"),
        Reading::Parameter(state) => format!("given{state}.bump()"),
        Reading::Local(state) => format!("local{state}.bump()"),
    }
}
