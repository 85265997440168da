//! The values that decide which memory an Arm64 instruction touches.

use super::{Context, Word};

pub enum Access {
    /// A base register plus a constant.
    Offset(u32, i64),
    /// A base register plus an index, which is extended as the instruction's `option` says and
    /// then shifted.
    Indexed {
        base: u32,
        index: u32,
        option: u32,
        shift: u32,
    },
    /// A copy or a fill: where to, how many bytes, and for a copy where from.
    Bulk(Vec<u32>),
    /// An SVE gather or scatter, whose addresses are not worked out.
    Scattered,
}

/// The `option` that leaves all 64 bits as they are.
const WHOLE: u32 = 0b011;

impl Access {
    /// `None` for no access, or one whose address is fixed in the code.
    pub(super) fn of(word: Word) -> Option<Access> {
        let base_alone = Access::Offset(word.rn(), 0);
        if word.0 & 0xffff_f000 == 0xd50b_7000 {
            // DC ZVA, and the other operations on a cache line.
            return Some(Access::Offset(word.rt(), 0));
        }
        if word.bit(31) && word.bits(28, 25) == 0b0010 {
            return Some(Access::scalable(word));
        }
        if !word.bit(27) || word.bit(25) {
            return None;
        }
        Some(match (word.bits(29, 28), word.bit(24)) {
            // Vector structures, and the exclusive and ordered accesses.
            (0b00, _) => base_alone,
            (0b01, false) => return None,
            (0b01, true) if !word.bit(21) && word.bits(11, 10) == 0b01 => {
                let is_fill = word.bits(23, 22) == 0b11;
                let source = (!is_fill).then_some(word.rm());
                Access::Bulk([word.rt(), word.rn()].into_iter().chain(source).collect())
            }
            (0b01, true) => Access::Offset(word.rn(), word.signed(20, 12)),
            (0b10, _) => Access::pair(word),
            _ => Access::single(word),
        })
    }

    fn pair(word: Word) -> Access {
        let is_post_indexed = word.bits(24, 23) == 0b01;
        let scale = 2 + if word.bit(26) {
            word.bits(31, 30)
        } else {
            word.bits(31, 31)
        };
        let offset = if is_post_indexed {
            0
        } else {
            word.signed(21, 15) << scale
        };
        Access::Offset(word.rn(), offset)
    }

    fn single(word: Word) -> Access {
        let is_quad = word.bit(26) && word.bit(23);
        let scale = if is_quad { 4 } else { word.bits(31, 30) };
        let offset = match (word.bit(24), word.bit(21), word.bits(11, 10)) {
            (true, ..) => i64::from(word.bits(21, 10)) << scale,
            (_, true, 0b10) => {
                return Access::Indexed {
                    base: word.rn(),
                    index: word.rm(),
                    option: word.bits(15, 13),
                    shift: if word.bit(12) { scale } else { 0 },
                };
            }
            // Atomics, and post-indexing.
            (_, true, _) | (_, false, 0b01) => 0,
            _ => word.signed(20, 12),
        };
        Access::Offset(word.rn(), offset)
    }

    /// SVE. A constant offset is left out, which still tells whether two executions agree.
    fn scalable(word: Word) -> Access {
        let base_alone = Access::Offset(word.rn(), 0);
        let indexed = Access::Indexed {
            base: word.rn(),
            index: word.rm(),
            option: WHOLE,
            shift: word.bits(24, 23),
        };
        let is_whole_register = word.bits(24, 22) == 0b110;
        match (word.bits(30, 29), word.bits(15, 13)) {
            // LDR and STR, and the loads that broadcast one element.
            (0b00 | 0b11, 0b000 | 0b010) if is_whole_register => base_alone,
            (0b00, 0b100..) if word.bit(22) => base_alone,
            // The contiguous loads.
            (0b01, 0b001 | 0b101 | 0b111) => base_alone,
            (0b01, _) => indexed,
            // The contiguous stores.
            (0b11, 0b111) => base_alone,
            (0b11, 0b010 | 0b011) => indexed,
            _ => Access::Scattered,
        }
    }

    /// How many values it notes; `None` if it can't.
    pub fn count(&self) -> Option<u8> {
        match self {
            Access::Offset(..) | Access::Indexed { .. } => Some(1),
            Access::Bulk(registers) => Some(registers.len() as u8),
            Access::Scattered => None,
        }
    }

    pub fn note(&self, context: &Context, noted: &mut Vec<u64>) {
        match *self {
            Access::Offset(base, offset) => {
                noted.push(context.base(base).wrapping_add_signed(offset))
            }
            Access::Indexed {
                base,
                index,
                option,
                shift,
            } => {
                let index = match (option, context.value(index)) {
                    (0b010, index) => u64::from(index as u32),
                    (0b110, index) => i64::from(index as i32) as u64,
                    (_, index) => index,
                };
                noted.push(context.base(base).wrapping_add(index << shift));
            }
            Access::Bulk(ref registers) => {
                noted.extend(registers.iter().map(|&it| context.value(it)))
            }
            Access::Scattered => unreachable!("a block with one is refused"),
        }
    }
}
