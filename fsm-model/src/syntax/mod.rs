//! The `state_machine!` language: tokens in, checked machines out.

mod ast;
mod cursor;
#[cfg(feature = "mutants")]
#[doc(hidden)]
pub mod mutants;
mod nesting;
mod parse;
mod report;
mod resolve;
pub mod resolved;
mod text;

use alloc::{boxed::Box, collections::BTreeSet, format, string::String, vec, vec::Vec};

use proc_macro2::{Ident, TokenStream};

use self::cursor::Cursor;
use self::report::Report;
use self::resolved::{Header, Invocation, Machine, Source};

/// Parses, resolves and checks the machines of one invocation.
///
/// A fault costs only the construct that holds it: the result lists every fault, and is fit to expand all the same.
pub fn parse(tokens: TokenStream) -> Invocation {
    if let Err(error) = nesting::check_brackets(&tokens) {
        return Invocation { machines: Vec::new(), errors: vec![error] };
    }
    let mut cursor = Cursor::new(tokens);
    let mut report = Report::default();
    let mut machines = Vec::new();
    while !cursor.is_empty() {
        let earlier_faults = report.count();
        let Some((header, source)) = parse::machine(&mut cursor, &mut report) else { continue };
        let source = match source {
            ast::Source::File(path) => Source::File(path),
            ast::Source::Inline(machine) => {
                let mut inline = resolve::machine(*machine, &hosts_of(&machines, &header.name), &mut report);
                inline.has_errors = report.count() > earlier_faults;
                Source::Inline(Box::new(inline))
            }
        };
        match namesake(&machines, &header) {
            Some(first) => {
                report.duplicate(header.name.span(), &format!("machine `{}`", header.name), first.name.span())
            }
            None => machines.push(Machine { header, source }),
        }
    }
    Invocation { machines, errors: report.into_errors() }
}

/// An earlier machine of the same name, unless `cfg` may choose between them.
fn namesake<'a>(machines: &'a [Machine], header: &Header) -> Option<&'a Header> {
    let mut headers = machines.iter().map(|machine| &machine.header);
    headers.find(|other| other.name == header.name && is_sure(other) && is_sure(header))
}

/// Whether no `cfg` can drop the machine.
fn is_sure(header: &Header) -> bool {
    !header.attrs.iter().any(|attr| attr.path().is_ident("cfg"))
}

/// The names of the machines that run `name`, directly or through others.
fn hosts_of(machines: &[Machine], name: &Ident) -> BTreeSet<String> {
    let (mut hosts, mut pending) = (BTreeSet::new(), vec![text::name(name)]);
    while let Some(guest) = pending.pop() {
        for Machine { header, source } in machines.iter().filter(|machine| is_sure(&machine.header)) {
            let Source::Inline(inline) = source else { continue };
            let mut subs = inline.bodies.iter().filter_map(|body| text::local_name(&body.sub_machine.as_ref()?.ty));
            if subs.any(|sub| sub == guest) && hosts.insert(text::name(&header.name)) {
                pending.push(text::name(&header.name));
            }
        }
    }
    hosts
}
