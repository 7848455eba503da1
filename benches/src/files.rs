//! Loading and reloading folders, and files full of faults. Each comes in two sizes, to show that the time is linear.

use std::fs;
use std::path::{Path, PathBuf};

use fsm_runtime::{Blueprint, Registry};

use crate::harness::{compare, contender};

const FOLDERS: [(&str, usize); 2] = [("250 files", 250), ("2,000 files", 2000)];

/// A file of one line, with a ring of `states` and one more transition to each of `targets`.
fn machine(id: &str, states: usize, targets: impl Iterator<Item = String>) -> String {
    let name = |state: usize| format!("STATE_{}", state % states);
    let state =
        |n| format!("<State Initial='{}'><S_Name>{}</S_Name></State>", ["YES", "NO"][usize::from(n > 0)], name(n));
    let transition = |(from, to)| {
        format!(
            "<Transition><T_Origin>{from}</T_Origin><T_Destination>{to}</T_Destination>\
             <Events><Event><ID>GO</ID></Event></Events></Transition>"
        )
    };
    let ends = (0..states).map(|n| (name(n), name(n + 1))).chain(targets.enumerate().map(|(n, to)| (name(n), to)));
    format!(
        "<FSMtype>CLASSIC</FSMtype><FSMId>{id}</FSMId><Fsm><Callback>Senses</Callback>\
         <States>{}</States><Transitions>{}</Transitions></Fsm>",
        (0..states).map(state).collect::<String>(),
        ends.map(transition).collect::<String>()
    )
}

fn folder(files: usize) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("target/folders/{files}"));
    fs::create_dir_all(&folder).expect("the target folder is writable");
    for id in (0..files).map(|n| format!("M{n}")) {
        fs::write(folder.join(format!("{id}.xml")), machine(&id, 10, [].into_iter())).expect("the folder is writable");
    }
    folder
}

fn folders() {
    let (mut loads, mut reloads) = (Vec::new(), Vec::new());
    for (name, files) in FOLDERS {
        let (folder, repeats, mut registry) = (folder(files), 2000 / files, Registry::new());
        registry.load_folder(&folder).unwrap();
        let load = move |_| Registry::new().load_folder(&folder).unwrap().len() as u64;
        loads.push(contender(name, move || (0..repeats).map(&load).sum()));
        reloads.push(contender(name, move || (0..repeats).map(|_| registry.reload().reloaded.len() as u64).sum()));
    }
    compare("load_folder, for each file", 2000, loads);
    compare("reload with no change, for each file", 2000, reloads);
}

fn faults() {
    let warnings = |(name, count)| {
        let xml = machine("M", 10, std::iter::repeat_n("STATE_0".into(), count));
        let print =
            move |_| Blueprint::parse(&xml).unwrap().warnings().iter().map(ToString::to_string).collect::<Vec<_>>();
        contender(name, move || (0..20_000 / count).flat_map(&print).count() as u64)
    };
    let sizes = [("2,000 warnings", 2000), ("20,000 warnings", 20_000)];
    compare("a file of one line, for each warning", 20_000, sizes.map(warnings).into());

    let unknown = |(name, states)| {
        let xml = machine("M", states, (0..1000).map(|n| format!("STAET_{n}")));
        contender(name, move || Blueprint::parse(&xml).unwrap_err().to_string().lines().count() as u64)
    };
    let sizes = [("among 400 states", 400), ("among 4,000 states", 4000)];
    compare("1,000 unknown state names, in all", 1, sizes.map(unknown).into());
}

pub fn run() {
    folders();
    faults();
}
