//! The table in a machine's rustdoc.

use std::fs;
use std::path::Path;
use std::process::Command;

const LIBRARY: &str = r#"
//! A game.
#![deny(warnings, missing_docs, clippy::pedantic)]

fsm_runtime::state_machine! {
    /**
          Indented, and yet no code.
    */
    pub machine Reader(text: &str, xs: &[bool]) {
        events { Line, EndOfFile }
        State InText { transition Done on Line | EndOfFile if xs[0] || text == "<b>[Gone] ``` \\| https://a.example"; }
        State Done { transition InText if text == "

            ```
            panic!()
        "; }
    }

    /// A monster.
    pub machine Monster from "monster.xml";
}
"#;

#[test]
#[ignore = "builds a crate of its own"]
fn the_table_is_text_and_raises_no_warning() {
    let (workspace, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")).join("rustdoc"));
    let manifest = format!(
        "package = {{ name = 'game', edition = '2024' }}\nlib.path = 'lib.rs'\n\
         dependencies.fsm-runtime = {{ path = {:?}, features = ['xml'] }}\n[workspace]",
        workspace.join("fsm-runtime")
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("lib.rs"), LIBRARY).unwrap();
    fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    fs::copy(workspace.join("examples/machines/inertial.xml"), folder.join("monster.xml")).unwrap();
    for command in [&["clippy"][..], &["doc", "--no-deps"]] {
        let mut cargo = Command::new(env!("CARGO"));
        let output =
            cargo.args(command).args(["--offline", "--target-dir", "target"]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    let page = |name| fs::read_to_string(folder.join(format!("target/doc/game/struct.{name}.html"))).unwrap();
    let reader = page("Reader");
    let docs = &reader[reader.find("<p>Indented").unwrap()..reader.find("</table>").unwrap()];
    let label = r#"<code>on Line | EndOfFile if xs[0] || text == "&lt;b&gt;[Gone] ``` \\| https://a.example"</code>"#;
    assert!(docs.replace("&quot;", "\"").contains(label), "{docs}");
    assert!(!docs.contains("<pre") && docs.matches("<tr>").count() == 4, "{docs}");
    assert!(page("Monster").contains("<td><code>latency 1.5s</code></td>"));
}
