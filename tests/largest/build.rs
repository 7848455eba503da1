//! Writes a machine of 4,096 states: 63 that nest, around a ring of 4,033 leaves.

use std::path::Path;

const LEVELS: usize = 63;
const LEAVES: usize = 4096 - LEVELS;

fn main() -> std::io::Result<()> {
    let outer: String = (0..LEVELS).map(|level| format!("State Level{level} {{ OnExit {{ *count += 1; }}\n")).collect();
    let leaf = |leaf| {
        let next = (leaf + 1) % LEAVES;
        format!("State Leaf{leaf} {{ OnEnter {{ *count += 1; }} transition Leaf{next}; }}\n")
    };
    let (leaves, ends) = ((0..LEAVES).map(leaf).collect::<String>(), "}".repeat(LEVELS));
    let source =
        format!("fsm_runtime::state_machine! {{ machine Largest(count: &mut u32) {{ {outer}{leaves}{ends} }} }}");
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets it")).join("largest.rs"), source)
}
