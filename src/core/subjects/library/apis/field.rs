//! One function of the user's choice, as a field multiplication or squaring on four 64-bit limbs.
//!
//! No library is recognised as these. The whole symbol is the API's prefix.
#![allow(unsafe_code)]

use num_bigint::BigUint;
use speed25519_kernels::reference::curve::P;

use crate::ops::{Input, Op};
use crate::record::Mode;
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::Symbols;
use crate::subjects::{Call, Implementation, Looped};

pub const MULTIPLICATION: Family = Family {
    names: &["field-mul"],
    title: "field multiplication",
    functions: &[(Op::FieldMul, &[""])],
    optional: &[],
    is_doubtful: never,
    files: &[],
    load: |symbols| Function::load(symbols, Op::FieldMul),
    version: |_| None,
};

pub const SQUARING: Family = Family {
    names: &["field-square"],
    title: "field squaring",
    functions: &[(Op::FieldSquare, &[""])],
    load: |symbols| Function::load(symbols, Op::FieldSquare),
    ..MULTIPLICATION
};

/// The independent chains of a throughput loop, as in our own.
const CHAINS: usize = 4;

const RANDOM_OPERANDS: usize = 32;

type Limbs = [u64; 4];

#[derive(Clone, Copy)]
enum Function {
    Multiply(unsafe extern "C" fn(*mut Limbs, *const Limbs, *const Limbs)),
    Square(unsafe extern "C" fn(*mut Limbs, *const Limbs)),
}

impl Function {
    fn load(symbols: &Symbols, op: Op) -> Result<Box<dyn Foreign>, String> {
        // SAFETY: the user vouches for the type, with --as.
        Ok(Box::new(unsafe {
            match op {
                Op::FieldMul => Function::Multiply(symbols.named("")?),
                _ => Function::Square(symbols.named("")?),
            }
        }))
    }

    /// A squaring ignores `y`.
    #[inline(always)]
    fn call(self, z: &mut Limbs, x: &Limbs, y: &Limbs) {
        // SAFETY: each has the four limbs that it takes.
        unsafe {
            match self {
                Function::Multiply(multiply) => multiply(z, x, y),
                Function::Square(square) => square(z, x),
            }
        }
    }

    /// Each chain goes to and fro between two buffers, as not every function may write over its input.
    fn chains<const N: usize>(self) -> Looped<'static> {
        let operand = limbs(&(&*P / 7u8));
        let (mut here, mut there) = ([operand; N], [operand; N]);
        Box::new(move |rounds| {
            for _ in 0..rounds {
                for (z, x) in there.iter_mut().zip(&here) {
                    self.call(z, x, &operand);
                }
                for (z, x) in here.iter_mut().zip(&there) {
                    self.call(z, x, &operand);
                }
            }
            2 * N as u64 * rounds
        })
    }

    fn is_right_on(self, x: &BigUint, y: &BigUint) -> bool {
        let mut z = [0; 4];
        self.call(&mut z, &limbs(x), &limbs(y));
        let z = BigUint::from_bytes_le(z.map(u64::to_le_bytes).as_flattened());
        let product = match self {
            Function::Multiply(_) => x * y,
            Function::Square(_) => x * x,
        };
        z % &*P == product % &*P
    }
}

impl Foreign for Function {}

impl Implementation for Function {
    fn bind<'a>(&'a self, _: Op, _: &'a [Input]) -> Option<Call<'a>> {
        None
    }

    fn looped(&self, _: Op, mode: Mode) -> Option<Looped<'_>> {
        Some(match mode {
            Mode::Latency => self.chains::<1>(),
            Mode::Throughput => self.chains::<CHAINS>(),
        })
    }

    /// On operands below p, which every such function takes.
    fn loops_are_right(&self) -> bool {
        let mut random = fastrand::Rng::with_seed(25519);
        let random = (0..RANDOM_OPERANDS).map(|_| {
            let mut bytes = [0; 32];
            random.fill(&mut bytes);
            BigUint::from_bytes_le(&bytes) % &*P
        });
        let powers = [0u8, 1, 64, 128, 192, 254].map(|bits| BigUint::from(1u8) << bits);
        let edges = powers
            .iter()
            .flat_map(|it| [it.clone(), it - 1u8, &*P - it]);
        let operands: Vec<_> = edges.chain(random).collect();
        let is_right_with = |x| operands.iter().all(|y| self.is_right_on(x, y));
        operands.iter().all(is_right_with)
    }
}

fn limbs(value: &BigUint) -> Limbs {
    let mut digits = value.iter_u64_digits();
    std::array::from_fn(|_| digits.next().unwrap_or(0))
}
