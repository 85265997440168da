//! Following Arm64 code. The encodings are those of the Arm Architecture Reference Manual's index.

mod addresses;
mod branches;
mod context;
mod exclusives;

use std::arch::is_aarch64_feature_detected;

use super::Handling;
use crate::trace::Error;
use crate::trace::path::{Flow, Instruction};
use addresses::Access;
use branches::Branch;
pub use context::Context;
use exclusives::Exclusive;

pub const THREAD_STARTERS: [libc::c_long; 2] = [libc::SYS_clone, libc::SYS_clone3];

/// An instruction's bits.
#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    /// Bits `high` down to `low`.
    fn bits(self, high: u32, low: u32) -> u32 {
        self.0 >> low & u32::MAX >> (31 - high + low)
    }

    fn bit(self, number: u32) -> bool {
        self.bits(number, number) == 1
    }

    fn signed(self, high: u32, low: u32) -> i64 {
        ((self.0 << (31 - high)) as i32 >> (31 - high + low)).into()
    }

    /// The registers, in their usual places.
    fn rt(self) -> u32 {
        self.bits(4, 0)
    }

    fn rn(self) -> u32 {
        self.bits(9, 5)
    }

    fn rm(self) -> u32 {
        self.bits(20, 16)
    }
}

enum Kind {
    Plain,
    SystemCall,
    /// A breakpoint or an undefined instruction, after which there need not be code.
    Trap,
    /// ADR or ADRP, with its result.
    Address(u64),
    /// A load from this address, which is given relative to the instruction.
    Literal(u64),
    Branch(Branch),
    Exclusive(Exclusive),
}

pub struct Decoded {
    bytes: [u8; 4],
    address: u64,
    kind: Kind,
    access: Option<Access>,
}

impl Decoded {
    /// # Safety
    /// There is an instruction at `address`.
    pub unsafe fn at(address: u64) -> Result<Decoded, Error> {
        // SAFETY: the caller vouches for it.
        let bytes = unsafe { (address as *const [u8; 4]).read() };
        let word = Word(u32::from_le_bytes(bytes));
        Ok(Decoded {
            bytes,
            address,
            kind: Kind::of(word, address).ok_or_else(|| Error::Instruction(hex::encode(bytes)))?,
            access: Access::of(word),
        })
    }

    fn word(&self) -> Word {
        Word(u32::from_le_bytes(self.bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn handling(&self) -> Handling {
        match self.kind {
            Kind::Plain | Kind::Address(_) | Kind::Literal(_) => Handling::Copied,
            Kind::SystemCall | Kind::Trap => Handling::Alone,
            Kind::Branch(_) | Kind::Exclusive(_) => Handling::Emulated,
        }
    }

    pub fn flow(&self) -> Flow {
        match &self.kind {
            Kind::Branch(branch) => branch.flow,
            _ => Flow::Level,
        }
    }

    /// The number of the system call that it is about to make, if any.
    pub fn system_call(&self, context: &Context) -> Option<u64> {
        matches!(self.kind, Kind::SystemCall).then(|| context.value(8))
    }

    pub fn address_count(&self) -> Result<u8, Error> {
        let count = self.access.as_ref().map_or(Some(0), Access::count);
        count.ok_or_else(|| Error::Instruction(hex::encode(self.bytes)))
    }

    pub fn addresses_before(&self, context: &Context, noted: &mut Vec<u64>) {
        if let Some(access) = &self.access {
            access.note(context, noted);
        }
    }

    /// No Arm64 instruction's reach depends on what it reads.
    pub fn addresses_after(&self, _: &Context, _: &mut Vec<u64>) {}

    /// Gives the address of the next instruction.
    ///
    /// # Safety
    /// The call is about to execute this instruction.
    pub unsafe fn emulate(&self, context: &mut Context) -> u64 {
        let next = self.address + 4;
        match &self.kind {
            Kind::Branch(branch) => branch.take(context, next),
            Kind::Exclusive(exclusive) => {
                // SAFETY: the caller vouches for the access.
                unsafe { exclusive.perform(context) };
                next
            }
            _ => unreachable!("the others are copied"),
        }
    }

    /// What is relative to the instruction's own address gets that address as a constant.
    pub fn write_copy(&self, _: &Context, copy: &mut Vec<u8>) -> Result<(), Error> {
        let word = self.word();
        match self.kind {
            Kind::Address(value) => context::write_constant(word.rt(), value, copy),
            Kind::Literal(address) => {
                // The same loads from `[xN]`, by the literal form's V and opc.
                const LOADS: [[u32; 4]; 2] = [
                    [0xb940_0000, 0xf940_0000, 0xb980_0000, 0xf980_0000], // w, x, sw, prefetch
                    [0xbd40_0000, 0xfd40_0000, 0x3dc0_0000, 0],           // s, d, q
                ];
                let load = LOADS[usize::from(word.bit(26))][word.bits(31, 30) as usize];
                let base = u32::from(word.rt() == 0);
                context::write_with_register(base, address, load | base << 5 | word.rt(), copy);
            }
            _ => copy.extend(self.bytes),
        }
        Ok(())
    }
}

impl Kind {
    /// `None` for a branch or an exclusive access of a kind that can't be emulated.
    fn of(word: Word, address: u64) -> Option<Kind> {
        let relative = |base: u64, offset| base.wrapping_add_signed(offset);
        Some(if word.0 & 0xffe0_001f == 0xd400_0001 {
            Kind::SystemCall
        } else if word.bits(31, 24) == 0xd4 || word.bits(31, 16) == 0 {
            Kind::Trap
        } else if word.bits(28, 26) == 0b101 && word.bits(31, 24) != 0xd5 {
            // That group has the branches, besides the traps and the system instructions.
            Kind::Branch(Branch::of(word, address)?)
        } else if word.bits(28, 24) == 0b10000 {
            let offset = word.signed(23, 5) << 2 | i64::from(word.bits(30, 29));
            Kind::Address(match word.bit(31) {
                true => relative(address & !0xfff, offset << 12),
                false => relative(address, offset),
            })
        } else if word.0 & 0x3b00_0000 == 0x1800_0000 {
            Kind::Literal(relative(address, word.signed(23, 5) << 2))
        } else if exclusives::is_one(word) {
            Kind::Exclusive(Exclusive::of(word)?)
        } else {
            Kind::Plain
        })
    }
}

/// The extensions that libraries choose their code by, as far as this CPU has them.
pub fn host_extensions() -> Vec<&'static str> {
    let sha3 = is_aarch64_feature_detected!("sha3").then_some("sha3");
    let sve = is_aarch64_feature_detected!("sve").then_some("sve");
    sha3.into_iter().chain(sve).collect()
}

/// Those that an instruction needs. `sha3` stands for SHA-512's too.
pub fn extensions_of(instruction: &Instruction) -> Vec<&'static str> {
    let bytes = instruction.bytes.first_chunk().expect("it has four bytes");
    match Word(u32::from_le_bytes(*bytes)) {
        word if word.bits(31, 24) == 0xce => vec!["sha3"],
        word if word.bits(28, 25) == 0b0010 => vec!["sve"],
        _ => Vec::new(),
    }
}

/// # Safety
/// The range is mapped.
pub unsafe fn make_fetchable(start: *mut u8, length: usize) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut u8, end: *mut u8);
    }
    // SAFETY: the caller vouches for the range.
    unsafe { __clear_cache(start, start.add(length)) }
}
