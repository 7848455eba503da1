//! What a designer is told about a faulty file.

use std::fs;

use fsm_runtime::Blueprint;
use fsm_runtime::data::{Files, Kind, StateDef};

use crate::support::*;

fn errors(edits: &[(&str, &str)]) -> String {
    load_bytes(edited(DOOR, edits)).unwrap_err().to_string()
}

fn warnings(edits: &[(&str, &str)]) -> String {
    spaced(load_bytes(edited(DOOR, edits)).unwrap().warnings())
}

const CONCURRENT: [(&str, &str); 2] = [("CLASSIC", "CONCURRENT"), ("<Fsm>", "<Fsm MaxConcurrent=\"1\">")];

#[test]
fn all_errors_come_at_once_with_their_places_and_the_nearest_names() {
    let edits = [
        ("CLASSIC", "CLASIC"),
        ("Initial=\"NO\"", "Inital=\"NO\""),
        ("S_Action>", "S_Acton>"),
        ("<T_Origin>SHUT", "<!--é--><T_Origin>SHUTT"),
        ("PUSH", "<!--Put here the name of this Event-->"),
    ];
    let expected = "\
m.xml:2:29: error: `CLASIC` in `FSMtype` is not one of CLASSIC, INERTIAL, STACK_BASED, CONCURRENT_STATES, CONCURRENT; did you mean `CLASSIC`?
m.xml:8:8: error: unknown attribute `Inital`; did you mean `Initial`?
m.xml:8:42: error: unknown tag `S_Acton`; did you mean `S_Action`?
m.xml:11:31: error: unknown state `SHUTT`; did you mean `SHUT`?
m.xml:12:16: error: `ID` is not filled in; write a name in it";
    assert_eq!(errors(&edits), expected);
    assert_eq!(errors(&[&edits[..], &[("\n", "\r\n")]].concat()), expected);
}

#[test]
fn each_fault_is_one_error() {
    let latency = |value: &str| format!("<S_Latency>{value}</S_Latency><S_Action>");
    let cases: &[(&[(&str, &str)], &str)] = &[
        (
            &[("</States>", "<State><S_Name>OPEN</S_Name></State></States>")],
            "9:16: error: duplicate state `OPEN` (the first is on line 8)",
        ),
        (&[("YES", "NO")], "7:29: error: machine `Door` has no initial state"),
        (&[("Initial=\"NO", "Initial=\"YES")], "8:30: error: `OPEN` is initial, and so is `SHUT`"),
        (&[("Initial=\"NO", "Initial=\"maybe")], "8:8: error: `maybe` in `Initial` is not one of YES, NO"),
        (&[("c=\"NO", "c=\"YES")], "11:1: error: `Probability` is not filled in"),
        (
            &[("<Events>", "<Probability>NaN</Probability><Events>")],
            "12:14: error: `NaN` in `Probability` is not a percentage",
        ),
        (&[("<S_Action>", &latency("2s"))], "8:53: error: `2s` in `S_Latency` is not a number of milliseconds"),
        (&[("<S_Action>", &latency("-1"))], "8:53: error: `-1` in `S_Latency` is not a number of milliseconds"),
        (
            &[("<S_Action>", &latency("2,000"))],
            "8:53: error: `2,000` in `S_Latency` is ambiguous; write `2000` or `2.0000`",
        ),
        (&[("<S_Action>", &latency(&"9".repeat(40)))], "is too long a time"),
        (&[("<S_Action>", "<S_Credits>1.5</S_Credits><S_Action>")], "is not a whole number from 0 to 65535"),
        (&[CONCURRENT[0]], "4:1: error: `MaxConcurrent` is not filled in"),
        (&[CONCURRENT[0], CONCURRENT[1], ("Initial=\"NO", "Initial=\"YES")], "but at most 1 may be active"),
        (
            &[CONCURRENT[0], CONCURRENT[1], ("SHUT</S_Name>", "SHUT</S_Name><S_Credits>0</S_Credits>")],
            "no initial state holds a credit",
        ),
        (&[("Door", "<!--put here the name-->")], "3:1: error: `FSMId` is not filled in"),
        (&[("<Callback>Senses</Callback>", "")], "4:1: error: `Callback` is not filled in"),
        (&[("<Events>", "<S_Name>X</S_Name><Events>")], "12:2: error: `<S_Name>` belongs directly inside `<State>`"),
        (
            &[("</S_Action>", "</S_Action><S_Action>X</S_Action>")],
            "8:69: error: a second `<S_Action>` in one `<State>`",
        ),
        (&[("</States>", " . . .\n</States>")], "9:2: error: stray text `. . .`"),
        (&[("CREAK", "CRE\u{200b}AK")], "holds the invisible character U+200B"),
        (&[("</States>", "")], "14:1: error: found `</Fsm>`, but `<States>` of line 6 is still open"),
        (&[("</FSM_Machine>", "")], "1:2: error: the file ends before `<FSM_Machine>` is closed"),
        (&[("CREAK", "&creak;")], "8:52: error: malformed XML"),
        (&[("\"YES\"", "YES")], "7:1: error: malformed XML"),
        (&[("<FSM_Machine>", "<!DOCTYPE a [<!ENTITY b \"c\">]><FSM_Machine>")], "1:1: error: a DTD is not allowed"),
        (&[(DOOR, "")], "m.xml: error: this file holds no machine"),
    ];
    for (edits, expected) in cases {
        let found = errors(edits);
        // A list that is left open also makes what follows it stand in the wrong place.
        let most = if expected.contains("still open") { 2 } else { 1 };
        assert!(found.contains(expected) && found.matches(": error: ").count() <= most, "{expected}\n{found}");
    }
}

