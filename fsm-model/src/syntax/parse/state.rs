//! States and their bodies.

use alloc::{boxed::Box, format, vec, vec::Vec};

use proc_macro2::{Group, Ident, Span};
use syn::{Attribute, Error, Result};

use super::{attr, events, expr, handler, keyword, line, name, pattern, serde, setting, typed};
use crate::syntax::ast::{Item, ItemKind, Member, State};
use crate::syntax::cursor::Cursor;
use crate::syntax::report::{Report, misspelt_keyword, one_of};

/// The members of a state. Each fault costs one at most.
pub fn body(group: &Group, report: &mut Report) -> Vec<Member> {
    let mut cursor = Cursor::inside(group);
    let mut members = Vec::new();
    while !cursor.is_empty() {
        if cursor.eat(";") {
            continue;
        }
        let attrs = attr::outer(&mut cursor, report);
        if let Some(last) = attrs.last().filter(|_| cursor.is_empty()) {
            report.push(Error::new_spanned(
                last,
                "expected something for this to describe; a plain comment starts with `//`",
            ));
            break;
        }
        let (start, earlier_faults) = (cursor.mark(), report.count());
        members.push(member(&mut cursor, attrs, report).unwrap_or_else(|error| {
            // A misspelt keyword was only a guess, so what does not fit the guess is no further fault.
            if report.count() == earlier_faults {
                report.push(error);
            }
            skip_member(&mut cursor, start);
            Member::Broken(cursor.since(start))
        }));
    }
    members
}

fn skip_member(cursor: &mut Cursor, start: usize) {
    cursor.skip((cursor.mark() == start).into());
    while !(keyword::ends_item(cursor) || (cursor.text_before(1) == "{" && cursor.begins_line() && !is_clause(cursor)))
    {
        cursor.skip(1);
    }
}

fn is_clause(cursor: &Cursor) -> bool {
    keyword::CLAUSES.contains(&cursor.text(0)) || cursor.is("else") || !cursor.is_word(0)
}

fn member(cursor: &mut Cursor, attrs: Vec<Attribute>, report: &mut Report) -> Result<Member> {
    let (start, span) = (cursor.mark(), cursor.span());
    let is_guess = keyword::item(cursor.text(0)).is_none();
    let member = match member_keyword(cursor, report)? {
        "State" => Member::State(state(cursor, attrs, report)?),
        keyword => leaf_member(cursor, keyword, span, attrs, report)?,
    };
    let member = match member {
        // The guess may be wrong, and what the item may do depends on it.
        Member::Item(_) if is_guess => Member::Broken(cursor.since(start)),
        Member::Item(item) => Member::Item(Item { tokens: cursor.since(start), ..item }),
        other => other,
    };
    if cursor.is(",") {
        report.error(cursor.span(), "the items of a state are not separated by commas; remove this one");
        cursor.skip(1);
    }
    Ok(member)
}

/// Takes the keyword of a member, or what stands for one.
fn member_keyword(cursor: &mut Cursor, report: &mut Report) -> Result<&'static str> {
    if cursor.is("pub") && !cursor.text(1).is_empty() {
        report.error(cursor.span(), "all that a machine generates has the machine's visibility; remove `pub`");
        cursor.skip(1);
        cursor.eat_group("(");
    }
    if let Some(keyword) = keyword::item(cursor.text(0)) {
        cursor.skip(1);
        return Ok(keyword);
    }
    let is_two_words = cursor.is("on") && cursor.text(2) == "{";
    let word = if is_two_words { format!("on_{}", cursor.text(1)) } else { cursor.text(0).into() };
    if let Some(keyword) = keyword::intended_item(&word).filter(|_| cursor.is_word(0) && !is_bare_state(cursor, &word))
    {
        report.push(misspelt_keyword(cursor.span(), cursor.text(0), keyword));
        cursor.skip(1 + usize::from(is_two_words));
        return Ok(keyword);
    }
    if is_bare_state(cursor, &word) {
        report.error(cursor.span(), format!("a state is declared with a keyword; write `State {word}`"));
        return Ok("State");
    }
    Err(not_a_member(cursor))
}

/// Whether this looks like `Idle { … }`, and not like a misspelt handler.
fn is_bare_state(cursor: &Cursor, word: &str) -> bool {
    let is_like_keyword =
        keyword::intended_item(word).is_some_and(|keyword| keyword.starts_with("On") || keyword == "events");

    word.starts_with(char::is_uppercase) && cursor.text(1) == "{" && !is_like_keyword && !is_like_handler(word)
}

