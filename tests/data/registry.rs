//! Blueprints by id, and files that change on disk.

use std::fs;
use std::path::PathBuf;

use allocation_counter::measure;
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

/// A folder of doors, and a registry that has not loaded it yet.
struct Game {
    folder: tempfile::TempDir,
    registry: Registry,
}

const COPY: &str = "guard - Copy.xml";

impl Game {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), registry: Registry::new() }
    }

    /// `guard.xml` is in use, and its copy has been refused.
    fn with_a_copy() -> Self {
        let mut game = Self::new();
        game.save("guard.xml", "Guard", "FIRST");
        game.registry.load_folder(&game.folder).unwrap();
        game.save(COPY, "Guard", "COPIED");
        assert_eq!(game.reload(), format!(" | {COPY}"));
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, id: &str, action: &str) {
        fs::write(self.path(name), edited(DOOR, &[("Door", id), ("CREAK", action)])).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Gives `reloaded ids | files with errors`.
    fn reload(&mut self) -> String {
        let changes = self.registry.reload();
        let files = changes.errors.iter().map(|error| error.problems()[0].place.path().unwrap().file_name().unwrap());
        format!("{} | {}", spaced(&changes.reloaded), spaced(files.map(|name| name.display())))
    }

    fn actions(&self) -> String {
        spaced(self.registry.iter().flat_map(Blueprint::actions))
    }
}

#[test]
fn an_id_stays_with_a_file_that_is_saved_by_renaming() {
    let mut game = Game::with_a_copy();
    let mut instance = game.registry.instance("Guard").unwrap();
    game.rename("guard.xml", "guard.xml~");
    assert_eq!([game.reload(), game.reload()], [" | guard.xml", " | "]);
    assert_eq!(game.registry.refresh(&mut instance), Reloaded::Unchanged);

    fs::write(game.path("guard.xml"), "").unwrap();
    assert_eq!([game.reload(), game.actions()], [" | guard.xml", "FIRST"]);
    game.save("guard.xml", "Guard", "SECOND");
    assert_eq!([game.reload(), game.actions()], ["Guard | ", "SECOND"]);

    fs::remove_file(game.path(COPY)).unwrap();
    assert_eq!(game.reload(), " | ", "deleting the copy is no error");
}

#[test]
fn a_file_gets_its_id_back_from_its_backup_or_its_copy() {
    let mut game = Game::with_a_copy();
    game.rename("guard.xml", "old.xml");
    assert_eq!([game.reload(), game.actions()], [format!("Guard | {COPY}"), "FIRST".into()]);
    game.save("guard.xml", "Guard", "SECOND");
    assert_eq!([game.reload(), game.actions()], [format!("Guard | {COPY} old.xml"), "SECOND".into()]);

    let mut game = Game::with_a_copy();
    game.save("guard.xml", "Captain", "SECOND");
    assert_eq!([game.reload(), game.actions()], ["Captain Guard | ", "SECOND COPIED"]);
    game.save("guard.xml", "Guard", "THIRD");
    assert_eq!([game.reload(), game.actions()], [format!("Guard | {COPY}"), "THIRD".into()]);
}

#[test]
fn a_copy_replaces_a_deleted_file_once_it_is_edited_or_loaded() {
    let [mut edited, mut loaded] = [(); 2].map(|()| {
        let mut game = Game::with_a_copy();
        fs::remove_file(game.path("guard.xml")).unwrap();
        assert_eq!([game.reload(), game.actions()], [" | guard.xml", "FIRST"]);
        game
    });
    edited.save(COPY, "Guard", "EDITED");
    assert_eq!([edited.reload(), edited.actions()], ["Guard | ", "EDITED"]);
    loaded.registry.load(loaded.path(COPY)).unwrap();
    assert_eq!([loaded.reload(), loaded.actions()], [" | ", "COPIED"]);
}

#[test]
fn of_files_that_are_found_together_the_copies_are_refused() {
    let mut game = Game::new();
    for name in ["Copy of guard.xml", COPY, "guard (1).xml"] {
        game.save(name, "Guard", "COPIED");
    }
    game.save("guard.xml", "Guard", "FIRST");
    assert_eq!(game.registry.load_folder(&game.folder).unwrap_err().problems().len(), 3);
    assert_eq!(game.actions(), "FIRST");
}

#[test]
fn a_file_does_not_take_its_id_back_from_an_inserted_blueprint() {
    let mut game = Game::new();
    game.save("door.xml", "Door", "FIRST");
    game.registry.load_folder(&game.folder).unwrap();
    game.rename("door.xml", "door.xml~");
    game.registry.insert(DOOR.parse().unwrap()).unwrap();
    game.rename("door.xml~", "door.xml");
    assert_eq!([game.reload(), game.actions()], [" | door.xml", "CREAK"]);
}

