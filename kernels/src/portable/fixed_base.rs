//! Multiples of the base point, in constant time: 64 signed digits over a 32x8 table.

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::edwards::{Addend, Completed, Projective};
use super::tables::{BASE, Entry, HALF};
use crate::tally::{Primitive, Tally};
use crate::words::clamp;

/// Digits from -8 to 8 in radix 16, for a scalar below 2^255.
fn recode(scalar: &[u8; 32]) -> Zeroizing<[i8; 64]> {
    let mut digits = Zeroizing::new(core::array::from_fn(|i| {
        (scalar[i / 2] >> (i % 2 * 4) & 15).cast_signed()
    }));
    for i in 0..63 {
        let carry = digits[i].wrapping_add(8) >> 4;
        digits[i] = digits[i].wrapping_sub(carry << 4);
        digits[i + 1] = digits[i + 1].wrapping_add(carry);
    }
    digits
}

/// Entry `multiple - 1` of a row, or the identity for 0.
fn scan(row: &[Entry; 8], multiple: u8) -> Entry {
    let mask =
        |candidate: usize| u64::conditional_select(&0, &!0, multiple.ct_eq(&(candidate as u8)));
    let [none, masks @ ..]: [u64; 9] = core::array::from_fn(mask);
    let half = HALF.map(|limb| limb & none);
    let mut chosen: Entry = [half, half, [0; 5]];
    add_masked(&mut chosen, row, &masks);
    chosen
}

/// Out of line and over slices, this stays a loop that takes two limbs at a time in vector registers.
#[inline(never)]
fn add_masked(chosen: &mut Entry, entries: &[Entry], masks: &[u64]) {
    for (entry, mask) in core::hint::black_box(entries).iter().zip(masks) {
        for (limb, candidate) in chosen
            .as_flattened_mut()
            .iter_mut()
            .zip(entry.as_flattened())
        {
            *limb |= mask & candidate;
        }
    }
}

/// `[digit·256^row]B`, reading the whole row.
#[inline(always)]
pub fn select<T: Tally>(row: usize, digit: i8) -> Addend<T> {
    T::whole(
        Primitive::TableSelect,
        #[inline(always)]
        || {
            let sign = digit >> 7;
            let size = (digit ^ sign).wrapping_sub(sign).cast_unsigned();
            let chosen = scan(&BASE[row], size);
            Addend::from_signed_entry(&chosen, Choice::from(sign.cast_unsigned() & 1))
        },
    )
}

fn multiply<T: Tally>(scalar: &[u8; 32]) -> Projective<T> {
    let digits = recode(scalar);
    // The odd digits' sum, times 16, and then the even digits. One loop, to keep the code short.
    let mut sum = Completed::from_affine(&select(0, digits[1]));
    for step in 1..64 {
        if step == 32 {
            sum = (0..4).fold(sum, |point, _| point.projective().double());
        }
        let (row, parity) = (step % 32, 1 - step / 32);
        let addend = select(row, digits[2 * row + parity]);
        sum = sum.extended().add(&addend);
    }
    sum.projective()
}

pub fn base_edwards<T: Tally>(scalar: &[u8; 32]) -> [u8; 32] {
    multiply::<T>(scalar).encode()
}

pub fn x25519_base<T: Tally>(secret: &[u8; 32]) -> [u8; 32] {
    let Projective { y, z, .. } = multiply::<T>(&clamp(secret));
    ((z + y) * (z - y).carry().invert()).to_bytes()
}
