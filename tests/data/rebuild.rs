//! A game's own crate, built by cargo while its machine files are edited.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::*;

/// Whether the crate builds, and what cargo said.
fn cargo(game: &Path, arguments: &str) -> (bool, String) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(game).args(arguments.split(' ')).args(["--offline", "--quiet", "--color=never"]);
    let output = cargo.env("CARGO_TARGET_DIR", game.join("target")).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn editing_a_file_rebuilds_the_game_and_a_fault_names_its_line() {
    let game = &Path::new(env!("CARGO_TARGET_TMPDIR")).join("game");
    let save = |name, text: &str| fs::write(game.join(name), text).unwrap();
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("fsm-runtime");
    fs::create_dir_all(game.join("src")).unwrap();
    fs::copy("Cargo.lock", game.join("Cargo.lock")).unwrap();
    let manifest = format!(
        "[workspace]\n[package]\nname = 'game'\nedition = '2024'\n\
         [dependencies]\nmachines = {{ package = 'fsm-runtime', path = '{}' }}\n[features]\nxml = ['machines/xml']",
        runtime.display()
    );
    save("Cargo.toml", &manifest);
    save(
        "src/lib.rs",
        "machines::state_machine! { pub machine Gate from \"outer.xml\"; }\npub const SOUND: GateAction = GateAction::Groan;",
    );
    save("outer.xml", &linking("Outer", "/inner.xml"));
    let with_inner = |edits: &[(&str, &str)]| {
        save("inner.xml", &edited(DOOR, edits));
        cargo(game, "check --features xml")
    };
    let assert_says = |(builds, said): (bool, String), should_build: bool, expected: &str| {
        assert!(builds == should_build && said.contains(expected), "{expected}\n{said}");
    };

    let groan = ("CREAK", "GROAN");
    assert_eq!(with_inner(&[groan]), (true, String::new()));
    assert_says(with_inner(&[]), false, "`Groan`");
    assert_says(
        with_inner(&[groan, ("n>OPEN", "n>OPNE")]),
        false,
        "error: inner.xml:11:53: unknown state `OPNE`; did you mean `OPEN`?",
    );
    assert_says(
        with_inner(&[groan, ("PUSH", "push!")]),
        false,
        "inner.xml:12:20: `push!` and `PUSH` would both be `Push` in Rust",
    );
    assert_says(with_inner(&[groan, ("n>OPEN", "n>SHUT")]), true, "inner.xml:8:29: nothing leads to state `OPEN`");

    save("src/lib.rs", "machines::state_machine! { #[expect(deprecated)] pub machine Gate from \"outer.xml\"; }");
    assert_eq!(cargo(game, "check --features xml"), (true, String::new()));

    assert_says(cargo(game, "check"), false, "needs the `xml` feature");
    let (_, dependencies) = cargo(game, "tree --prefix=none");
    assert!(dependencies.contains("fsm-model") && !dependencies.contains("xml") && !dependencies.contains("encoding"));
}
