//! A block may use a name of the machine's, such as that of an exited state's local, for something else.

use fsm_runtime::state_machine;

struct Spot {
    n: u8,
}

fn n(value: u8) -> u8 {
    value
}

macro_rules! with {
    ($name:ident, $body:expr) => {{
        let $name = 1;
        $body
    }};
}

state_machine! {
    machine Counter(sum: &mut u8) {
        events { Go(u8) }
        State A {
            let n: u8 = 0;
            let char: u8 = 0;
            transition A on Go(0) do { let (n, _) = (1, 2); *sum += n; };
            transition A on Go(1) do { for n in 0..=1 { *sum += n; } };
            transition A on Go(2) do { *sum += Some(1).map_or(0, |n| n * n); };
            transition A on Go(3) do { match *sum { 0 => {} 1..=2 => *sum = 0, n if n > 0 => *sum += 1, _ => {} } };
            transition A on Go(4) do { *sum += Spot { n: n(1) }.n; };
            transition A on Go(5) do { *sum += with!(n, n); };
            transition A on Go(6) do { *sum += format!("{{n}}{n}", n = "").len() as u8 - 2; };
            transition A on Go(7) do { assert_ne!("{n}", ""); *sum += size_of::<char>() as u8 - 3; };
            transition A on Go(8) do { if let 0..=9 | 20 = *sum && let n @ 0..=9 = *sum { *sum = n + 1; } };
            transition A on Go(9) do { fn next(n: u8) -> u8 { n + 1 } *sum = next(*sum); };
            transition A on Go(n) do { *sum = n + 1; };
        }
    }

    machine Blend {
        fuzzy;
        State A { let chance: u8 = 0; let by: u8 = 0; transition B chance 100% by 1.0; }
        State B {}
    }
}

#[test]
fn each_kind_of_binding_is_the_blocks_own() {
    let (mut counter, mut sum) = (Counter::new(), 0);
    for step in 0..=10 {
        counter.send(CounterEvent::Go(step), &mut sum).unwrap();
        assert_eq!(sum, step + 1);
    }
}

#[test]
fn a_clause_is_no_use_of_a_local() {
    let mut blend = Blend::new();
    blend.process(crate::TICK).unwrap();
    assert_eq!(blend.state(), BlendState::B);
}

#[test]
fn a_handler_may_hide_the_name_of_the_event_enum() {
    enum Event {
        Go,
    }
    state_machine! {
        machine Raiser(size: &mut usize) {
            events Event;
            State A {
                OnEnter { type Event = u16; *size = size_of::<Event>(); fsm.raise(Go); }
                transition B on Go;
            }
            State B {}
        }
    }
    let (mut raiser, mut size) = (Raiser::new(), 0);
    raiser.start(&mut size).unwrap();
    assert_eq!((raiser.state(), size), (RaiserState::B, 2));
}
