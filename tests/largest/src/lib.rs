//! The largest machine that the language allows.
#![cfg(test)]

use std::time::Duration;

include!(concat!(env!("OUT_DIR"), "/largest.rs"));

const LEVELS: u32 = 63;
const LEAVES: u32 = 4096 - LEVELS;

#[test]
fn runs_on_a_one_mebibyte_stack() {
    let run = || {
        let (mut machine, mut count) = (Largest::new(), 0);
        let ticks = LEAVES + 7;
        for _ in 0..ticks {
            machine.process(Duration::ZERO, &mut count).unwrap();
        }
        assert_eq!((LargestState::ALL.len(), machine.active_states().count()), (4096, 64));
        assert_eq!(machine.state(), LargestState::Leaf7);
        machine.stop(&mut count);
        assert_eq!(count, 1 + ticks + LEVELS, "each entry of a leaf counts, and each exit of a level");
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}
