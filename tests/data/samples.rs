//! The files under `examples/machines`.

use fsm_runtime::Registry;

use crate::support::*;

#[test]
fn every_sample_and_starter_loads_without_a_warning() {
    let mut registry = Registry::new();
    for (folder, count) in [("examples/machines", 5), ("examples/machines/starters", 5), ("examples/machines/sub", 1)] {
        assert_eq!(registry.load_folder(folder).unwrap().len(), count);
    }
    assert_eq!(spaced(registry.iter().flat_map(|blueprint| blueprint.warnings())), "");
}

#[test]
fn the_classic_monster_attacks_through_its_sub_machine() {
    assert_cycles(
        &mut sample("classic").instance(),
        &[
            ("EVENT_WAIT", "SPAWN | APPEAR WANDER"),
            ("EVENT_ATTACK", "PHYSICAL_ATTACK | ROAR RAISE_FISTS STRIKE"),
            ("EVENT_FAR", "MAGIC_ATTACK | LOWER_FISTS CAST"),
            ("EVENT_ATTACK", "MAGIC_ATTACK | CHASE"),
            ("EVENT_WAIT", "WAITING | CALM_DOWN GIVE_UP LOOK_AROUND"),
        ],
    );
}

#[test]
fn the_inertial_monster_attacks_two_seconds_after_it_is_first_asked() {
    let mut monster = sample("inertial").instance();
    assert_eq!((0..30).position(|_| cycle(&mut monster, "EVENT_ATTACK").starts_with("ATTACKING")), Some(20));
}

#[test]
fn the_stack_monster_rests_and_goes_back() {
    assert_cycles(
        &mut sample("stack").instance(),
        &[
            ("EVENT_ATTACK", "ATTACKING | APPEAR ROAR CHASE"),
            ("EVENT_STOP", "STOPPED | CALM_DOWN SIGH SIT_DOWN RECOVER"),
            ("EVENT_STOP", "STOPPED | RECOVER"),
            ("EVENT_WAIT", "ATTACKING | STAND_UP ROAR CHASE"),
        ],
    );
}

#[test]
fn the_concurrent_monster_does_two_things_at_once() {
    assert_cycles(
        &mut sample("concurrent").instance(),
        &[
            ("EVENT_COLOR EVENT_MOVEMENT", "COLOR MOVEMENT | CHANGE_COLOR WANDER"),
            ("EVENT_JUMP EVENT_SHAPE", "SHAPE JUMP | TAKE_OFF RESET_COLOR CHANGE_SHAPE BOUNCE"),
            ("EVENT_SHAPE EVENT_MOVEMENT", "MOVEMENT SHAPE | LAND WANDER CHANGE_SHAPE"),
        ],
    );
}
