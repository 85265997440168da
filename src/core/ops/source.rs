//! An endless supply of inputs.
//!
//! No input comes twice. A repeated one would train the branch predictor, and would let a subject
//! that caches its results look faster than it is.

use std::sync::Arc;

use speed25519_kernels::Backend;

use super::table::Random;
use super::{Input, Op};

/// Inputs with longer messages differ in their keys alone, to bound the memory.
const LONGEST_OWN_MESSAGE: u32 = 4096;

/// The backend that is trusted when answers differ, since it shares no arithmetic with the assembly.
pub fn reference() -> Backend {
    Backend::named("portable").expect("portable runs everywhere")
}

pub struct Source {
    /// Derives the public keys and signatures.
    oracle: Backend,
    random: fastrand::Rng,
}

impl Source {
    pub fn new(oracle: Backend, seed: u64) -> Source {
        let random = fastrand::Rng::with_seed(seed);
        Source { oracle, random }
    }

    /// The inputs that are the same in every run.
    pub fn fixed() -> Source {
        Source::new(reference(), 0)
    }

    /// The next `count` inputs of `op`; none below the top level.
    pub fn take(&mut self, op: Op, message_bytes: Option<u32>, count: usize) -> Vec<Input> {
        let Some(top) = op.as_top() else {
            return Vec::new();
        };
        let size = message_bytes.filter(|_| top.takes_message).unwrap_or(0);
        let shared = (size == 0 || size > LONGEST_OWN_MESSAGE).then(|| self.message(size));
        let input = |index: usize| {
            let shared_key = |keys| [(index % usize::from(keys)) as u8; 32];
            let random = Random {
                secret: op.shared_keys().map_or_else(|| self.key(), shared_key),
                peers_secret: self.key(),
                message: shared.clone().unwrap_or_else(|| self.message(size)),
            };
            (top.input)(self.oracle, random)
        };
        (0..count).map(input).collect()
    }

    fn key(&mut self) -> [u8; 32] {
        let mut key = [0; 32];
        self.random.fill(&mut key);
        key
    }

    fn message(&mut self, size: u32) -> Arc<[u8]> {
        let mut message = vec![0; size as usize];
        self.random.fill(&mut message);
        message.into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn prepared_verification_takes_turns_with_four_keys() {
        let inputs = Source::fixed().take(Op::Ed25519VerifyPrepared, Some(32), 12);
        let keys = Vec::from_iter(inputs.iter().map(Input::public));
        assert_eq!(BTreeSet::from_iter(&keys).len(), 4);
        assert_eq!(keys[..8], keys[4..]);
        assert_eq!(
            BTreeSet::from_iter(inputs.iter().map(|it| it.signature)).len(),
            12
        );
    }

    #[test]
    fn no_two_inputs_share_a_key_a_message_or_a_signature() {
        let mut source = Source::fixed();
        let inputs = [100, 156].map(|count| source.take(Op::Ed25519Verify, Some(32), count));
        let inputs = inputs.concat();
        let distinct = |part: fn(&Input) -> &[u8]| inputs.iter().map(part).collect::<BTreeSet<_>>();
        assert_eq!(distinct(|input| input.public()).len(), 256);
        assert_eq!(distinct(|input| &input.message).len(), 256);
        assert_eq!(distinct(|input| &input.signature).len(), 256);
    }
}
