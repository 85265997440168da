//! Points of -x² + y² = 1 + dx²y², with the formulas of Hisil, Wong, Carter and Dawson.

use subtle::{Choice, ConditionallySelectable};

use super::field::{Fe, Loose};
use super::tables::{self, Entry};
use crate::tally::Tally;
use crate::words;

/// x = X/Z, y = Y/Z, xy = T/Z.
#[derive(Clone, Copy)]
pub struct Extended<T> {
    pub xyz: Projective<T>,
    t: Fe<T>,
}

/// x = X/Z, y = Y/Z.
#[derive(Clone, Copy)]
pub struct Projective<T> {
    pub x: Fe<T>,
    pub y: Fe<T>,
    pub z: Fe<T>,
}

/// x = E/G, y = H/F: a sum or a double before its last multiplications.
#[derive(Clone, Copy)]
pub struct Completed<T> {
    e: Loose<T>,
    f: Loose<T>,
    g: Loose<T>,
    h: Loose<T>,
}

/// A point made ready to be added: (Y + X, Y - X, 2dT), and 2Z unless that is 1.
#[derive(Clone, Copy)]
pub struct Addend<T> {
    sum: Loose<T>,
    difference: Loose<T>,
    t2d: Loose<T>,
    two_z: Option<Loose<T>>,
}

impl<T: Tally> Addend<T> {
    #[inline(always)]
    pub fn from_entry(entry: &Entry) -> Self {
        let [sum, difference, t2d] = entry.map(Fe::from_limbs);
        Self::affine(sum, difference, t2d)
    }

    /// A point whose 2Z is 1.
    #[inline(always)]
    pub fn affine(sum: Fe<T>, difference: Fe<T>, t2d: Fe<T>) -> Self {
        Self {
            sum: sum.into(),
            difference: difference.into(),
            t2d: t2d.into(),
            two_z: None,
        }
    }

    /// A table's entry, or its negative.
    #[inline(always)]
    pub fn from_signed_entry(entry: &Entry, negative: Choice) -> Self {
        let mut addend = Self::from_entry(entry);
        Loose::conditional_swap(&mut addend.sum, &mut addend.difference, negative);
        (addend.t2d).conditional_assign(&-Fe::from_limbs(entry[2]), negative);
        addend
    }
}

// The formulas are inlined into the loops that use them: passed through memory, a point is copied
// in wider pieces than it was stored in, which stalls.
impl<T: Tally> Extended<T> {
    pub fn decode_vartime(encoded: &[u8; 32]) -> Option<Self> {
        let (y, x_is_odd) = words::split_point_vartime(encoded)?;
        let y = Fe::from_bytes(&words::to_bytes(&y));
        let yy = y.square();
        let u = (yy - Fe::ONE).carry();
        let v = yy * Fe::from_limbs(tables::D) + Fe::ONE;
        let mut x = u * (u * v).sqrt_power();
        let vxx = (v * x.square()).to_bytes();
        if vxx != u.to_bytes() {
            (vxx == (-u).carry().to_bytes()).then_some(())?;
            x = x * Fe::from_limbs(tables::SQRT_MINUS_ONE);
        }
        let x_bytes = x.to_bytes();
        if (x_bytes[0] & 1 == 1) != x_is_odd {
            (x_bytes != [0; 32]).then_some(())?;
            x = (-x).carry();
        }
        Some(Self {
            xyz: Projective { x, y, z: Fe::ONE },
            t: x * y,
        })
    }

    pub fn addend(&self) -> Addend<T> {
        let Projective { x, y, z } = self.xyz;
        Addend {
            sum: y + x,
            difference: y - x,
            t2d: (self.t * Fe::from_limbs(tables::TWO_D)).into(),
            two_z: Some(z + z),
        }
    }

    #[inline(always)]
    pub fn add(&self, other: &Addend<T>) -> Completed<T> {
        let Projective { x, y, z } = self.xyz;
        let a = (y - x) * other.difference;
        let b = (y + x) * other.sum;
        let c = self.t * other.t2d;
        let d = match other.two_z {
            Some(two_z) => z * two_z,
            None => z,
        };
        Completed {
            e: b - a,
            f: d - c,
            g: d + c,
            h: b + a,
        }
    }

    pub fn subtract(&self, other: &Addend<T>) -> Completed<T> {
        let swapped = self.add(&Addend {
            sum: other.difference,
            difference: other.sum,
            ..*other
        });
        Completed {
            f: swapped.g,
            g: swapped.f,
            ..swapped
        }
    }
}

impl<T: Tally> Projective<T> {
    #[inline(always)]
    pub fn double(&self) -> Completed<T> {
        let (xx, yy, zz) = (self.x.square(), self.y.square(), self.z.square());
        let (g, h) = (yy - xx, yy + xx);
        let e = (self.x + self.y).square() - h.carry();
        Completed {
            e,
            f: (zz + zz).carry() - g.carry(),
            g,
            h,
        }
    }

    pub fn encode(&self) -> [u8; 32] {
        let inverse = self.z.invert();
        let mut encoded = (self.y * inverse).to_bytes();
        encoded[31] |= (self.x * inverse).to_bytes()[0] << 7;
        encoded
    }
}

impl<T: Tally> Completed<T> {
    pub fn identity() -> Self {
        let one = Fe::ONE.into();
        Self {
            e: Fe::ZERO.into(),
            f: one,
            g: one,
            h: one,
        }
    }

    /// The point that an affine addend stands for.
    pub fn from_affine(addend: &Addend<T>) -> Self {
        let (sum, difference) = (addend.sum.carry(), addend.difference.carry());
        Self {
            e: sum - difference,
            h: sum + difference,
            ..Self::identity()
        }
    }

    #[inline(always)]
    pub fn projective(&self) -> Projective<T> {
        Projective {
            x: self.e * self.f,
            y: self.g * self.h,
            z: self.f * self.g,
        }
    }

    #[inline(always)]
    pub fn extended(&self) -> Extended<T> {
        Extended {
            xyz: self.projective(),
            t: self.e * self.h,
        }
    }
}
