//! What each observer adds to a frame.

use fsm_runtime::Observer;
use fsm_runtime::observe::{OscillationDetector, Recorder};

use crate::guard::DT;
use crate::harness::{Contender, compare, contender};
use crate::kinds::{Frame, frames, play};
use crate::large::machines::Leaves32;

struct Empty;

impl Observer for Empty {}

/// `tidy` drops what a round has left in the observer.
fn observed<'a, O: Observer + 'a>(
    name: &'static str,
    frames: &'a [Frame],
    observer: O,
    tidy: fn(&mut O),
) -> Contender<'a> {
    let mut watched = (Leaves32::new(), observer);
    contender(name, move || {
        tidy(&mut watched.1);
        play(
            frames,
            &mut watched,
            |(machine, observer), key, world| _ = machine.observed(observer).send(key, world).unwrap(),
            |(machine, observer), world| machine.observed(observer).process(DT, world).unwrap(),
        )
    })
}

pub fn run() {
    let (frames, mut machine) = (&frames()[..10_000], Leaves32::new());
    let unobserved = || {
        play(
            frames,
            &mut machine,
            |machine, key, world| _ = machine.send(key, world).unwrap(),
            |machine, world| machine.process(DT, world).unwrap(),
        )
    };
    let contenders = vec![
        contender("no observer", unobserved),
        observed("an empty one", frames, Empty, |_| {}),
        observed("Recorder", frames, Recorder::new(), Recorder::clear),
        observed("OscillationDetector", frames, OscillationDetector::default(), |detector| _ = detector.take_reports()),
    ];
    compare("observers of 32 leaves, where one frame in four makes a transition", frames.len(), contenders);
}
