//! What each instruction does, said once. **Trusted**, and fuzzed against the CPU.
//!
//! An instruction is lowered to a few [`Step`]s over eleven [`Op`]s on integers. The same steps run
//! on numbers, on taint and on symbolic terms. An instruction with no lowering is refused.

mod arm;
mod builder;
mod x64;

use std::ops::Range;

/// An operation on mathematical integers. A *word* is an integer from 0 to 2^64 - 1.
///
/// Only `Add`, `Sub`, `Mul` and `Bits` take anything but words, and `Bits` never looks past bit
/// 127, so computing mod 2^128 is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// `floor(a / 2^from) mod 2^count`.
    Bits {
        from: u8,
        count: u8,
    },
    /// `a + 2^at b`, for `a` below `2^at`.
    Join {
        at: u8,
    },
    /// The two's complement reading of `a`, which is below `2^width`.
    Signed {
        width: u8,
    },
    And,
    Or,
    Xor,
    /// `b` if the bit `a` is 1, else `c`.
    Select,
    /// 1 if `a` is 0, else 0.
    IsZero,
}

/// `2^count - 1`.
pub const fn ones(count: u8) -> u128 {
    match count {
        128.. => u128::MAX,
        _ => (1 << count) - 1,
    }
}

impl Op {
    pub fn arity(self) -> usize {
        match self {
            Self::Bits { .. } | Self::Signed { .. } | Self::IsZero => 1,
            Self::Select => 3,
            _ => 2,
        }
    }

    /// The result mod 2^128. Arguments past the arity are ignored.
    pub fn evaluate(self, [a, b, c]: [u128; 3]) -> u128 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Bits { from, count } => (a >> from) & ones(count),
            Self::Join { at } => a | (b << at),
            Self::Signed { width } => a.wrapping_sub(a >> (width - 1) << width),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Select => [c, b][usize::from(a == 1)],
            Self::IsZero => u128::from(a == 0),
        }
    }
}

/// A general register, a flag, 64 bits of a vector register, or an AVX-512 mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell(pub u16);

impl Cell {
    pub const CARRY: Self = Self(32);
    pub const ZERO: Self = Self(33);
    pub const SIGN: Self = Self(34);
    pub const OVERFLOW: Self = Self(35);
    pub const FLAGS: [Self; 4] = [Self::CARRY, Self::ZERO, Self::SIGN, Self::OVERFLOW];
    /// Those of a 512-bit register.
    pub const VECTOR_WORDS: u8 = 8;
    pub const COUNT: usize = Self::mask(8).0 as usize;

    pub const fn vector(register: u8, word: u8) -> Self {
        Self(36 + Self::VECTOR_WORDS as u16 * register as u16 + word as u16)
    }

    pub const fn mask(register: u8) -> Self {
        Self(Self::vector(32, 0).0 + register as u16)
    }
}

/// The value of an earlier step of the same instruction, by its position.
pub type Temp = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Constant(u64),
    /// Where an address of the binary lies once it is loaded.
    Address(u64),
    Get(Cell),
    Set(Cell, Temp),
    /// Leaves a flag undefined, so that reading it is an error.
    Forget(Cell),
    Apply(Op, [Temp; 3]),
    /// Faults unless the address is a multiple of `bytes`.
    Aligned {
        address: Temp,
        bytes: u8,
    },
    /// Changes nothing, but the value may show in the instruction's time, so it must be public.
    Reveal(Temp),
    Load {
        address: Temp,
        bytes: u8,
    },
    Store {
        address: Temp,
        bytes: u8,
        value: Temp,
    },
    Branch {
        condition: Temp,
        target: u64,
    },
    Return(Temp),
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub address: u64,
    pub length: u8,
    pub steps: Vec<Step>,
}

impl Instruction {
    /// Where control may go next, or come back to after a call.
    pub fn successors(&self) -> Vec<u64> {
        let next = self.address + u64::from(self.length);
        match self.steps.last() {
            Some(Step::Return(_)) => Vec::new(),
            Some(&Step::Branch { condition, target }) => {
                let always_jumps = self.steps[usize::from(condition)] == Step::Constant(1);
                let is_call = self.steps.contains(&Step::Address(next));
                if always_jumps && !is_call {
                    vec![target]
                } else {
                    vec![target, next]
                }
            }
            _ => vec![next],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Isa {
    #[serde(rename = "x86_64")]
    X64,
    #[serde(rename = "aarch64")]
    Arm64,
}

/// The C calling convention on Linux.
pub struct Abi {
    pub arguments: [Cell; 6],
    pub stack_pointer: Cell,
    /// The register with the return address. Without one, that is on top of the stack.
    pub link: Option<Cell>,
    pub preserved: Vec<Cell>,
    /// A register that must not change even for a moment.
    pub reserved: Option<Cell>,
    /// The bytes below the stack pointer that a signal leaves alone.
    pub red_zone: u64,
}

impl Abi {
    /// The bytes that a call pushes.
    pub fn pushed(&self) -> u64 {
        if self.link.is_some() { 0 } else { 8 }
    }
}

impl Isa {
    /// The instruction at the start of `bytes`, unless it is off the allow-list.
    pub fn decode(self, bytes: &[u8], address: u64) -> Option<Instruction> {
        match self {
            Self::X64 => x64::decode(bytes, address),
            Self::Arm64 => arm::decode(bytes, address),
        }
    }

    /// That instruction as text, for messages only.
    pub fn disassemble(self, bytes: &[u8], address: u64) -> String {
        match self {
            Self::X64 => x64::disassemble(bytes, address),
            Self::Arm64 => arm::disassemble(bytes),
        }
    }

    pub fn abi(self) -> Abi {
        let cells = |numbers: Range<u16>| numbers.map(Cell);
        match self {
            Self::X64 => Abi {
                arguments: [7, 6, 2, 1, 8, 9].map(Cell),
                stack_pointer: Cell(4),
                link: None,
                preserved: [3, 5].map(Cell).into_iter().chain(cells(12..16)).collect(),
                reserved: None,
                red_zone: 128,
            },
            Self::Arm64 => Abi {
                arguments: [0, 1, 2, 3, 4, 5].map(Cell),
                stack_pointer: Cell(31),
                link: Some(Cell(30)),
                preserved: cells(19..30)
                    .chain((8..16).map(|register| Cell::vector(register, 0)))
                    .collect(),
                reserved: Some(Cell(18)),
                red_zone: 0,
            },
        }
    }
}

/// `f` of each of an operation's arguments. Optimised for size, as a release build of this crate is,
/// the arrays' own `map` takes a tenth of a proof's time.
#[inline(always)]
pub fn map_three<T, U>([a, b, c]: [T; 3], mut f: impl FnMut(T) -> U) -> [U; 3] {
    [f(a), f(b), f(c)]
}
