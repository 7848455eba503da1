//! One agent's error or panic.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fsm_runtime::{Crowd, Error, state_machine};

use crate::ms;

#[derive(Default)]
struct Mind {
    is_torn: bool,
    panics: bool,
    ticks: u32,
}

state_machine! {
    machine Ditherer(mind: &mut Mind) {
        State Calm {
            OnUpdate {
                if mind.panics { resume_unwind(Box::new(())); }
                mind.ticks += 1;
            }
            transition Left if mind.is_torn;
        }
        State Left { transition Right on enter if mind.is_torn; }
        State Right { transition Left on enter if mind.is_torn; }
        #[fsm(external)]
        State Wait { transition Calm after 30ms; }
    }
}

#[test]
fn errors_come_with_their_ids_and_stop_no_one_else() {
    let mut crowd = Crowd::new();
    let minds = (0..600).map(|number| Mind { is_torn: number % 250 == 3, ..Mind::default() });
    let ids: Vec<_> = minds.map(|mind| crowd.insert(Ditherer::new(), mind)).collect();
    let shared = crowd.iter().map(|it| (it.to_machine(), Mind { ..*it.data })).collect::<Crowd<_, _>>();

    let faults = crowd.process(ms(1), |turn, mind| turn.run((mind,))).unwrap_err();
    assert_eq!(faults.iter().map(|fault| fault.0).collect::<Vec<_>>(), [ids[3], ids[253], ids[503]]);
    assert!(faults.iter().all(|fault| matches!(fault.1, Error::FlipFlop { .. })));
    assert!(crowd.data().iter().all(|mind| mind.ticks == 1));
    let message = faults.to_string();
    assert!(message.starts_with("agent 3: `Ditherer` is flip-flopping"), "{message}");
    assert!(message.ends_with("(the first of 3 agents with an error)"), "{message}");

    assert_eq!({ shared }.par_process(ms(1), |turn, mind| turn.run((mind,))), Err(faults));
    assert_eq!(crowd.process(ms(1), |turn, mind| turn.run((mind,))), Ok(()));
}

#[test]
fn an_agent_that_moved_and_then_panicked_is_ticked_in_its_new_state() {
    state_machine! {
        machine Stumbler(steps: &mut u32) {
            State Stand { transition Walk; }
            State Walk { OnEnter { resume_unwind(Box::new(())); } OnUpdate { *steps += 1; } }
        }
    }
    let mut crowd = Crowd::new();
    let id = crowd.insert(Stumbler::new(), 0);
    let tick = |crowd: &mut Crowd<Stumbler, u32>| crowd.process(ms(1), |turn, steps| turn.run((steps,))).unwrap();
    for is_in_tick in [true, false] {
        crowd.update(id, |it, steps| it.reset(steps)).unwrap().unwrap();
        let panicked = catch_unwind(AssertUnwindSafe(|| match is_in_tick {
            true => tick(&mut crowd),
            false => _ = crowd.update(id, |it, steps| it.set_state(StumblerState::Walk, steps)),
        }));
        assert!(panicked.is_err());
        tick(&mut crowd);
    }
    assert_eq!(crowd.data(), [2]);
}

#[test]
fn the_crowd_goes_on_after_a_panic() {
    let mut crowd: Crowd<_, _> = (0..600).map(|_| (Ditherer::new(), Mind::default())).collect();
    let sleeper = crowd.insert(Ditherer::new(), Mind::default());
    crowd.update(sleeper, |it, mind| it.set_state(DithererState::Wait, mind)).unwrap().unwrap();
    let mut tick = |panics| {
        crowd.data_mut()[1].panics = panics;
        let has_panicked = catch_unwind(AssertUnwindSafe(|| crowd.process(ms(10), |turn, mind| turn.run((mind,)))));
        (has_panicked.is_err(), crowd.get(sleeper).unwrap().state())
    };
    let (waits, calm) = (DithererState::Wait, DithererState::Calm);
    assert_eq!([tick(true), tick(false), tick(false)], [(true, waits), (false, waits), (false, calm)]);
    assert!(crowd.data()[1..600].iter().all(|mind| mind.ticks == 2));
}
