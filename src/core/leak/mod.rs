//! Looks for secret-dependent behaviour: by timing on this hardware, by comparing traced paths, and
//! under valgrind.

mod clones;
mod experiment;
mod parting;
mod paths;
mod secrets;
pub mod taint;

use std::hint::black_box;

use serde::{Deserialize, Serialize};

use crate::ops::Op;
use crate::ops::{Input, Source};
use crate::record::leaks::CONTROL;
use crate::subjects::{Call, Spec, Subject};
pub use experiment::Experiment;
pub use paths::PathCheck;
pub use secrets::Secret;

/// The single and the bulk calls that take a secret.
pub fn secret_ops() -> impl Iterator<Item = Op> {
    Op::calls().filter(|op| op.takes_secret() && op.steps().is_empty())
}

/// One subject's operation, to be tested.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub subject: Spec,
    pub op: Op,
    /// In each call: more than one for a batch.
    pub items: usize,
    /// Adds a leak to each call, which the test must find.
    pub is_control: bool,
}

impl Target {
    /// The same call with a known leak.
    pub fn control(&self) -> Target {
        Target {
            subject: Spec::Ours("auto".to_owned()),
            is_control: true,
            ..*self
        }
    }

    /// The secrets that are likeliest to take another path.
    pub fn edge_secrets(&self) -> Vec<Secret> {
        secrets::edges(self.op.single().unwrap_or(self.op), &self.template())
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        if self.is_control {
            CONTROL
        } else {
            self.subject.name()
        }
    }

    /// An ordinary input. Only its secret will be replaced, so that nothing else can differ: a
    /// signer's public key is hashed as it is given.
    fn template(&self) -> Input {
        const MESSAGE_BYTES: u32 = 32;
        Source::fixed()
            .take(self.op, Some(MESSAGE_BYTES), 1)
            .remove(0)
    }

    fn bind<'a>(&self, subject: &'a Subject, inputs: &'a [Input]) -> Call<'a> {
        let mut call = subject
            .bind(self.op, inputs)
            .expect("targets have their operations");
        if !self.is_control {
            return call;
        }
        Box::new(move |range, outputs| {
            inputs[range.clone()]
                .iter()
                .for_each(|it| leak(it.secret()));
            call(range, outputs)
        })
    }
}

/// Square-and-multiply in miniature: a little more work for each bit that is set.
#[inline(never)]
fn leak(secret: &[u8; 32]) {
    let mut product = 3u64;
    for bit in 0..256 {
        if black_box(secret[bit / 8]) >> (bit % 8) & 1 == 1 {
            product = black_box(product.wrapping_mul(product));
        }
    }
}
