//! libsodium's API.
#![allow(unsafe_code)]

use std::ffi::c_int;

use crate::ops::{Input, Op};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::Symbols;
use crate::subjects::{Call, Implementation, each};

pub const FAMILY: Family = Family {
    names: &["libsodium", "sodium"],
    title: "libsodium API",
    functions: &[
        (Op::X25519Base, &["crypto_scalarmult_base"]),
        (Op::X25519Base, &["crypto_scalarmult_curve25519_base"]),
        (Op::X25519Shared, &["crypto_scalarmult"]),
        (Op::X25519Shared, &["crypto_scalarmult_curve25519"]),
        (Op::Ed25519Keygen, &["crypto_sign_seed_keypair"]),
        (Op::Ed25519Keygen, &["crypto_sign_ed25519_seed_keypair"]),
        (Op::Ed25519Sign, &["crypto_sign_detached"]),
        (Op::Ed25519Sign, &["crypto_sign_ed25519_detached"]),
        (Op::Ed25519Verify, &["crypto_sign_verify_detached"]),
        (Op::Ed25519Verify, &["crypto_sign_ed25519_verify_detached"]),
    ],
    optional: &[&["sodium_init", "sodium_version_string"]],
    is_doubtful: never,
    files: &["libsodium.so"],
    load: |symbols| Ok(Box::new(Sodium::load(symbols)?)),
    version: |symbols| {
        // SAFETY: sodium/version.h declares it so.
        let number = unsafe { symbols.text_of("sodium_version_string")? };
        Some(format!("libsodium {number}"))
    },
};

struct Sodium {
    base: Option<unsafe extern "C" fn(public: *mut u8, secret: *const u8) -> c_int>,
    shared: Option<unsafe extern "C" fn(*mut u8, *const u8, *const u8) -> c_int>,
    keygen: Option<unsafe extern "C" fn(public: *mut u8, pair: *mut u8, *const u8) -> c_int>,
    sign: Option<unsafe extern "C" fn(*mut u8, *mut u64, *const u8, u64, *const u8) -> c_int>,
    verify: Option<unsafe extern "C" fn(*const u8, *const u8, u64, *const u8) -> c_int>,
}

impl Sodium {
    fn load(symbols: &Symbols) -> Result<Sodium, String> {
        // SAFETY: the types are those of sodium.h.
        unsafe {
            // Without this it stays on its slowest implementation.
            if let Ok(init) = symbols.named::<unsafe extern "C" fn() -> c_int>("sodium_init")
                && init() < 0
            {
                return Err("sodium_init failed".to_owned());
            }
            Ok(Sodium {
                base: symbols.of(Op::X25519Base)?,
                shared: symbols.of(Op::X25519Shared)?,
                keygen: symbols.of(Op::Ed25519Keygen)?,
                sign: symbols.of(Op::Ed25519Sign)?,
                verify: symbols.of(Op::Ed25519Verify)?,
            })
        }
    }
}

impl Foreign for Sodium {}

impl Implementation for Sodium {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        // SAFETY: keys have 32 bytes; pairs, signatures and the output 64; messages their lengths.
        unsafe {
            match op {
                Op::X25519Base => self.base.and_then(|base| {
                    each(inputs, move |it, out| {
                        base(out.as_mut_ptr(), it.secret().as_ptr()) == 0
                    })
                }),
                Op::X25519Shared => self.shared.and_then(|shared| {
                    each(inputs, move |it, out| {
                        shared(out.as_mut_ptr(), it.secret().as_ptr(), it.public().as_ptr()) == 0
                    })
                }),
                Op::Ed25519Keygen => self.keygen.and_then(|keygen| {
                    let mut pair = [0; 64];
                    each(inputs, move |it, out| {
                        keygen(out.as_mut_ptr(), pair.as_mut_ptr(), it.secret().as_ptr()) == 0
                    })
                }),
                Op::Ed25519Sign => self.sign.and_then(|sign| {
                    each(inputs, move |it, out| {
                        let (message, length) = (it.message.as_ptr(), it.message.len() as u64);
                        sign(
                            out.as_mut_ptr(),
                            &mut 0,
                            message,
                            length,
                            it.key_pair().as_ptr(),
                        ) == 0
                    })
                }),
                Op::Ed25519Verify => self.verify.and_then(|verify| {
                    each(inputs, move |it, _| {
                        let (message, length) = (it.message.as_ptr(), it.message.len() as u64);
                        verify(it.signature.as_ptr(), message, length, it.public().as_ptr()) == 0
                    })
                }),
                _ => None,
            }
        }
    }
}
