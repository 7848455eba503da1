//! A fighter whose blows are drawn by weight, and who sometimes slips. One seed replays one fight.

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Fighter(stamina: f32) {
        events { Opening }
        transition Slip on Opening chance 10%;
        transition choose { Punch: 1, Kick: 3.0 * stamina } on Opening;

        State Ready {}
        State Punch {}
        State Kick {}
        State Slip {}
    }
}

fn main() -> Result<(), Error> {
    for (seed, stamina) in [(1, 1.0), (1, 1.0), (2, 1.0), (2, 0.1)] {
        let mut fighter = Fighter::seeded(seed);
        print!("seed {seed}, stamina {stamina:.1}:");
        for _ in 0..12 {
            fighter.send(FighterEvent::Opening, stamina)?;
            print!(" {:5}", fighter.state());
        }
        println!();
    }
    Ok(())
}
