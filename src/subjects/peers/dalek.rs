//! The dalek crates.

use ed25519_dalek::hazmat::{ExpandedSecretKey, raw_sign};
use ed25519_dalek::{Signature, SigningKey, Verifier, VerifyingKey};
use sha2::Sha512;
use x25519_dalek::{PublicKey, StaticSecret};

use crate::ops::Input;
use crate::ops::Op;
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
            Op::Ed25519Verify => each(inputs, |it, _| {
                let signature = Signature::from_bytes(&it.signature);
                let key = VerifyingKey::from_bytes(it.public());
                key.and_then(|key| key.verify(&it.message, &signature))
                    .is_ok()
            }),
            _ => None,
        }
    }
}

/// Signing reads only the public key's bytes, but dalek's type for it holds the decoded point. No
/// other subject decodes or derives that key to sign, so here it is decoded beforehand.
fn sign(inputs: &[Input]) -> Option<Call<'_>> {
    let decode = |input| (input, VerifyingKey::from_bytes(Input::public(input)));
    let keyed: Vec<_> = inputs.iter().map(decode).collect();
    each(keyed, |(input, key), out| {
        let secret = ExpandedSecretKey::from(input.secret());
        let signature = |key| raw_sign::<Sha512>(&secret, &input.message, key).to_bytes();
        key.as_ref().is_ok_and(|key| put(out, &signature(key)))
    })
}
