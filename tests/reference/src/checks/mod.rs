//! The tests. Each file makes one kind of claim about the generated machines, except `rules`, which they share.

mod agreement;
mod crowd;
mod faults;
mod invariants;
mod rules;
mod saving;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::compiled::{Case, cases};
use crate::probe::Odds;
use crate::script::Script;

/// Checks `runs` scripts on each machine. A machine stops at its first failure, and the others go on.
fn for_each_script(runs: u64, odds: Odds, check: impl Fn(&Case, Script)) {
    let passes = |case: &Case| {
        let check_all = || (0..runs).for_each(|run| check(case, Script::new(&case.spec, run, odds)));
        catch_unwind(AssertUnwindSafe(check_all)).is_ok()
    };
    let failed: Vec<u64> = cases().iter().filter(|case| !passes(case)).map(|case| case.spec.seed).collect();
    assert!(failed.is_empty(), "{} machines failed: {failed:?}", failed.len());
}
