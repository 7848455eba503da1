//! A game's own types, before and after an update that reorders their fields and variants.

use serde::{Deserialize, Serialize};

/// A value that is made from a number, and shown alike in every type that can hold it.
pub trait Value {
    fn of(number: i32) -> Self;

    fn show(&self) -> String;
}

macro_rules! values {
    ($($type:ty: $number:ident => $make:expr, $this:ident => $show:expr;)*) => {$(
        impl Value for $type {
            fn of($number: i32) -> Self {
                $make
            }

            fn show(&self) -> String {
                let $this = self;
                $show
            }
        }
    )*};
}

values! {
    u8: number => number as u8, it => it.to_string();
    i32: number => number, it => it.to_string();
    u32: number => number.unsigned_abs(), it => it.to_string();
    i64: number => number.into(), it => it.to_string();
    f32: number => if number % 3 == 0 { f32::INFINITY } else { number as f32 / 4.0 }, it => it.to_string();
    String: number => format!("text {number}"), it => it.clone();
    Option<i32>: number => (number % 2 == 0).then_some(number), it => it.map_or("nothing".into(), |it| it.show());
    Vec<Option<u8>>: number => vec![Some(number as u8), None], it => format!("{it:?}");
}

/// What a test sends, whichever edition takes it.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Go(i32),
    Poke(i32),
    Report,
    Hit(u32, u32),
}

macro_rules! edition {
    ($module:ident { $($fields:tt)* } { $($moods:tt)* } { $($events:tt)* }) => {
        pub mod $module {
            use super::{Deserialize, Input, Serialize, Value};

            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub struct Spot { $($fields)* }

            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub enum Mood { $($moods)* }

            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub enum Event { $($events)* }

            values! {
                Spot: number => Spot { x: number, y: number + 900, mood: Mood::of(number) },
                    it => format!("{} {} {}", it.x, it.y, it.mood.show());
                Mood: number => match number.rem_euclid(3) {
                    0 => Mood::Calm,
                    1 => Mood::Sad,
                    _ => Mood::Angry { at: 7, since: number },
                }, it => if let Mood::Angry { at, since } = it { format!("{at} {since}") } else { format!("{it:?}") };
            }

            impl From<Input> for Event {
                fn from(input: Input) -> Self {
                    match input {
                        Input::Go(number) => Self::Go(number),
                        Input::Poke(number) => Self::Poke(number),
                        Input::Report => Self::Report,
                        Input::Hit(damage, from) => Self::Hit { damage, from },
                    }
                }
            }
        }
    };
}

edition! { old
    { pub x: i32, pub y: i32, pub mood: Mood }
    { Calm, Sad, Angry { at: i32, since: i32 } }
    { Go(i32), Poke(i32), Report, Hit { damage: u32, from: u32 }, Never }
}

edition! { new
    { pub mood: Mood, pub y: i32, pub x: i32 }
    { Angry { since: i32, at: i32 }, Calm, Sad }
    { Never, Hit { from: u32, damage: u32 }, Report, Poke(i32), Go(i32) }
}
