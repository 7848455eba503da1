//! Finding states that keep swapping from tick to tick.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::time::Duration;

use super::directory::{Address, Clocks, Directory, SeenState};
use super::{Observer, StateRef};

/// Reports states that keep swapping within a window of time.
///
/// A *swap* is a tick in which a transition returns to a state that was entered or left within the window.
/// A run of swaps is reported once, and again only after a whole window without any.
#[derive(Clone, Debug)]
pub struct OscillationDetector {
    swaps: usize,
    window: Duration,
    reports: Vec<Oscillation>,
    regions: BTreeMap<Option<u64>, BTreeMap<Address, Region>>,
    /// What the transition under way has left so far, after its source. Empty once it has entered anything new.
    left: Vec<Arc<SeenState>>,
    directory: Directory,
    clocks: Clocks,
}

/// States that kept swapping. It displays as a sentence that says what to do about them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Oscillation {
    /// The agent last named by [`Observer::agent`].
    pub agent: Option<u64>,
    /// The states, which are siblings, in the order that they were first seen.
    pub states: Vec<Arc<SeenState>>,
    /// How often they swapped.
    pub swaps: usize,
    /// The time from the first of those swaps to the last.
    pub span: Duration,
    /// The sum of the agent's `dt`s at the last.
    pub time: Duration,
    /// A latency that would outlast the jitter: twice the longest wait between two swaps, in whole tenths of a second.
    pub latency: Duration,
    /// Whether the states are fuzzy. No latency delays a draw, but a longer period spaces them out.
    pub is_fuzzy: bool,
}

/// The recent past of one state's children.
#[derive(Clone, Debug, Default)]
struct Region {
    /// When each child was last entered or left, by its number.
    visits: BTreeMap<usize, Duration>,
    /// When each child last took part in a swap.
    swappers: BTreeMap<usize, (Arc<SeenState>, Duration)>,
    /// The times of the latest swaps, all within the window.
    swaps: VecDeque<Duration>,
    is_reported: bool,
    is_fuzzy: bool,
}

impl Default for OscillationDetector {
    /// Reports 6 swaps within a second.
    fn default() -> Self {
        Self::new(6, Duration::from_secs(1))
    }
}

impl OscillationDetector {
    /// Reports this many swaps within `window`. Fewer than two are no oscillation, and count as two.
    pub fn new(swaps: usize, window: Duration) -> Self {
        let (reports, regions, left, directory, clocks) = Default::default();
        Self { swaps: swaps.max(2), window, reports, regions, left, directory, clocks }
    }

    /// What has been found and not yet taken, oldest first.
    pub fn reports(&self) -> &[Oscillation] {
        &self.reports
    }

    /// Takes what has been found.
    pub fn take_reports(&mut self) -> Vec<Oscillation> {
        core::mem::take(&mut self.reports)
    }

    /// Frees what is kept about an agent that is gone. Stopping its machine while observed does so too.
    pub fn forget(&mut self, agent: u64) {
        self.regions.remove(&Some(agent));
        self.clocks.times.remove(&Some(agent));
    }

    fn region(&mut self, child: &SeenState) -> &mut Region {
        self.regions.entry(self.clocks.agent).or_default().entry(child.region).or_default()
    }

    fn leave(&mut self, state: StateRef<'_>) {
        if !self.left.is_empty() {
            self.left.push(self.directory.find(state));
        }
    }

    /// The outermost state that a transition enters without having left it is the one that took a sibling's place.
    fn arrive(&mut self, state: StateRef<'_>) {
        let Some((source, left)) = self.left.split_first() else { return };
        let entered = self.directory.find(state);
        if left.iter().any(|left| left.number == entered.number) {
            return;
        }
        // In a concurrent region the source may keep a credit, and so not be left.
        let sibling = left.iter().chain([source]).find(|left| left.region == entered.region).cloned();
        self.left.clear();
        let (now, window, swaps, agent) = (self.clocks.now(), self.window, self.swaps, self.clocks.agent);
        let region = self.region(&entered);
        region.visit(sibling, entered, now, window);
        let report = region.judge(swaps, agent);
        self.reports.extend(report);
    }
}

impl Region {
    fn visit(&mut self, left: Option<Arc<SeenState>>, entered: Arc<SeenState>, now: Duration, window: Duration) {
        let is_recent = |time: &Duration| now.saturating_sub(*time) <= window;
        self.swaps.retain(is_recent);
        self.is_reported &= !self.swaps.is_empty();
        let is_return = self.visits.get(&entered.number).is_some_and(is_recent);
        for state in left.into_iter().chain([entered]) {
            self.visits.insert(state.number, now);
            if is_return {
                self.swappers.insert(state.number, (state, now));
            }
        }
        if is_return && self.swaps.back() != Some(&now) {
            self.swaps.push_back(now);
        }
    }

    fn judge(&mut self, swaps: usize, agent: Option<u64>) -> Option<Oscillation> {
        self.swaps.drain(..self.swaps.len().saturating_sub(swaps));
        if self.swaps.len() < swaps || core::mem::replace(&mut self.is_reported, true) {
            return None;
        }
        let (&first, &time) = (self.swaps.front()?, self.swaps.back()?);
        let states =
            self.swappers.values().filter(|(_, time)| *time >= first).map(|(state, _)| state.clone()).collect();
        let longest = self.swaps.iter().zip(self.swaps.iter().skip(1)).map(|(&one, &next)| next - one).max()?;
        let tenths = u32::try_from(longest.as_nanos().div_ceil(50_000_000)).unwrap_or(u32::MAX);
        let latency = Duration::from_millis(100) * tenths;
        Some(Oscillation { agent, states, swaps, span: time - first, time, latency, is_fuzzy: self.is_fuzzy })
    }
}

impl Observer for OscillationDetector {
    fn agent(&mut self, agent: u64) {
        self.clocks.agent = Some(agent);
        self.left.clear();
    }

    fn tick(&mut self, dt: Duration) {
        self.clocks.advance(dt);
        self.left.clear();
    }

    fn transition(&mut self, source: StateRef<'_>, _target: StateRef<'_>) {
        self.left.clear();
        self.left.push(self.directory.find(source));
    }

    fn enter(&mut self, state: StateRef<'_>) {
        self.arrive(state);
    }

    fn exit(&mut self, state: StateRef<'_>) {
        if state.is_root() {
            self.regions.remove(&self.clocks.agent);
            self.clocks.times.remove(&self.clocks.agent);
            self.left.clear();
        }
        self.leave(state);
    }

    fn pause(&mut self, state: StateRef<'_>) {
        self.leave(state);
    }

    fn resume(&mut self, state: StateRef<'_>) {
        self.arrive(state);
    }

    fn degree(&mut self, state: StateRef<'_>, _degree: f32) {
        let state = self.directory.find(state);
        self.region(&state).is_fuzzy = true;
    }
}

impl Display for Oscillation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(agent) = self.agent {
            write!(formatter, "agent {agent}: ")?;
        }
        for (index, state) in self.states.iter().enumerate() {
            match index {
                0 => write!(formatter, "in `{}`, `{state}`", state.machine)?,
                _ if index + 1 == self.states.len() => write!(formatter, " and `{state}`")?,
                _ => write!(formatter, ", `{state}`")?,
            }
        }
        let Self { swaps, span, latency, .. } = self;
        write!(formatter, " swapped {swaps} times in {}ms; ", span.as_millis())?;
        if self.is_fuzzy {
            write!(formatter, "draw less often, with `fuzzy every {latency:?};` or longer")
        } else {
            write!(formatter, "try `latency {latency:?};` in the states that declare those transitions")
        }
    }
}
