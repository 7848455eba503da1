//! `history` and `history deep`.

use crate::trace::Run;
use crate::trace::Signal::*;

macro_rules! remembering {
    ($name:ident, $($history:tt)*) => {
        traced!($name(t) {
            Traced P {
                $($history)*;
                transition Out on U;
                Traced A { transition B2 on T; }
                Traced B { Traced B1 {} Traced B2 {} }
            }
            Traced Out { transition P on U; transition A on V; }
        });
    };
}

remembering!(Shallow, history);
remembering!(Deep, history deep);

#[test]
fn history_enters_the_last_child_and_then_its_initial_one() {
    let mut run = Run::<Shallow>::started();
    run.send(T);
    assert_eq!(run.sends([U, U]), "-B2 -B -P +Out|-Out +P +B +B1");
}

#[test]
fn deep_history_restores_every_level() {
    let mut run = Run::<Deep>::started();
    run.sends([T, U]);
    assert_eq!(run.send(U), "-Out +P +B +B2");
}

#[test]
fn naming_the_initial_child_starts_afresh() {
    let mut run = Run::<Deep>::started();
    run.sends([T, U]);
    assert_eq!(run.send(V), "-Out +P +A");
}
