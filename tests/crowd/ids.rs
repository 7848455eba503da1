//! Inserting, finding and removing agents.

use fsm_runtime::rand::RngExt;
use fsm_runtime::{AgentId, Crowd, Error, Outcome, Stream, state_machine};

state_machine! {
    pub machine Lamp(switched: &mut u32) {
        events { Switch, Smash }

        transition Broken on Smash;
        State Whole {
            State Off { transition On on Switch do { *switched += 1; }; }
            State On { transition Off on Switch do { *switched += 1; }; }
        }
        State Broken { final; }
    }
}

fn send(lamps: &mut Crowd<Lamp, u32>, id: AgentId, event: LampEvent) -> Result<Outcome, Error> {
    lamps.send(id, event, |turn, switched| turn.run((switched,)))
}

#[test]
fn a_stale_id_reaches_no_other_agent() {
    let mut lamps = Crowd::new();
    let old = lamps.insert(Lamp::new(), 0);
    assert!(lamps.remove(old).is_some());
    let new = lamps.insert(Lamp::new(), 0);
    assert_eq!(old.index(), new.index());

    assert!(!lamps.contains(old) && lamps.get(old).is_none() && lamps.get_mut(old).is_none());
    assert!(lamps.remove(old).is_none());
    let error = send(&mut lamps, old, LampEvent::Switch).unwrap_err();
    assert_eq!(error.to_string(), "agent 0 is not in the crowd; it may have been removed");
    assert_eq!(lamps.update(old, |_, _| ()), Err(error));
    assert_eq!(lamps.data(), [0]);

    lamps.clear();
    lamps.insert(Lamp::new(), 0);
    assert!(!lamps.contains(old) && !lamps.contains(new) && !lamps.contains(AgentId::from_bits(u64::MAX)));
}

#[test]
fn ids_stay_with_their_agents_through_any_coming_and_going() {
    let (mut lamps, mut random) = (Crowd::new(), Stream::seeded(3));
    let (mut present, mut gone) = (Vec::new(), Vec::new());
    for name in 0..4000 {
        if present.is_empty() || random.random_range(0..100) < if name < 2000 { 70 } else { 28 } {
            present.push((lamps.insert(Lamp::new(), name), name));
        } else {
            let (id, name) = present.swap_remove(random.random_range(0..present.len()));
            assert_eq!(lamps.remove(id).unwrap().1, name);
            gone.push(id);
        }
        if name % 200 == 0 {
            let mut listed: Vec<_> = lamps.iter().map(|lamp| (lamp.id, *lamp.data)).collect();
            listed.sort();
            present.sort();
            assert_eq!(listed, present);
            assert!(present.iter().all(|(id, name)| lamps.get(AgentId::from_bits(id.to_bits())).unwrap().data == name));
            assert!(gone.iter().all(|&id| !lamps.contains(id)));
        }
    }
}

#[test]
fn agents_are_counted_listed_and_dropped_by_state() {
    let mut lamps = Crowd::new();
    let ids = [0; 5].map(|switched| lamps.insert(Lamp::new(), switched));
    lamps.broadcast(LampEvent::Switch, |turn, switched| turn.run((switched,))).unwrap();
    assert_eq!(send(&mut lamps, ids[1], LampEvent::Switch), Ok(Outcome::Transitioned));
    send(&mut lamps, ids[0], LampEvent::Smash).unwrap();
    assert_eq!(send(&mut lamps, ids[0], LampEvent::Switch), Ok(Outcome::Ignored));

    assert_eq!(LampState::ALL.map(|state| lamps.count(state)), [4, 1, 3, 1]);
    assert_eq!(lamps.in_state(LampState::On).map(|lamp| lamp.id).collect::<Vec<_>>(), ids[2..]);

    lamps.retain(|lamp| !lamp.is_done() && lamp.id != ids[3]);
    lamps.iter_mut().for_each(|lamp| *lamp.data *= 10);
    assert_eq!(format!("{lamps:?}"), "{AgentId(4): (On, 10), AgentId(1): (Off, 20), AgentId(2): (On, 10)}");
}
