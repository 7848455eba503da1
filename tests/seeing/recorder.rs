//! What an observer is told, and in what order.

use fsm_runtime::observe::{Observer, OscillationDetector, Recorder};
use fsm_runtime::state_machine;

use crate::ms;

state_machine! {
    pub machine Worker() {
        events { Tired, Rested }
        stack;
        State Work {
            State Dig { transition push Rest on Tired; }
        }
        State Rest { transition pop on Rested; }
    }

    pub machine Mood() {
        events { Sleep, Wake }
        State Awake {
            fuzzy;
            history;
            transition Asleep on Sleep;
            State Calm { transition Angry by 1.0; }
            State Angry {}
        }
        State Asleep { transition Awake on Wake; }
    }

    pub machine Twins() {
        parallel;
        State Left { machine Arm(); }
        State Right { machine Arm(); }
    }

    pub machine Arm() {
        State Busy { machine Hand(); }
    }

    pub machine Hand() {
        State Open { transition Shut after 1s; }
        State Shut {}
    }
}

#[test]
fn a_stack_pauses_and_resumes() {
    let (mut worker, mut recorder) = (Worker::new(), Recorder::new());
    worker.observed(&mut recorder).start().unwrap();
    assert_eq!(recorder.take_log(), ["enter Worker", "enter Work", "enter Dig"]);
    worker.observed(&mut recorder).send(WorkerEvent::Tired).unwrap();
    assert_eq!(
        recorder.take_log(),
        ["Dig -> Rest", "pause Dig", "pause Work", "enter Rest", "event Tired: Transitioned"]
    );
    worker.observed(&mut recorder).send(WorkerEvent::Tired).unwrap();
    assert_eq!(recorder.take_log(), ["event Tired: Ignored"]);
    worker.observed(&mut recorder).send(WorkerEvent::Rested).unwrap();
    assert_eq!(
        recorder.take_log(),
        ["Rest -> Work", "exit Rest", "resume Work", "resume Dig", "event Rested: Transitioned"]
    );
    worker.observed(&mut recorder).stop();
    assert_eq!(recorder.take_log(), ["exit Dig", "exit Work", "exit Worker"]);
}

#[test]
fn degrees_are_recorded_as_they_change_lapse_and_are_restored() {
    let (mut mood, mut recorder) = (Mood::seeded(1), Recorder::new());
    let degrees = |recorder: &mut Recorder| {
        recorder.take_log().iter().filter_map(|line| line.strip_prefix("degree ")).collect::<Vec<_>>().join(", ")
    };
    mood.observed(&mut recorder).start().unwrap();
    assert_eq!(degrees(&mut recorder), "Calm: 1, Angry: 0");
    mood.observed(&mut recorder).process(ms(10)).unwrap();
    assert_eq!(degrees(&mut recorder), "Calm: 0, Angry: 1");
    mood.observed(&mut recorder).process(ms(10)).unwrap();
    assert_eq!(degrees(&mut recorder), "");
    mood.observed(&mut recorder).send(MoodEvent::Sleep).unwrap();
    assert_eq!(degrees(&mut recorder), "Angry: 0");
    mood.observed(&mut recorder).send(MoodEvent::Wake).unwrap();
    assert_eq!(degrees(&mut recorder), "Angry: 1");
}

#[test]
fn one_sub_machine_in_two_places_is_told_apart() {
    let (mut twins, mut recorder) = (Twins::new(), Recorder::new());
    twins.start().unwrap();
    twins.observed(&mut recorder).process(ms(1000)).unwrap();
    let side = |side| {
        [
            format!("{side}/Busy/Open -> {side}/Busy/Shut"),
            format!("exit {side}/Busy/Open"),
            format!("enter {side}/Busy/Shut"),
        ]
    };
    assert_eq!(recorder.take_log(), [side("Left"), side("Right")].concat());
}

#[test]
fn each_agent_has_its_own_clock_which_starts_before_its_first_tick() {
    let mut recorder = Recorder::new();
    for (agent, dt) in [(7, 1000), (u64::MAX, 3000)] {
        recorder.agent(agent);
        Hand::new().observed(&mut recorder).process(ms(dt)).unwrap();
    }
    let entries = recorder.records().iter().map(|record| format!("{:?} {record}", record.time));
    assert_eq!(
        entries.filter(|line| line.contains("enter") && !line.contains("Hand")).collect::<Vec<_>>(),
        [
            "0ns agent 7: enter Open",
            "1s agent 7: enter Shut",
            "0ns agent 18446744073709551615: enter Open",
            "3s agent 18446744073709551615: enter Shut"
        ]
    );
}

#[test]
fn different_machines_share_a_recorder() {
    let mut recorder = Recorder::new();
    Hand::new().observed(&mut recorder).start().unwrap();
    recorder.clear();
    Worker::new().observed(&mut recorder).start().unwrap();
    assert_eq!(recorder.take_log(), ["enter Worker", "enter Work", "enter Dig"]);
}

#[test]
fn a_pair_tells_both_everything() {
    let run = |observer: &mut dyn Observer| {
        observer.agent(3);
        Mood::seeded(1).observed(observer).process(ms(10)).unwrap();
        let mut worker = Worker::new();
        worker.observed(observer).send(WorkerEvent::Tired).unwrap();
        worker.observed(observer).send(WorkerEvent::Rested).unwrap();
    };
    let (mut alone, mut all) = (Recorder::new(), (Recorder::new(), (OscillationDetector::default(), Recorder::new())));
    run(&mut alone);
    run(&mut all);
    assert_eq!([all.0.records(), all.1.1.records()], [alone.records(); 2]);
}
