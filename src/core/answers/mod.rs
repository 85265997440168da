//! Known answers, and the worker that puts their questions to one subject.

mod signing;
mod task;
mod vector;

use crate::ops::{self, Input, Op, Output};
use crate::subjects::Spec;
pub use signing::{OtherSignature, is_valid_signature, may_randomise};
pub use task::{Checking, Reply, Verdict};
pub use vector::{Expected, Latitude, Topic, Vector};

/// Whether `output` is a right answer to an input of the kind that a run times.
pub fn is_right(subject: &Spec, op: Op, input: &Input, output: &Output) -> bool {
    output.starts_with(&op.answer(ops::reference(), input))
        || (may_randomise(subject, op) && is_valid_signature(input, output))
}