#[test]
fn a_folder_or_a_file_that_is_made_later_is_found() {
    let mut game = Game::new();
    assert!(game.registry.load_folder(game.path("mods")).is_err());
    fs::create_dir(game.path("mods")).unwrap();
    assert!(game.registry.load(game.path("mods/../late.xml")).is_err());
    game.save("mods/guard.xml", "Guard", "MODDED");
    game.save("late.xml", "Late", "LATE");
    game.registry.load(game.path("late.xml")).unwrap();
    assert_eq!([game.reload(), game.actions()], ["Guard | ", "LATE MODDED"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_time_of_a_file_is_seen() {
    let mut game = Game::new();
    fs::write(game.path("outer.xml"), linking("Outer", "middle.xml")).unwrap();
    fs::write(game.path("middle.xml"), linking("Middle", "inner.xml")).unwrap();
    assert!(game.registry.load(game.path("outer.xml")).is_err());
    game.save("inner.xml", "Inner", "CREAK");
    assert_eq!(game.reload(), "Outer | ", "a missing sub-machine is watched too");

    for name in ["inner.xml", "middle.xml", "outer.xml"] {
        let path = game.path(name);
        let time = fs::metadata(&path).unwrap().modified().unwrap();
        fs::write(&path, edited(&fs::read_to_string(&path).unwrap(), &[("CREAK", "GROAN")])).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        assert_eq!([game.reload(), game.reload()], ["Outer | ", " | "], "{name}");
    }
    assert_eq!(game.actions(), "GROAN");
}

#[test]
fn a_blueprint_follows_its_sub_machine_to_another_file() {
    let mut game = Game::new();
    game.save("a.xml", "Inner", "CREAK");
    fs::write(game.path("outer.xml"), linking("Outer", "a.xml")).unwrap();
    game.registry.load(game.path("outer.xml")).unwrap();
    game.rename("a.xml", "b.xml");
    fs::write(game.path("outer.xml"), linking("Outer", "b.xml")).unwrap();
    assert_eq!(game.reload(), "Outer | ");
    assert!(game.registry.get("Outer").unwrap().to_xml().contains("b.xml"));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_that_leads_elsewhere_is_an_edit() {
    let mut game = Game::new();
    game.save("easy.xml", "Guard", "EASY");
    game.save("hard.xml", "Guard", "HARD");
    std::os::unix::fs::symlink("easy.xml", game.path("guard.xml")).unwrap();
    game.registry.load(game.path("guard.xml")).unwrap();
    std::os::unix::fs::symlink("hard.xml", game.path("link")).unwrap();
    game.rename("link", "guard.xml");
    assert_eq!([game.reload(), game.actions()], ["Guard | ", "HARD"]);
}

/// Parsing allocates for every element, so a count that does not grow with the files shows that none is parsed.
#[test]
fn a_reload_with_no_change_parses_nothing() {
    let allocations = |events: usize| {
        let events = (0..events).map(|n| format!("<Event><ID>E{n}</ID></Event>")).collect::<String>() + "</Events>";
        let (door, outer) = (DOOR.to_string(), linking("Outer", "sub/inner.xml"));
        let faulty = edited(DOOR, &[("<S_Name>OPEN", "<S_Name>AJAR")]);
        let files = [("a.xml", &outer), ("copy.xml", &outer), ("sub/inner.xml", &door), ("faulty.xml", &faulty)];
        let files = files.map(|(name, text)| (name, edited(text, &[("</Events>", &events)])));
        let mut registry = Registry::new().with_files(Files::in_memory(files));
        assert_eq!(registry.load_folder("").unwrap_err().problems().len(), 2);
        measure(|| assert!(registry.reload().errors.is_empty())).count_total
    };
    assert_eq!(allocations(1), allocations(200));
}

/// Each look at a path allocates, so the count stands for the work.
#[test]
fn the_work_on_a_folder_is_in_proportion_to_its_files() {
    let allocations = |files: usize, text: fn(&str) -> String| {
        let files = (0..files).map(|n| (format!("a_machine_with_a_long_name_{n:04}.xml"), text(&format!("M{n}"))));
        let mut registry = Registry::new().with_files(Files::in_memory(files));
        measure(|| drop((registry.load_folder(""), registry.reload()))).count_total
    };
    let texts: [fn(&str) -> String; 3] =
        [|id| DOOR.replace("Door", id), |_| DOOR.into(), |id| linking(id, "missing.xml")];
    for text in texts {
        let [few, many] = [250, 1000].map(|files| allocations(files, text));
        assert!(many < few * 9 / 2, "{few} allocations became {many}");
    }
}
