//! Two gunmen watch a player bob in and out of sight. The one with a latency does not twitch.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Gunman(sees_player: bool, latency: Duration) {
        State Cover { latency (latency); transition Aim if sees_player; }
        State Aim { latency (latency); transition Cover if !sees_player; }
    }
}

/// A character for each 100 ms: `#` while the player is in sight.
const SIGHT: &str = "..#.##.#..#.############.#.##.######.........#.#...";

fn main() -> Result<(), Error> {
    println!("player in sight      {SIGHT}");
    for latency in [0, 300] {
        let mut gunman = Gunman::new();
        print!("aims, {latency:3} ms latency ");
        for sight in SIGHT.chars() {
            gunman.process(Duration::from_millis(100), sight == '#', Duration::from_millis(latency))?;
            print!("{}", if gunman.is_in(GunmanState::Aim) { '#' } else { '.' });
        }
        println!();
    }
    Ok(())
}
