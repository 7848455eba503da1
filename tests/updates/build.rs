//! Writes pairs of machines: a random one, and the same after a random game update.

#[path = "generator/source.rs"]
mod source;
#[path = "generator/spec.rs"]
mod spec;

use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed=FSM_UPDATE_SEEDS");
    let seeds = std::env::var("FSM_UPDATE_SEEDS").unwrap_or_else(|_| "0..14".into());
    let bounds = seeds.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    let seeds = bounds.expect("FSM_UPDATE_SEEDS is a range, such as 0..14");
    let (modules, cases): (String, String) = seeds.map(|seed| source::case(seed, &spec::Update::random(seed))).unzip();
    let path = Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets it")).join("cases.rs");
    std::fs::write(path, format!("{modules}const CASES: &[Case] = &[{cases}];"))
}
