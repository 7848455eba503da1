//! Parameters and locals that a save lacks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};

use fsm_runtime::{Crowd, state_machine};
use serde::{Deserialize, Serialize};

use crate::support::Event::{Back, Go, Hit};
use crate::support::{Event, World, editions, json, loaded, ms, played};

editions! { world;
    Old {
        State Idle { transition Chase(*id) on Hit(id); }
        State Chase(target: u32) { let steps: u32 = 0; OnUpdate { *steps += 1; } }
    }
    Updated {
        let level: u32 = { assert_ne!(world.hp, 13); world.say("level"); world.hp };
        State Idle { transition Chase(*id) on Hit(id); }
        State Awake {
            let mood: u32 = *level + 1;
            State Watch { transition Chase(0) on Go; }
            State Chase(target: u32) {
                let steps: u32 = 0;
                let bored: u32 = { assert_ne!(world.hp, 14); *mood + *target + *steps };
                OnUpdate { world.say(format!("{target} {steps} {bored}")); }
                OnExit { world.say(format!("exit {bored}")); }
            }
        }
        transition Watch on Back;
    }
}

fn world(hp: u32) -> World {
    World { hp, ..World::default() }
}

#[test]
fn a_new_local_is_computed_once_by_the_next_call() {
    let [first, second, third] = loaded::<Updated>(&played::<Old>(&[Hit(20)]));
    for mut machine in loaded::<Updated>(&first).into_iter().chain([first, second, third]) {
        let world = &mut world(300);
        (0..2).for_each(|_| machine.process(ms(1), world).unwrap());
        assert_eq!(world.take(), ["level", "20 1 322", "20 1 322"]);
    }
}

#[test]
fn a_new_local_is_there_for_the_exit_whichever_call_comes_first() {
    let calls: [fn(&mut Updated, &mut World); 4] = [
        |machine, world| machine.stop(world),
        |machine, world| machine.reset(world).unwrap(),
        |machine, world| _ = machine.send(Back, world).unwrap(),
        |machine, world| machine.set_state(UpdatedState::Idle, world).unwrap(),
    ];
    for call in calls {
        let ([mut machine, ..], world) = (loaded::<Updated>(&played::<Old>(&[Hit(20)])), &mut world(300));
        call(&mut machine, world);
        assert_eq!(world.take()[..2], ["level", "exit 322"]);
    }
}

#[test]
fn a_panic_while_computing_a_local_loses_no_saved_value() {
    let [mut machine, ..] = loaded::<Updated>(&played::<Old>(&[Hit(20)]));
    for hp in [13, 14] {
        catch_unwind(AssertUnwindSafe(|| machine.process(ms(1), &mut world(hp)))).unwrap_err();
    }
    let world = &mut world(300);
    machine.process(ms(1), world).unwrap();
    assert_eq!(world.take(), ["20 1 36"]);
}

#[test]
fn new_locals_reach_suspended_states_sub_machines_and_crowds() {
    editions! { world;
        Legs { State Step {} }
        Walker { stack; State Walk { machine Legs(world); transition push Eat on Go; } State Eat { transition pop on Back; } }
        Limp { State Step { let pain: u32 = 3; OnResume { world.say(pain); } OnExit { world.say(*pain + 1); } } }
        Limper { stack; State Walk { machine Limp(world); transition push Eat on Go; } State Eat { transition pop on Back; } }
        Counted { State Step { let born: u32 = { world.say("computed"); 1 }; } }
    }
    let [mut resumed, mut stopped, _] = loaded::<Limper>(&played::<Walker>(&[Go]));
    let world = &mut World::default();
    resumed.send(Back, world).unwrap();
    stopped.stop(world);
    let [mut crowd, ..] = loaded::<Crowd<Counted>>(&[(played::<Legs>(&[]), ())].into_iter().collect::<Crowd<_>>());
    crowd.process(ms(1), |turn, ()| turn.run((world,))).unwrap();
    assert_eq!(world.take(), ["3", "4", "computed"]);
}

#[test]
fn default_skip_and_alias_work_on_parameters_and_locals() {
    fn seven() -> u32 {
        7
    }
    editions! { world;
        Marked {
            State Idle { transition Chase(1, 2, 3, None) on Go; }
            State Chase(
                #[serde(alias = "prey", alias = "target")] quarry: u32,
                #[serde(default)] speed: u32,
                #[serde(default = "seven")] reach: u32,
                #[serde(skip)] reply: Option<Sender<u8>>,
            ) {
                #[serde(alias = "steps")] let paces: u32 = 50;
                #[serde(default)] let rests: u32 = 50;
                #[serde(skip)] let line: (Sender<u8>, u32) = (channel().0, world.hp + *paces);
                OnUpdate { world.say(format!("{quarry} {speed} {reach} {} {paces} {rests} {}", reply.is_some(), line.1)); }
            }
        }
    }
    for mut machine in loaded::<Marked>(&played::<Old>(&[Hit(20)])) {
        let mut world = world(300);
        machine.process(ms(1), &mut world).unwrap();
        assert!(json(&machine).ends_with(r#"{"quarry":20,"speed":0,"reach":7,"paces":1,"rests":0}}"#));
        world.hp = 400;
        loaded::<Marked>(&machine)[2].process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), ["20 0 7 false 1 0 301", "20 0 7 false 1 0 401"]);
    }
}

#[test]
fn a_generic_local_that_is_skipped_needs_no_trait() {
    state_machine! {
        #[derive(Clone, Copy, Serialize, Deserialize)]
        machine Cache<T: Copy, U: Copy>(fresh: &T, other: U) {
            State Warm {
                #[serde(skip)] let cached: T = *fresh;
                #[serde(default)] let count: U = other;
            }
        }
    }
    #[derive(Clone, Copy, Debug)]
    struct Handle(#[allow(dead_code)] u8);
    let mut cache = Cache::new();
    cache.start(&Handle(1), 5_u8).unwrap();
    for mut cache in loaded::<Cache<Handle, u8>>(&cache) {
        cache.start(&Handle(2), 6).unwrap();
        assert!(format!("{cache:?}").contains("cached: Handle(2), count: 5"), "{cache:?}");
    }
}
