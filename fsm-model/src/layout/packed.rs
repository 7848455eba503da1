//! Rows as a few wide numbers. The compiler checks those several times faster than struct literals,
//! and a large machine has thousands of rows.

use super::{Node, Route};

macro_rules! packed {
    ($row:ident in $len:literal: $([$($($field:ident).+: $type:ty),+]),+) => {
        impl $row {
            /// The row as numbers, but for a node's priority.
            pub fn pack(&self) -> [u128; $len] {
                [$({
                    let (mut number, mut shift) = (0, 0);
                    $(
                        number |= u128::from(self.$($field).+) << shift;
                        shift += <$type>::BITS;
                    )+
                    debug_assert!(shift <= u128::BITS);
                    number
                }),+]
            }

            /// The rows that [`pack`](Self::pack) gave these numbers for.
            #[allow(unused_assignments)]
            pub const fn unpack<const N: usize>(numbers: &[[u128; $len]; N]) -> [Self; N] {
                let (mut rows, mut index) = ([Self::BLANK; N], 0);
                while index < N {
                    let (row, mut column) = (&mut rows[index], 0);
                    $(
                        let mut number = numbers[index][column];
                        $(
                            row.$($field).+ = number as $type;
                            number >>= <$type>::BITS;
                        )+
                        column += 1;
                    )+
                    index += 1;
                }
                rows
            }
        }
    };
}

packed! { Node in 4:
    [flags: u64, id: u16, parent: u16, end: u16, initial: u16],
    [depth: u8, parked: u16, credits: u16, max: u16, cursor: u32, routes: u32],
    [words.start: u32, words.len: u32, times.start: u32, times.len: u32],
    [timers.start: u32, timers.len: u32, last: u32, share: u32]
}

packed! { Route in 2:
    [flags: u64, index: u32, timer: u32],
    [source: u16, target: u16, domain: u16, from: u16, to: u16, line: u16, latch: u16]
}
