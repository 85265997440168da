//! One row for each operation.

use std::sync::Arc;

use speed25519_kernels::Backend;
use speed25519_kernels::probe::Primitive;

use super::{Input, Op};

pub enum Work {
    Top(Top),
    Bulk(Bulk),
    Group(Part),
    Field(Part),
}

/// An operation that every kind of subject can have: bytes in, and bytes out.
pub struct Top {
    pub takes_message: bool,
    pub takes_secret: bool,
    /// The operations that it calls in turn, if it is no single call.
    pub steps: &'static [Op],
    /// Makes a valid input out of random bytes.
    pub input: fn(Backend, Random) -> Input,
    /// What the output must start with.
    pub answer: fn(Backend, &Input) -> Vec<u8>,
}

/// Work on many items, or under a key that was made ready for it.
pub enum Bulk {
    /// Many of this top operation in one call, each with keys of its own.
    Batch(Op),
    /// A top operation whose keys are prepared before it is timed.
    Prepared {
        single: Op,
        /// How many keys all inputs take turns with, unless each has its own.
        shared_keys: Option<u8>,
    },
    /// The preparing itself.
    Preparation(Top),
}

/// What an input is made from.
pub struct Random {
    pub secret: [u8; 32],
    pub peers_secret: [u8; 32],
    pub message: Arc<[u8]>,
}

/// A part of the top operations, which our backends can loop by itself.
#[derive(Clone, Copy)]
pub struct Part {
    /// The kernels' name for it.
    pub primitive: Primitive,
    pub category: Category,
    /// The lengths of a shorter and a longer loop, whose difference shows its steady cost.
    pub steady_rounds: [u64; 2],
}

/// What a part's cycles are spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Category {
    /// Field multiplications, singly or in whole steps with the additions between them.
    Multiplication,
    Inversion,
    #[strum(to_string = "square roots")]
    Roots,
    #[strum(to_string = "table lookups")]
    Lookups,
    #[strum(to_string = "hashing and scalars")]
    Hashing,
}

/// `steady_rounds` for parts of tens, hundreds and thousands of cycles.
const SHORT: [u64; 2] = [8, 40];
const MEDIUM: [u64; 2] = [4, 12];
const LONG: [u64; 2] = [1, 2];

