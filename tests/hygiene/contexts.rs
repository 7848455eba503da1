//! Every form of context, and generic data, events and sub-machines.

use std::fmt::{Display, Write};

use fsm_runtime::state_machine;

use crate::TICK;

struct Commands<'w, 's> {
    world: &'w mut Vec<&'s str>,
}

#[test]
fn elided_and_named_lifetimes() {
    state_machine! {
        machine Elided(commands: &mut Commands<'_, '_>, names: &[&str], maybe: Option<&u8>) {
            State A { OnUpdate { commands.world.push(if names.len() == 1 && maybe.is_none() { "one" } else { "?" }); } }
        }
        machine Named<'w, 's: 'w>(commands: &mut Commands<'w, 's>, name: &'s str) {
            State A { OnUpdate { commands.world.push(name); } }
        }
    }
    let (mut world, name) = (Vec::new(), String::from("two"));
    let mut commands = Commands { world: &mut world };
    Elided::new().process(TICK, &mut commands, &["x"], None).unwrap();
    Named::new().process(TICK, &mut commands, &name).unwrap();
    assert_eq!(world, ["one", "two"]);
}

#[test]
fn trait_objects_and_impl_trait() {
    state_machine! {
        machine Dynamic(out: &mut dyn Write, item: &(dyn Display + Sync), call: &mut dyn FnMut(&str) -> usize) {
            State A { OnEnter { write!(out, "{item}{}", call("abc")).unwrap(); } }
        }
        machine Static(out: &mut impl Write, item: &(impl Display + ?Sized), call: impl Fn(&str) -> usize + Copy) {
            State A { OnEnter { write!(out, "{item}{}", call("ab")).unwrap(); } }
        }
        machine Nested(items: &mut impl Iterator<Item = impl Display>, out: &mut String, call: fn(&str) -> &str) {
            State A { OnEnter { write!(out, "{}{}", items.next().unwrap(), call(" z ")).unwrap(); } }
        }
    }
    let (mut out, mut calls) = (String::new(), 0);
    let mut count = |text: &str| {
        calls += 1;
        text.len()
    };
    Dynamic::new().start(&mut out, &'x', &mut count).unwrap();
    Static::new().start(&mut out, "y", str::len).unwrap();
    Nested::new().start(&mut (7..), &mut out, str::trim).unwrap();
    assert_eq!((out.as_str(), calls), ("x3y27z", 1));
}

#[test]
fn a_generic_context_belongs_to_the_call() {
    state_machine! {
        machine Caller<F, R: Into<u64>>(call: &mut F, sum: &mut u64) where F: FnMut(u8) -> R {
            State A { OnUpdate { *sum += call(2).into(); } }
        }
        machine Sized<T: Copy + Into<u64> = u8, const N: usize = 2>(items: &[T; N], sum: &mut u64) {
            State A { OnUpdate { *sum += items[N - 1].into(); } }
        }
    }
    let (mut caller, mut sum) = (Caller::new(), 0);
    caller.process(TICK, &mut |x| x, &mut sum).unwrap();
    caller.process(TICK, &mut |x| u32::from(x) * 10, &mut sum).unwrap();
    Sized::new().process(TICK, &[0_u16, 0, 300], &mut sum).unwrap();
    assert_eq!(sum, 322);
}

trait Game {
    type Id: Copy;
    const SPEED: u32;
    fn chase(&mut self, id: Self::Id, speed: u32);
}

impl Game for Vec<(char, u32)> {
    type Id = char;
    const SPEED: u32 = 4;
    fn chase(&mut self, id: char, speed: u32) {
        self.push((id, speed));
    }
}

#[test]
fn data_may_have_an_associated_type() {
    state_machine! {
        machine Hunter<G>(game: &mut G) where G: Game {
            events { Seen(G::Id) }
            State Idle { transition Chase(*id) on Seen(id); }
            State Chase(id: G::Id) { OnEnter { game.chase(*id, G::SPEED); } }
        }
    }
    let mut game = Vec::new();
    Hunter::<Vec<(char, u32)>>::new().send(HunterEvent::Seen('r'), &mut game).unwrap();
    assert_eq!(game, [('r', 4)]);
}

#[test]
fn a_parameter_may_be_named_only_in_a_bound_or_a_handler() {
    state_machine! {
        machine Bound<T, I>(items: &mut I, count: &mut usize) where I: Iterator<Item = T> {
            State A { OnEnter { *count += items.count(); } }
        }
        machine Measure<T, const N: usize>(count: &mut usize) {
            State A { OnEnter { *count += size_of::<T>() * N; } }
        }
        machine Keeper<T, I>(count: &mut usize) where I: Iterator<Item = T> + Default {
            State A { let items: I = I::default(); OnEnter { *count += 100 + items.count(); } }
        }
    }
    let mut count = 0;
    Bound::new().start(&mut "ab".chars(), &mut count).unwrap();
    Measure::<u64, 2>::new().start(&mut count).unwrap();
    Keeper::<std::iter::Empty<u8>>::new().start(&mut count).unwrap();
    assert_eq!(count, 118);
}

