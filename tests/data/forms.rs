//! Files as people write and save them.

use std::fs;

use fsm_runtime::Blueprint;
use fsm_runtime::data::Files;

use crate::support::*;

#[track_caller]
fn assert_same(base: &str, edits: &[(&str, &str)]) {
    assert_eq!(load_bytes(edited(base, edits)).unwrap(), load_bytes(base).unwrap(), "{edits:?}");
}

fn text_of(name: &str) -> String {
    fs::read_to_string(format!("examples/machines/{name}.xml")).unwrap()
}

#[test]
fn letter_case_does_not_count_in_tags_and_keywords() {
    assert_same(DOOR, &[("FSMId", "FSMid")]);
    assert_same(DOOR, &[("<States>", "<STATES>"), ("S_Name", "s_name"), ("Initial", "initial")]);
    assert_same(DOOR, &[("YES", "yes"), ("\"NO\"", "' No '"), ("CLASSIC", "Classic")]);
    assert_same(&text_of("stack"), &[("NULL", "null"), (">STACKABLE", ">stackable"), ("STACK_BASED", "stack_based")]);
    assert_same(&text_of("concurrent"), &[("CONCURRENT_STATES", "concurrent")]);
}

#[test]
fn elements_come_in_any_order() {
    let lines: Vec<_> = DOOR.lines().collect();
    let shuffled = [0, 3, 9, 10, 11, 12, 5, 6, 7, 8, 4, 13, 2, 1, 14].map(|line| lines[line]).join("\n");
    let (name, action) = ("<S_Name>OPEN</S_Name>", "<S_Action>CREAK</S_Action>");
    let shuffled = edited(&shuffled, &[(&format!("{name}{action}"), &format!("{action}{name}"))]);
    assert_eq!(load_bytes(shuffled).unwrap(), load_bytes(DOOR).unwrap());
}

#[test]
fn optional_parts_may_be_missing_or_empty() {
    assert_same(DOOR, &[(" Initial=\"NO\"", ""), (" Probabilistic=\"NO\"", "")]);
    assert_same(
        DOOR,
        &[("\"NO\"", "\"\""), ("</ID>", "</ID><Type/>"), ("<Events>", "<T_Name/><T_Action> </T_Action><Events>")],
    );
    assert_same(
        DOOR,
        &[("</S_Name>", "</S_Name><S_inAction/><S_Fsm>NULL</S_Fsm><S_Latency/><S_Priority></S_Priority><S_Credits/>")],
    );
    assert_same(
        DOOR,
        &[("<FSM_Machine>", r#"<FSM_Machine xmlns="x" xmlns:xsi="y" xsi:noNamespaceSchemaLocation="z">"#)],
    );
}

#[test]
fn comments_and_white_space_may_stand_inside_values() {
    assert_same(
        DOOR,
        &[(">SHUT<", ">\n\t<!--Put here the name -->\n  SHUT\u{a0}\n<"), ("CREAK", "CR<!-- -- -->E&#65;<![CDATA[K]]>")],
    );
    assert_same(&edited(DOOR, &[("CREAK", "CREAK &amp; GROAN")]), &[(" &amp; ", "\n    &#38;  ")]);
}

#[test]
fn the_root_element_may_be_left_out() {
    assert_same(
        DOOR,
        &[("<FSM_Machine>", "<?xml version=\"1.0\" encoding=\"utf-8\" ?> <!--Author-->"), ("</FSM_Machine>", "")],
    );
}

#[test]
fn transition_names_may_repeat() {
    let blueprint = load_bytes(text_of("stack")).unwrap();
    assert_eq!(blueprint.to_xml().matches("<T_Name>STOP</T_Name>").count(), 3);
}

#[test]
fn numbers_are_read_as_people_type_them() {
    let probabilistic = text_of("probabilistic");
    for fifty in [">50.0<", ">50,0<", ">50%<", "> 50 % <", ">+050<"] {
        assert_same(&probabilistic, &[(">50<", fifty)]);
    }
    assert_same(&edited(&probabilistic, &[(">50<", ">50.5<")]), &[("50.5", "50,5")]);
    assert_same(&probabilistic, &[(">100<", ">250<")]);
    assert_same(&edited(&probabilistic, &[(">50<", ">0<")]), &[(">0<", ">-5<")]);
    assert_same(&text_of("inertial"), &[(">2000<", ">2000,0<"), (">1500<", ">1500 ms<")]);
    assert_same(&text_of("concurrent"), &[(">1<", ">1.0<"), ("\"2\"", "\" 2 \"")]);
}

#[test]
fn every_sample_reads_the_same_however_it_is_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for name in &SAMPLES[1..] {
        let text = edited(&text_of(name), &[("WANDER", "DÉAMBULACIÓN")]);
        let declared = |encoding| text.replace("utf-8", encoding);
        let latin1 = |text: String| text.chars().map(|letter| letter as u8).collect();
        let saved: [Vec<u8>; _] = [
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "").into(),
            format!("\n  {text}\n\n").into(),
            latin1(declared("ISO-8859-1")),
            latin1(declared("windows-1252")),
            utf16(&format!("\u{feff}{}", declared("UTF-16")), u16::to_le_bytes),
            utf16(&format!("\u{feff}{}", declared("UTF-16")), u16::to_be_bytes),
            utf16(&declared("UTF-16"), u16::to_le_bytes),
            // Notepad changes the encoding and leaves the declaration; .NET's string writer does the opposite.
            utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
            format!("\u{feff}{}", declared("ISO-8859-1")).into(),
            declared("utf-16").into(),
        ];
        let clean = Blueprint::parse(&text).unwrap();
        assert!(clean.actions().iter().any(|&action| action == "DÉAMBULACIÓN"));
        for (index, bytes) in saved.into_iter().enumerate() {
            assert_eq!(load_bytes(bytes).unwrap(), clean, "{name}, form {index}");
        }
    }
}

#[test]
fn a_link_starts_at_its_file_or_with_a_leading_slash_at_the_root() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("ai/Sub FSM")).unwrap();
    fs::write(root.path().join("ai/Sub FSM/inner.xml"), DOOR).unwrap();
    let outer = root.path().join("ai/outer.xml");
    for link in [
        "Sub FSM/inner.xml",
        r".\Sub FSM\inner.xml",
        "../ai/Sub FSM/inner.xml",
        "/ai/Sub FSM/inner.xml",
        r"\ai\Sub FSM\inner.xml",
    ] {
        fs::write(&outer, linking("Outer", link)).unwrap();
        let blueprint = Blueprint::load_from(&outer, &Files::under(root.path())).unwrap();
        assert_eq!((blueprint.chart().states.len(), blueprint.files().len()), (5, 2), "{link}");
    }
}

#[test]
fn the_root_is_the_working_directory_by_default() {
    let blueprint = Blueprint::parse(&linking("Outer", "/examples/machines/sub/attack.xml")).unwrap();
    assert_eq!(spaced(blueprint.callbacks()), "Senses CheckRange");
}
