//! `fsm diagram`.

use std::fs;

use fsm_runtime::Blueprint;

use crate::{closed_pipe, command, finish, fsm};

const DOOR: &str = "machine Door() { State Shut { transition Open after 1s; } State Open {} }";

/// Draws `ai.rs`, in a crate that also has `door.xml`.
fn draw(source: impl AsRef<[u8]>, options: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let source_folder = folder.path().join("src");
    fs::create_dir(&source_folder).unwrap();
    fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    fs::write(folder.path().join("door.xml"), include_str!("../../../examples/machines/inertial.xml")).unwrap();
    fs::write(source_folder.join("ai.rs"), source).unwrap();
    finish(command(&["diagram", "ai.rs"]).args(options).current_dir(source_folder), "")
}

#[track_caller]
fn assert_fails((code, out, errors): (i32, String, String), parts: &[&str]) {
    assert!(code == 1 && out.is_empty() && parts.iter().all(|part| errors.contains(part)), "{code} {out} {errors}");
}

#[test]
fn an_xml_file_is_drawn_as_its_blueprint_is() {
    let blueprint = Blueprint::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/machines/stack.xml")).unwrap();
    assert_eq!(fsm(&["diagram", "stack.xml"], ""), (0, blueprint.chart().mermaid().to_string(), String::new()));
    assert_eq!(fsm(&["diagram", "stack.xml", "--format", "dot"], "").1, blueprint.chart().dot().to_string());
}

#[test]
fn a_machine_is_found_however_it_is_invoked() {
    let expected = "stateDiagram-v2\n    state \"Door\" as s0 {\n        state \"Shut\" as s1\n        \
                    state \"Open\" as s2\n        [*] --> s1\n    }\n    s1 --> s2 : after 1s\n";
    for source in [
        format!("state_machine! {{ {DOOR} }}"),
        format!("\u{feff}mod ai {{\r\n fn f() {{ ::fsm_runtime::state_machine!({DOOR}); }}\r\n}}\r\n"),
        format!("// state_machine! {{ x }}\nconst S: &str = \"state_machine! {{ x }}\"; state_machine![{DOOR}];"),
        format!(
            "macro_rules! m {{ ($n:ident) => {{ state_machine! {{ machine $n() {{}} }} }} }} state_machine!({DOOR});"
        ),
        format!("{}state_machine!({DOOR});{}", "{".repeat(100_000), "}".repeat(100_000)),
    ] {
        assert_eq!(draw(source, &[]), (0, expected.into(), String::new()));
    }
}

#[test]
fn several_machines_share_one_picture_unless_one_is_named() {
    let source = format!("state_machine! {{ {DOOR} }} state_machine! {{ {} }}", DOOR.replace("Door", "Gate"));
    let (code, both, _) = draw(&source, &[]);
    assert_eq!((code, both.matches("stateDiagram").count()), (0, 1));
    for part in ["\"ai.rs\" as s0 {", "\"Door\" as s1 {", "\"Gate\" as s4 {", "s2 --> s3 : after", "s5 --> s6 : after"]
    {
        assert!(both.contains(part), "{both}");
    }
    let gate = draw(&source, &["--machine", "Gate"]).1;
    assert!(gate.contains("\"Gate\" as s0") && !gate.contains("Door"), "{gate}");
    assert_fails(draw(&source, &["--machine", "Hatch"]), &["no machine is named `Hatch`; the file has `Door`, `Gate`"]);
    assert_fails(fsm(&["diagram", "stack.xml", "--machine", "Hatch"], ""), &["no machine is named `Hatch`"]);
}

#[test]
fn a_machine_from_a_file_is_read_relative_to_its_crate() {
    assert_eq!(draw("state_machine!(machine Door from \"door.xml\";);", &[]), fsm(&["diagram", "inertial.xml"], ""));
    assert_fails(draw("state_machine!(machine Door from \"gone.xml\";);", &[]), &["gone.xml"]);
}

#[test]
fn every_error_has_its_file_line_and_column() {
    let source = "state_machine! {\r\n machine Door() { State É { transition Opne; }\r\n State Open { latency 2; } } }";
    assert_fails(draw(source, &[]), &["unknown state `Opne`", "ai.rs:2:40", "ai.rs:3:23"]);
    assert_fails(draw("fn f() {}\n  state_machine! { (", &[]), &["this is not Rust", "ai.rs:2:20"]);
}

#[test]
fn a_file_with_nothing_to_draw_says_why() {
    assert_fails(draw("", &[]), &["ai.rs declares no machine"]);
    assert_fails(draw(b"// caf\xe9", &[]), &["ai.rs", "not UTF-8"]);
    assert_fails(draw(vec![b' '; (16 << 20) + 1], &[]), &["larger than 16 MiB"]);
    assert_fails(fsm(&["diagram", "gone.rs"], ""), &["cannot read gone.rs"]);
    assert_fails(fsm(&["diagram", "gone.xml"], ""), &["gone.xml"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    assert_eq!(finish(command(&["diagram", "stack.xml"]).stdout(closed_pipe()), ""), (0, String::new(), String::new()));
}
