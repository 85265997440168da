//! Verification by one double-scalar multiplication with sliding windows.

use super::edwards::{Addend, Completed, Extended};
use super::tables::ODD_MULTIPLES;
use crate::tally::Tally;
use crate::{naf, words};

const WIDTH: u32 = 5;

fn dense_digits(scalar: &[u8; 32]) -> [i32; 257] {
    let mut digits = [0; 257];
    for (position, digit) in naf::digits_vartime(&words::from_bytes(scalar), WIDTH) {
        digits[position] = digit;
    }
    digits
}

/// P, 3P, ..., 15P.
fn odd_multiples<T: Tally>(point: &Extended<T>) -> [Addend<T>; 8] {
    let twice = point.xyz.double().extended();
    let mut multiples = [point.addend(); 8];
    for i in 1..8 {
        multiples[i] = twice.add(&multiples[i - 1]).extended().addend();
    }
    multiples
}

fn add_digit<T: Tally>(sum: &mut Completed<T>, digit: i32, multiples: &[Addend<T>; 8]) {
    let multiple = &multiples[digit.unsigned_abs() as usize / 2];
    match digit.signum() {
        1 => *sum = sum.extended().add(multiple),
        -1 => *sum = sum.extended().subtract(multiple),
        _ => {}
    }
}

/// Inlined into its caller, it runs 2% slower.
#[inline(never)]
pub fn verify_vartime<T: Tally>(a: &[u8; 32], r: &[u8; 32], s: &[u8; 32], k: &[u8; 32]) -> bool {
    let Some(a) = Extended::<T>::decode_vartime(a) else {
        return false;
    };
    let a_multiples = odd_multiples(&a);
    let b_multiples = ODD_MULTIPLES.each_ref().map(Addend::from_entry);
    let mut sum = Completed::identity();
    let digits = dense_digits(s).into_iter().zip(dense_digits(k)).rev();
    for (s_digit, k_digit) in digits.skip_while(|&pair| pair == (0, 0)) {
        sum = sum.projective().double();
        add_digit(&mut sum, s_digit, &b_multiples);
        add_digit(&mut sum, -k_digit, &a_multiples);
    }
    // An encoding is canonical, so this also rejects any R that isn't.
    sum.projective().encode() == *r
}
