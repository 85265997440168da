//! Nettle's API, which is in its library `libhogweed`.
#![allow(unsafe_code)]

use std::ffi::c_int;

use crate::ops::{Input, Op};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::{Symbols, functions};
use crate::subjects::{Call, Implementation, each};

pub const FAMILY: Family = Family {
    names: &["nettle", "hogweed"],
    title: "Nettle API",
    functions: &[
        (Op::X25519Base, Nettle::NAMES),
        (Op::X25519Shared, Nettle::NAMES),
        (Op::Ed25519Keygen, Nettle::NAMES),
        (Op::Ed25519Sign, Nettle::NAMES),
        (Op::Ed25519Verify, Nettle::NAMES),
    ],
    optional: &[Version::NAMES],
    is_doubtful: never,
    files: &["libhogweed.so"],
    load: |symbols| Ok(Box::new(Nettle::find(symbols)?)),
    version: |symbols| {
        let c = Version::find(symbols).ok()?;
        // SAFETY: they take no arguments.
        let (major, minor) = unsafe { ((c.nettle_version_major)(), (c.nettle_version_minor)()) };
        Some(format!("Nettle {major}.{minor}"))
    },
};

// From nettle/curve25519.h and nettle/eddsa.h.
functions! {
    struct Nettle {
        fn nettle_curve25519_mul_g(public: *mut u8, secret: *const u8);
        fn nettle_curve25519_mul(shared: *mut u8, secret: *const u8, peer: *const u8);
        fn nettle_ed25519_sha512_public_key(public: *mut u8, seed: *const u8);
        fn nettle_ed25519_sha512_sign(public: *const u8, seed: *const u8, usize, *const u8, *mut u8);
        fn nettle_ed25519_sha512_verify(public: *const u8, usize, *const u8, *const u8) -> c_int;
    }
}

// From nettle/version.h.
functions! {
    struct Version {
        fn nettle_version_major() -> c_int;
        fn nettle_version_minor() -> c_int;
    }
}

impl Foreign for Nettle {}

impl Implementation for Nettle {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        // SAFETY: keys have 32 bytes, signatures and the output 64, and messages their lengths.
        unsafe {
            match op {
                Op::X25519Base => each(inputs, |it, out| {
                    (self.nettle_curve25519_mul_g)(out.as_mut_ptr(), it.secret().as_ptr());
                    true
                }),
                Op::X25519Shared => each(inputs, |it, out| {
                    let (secret, peer) = (it.secret().as_ptr(), it.public().as_ptr());
                    (self.nettle_curve25519_mul)(out.as_mut_ptr(), secret, peer);
                    true
                }),
                Op::Ed25519Keygen => each(inputs, |it, out| {
                    (self.nettle_ed25519_sha512_public_key)(out.as_mut_ptr(), it.secret().as_ptr());
                    true
                }),
                Op::Ed25519Sign => each(inputs, |it, out| {
                    (self.nettle_ed25519_sha512_sign)(
                        it.public().as_ptr(),
                        it.secret().as_ptr(),
                        it.message.len(),
                        it.message.as_ptr(),
                        out.as_mut_ptr(),
                    );
                    true
                }),
                Op::Ed25519Verify => each(inputs, |it, _| {
                    (self.nettle_ed25519_sha512_verify)(
                        it.public().as_ptr(),
                        it.message.len(),
                        it.message.as_ptr(),
                        it.signature.as_ptr(),
                    ) == 1
                }),
                _ => None,
            }
        }
    }
}
