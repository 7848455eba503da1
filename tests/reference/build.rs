//! Writes the random machines as `state_machine!` source, for the real macro to compile.

#[expect(dead_code, reason = "some of it is for the interpreter alone")]
#[path = "src/spec/mod.rs"]
mod spec;

use std::env;
use std::ops::Range;
use std::path::Path;

use spec::{DEFAULT_SEEDS, Spec};

/// One machine in this many is in the sample, for checks that cost compile time for each machine.
/// The kinds repeat every 42 seeds. This shares no factor with 42, so the sample spreads over them.
const SAMPLE_STEP: u64 = 5;

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("FSM_REFERENCE_SEEDS") else { return DEFAULT_SEEDS };
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).expect("FSM_REFERENCE_SEEDS must be a range such as 0..20")
}

/// The machine, and what tells the harness about its sub-machines.
fn source(spec: &Spec) -> String {
    let mut source = spec.source();
    for root in spec.ids().filter(|&state| spec.is_root(state)) {
        let hosts = spec.members(root).into_iter().filter(|&state| spec[state].kind == spec::Kind::Host);
        let subs: String = hosts.map(|host| format!(", {}", spec.name(spec[host].children[0]))).collect();
        source += &format!("generated!({}, {root}, {:?}{subs});\n", spec.name(root), spec.members(root));
    }
    source
}

/// A macro that gives `vec![(seed, function::<Machine> as Pointer), …]`.
fn list_macro(name: &str, seeds: impl Iterator<Item = u64>) -> String {
    let entries: String = seeds.map(|seed| format!("({seed}, $function::<$crate::machines::M{seed}>), ")).collect();
    let list = format!("let list: Vec<(u64, $pointer)> = vec![{entries}]; list");
    format!("macro_rules! {name} {{ ($function:ident as $pointer:ty) => {{{{ {list} }}}} }}\n")
}

fn write(file: &str, seeds: Range<u64>) -> std::io::Result<()> {
    let mut code = String::new();
    for seed in seeds.clone() {
        code += &format!("mod m{seed} {{\nuse super::*;\n{}}}\n", source(&Spec::generate(seed)));
        code += &format!("pub use m{seed}::M{seed};\n");
    }
    code += &list_macro("all_machines", seeds.clone());
    code += &list_macro("sampled_machines", seeds.filter(|seed| seed.is_multiple_of(SAMPLE_STEP)));
    std::fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join(file), code)
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed=FSM_REFERENCE_SEEDS");
    let Range { start, end } = seeds();
    let middle = start + (end - start).div_ceil(2);
    write("first_half.rs", start..middle)?;
    write("second_half.rs", middle..end)
}
