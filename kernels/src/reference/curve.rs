//! The field and the Edwards curve in big integers. The build script computes its tables with this.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::LazyLock;

use num_bigint::BigUint;

/// The field's prime.
pub static P: LazyLock<BigUint> = LazyLock::new(|| (BigUint::from(1u8) << 255u32) - 19u8);

/// The order of the base point.
pub static L: LazyLock<BigUint> =
    LazyLock::new(|| (BigUint::from(1u8) << 252u32) + 27742317777372353535851937790883648493u128);

/// The curve's constant, -121665/121666.
pub static D: LazyLock<Fe> = LazyLock::new(|| &-&Fe::new(121665u32) * &Fe::new(121666u32).invert());

/// A square root of -1.
pub static SQRT_MINUS_ONE: LazyLock<Fe> = LazyLock::new(|| Fe::new(2u8).pow(&(&*P >> 2u8)));

/// The base point.
pub static B: LazyLock<Point> = LazyLock::new(|| {
    Point::from_y(&Fe::new(4u8) * &Fe::new(5u8).invert(), false).expect("4/5 is on the curve")
});

/// An integer below p.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fe(pub BigUint);

impl Fe {
    /// Reduces `value`.
    pub fn new(value: impl Into<BigUint>) -> Self {
        Self(value.into() % &*P)
    }

    /// Raises to `exponent`.
    pub fn pow(&self, exponent: &BigUint) -> Self {
        Self(self.0.modpow(exponent, &P))
    }

    /// The inverse, or zero for zero.
    pub fn invert(&self) -> Self {
        self.pow(&(&*P - 2u8))
    }

    /// Either square root, if there is one.
    pub fn sqrt(&self) -> Option<Self> {
        let candidate = self.pow(&((&*P + 3u8) >> 3u8));
        [&candidate * &SQRT_MINUS_ONE, candidate]
            .into_iter()
            .find(|root| root * root == *self)
    }
}

impl Add for &Fe {
    type Output = Fe;

    fn add(self, other: &Fe) -> Fe {
        Fe::new(&self.0 + &other.0)
    }
}

impl Sub for &Fe {
    type Output = Fe;

    fn sub(self, other: &Fe) -> Fe {
        self + &-other
    }
}

impl Neg for &Fe {
    type Output = Fe;

    fn neg(self) -> Fe {
        Fe::new(&*P - &self.0)
    }
}

impl Mul for &Fe {
    type Output = Fe;

    fn mul(self, other: &Fe) -> Fe {
        Fe::new(&self.0 * &other.0)
    }
}

/// A point (X/Z, Y/Z) of -x² + y² = 1 + dx²y².
#[derive(Clone, Debug)]
pub struct Point {
    /// X.
    pub x: Fe,
    /// Y.
    pub y: Fe,
    /// Z, never zero.
    pub z: Fe,
}

impl Point {
    /// The point with this `y` and this parity of x, if there is one.
    pub fn from_y(y: Fe, x_is_odd: bool) -> Option<Self> {
        let (one, yy) = (Fe::new(1u8), &y * &y);
        let root = (&(&yy - &one) * &(&(&*D * &yy) + &one).invert()).sqrt()?;
        let x = [-&root, root]
            .into_iter()
            .find(|x| x.0.bit(0) == x_is_odd)?;
        Some(Self { x, y, z: one })
    }

    /// Whether it is (0, 1).
    pub fn is_identity(&self) -> bool {
        self.y == self.z
    }

    /// The sum, by the complete addition law with its denominators cleared.
    pub fn add(&self, other: &Self) -> Self {
        let (xx, yy, zz) = (&self.x * &other.x, &self.y * &other.y, &self.z * &other.z);
        let cross = &(&self.x * &other.y) + &(&self.y * &other.x);
        let (one, dxxyy) = (&zz * &zz, &*D * &(&xx * &yy));
        let (x_below, y_below) = (&one + &dxxyy, &one - &dxxyy);
        Self {
            x: &(&zz * &cross) * &y_below,
            y: &(&zz * &(&yy + &xx)) * &x_below,
            z: &x_below * &y_below,
        }
    }

    /// `[scalar]self`.
    pub fn times(&self, scalar: &BigUint) -> Self {
        let identity = Self {
            x: Fe::new(0u8),
            y: Fe::new(1u8),
            z: Fe::new(1u8),
        };
        (0..scalar.bits()).rev().fold(identity, |sum, bit| {
            let doubled = sum.add(&sum);
            if scalar.bit(bit) {
                doubled.add(self)
            } else {
                doubled
            }
        })
    }
}
