//! A sentry whose enemy hovers at the edge of its sight. The oscillation detector catches it, and `latency` cures it.

use std::time::Duration;

use fsm_runtime::observe::OscillationDetector;
use fsm_runtime::{Drive, Error, state_machine};

state_machine! {
    machine Jittery(distance: f32) {
        State Watch { transition Alert if distance < 100.0; }
        State Alert { transition Watch if distance >= 100.0; }
    }

    /// A line must now match on every tick for 200 ms before it is taken.
    machine Steady(distance: f32) {
        State Watch {
            latency 200ms;
            transition Alert if distance < 100.0;
        }
        State Alert {
            latency 200ms;
            transition Watch if distance >= 100.0;
        }
    }
}

/// The enemy bobs around the threshold for two seconds, then comes close.
fn distance(frame: u32) -> f32 {
    match frame {
        100.. => 40.0,
        _ if frame % 8 < 4 => 101.0,
        _ => 99.0,
    }
}

fn patrol<Sentry: Drive<(f32,)>>(mut sentry: Sentry) -> Result<(), Error> {
    let mut detector = OscillationDetector::default();
    for frame in 0..150 {
        sentry.observed(&mut detector).process(Duration::from_millis(20), (distance(frame),))?;
    }
    let reports = detector.take_reports();
    println!("{} ends in {}; oscillations: {}", Sentry::CHART.name(), sentry.state(), reports.len());
    for report in reports {
        println!("  {report}");
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    patrol(Jittery::new())?;
    patrol(Steady::new())
}
