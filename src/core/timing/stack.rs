//! Moves the stack from one round to the next.
//!
//! Where a subject's stack lies, against its constants, can decide whether the two evict each other
//! from the first-level cache. On Zen 3 about one process in a hundred runs our vector ladder a
//! third slower. Spread over every process's rounds, that cost is the same on average and far
//! better known.

use std::hint::black_box;
use std::mem::MaybeUninit;

/// A page and a cache line, so that each step changes both.
const STEP: usize = 4096 + 64;
const DEPTHS: usize = 32;
/// How much deeper a subject's own frames may go without meeting a new page.
const SUBJECTS_STEPS: usize = 16;

/// Has the system map the pages that [`at_random_depth`] will use, so that no lap pays for that.
#[inline(never)]
pub fn touch() {
    black_box([0u8; (DEPTHS + SUBJECTS_STEPS) * STEP]);
}

pub fn at_random_depth<T>(work: impl FnOnce() -> T) -> T {
    descend(fastrand::usize(..DEPTHS), work)
}

#[inline(never)]
fn descend<T>(steps: usize, work: impl FnOnce() -> T) -> T {
    let frame = MaybeUninit::<[u8; STEP]>::uninit();
    black_box(&frame);
    let result = if steps == 0 {
        work()
    } else {
        descend(steps - 1, work)
    };
    black_box(&frame);
    result
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_depth_is_on_a_page_of_its_own() {
        let page = || std::ptr::from_ref(black_box(&black_box(0u8))) as usize / 4096;
        let pages: BTreeSet<_> = (0..DEPTHS).map(|steps| descend(steps, page)).collect();
        assert_eq!(pages.len(), DEPTHS);
    }
}
