//! Concurrent machines that get several events in each cycle: one for each pair of states that pass a credit to and fro.

use std::hint::black_box;

use fsm_runtime::data::{Definition, Kind, StateDef, Tag, TransitionDef};
use fsm_runtime::rand::RngExt;
use fsm_runtime::{Blueprint, Drive, Machine, state_machine};

use super::{CYCLES, DT, fold};
use crate::harness::{compare, contender, random};

/// Which state of which pair is wanted.
#[derive(Clone, Copy)]
enum Event {
    Want(usize, bool),
}

/// What the two states of any pair give while they are active, and what a move gives.
struct Actions {
    off: Tag,
    on: Tag,
    moved: Tag,
}

macro_rules! pairs {
    ($name:ident, $max:literal: $($pair:literal $off:ident $on:ident)*) => {
        state_machine! {
            machine $name(out: &mut Vec<Tag>, actions: &Actions) {
                events Event;
                concurrent max $max;
                $(
                    State $off {
                        credits 1;
                        OnUpdate { out.push(actions.off); }
                        transition stay on Want($pair, false);
                        transition $on on Want($pair, true) do { out.push(actions.moved); };
                    }
                    State $on {
                        OnUpdate { out.push(actions.on); }
                        transition stay on Want($pair, true);
                        transition $off on Want($pair, false) do { out.push(actions.moved); };
                    }
                )*
            }
        }
    };
}

pairs!(Two, 2: 0 A0 A1 1 B0 B1);
pairs!(Six, 6: 0 A0 A1 1 B0 B1 2 C0 C1 3 D0 D1 4 E0 E1 5 F0 F1);

fn name(Event::Want(pair, is_on): Event) -> String {
    format!("{pair}_{is_on}")
}

fn blueprint(pairs: usize) -> Blueprint {
    let mut machine = Definition::new("Pairs", Kind::Concurrent { max: pairs as u16 }, "Check");
    for (pair, is_on) in (0..pairs).flat_map(|pair| [(pair, false), (pair, true)]) {
        let [this, other] = [is_on, !is_on].map(|is_on| name(Event::Want(pair, is_on)));
        let state = StateDef::new(&this);
        machine = machine
            .state(if is_on { state.action("ON") } else { state.action("OFF").credits(1).initial() })
            .transition(TransitionDef::new(&this, &this).on(&this))
            .transition(TransitionDef::new(&this, &other).on(&other).action("MOVED"));
    }
    Blueprint::build(machine).unwrap()
}

fn duo<M, const PAIRS: usize>()
where
    M: Machine<Event = Event> + for<'a> Drive<(&'a mut Vec<Tag>, &'a Actions)>,
{
    let actions = Actions { off: Tag::new("OFF"), on: Tag::new("ON"), moved: Tag::new("MOVED") };
    for (pace, repeats) in [("random", 1), ("steady", 64)] {
        let mut random = random();
        let run = |_| std::iter::repeat_n(std::array::from_fn(|pair| Event::Want(pair, random.random())), repeats);
        let cycles: Vec<[_; PAIRS]> = (0..).flat_map(run).take(CYCLES).collect();
        let tags: Vec<_> = cycles.iter().map(|events| events.map(|event| Tag::new(&name(event)))).collect();
        let (mut machine, mut out, mut loaded) = (M::default(), Vec::new(), blueprint(PAIRS).instance());
        let mut inline = |sum, events: &[Event; PAIRS]| {
            let machine = black_box(&mut machine);
            out.clear();
            events.iter().for_each(|&event| _ = machine.send(event, (&mut out, &actions)).unwrap());
            machine.process(DT, (&mut out, &actions)).unwrap();
            fold(sum, &out)
        };
        let mut update = |sum, events: &[Tag; PAIRS]| {
            fold(sum, black_box(&mut loaded).update(DT, |_| events.iter().copied()).unwrap())
        };
        let contenders = vec![
            contender("written inline", || cycles.iter().fold(0, &mut inline)),
            contender("loaded", || tags.iter().fold(0, &mut update)),
        ];
        compare(&format!("concurrent, {PAIRS} {pace} events in each cycle"), CYCLES, contenders);
    }
}

pub fn run() {
    duo::<Two, 2>();
    duo::<Six, 6>();
}
