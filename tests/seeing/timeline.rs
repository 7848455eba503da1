//! The recorder's Chrome trace, read back as a viewer would.

use std::collections::BTreeMap;

use fsm_runtime::Outcome;
use fsm_runtime::chart::{Chart, State};
use fsm_runtime::observe::{Observer, Recorder, StateRef};
use serde_json::Value;

use crate::ms;
use crate::recorder::{Hand, Mood, Twins, Worker, WorkerEvent};

/// Each slice as `process | thread | outer > inner | from-to`, in the order that they end; marks and counters likewise.
pub fn view(recorder: &Recorder) -> Vec<String> {
    let trace: Value = serde_json::from_str(&recorder.chrome_trace().to_string()).unwrap();
    let (mut names, mut stacks, mut rows) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for event in trace["traceEvents"].as_array().unwrap() {
        let (process, thread) = (event["pid"].as_u64(), event["tid"].as_u64());
        let (name, time) = (event["name"].as_str().unwrap(), event["ts"].as_f64().unwrap_or_default() / 1000.0);
        let stack = stacks.entry(thread).or_default();
        let row = match event["ph"].as_str().unwrap() {
            "M" => {
                assert_eq!(names.insert(thread.or(process), event["args"]["name"].as_str().unwrap()), None);
                continue;
            }
            "B" => {
                stack.push((name, time));
                continue;
            }
            "E" => {
                let path = stack.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(" > ");
                let (begun, from) = stack.pop().unwrap();
                assert_eq!(begun, name);
                format!("{} | {path} | {from}-{time}", names[&thread])
            }
            "C" => format!("{name} = {} | {time}", event["args"]["degree"]),
            _ => format!("{name} | {time}"),
        };
        rows.push(format!("{} | {row}", names[&process]));
    }
    assert!(stacks.values().all(Vec::is_empty));
    rows
}

fn slices(recorder: &Recorder) -> Vec<String> {
    view(recorder).into_iter().filter(|row| row.matches('|').count() == 3).collect()
}

#[test]
fn nothing_recorded_is_an_empty_trace() {
    assert_eq!(view(&Recorder::new()), [""; 0]);
}

#[test]
fn each_agent_is_a_process() {
    let (mut hands, mut recorder) = ([Hand::new(), Hand::new()], Recorder::new());
    for _ in 0..2 {
        for (agent, hand) in (1..).zip(&mut hands) {
            recorder.agent(agent);
            hand.observed(&mut recorder).process(ms(400 * agent)).unwrap();
        }
    }
    let expected = [
        "agent 1 | Hand | Hand > Open | 0-800",
        "agent 1 | Hand | Hand | 0-800",
        "agent 2 | Open -> Shut | 1600",
        "agent 2 | Hand | Hand > Open | 0-1600",
        "agent 2 | Hand | Hand > Shut | 1600-1600",
        "agent 2 | Hand | Hand | 0-1600",
    ];
    assert_eq!(view(&recorder), expected);
}

#[test]
fn each_parallel_child_is_a_track_that_its_sub_machines_share() {
    let (mut twins, mut recorder) = (Twins::new(), Recorder::new());
    for _ in 0..3 {
        twins.observed(&mut recorder).process(ms(500)).unwrap();
    }
    let expected = [
        "machine | Left | Left > Busy > Open | 0-1000",
        "machine | Right | Right > Busy > Open | 0-1000",
        "machine | Right | Right > Busy > Shut | 1000-1500",
        "machine | Left | Left > Busy > Shut | 1000-1500",
    ];
    assert_eq!(slices(&recorder)[..4], expected);
}

#[test]
fn a_suspended_state_has_no_slice_even_if_recording_began_late() {
    let (mut worker, mut recorder) = (Worker::new(), Recorder::new());
    worker.start().unwrap();
    for event in [WorkerEvent::Tired, WorkerEvent::Rested, WorkerEvent::Tired] {
        worker.observed(&mut recorder).send(event).unwrap();
        worker.observed(&mut recorder).process(ms(10)).unwrap();
    }
    worker.observed(&mut recorder).stop();
    let expected = [
        "Worker > Work > Dig | 0-0",
        "Worker > Work | 0-0",
        "Worker > Rest | 0-10",
        "Worker > Work > Dig | 10-20",
        "Worker > Work | 10-20",
        "Worker > Rest | 20-30",
        "Worker | 0-30",
    ];
    assert_eq!(slices(&recorder), expected.map(|row| format!("machine | Worker | {row}")));
}

#[test]
fn degrees_are_counters() {
    let mut recorder = Recorder::new();
    Mood::seeded(1).observed(&mut recorder).process(ms(10)).unwrap();
    let counters: Vec<_> = view(&recorder).into_iter().filter(|row| row.contains('=')).collect();
    let expected = ["Calm = 1 | 0", "Angry = 0 | 0", "Calm = 0 | 10", "Angry = 1 | 10"];
    assert_eq!(counters, expected.map(|row| format!("machine | {row}")));
}

#[test]
fn names_stay_text() {
    let name = "\"},\\u0041\n\0é🙂";
    let (states, mut recorder) = ([State::new(name, 0, 1, true)], Recorder::new());
    recorder.enter(StateRef::new(Chart { states: &states, edges: &[] }, 0));
    recorder.event(name, Outcome::Handled);
    assert_eq!(
        view(&recorder),
        [format!("machine | event {name}: Handled | 0"), format!("machine | {name} | {name} | 0-0")]
    );
}
