//! The agents of a crowd are told apart.

use fsm_runtime::observe::{OscillationDetector, Recorder};
use fsm_runtime::{Crowd, state_machine};

use crate::ms;
use crate::timeline::view;

state_machine! {
    machine Sleeper(is_restless: bool) {
        State Doze { transition Left after 1s; }
        State Left { transition Right if is_restless; }
        State Right { transition Left; }
    }
}

#[test]
fn each_agent_has_its_own_reports_and_timeline_even_while_it_sleeps() {
    let (mut crowd, mut observers) = (Crowd::new(), (Recorder::new(), OscillationDetector::default()));
    let ids = [false, true, false].map(|is_restless| crowd.insert(Sleeper::new(), is_restless).to_bits());
    for _ in 0..20 {
        crowd.observed(&mut observers).process(ms(100), |turn, is_restless| turn.run((*is_restless,))).unwrap();
    }
    let reports: Vec<_> = observers.1.reports().iter().map(|report| (report.agent, report.time)).collect();
    assert_eq!(reports, [(Some(ids[1]), ms(1700))]);
    let rows = view(&observers.0);
    for id in ids {
        assert!(rows.contains(&format!("agent {id} | Sleeper | Sleeper > Doze | 0-1000")), "{rows:?}");
    }
}
