//! Exclusive loads and stores, in software.
//!
//! A stop between the two can clear the core's monitor, so that the store never succeeds. Here the
//! store is a compare-and-swap against what the load saw.

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use super::{Context, Word};

pub struct Exclusive(Word);

/// CASP shares the pairs' group, and needs no monitor.
pub(super) fn is_one(word: Word) -> bool {
    word.bits(29, 23) == 0b0010000 && (word.bit(31) || !word.bit(21))
}

impl Exclusive {
    /// `None` for a pair of registers.
    pub(super) fn of(word: Word) -> Option<Exclusive> {
        (!word.bit(21)).then_some(Exclusive(word))
    }

    /// # Safety
    /// The call is about to make this access.
    pub unsafe fn perform(&self, context: &mut Context) {
        let word = self.0;
        let address = context.base(word.rn());
        macro_rules! on {
            ($atomic:ty) => {{
                // SAFETY: the caller vouches for the address, which the instruction wants aligned.
                let cell = unsafe { <$atomic>::from_ptr(address as _) };
                if word.bit(22) {
                    let value = u64::from(cell.load(SeqCst));
                    context.watched = Some((address, value));
                    context.set(word.rt(), value);
                } else {
                    let new = context.value(word.rt()) as _;
                    let is_stored = context.watched.take().is_some_and(|(watched, old)| {
                        watched == address
                            && cell.compare_exchange(old as _, new, SeqCst, SeqCst).is_ok()
                    });
                    context.set(word.rm(), u64::from(!is_stored));
                }
            }};
        }
        match word.bits(31, 30) {
            0 => on!(AtomicU8),
            1 => on!(AtomicU16),
            2 => on!(AtomicU32),
            _ => on!(AtomicU64),
        }
    }
}
