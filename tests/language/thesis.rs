//! The worked examples in the user guide of Alapont's thesis (Annex 1, chapter 2, section 4).

use fsm_runtime::Outcome::{Deferred, Ignored};
use fsm_runtime::state_machine;

use crate::trace::{assert_shares, ms};

state_machine! {
    machine Fighter {
        events { Attack, Defend, Relax }
        transition Defense on Defend;
        transition Idle on Relax;
        State Idle { transition choose { Punch: 50, Kick: 50 } on Attack; }
        State Defense { transition choose { Punch: 75, Kick: 75 } on Attack; }
        State Punch { transition stay on Attack; }
        State Kick { transition stay on Attack; }
    }

    machine Car {
        events { Ignite, SwitchOff }
        transition Stopped on SwitchOff;
        State Stopped { transition Stalled on Ignite chance 10%; transition Started on Ignite; }
        State Started {}
        State Stalled {}
    }

    machine Gunman(sees_player: bool) {
        events { Grenade }
        State Cover { latency 500ms; transition Aim if sees_player; }
        State Aim { latency 500ms; transition Cover if !sees_player; transition Cover on Grenade; }
    }

    machine Worker {
        events { NoWood, Tired, Finished }
        stack;
        transition push Collect on NoWood;
        transition push Rest on Tired;
        transition pop on Finished;
        State Build {}
        State Collect { priority 1; }
        State Rest { priority 2; }
    }

    machine Wizard {
        events { Hurt, Shot, Quiet }
        stack;
        transition push Heal on Hurt;
        transition push Cover on Shot;
        State Attack {}
        State Heal { priority 1; transition stay on Shot; transition pop on _; }
        State Cover { priority 1; transition pop on Quiet; }
    }

    machine Face {
        events { Sniff, Listen, Relax }
        concurrent max 2;
        State Mouth { credits 1; transition Nose on Sniff; }
        State Eyes { credits 1; transition Ears on Listen; }
        State Nose { transition Mouth on Relax; }
        State Ears { transition Eyes on Relax; }
    }

    machine Soldier {
        events { Wounded, UnderFire, Safe }
        concurrent max 2;
        State Shoot { credits 2; transition Heal on Wounded; transition Cover on UnderFire; }
        State Heal { transition Shoot on Safe; }
        State Cover { transition Shoot on Safe; }
    }

    machine Lookout { State Scan {} }

    machine Tactician {
        events FighterEvent;
        State Duel { machine Fighter(); transition Watch after 1s; }
        State Watch { machine Lookout(); }
    }
}

/// The active states after each event.
fn play<M: fsm_runtime::Drive<()>>(events: impl IntoIterator<Item = M::Event>) -> String {
    let mut machine = M::seeded(1);
    let states = events.into_iter().map(|event| {
        machine.send(event, ()).unwrap();
        machine.active_states().map(|state| state.to_string()).collect::<Vec<_>>().join("+")
    });
    states.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_fighter_punches_or_kicks_evenly_and_keeps_at_it() {
    for stance in [FighterEvent::Relax, FighterEvent::Defend] {
        let (mut fighter, mut counts) = (Fighter::seeded(1), [0; 4]);
        for _ in 0..4000 {
            fighter.send(stance.clone()).unwrap();
            fighter.send(FighterEvent::Attack).unwrap();
            let blow = fighter.state();
            fighter.send(FighterEvent::Attack).unwrap();
            assert_eq!(fighter.state(), blow);
            counts[blow as usize] += 1;
        }
        assert_shares(counts, [0.0, 0.0, 0.5, 0.5]);
    }
}

#[test]
fn the_car_stalls_one_time_in_ten() {
    let (mut car, mut counts) = (Car::seeded(1), [0; 3]);
    for _ in 0..10_000 {
        car.send(CarEvent::Ignite).unwrap();
        counts[car.state() as usize] += 1;
        car.send(CarEvent::SwitchOff).unwrap();
    }
    assert_shares(counts, [0.0, 0.9, 0.1]);
}

#[test]
fn the_gunman_does_not_twitch_at_a_player_who_bobs_up_and_down() {
    let mut gunman = Gunman::new();
    for frame in 0..100 {
        gunman.process(ms(100), frame % 4 < 2).unwrap();
        assert_eq!(gunman.state(), GunmanState::Cover);
    }
    (0..6).for_each(|_| gunman.process(ms(100), true).unwrap());
    assert_eq!((gunman.send(GunmanEvent::Grenade, true), gunman.state()), (Ok(Deferred), GunmanState::Aim));
    gunman.process(ms(500), true).unwrap();
    assert_eq!(gunman.state(), GunmanState::Cover);
}

#[test]
fn the_worker_is_interrupted_only_by_what_matters_more() {
    use WorkerEvent::*;
    assert_eq!(play::<Worker>([NoWood, Tired, Finished, Finished]), "Collect Rest Collect Build");
    assert_eq!(play::<Worker>([Tired, NoWood, Finished]), "Rest Rest Build");
    assert_eq!(Worker::new().send(Finished), Ok(Ignored));
}

#[test]
fn the_wizard_cannot_heal_from_cover() {
    use WizardEvent::*;
    assert_eq!(play::<Wizard>([Shot, Hurt, Quiet, Hurt, Shot, Quiet]), "Cover Cover Attack Heal Heal Attack");
}

#[test]
fn the_face_moves_two_features_at_once() {
    use FaceEvent::*;
    assert_eq!(play::<Face>([Sniff, Listen, Relax]), "Eyes+Nose Nose+Ears Mouth+Eyes");
}

#[test]
fn the_soldier_does_any_two_things_at_once() {
    use SoldierEvent::*;
    assert_eq!(play::<Soldier>([Wounded, UnderFire, Safe, UnderFire]), "Shoot+Heal Heal+Cover Shoot Shoot+Cover");
}

#[test]
fn one_machine_chooses_which_other_runs() {
    let mut tactician = Tactician::new();
    tactician.send(FighterEvent::Defend).unwrap();
    assert_eq!(tactician.sub::<Fighter>().map(Fighter::state), Some(FighterState::Defense));
    tactician.process(ms(1000)).unwrap();
    assert!(tactician.sub::<Fighter>().is_none() && tactician.sub::<Lookout>().is_some());
}
