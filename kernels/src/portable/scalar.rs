//! Arithmetic mod L, over fiat-crypto's Montgomery multiplication, whose inputs must be below L.

use fiat_crypto::curve25519_scalar_64 as fiat;
use fiat_crypto::curve25519_scalar_64::{
    fiat_25519_scalar_montgomery_domain_field_element as Residue,
    fiat_25519_scalar_non_montgomery_domain_field_element as Plain,
};

use crate::tally::{Primitive, Tally};
use crate::words::{self, Words};

/// A factor in the form that [`muladd`] takes it in.
const fn times_radix(a: Words) -> Residue {
    let mut residue = Residue([0; 4]);
    fiat::fiat_25519_scalar_to_montgomery(&mut residue, &Plain(a));
    residue
}

/// a·b + c.
#[inline(always)]
fn muladd(a_times_radix: &Residue, b: Words, c: Words) -> Words {
    let [mut product, mut sum] = [Residue([0; 4]); 2];
    fiat::fiat_25519_scalar_mul(&mut product, a_times_radix, &Residue(b));
    fiat::fiat_25519_scalar_add(&mut sum, &product, &Residue(c));
    sum.0
}

/// A digit of 248 bits, from up to 31 bytes.
#[inline(always)]
fn digit(bytes: &[u8]) -> Words {
    let mut padded = [0; 32];
    padded[..bytes.len()].copy_from_slice(bytes);
    words::from_bytes(&padded)
}

/// `high·2^248 + low`.
fn join(high: Words, low: Words) -> Words {
    const SHIFT: Residue = times_radix([0, 0, 0, 1 << 56]);
    muladd(&SHIFT, high, low)
}

fn reduce(bytes: &[u8; 32]) -> Words {
    join(digit(&bytes[31..]), digit(&bytes[..31]))
}

pub fn scalar_reduce<T: Tally>(wide: &[u8; 64]) -> [u8; 32] {
    T::note(Primitive::ScalarReduce, 0);
    let high = join(digit(&wide[62..]), digit(&wide[31..62]));
    words::to_bytes(&join(high, digit(&wide[..31])))
}

pub fn scalar_muladd<T: Tally>(a: &[u8; 32], b: &[u8; 32], c: &[u8; 32]) -> [u8; 32] {
    T::note(Primitive::ScalarReduce, 0);
    words::to_bytes(&muladd(&times_radix(reduce(a)), reduce(b), reduce(c)))
}