#[test]
fn a_repeated_state_causes_no_other_problem() {
    let duplicate = "m.xml:9:30: error: duplicate state `SHUT` (the first is on line 7); \
                     rename one, as names are unique in the whole machine";
    let copy = ("</States>", "<State Initial=\"YES\"><S_Name>SHUT</S_Name></State></States>");
    assert_eq!(errors(&[copy]), duplicate);
    assert_eq!(errors(&[copy, CONCURRENT[0], CONCURRENT[1]]), duplicate);
    assert_eq!(errors(&[("</States>", "<State Initial=\"NO\" ><S_Name>SHUT</S_Name></State></States>")]), duplicate);
}

#[test]
fn a_faulty_initial_state_causes_no_other_problem() {
    assert_eq!(
        errors(&[("\"YES\"", "\"YSE\"")]),
        "m.xml:7:8: error: `YSE` in `Initial` is not one of YES, NO; did you mean `YES`?"
    );
    assert_eq!(
        errors(&[("</States>", "<State Initial=\"YES\"></State></States>")]),
        "m.xml:9:1: error: `S_Name` is not filled in; write a name in it"
    );
}

#[test]
fn an_unknown_name_is_no_repeat_of_the_one_that_it_resembles() {
    for edit in [
        ("</S_Action>", "</S_Action><S_Acton>X</S_Acton>"),
        ("<S_Action>", "<S_Acton>X</S_Acton><S_Action>"),
        ("Initial=\"YES\"", "Initial=\"YES\" Inital=\"NO\""),
        ("Initial=\"YES\"", "Inital=\"NO\" Initial=\"YES\""),
    ] {
        let found = errors(&[edit]);
        assert!(found.contains("error: unknown ") && found.lines().count() == 1, "{found}");
    }
}

#[test]
fn another_kind_of_file_is_one_error() {
    for text in ["use a::B;\nfn f(x: &Vec<u32>) {}", "{ \"states\": [] }"] {
        let found = errors(&[(DOOR, text)]);
        assert!(found.contains("error: this file is not XML") && found.lines().count() == 1, "{found}");
    }
    assert!(errors(&[("<FSM_Machine>", "oops <FSM_Machine>")]).contains("stray text `oops`"));
}

#[test]
fn a_machine_with_no_id_is_not_called_by_an_empty_name() {
    assert!(errors(&[("Door", ""), ("YES", "NO")]).contains("error: this machine has no initial state"));
}

#[test]
fn a_misspelt_kind_causes_no_other_problem() {
    for name in &SAMPLES[1..] {
        let error = load_bytes(edited(&sample(name).to_xml(), &[("</FSMtype>", "S</FSMtype>")])).unwrap_err();
        assert_eq!(error.problems().len(), 1, "{error}");
    }
}

#[test]
fn bytes_that_are_not_in_the_declared_encoding_are_pointed_out() {
    let bytes: Vec<_> = edited(DOOR, &[("CREAK", "CRÉAK")]).chars().map(|letter| letter as u8).collect();
    let error = load_bytes(bytes).unwrap_err().to_string();
    assert!(error.starts_with("m.xml:8:54: error: this is not valid UTF-8; save the file as UTF-8"), "{error}");
}

