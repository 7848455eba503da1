//! What each state's code asks of the runtime, so that a machine stores and compiles nothing else.

use fsm_model::layout::flag::{self, Flags};
use fsm_model::layout::{Needs, Period, Plan};
use fsm_model::syntax::resolved::{
    Alternative, Body, Call, ChanceCode, Code, Events, Goal, Handler, Inline, Item, Line, Pattern, Piece, Request,
    TimeCode, TriggerCode,
};

pub(super) fn plan(inline: &Inline) -> Plan {
    let mut edge_flags = vec![0; inline.draft.edges.len()];
    for line in inline.bodies.iter().flat_map(lines).filter(|line| line.action.is_some() && line.by.is_none()) {
        for request in requests(line) {
            edge_flags[request.edge] = flag::ACTS | if event_read_by(line).is_some() { flag::READS_EVENT } else { 0 };
        }
    }
    let has_events = !matches!(inline.events, Events::None);
    Plan::new(inline.draft.chart(), |id| needs(&inline.bodies[usize::from(id)], has_events), |edge| edge_flags[edge])
}

pub(super) fn lines(body: &Body) -> impl Iterator<Item = &Line> {
    body.items.iter().filter_map(|item| if let Item::Line(line) = item { Some(&**line) } else { None })
}

/// A line's targets. Their edges follow one another.
pub(super) fn requests(line: &Line) -> Vec<&Request> {
    match &line.goal {
        Goal::One(request) => vec![request],
        Goal::Choose(options) | Goal::Best(options) => options.iter().map(|(request, _)| request).collect(),
    }
}

/// The pattern of a line, if it may bind fields for the `do` block.
pub(super) fn event_read_by(line: &Line) -> Option<&Pattern> {
    let TriggerCode::Event(pattern) = &line.trigger else { return None };
    let has_fields =
        |alternative: &Alternative| matches!(alternative, Alternative::Variant(_, fields) if !fields.is_empty());
    pattern.0.iter().any(has_fields).then_some(pattern)
}

/// Whether the state's code asks `fsm` about the state itself.
pub(super) fn asks_about_itself(body: &Body) -> bool {
    let mut asks = false;
    each_piece(body, &mut |piece| {
        asks |=
            matches!(piece, Piece::Handle(_, method) if matches!(&**method, "time_in_state" | "degree" | "is_active"));
    });
    asks
}

/// How many calls of `fsm.raise` a state has.
pub(super) fn count_raises(body: &Body) -> usize {
    let mut count = 0;
    each_piece(body, &mut |piece| count += usize::from(is_raise(piece)));
    count
}

fn is_raise(piece: &Piece) -> bool {
    matches!(piece, Piece::Call(_, Call::Raise(..)))
}

fn needs(body: &Body, has_events: bool) -> Needs {
    let mut needs = Needs { raises: has_events && body.sub_machine.is_some(), ..Needs::default() };
    if !body.params.is_empty() || !body.locals.is_empty() {
        needs.flags |= flag::DATA | flag::INIT;
    }
    for item in &body.items {
        needs.flags |= item_flags(item);
        if let Item::Handler(Handler::Every(time), block) = item {
            let (length, mut raises) = (if let TimeCode::Fixed(period) = time { Some(*period) } else { None }, false);
            each_piece_in(vec![block], &mut |piece| raises |= is_raise(piece));
            needs.periods.push(Period { length, raises });
        }
    }
    each_piece(body, &mut |piece| {
        needs.flags |= piece_flags(piece);
        needs.raises |= is_raise(piece);
    });
    needs
}

fn item_flags(item: &Item) -> Flags {
    match item {
        Item::Handler(Handler::Enter, _) => flag::ENTER,
        Item::Handler(Handler::Update, _) => flag::UPDATE,
        Item::Handler(Handler::Exit, _) => flag::EXIT,
        Item::Handler(Handler::Pause, _) => flag::PAUSE,
        Item::Handler(Handler::Resume, _) => flag::RESUME,
        Item::Handler(Handler::Member, _) => flag::MEMBER,
        Item::Handler(Handler::Every(_), _) => flag::PERIODIC,
        Item::Handler(Handler::Event(..), _) => flag::OFFER,
        Item::Handler(Handler::Before(..), _) => flag::BEFORE,
        Item::Defer(_) => flag::OFFER | flag::QUEUES,
        Item::Line(_) => 0,
    }
}

fn piece_flags(piece: &Piece) -> Flags {
    match piece {
        Piece::Handle(_, method) => match &**method {
            "time_in_state" => flag::CLOCK,
            "rng" => flag::DRAWS,
            "source" | "target" => flag::READS_ENDS,
            _ => 0,
        },
        Piece::Call(_, Call::Raise(..)) => flag::QUEUES,
        Piece::Call(_, Call::IsIn(_)) => flag::READS_STATES,
        _ => 0,
    }
}

/// The times of a state, in the order of its timers.
pub(super) fn times(body: &Body) -> impl Iterator<Item = &TimeCode> {
    let periods = body.items.iter().filter_map(|item| match item {
        Item::Handler(Handler::Every(time), _) => Some(time),
        _ => None,
    });
    let of_lines = lines(body).filter_map(|line| match &line.trigger {
        TriggerCode::After(time) | TriggerCode::Every(time) => Some(time),
        _ => None,
    });
    body.latency.iter().chain(&body.fuzzy_period).chain(periods).chain(of_lines)
}

fn each_piece(body: &Body, visit: &mut dyn FnMut(&Piece)) {
    let mut codes: Vec<&Code> = body.locals.iter().map(|(_, value)| value).collect();
    codes.extend(body.sub_machine.iter().map(|sub| &sub.args));
    codes.extend(times(body).filter_map(|time| if let TimeCode::Computed(code) = time { Some(code) } else { None }));
    for item in &body.items {
        match item {
            Item::Handler(Handler::Event(_, guard) | Handler::Before(_, guard), block) => {
                codes.extend(guard.iter().chain([block]))
            }
            Item::Handler(_, block) => codes.push(block),
            Item::Line(line) => add_code_of(line, &mut codes),
            Item::Defer(_) => {}
        }
    }
    each_piece_in(codes, visit);
}

fn each_piece_in(mut codes: Vec<&Code>, visit: &mut dyn FnMut(&Piece)) {
    while let Some(code) = codes.pop() {
        for piece in &code.0 {
            visit(piece);
            match piece {
                Piece::Group(_, _, inner) | Piece::Call(_, Call::Move(_, inner) | Call::Raise(_, inner)) => {
                    codes.push(inner)
                }
                Piece::Call(_, Call::Request(request)) => codes.extend(&request.args),
                _ => {}
            }
        }
    }
}

fn add_code_of<'a>(line: &'a Line, codes: &mut Vec<&'a Code>) {
    codes.extend([&line.guard, &line.by, &line.action].into_iter().flatten());
    codes.extend(requests(line).into_iter().flat_map(|request| &request.args));
    if let Goal::Choose(options) | Goal::Best(options) = &line.goal {
        codes.extend(options.iter().map(|(_, weight)| weight));
    }
    if let TriggerCode::When(code) = &line.trigger {
        codes.push(code);
    }
    if let Some(ChanceCode::Computed(code)) = &line.chance {
        codes.push(code);
    }
}
