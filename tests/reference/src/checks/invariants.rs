//! What holds with real chance, where the interpreter cannot follow.

use super::for_each_script;
use super::rules::assert_legal;
use crate::probe::Odds;
use crate::script::record;
use crate::token::Token;

#[test]
fn states_credits_and_degrees_stay_legal_and_stop_balances_every_entry() {
    for odds in [Odds::Certain, Odds::Real] {
        for_each_script(2, odds, |case, script| assert_legal(&script, &script.play(&mut *case.seeded(script.seed))));
    }
}

#[test]
fn state_data_is_dropped_once_by_stop_or_with_the_machine() {
    for_each_script(2, Odds::Real, |case, mut script| {
        let (mut machine, before) = (case.seeded(script.seed), Token::live());
        script.play(&mut *machine);
        assert_eq!(Token::live(), before, "after stop");
        script.calls.pop();
        script.play(&mut *machine);
        drop(machine);
        assert_eq!(Token::live(), before, "after the drop of a running machine");
    });
}

#[test]
fn one_seed_gives_one_trace() {
    for_each_script(1, Odds::Real, |case, script| {
        let play = || script.play(&mut *case.seeded(script.seed));
        script.assert_same(&play(), &play());
    });
}

#[test]
fn a_clone_continues_the_trace() {
    for_each_script(1, Odds::Real, |case, script| {
        let (mut machine, mut probe) = (case.seeded(script.seed), script.probe());
        let clone_and_call = |&call| {
            machine = machine.fork();
            record(&mut *machine, call, &mut probe)
        };
        let trace: Vec<_> = script.calls.iter().map(clone_and_call).collect();
        script.assert_same(&script.play(&mut *case.seeded(script.seed)), &trace);
    });
}

#[test]
fn no_call_allocates() {
    for_each_script(3, Odds::Real, |case, script| {
        let (mut machine, mut probe) = (case.seeded(script.seed), script.probe());
        let allocations = allocation_counter::measure(|| {
            for &call in &script.calls {
                machine.call(call, &mut probe);
                probe.finish_call();
            }
        });
        assert_eq!(allocations.count_total, 0);
    });
}
