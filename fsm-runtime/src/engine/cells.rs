//! The memory that a layout refers to.

use crate::Stream;

/// A number that does not raise the alignment, and so the size, of a small machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed(2))]
pub struct Packed<T: Copy>(pub T);

/// The cells of one machine.
pub trait Memory {
    /// The arguments of any of its states.
    type Args;
    /// A copy of its words.
    type Words: AsRef<[u16]> + AsMut<[u16]>;

    /// Cursors, latches, credits and the like.
    fn words(&self) -> &[u16];
    /// See [`Memory::words`].
    fn words_mut(&mut self) -> &mut [u16];
    /// A copy of the words.
    fn copy_words(&self) -> Self::Words;
    /// Nanoseconds.
    fn times(&self) -> &[Packed<u64>];
    /// See [`Memory::times`].
    fn times_mut(&mut self) -> &mut [Packed<u64>];
    /// Degrees of membership, each within its own region.
    fn degrees(&self) -> &[Packed<f32>] {
        &[]
    }
    /// See [`Memory::degrees`].
    fn degrees_mut(&mut self) -> &mut [Packed<f32>] {
        &mut []
    }
    /// The arguments of requests that have yet to be taken.
    fn parked(&self) -> &[Option<Self::Args>] {
        &[]
    }
    /// See [`Memory::parked`].
    fn parked_mut(&mut self) -> &mut [Option<Self::Args>] {
        &mut []
    }
    /// The random stream, if the machine draws.
    fn streams(&self) -> &[Stream];
    /// See [`Memory::streams`].
    fn streams_mut(&mut self) -> &mut [Stream];
}

/// The cells of a compiled machine. What it does not use has length zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cells<
    A,
    const WORDS: usize,
    const TIMES: usize,
    const DEGREES: usize,
    const PARKED: usize,
    const STREAMS: usize,
> {
    words: [u16; WORDS],
    times: [Packed<u64>; TIMES],
    degrees: [Packed<f32>; DEGREES],
    parked: [Option<A>; PARKED],
    streams: [Stream; STREAMS],
}

impl<A, const W: usize, const T: usize, const D: usize, const P: usize, const S: usize> Cells<A, W, T, D, P, S> {
    /// The cells of a machine that has not started.
    #[inline]
    pub const fn new(streams: [Stream; S]) -> Self {
        Self { words: [0; W], times: [Packed(0); T], degrees: [Packed(0.0); D], parked: [const { None }; P], streams }
    }
}

// Degrees are never NaN.
impl<A: Eq, const W: usize, const T: usize, const D: usize, const P: usize, const S: usize> Eq
    for Cells<A, W, T, D, P, S>
{
}

macro_rules! accessors {
    ($($field:ident, $field_mut:ident: $type:ty;)*) => {$(
        #[inline(always)]
        fn $field(&self) -> &[$type] {
            &self.$field
        }

        #[inline(always)]
        fn $field_mut(&mut self) -> &mut [$type] {
            &mut self.$field
        }
    )*};
}

impl<A, const W: usize, const T: usize, const D: usize, const P: usize, const S: usize> Memory
    for Cells<A, W, T, D, P, S>
{
    type Args = A;
    type Words = [u16; W];

    accessors! {
        words, words_mut: u16;
        times, times_mut: Packed<u64>;
        degrees, degrees_mut: Packed<f32>;
        parked, parked_mut: Option<A>;
        streams, streams_mut: Stream;
    }

    #[inline(always)]
    fn copy_words(&self) -> [u16; W] {
        self.words
    }
}
