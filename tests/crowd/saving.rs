//! A saved crowd goes on as the original does.

use std::collections::BTreeMap;

use fsm_runtime::{AgentId, Crowd};
use serde_json::{Value, json};

use crate::ms;
use crate::zoo::{Signal, Trace, Zoo};

type Zoos = Crowd<Zoo, Trace>;

/// Ticks while agents come and go, and gives the order of all turns.
fn live(crowd: &mut Zoos) -> Vec<AgentId> {
    let mut order = Vec::new();
    for tick in 0..40 {
        let result = crowd.process(ms(16), |turn, trace| {
            order.push(turn.id());
            turn.run((trace,))
        });
        result.unwrap();
        match tick % 10 {
            2 => order.push(crowd.insert(Zoo::new(), Trace::default())),
            5 => crowd.retain(|agent| agent.id.index() % 40 != tick),
            _ => {}
        }
    }
    order
}

fn lived_in() -> Zoos {
    let mut crowd = Crowd::seeded(4);
    crowd.extend((0..90).map(|_| (Zoo::new(), Trace::default())));
    live(&mut crowd);
    assert!(crowd.sleepers() > 40);
    crowd
}

fn outcome(mut crowd: Zoos) -> (Vec<AgentId>, Vec<(AgentId, Trace)>) {
    let order = live(&mut crowd);
    crowd.broadcast(Signal::Leave, |turn, trace| turn.run((trace,))).unwrap();
    (order, crowd.iter().map(|agent| (agent.id, *agent.data)).collect())
}

#[test]
fn ids_order_streams_and_the_time_of_sleepers_survive() {
    let crowd = lived_in();
    let from_json = serde_json::from_str(&serde_json::to_string(&crowd).unwrap()).unwrap();
    let from_bytes = postcard::from_bytes(&postcard::to_allocvec(&crowd).unwrap()).unwrap();
    let expected = outcome(crowd);
    assert_eq!(outcome(from_json), expected);
    assert_eq!(outcome(from_bytes), expected);
}

#[test]
fn a_sleeper_is_saved_just_as_it_would_be_alone() {
    for seed in 0..30 {
        let (mut crowd, mut zoo) = (Zoos::new(), Zoo::seeded(seed));
        crowd.insert(zoo.clone(), Trace::default());
        for _ in 0..25 {
            zoo.process(ms(16), &mut Trace::default()).unwrap();
            crowd.process(ms(16), |turn, _| turn.run((&mut Trace::default(),))).unwrap();
        }
        assert_eq!(json!(crowd)["agents"][0]["machine"], json!(zoo));
    }
}

#[test]
fn a_damaged_save_is_refused_with_its_cause() {
    let saved = json!(lived_in());
    let refusal = |path, value: Value| {
        let mut saved = saved.clone();
        *saved.pointer_mut(path).unwrap() = value;
        serde_json::from_value::<Zoos>(saved).unwrap_err().to_string()
    };
    let damaged = |index| format!("the crowd's ids are damaged: index {index} is repeated or too high");
    assert_eq!(refusal("/agents/1/id", json!(0)), damaged(0));
    assert_eq!(refusal("/spare_ids/0", json!(u32::MAX)), damaged(u32::MAX));
    assert_eq!(refusal("/version", json!(9)), "the save has format version 9, and this program reads 1 to 2");
}

#[test]
fn an_index_whose_generations_are_used_up_is_never_given_again() {
    let mut saved = json!([(Zoo::new(), Trace::default())].into_iter().collect::<Zoos>());
    saved["agents"][0]["id"] = json!(u64::from(u32::MAX) << 32);
    let mut crowd: Zoos = serde_json::from_value(saved).unwrap();
    crowd.clear();
    let mut crowd: Zoos = serde_json::from_value(json!(crowd)).unwrap();
    assert_eq!(crowd.insert(Zoo::new(), Trace::default()).index(), 1);
    assert!(!crowd.contains(AgentId::from_bits(0)));
}

#[test]
fn an_id_can_be_the_key_of_a_map_in_json() {
    let threat = BTreeMap::from([(AgentId::from_bits(1 << 32 | 7), 3)]);
    assert_eq!(json!(threat), json!({ "4294967303": 3 }));
    assert_eq!(serde_json::from_str::<BTreeMap<AgentId, u8>>(&json!(threat).to_string()).unwrap(), threat);
}
