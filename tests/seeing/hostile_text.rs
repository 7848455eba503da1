//! Names and guards stay text, whatever they hold.

use std::io::Write;
use std::process::{Command, Stdio};

use fsm_runtime::chart::{Chart, Edge, State, Target, Trigger};

/// Text, and how Mermaid, DOT and Markdown are given it.
const CASES: &[[&str; 4]] = &[
    ["end", "end", "end", "`end`"],
    ["node", "node", "node", "`node`"],
    ["Déjà 日本", "Déjà 日本", "Déjà 日本", "`Déjà 日本`"],
    ["a\"b", "a#34;b", "a&#34;b", "`a\"b`"],
    ["<b>&lt;", "#60;b#62;#38;lt#59;", "&#60;b&#62;&#38;lt;", "`<b>&lt;`"],
    ["{x}; #35;", "#123;x#125;#59; #35;35#59;", "{x}; #35;", "`{x}; #35;`"],
    ["\\N\\", "#92;N#92;", "\\\\N\\\\", "`\\N\\`"],
    ["[*] --> a:b", "#91;#42;#93; --#62; a#58;b", "&#91;*&#93; --&#62; a:b", "`[*] --> a:b`"],
    ["%% 5%% $$", "#37;#37; 5%#37; #36;#36;", "%% 5%% $$", "`%% 5%% $$`"],
    ["_a_b *c*", "#95;a_b #42;c#42;", "_a_b *c*", "`_a_b *c*`"],
    ["direction LR", "directio#110; LR", "direction LR", "`direction LR`"],
    ["```a | b", "#96;#96;#96;a | b", "```a | b", "```` ```a \\| b ````"],
    [" a\r\n\n    b\0", "a b#65533;", "a b\u{fffd}", "`a b\u{fffd}`"],
    ["", "#160;", " ", ""],
];

/// Passes on a chart in which the machine, both states and an event bear the name `text`.
fn with_chart<T>(text: &str, then: impl FnOnce(Chart<&str>) -> T) -> T {
    let states = [State::new(text, 0, 3, true), State::new(text, 0, 2, true), State::new(text, 0, 3, false)];
    then(Chart { states: &states, edges: &[Edge::new(1, 0, Trigger::Event(text), Target::State(2))] })
}

/// The text in Graphviz's picture of `chart`, without spaces.
pub fn render(chart: Chart<&str>) -> String {
    let mut command = Command::new("dot");
    command.arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut dot = command.spawn().expect("Graphviz is installed");
    dot.stdin.take().unwrap().write_all(chart.dot().to_string().as_bytes()).unwrap();
    let output = dot.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let svg = String::from_utf8(output.stdout).unwrap();
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let svg = roxmltree::Document::parse_with_options(&svg, options).unwrap();
    let texts = svg.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).flat_map(str::split_whitespace).collect()
}

#[test]
fn each_format_escapes_what_it_would_misread() {
    for [text, mermaid, dot, markdown] in CASES {
        let written = with_chart(text, |chart| {
            [&chart.mermaid() as &dyn ToString, &chart.dot(), &chart.table()].map(ToString::to_string)
        });
        assert!(written[0].contains(&format!("state \"{mermaid}\" as s2\n")), "{}", written[0]);
        assert!(written[1].contains(&format!("s2 [label=<<b>{dot}</b>>]\n")), "{}", written[1]);
        assert!(written[2].ends_with(&format!("| {markdown} | {markdown} |  |  |\n")), "{}", written[2]);
        if !text.is_empty() {
            assert!(written[0].contains(&format!("s1 --> s2 : on {mermaid}\n")), "{}", written[0]);
            assert!(written[1].contains(&format!("s1 -> s2 [label=< on {dot} >]\n")), "{}", written[1]);
        }
    }
}

#[test]
fn a_picture_cuts_a_long_label_and_the_table_does_not() {
    let text = "é".repeat(20_000);
    with_chart(&text, |chart| {
        assert!(chart.mermaid().to_string().contains(&format!("\"{}#8230;\"", "é".repeat(200))));
        assert!(chart.table().to_string().contains(&text));
    });
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_shows_the_text_as_it_was_written() {
    for [text, ..] in CASES {
        let shown: String = text.replace('\0', "\u{fffd}").split_whitespace().collect();
        assert_eq!(with_chart(text, render), format!("{shown}{shown}{shown}on{shown}"));
    }
    assert!(with_chart(&"é".repeat(20_000), render).ends_with("é…"));
}
