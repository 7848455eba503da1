//! The order of agents within a call, and the context that they share.

use fsm_runtime::{Crowd, state_machine};

use crate::ms;

trait Notebook {
    fn write(&mut self, name: u32);
}

impl Notebook for Vec<u32> {
    fn write(&mut self, name: u32) {
        self.push(name);
    }
}

state_machine! {
    machine Pupil(name: u32, book: &mut dyn Notebook, limit: &u32) {
        State Sit { OnUpdate { book.write(name); } transition Stand if name.is_multiple_of(2) && name < *limit; }
        State Stand { OnUpdate { book.write(name); } }
    }
}

fn roll_call(pupils: &mut Crowd<Pupil, u32>, limit: u32) -> Vec<u32> {
    let mut book = Vec::new();
    pupils.process(ms(1), |turn, name| turn.run((*name, &mut book, &limit))).unwrap();
    book
}

#[test]
fn agents_go_by_state_and_then_by_place() {
    let mut pupils = (0..6).map(|name| (Pupil::new(), name)).collect();
    assert_eq!(roll_call(&mut pupils, 3), [0, 1, 2, 3, 4, 5]);
    assert_eq!(roll_call(&mut pupils, 9), [1, 3, 4, 5, 0, 2]);
    assert_eq!(roll_call(&mut pupils, 9), [1, 3, 5, 0, 2, 4]);
}

#[test]
fn agents_go_by_the_top_of_their_stack() {
    state_machine! {
        machine Stacked(name: u32, book: &mut Vec<u32>) {
            stack;
            OnUpdate { book.push(name); }
            State Sit { transition push Stand if name.is_multiple_of(2); }
            State Stand { transition pop if name == 2; }
        }
    }
    let (mut pupils, mut book): (Crowd<_, _>, _) = ((0..4).map(|name| (Stacked::new(), name)).collect(), Vec::new());
    (0..3).for_each(|_| pupils.process(ms(1), |turn, name| turn.run((*name, &mut book))).unwrap());
    assert_eq!(book, [0, 1, 2, 3, 1, 3, 0, 2, 1, 2, 3, 0]);
}

#[test]
fn every_agent_has_one_turn_and_a_clone_has_the_same_order() {
    for len in [0, 1, 255, 256, 257, 700] {
        let mut pupils: Crowd<_, _> = (0..len).map(|name| (Pupil::new(), name)).collect();
        for limit in [0, 100, 600, 600] {
            let expected = roll_call(&mut pupils.clone(), limit);
            let mut names = roll_call(&mut pupils, limit);
            assert_eq!(names, expected);
            names.sort_unstable();
            assert!(names.into_iter().eq(0..len));
        }
    }
}

#[test]
fn a_turn_knows_its_agent() {
    let mut pupils = Crowd::<Pupil>::new();
    let ids = [(); 3].map(|()| pupils.insert(Pupil::new(), ()));
    pupils.remove(ids[0]);
    let (names, mut book) = ([11, 13, 15], Vec::<u32>::new());
    let result = pupils.process(ms(1), |turn, ()| {
        assert!(!turn.machine().is_running());
        let name = names[turn.id().index()];
        turn.run((name, &mut book, &0))
    });
    assert_eq!((result, book), (Ok(()), vec![15, 13]));
}
