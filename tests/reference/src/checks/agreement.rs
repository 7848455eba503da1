//! Compiled machines do exactly what the interpreter does.

use std::time::Duration;

use super::for_each_script;
use crate::compiled::Case;
use crate::interpreter::Interpreter;
use crate::probe::Odds;
use crate::script::{Record, Script, record};
use crate::subject::{Call, Subject};
use crate::token::Token;

/// The trace, and how much state data is alive after each call.
fn play(script: &Script, subject: &mut dyn Subject) -> (Vec<Record>, Vec<isize>) {
    let (mut probe, before) = (script.probe(), Token::live());
    script.calls.iter().map(|&call| (record(subject, call, &mut probe), Token::live() - before)).unzip()
}

fn compare(case: &Case, script: Script) {
    let (expected, expected_data) = play(&script, &mut Interpreter::new(&case.spec));
    let (actual, actual_data) = play(&script, &mut *case.seeded(script.seed));
    script.assert_same(&expected, &actual);
    if let Some(index) = expected_data.iter().zip(&actual_data).position(|(expected, actual)| expected != actual) {
        let complaint = format!("{} values are alive, not {}", actual_data[index], expected_data[index]);
        script.fail(&actual, index, &complaint);
    }
}

#[test]
fn handlers_replies_states_and_data_match_the_interpreter() {
    for_each_script(6, Odds::Certain, compare);
}

#[test]
fn machines_match_the_interpreter_after_the_longest_tick() {
    for_each_script(1, Odds::Certain, |case, mut script| {
        script.calls.insert(20, Call::Process(Duration::MAX));
        script.calls.insert(30, Call::Process(Duration::MAX));
        compare(case, script);
    });
}
