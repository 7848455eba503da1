//! Build times, of crates that hold one machine: groups of ten leaves, each with two lines and an entry action.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROUNDS: usize = 3;

struct Library {
    name: &'static str,
    dependency: String,
    source: fn(usize) -> String,
}

/// The next leaf of a group, and the first of the next group.
fn targets(leaf: usize, leaves: usize) -> (usize, usize) {
    (leaf / 10 * 10 + (leaf + 1) % 10, (leaf / 10 * 10 + 10) % leaves)
}

const SHARED: &str = "pub enum Event { Next, Leave(u32) }
fn event(n: usize) -> Event { if n % 3 == 0 { Event::Leave(n as u32) } else { Event::Next } }\n";

fn ours(leaves: usize) -> String {
    let mut source = format!("{SHARED}fsm_runtime::state_machine! {{ machine Big(sum: &mut u32) {{ events Event;\n");
    for leaf in 0..leaves {
        let (next, leave) = targets(leaf, leaves);
        let open = if leaf % 10 == 0 { format!("State G{leaf} {{") } else { String::new() };
        let close = if leaf % 10 == 9 { "}" } else { "" };
        _ = writeln!(
            source,
            "{open} State S{leaf} {{ OnEnter {{ *sum ^= {leaf}; }} transition S{next} on Next; \
             transition S{leave} on Leave(n) if *n > *sum; }} {close}"
        );
    }
    source
        + "} }
    fn main() {
        let (mut sum, mut big) = (0, Big::new());
        for n in 0..std::env::args().count() * 1000 { big.send(event(n), &mut sum).unwrap(); }
        println!(\"{sum}\");
    }"
}

/// Flattened by hand, since the groups do nothing and the entry action can go where the leaf is entered.
fn statig(leaves: usize) -> String {
    let mut source = format!(
        "{SHARED}use statig::prelude::*; struct Big; #[state_machine(initial = \"State::s0()\")] impl Big {{\n"
    );
    for leaf in 0..leaves {
        let (next, leave) = targets(leaf, leaves);
        _ = writeln!(
            source,
            "#[state]
             fn s{leaf}(context: &mut u32, event: &Event) -> Outcome<State> {{
                 match event {{
                     Event::Next => {{ *context ^= {next}; Transition(State::s{next}()) }}
                     Event::Leave(n) if *n > *context => {{ *context ^= {leave}; Transition(State::s{leave}()) }}
                     _ => Handled,
                 }}
             }}"
        );
    }
    source
        + "}
    fn main() {
        let (mut sum, mut big) = (0, Big.state_machine());
        for n in 0..std::env::args().count() * 1000 { big.handle_with_context(&event(n), &mut sum); }
        println!(\"{sum}\");
    }"
}

impl Library {
    fn folder(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/builds").join(self.name)
    }

    /// Runs cargo, and gives what it printed.
    fn cargo(&self, arguments: &[&str]) -> Vec<u8> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).arg("--quiet").current_dir(self.folder());
        cargo.env("CARGO_INCREMENTAL", "0").env_remove("CARGO_TARGET_DIR").stderr(Stdio::inherit());
        let output = cargo.output().expect("cargo runs");
        assert!(output.status.success(), "cargo {arguments:?} failed for {}", self.name);
        output.stdout
    }

    fn checksum(&self, leaves: usize) -> Vec<u8> {
        self.write(leaves);
        self.cargo(&["run"])
    }

    fn write(&self, leaves: usize) {
        let manifest = "[workspace]\n[package]\nname = \"big\"\nedition = \"2024\"\n[dependencies]\n";
        std::fs::create_dir_all(self.folder().join("src")).expect("the target folder is writable");
        for (file, text) in
            [("Cargo.toml", format!("{manifest}{}", self.dependency)), ("src/main.rs", (self.source)(leaves))]
        {
            std::fs::write(self.folder().join(file), text).expect("the target folder is writable");
        }
    }
}

/// Prints the best time of a cargo command for each library. Unless `is_clean`, dependencies are already built.
fn compare(title: &str, libraries: &[Library], leaves: usize, arguments: &[&str], is_clean: bool) {
    let mut best = vec![Duration::MAX; libraries.len()];
    for _ in 0..ROUNDS {
        for (library, best) in libraries.iter().zip(&mut best) {
            library.write(leaves);
            if is_clean {
                library.cargo(&["fetch"]);
                library.cargo(&["clean"]);
            }
            let start = Instant::now();
            library.cargo(arguments);
            *best = start.elapsed().min(*best);
        }
    }
    println!("{title}, {leaves} leaves");
    for (library, time) in libraries.iter().zip(&best) {
        println!("  {:<28}{:>10.2} s  {:>7.2}x", library.name, time.as_secs_f64(), time.div_duration_f64(best[0]));
    }
}

pub fn run() {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fsm-runtime");
    let libraries = [
        Library { name: "fsm-runtime", dependency: format!("fsm-runtime.path = {runtime:?}"), source: ours },
        Library { name: "statig", dependency: "statig = \"0.4.1\"".into(), source: statig },
    ];
    let [ours, theirs] = libraries.each_ref().map(|library| library.checksum(100));
    assert_eq!(ours, theirs, "the machines do other work");
    compare("clean debug build", &libraries, 10, &["build"], true);
    for leaves in [100, 1000] {
        compare("cargo check", &libraries, leaves, &["check"], false);
    }
    for leaves in [100, 1000, 2000] {
        compare("release build", &libraries, leaves, &["build", "--release"], false);
    }
}
