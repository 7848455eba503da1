//! The `machine` item.

use alloc::{boxed::Box, format, vec, vec::Vec};

use proc_macro2::Ident;
use syn::{Error, Generics, Result, Visibility};

use super::{attr, keyword, name, state, typed};
use crate::diagnostic::nearest;
use crate::syntax::ast::{Machine, Member, Source, State};
use crate::syntax::cursor::Cursor;
use crate::syntax::report::{Report, misspelt_keyword};
use crate::syntax::resolved::Header;

/// Takes one machine, or else what stands before the next.
pub fn machine(cursor: &mut Cursor, report: &mut Report) -> Option<(Header, Source)> {
    let start = cursor.mark();
    let machine = header(cursor, report).and_then(|header| {
        let source =
            if cursor.eat("from") { file(cursor, &header, report)? } else { inline(cursor, &header.name, report) };
        Ok((header, source))
    });
    if machine.is_err() {
        cursor.skip((cursor.mark() == start).into());
        while !cursor.is_empty() && !begins_machine(cursor) {
            cursor.skip(1);
        }
    }
    cursor.eat(";");
    report.ok(machine)
}

/// Whether attributes, a visibility and `machine` come next.
fn begins_machine(cursor: &Cursor) -> bool {
    // No machine has more attributes than this, and a bound keeps the search linear.
    let mut ahead = (0..1024).skip_while(|&ahead| matches!(cursor.text(ahead), "#" | "[" | "pub" | "("));
    matches!(cursor.text(0), "#" | "pub" | "machine")
        && ahead.next().is_some_and(|ahead| cursor.text(ahead) == "machine" && cursor.is_word(ahead + 1))
}

fn header(cursor: &mut Cursor, report: &mut Report) -> Result<Header> {
    let attrs = attr::outer(cursor, report);
    let vis = visibility(cursor)?;
    if !cursor.eat("machine") {
        let word = cursor.text(0);
        if !cursor.is_word(1) || (nearest(word, ["machine"]).is_none() && !matches!(word, "struct" | "fsm")) {
            let is_item = keyword::item(word).is_some();
            let fix =
                if is_item { "this belongs inside a machine's braces" } else { "other items go outside the macro" };
            let error = cursor.expected("`machine Name { … }`");
            return Err(Error::new(cursor.span(), format!("{}; {fix}", error).replace(" after this", "")));
        }
        report.push(misspelt_keyword(cursor.span(), word, "machine"));
        cursor.skip(1);
    }
    let name = name::declared(cursor, "the name of the machine")?;
    let mut header =
        Header { attrs, derives: Vec::new(), max_transitions: None, queue: None, runtime: None, vis, name };
    attr::take_machine_options(&mut header, report);
    Ok(header)
}

fn visibility(cursor: &mut Cursor) -> Result<Visibility> {
    let start = cursor.mark();
    if cursor.eat("pub") {
        cursor.eat_group("(");
    }
    typed::with_syn(&cursor.since(start), "a visibility such as `pub` or `pub(crate)`", |input| input.parse())
}

fn file(cursor: &mut Cursor, header: &Header, report: &mut Report) -> Result<Source> {
    const PATH: &str = "the path of an XML file, as a string literal";
    let missing = cursor.expected(PATH);
    let token = if cursor.is(";") || begins_machine(cursor) { None } else { cursor.take() };
    let path = typed::with_syn(&[token.ok_or(missing)?], PATH, |input| input.parse())?;
    if !cursor.is(";") && !cursor.is_empty() && !begins_machine(cursor) {
        return Err(cursor.expected("`;`"));
    }
    if !cursor.is(";") {
        report.push(cursor.expected("`;`"));
    }
    let options = [("max_transitions", header.max_transitions.is_some()), ("queue", header.queue.is_some())];
    for (option, _) in options.into_iter().filter(|&(_, is_set)| is_set) {
        report.error(header.name.span(), format!("`{option}` has no effect on a machine from a file; remove it"));
    }
    Ok(Source::File(path))
}

fn inline(cursor: &mut Cursor, name: &Ident, report: &mut Report) -> Source {
    let earlier_faults = report.count();
    let ends_header = |cursor: &Cursor| cursor.is("{") || cursor.is(";") || begins_machine(cursor);
    let mut generics = report.ok(generics(cursor)).unwrap_or_default();
    let params = cursor.eat_group("(").map_or_else(Vec::new, |group| typed::params(&group, false, report));
    if cursor.is("where") {
        let tokens = typed::until(cursor, ends_header);
        generics.where_clause = report.ok(typed::with_syn(&tokens, "a `where` clause", |input| input.parse()));
    }
    if !cursor.is("{") && report.count() == earlier_faults {
        report.push(cursor.expected("the machine's body `{ … }`"));
    }
    typed::until(cursor, ends_header);
    let members =
        cursor.eat_group("{").map_or_else(|| vec![Member::Broken(Vec::new())], |body| state::body(&body, report));
    let (attrs, name) = (Vec::new(), name.clone());
    let root = State {
        name,
        attrs,
        is_external: false,
        former_names: Vec::new(),
        is_misnamed: false,
        has_faulty_params: false,
        params: Vec::new(),
        members,
    };
    Source::Inline(Box::new(Machine { generics, params, root }))
}

fn generics(cursor: &mut Cursor) -> Result<Generics> {
    let start = cursor.mark();
    if cursor.is("<") {
        typed::skip_angles(cursor);
    }
    let generics =
        typed::with_syn(&cursor.since(start), "generic parameters such as `<T: Clone>`", |input| input.parse());
    if generics.is_err() && cursor.text_before(1) != ">" {
        // With no `>`, the search for it has run past the body.
        cursor.rewind(start + 1);
        while !matches!(cursor.text(0), "" | "(" | "{") {
            cursor.skip(1);
        }
    }
    generics
}
