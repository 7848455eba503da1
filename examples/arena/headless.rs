//! Every kind of machine, with no window and a player who runs a set course.

use std::io::Write;
use std::time::{Duration, Instant};

use crate::options::Options;
use crate::simulation::{Arena, Kind};

pub const DT: Duration = Duration::from_micros(16_667);

pub fn run(options: &Options, out: &mut impl Write) -> Result<(), String> {
    let mut print = |line: String| writeln!(out, "{line}").map_err(|error| format!("cannot print: {error}"));
    let Options { agents, ticks, .. } = options;
    print(format!(
        "{agents} agents, {ticks} ticks. Times are medians per tick, in ms; the whole adds movement and counting."
    ))?;
    print(format!("{:<22}{:>8}{:>8}  agents per state", "machine", "AI", "whole"))?;
    for (kind, wants_xml) in Kind::ALL.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        if wants_xml && kind.file().is_none() {
            continue;
        }
        let mut arena = Arena::new(*agents, &options.machines, kind, wants_xml);
        let (mut ai, mut whole) = (Vec::new(), Vec::new());
        for _ in 0..*ticks {
            let start = Instant::now();
            arena.tick(DT, arena.world.course());
            whole.push(start.elapsed());
            ai.push(arena.ai_time);
            if let Some(error) = arena.error() {
                return Err(error.to_owned());
            }
        }
        let states: Vec<_> = arena.census.counts().iter().map(|(state, count)| format!("{state} {count}")).collect();
        let name = format!("{}, {}", kind.name(), arena.source());
        print(format!("{name:<22}{:>8.3}{:>8.3}  {}", median_ms(ai), median_ms(whole), states.join(", ")))?;
    }
    Ok(())
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

#[test]
fn every_kind_gets_a_line() {
    let mut out = Vec::new();
    run(&Options::parse(["--agents", "7", "--ticks", "1"]).unwrap(), &mut out).unwrap();
    let out = String::from_utf8(out).unwrap();
    assert_eq!((out.matches(", inline").count(), out.matches(", XML").count()), (6, 5), "{out}");
    assert!(out.lines().any(|line| line.starts_with("inertial, XML") && line.ends_with("  SPAWN 7")), "{out}");
}

#[test]
fn a_missing_machine_is_an_error() {
    let error = run(&Options::parse(["--ticks", "1", "--machines", "nowhere"]).unwrap(), &mut Vec::new()).unwrap_err();
    assert!(error.contains("classic.xml"), "{error}");
}
