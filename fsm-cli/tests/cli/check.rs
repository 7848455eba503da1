use std::fs;

use crate::{closed_pipe, command, finish, fsm};

const FAULTY: &str = r#"<FSMtype>CLASSIC</FSMtype><FSMId>Door</FSMId>
<Fsm><Callback>Senses</Callback>
<States><State Initial="YES"><S_Name>SHUT</S_Name></State></States>
<Transitions><Transition>
  <T_Origin>SHUT</T_Origin><T_Destination>SHUTT</T_Destination>
  <Events><Event><ID>PUSH</ID></Event></Events>
</Transition></Transitions></Fsm>"#;

fn check(text: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("door.xml"), text).unwrap();
    finish(command(&["check", "door.xml"]).current_dir(&folder), "")
}

#[test]
fn files_and_folders_pass() {
    let passed = (0, "6 sound machines, 0 errors, 0 warnings\n".into(), String::new());
    assert_eq!(fsm(&["check", "classic.xml", "starters"], ""), passed);
}

#[test]
fn a_folder_with_no_machine_does_not_pass() {
    let folder = tempfile::tempdir().unwrap();
    let (code, _, shown) = fsm(&["check", folder.path().to_str().unwrap()], "");
    assert!(code == 1 && shown.starts_with("error: this folder has no `.xml` file"), "{shown}");
}

#[test]
fn an_error_is_shown_in_its_line() {
    let shown = "\
error: unknown state `SHUTT`; did you mean `SHUT`?
 --> door.xml:5:43
  |
5 |   <T_Origin>SHUT</T_Origin><T_Destination>SHUTT</T_Destination>
  |                                           ^^^^^

";
    assert_eq!(check(FAULTY), (1, "0 sound machines, 1 error, 0 warnings\n".into(), shown.into()));
    let (_, _, on_one_line) = check(&(FAULTY.replace('\n', "") + &" ".repeat(2000)));
    assert!(on_one_line.contains("door.xml:1:212") && on_one_line.len() < 200, "{on_one_line}");
}

#[test]
fn a_warning_does_not_fail() {
    let (code, summary, shown) =
        check(&FAULTY.replace("SHUTT", "SHUT").replace("<Events>", "<T_Action>X</T_Action><Events>"));
    assert_eq!((code, summary.as_str()), (0, "1 sound machine, 0 errors, 1 warning\n"));
    assert!(shown.starts_with("warning: `X` never runs"), "{shown}");
}

#[test]
fn every_file_is_checked_and_a_closed_pipe_keeps_the_verdict() {
    let (code, summary, shown) = fsm(&["check", "stak.xml", "stack.xml"], "");
    assert_eq!((code, summary.as_str()), (1, "1 sound machine, 1 error, 0 warnings\n"));
    assert!(shown.starts_with("error: there is no file `stak.xml`; did you mean `stack.xml`?"), "{shown}");
    assert_eq!(finish(command(&["check", "stak.xml"]).stdout(closed_pipe()).stderr(closed_pipe()), "").0, 1);
}
