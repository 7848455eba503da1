//! The `fsm` command, run as a user runs it.

mod check;
mod diagram;
mod run;

use std::io::Write;
use std::process::{Command, Stdio};

/// The command, in the folder of the sample machines.
fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fsm"));
    command.args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/machines"));
    command.env("NO_COLOR", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The exit code, standard output and standard error.
fn finish(command: &mut Command, input: &str) -> (i32, String, String) {
    let mut child = command.spawn().unwrap();
    // It may rightly have exited without reading.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn fsm(arguments: &[&str], input: &str) -> (i32, String, String) {
    finish(&mut command(arguments), input)
}

/// A pipe that nobody reads.
fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn help_has_examples() {
    for arguments in [&["--help"][..], &["check", "--help"], &["run", "--help"], &["diagram", "--help"]] {
        let (code, help, _) = fsm(arguments, "");
        assert!(code == 0 && help.contains("Examples:\n  "), "{help}");
    }
}
