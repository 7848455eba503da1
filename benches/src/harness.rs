//! Times contenders in turn, in one process, and checks that they all did the same work.

use std::time::{Duration, Instant};

use fsm_runtime::Stream;

/// Rounds go on until there have been this many and this much time has passed.
const MIN_ROUNDS: usize = 9;
const MIN_TIME: Duration = Duration::from_millis(1500);

/// How many operations make a round short enough to fit between interruptions.
pub const ROUND: usize = if cfg!(debug_assertions) { 4_000 } else { 100_000 };

/// One way to do a round of work. It keeps its state from round to round, and returns a checksum.
pub struct Contender<'a> {
    name: &'static str,
    round: Box<dyn FnMut() -> u64 + 'a>,
}

pub fn contender<'a>(name: &'static str, round: impl FnMut() -> u64 + 'a) -> Contender<'a> {
    Contender { name, round: Box::new(round) }
}

/// Prints each contender's best time for one of a round's `operations`, and its ratio to the first's.
///
/// The best of many short rounds is the one that other processes disturbed least.
pub fn compare(title: &str, operations: usize, mut contenders: Vec<Contender<'_>>) {
    let mut best = vec![Duration::MAX; contenders.len()];
    let started = Instant::now();
    let mut rounds = 0;
    while rounds < MIN_ROUNDS || started.elapsed() < MIN_TIME {
        let mut expected = None;
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            let start = Instant::now();
            let checksum = (contender.round)();
            *best = start.elapsed().min(*best);
            assert_eq!(checksum, *expected.get_or_insert(checksum), "{title}: {} did other work", contender.name);
        }
        rounds += 1;
    }
    println!("{title}");
    for (contender, time) in contenders.iter().zip(&best) {
        let nanos = time.as_secs_f64() * 1e9 / operations as f64;
        println!("  {:<28}{nanos:>10.2} ns {:>7.2}x", contender.name, time.div_duration_f64(best[0]));
    }
}

/// The same input on every run.
pub fn random() -> Stream {
    Stream::seeded(2027)
}
