//! `transition` lines.

use alloc::{format, string::String, vec::Vec};

use proc_macro2::{Delimiter, Group, TokenTree};
use syn::{Error, Result};

use super::{
    expr::{expr, is_half_typed},
    keyword, literal, name,
    pattern::pattern,
};
use crate::diagnostic::nearest;
use crate::syntax::ast::{Goal, Line, Request, Tokens, Trigger, Verb};
use crate::syntax::cursor::Cursor;
use crate::syntax::report::{Report, misspelt_keyword};
use crate::syntax::text;

const FORM: &str = "a line reads `transition TARGET [TRIGGER] [chance P] [if EXPR] [by EXPR] [do { … }];`";

/// What follows `transition`, with the `;`.
pub fn line(cursor: &mut Cursor, report: &mut Report) -> Result<Line> {
    let earlier_faults = report.count();
    let goal = goal(cursor, report)?;
    let (trigger, chance, guard, by, action) = (None, None, None, None, None);
    let mut line = Line { goal, trigger, chance, guard, by, action, is_faulty: false, unfinished: None };
    let (mut seen, mut last_clause) = (Vec::new(), None);
    while !keyword::ends_item(cursor) {
        let Some(word) = keyword::CLAUSES.into_iter().find(|&word| cursor.is(word)) else {
            return Err(not_a_clause(cursor));
        };
        check_order(cursor, word, &seen, report);
        seen.push(word);
        last_clause = Some((word, cursor.mark() + 1));
        clause(cursor, word, &mut line, report)?;
    }
    let lacks_end = !cursor.eat(";") && !is_half_typed(cursor);
    line.unfinished = lacks_end.then(|| {
        let block = last_clause.and_then(|(word, start)| block_without_do(word, &cursor.since(start)));
        block.unwrap_or_else(|| Error::new(cursor.last_span(), "expected `;` after this"))
    });
    line.is_faulty = report.count() > earlier_faults;
    Ok(line)
}

/// Empty braces at the end of a clause read as fields. With no `;` after them, they were more likely meant as a block.
fn block_without_do(word: &str, clause: &[TokenTree]) -> Option<Error> {
    let [before @ .., TokenTree::Group(braces)] = clause else { return None };
    if word == "do" || braces.delimiter() != Delimiter::Brace || !braces.stream().is_empty() {
        return None;
    }
    let mut message = String::from("expected `;` after this; if it is a block to run, write `do { … };`");
    if word == "on" {
        message += &format!(", or `OnEvent({}) {{ … }}` to stay in the state", text::source(before));
    }
    Some(Error::new(braces.span(), message))
}

fn is_arrow(cursor: &Cursor) -> bool {
    cursor.is_pair(0, "->") || cursor.is_pair(0, "=>") || (cursor.is("to") && cursor.is_word(1))
}

fn not_a_clause(cursor: &Cursor) -> Error {
    let word = cursor.text(0);
    let message = if is_arrow(cursor) {
        "a line names only its target, and stands in the state that it leaves; write `transition Target on Event;`"
            .into()
    } else if word == "else" {
        let target =
            if cursor.is_word(1) && !matches!(cursor.text(1), "if" | "transition") { cursor.text(1) } else { "Other" };
        format!(
            "a line has no `else`; end it with `;` and add a second line, `transition {target} …;`, as the first line that matches wins"
        )
    } else if cursor.is("{") {
        "write `do` before the block that a transition runs".into()
    } else if cursor.is(",") || (cursor.is_word(0) && cursor.begins_line() && nearest(word, keyword::CLAUSES).is_none())
    {
        return cursor.expected("`;`");
    } else if !cursor.is_word(0) {
        format!("{}; {FORM}", cursor.expected("a clause or `;`"))
    } else if let Some(near) = nearest(word, keyword::CLAUSES) {
        return misspelt_keyword(cursor.span(), word, near);
    } else {
        format!("unknown keyword `{word}`; {FORM}")
    };
    Error::new(cursor.span(), message)
}

/// A clause's place in a line. All triggers share the first.
fn rank(word: &str) -> usize {
    ["chance", "if", "by", "do"].iter().position(|&other| other == word).map_or(0, |index| index + 1)
}

fn check_order(cursor: &Cursor, word: &str, seen: &[&str], report: &mut Report) {
    let Some(earlier) = seen.iter().find(|earlier| rank(earlier) >= rank(word)) else { return };
    let message = match (word, rank(word)) {
        _ if rank(earlier) > rank(word) => format!("`{word}` must come before `{earlier}`; {FORM}"),
        ("when", _) => format!("this line already has the trigger `{earlier}`; add a condition with `if`"),
        (_, 0) => format!("this line already has the trigger `{earlier}`; write a line for each trigger"),
        ("if", _) => "this line already has an `if`; join the conditions with `&&`".into(),
        _ => format!("this line already has a `{word}`; keep only one"),
    };
    report.error(cursor.span(), message);
}

