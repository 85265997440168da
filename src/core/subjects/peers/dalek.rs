//! The dalek crates.

use std::hint::black_box;

use ed25519_dalek::hazmat::{ExpandedSecretKey, raw_sign};
use ed25519_dalek::{Signature, SigningKey, Verifier, VerifyingKey};
use sha2::Sha512;
use x25519_dalek::{PublicKey, StaticSecret};

use crate::ops::Input;
use crate::ops::Op;
use crate::subjects::bulk::{at_once, column, under_prepared_keys};
use crate::subjects::put;
use crate::subjects::{Call, Implementation, each};

pub struct Dalek;

impl Implementation for Dalek {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, |it, out| {
                put(
                    out,
                    PublicKey::from(&StaticSecret::from(*it.secret())).as_bytes(),
                )
            }),
            Op::X25519Shared => each(inputs, |it, out| {
                let shared =
                    StaticSecret::from(*it.secret()).diffie_hellman(&(*it.public()).into());
                shared.was_contributory() && put(out, shared.as_bytes())
            }),
            Op::Ed25519Keygen => each(inputs, |it, out| {
                put(
                    out,
                    SigningKey::from_bytes(it.secret())
                        .verifying_key()
                        .as_bytes(),
                )
            }),
            Op::Ed25519Sign => sign(inputs),
            Op::Ed25519Verify => each(inputs, |it, _| verify(it)),
            Op::Ed25519Prepare => each(inputs, |it, _| black_box(decode(it.public())).is_some()),
            Op::Ed25519VerifyPrepared => under_prepared_keys(inputs, decode, verify_under),
            Op::Ed25519SignPrepared => sign_prepared(inputs),
            Op::Ed25519VerifyBatch => verify_batch(inputs),
            _ => None,
        }
    }
}

/// This is all that dalek can do to a public key beforehand.
fn decode(public: &[u8; 32]) -> Option<VerifyingKey> {
    VerifyingKey::from_bytes(public).ok()
}

fn verify(input: &Input) -> bool {
    decode(input.public()).is_some_and(|key| verify_under(&key, input))
}

fn verify_under(key: &VerifyingKey, input: &Input) -> bool {
    let signature = Signature::from_bytes(&input.signature);
    key.verify(&input.message, &signature).is_ok()
}

/// dalek checks one random sum of all the equations. If that fails, only single calls can tell
/// which items are bad. The keys are decoded in the call, as every other subject's are.
fn verify_batch(inputs: &[Input]) -> Option<Call<'_>> {
    let messages = column(inputs, |it| &*it.message);
    let signatures = column(inputs, |it| Signature::from_bytes(&it.signature));
    at_once(inputs.len(), move |range, valid| {
        let (messages, signatures) = (&messages[range.clone()], &signatures[range.clone()]);
        let inputs = &inputs[range];
        let keys: Option<Vec<_>> = inputs.iter().map(|it| decode(it.public())).collect();
        let all =
            keys.is_some_and(|it| ed25519_dalek::verify_batch(messages, signatures, &it).is_ok());
        for (valid, input) in valid.iter_mut().zip(inputs) {
            *valid = all || verify(input);
        }
        None
    })
}

fn sign_prepared(inputs: &[Input]) -> Option<Call<'_>> {
    let keyed = column(inputs, |it| {
        let secret = ExpandedSecretKey::from(it.secret());
        (it, VerifyingKey::from(&secret), secret)
    });
    each(keyed, |(input, key, secret), out| {
        put(
            out,
            &raw_sign::<Sha512>(secret, &input.message, key).to_bytes(),
        )
    })
}

/// Signing reads only the public key's bytes, but dalek's type for it holds the decoded point. No
/// other subject decodes or derives that key to sign, so here it is decoded beforehand.
fn sign(inputs: &[Input]) -> Option<Call<'_>> {
    let keyed = column(inputs, |it| (it, decode(it.public())));
    each(keyed, |(input, key), out| {
        let secret = ExpandedSecretKey::from(input.secret());
        let signature = |key| raw_sign::<Sha512>(&secret, &input.message, key).to_bytes();
        key.as_ref().is_some_and(|key| put(out, &signature(key)))
    })
}
