//! Arm64's branches, in software.

use super::{Context, Word};
use crate::trace::path::Flow;

const LINK: u32 = 30;

/// The bits of a user's address, below a pointer's authentication code.
const ADDRESS_BITS: u64 = (1 << 48) - 1;

pub struct Branch {
    pub flow: Flow,
    condition: Condition,
    target: Target,
}

enum Condition {
    Always,
    /// The condition field of B.cond.
    Flags(u32),
    /// Whether any of these bits of a register is set must be `is_set`.
    Bits {
        register: u32,
        mask: u64,
        is_set: bool,
    },
}

enum Target {
    Fixed(u64),
    Register(u32),
}

impl Branch {
    /// `None` for one that is newer than Armv9.4, or not for programs.
    pub(super) fn of(word: Word, address: u64) -> Option<Branch> {
        let fixed =
            |high, low| Target::Fixed(address.wrapping_add_signed(word.signed(high, low) << 2));
        let bits = |mask| Condition::Bits {
            register: word.rt(),
            mask,
            is_set: word.bit(24),
        };
        let (flow, condition, target) = match (word.bit(31), word.bits(30, 25)) {
            (false, 0b001010 | 0b001011) => (Flow::Level, Condition::Always, fixed(25, 0)),
            (true, 0b001010 | 0b001011) => (Flow::Call, Condition::Always, fixed(25, 0)),
            (false, 0b101010) if !word.bit(24) => {
                (Flow::Level, Condition::Flags(word.bits(3, 0)), fixed(23, 5))
            }
            // CBZ and CBNZ, of 32 bits and of 64.
            (false, 0b011010) => (Flow::Level, bits(u32::MAX.into()), fixed(23, 5)),
            (true, 0b011010) => (Flow::Level, bits(u64::MAX), fixed(23, 5)),
            // TBZ and TBNZ.
            (is_high, 0b011011) => {
                let number = u32::from(is_high) << 5 | word.bits(23, 19);
                (Flow::Level, bits(1 << number), fixed(18, 5))
            }
            (true, 0b101011) => {
                let (flow, register) = match word.bits(23, 21) {
                    0 => (Flow::Level, word.rn()),
                    1 => (Flow::Call, word.rn()),
                    // RETAA and RETAB name no register.
                    2 if word.bit(11) => (Flow::Return, LINK),
                    2 => (Flow::Return, word.rn()),
                    _ => return None,
                };
                (flow, Condition::Always, Target::Register(register))
            }
            _ => return None,
        };
        Some(Branch {
            flow,
            condition,
            target,
        })
    }

    /// Gives the address of the next instruction. A call links to its real return address.
    pub fn take(&self, context: &mut Context, next: u64) -> u64 {
        let target = match self.target {
            Target::Fixed(address) => address,
            Target::Register(register) => context.value(register) & ADDRESS_BITS,
        };
        if self.flow == Flow::Call {
            context.set(LINK, next);
        }
        let is_taken = match self.condition {
            Condition::Always => true,
            Condition::Flags(condition) => holds(condition, context.flags()),
            Condition::Bits {
                register,
                mask,
                is_set,
            } => (context.value(register) & mask != 0) == is_set,
        };
        if is_taken { target } else { next }
    }
}

/// Each odd condition is the opposite of the one before it, but for the last.
fn holds(condition: u32, flags: u64) -> bool {
    let [negative, zero, carry, overflow] = [31, 30, 29, 28].map(|bit| flags >> bit & 1 == 1);
    let even = match condition / 2 {
        0 => zero,
        1 => carry,
        2 => negative,
        3 => overflow,
        4 => carry && !zero,
        5 => negative == overflow,
        6 => negative == overflow && !zero,
        _ => return true,
    };
    even != (condition % 2 == 1)
}
