//! The batches and prepared keys that our own C library adds to AWS-LC's API.
#![allow(unsafe_code)]

use std::ffi::c_int;

use crate::ops::{Input, Op};
use crate::subjects::bulk::{at_once, column, under_prepared_keys};
use crate::subjects::library::symbols::{Owned, Ptr, Symbols, functions};
use crate::subjects::{Call, each, each_prepared};

functions! {
    struct Functions {
        fn verifier_new(public: *const u8) -> Ptr;
        fn verifier_verify(verifier: Ptr, message: *const u8, length: usize, signature: *const u8) -> c_int;
        fn verifier_free(verifier: Ptr);
        fn signer_new(seed: *const u8) -> Ptr;
        fn signer_sign(signer: Ptr, signature: *mut u8, message: *const u8, length: usize) -> c_int;
        fn signer_free(signer: Ptr);
        fn X25519_public_from_private_batch(n: usize, publics: *mut Key, secrets: *const Key);
        fn X25519_batch(n: usize, shared: *mut Key, secrets: *const Key, peers: *const Key) -> c_int;
        fn ED25519_verify_batch(
            n: usize,
            valid: *mut u8,
            messages: *const *const u8,
            lengths: *const usize,
            signatures: *const [u8; 64],
            publics: *const Key,
        ) -> c_int;
    }
}

type Key = [u8; 32];

/// A library must have them all, since one such name alone might be another's, with other arguments.
pub const NAMES: &[&str] = Functions::NAMES;

pub struct Bulk(Functions);

impl Bulk {
    /// `None` for a library without these functions.
    pub fn load(symbols: &Symbols) -> Option<Bulk> {
        Functions::find(symbols).ok().map(Bulk)
    }

    pub fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        let api = &self.0;
        let secrets = || column(inputs, |it| *it.secret());
        let publics = || column(inputs, |it| *it.public());
        // SAFETY: the types are those of speed25519.h. Every array has an entry for each input, and
        // the results one for each of the range.
        unsafe {
            let verifier =
                |key: &Key| Owned::new((api.verifier_new)(key.as_ptr()), api.verifier_free);
            match op {
                Op::Ed25519Prepare => each(inputs, move |it, _| verifier(it.public()).is_some()),
                Op::Ed25519VerifyPrepared => under_prepared_keys(inputs, verifier, |key, it| {
                    let (message, signature) = (&it.message, it.signature.as_ptr());
                    (api.verifier_verify)(key.get(), message.as_ptr(), message.len(), signature)
                        == 1
                }),
                Op::Ed25519SignPrepared => each_prepared(
                    api,
                    inputs,
                    |api, it| Owned::new((api.signer_new)(it.secret().as_ptr()), api.signer_free),
                    |api, key, Input { message, .. }, out| {
                        let signature = out.as_mut_ptr();
                        (api.signer_sign)(key.get(), signature, message.as_ptr(), message.len())
                            == 1
                    },
                ),
                Op::X25519BaseBatch => {
                    let (batch, secrets) = (api.X25519_public_from_private_batch, secrets());
                    at_once(inputs.len(), move |range, out: &mut [Key]| {
                        batch(out.len(), out.as_mut_ptr(), secrets[range].as_ptr());
                        Some(true)
                    })
                }
                Op::X25519SharedBatch => {
                    let (secrets, peers) = (secrets(), publics());
                    at_once(inputs.len(), move |range, out: &mut [Key]| {
                        let [secrets, peers] =
                            [&secrets, &peers].map(|it| it[range.clone()].as_ptr());
                        Some((api.X25519_batch)(out.len(), out.as_mut_ptr(), secrets, peers) == 1)
                    })
                }
                Op::Ed25519VerifyBatch => {
                    let messages = column(inputs, |it| it.message.as_ptr());
                    let lengths = column(inputs, |it| it.message.len());
                    let (signatures, publics) = (column(inputs, |it| it.signature), publics());
                    at_once(inputs.len(), move |range, valid: &mut [u8]| {
                        let all = (api.ED25519_verify_batch)(
                            valid.len(),
                            valid.as_mut_ptr(),
                            messages[range.clone()].as_ptr(),
                            lengths[range.clone()].as_ptr(),
                            signatures[range.clone()].as_ptr(),
                            publics[range].as_ptr(),
                        );
                        Some(all == 1)
                    })
                }
                _ => None,
            }
        }
    }
}
