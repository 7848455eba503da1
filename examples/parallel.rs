//! A hero whose legs and arms act on their own, and who carries on after a stun by deep history.

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Hero {
        events { Jump, Land, Draw, Stun, Recover }

        State Awake {
            parallel;
            history deep;
            transition Stunned on Stun;

            State Legs {
                State Standing { transition Jumping on Jump; }
                State Jumping { transition Standing on Land; }
            }
            State Arms {
                State Empty { transition Armed on Draw if fsm.is_in(Standing); }
                State Armed {}
            }
        }
        State Stunned { transition Awake on Recover; }
    }
}

fn main() -> Result<(), Error> {
    use HeroEvent::{Draw, Jump, Land, Recover, Stun};
    let mut hero = Hero::new();
    for event in [Jump, Draw, Land, Draw, Stun, Recover] {
        let name = format!("{event:?}");
        let outcome = format!("{:?}", hero.send(event)?);
        println!("{name:8} {outcome:13} {:?}", hero.active_states().collect::<Vec<_>>());
    }
    Ok(())
}
