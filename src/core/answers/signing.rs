//! Judges a signature that is not the one that RFC 8032 prescribes.
//!
//! Some signers mix fresh randomness into the nonce, against fault attacks, and that is sound. One
//! that gives the same other signature every time derives its nonce in some way of its own. That may
//! give the key away, and no test from outside can tell, so it counts as wrong.

use speed25519_kernels::Backend;

use crate::ops::{self, Input, Op, Output};
use crate::subjects::{Spec, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OtherSignature {
    /// Valid, and the next one for the same input is valid and different.
    Randomised,
    /// Valid, and the same when asked again.
    Deterministic,
    Invalid,
}

/// Whether other answers than the RFC's may be right. Our backends and the peers never randomise.
pub fn may_randomise(subject: &Spec, op: Op) -> bool {
    op == Op::Ed25519Sign && !matches!(subject, Spec::Ours(_) | Spec::Peer(_))
}

/// The slow reference backend is asked only to confirm a rejection.
pub fn is_valid_signature(input: &Input, signature: &Output) -> bool {
    let verdict = |it: Backend| it.ed25519_verify(input.public(), &input.message, signature);
    verdict(Backend::auto()).is_ok() || verdict(ops::reference()).is_ok()
}

impl OtherSignature {
    /// Has `subject`, which gave `signature` for `input`, sign that once more.
    pub fn judge(subject: &Subject, input: &Input, signature: &Output) -> OtherSignature {
        if !is_valid_signature(input, signature) {
            return OtherSignature::Invalid;
        }
        match subject.answer(Op::Ed25519Sign, input) {
            Some(again) if again == *signature => OtherSignature::Deterministic,
            Some(again) if is_valid_signature(input, &again) => OtherSignature::Randomised,
            _ => OtherSignature::Invalid,
        }
    }
}
