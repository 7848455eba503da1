//! Habits from other libraries.

use fsm_runtime::state_machine;

state_machine! {
    machine Door(power: bool) {
        events { Push, Pull }
        state Shut {
            on_enter {}
            OnPush {}
            OnExit() {}
            transition Shut -> Open;
            transition DoorState::Open on DoorEvent::Push;
            transition Open if power on Pull;
            transition Open on Pull when power;
            transition Open on Pull { println!("creak"); };
            on Push => Open;
            println!("shut");
        }
        Open {
            transition Broken after 9s
            transition Shut on Push;
            transition Shut on Pull { }
        }
        State Broken;
    }
}

fn main() {}