pub fn row(op: Op) -> Work {
    use Category::*;
    use Work::{Field, Group};
    let part = |primitive, category, steady_rounds| Part {
        primitive,
        category,
        steady_rounds,
    };
    match op {
        Op::X25519Base => Work::Top(Top {
            takes_message: false,
            takes_secret: true,
            steps: &[],
            input: secret_alone,
            answer: |oracle, input| oracle.x25519_base(input.secret()).into(),
        }),
        Op::X25519Shared => Work::Top(Top {
            takes_message: false,
            takes_secret: true,
            steps: &[],
            input: secret_and_peer,
            answer: |oracle, input| shared_secret(oracle, input).into(),
        }),
        Op::X25519Exchange => Work::Top(Top {
            takes_message: false,
            takes_secret: true,
            steps: &[Op::X25519Base, Op::X25519Shared],
            input: secret_and_peer,
            answer: |oracle, input| {
                let public = oracle.x25519_base(input.secret());
                [shared_secret(oracle, input), public].concat()
            },
        }),
        Op::Ed25519Keygen => Work::Top(Top {
            takes_message: false,
            takes_secret: true,
            steps: &[],
            input: secret_alone,
            answer: |oracle, input| oracle.ed25519_keygen(input.secret()).into(),
        }),
        Op::Ed25519Sign => Work::Top(Top {
            takes_message: true,
            takes_secret: true,
            steps: &[],
            input: key_pair_and_message,
            answer: |oracle, input| signature(oracle, input).into(),
        }),
        Op::Ed25519Verify => Work::Top(Top {
            takes_message: true,
            takes_secret: false,
            steps: &[],
            input: |oracle, random| {
                let mut input = key_pair_and_message(oracle, random);
                input.signature = signature(oracle, &input);
                input
            },
            // Accepting the input is the whole answer.
            answer: |_, _| Vec::new(),
        }),
        Op::Ed25519Prepare => Work::Bulk(Bulk::Preparation(Top {
            takes_message: false,
            takes_secret: false,
            steps: &[],
            input: key_pair_and_message,
            // What it makes is checked by verifying under it.
            answer: |_, _| Vec::new(),
        })),
        Op::Ed25519VerifyPrepared => Work::Bulk(Bulk::Prepared {
            single: Op::Ed25519Verify,
            shared_keys: Some(4),
        }),
        Op::Ed25519SignPrepared => Work::Bulk(Bulk::Prepared {
            single: Op::Ed25519Sign,
            shared_keys: None,
        }),
        Op::X25519BaseBatch => Work::Bulk(Bulk::Batch(Op::X25519Base)),
        Op::X25519SharedBatch => Work::Bulk(Bulk::Batch(Op::X25519Shared)),
        Op::Ed25519VerifyBatch => Work::Bulk(Bulk::Batch(Op::Ed25519Verify)),
        Op::LadderStep => Group(part(Primitive::LadderStep, Multiplication, MEDIUM)),
        Op::PointAdd => Group(part(Primitive::PointAdd, Multiplication, MEDIUM)),
        Op::PointDouble => Group(part(Primitive::PointDouble, Multiplication, MEDIUM)),
        Op::PointDecode => Group(part(Primitive::PointDecode, Roots, LONG)),
        Op::PointEncode => Group(part(Primitive::PointEncode, Inversion, LONG)),
        Op::TableSelect => Group(part(Primitive::TableSelect, Lookups, MEDIUM)),
        Op::FieldAdd => Field(part(Primitive::FieldAdd, Multiplication, SHORT)),
        Op::FieldMul => Field(part(Primitive::FieldMul, Multiplication, SHORT)),
        Op::FieldSquare => Field(part(Primitive::FieldSquare, Multiplication, SHORT)),
        Op::FieldInvert => Field(part(Primitive::FieldInvert, Inversion, LONG)),
        Op::FieldInvertFermat => Field(part(Primitive::FieldInvertFermat, Inversion, LONG)),
        Op::FieldSqrt => Field(part(Primitive::FieldSqrt, Roots, LONG)),
        Op::ScalarReduce => Field(part(Primitive::ScalarReduce, Hashing, MEDIUM)),
        Op::ScalarSplit => Field(part(Primitive::ScalarSplit, Hashing, MEDIUM)),
        Op::Sha512 => Field(part(Primitive::Sha512, Hashing, MEDIUM)),
    }
}

fn secret_alone(_: Backend, random: Random) -> Input {
    Input::new(random.secret, [0; 32])
}

fn secret_and_peer(oracle: Backend, random: Random) -> Input {
    Input::new(random.secret, oracle.x25519_base(&random.peers_secret))
}

fn key_pair_and_message(oracle: Backend, random: Random) -> Input {
    let mut input = Input::new(random.secret, oracle.ed25519_keygen(&random.secret));
    input.message = random.message;
    input
}

fn shared_secret(oracle: Backend, input: &Input) -> [u8; 32] {
    let shared = oracle.x25519_shared(input.secret(), input.public());
    shared.expect("a generated public key has large order")
}

fn signature(oracle: Backend, input: &Input) -> [u8; 64] {
    oracle.ed25519_sign(input.secret(), input.public(), &input.message)
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn each_of_the_kernels_primitives_is_the_operation_of_its_name() {
        let parts = Op::iter().filter_map(|op| Some((op, op.as_part()?.primitive)));
        let (ops, primitives): (Vec<_>, Vec<_>) = parts.unzip();
        assert_eq!(primitives, Primitive::ALL);
        assert_eq!(format!("{ops:?}"), format!("{primitives:?}"));
    }
}
