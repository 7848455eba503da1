//! A machine stays legal and usable after bad numbers and panics.
//!
//! Flip-flops and full queues happen in ordinary scripts, so the other checks cover what follows them.

use std::cell::Cell;
use std::time::Duration;

use super::for_each_script;
use super::rules::assert_legal;
use crate::compiled::cases;
use crate::interpreter::Interpreter;
use crate::probe::Odds;
use crate::subject::{Call, Reply};
use crate::token::Token;

#[test]
fn extreme_times_weights_and_factors_do_no_harm() {
    for_each_script(1, Odds::Wild, |case, mut script| {
        for (place, dt) in [(5, Duration::ZERO), (20, Duration::MAX), (21, Duration::from_nanos(1))] {
            script.calls.insert(place, Call::Process(dt));
        }
        assert_legal(&script, &script.play(&mut *case.seeded(script.seed)));
    });
}

#[test]
fn a_panic_leaves_legal_states_and_loses_no_data() {
    let panics = Cell::new(0);
    for_each_script(4, Odds::Real, |case, script| {
        let (mut machine, before) = (case.seeded(script.seed), Token::live());
        let trace = script.play_with_panics(&mut *machine);
        assert_legal(&script, &trace);
        if Token::live() != before {
            script.fail(&trace, trace.len() - 1, "state data outlives stop");
        }
        panics.update(|count| count + trace.iter().filter(|record| record.reply == Reply::Panicked).count());
    });
    assert!(panics.get() >= cases().len(), "only {} calls panicked", panics.get());
}

#[test]
fn after_panics_a_reset_machine_is_as_good_as_new() {
    for_each_script(1, Odds::Certain, |case, mut script| {
        let mut machine = case.seeded(script.seed);
        script.play_with_panics(&mut *machine);
        script.calls.insert(0, Call::Reset);
        script.assert_same(&script.play(&mut Interpreter::new(&case.spec)), &script.play(&mut *machine));
    });
}
