//! X25519 from bytes to bytes, by joining the contracts of the routines that the manifest lists for it.
//!
//! The walk keeps what is known of each slot. At first that is only that slot 0 holds the secret
//! key's bytes and slot 1 the peer's. Each routine's precondition must follow from what is known, and
//! afterwards only its postcondition is known. Both are the very items that its own proof uses.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::bits::{self, Bit, Bits};
use super::field::{self, Statement};
use super::points::{any_point, coordinates};
use super::{fixed_base, ladder};
use crate::algebra::{Poly, Symbols, Variable, power_of_two};
use crate::failure::{Result, ensure, fail};
use crate::gather::gather;
use crate::layout::Place::{self, Slot};
use crate::spec::{P, Range};

/// A function of bytes that a sequence of routines must compute.
pub struct Theorem {
    pub name: &'static str,
    pub statement: &'static str,
    /// The residue that slot 0 must end as.
    result: fn(&mut Symbols) -> Poly,
}

// Variables 0 and 1 are x and y of [k]B, for the decoded secret key k.
/// The non-zero factor in that point's coordinates.
const SCALE: Variable = 2;
/// The RFC's x_2 and z_2 after its ladder, for the decoded inputs.
const LADDER: [Variable; 2] = [3, 4];
/// From here on, each is whatever some slot held. No theorem has these, so no result may depend on one.
const FIRST_UNKNOWN: Variable = 5;

pub static THEOREMS: [Theorem; 2] = [
    Theorem {
        name: "x25519_shared",
        statement: "RFC 7748's X25519, from any bytes to the canonical bytes",
        result: |symbols| {
            let [x_2, z_2] = LADDER.map(Poly::variable);
            x_2 * symbols.inverse(&z_2)
        },
    },
    Theorem {
        name: "x25519_base",
        statement: "from any bytes to the canonical u of [k]B, which is X25519(k, 9)",
        // The RFC's map u = (1 + y)/(1 - y), with the factor above and below.
        result: |symbols| {
            let (one, y) = (
                Poly::variable(SCALE),
                Poly::variable(SCALE) * Poly::variable(1),
            );
            (&one + &y) * symbols.inverse(&(&one - &y))
        },
    },
];

/// What is known of a slot.
#[derive(Clone)]
enum Fact {
    Bits(Box<Bits>),
    /// A number in a range, with this residue mod p.
    Element(Range, Poly),
}

type Facts = BTreeMap<usize, Fact>;

/// The source of new variables.
struct Names {
    unknowns: std::ops::Range<Variable>,
    symbols: Symbols,
}

impl Theorem {
    /// Whether these routines, called in turn, compute the function if each keeps its contract.
    pub fn follows_from(&self, sequence: &[String]) -> Result {
        let mut facts: Facts =
            gather([0, 1].map(|slot| (slot, Fact::Bits(bits::input(slot).into()))));
        let names = &mut Names {
            unknowns: FIRST_UNKNOWN..Symbols::FIRST,
            symbols: Symbols::default(),
        };
        for routine in sequence {
            let after = match routine.as_str() {
                "x25519_decode" => after_decoding(&facts),
                "ladder" => after_ladder(&facts),
                "fixed_base" => after_fixed_base(&facts),
                "to_montgomery" => after_formula(&facts, &field::TO_MONTGOMERY, names),
                "normalize" => after_formula(&facts, &field::NORMALIZE, names),
                _ => fail!("the contract of {routine} is not one that can be joined to others"),
            };
            facts = after.map_err(|failure| failure.within(format_args!("before {routine}")))?;
        }
        let result =
            element(&facts, Slot(0, Range::Canonical)).map_err(|it| it.within("at the end"))?;
        let specified = (self.result)(&mut names.symbols);
        ensure!(
            result.is_some_and(|it| (it - specified).modulo(&P).is_zero()),
            "at the end, slot 0 is not the specified result"
        );
        Ok(())
    }
}

