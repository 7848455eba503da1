//! What a crowd allocates.

use allocation_counter::measure;
use fsm_runtime::{Crowd, for_each_by_state};

use crate::ms;
use crate::zoo::{Signal, Trace, Zoo};

#[test]
fn a_crowd_adds_at_most_16_bytes_to_each_agent() {
    const AGENTS: usize = 50_000;
    let used = measure(|| drop((0..AGENTS).map(|_| (Zoo::new(), 0_u64)).collect::<Crowd<_, _>>()));
    let added = used.bytes_max as usize + size_of::<Crowd<Zoo, u64>>() - AGENTS * (size_of::<Zoo>() + size_of::<u64>());
    assert!(added <= AGENTS * 16, "{added} bytes");
}

#[test]
fn ticks_events_and_replacing_agents_allocate_nothing() {
    let mut crowd = Crowd::seeded(1);
    crowd.extend((0..257).map(|seed| (Zoo::seeded(seed), Trace::default())));
    let used = measure(|| {
        for tick in 0..300 {
            crowd.process(ms(16), |turn, trace| turn.run((trace,))).unwrap();
            let first = crowd.iter().next().unwrap().id;
            crowd.remove(first);
            crowd.insert(Zoo::new(), Trace::default());
            if tick % 100 == 0 {
                crowd.broadcast(Signal::Leave, |turn, trace| turn.run((trace,))).unwrap();
            }
        }
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn taking_a_slice_by_state_allocates_nothing() {
    let mut agents: Vec<_> = (0..300).map(|seed| (Zoo::seeded(seed), Trace::default())).collect();
    let mut tick = || for_each_by_state(&mut agents, |it| it.0.state(), |it| it.0.process(ms(40), &mut it.1).unwrap());
    assert_eq!(measure(|| (0..9).for_each(|_| tick())).count_total, 0);
    assert!(agents.iter().all(|agent| agent.1.len > 0));
}
