//! States that an update renames.

use std::time::Duration;

use fsm_runtime::data::{Definition, Kind, Reloaded, StateDef, Tag, TransitionDef};
use fsm_runtime::{Blueprint, state_machine};
use serde::{Deserialize, Serialize};

use crate::kinds::{Concurrent, Fuzzy, FuzzyState, Inertial, Nested, Stack, after};
use crate::support::Event::{Back, Go, Hit};
use crate::support::{Event, World, editions, from_json, json, loaded, ms, played};

#[test]
fn a_renamed_state_keeps_its_data_request_and_sub_machine() {
    editions! { world;
        Balance {
            #[fsm(was = "Stand")]
            State Upright { latency 1s; transition Topple(*force) on Hit(force) do { world.say(force); }; }
            #[fsm(was = "Trip")]
            #[fsm(was = "Fall")]
            State Topple(force: u32) { OnEnter { world.say(force); } }
        }
        Miner {
            #[fsm(was = "Work")]
            State Toil { history deep; State Dig { transition Lug on Go; } #[fsm(was = "Haul")] State Lug {
                State Lift { transition Bear on Go; }
                #[fsm(was = "Carry")]
                State Bear { OnEnter { world.say("bear"); } }
            } }
        }
        Host {
            #[fsm(was = "Job")]
            State Trade { history deep; machine Miner(world); transition Fight on Hit(_); }
            #[fsm(was = "Duel")]
            State Fight { machine Balance(world); transition Trade on Back; }
        }
    }
    for mut host in loaded::<Host>(&after::<Nested>(&[Go, Go, Hit(1), Hit(9)])) {
        let world = &mut World::default();
        host.process(ms(600), world).unwrap();
        host.send(Back, world).unwrap();
        assert_eq!(world.take(), ["9", "9", "bear"]);
    }
    for balance in loaded::<Balance>(&after::<Inertial>(&[Hit(9), Go, Go])) {
        assert!(json(&balance).ends_with(r#""data:Topple":{"force":9}}"#));
    }
    assert_eq!(loaded::<BalanceState>(&"Fall"), [BalanceState::Topple; 3]);
}

#[test]
fn a_renamed_state_keeps_its_degree_credits_and_place_on_the_stack() {
    editions! { world;
        Moods { fuzzy; #[fsm(was = "Calm")] State Serene { transition Angry by 0.1; } State Angry {
            fuzzy; State Shout { transition Sulk by 0.1; } State Sulk {}
        } }
        Squad { concurrent; #[fsm(was = "Guard")] State Watch { credits 3; transition Scout on Go; } State Scout {} }
        Pile { stack; #[fsm(was = "Walk")] State Stroll { transition push Eat on Go; } State Eat {} }
    }
    let moody = after::<Fuzzy>(&[Go]);
    assert_eq!(loaded::<Moods>(&moody)[2].degree(MoodsState::Serene), moody.degree(FuzzyState::Calm));
    assert_eq!(loaded::<Squad>(&after::<Concurrent>(&[Go]))[2].credits(SquadState::Watch), 2);
    assert!(loaded::<Pile>(&after::<Stack>(&[Go]))[2].stack().eq([PileState::Stroll]));
}

#[test]
fn two_states_can_become_one_unless_both_are_entered() {
    editions! { world;
        Apart { State Walk { transition Run on Go; } State Run { transition Walk after 1s; } }
        Together { parallel; State Walk {} State Run {} }
        Merged { #[fsm(was = "Walk", was = "Run")] State Move { transition Rest after 1s; } State Rest {} }
    }
    for mut merged in loaded::<Merged>(&played::<Apart>(&[Go])) {
        merged.process(ms(900), &mut World::default()).unwrap();
        assert_eq!(merged.state(), MergedState::Rest);
    }
    let error = from_json::<Merged>(&json(&played::<Together>(&[]))).unwrap_err().to_string();
    assert!(error.ends_with("`Walk` and `Run` are both entered, and they are now one state"), "{error}");
}

/// A machine whose sub-machine waits a second to go from `from` to `to`.
fn slow(host: StateDef, from: StateDef, to: StateDef, transitions: &[[&str; 3]]) -> Definition {
    let inner = Definition::new("Inner", Kind::Inertial, "Senses").state(from.initial().latency(ms(1000))).state(to);
    let add =
        |inner: Definition, [from, to, event]: &[&str; 3]| inner.transition(TransitionDef::new(from, to).on(event));
    Definition::new("Outer", Kind::Classic, "Senses")
        .state(host.initial().sub_machine(transitions.iter().fold(inner, add)))
}

#[test]
fn an_instance_follows_renames_and_edits_through_a_save_and_a_reload_alike() {
    let [host, alive, dead] = ["HOST", "ALIVE", "DEAD"].map(StateDef::new);
    let plain = |transitions| slow(host.clone(), alive.clone(), dead.clone(), transitions);
    let mut old = Blueprint::build(plain(&[["ALIVE", "DEAD", "KILL"], ["ALIVE", "DEAD", "CRUSH"]])).unwrap().instance();
    old.update(Duration::ZERO, |_| Some(Tag::new("KILL"))).unwrap();
    let [body, well, gone] =
        [["BODY", "HOST"], ["WELL", "ALIVE"], ["GONE", "DEAD"]].map(|[new, old]| StateDef::new(new).was(old));
    let editions = [
        (slow(body, well.was("FINE"), gone, &[["WELL", "GONE", "KILL"]]), "GONE"),
        (plain(&[["ALIVE", "DEAD", "CRUSH"], ["ALIVE", "DEAD", "SLAY"]]), "ALIVE"),
        (plain(&[["ALIVE", "DEAD", "CRUSH"]]), "ALIVE"),
    ];
    for (definition, expected) in editions {
        let (new, mut reloaded) = (Blueprint::build(definition).unwrap(), old.clone());
        assert_eq!(reloaded.reload(&new), Reloaded::Moved);
        for mut instance in [reloaded, new.restore(&loaded(&old)[2]).unwrap()] {
            instance.update(ms(1000), |_| None).unwrap();
            assert_eq!(instance.state(), expected);
        }
    }
}

#[test]
fn old_names_are_written_to_xml_and_must_be_unambiguous() {
    let machine =
        |old| Definition::new("M", Kind::Classic, "Senses").state(StateDef::new("A").initial().was("X").was(old));
    let blueprint = Blueprint::build(machine("Y")).unwrap();
    let xml = blueprint.to_xml();
    assert!(xml.contains("<S_Was>X</S_Was>"), "{xml}");
    assert_eq!(Blueprint::parse(&xml).unwrap(), blueprint);
    let error = Blueprint::build(machine("A")).unwrap_err().to_string();
    assert!(error.contains("`A` already stands for state `A`; remove this `S_Was`"), "{error}");
}
