//! Parameters and locals.

use std::rc::Rc;

use fsm_runtime::state_machine;

use crate::trace::Run;
use crate::trace::Signal::*;

#[test]
fn data_is_set_on_each_entry_and_shared_with_descendants() {
    traced!(M(t) {
        let entries: u32 = 0;
        transition P(*n) on N(n) do { *entries += 1; };
        State Idle {}
        State P(start: u32) {
            let count: u32 = t.eval("let", *start * 10);
            OnEnter { t.say(format_args!("+P{count}")); }
            OnExit { t.say(format_args!("-P{count}/{entries}")); }
            State A { OnUpdate { *count += 1; } transition B if *count % 10 == 2 do { *start = 0; }; }
            State B { OnEnter { t.say(format_args!("+B{start}")); } }
        }
    });
    let mut run = Run::<M>::started();
    assert_eq!(run.send(N(1)), "let +P10");
    assert_eq!(run.ticks(2, 1), "|+B0");
    assert_eq!(run.send(N(2)), "-P12/1 let +P20");
}

#[test]
fn arguments_may_read_the_data_of_the_state_that_exits() {
    traced!(M(t) {
        State Idle { transition Count(1) on T; }
        State Count(n: u32) { OnEnter { t.say(n); } transition Count(*n * 2) on T; }
    });
    assert_eq!(Run::<M>::started().sends([T, T, T]), "1|2|4");
}

#[test]
fn data_is_dropped_after_on_exit_and_with_the_machine() {
    state_machine! {
        machine Keeper(token: &Rc<()>, counts: &mut Vec<usize>) {
            events { Go }
            State A {
                let kept: Rc<()> = token.clone();
                OnExit { counts.push(Rc::strong_count(token)); }
                transition B on Go do { counts.push(Rc::strong_count(token)); };
            }
            State B { let kept: Rc<()> = token.clone(); }
        }
    }
    let (mut keeper, token, mut counts) = (Keeper::new(), Rc::new(()), Vec::new());
    keeper.send(KeeperEvent::Go, &token, &mut counts).unwrap();
    assert_eq!((counts, Rc::strong_count(&token)), (vec![2, 1], 2));
    drop(keeper);
    assert_eq!(Rc::strong_count(&token), 1);
}
