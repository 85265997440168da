//! The secrets on which paths are compared.
//!
//! Random ones find a branch on a bit. Code that skips leading zeros, or trims a result, takes its
//! other path too rarely for those, so the edges are chosen or searched for.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha512};
use speed25519_kernels::Backend;
use speed25519_kernels::reference::curve::L;

use crate::ops::{Input, Op};

/// The seeds whose hashes are searched. The best has about 14 bits of what is looked for.
const HASHED_SEEDS: u64 = 1 << 14;

/// The secrets whose results are searched. The best has about 12, and so surely a whole byte.
const COMPUTED_SECRETS: u64 = 1 << 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Secret {
    /// What is special about it.
    pub name: String,
    #[serde(with = "hex")]
    pub bytes: [u8; 32],
}

impl Secret {
    /// The same for the same `number`.
    pub fn random(number: u64) -> Secret {
        let mut bytes = [0; 32];
        fastrand::Rng::with_seed(number).fill(&mut bytes);
        Secret::new("a random secret", bytes)
    }

    fn new(name: impl ToString, bytes: [u8; 32]) -> Secret {
        let name = name.to_string();
        Secret { name, bytes }
    }
}

/// For `op` on `input`, whose own secret they replace.
pub fn edges(op: Op, input: &Input) -> Vec<Secret> {
    let bit = |number: usize| std::array::from_fn(|at| u8::from(at == number / 8) << (number % 8));
    let half = |low: u8, high: u8| std::array::from_fn(|at| if at < 16 { low } else { high });
    let mut edges = vec![
        Secret::new("all zeros", [0; 32]),
        Secret::new("all ones", [0xff; 32]),
        Secret::new("alternate bits", [0x55; 32]),
        Secret::new("every nibble 8", [0x88; 32]),
        Secret::new("only bit 3", bit(3)),
        Secret::new("only bit 253", bit(253)),
        Secret::new("the low half zero", half(0, 0xff)),
        Secret::new("the high half zero", half(0xff, 0)),
    ];
    let hash = |parts: &[&[u8]]| Sha512::digest(parts.concat());
    // Ed25519 hashes its seed, so an edge of the seed is none of the scalar or of the nonce.
    if matches!(op, Op::Ed25519Keygen | Op::Ed25519Sign) {
        let scalar = |seed: &[u8; 32]| {
            (BigUint::from_bytes_le(&hash(&[seed])[..32]) % (BigUint::from(1u8) << 254)) >> 3
        };
        edges.extend(extremes("scalar", HASHED_SEEDS, scalar));
    }
    if op == Op::Ed25519Sign {
        let nonce = |seed: &[u8; 32]| {
            BigUint::from_bytes_le(&hash(&[&hash(&[seed])[32..], &input.message])) % &*L
        };
        edges.extend(extremes("nonce", HASHED_SEEDS, nonce));
    }
    if op == Op::X25519Shared {
        let shared = |secret: &[u8; 32]| {
            let shared = Backend::auto().x25519_shared(secret, input.public());
            BigUint::from_bytes_le(&shared.expect("the peer's key has large order"))
        };
        edges.extend(extremes("shared secret", COMPUTED_SECRETS, shared));
    }
    edges
}

/// Of `tries` secrets, those whose `value` is least, is greatest, and ends in the most zeros.
fn extremes(what: &str, tries: u64, value: impl Fn(&[u8; 32]) -> BigUint) -> Vec<Secret> {
    let tried = (0..tries).map(|number| Secret::random(!number).bytes);
    let tried: Vec<_> = tried.map(|bytes| (value(&bytes), bytes)).collect();
    let found = [
        ("leading zeros", tried.iter().min()),
        ("leading ones", tried.iter().max()),
        (
            "trailing zeros",
            tried.iter().max_by_key(|it| it.0.trailing_zeros()),
        ),
    ];
    let named = |(edge, found): (&str, Option<&(BigUint, [u8; 32])>)| {
        Some(Secret::new(format!("a {what} with {edge}"), found?.1))
    };
    found.into_iter().filter_map(named).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Source;

    #[test]
    fn a_shared_secret_is_found_with_a_whole_byte_of_zeros_at_each_end() {
        let input = Source::fixed().take(Op::X25519Shared, None, 1).remove(0);
        let shared = |secret: &Secret| {
            Backend::auto()
                .x25519_shared(&secret.bytes, input.public())
                .unwrap()
        };
        let results: Vec<_> = edges(Op::X25519Shared, &input).iter().map(shared).collect();
        assert!(results.iter().any(|it| it[31] == 0) && results.iter().any(|it| it[0] == 0));
    }
}
