//! What a save keeps.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fsm_runtime::{Crowd, Machine, state_machine};
use serde::{Deserialize, Serialize};

use crate::kinds::{Finite, Inertial, InertialState, Probabilistic, after};
use crate::support::Event::{Back, Go, Hit};
use crate::support::{Event, World, json, loaded, ms};

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Agent(world: &mut World) {
        events Event;
        State P {
            history;
            OnEnter { world.say("enter P"); assert_eq!(world.hp, 0); }
            OnExit { world.say("exit P"); }
            State A { OnEnter { world.say("enter A"); } transition B on Go; }
            State B { OnEnter { world.say("enter B"); } OnExit { world.say("exit B"); } }
            transition Away on Back;
        }
        State Away { OnUpdate { world.say("away"); } transition P after 1s; }
    }

    #[derive(Serialize, Deserialize)]
    machine Clerk(world: &mut World) {
        events Event;
        State Busy { defer Hit(_); transition Free on Go; }
        State Free { OnEvent(Hit(number)) { world.say(number); } }
    }

    #[derive(Serialize, Deserialize)]
    machine Host(world: &mut World) {
        events Event;
        State Inside { OnEnter { assert_eq!(world.hp, 0); } machine Agent(world); transition Outside on Hit(_); }
        State Outside { transition Inside on Go; }
    }
}

fn away(world: &mut World) -> Agent {
    let mut agent = Agent::new();
    agent.send(Go, world).unwrap();
    agent.send(Back, world).unwrap();
    world.take();
    agent
}

#[test]
fn history_returns_to_the_last_child() {
    let mut world = World::default();
    for mut agent in loaded::<Agent>(&away(&mut world)) {
        agent.set_state(AgentState::P, &mut world).unwrap();
        assert_eq!(world.take(), ["enter P", "enter B"]);
    }
}

#[test]
fn neither_loading_nor_the_next_call_enters_again() {
    let mut world = World::default();
    for mut agent in loaded::<Agent>(&after::<Agent>(&[Go])) {
        assert_eq!(agent.active_states().collect::<Vec<_>>(), [AgentState::P, AgentState::B]);
        agent.process(ms(16), &mut world).unwrap();
        agent.stop(&mut world);
        assert_eq!(world.take(), ["exit B", "exit P"]);
    }
}

#[test]
fn a_timer_saved_at_400_ms_of_1_s_fires_600_ms_later() {
    let mut world = World::default();
    let mut agent = away(&mut world);
    agent.process(ms(400), &mut world).unwrap();
    for mut agent in loaded::<Agent>(&agent) {
        agent.process(ms(600) - std::time::Duration::from_nanos(1001), &mut world).unwrap();
        assert_eq!(agent.state(), AgentState::Away);
        agent.process(std::time::Duration::from_nanos(1), &mut world).unwrap();
        assert_eq!(agent.state(), AgentState::B);
    }
}

#[test]
fn spent_lines_stay_spent_and_data_and_periods_go_on() {
    for mut machine in loaded::<Finite>(&after::<Finite>(&[Hit(5)])) {
        let mut world = World::default();
        machine.process(ms(199), &mut world).unwrap();
        assert_eq!(world.take(), [""; 0]);
        machine.process(ms(1), &mut world).unwrap();
        machine.send(Hit(0), &mut world).unwrap();
        assert_eq!(world.take(), ["2", "2"]);
    }
}

#[test]
fn a_waiting_request_keeps_its_arguments_event_and_time() {
    for mut machine in loaded::<Inertial>(&after::<Inertial>(&[Hit(9)])) {
        let mut world = World::default();
        machine.process(ms(599), &mut world).unwrap();
        assert_eq!(machine.state(), InertialState::Stand);
        machine.process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), ["9", "9"]);
    }
}

#[test]
fn deferred_events_keep_their_order() {
    for mut clerk in loaded::<Clerk>(&after::<Clerk>(&[Hit(2), Hit(1), Hit(3)])) {
        let mut world = World::default();
        clerk.send(Go, &mut world).unwrap();
        assert_eq!(world.take(), ["2", "1", "3"]);
    }
}

#[test]
fn a_machine_saved_after_a_panic_finishes_its_entry() {
    let (mut agent, mut world) = (Agent::new(), World { hp: 1, ..World::default() });
    catch_unwind(AssertUnwindSafe(|| agent.start(&mut world))).unwrap_err();
    for mut agent in loaded::<Agent>(&agent) {
        let mut world = World::default();
        agent.process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), ["enter A"]);
    }
}

#[test]
fn a_sub_machine_that_a_panic_kept_from_starting_starts_afresh_saved_or_not() {
    let host = after::<Host>(&[Go, Hit(0)]);
    for mut host in loaded::<Host>(&host).into_iter().chain([host]) {
        catch_unwind(AssertUnwindSafe(|| host.send(Go, &mut World { hp: 1, ..World::default() }))).unwrap_err();
        assert!(host.sub::<Agent>().is_none());
        let mut world = World::default();
        host.process(ms(1), &mut world).unwrap();
        assert_eq!(world.take(), ["enter P", "enter A"]);
    }
}

#[test]
fn a_sub_machine_that_a_panic_kept_from_starting_forgets_its_history_saved_or_not() {
    state_machine! {
        #[derive(Serialize, Deserialize)]
        machine Host(world: &mut World) {
            events Event;
            State Out { transition In on Go; }
            State In {
                machine Crew(world);
                history;
                OnEnter { if world.hp == 1 { std::panic::resume_unwind(Box::new(())); } }
                transition Out on Back;
            }
        }

        #[derive(Serialize, Deserialize)]
        machine Crew(world: &mut World) {
            events Event;
            concurrent;
            State Dig { OnEnter { world.say("dig"); } transition Haul on Go; }
            State Haul { OnEnter { world.say("haul"); } }
        }
    }
    let (mut host, world) = (Host::new(), &mut World::default());
    [Event::Go, Event::Go, Event::Back].into_iter().for_each(|event| _ = host.send(event, world).unwrap());
    world.hp = 1;
    assert!(catch_unwind(AssertUnwindSafe(|| host.send(Event::Go, world))).is_err());
    host.stop(world);
    for mut host in loaded::<Host>(&host).into_iter().chain([host]) {
        let world = &mut World::default();
        host.start(world).unwrap();
        host.send(Event::Go, world).unwrap();
        assert_eq!(world.take(), ["dig"]);
    }
}

#[test]
fn a_crowd_keeps_the_stream_of_a_machine_that_was_saved_after_it_started() {
    let (mut original, world) = (Probabilistic::new(), &mut World::default());
    assert!(loaded::<Probabilistic>(&original).iter().all(|template| !template.is_seeded()));
    original.start(world).unwrap();
    let crowd: Crowd<_> = loaded::<Probabilistic>(&original).into_iter().map(|machine| (machine, ())).collect();
    assert!(crowd.iter().all(|agent| agent.to_machine() == original));
    assert_eq!(json(&crowd.iter().next().unwrap().to_machine()), json(&original));

    // Clones of its agents get streams of their own, also after the crowd itself has been through a save.
    for mut crowd in loaded::<Crowd<Probabilistic>>(&crowd).into_iter().chain([crowd]) {
        let clone = crowd.iter().next().unwrap().to_machine();
        let id = crowd.insert(clone, ());
        assert_ne!(crowd.get(id).unwrap().to_machine(), original);
    }
}