fn is_like_handler(word: &str) -> bool {
    word.strip_prefix("On").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

fn not_a_member(cursor: &Cursor) -> Error {
    const MEMBERS: &str = "`State`, `transition`, a handler such as `OnEnter`, `let`, or a setting such as `initial;`";
    const NO_TARGET: &str = "a line begins with its target";
    let word = cursor.text(0);
    let message = match word {
        "fn" | "struct" | "enum" | "impl" | "use" | "const" | "static" | "type" => {
            format!("`{word}` items go outside the macro, or inside a handler")
        }
        "on" if cursor.is_word(1) && !matches!(cursor.text(1), "enter" | "done") => {
            let event = cursor.text(1);
            format!("{NO_TARGET}; write `transition Target on {event};`, or `OnEvent({event}) {{ … }}` to run code")
        }
        "on" | "after" | "when" => format!("{NO_TARGET}; write `transition Target {word} …;`"),
        _ if is_like_handler(word) => {
            let (handlers, event) = (one_of(keyword::HANDLERS), &word[2..]);
            format!("unknown handler `{word}`; write `OnEvent({event})` for an event, or use {handlers}")
        }
        _ if matches!(word, "if" | "for" | "while" | "match") || matches!(cursor.text(1), "." | "!" | "=") => {
            "Rust code goes inside a handler, such as `OnEnter { … }` or `OnUpdate { … }`".into()
        }
        _ if cursor.is_word(0) => format!("unknown keyword `{word}`; expected {MEMBERS}"),
        _ => format!("expected {MEMBERS}"),
    };
    Error::new(cursor.span(), message)
}

fn state(cursor: &mut Cursor, attrs: Vec<Attribute>, report: &mut Report) -> Result<State> {
    let mut attrs =
        attr::without_cfg(attrs, "a state", "keep the state, and put `if cfg!(…)` on the lines into it", report);
    let (is_external, former_names) = attr::take_state_options(&mut attrs, report);
    let name = name::word(cursor, "the name of the state")?;
    let is_misnamed = report.ok(check_state_name(&name)).is_none();
    let earlier_faults = report.count();
    let params = cursor.eat_group("(").map_or_else(Vec::new, |group| typed::params(&group, true, report));
    let has_faulty_params = report.count() > earlier_faults;
    let members = match cursor.eat_group("{") {
        Some(group) => body(&group, report),
        None => misplaced_body(cursor, &name, report),
    };
    Ok(State { name, attrs, is_external, former_names, is_misnamed, has_faulty_params, params, members })
}

fn misplaced_body(cursor: &mut Cursor, name: &Ident, report: &mut Report) -> Vec<Member> {
    if keyword::ends_item(cursor) || cursor.eat(",") {
        report.error(name.span(), format!("a state needs a body, even an empty one; write `State {name} {{}}`"));
        return vec![Member::Broken(Vec::new())];
    }
    report.push(cursor.expected("the state's body `{ … }`"));
    let start = cursor.mark();
    while !cursor.is("{") && !keyword::ends_item(cursor) {
        cursor.skip(1);
    }
    let mut members = vec![Member::Broken(cursor.since(start))];
    members.extend(cursor.eat_group("{").into_iter().flat_map(|group| body(&group, report)));
    members
}

fn check_state_name(name: &Ident) -> Result<()> {
    let why = match keyword::TARGETS.iter().find(|&word| name == word) {
        Some(_) => "it has a meaning of its own after `transition`",
        None if name == "ALL" => "that is the generated list of all states",
        None => return name::check(name),
    };
    Err(Error::new(name.span(), format!("a state cannot be called `{name}`, as {why}; choose another name")))
}

/// Any member but a state.
fn leaf_member(
    cursor: &mut Cursor,
    keyword: &str,
    span: Span,
    attrs: Vec<Attribute>,
    report: &mut Report,
) -> Result<Member> {
    let item = |kind| Member::Item(Item { span, tokens: Vec::new(), kind });
    let (what, fix) = match keyword {
        "transition" => ("a line", "write `if cfg!(…)` in the line"),
        "events" => ("`events`", "share an enum of your own"),
        _ if keyword::HANDLERS.contains(&keyword) => ("a handler", "put it on the statements inside"),
        _ => ("this item", "write one machine for each configuration"),
    };
    let mut attrs = attr::without_cfg(attrs, what, fix, report);
    if keyword == "events" {
        let is_declared = cursor.is("{");
        let member = events::events(cursor, span, attrs, report);
        return Ok(if is_declared { member } else { finish(cursor, member, report) });
    }
    let lints = if keyword::HANDLERS.contains(&keyword) { attr::take_lints(&mut attrs) } else { Vec::new() };
    let saving = if keyword == "let" { serde::take(&mut attrs, report) } else { Default::default() };
    attr::refuse(attrs, what, report);
    let member = match keyword {
        "transition" => return Ok(item(ItemKind::Line(Box::new(line::line(cursor, report)?)))),
        "let" => typed::local(cursor, saving, report)?,
        "defer" => item(deferral(cursor, report)?),
        _ if keyword::SETTINGS.contains(&keyword) => Member::Setting(span, setting::setting(cursor, keyword, report)?),
        _ => return handler::handler(cursor, keyword, &lints, report).map(item),
    };
    Ok(finish(cursor, member, report))
}

fn deferral(cursor: &mut Cursor, report: &mut Report) -> Result<ItemKind> {
    let pattern = pattern::pattern(cursor, report)?;
    if cursor.is("if") {
        let message = "`defer` takes no condition; put a line above it that takes the event when it should not wait";
        return Err(Error::new(cursor.span(), message));
    }
    Ok(ItemKind::Defer(pattern))
}

/// Takes the `;` after a member, which stands even without it.
fn finish(cursor: &mut Cursor, member: Member, report: &mut Report) -> Member {
    let is_reported =
        expr::is_half_typed(cursor) || matches!(member, Member::Local(_, None) | Member::Events(_, None, _));
    if !cursor.eat(";") && !is_reported {
        let is_at_next = keyword::ends_item(cursor) || cursor.begins_line();
        report.push(if is_at_next {
            Error::new(cursor.last_span(), "expected `;` after this")
        } else {
            cursor.expected("`;`")
        });
        if !is_at_next {
            typed::until(cursor, keyword::ends_item);
        }
    }
    member
}
