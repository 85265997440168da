//! The code to measure: the dalek crates. Put your own here, and drop the operations that it lacks.
//!
//! An operation prepares for one input, untimed, and returns the call that is timed.
//! To be fair to other subjects, leave to the timed call what they all do in it:
//!   x25519-base      Everything: from the secret's bytes to the public key's.
//!   x25519-shared    The agreement. Importing the secret often derives its public key: prepare it.
//!   ed25519-keygen   Everything: from the seed's bytes to the public key's.
//!   ed25519-sign     Hashing the seed, and signing. Deriving the public key is no part of it.
//!   ed25519-verify   Decoding the public key, and verifying.

use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
use x25519_dalek::{PublicKey, StaticSecret};

use super::{Call, Input, Operation, put};

/// The record keeps this crate's version.
pub const CRATE: &str = "ed25519-dalek";

pub const OPERATIONS: &[(&str, Operation)] = &[
    ("x25519-base", base),
    ("x25519-shared", shared),
    ("ed25519-keygen", keygen),
    ("ed25519-sign", sign),
    ("ed25519-verify", verify),
];

fn base(Input { secret, .. }: Input) -> Call {
    Box::new(move |out| put(out, PublicKey::from(&StaticSecret::from(secret)).as_bytes()))
}

fn shared(input: Input) -> Call {
    let (own, peer) = (StaticSecret::from(input.secret), input.public.into());
    Box::new(move |out| {
        let shared = own.diffie_hellman(&peer);
        shared.was_contributory() && put(out, shared.as_bytes())
    })
}

fn keygen(Input { secret, .. }: Input) -> Call {
    Box::new(move |out| {
        put(
            out,
            SigningKey::from_bytes(&secret).verifying_key().as_bytes(),
        )
    })
}

fn sign(input: Input) -> Call {
    // This derives the public key. In the call it would double the time.
    let key = SigningKey::from_bytes(&input.secret);
    Box::new(move |out| put(out, &key.sign(&input.message).to_bytes()))
}

fn verify(input: Input) -> Call {
    let signature = Signature::from_bytes(&input.signature);
    Box::new(move |_| {
        // This decodes the public key, so it belongs in the call.
        let key = VerifyingKey::from_bytes(&input.public);
        key.is_ok_and(|key| key.verify(&input.message, &signature).is_ok())
    })
}
