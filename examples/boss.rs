//! A boss with three phases. A stun interrupts the fight, which then goes on in the same phase.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

state_machine! {
    machine Boss(health: &mut u32) {
        events { Hit(u32), Parried }
        // `OnBefore` leaves the event for the lines below; `OnEvent` would consume it.
        OnBefore(Hit(damage)) { *health = health.saturating_sub(*damage); }
        transition Dead on Hit if *health == 0;

        State Fight {
            history;
            transition Stunned on Parried;

            State Duel {
                // History runs `OnEnter` again after a stun, so what happens once goes in `do`.
                transition Sorcery if *health <= 200 do { println!("  \"Burn!\""); };
                State Stalk { transition Slash after 1s; }
                State Slash { transition Stalk after 500ms; }
            }
            State Sorcery {
                transition Frenzy if *health <= 100 do { println!("  \"Enough!\""); };
                State Chant { transition choose { Fireball: 3, Summon: 1 } after 500ms; }
                State Fireball { transition Chant after 500ms; }
                State Summon { transition Chant after 1s; }
            }
            State Frenzy {
                OnEvery(500ms) { println!("  a shockwave"); }
                transition stay on Parried do { println!("  he shrugs off the parry"); };
            }
        }
        State Stunned { transition Fight after 1s; }
        State Dead { final; }
    }
}

fn main() -> Result<(), Error> {
    let (mut boss, mut health) = (Boss::seeded(7), 300);
    let mut turn = 0;
    while !boss.is_done() {
        turn += 1;
        boss.process(Duration::from_millis(500), &mut health)?;
        let blow = if turn % 7 == 0 { BossEvent::Parried } else { BossEvent::Hit(22) };
        boss.send(blow, &mut health)?;
        println!("health {health:3}: {}", boss.state());
    }
    Ok(())
}