#[test]
fn faults_in_links_are_reported_at_the_link() {
    let load = |files: &[(&str, String)]| {
        Blueprint::load_from("a.xml", &Files::in_memory(files.to_vec())).unwrap_err().to_string()
    };
    assert_eq!(
        load(&[("a.xml", linking("A", "iner.xml")), ("inner.xml", DOOR.into())]),
        "a.xml:8:49: error: there is no file `iner.xml`; did you mean `inner.xml`?"
    );
    assert_eq!(
        load(&[("a.xml", linking("A", "b.xml")), ("b.xml", linking("B", "./a.xml"))]),
        "b.xml:8:49: error: a machine cannot contain itself: a.xml -> b.xml -> a.xml"
    );
    assert_eq!(
        load(&[("a.xml", linking("Door", "b.xml")), ("b.xml", edited(DOOR, &[("n>OPEN", "n>AJAR")]))]),
        "b.xml:3:8: error: duplicate machine id `Door`; the first is at a.xml:3:8\nb.xml:11:53: error: unknown state `AJAR`"
    );
    assert_eq!(load(&[]), "a.xml: error: there is no file `a.xml`");
}

#[test]
fn a_link_may_not_leave_the_root() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("root");
    fs::create_dir(&root).unwrap();
    fs::write(folder.path().join("outside.xml"), DOOR).unwrap();
    let mut links = vec!["../outside.xml", "/../outside.xml", r"..\outside.xml"];
    #[cfg(unix)]
    links.extend(std::os::unix::fs::symlink("../outside.xml", root.join("link.xml")).map(|()| "link.xml"));
    for link in links {
        fs::write(root.join("a.xml"), linking("A", link)).unwrap();
        let error = Blueprint::load_from(root.join("a.xml"), &Files::under(&root)).unwrap_err().to_string();
        assert!(error.contains("a.xml:8:49: error: ") && error.contains("leaves the root folder"), "{error}");
    }
    assert!(Blueprint::load(&root).unwrap_err().to_string().ends_with("it is not a file"));
}

#[test]
fn likely_mistakes_are_warnings() {
    let extra = |to: &str, rest: &str| {
        format!(
            "<Transition><T_Origin>SHUT</T_Origin><T_Destination>{to}</T_Destination>{rest}</Transition></Transitions>"
        )
    };
    let on = |event: &str| format!("<Events><Event><ID>{event}</ID></Event></Events>");
    let cases: &[(&[(&str, &str)], &str)] = &[
        (
            &[("</States>", "<State><S_Name>LOCKED</S_Name></State></States>")],
            "9:16: warning: nothing leads to state `LOCKED`",
        ),
        (
            &[("</Transitions>", &extra("SHUT", &on("PUSH")))],
            "never fires on this event: an earlier one always takes it",
        ),
        (
            &[("</Transitions>", &extra("OPEN", ""))],
            "the transition from `SHUT` to `OPEN` never fires: it lists no event",
        ),
        (&[("c=\"NO", "c=\"YES"), ("<Events>", "<Probability>0</Probability><Events>")], "its probability is 0"),
        (
            &[("CLASSIC", "STACK_BASED"), ("</ID>", "</ID><Type>STACKABLE</Type>")],
            "12:20: warning: this push is never taken",
        ),
        (&[("</Transitions>", &extra("SHUT", &(on("KNOCK") + "<T_Action>RATTLE</T_Action>")))], "`RATTLE` never runs"),
        (
            &[CONCURRENT[0], CONCURRENT[1], ("\"NO\"><S_Name>", "\"YES\"><S_Credits>0</S_Credits><S_Name>")],
            "initial state `OPEN` has no credit",
        ),
        (&[("</Transitions>", &extra("OPEN", &on("PUSK")))], "event `PUSK` is spelt almost like `PUSH`"),
        (&[("</Transitions>", &extra("OPEN", &on("Push")))], "event `Push` is spelt almost like `PUSH`"),
        (&[("</S_Action>", "</S_Action><S_inAction>CREK</S_inAction>")], "is spelt almost like"),
        (&[("<S_Action>", "<S_Latency>5</S_Latency><S_Action>")], "counts only in an inertial machine"),
        (&[("<Events>", "<Probability>5</Probability><Events>")], "counts only with `Probabilistic=\"YES\"`"),
    ];
    for (edits, expected) in cases {
        let found = warnings(edits);
        assert!(found.contains(expected) && found.matches(": warning: ").count() == 1, "{expected}\n{found}");
    }
    for series in [["PUSH", "PUSH2"], ["PUSH1", "PUSH2"], ["PUSH_A", "PUSH_B"], ["RUN", "GUN"]] {
        assert_eq!(warnings(&[("PUSH", series[0]), ("</Transitions>", &extra("OPEN", &on(series[1])))]), "");
    }
}

