//! A pause menu as a stack of screens. The level below keeps its data and its clock.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Screens(volume: &mut u8) {
        events { Escape, Down, Confirm }
        stack;
        transition pop on Escape;

        State Playing {
            let coins: u32 = 0;
            OnEvery(1s) { *coins += 1; }
            OnPause { println!("  the music fades"); }
            OnResume { println!("  back after {:?} of play, with {coins} coins", fsm.time_in_state()); }
            transition push Paused on Escape;
        }
        State Paused {
            State ResumeButton {
                transition OptionsButton on Down;
                transition pop on Confirm;
            }
            State OptionsButton {
                transition QuitButton on Down;
                transition push Options on Confirm;
            }
            State QuitButton {
                transition ResumeButton on Down;
                transition clear Quit on Confirm;
            }
        }
        State Options {
            OnEvent(Down) { *volume = volume.saturating_sub(1); }
        }
        State Quit { final; }
    }
}

fn main() -> Result<(), Error> {
    use ScreensEvent::{Confirm, Down, Escape};

    let (mut screens, mut volume) = (Screens::new(), 10);
    screens.process(Duration::from_secs(2), &mut volume)?;
    for key in [Escape, Down, Confirm, Down, Escape, Escape, Escape, Down, Down, Confirm] {
        screens.send(key.clone(), &mut volume)?;
        screens.process(Duration::from_secs(1), &mut volume)?;
        let below: Vec<_> = screens.stack().collect();
        println!("{key:?}: {} over {below:?}, volume {volume}", screens.state());
    }
    Ok(())
}