fn bits_in(facts: &Facts, slot: usize) -> Result<Bits> {
    match facts.get(&slot) {
        Some(Fact::Bits(bits)) => Ok(**bits),
        _ => fail!("slot {slot} no longer holds an input"),
    }
}

fn slot_and_range(place: Place) -> (usize, Range) {
    match place {
        Slot(slot, range) => (slot, range),
        _ => unreachable!("routines pass their results in slots"),
    }
}

fn expect_below(facts: &Facts, slot: usize, bound: BigInt) -> Result {
    let may_be_set = |bit: &Bit| u8::from(*bit != Bit::Constant(false));
    let below = match facts.get(&slot) {
        Some(Fact::Bits(bits)) => {
            bits.iter()
                .rfold(BigInt::ZERO, |most, bit| 2 * most + may_be_set(bit))
                + 1
        }
        Some(Fact::Element(range, _)) => range.below(),
        None => Range::Loose.below(),
    };
    ensure!(below <= bound, "slot {slot} may be too large");
    Ok(())
}

/// The residue in a slot, if that is known. The slot must be within the place's range.
fn element(facts: &Facts, place: Place) -> Result<Option<Poly>> {
    let (slot, range) = slot_and_range(place);
    expect_below(facts, slot, range.below())?;
    Ok(match facts.get(&slot) {
        Some(Fact::Element(_, value)) => Some(value.clone()),
        _ => None,
    })
}

fn elements(results: impl IntoIterator<Item = (Place, Poly)>) -> Facts {
    let fact = |(place, value)| {
        let (slot, range) = slot_and_range(place);
        (slot, Fact::Element(range, value))
    };
    gather(results.into_iter().map(fact))
}

/// The variables stand for results on the decoded inputs, and on nothing else.
fn expect_decoded(facts: &Facts, slot: usize) -> Result {
    let decoded = [bits::decode_scalar, bits::decode_u][slot](bits::input(slot));
    ensure!(
        bits_in(facts, slot)? == decoded,
        "slot {slot} is not decoded as RFC 7748 says"
    );
    Ok(())
}

fn after_decoding(facts: &Facts) -> Result<Facts> {
    let each = bits::DECODED.into_iter().enumerate();
    each.map(|(slot, decode)| Ok((slot, Fact::Bits(decode(bits_in(facts, slot)?).into()))))
        .collect()
}

fn after_ladder(facts: &Facts) -> Result<Facts> {
    for (i, bit) in bits_in(facts, 0)?.into_iter().enumerate() {
        let is_covered =
            |value: bool| bit == Bit::Constant(!value) || ladder::possible(i).contains(&value);
        ensure!(
            is_covered(false) && is_covered(true),
            "bit {i} of the scalar may be one that the ladder is not proved for"
        );
    }
    element(facts, ladder::U)?;
    expect_decoded(facts, 0)?;
    expect_decoded(facts, 1)?;
    Ok(elements(
        ladder::RESULTS.into_iter().zip(LADDER.map(Poly::variable)),
    ))
}

fn after_fixed_base(facts: &Facts) -> Result<Facts> {
    expect_below(facts, 0, power_of_two(fixed_base::SCALAR_BITS))?;
    expect_decoded(facts, 0)?;
    let result = fixed_base::result();
    let values = coordinates(&any_point(0), result.form).into_iter();
    let scaled = values.map(|(_, value)| value * Poly::variable(SCALE));
    Ok(elements(result.places.into_iter().zip(scaled)))
}

fn after_formula(facts: &Facts, statement: &Statement, names: &mut Names) -> Result<Facts> {
    let mut inputs = Vec::new();
    for (slot, &range) in statement.inputs.iter().enumerate() {
        let unknown = names.unknowns.next().map(Poly::variable);
        let Some(value) = element(facts, Slot(slot, range))?.or(unknown) else {
            fail!("the sequence is too long");
        };
        inputs.push(value);
    }
    Ok(elements((statement.results)(&inputs, &mut names.symbols)))
}
