use crate::{closed_pipe, command, finish, fsm};

#[test]
fn each_line_is_a_cycle() {
    let expected = "\
SPAWN | APPEAR WANDER
PHYSICAL_ATTACK | ROAR RAISE_FISTS STRIKE
PHYSICAL_ATTACK | CHASE
WAITING | LOWER_FISTS CALM_DOWN GIVE_UP LOOK_AROUND
";
    for input in ["\nEVENT_ATTACK\nUNKNOWN\nEVENT_WAIT\n", "\u{feff}\r\n EVENT_ATTACK\t\r\n\r\nEVENT_WAIT"] {
        assert_eq!(fsm(&["run", "classic.xml"], input), (0, expected.into(), String::new()));
    }
}

#[test]
fn only_a_concurrent_machine_takes_several_events() {
    let (_, cycles, _) = fsm(&["run", "concurrent.xml"], "EVENT_JUMP EVENT_SHAPE\n");
    assert_eq!(cycles, "SHAPE JUMP | TAKE_OFF RESET_COLOR CHANGE_SHAPE BOUNCE\n");
    let (code, cycles, error) = fsm(&["run", "stack.xml"], "\nEVENT_WAIT EVENT_STOP\n");
    assert_eq!((code, cycles.lines().count()), (1, 1));
    assert!(error.starts_with("error: input line 2: callback `CheckEvents` gave several events"), "{error}");
}

#[test]
fn dt_is_the_length_of_a_cycle() {
    let (_, cycles, _) = fsm(&["run", "inertial.xml", "--dt", "1000"], "EVENT_ATTACK\n\n\n");
    assert_eq!(cycles, "SPAWN | APPEAR WANDER\nSPAWN | WANDER\nATTACKING | ROAR CHASE\n");
    let (code, _, error) = fsm(&["run", "inertial.xml", "--dt", "-1"], "");
    assert!(code == 2 && error.contains("is not a number of milliseconds"), "{error}");
}

#[test]
fn the_seed_decides_the_rolls() {
    let run = |seed| fsm(&["run", "probabilistic.xml", "--seed", seed], &"EVENT_ATTACK\nEVENT_WAIT\n".repeat(40));
    assert_eq!(run("1"), run("1"));
    assert_ne!(run("1"), run("2"));
}

#[test]
fn a_misspelt_event_is_remarked_on_once() {
    let (code, _, warning) = fsm(&["run", "stack.xml"], "EVENT_ATACK\nEVENT_ATACK\n");
    assert_eq!((code, warning.trim()), (0, "warning: no transition lists `EVENT_ATACK`; did you mean `EVENT_ATTACK`?"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    assert_eq!(finish(command(&["run", "stack.xml"]).stdout(closed_pipe()), "\n\n"), (0, String::new(), String::new()));
}
