//! Blueprints by id, and files that change on disk.

use std::fs;

use fsm_runtime::data::{Files, Reloaded};
use fsm_runtime::{Blueprint, Registry};

use crate::support::*;

#[test]
fn a_saved_edit_reaches_running_instances_and_a_faulty_one_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    save("outer.xml", &linking("Outer", "inner.xml"));
    save("inner.xml", DOOR);
    let mut registry = Registry::new();
    let mut instance = registry.load(folder.path().join("outer.xml")).unwrap().instance();
    assert_cycles(&mut instance, &[("PUSH", "SHUT | ")]);

    save("inner.xml", &format!("<!-- a remark -->{DOOR}"));
    assert!(registry.reload().reloaded.is_empty());
    assert_eq!(registry.refresh(&mut instance), Reloaded::Unchanged);

    save("inner.xml", &DOOR[..200]);
    let changes = registry.reload();
    assert!(changes.reloaded.is_empty() && changes.errors[0].to_string().contains("inner.xml:"), "{changes:?}");
    assert!(registry.reload().errors.is_empty(), "an error is reported once");
    assert_eq!(registry.refresh(&mut instance), Reloaded::Unchanged);

    save("inner.xml", &edited(DOOR, &[("CREAK", "GROAN")]));
    assert_eq!(registry.reload().reloaded, ["Outer"]);
    assert_eq!(registry.refresh(&mut instance), Reloaded::Moved);
    assert_cycles(&mut instance, &[("PUSH", "OPEN | GROAN")]);

    fs::remove_file(folder.path().join("outer.xml")).unwrap();
    assert_eq!(registry.reload().errors.len(), 1);
    assert!(registry.get("Outer").is_some());
    save("outer2.xml", DOOR);
    assert!(registry.reload().errors.is_empty(), "a new hint is no new error");
}

#[test]
fn a_folder_keeps_its_good_files_and_follows_new_mended_and_renamed_ones() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name, id| fs::write(folder.path().join(name), edited(DOOR, &[("Door", id)])).unwrap();
    for (name, id) in [("a.xml", "A"), ("b.XML", ""), ("c.xml", "A"), (".#a.xml", ""), ("notes.txt", "")] {
        save(name, id);
    }
    let mut registry = Registry::new();
    let error = registry.load_folder(folder.path()).unwrap_err();
    assert_eq!(error.problems().len(), 2, "{error}");
    assert!(error.problems()[1].to_string().contains("c.xml:3:8: error: duplicate machine id `A`; the first is at"));
    let mut instance = registry.instance("A").unwrap();

    for (name, id) in [("b.XML", "B"), ("c.xml", "C"), ("d.xml", "D")] {
        save(name, id);
    }
    assert_eq!(registry.reload().reloaded, ["B", "C", "D"]);

    save("a.xml", "Renamed");
    fs::rename(folder.path().join("d.xml"), folder.path().join("moved.xml")).unwrap();
    assert_eq!(registry.reload().reloaded, ["Renamed", "D"]);
    assert_eq!(registry.refresh(&mut instance), Reloaded::Moved);
    assert_eq!(spaced(registry.iter().map(Blueprint::id)), "Renamed B C D");
    assert!(registry.get("A").is_none());
}

#[test]
fn files_can_pass_their_ids_round() {
    let folder = tempfile::tempdir().unwrap();
    let save = |ids: [&str; 3]| {
        for (name, id) in ["a", "b", "c"].into_iter().zip(ids) {
            fs::write(folder.path().join(format!("{name}.xml")), edited(DOOR, &[("Door", id), ("CREAK", name)]))
                .unwrap();
        }
    };
    save(["X", "Y", "Z"]);
    let mut registry = Registry::new();
    registry.load_folder(folder.path()).unwrap();
    let mut instance = registry.instance("X").unwrap();
    for (ids, action) in [(["Y", "X", "Z"], "OPEN | b"), (["Z", "Y", "X"], "OPEN | c")] {
        save(ids);
        assert!(registry.reload().errors.is_empty());
        assert_eq!(registry.iter().map(Blueprint::id).collect::<Vec<_>>(), ids);
        assert_eq!(registry.refresh(&mut instance), Reloaded::Moved);
        assert_cycles(&mut instance, &[("PUSH", action)]);
    }
}

#[test]
fn one_file_under_two_spellings_is_no_duplicate() {
    let mut registry = Registry::new().with_files(Files::in_memory([("ai/door.xml", DOOR)]));
    registry.load("ai/door.xml").unwrap();
    registry.load("./ai/../ai/door.xml").unwrap();
    assert_eq!((registry.load_folder("ai").unwrap().len(), registry.iter().count()), (1, 1));
    assert!(registry.insert(Blueprint::parse(DOOR).unwrap()).is_err());
}

#[test]
fn an_inserted_blueprint_can_be_replaced() {
    let mut registry = Registry::new();
    registry.insert(Blueprint::parse(DOOR).unwrap()).unwrap();
    let mut instance = registry.instance("Door").unwrap();
    registry.insert(edited(DOOR, &[("CREAK", "GROAN")]).parse().unwrap()).unwrap();
    assert_eq!((registry.refresh(&mut instance), registry.iter().count()), (Reloaded::Moved, 1));
    assert_cycles(&mut instance, &[("PUSH", "OPEN | GROAN")]);
    assert!(registry.get("Window").is_none());
}
