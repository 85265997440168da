//! Monocypher's API. Its own EdDSA hashes with BLAKE2b; Ed25519 is in `monocypher-ed25519.c`.
#![allow(unsafe_code)]

use std::ffi::c_int;

use crate::ops::{Input, Op};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::Symbols;
use crate::subjects::{Call, Implementation, each};

/// New in version 4. Before that, `crypto_ed25519_sign` had other arguments.
const KEY_PAIR: &str = "crypto_ed25519_key_pair";

pub const FAMILY: Family = Family {
    names: &["monocypher"],
    title: "Monocypher API",
    functions: &[
        (Op::X25519Base, &["crypto_x25519_public_key"]),
        (Op::X25519Shared, &["crypto_x25519"]),
        (Op::Ed25519Keygen, &[KEY_PAIR]),
        (Op::Ed25519Sign, &["crypto_ed25519_sign", KEY_PAIR]),
        (Op::Ed25519Verify, &["crypto_ed25519_check"]),
    ],
    optional: &[],
    is_doubtful: never,
    files: &["libmonocypher.so"],
    load: |symbols| Ok(Box::new(Monocypher::load(symbols)?)),
    version: |_| None,
};

struct Monocypher {
    base: Option<unsafe extern "C" fn(public: *mut u8, secret: *const u8)>,
    shared: Option<unsafe extern "C" fn(*mut u8, secret: *const u8, peer: *const u8)>,
    /// Wipes the seed.
    key_pair: Option<unsafe extern "C" fn(pair: *mut u8, public: *mut u8, seed: *mut u8)>,
    sign: Option<unsafe extern "C" fn(*mut u8, pair: *const u8, *const u8, usize)>,
    check: Option<unsafe extern "C" fn(*const u8, public: *const u8, *const u8, usize) -> c_int>,
}

impl Monocypher {
    fn load(symbols: &Symbols) -> Result<Monocypher, String> {
        // SAFETY: the fields have the types of monocypher.h and monocypher-ed25519.h.
        unsafe {
            Ok(Monocypher {
                base: symbols.of(Op::X25519Base)?,
                shared: symbols.of(Op::X25519Shared)?,
                key_pair: symbols.of(Op::Ed25519Keygen)?,
                sign: symbols.of(Op::Ed25519Sign)?,
                check: symbols.of(Op::Ed25519Verify)?,
            })
        }
    }
}

impl Foreign for Monocypher {}

impl Implementation for Monocypher {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        // SAFETY: keys have 32 bytes; pairs, signatures and the output 64; messages their lengths.
        unsafe {
            match op {
                Op::X25519Base => self.base.and_then(|base| {
                    each(inputs, move |it, public| {
                        base(public.as_mut_ptr(), it.secret().as_ptr());
                        true
                    })
                }),
                Op::X25519Shared => self.shared.and_then(|shared| {
                    each(inputs, move |it, out| {
                        shared(out.as_mut_ptr(), it.secret().as_ptr(), it.public().as_ptr());
                        true
                    })
                }),
                Op::Ed25519Keygen => self.key_pair.and_then(|key_pair| {
                    let mut pair = [0; 64];
                    each(inputs, move |it, public| {
                        let mut seed = *it.secret();
                        key_pair(pair.as_mut_ptr(), public.as_mut_ptr(), seed.as_mut_ptr());
                        true
                    })
                }),
                Op::Ed25519Sign => self.sign.and_then(|sign| {
                    each(inputs, move |it, out| {
                        let (pair, message) = (it.key_pair().as_ptr(), &it.message);
                        sign(out.as_mut_ptr(), pair, message.as_ptr(), message.len());
                        true
                    })
                }),
                Op::Ed25519Verify => self.check.and_then(|check| {
                    each(inputs, move |it, _| {
                        let (signature, public) = (it.signature.as_ptr(), it.public().as_ptr());
                        check(signature, public, it.message.as_ptr(), it.message.len()) == 0
                    })
                }),
                _ => None,
            }
        }
    }
}
