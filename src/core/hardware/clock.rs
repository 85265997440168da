//! Timing known loops, and the timer itself.

use std::num::NonZeroU64;
use std::time::Instant;

use super::loops::{LOOPS, Loop};

/// The version of the workload that [`reference_ns`] times.
pub const REFERENCE_VERSION: u32 = 1;
const REFERENCE_ITERATIONS: NonZeroU64 = NonZeroU64::new(4000).unwrap();

/// One timing of the reference workload.
pub fn reference_ns() -> Option<u64> {
    Some(time(LOOPS?.reference, REFERENCE_ITERATIONS))
}

/// The time of a loop whose code, like the timer's, has just been brought into the caches.
pub(super) fn time(work: Loop, iterations: NonZeroU64) -> u64 {
    work(NonZeroU64::MIN);
    warm_timer();
    let start = Instant::now();
    work(iterations);
    ns_since(start)
}

/// Never zero, which a record would take for "not measured", however coarse the timer.
pub fn ns_since(start: Instant) -> u64 {
    (start.elapsed().as_nanos() as u64).max(1)
}

/// After an eviction the timer's own code is cold too, which is no cost of what it times.
pub fn warm_timer() {
    std::hint::black_box(ns_since(Instant::now()));
}

/// The shortest time that the timer shows, in nanoseconds.
pub fn timer_step() -> f64 {
    let step = |_| {
        let start = Instant::now();
        std::iter::repeat_with(|| start.elapsed()).find(|time| !time.is_zero())
    };
    let shortest = (0..100).filter_map(step).min();
    shortest.unwrap_or_default().as_nanos() as f64
}
