//! The API of AWS-LC and BoringSSL, which our own C library has too.
#![allow(unsafe_code)]

use std::ffi::c_int;

use super::Symbols;
use super::api::Functions;
use crate::ops::Input;
use crate::ops::Op;
use crate::subjects::{Call, Implementation, each};

pub const FUNCTIONS: Functions = &[
    (Op::X25519Base, "X25519_public_from_private"),
    (Op::X25519Shared, "X25519"),
    (Op::Ed25519Keygen, "ED25519_keypair_from_seed"),
    (Op::Ed25519Sign, "ED25519_sign"),
    (Op::Ed25519Verify, "ED25519_verify"),
];

pub struct BoringSsl {
    pub base: Option<unsafe extern "C" fn(public: *mut u8, secret: *const u8)>,
    pub shared: Option<unsafe extern "C" fn(*mut u8, *const u8, *const u8) -> c_int>,
    pub keygen: Option<unsafe extern "C" fn(public: *mut u8, pair: *mut u8, seed: *const u8)>,
    pub sign: Option<unsafe extern "C" fn(*mut u8, *const u8, usize, *const u8) -> c_int>,
    pub verify: Option<unsafe extern "C" fn(*const u8, usize, *const u8, *const u8) -> c_int>,
}

impl BoringSsl {
    pub(super) fn load(symbols: &Symbols) -> Result<BoringSsl, String> {
        // SAFETY: the fields have the types of openssl/curve25519.h.
        unsafe {
            Ok(BoringSsl {
                base: symbols.of(Op::X25519Base)?,
                shared: symbols.of(Op::X25519Shared)?,
                keygen: symbols.of(Op::Ed25519Keygen)?,
                sign: symbols.of(Op::Ed25519Sign)?,
                verify: symbols.of(Op::Ed25519Verify)?,
            })
        }
    }
}

impl Implementation for BoringSsl {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        // SAFETY: keys have 32 bytes; pairs, signatures and the output 64; messages their lengths.
        unsafe {
            match op {
                Op::X25519Base => {
                    let base = self.base?;
                    each(inputs, move |it, out| {
                        base(out.as_mut_ptr(), it.secret().as_ptr());
                        true
                    })
                }
                Op::X25519Shared => {
                    let shared = self.shared?;
                    each(inputs, move |it, out| {
                        shared(out.as_mut_ptr(), it.secret().as_ptr(), it.public().as_ptr()) == 1
                    })
                }
                Op::Ed25519Keygen => {
                    let (keygen, mut pair) = (self.keygen?, [0; 64]);
                    each(inputs, move |it, out| {
                        keygen(out.as_mut_ptr(), pair.as_mut_ptr(), it.secret().as_ptr());
                        true
                    })
                }
                Op::Ed25519Sign => {
                    let sign = self.sign?;
                    each(inputs, move |it, out| {
                        let (message, pair) = (&it.message, it.key_pair().as_ptr());
                        sign(out.as_mut_ptr(), message.as_ptr(), message.len(), pair) == 1
                    })
                }
                Op::Ed25519Verify => {
                    let verify = self.verify?;
                    each(inputs, move |it, _| {
                        let (signature, public) = (it.signature.as_ptr(), it.public().as_ptr());
                        verify(it.message.as_ptr(), it.message.len(), signature, public) == 1
                    })
                }
                _ => None,
            }
        }
    }
}