#[test]
fn the_builder_gets_the_same_checks() {
    let definition = machine("M", Kind::Classic, [StateDef::new("IDLE"), StateDef::new(" ")], &["IDEL IDLE go NaN%"]);
    assert_eq!(
        Blueprint::build(definition).unwrap_err().to_string(),
        "\
<builder>: error: `S_Name` is not filled in; write a name in it
<builder>: error: a probability is not a number
<builder>: error: machine `M` has no initial state; mark one `Initial=\"YES\"`
<builder>: error: unknown state `IDEL`; did you mean `IDLE`?"
    );
    let empty = Blueprint::build(machine("M", Kind::Classic, [], &[]));
    assert_eq!(empty.unwrap_err().to_string(), "<builder>: error: machine `M` has no states");
}

#[test]
fn a_value_in_the_wrong_form_is_one_error_that_says_where_it_belongs() {
    let max = "`MaxConcurrent` is an attribute, not an element; write `<Fsm MaxConcurrent=\"…\">`";
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[CONCURRENT[0], ("<Fsm>", "<Fsm><MaxConcurrent>2</MaxConcurrent>")], max),
        (&[CONCURRENT[0], ("<Fsm>", "<MaxConcurrent>2</MaxConcurrent><Fsm>")], max),
        (&[CONCURRENT[0], ("<States>", "<States><MaxConcurrent>2</MaxConcurrent>")], max),
        (
            &[CONCURRENT[0], ("<FSMtype", "<FSMtype MaxConcurrent=\"2\"")],
            "`MaxConcurrent` belongs in the opening tag of `<Fsm>`",
        ),
        (
            &[(" Initial=\"YES\">", "><Initial>YES</Initial>")],
            "`Initial` is an attribute, not an element; write `<State Initial=\"…\">`",
        ),
        (
            &[("<Fsm>", "<Probabilistic>NO</Probabilistic><Fsm>")],
            "`Probabilistic` is an attribute, not an element; write `<FSMtype Probabilistic=\"…\">`",
        ),
        (
            &[("><S_Name>SHUT</S_Name>", " S_Name=\"SHUT\">")],
            "`S_Name` is an element, not an attribute; write `<S_Name>…</S_Name>` inside `<State>`",
        ),
        (
            &[("<FSMId>Door</FSMId>", ""), ("<Fsm>", "<Fsm FSMId=\"Door\">")],
            "`FSMId` is an element, not an attribute; write `<FSMId>…</FSMId>` inside `<FSM_Machine>`",
        ),
        (
            &[("<Transition>", "<Transition Events=\"PUSH\">")],
            "`Events` is an element, not an attribute; write `<Events>…</Events>` inside `<Transition>`",
        ),
        (&[("Probabilistic", "Probability")], "unknown attribute `Probability`; did you mean `Probabilistic`?"),
    ];
    for (edits, expected) in cases {
        let found = errors(edits);
        assert!(found.ends_with(expected) && found.lines().count() == 1, "{expected}\n{found}");
    }
}

#[test]
fn a_bare_ampersand_is_told_how_to_be_written() {
    for edit in [("CREAK", "R&D"), ("CREAK", "R & D; too"), ("\"YES\"", "\"Y&N\"")] {
        let found = errors(&[edit]);
        assert!(found.ends_with("; for a plain `&`, write `&amp;`"), "{found}");
    }
}

#[test]
fn names_that_differ_only_in_how_accents_are_encoded_are_pointed_out() {
    for (declared, used) in [("\u{c9}", "E\u{301}"), ("FERME\u{301}", "FERM\u{c9}")] {
        let found = errors(&[("<S_Name>SHUT", &format!("<S_Name>{declared}")), ("SHUT", used)]);
        let hint = format!("`{declared}` looks the same, but its accents are encoded differently, so copy that one");
        assert!(found.ends_with(&format!("unknown state `{used}`; {hint}")), "{found}");
    }
    let found = warnings(&[("PUSH", "\u{c9}</ID></Event><Event><ID>E\u{301}")]);
    assert!(found.contains("is spelt almost like"), "{found}");
}