fn clause(cursor: &mut Cursor, word: &str, line: &mut Line, report: &mut Report) -> Result<()> {
    let span = cursor.span();
    cursor.skip(1);
    match word {
        "chance" => line.chance = Some(literal::chance(cursor, report)?),
        "if" => line.guard = Some(expr(cursor, "a condition")?),
        "by" => line.by = Some((span, expr(cursor, "the share of membership to move")?)),
        "do" => line.action = Some(cursor.eat_group("{").ok_or_else(|| cursor.expected("a block `{ … }`"))?),
        _ => line.trigger = Some((span, trigger(cursor, word, report)?)),
    }
    Ok(())
}

fn trigger(cursor: &mut Cursor, word: &str, report: &mut Report) -> Result<Trigger> {
    Ok(match word {
        "after" => Trigger::After(literal::time(cursor, report)?),
        "every" => Trigger::Every(literal::period(cursor, report, literal::time)?),
        "when" => Trigger::When(expr(cursor, "a condition")?),
        _ if cursor.eat("enter") => Trigger::Enter,
        _ if cursor.eat("done") => Trigger::Done,
        _ => Trigger::Event(pattern(cursor, report)?),
    })
}

fn goal(cursor: &mut Cursor, report: &mut Report) -> Result<Goal> {
    let is_clause = |ahead| keyword::CLAUSES.contains(&cursor.text(ahead));
    // A state may be called `on`, but then a clause or the end follows it.
    let lacks_target = is_clause(0) && !is_clause(1) && !matches!(cursor.text(1), ";" | "(");
    if lacks_target || cursor.is("if") || keyword::ends_item(cursor) {
        return Err(cursor.expected("the target of the transition"));
    }
    if is_arrow(cursor) && !is_clause(1) {
        return Err(Error::new(cursor.span(), "the target comes right after `transition`; remove this"));
    }
    let make = match cursor.text(0) {
        "choose" => Goal::Choose,
        "best" => Goal::Best,
        word if cursor.text(1) == "{" => match nearest(word, ["choose", "best"]) {
            // `Chase` and `Rest` are as near to these as any slip.
            Some(near) if word.starts_with(char::is_lowercase) || word.eq_ignore_ascii_case(near) => {
                return Err(misspelt_keyword(cursor.span(), word, near));
            }
            _ => return request(cursor, report).map(Goal::One),
        },
        _ => return request(cursor, report).map(Goal::One),
    };
    cursor.skip(1);
    let group = cursor.eat_group("{").ok_or_else(|| cursor.expected("options such as `{ Punch: 3, Kick: 1 }`"))?;
    options(&group, report).map(make)
}

fn options(group: &Group, report: &mut Report) -> Result<Vec<(Request, Tokens)>> {
    let mut cursor = Cursor::inside(group);
    let mut options = Vec::new();
    while options.is_empty() || !cursor.is_empty() {
        let request = request(&mut cursor, report)?;
        if !cursor.eat(":") {
            return Err(cursor.expected("`:` and a weight"));
        }
        options.push((request, expr(&mut cursor, "a weight")?));
        if !cursor.eat(",") {
            cursor.expect_end("`,`")?;
        }
    }
    Ok(options)
}

fn request(cursor: &mut Cursor, report: &mut Report) -> Result<Request> {
    cursor.open_fragment();
    let span = cursor.span();
    if cursor.eat("stay") {
        return Ok(Request::Stay(span));
    }
    if cursor.eat("pop") {
        return Ok(Request::Pop(span));
    }
    let verb = match cursor.text(0) {
        "push" => Verb::Push(span),
        "clear" => Verb::Clear(span),
        word => {
            let is_before_name = cursor.text(1).starts_with(char::is_uppercase);
            if let Some(near) = is_before_name.then(|| nearest(word, ["push", "clear"])).flatten() {
                return Err(misspelt_keyword(span, word, near));
            }
            return Ok(Request::To(Verb::Plain, name::named(cursor, report)?));
        }
    };
    cursor.skip(1);
    if keyword::CLAUSES.contains(&cursor.text(0)) && !keyword::CLAUSES.contains(&cursor.text(1)) {
        return Err(cursor.expected("the name of a state"));
    }
    Ok(Request::To(verb, name::named(cursor, report)?))
}
