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
fn muladd(a_times_radix: &Residue, b: Words, c: Words) -> Words {
    let [mut product, mut sum] = [Residue([0; 4]); 2];
    fiat::fiat_25519_scalar_mul(&mut product, a_times_radix, &Residue(b));
    fiat::fiat_25519_scalar_add(&mut sum, &product, &Residue(c));
    sum.0
}

/// A little-endian integer mod L, by Horner's rule on 248-bit digits.
fn reduce(bytes: &[u8]) -> Words {
    const DIGIT: Residue = times_radix([0, 0, 0, 1 << 56]);
    let digits = bytes.chunks(31).rev().map(|chunk| {
        let mut padded = [0; 32];
        padded[..chunk.len()].copy_from_slice(chunk);
        words::from_bytes(&padded)
    });
    digits
        .reduce(|high, low| muladd(&DIGIT, high, low))
        .unwrap_or_default()
}

pub fn scalar_reduce<T: Tally>(wide: &[u8; 64]) -> [u8; 32] {
    T::note(Primitive::ScalarReduce, 0);
    words::to_bytes(&reduce(wide))
}

pub fn scalar_muladd<T: Tally>(a: &[u8; 32], b: &[u8; 32], c: &[u8; 32]) -> [u8; 32] {
    T::note(Primitive::ScalarReduce, 0);
    words::to_bytes(&muladd(&times_radix(reduce(a)), reduce(b), reduce(c)))
}
