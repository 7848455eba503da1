//! Which variables a piece of Rust takes from around it, as far as its tokens tell.

use alloc::{collections::BTreeMap, string::String, string::ToString};

use proc_macro2::{Group, Span, TokenTree};

use crate::syntax::cursor::Cursor;
use crate::syntax::text;

/// For each name, where it is first used, or `None` if something in the same code may bind it.
pub type Uses = BTreeMap<String, Option<Span>>;

/// Lowercase names that may be types.
const PRIMITIVES: [&str; 17] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "str", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

/// What the names in some tokens are.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// Uses.
    Expression,
    /// The arguments of a well-known macro: uses, with the index of the format string.
    Format(usize),
    /// Possibly declarations: a pattern, the head of an item, or the input of an unknown macro.
    Binder,
}

pub fn find(tokens: &[TokenTree]) -> Uses {
    let mut uses = Uses::new();
    scan(Cursor::new(tokens.iter().cloned()), Part::Expression, &mut uses);
    uses
}

fn scan(mut cursor: Cursor, part: Part, uses: &mut Uses) {
    let has_arms = has_arms(&mut cursor);
    // While in a pattern or the head of an item, the tokens that end it.
    let mut ends: &[&str] = if has_arms { &["=", "if"] } else { &[] };
    let (mut argument, mut follows_parameters) = (0, false);
    while let Some(tree) = cursor.tree(0) {
        let (word, was_binding) = (cursor.text(0), !ends.is_empty());
        let is_range = word == "=" && cursor.text_before(1) == ".";
        if ends.contains(&word) && !is_range {
            ends = &[];
        }
        let here = if ends.is_empty() { part } else { Part::Binder };
        match tree {
            TokenTree::Group(group) => scan(Cursor::inside(group), part_in(&cursor, group, here), uses),
            TokenTree::Ident(name) => {
                if let Some(is_use) = is_use(&cursor, here) {
                    let first = uses.entry(text::name(name)).or_insert(Some(name.span()));
                    *first = first.filter(|_| is_use);
                }
            }
            TokenTree::Literal(literal) if here == Part::Format(argument) => {
                for name in captures(&literal.to_string()) {
                    uses.entry(name.into()).or_insert(Some(literal.span()));
                }
            }
            _ => {}
        }
        argument += usize::from(word == ",");
        if !was_binding {
            ends = match word {
                "let" | "use" | "static" | "const" | "type" => &["=", ";"],
                "for" => &["in"],
                "fn" | "struct" | "enum" | "mod" => &[";"],
                "|" if follows_parameters || opens_closure(&cursor) => &["|"],
                "," | "{" if has_arms => &["=", "if"],
                _ => &[],
            };
        }
        follows_parameters = word == "|" && was_binding && ends.is_empty();
        cursor.skip(1);
    }
}

fn has_arms(cursor: &mut Cursor) -> bool {
    let start = cursor.mark();
    while !cursor.is_empty() && !cursor.is_pair(0, "=>") {
        cursor.skip(1);
    }
    let has_arms = !cursor.is_empty();
    cursor.rewind(start);
    has_arms
}

/// Whether a `|` stands where an operand should.
fn opens_closure(cursor: &Cursor) -> bool {
    let before = cursor.text_before(1);
    let follows_operand = before.starts_with(|first: char| first.is_alphanumeric() || "_([|?".contains(first));
    !follows_operand || matches!(before, "move" | "async" | "return" | "break" | "mut")
}

/// What the names in the next token, `group`, are.
fn part_in(cursor: &Cursor, group: &Group, around: Part) -> Part {
    let name = cursor.text_before(2);
    let is_macro = cursor.text_before(1) == "!"
        && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !matches!(name, "if" | "while" | "match" | "return");
    let is_fragment = group.delimiter() == proc_macro2::Delimiter::None;
    if around == Part::Binder || is_fragment || cursor.text_before(1) == "#" || cursor.text_before(3) == "macro_rules" {
        return Part::Binder;
    }
    match name {
        _ if !is_macro => Part::Expression,
        "dbg" | "vec" => Part::Expression,
        "print" | "println" | "eprint" | "eprintln" | "format" | "format_args" | "panic" => Part::Format(0),
        "trace" | "debug" | "info" | "warn" | "error" => Part::Format(0),
        "write" | "writeln" | "assert" | "debug_assert" => Part::Format(1),
        "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => Part::Format(2),
        _ => Part::Binder,
    }
}

/// Whether the next word is surely used, rather than possibly bound. `None` if it is no variable.
fn is_use(cursor: &Cursor, part: Part) -> Option<bool> {
    let (before, after) = (cursor.text_before(1), cursor.text(1));
    let is_member = (before == "." && cursor.text_before(2) != ".") || (cursor.text_before(2), before) == (":", ":");
    if is_member || before == "'" {
        return None;
    }
    let is_value = !matches!(after, "(" | ":") && (after != "!" || cursor.is_pair(1, "!="));
    // `*name` and `name.` never bind a name.
    if (before == "*" && is_value) || (after == "." && cursor.text(2) != ".") {
        return Some(true);
    }
    let is_named_argument = matches!(part, Part::Format(_)) && after == "=" && !cursor.is_pair(1, "==");
    if part == Part::Binder || is_named_argument {
        return Some(false);
    }
    (is_value && !PRIMITIVES.contains(&cursor.text(0))).then_some(true)
}

/// The names in the `{name}` and `{name:…}` of a format string.
fn captures(literal: &str) -> impl Iterator<Item = &str> {
    let fields = literal.split("{{").flat_map(|text| text.split('{').zip(text.split('{').skip(1)));
    // `\u{…}` is a character.
    fields.filter(|(before, _)| !before.ends_with("\\u")).filter_map(|(_, field)| Some(field.split_once(['}', ':'])?.0))
}
