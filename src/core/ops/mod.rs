//! The operations that can be measured, and everything that is known about each.
//!
//! To add one, name it in [`Op`] and give it a row in `table.rs`; nothing compiles until it has one.

mod input;
mod source;
mod table;

use serde::{Deserialize, Serialize};
use speed25519_kernels::Backend;
use strum::{Display, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

pub use input::{Input, Output, REFUSED, UNWRITTEN};
pub use source::{Source, reference};
use table::{Bulk, Top, Work};
pub use table::{Category, Part};

/// The items in a batch, unless `--batch` says otherwise.
pub const USUAL_BATCH: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Level {
    Top,
    Bulk,
    Group,
    Field,
}

/// An operation, in the order that tables list them.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Op {
    X25519Base,
    X25519Shared,
    X25519Exchange,
    Ed25519Keygen,
    Ed25519Sign,
    Ed25519Verify,
    Ed25519Prepare,
    Ed25519VerifyPrepared,
    Ed25519SignPrepared,
    X25519BaseBatch,
    X25519SharedBatch,
    Ed25519VerifyBatch,
    LadderStep,
    PointAdd,
    PointDouble,
    PointDecode,
    PointEncode,
    TableSelect,
    FieldAdd,
    FieldMul,
    FieldSquare,
    FieldInvert,
    FieldInvertFermat,
    FieldSqrt,
    ScalarReduce,
    ScalarSplit,
    Sha512,
}

impl Op {
    /// The operations whose gains make the headline.
    pub const HEADLINE: [Op; 3] = [Op::Ed25519Sign, Op::Ed25519Verify, Op::X25519Exchange];

    /// The top operations, which take bytes and give bytes.
    pub fn top() -> impl Iterator<Item = Op> {
        Op::of_level(Level::Top)
    }

    pub fn of_level(level: Level) -> impl Iterator<Item = Op> {
        Op::iter().filter(move |op| op.level() == level)
    }

    /// The top and the bulk operations: all that are calls of an API.
    pub fn calls() -> impl Iterator<Item = Op> {
        Op::iter().filter(|op| !op.is_part())
    }

    /// Those that were `asked` for in their usual order, or else the top ones.
    pub fn chosen(asked: &[Op]) -> Vec<Op> {
        match asked {
            [] => Op::top().collect(),
            _ => Op::iter().filter(|op| asked.contains(op)).collect(),
        }
    }

    /// Whether it is of the group or the field level, which only our backends can loop.
    pub fn is_part(self) -> bool {
        self.as_part().is_some()
    }

    /// Whether one call takes many items.
    pub fn is_batch(self) -> bool {
        matches!(table::row(self), Work::Bulk(Bulk::Batch(_)))
    }

    /// The top operation whose answers a bulk one gives.
    pub fn single(self) -> Option<Op> {
        match table::row(self) {
            Work::Bulk(Bulk::Batch(op) | Bulk::Prepared { single: op, .. }) => Some(op),
            _ => None,
        }
    }

    /// How many keys its inputs take turns with, unless each has its own.
    fn shared_keys(self) -> Option<u8> {
        match table::row(self) {
            Work::Bulk(Bulk::Prepared { shared_keys, .. }) => shared_keys,
            _ => None,
        }
    }

    pub fn level(self) -> Level {
        match table::row(self) {
            Work::Top(_) => Level::Top,
            Work::Bulk(_) => Level::Bulk,
            Work::Group(_) => Level::Group,
            Work::Field(_) => Level::Field,
        }
    }

    /// What is known of an operation below the top level.
    pub fn as_part(self) -> Option<Part> {
        match table::row(self) {
            Work::Top(_) | Work::Bulk(_) => None,
            Work::Group(part) | Work::Field(part) => Some(part),
        }
    }

    fn as_top(self) -> Option<Top> {
        match table::row(self) {
            Work::Top(top) | Work::Bulk(Bulk::Preparation(top)) => Some(top),
            Work::Bulk(Bulk::Batch(op) | Bulk::Prepared { single: op, .. }) => op.as_top(),
            Work::Group(_) | Work::Field(_) => None,
        }
    }

    /// The operations that this one calls in turn; none if it is a single call.
    pub fn steps(self) -> &'static [Op] {
        self.as_top().map_or(&[], |top| top.steps)
    }

    /// Whether this operation is `other`, or has it as a step.
    pub fn includes(self, other: Op) -> bool {
        self == other || self.steps().contains(&other)
    }

    /// Whether the operation's cost depends on a message's length.
    pub fn takes_message(self) -> bool {
        self.as_top().is_some_and(|top| top.takes_message)
    }

    /// Whether it is a call that handles a secret, and so must be constant-time.
    pub fn takes_secret(self) -> bool {
        self.as_top().is_some_and(|top| top.takes_secret)
    }

    /// What a subject's output must start with, as `oracle` computes it. The subject must also
    /// accept the input.
    ///
    /// # Panics
    /// Below the top level, where there are no inputs.
    pub fn answer(self, oracle: Backend, input: &Input) -> Vec<u8> {
        let top = self.as_top().expect("only calls have answers");
        (top.answer)(oracle, input)
    }
}
