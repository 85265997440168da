//! Hardware counters, through `perf_event_open`.
//!
//! Each event is opened on its own, never in a group, so one that fails takes no other with it.

mod absence;
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod perf;

use std::num::NonZeroU64;
use std::time::Duration;

use super::loops::{CHAIN_INSTRUCTIONS, LOOPS};
pub use absence::Absence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Event {
    Cycles,
    Instructions,
    BranchMisses,
    CacheMisses,
}

/// Counts one event in this thread, outside the kernel.
pub struct Counter(perf::Counter);

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    count: u64,
    enabled: Duration,
    running: Duration,
}

impl Reading {
    /// The events since `earlier`, unless the counter was off the PMU for part of that time.
    pub fn since(self, earlier: Reading) -> Option<u64> {
        let missed = |reading: Reading| reading.enabled.saturating_sub(reading.running);
        let count = self.count.checked_sub(earlier.count)?;
        (missed(self) <= missed(earlier)).then_some(count)
    }
}

impl Counter {
    pub fn open(event: Event) -> Result<Counter, Absence> {
        let counter = perf::Counter::open(event).map_err(|error| Absence::of(&error))?;
        let mut counter = Counter(counter);
        // Some guests open an event and never count it.
        match counter.count(provoke_every_event) {
            Some(1..) => Ok(counter),
            Some(0) => Err(Absence::CountsNothing),
            None => Err(Absence::InUse),
        }
    }

    pub fn read(&mut self) -> Option<Reading> {
        self.0.read()
    }

    /// The events during `work`.
    pub fn count(&mut self, work: impl FnOnce()) -> Option<u64> {
        let before = self.read();
        work();
        self.read()?.since(before?)
    }

    /// For a counter of instructions: what it counts in a known loop, and what it should.
    pub fn count_known_loop(&mut self) -> Option<(u64, u64)> {
        const ITERATIONS: NonZeroU64 = NonZeroU64::new(50_000).unwrap();
        let chain = LOOPS?.add_chain;
        let counted = self.count(|| chain(ITERATIONS))?;
        Some((counted, CHAIN_INSTRUCTIONS * ITERATIONS.get()))
    }
}

/// Takes unpredictable branches to memory that was never in a cache.
fn provoke_every_event() {
    let mut random = fastrand::Rng::with_seed(0);
    let mut memory = vec![0u8; 1 << 17];
    for line in memory.chunks_mut(64) {
        if random.bool() {
            *std::hint::black_box(&mut line[0]) = 1;
        }
    }
    let _ = super::caches::evict_bytes(&memory);
    let first_bytes = memory.iter().step_by(64);
    std::hint::black_box(first_bytes.fold(0, |sum, byte| sum ^ std::hint::black_box(*byte)));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(count: u64, enabled: u64, running: u64) -> Reading {
        let [enabled, running] = [enabled, running].map(Duration::from_nanos);
        Reading {
            count,
            enabled,
            running,
        }
    }

    #[test]
    fn a_count_needs_the_whole_interval_on_the_pmu() {
        assert_eq!(reading(70, 20, 20).since(reading(30, 10, 10)), Some(40));
        assert_eq!(reading(70, 20, 19).since(reading(30, 10, 10)), None);
        assert_eq!(reading(0, 20, 0).since(reading(0, 10, 0)), None);
    }

    #[test]
    fn time_missed_earlier_and_a_kernel_that_overstates_running_time_do_no_harm() {
        assert_eq!(reading(70, 20, 15).since(reading(30, 10, 5)), Some(40));
        assert_eq!(reading(70, 20, 21).since(reading(30, 10, 10)), Some(40));
    }
}
