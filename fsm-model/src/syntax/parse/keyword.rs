//! The words of the language, and where an item begins.

use crate::diagnostic::nearest;
use crate::syntax::cursor::Cursor;

pub const HANDLERS: [&str; 9] =
    ["OnEnter", "OnUpdate", "OnExit", "OnEvent", "OnBefore", "OnEvery", "OnPause", "OnResume", "OnMember"];
pub const SETTINGS: [&str; 11] = [
    "initial",
    "final",
    "history",
    "latency",
    "priority",
    "credits",
    "fuzzy",
    "stack",
    "concurrent",
    "parallel",
    "machine",
];
const OTHER_ITEMS: [&str; 5] = ["State", "transition", "events", "defer", "let"];
pub const CLAUSES: [&str; 8] = ["on", "after", "every", "when", "chance", "if", "by", "do"];
pub const TARGETS: [&str; 6] = ["stay", "pop", "push", "clear", "choose", "best"];

/// What other libraries call things.
const SYNONYMS: [(&str, &[&str]); 5] = [
    ("OnEnter", &["enter", "entry", "on_entry", "OnEntry"]),
    ("OnExit", &["exit", "on_leave", "OnLeave"]),
    ("OnUpdate", &["update", "tick", "on_tick", "OnTick"]),
    ("transition", &["goto"]),
    ("final", &["terminal"]),
];

fn items() -> impl Iterator<Item = &'static str> {
    OTHER_ITEMS.into_iter().chain(HANDLERS).chain(SETTINGS)
}

/// The keyword that begins an item, if `word` is one.
pub fn item(word: &str) -> Option<&'static str> {
    items().find(|&keyword| keyword == word)
}

/// The keyword that an unknown word at the start of an item stands for.
pub fn intended_item(word: &str) -> Option<&'static str> {
    let synonym = SYNONYMS.iter().find(|(_, synonyms)| synonyms.contains(&word));
    // All handlers begin alike, which must not make `OnHit` seem close to `OnExit`.
    let folded = word.replace('_', "").to_lowercase();
    let is_close = |keyword: &&str| match (folded.strip_prefix("on"), keyword.strip_prefix("On")) {
        (Some(typed), Some(meant)) => strsim::osa_distance(typed, &meant.to_lowercase()) <= 1,
        _ => true,
    };
    synonym.map(|&(keyword, _)| keyword).or_else(|| nearest(word, items()).filter(is_close))
}

/// Whether an item begins here in a way that no Rust expression or type does.
pub fn surely_begins_item(cursor: &Cursor) -> bool {
    match cursor.text(0) {
        "State" | "transition" => cursor.is_word(1) && cursor.text(1) != "as" && !CLAUSES.contains(&cursor.text(1)),
        "final" => cursor.text(1) == ";",
        "let" => cursor.text(2) == ":" && !cursor.is_pair(2, "::"),
        "OnEvent" | "OnBefore" | "OnEvery" => cursor.text(1) == "(" && cursor.text(2) == "{",
        word => HANDLERS.contains(&word) && cursor.text(1) == "{",
    }
}

/// Whether an item begins here, given that the one before could end here.
pub fn begins_item(cursor: &Cursor) -> bool {
    surely_begins_item(cursor) || ((cursor.is("#") || item(cursor.text(0)).is_some()) && cursor.begins_line())
}

/// Whether the current item has no more tokens.
pub fn ends_item(cursor: &Cursor) -> bool {
    cursor.is_empty() || cursor.is(";") || begins_item(cursor)
}