#[test]
fn a_parameter_that_no_argument_determines_belongs_to_the_machine() {
    state_machine! {
        machine Feeder<T: Default, F: FnMut(T)>(eat: &mut F) { State A { OnEnter { eat(T::default()); } } }
        machine Keeper<T: Default, F: Fn(T) -> u8 + Copy>(sum: &mut u8) {
            events { Keep(F) }
            State A { transition B(*call) on Keep(call); }
            State B(call: F) { OnEnter { *sum += call(T::default()); } }
        }
        machine ById<G: Game>(id: G::Id, ids: &mut impl Extend<G::Id>) { State A { OnEnter { ids.extend([id]); } } }
        machine Boxed<T: ?Sized + Display, W>(item: &T, out: &mut W) where W: Write + ?Sized {
            State A { let kept: Option<Box<T>> = None; OnEnter { write!(out, "{item}").unwrap(); } }
        }
    }
    let (mut sum, mut text) = (0, String::new());
    Feeder::<u8>::new().start(&mut |meal| sum += meal + 1).unwrap();
    Keeper::new().send(KeeperEvent::Keep(|zero: u8| zero + 2), &mut sum).unwrap();
    ById::<Vec<(char, u32)>>::new().start('a', &mut text).unwrap();
    Boxed::<str>::new().start("b", &mut text).unwrap();
    assert_eq!((sum, text.as_str()), (3, "ab"));
}

#[test]
fn generic_data_with_defaults_and_constants() {
    state_machine! {
        machine Buffer<T: Copy + Default = u8, const N: usize = 3>(out: &mut Vec<T>) {
            events { Put(T) }
            State Filling {
                let items: [T; N] = [T::default(); N];
                OnEvent(Put(item)) { items[0] = *item; out.extend(*items); }
            }
        }
    }
    let (mut buffer, mut out): (Buffer, _) = (Buffer::new(), Vec::new());
    buffer.send(BufferEvent::Put(5), &mut out).unwrap();
    assert_eq!(out, [5, 0, 0]);
}

#[test]
fn events_and_data_may_borrow() {
    state_machine! {
        machine Reader<'text>(out: &mut Vec<&'text str>) {
            events { Word(&'text str), Again }
            State Waiting { defer Again; transition Holding(*word) on Word(word); }
            State Holding(word: &'text str) { OnEvent(Again) { out.push(*word); } }
        }
    }
    let (text, mut reader, mut out) = (String::from("word"), Reader::new(), Vec::new());
    reader.send(ReaderEvent::Again, &mut out).unwrap();
    reader.send(ReaderEvent::Word(&text), &mut out).unwrap();
    assert_eq!(out, ["word"]);
}

#[test]
fn a_generic_sub_machine_shares_a_generic_enum() {
    enum Mail<T> {
        Parcel(T),
        Ping,
    }
    state_machine! {
        machine Office<T: Clone, W: Write>(out: &mut Vec<T>, notes: &mut W) {
            events Mail<T>;
            State Open { machine Clerk<T>(out); OnEvent(Ping) { notes.write_str("ping").unwrap(); } }
        }
        machine Clerk<T: Clone>(out: &mut Vec<T>) {
            events Mail<T>;
            State Busy { OnEvent(Parcel(item)) { out.push(item.clone()); fsm.raise(Ping); } }
        }
    }
    let (mut office, mut out, mut notes) = (Office::new(), Vec::new(), String::new());
    office.send(Mail::Parcel('p'), &mut out, &mut notes).unwrap();
    assert_eq!((out, notes.as_str()), (vec!['p'], "ping"));
    assert!(office.sub::<Clerk<char>>().is_some());
}

#[test]
fn a_context_may_have_many_parameters() {
    state_machine! {
        machine Wide(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8, k: u8, l: u8, sum: &mut u8,) {
            State A { OnEnter { *sum = a + b + c + d + e + f + g + h + i + j + k + l; } }
        }
    }
    let mut sum = 0;
    Wide::new().start(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, &mut sum).unwrap();
    assert_eq!(sum, 12);
}

mod private_types {
    struct Secret(u8);

    enum Whisper {
        Tell(Secret),
    }

    fsm_runtime::state_machine! {
        pub machine Shared(out: &mut Secret) {
            events Whisper;
            State A { transition B(Secret(secret.0)) on Tell(secret); }
            State B(kept: Secret) { machine Helper(); OnEnter { out.0 += kept.0; } }
        }
        pub machine Declared(out: &mut Secret) {
            events { Tell(Secret) }
            State A { let kept: Secret = Secret(1); OnEvent(Tell(secret)) { out.0 += secret.0 + kept.0; } }
        }
        machine Helper { State Only {} }
    }

    pub fn run(shared: &mut Shared, declared: &mut Declared) -> u8 {
        let mut out = Secret(0);
        shared.send(Whisper::Tell(Secret(10)), &mut out).unwrap();
        declared.send(DeclaredEvent::Tell(Secret(100)), &mut out).unwrap();
        out.0
    }
}

#[test]
fn a_public_machine_may_use_private_types() {
    use private_types::{Declared, DeclaredState, Shared, SharedState};
    let (mut shared, mut declared) = (Shared::new(), Declared::default());
    assert_eq!(private_types::run(&mut shared, &mut declared), 111);
    assert_eq!((shared.state(), declared.state()), (SharedState::B, DeclaredState::A));
}

#[test]
fn an_alias_of_a_reference_is_a_reference() {
    type Score<'a> = &'a mut u32;
    state_machine! {
        machine Aliased(score: Score<'_>, step: Option<u32>) {
            State A { OnEnter { *score += 1; } OnUpdate { *score += step.unwrap_or(0); } }
        }
    }
    let mut score = 0;
    Aliased::new().process(TICK, &mut score, Some(2)).unwrap();
    assert_eq!(score, 3);
}
