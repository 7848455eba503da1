//! The random stream that each machine owns.

use core::convert::Infallible;
use core::sync::atomic::{AtomicUsize, Ordering};

use rand::{Rng, RngExt, SeedableRng, TryRng};
use rand_xoshiro::SplitMix64;

/// A machine's random numbers: `SplitMix64`, so one seed gives one sequence on every platform.
///
/// Handlers get it from `fsm.rng()`. Import [`RngExt`](rand::RngExt) from `fsm_runtime::rand` to draw from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stream {
    /// Bytes, so that the stream does not raise a machine's alignment.
    pub(crate) state: [u8; 8],
    pub(crate) origin: Origin,
}

/// Where a stream came from, which says whether a crowd may replace it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    /// The library picked the seed.
    Arbitrary,
    /// The user chose the seed.
    Chosen,
    /// It is arbitrary, but a saved machine was drawing from it, and must go on as it would have.
    #[cfg(feature = "serde")]
    Loaded,
}

/// Adds one to a counter, and gives what it held.
fn count(counter: &AtomicUsize) -> u64 {
    #[cfg(target_has_atomic = "ptr")]
    let count = counter.fetch_add(1, Ordering::Relaxed);
    #[cfg(not(target_has_atomic = "ptr"))]
    let count = counter.load(Ordering::Relaxed);
    #[cfg(not(target_has_atomic = "ptr"))]
    counter.store(count.wrapping_add(1), Ordering::Relaxed);
    count as u64
}

impl Stream {
    /// The stream of a seed.
    #[inline]
    pub fn seeded(seed: u64) -> Self {
        Self { state: SplitMix64::seed_from_u64(seed).next_u64().to_le_bytes(), origin: Origin::Chosen }
    }

    /// A stream unlike any other that this function has given in this process.
    ///
    /// With the `std` feature the streams also differ on each launch, except on `wasm32-unknown-unknown`,
    /// where `std` has no source of randomness.
    pub fn unique() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self::arbitrary(count(&COUNT))
    }

    /// A stream for a machine that is being loaded. It is none of those of [`Stream::unique`], and uses none of them up.
    #[cfg(feature = "serde")]
    pub(crate) fn spare() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self::arbitrary(!count(&COUNT))
    }

    fn arbitrary(number: u64) -> Self {
        Self { origin: Origin::Arbitrary, ..Self::seeded(number ^ launch_key()) }
    }

    /// A new stream made from this one, and chosen if this one is.
    #[must_use]
    pub fn fork(&mut self) -> Self {
        Self { origin: self.origin, ..Self::seeded(self.next_u64()) }
    }

    /// Whether a roll with this probability succeeds.
    #[inline(always)]
    pub(crate) fn roll(&mut self, probability: f32) -> bool {
        self.random::<f32>() < probability
    }

    /// Draws an index by weight. What is not above zero is never drawn, and infinite weights share the draw.
    #[inline]
    pub(crate) fn choose(&mut self, weights: &[f64]) -> Option<usize> {
        let highest = weights.iter().fold(0.0, |highest: f64, &weight| highest.max(weight));
        if highest <= 0.0 {
            return None;
        }
        // Scaled, so that the sum cannot overflow.
        let scaled = |&weight: &f64| if weight == highest { 1.0 } else { (weight / highest).max(0.0) };
        let mut left = self.random::<f64>() * weights.iter().map(scaled).sum::<f64>();
        let mut drawn = None;
        for (index, weight) in weights.iter().map(scaled).enumerate() {
            if left >= 0.0 && weight > 0.0 {
                drawn = Some(index);
            }
            left -= weight;
        }
        drawn
    }

    #[inline(always)]
    fn draw<T>(&mut self, draw: impl FnOnce(&mut SplitMix64) -> T) -> Result<T, Infallible> {
        let mut generator = SplitMix64::from_seed(self.state);
        let drawn = draw(&mut generator);
        self.state = generator.state();
        Ok(drawn)
    }
}

/// A number that is drawn once in each process.
#[cfg(feature = "std")]
fn launch_key() -> u64 {
    use std::hash::{BuildHasher, RandomState};

    // Unlike the clock and `getrandom`, this works on every target that has `std`.
    static KEY: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| RandomState::new().hash_one(()));
    *KEY
}

/// Far from the small seeds that people choose.
#[cfg(not(feature = "std"))]
fn launch_key() -> u64 {
    0xA5A5_0000_0000_0000
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.draw(Rng::next_u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.draw(Rng::next_u64)
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.draw(|generator| generator.fill_bytes(bytes))
    }
}
