//! The API of AWS-LC and BoringSSL, which our own C library has too.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};

use super::bulk::{self, Bulk};
use crate::ops::{Input, Op};
use crate::subjects::library::family::{Exports, Family, Foreign};
use crate::subjects::library::symbols::{Symbols, text};
use crate::subjects::{Call, Implementation, each};

pub const FAMILY: Family = Family {
    names: &["boringssl", "aws-lc"],
    title: "AWS-LC/BoringSSL API",
    functions: &[
        (Op::X25519Base, &["X25519_public_from_private"]),
        (Op::X25519Shared, &["X25519"]),
        (Op::Ed25519Keygen, &["ED25519_keypair_from_seed"]),
        (Op::Ed25519Sign, &["ED25519_sign"]),
        (Op::Ed25519Verify, &["ED25519_verify"]),
        (Op::Ed25519Prepare, bulk::NAMES),
        (Op::Ed25519VerifyPrepared, bulk::NAMES),
        (Op::Ed25519SignPrepared, bulk::NAMES),
        (Op::X25519BaseBatch, bulk::NAMES),
        (Op::X25519SharedBatch, bulk::NAMES),
        (Op::Ed25519VerifyBatch, bulk::NAMES),
    ],
    optional: &[&["OpenSSL_version"]],
    is_doubtful,
    // Debian has BoringSSL among its Android tools.
    files: &["libcrypto-awslc.so", "android/libcrypto.so"],
    load: |symbols| Ok(Box::new(BoringSsl::load(symbols)?)),
    version: openssl_version,
};

/// LibreSSL, wolfSSL and the insides of OpenSSL 1.1 each have an `ED25519_sign` with other arguments.
fn is_doubtful(exports: &Exports) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| exports.has(name));
    if exports.has("ED25519_public_from_private") {
        return true;
    }
    !has_any(&["X25519_public_from_private", "ED25519_keypair_from_seed"])
        && (!exports.prefix.is_empty() || has_any(&["ED25519_keypair", "ED25519_generate_key"]))
}

/// What OpenSSL and its forks call themselves, without the date or the remark that may follow.
pub fn openssl_version(symbols: &Symbols) -> Option<String> {
    type Version = unsafe extern "C" fn(which: c_int) -> *const c_char;
    // SAFETY: the type is that of openssl/crypto.h, where OPENSSL_VERSION is 0.
    let version = unsafe { text(symbols.named::<Version>("OpenSSL_version").ok()?(0))? };
    let words: Vec<_> = version.split(' ').collect();
    let number = words
        .iter()
        .position(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    Some(words[..number.map_or(words.len(), |it| it + 1)].join(" "))
}

pub struct BoringSsl {
    pub base: Option<unsafe extern "C" fn(public: *mut u8, secret: *const u8)>,
    pub shared: Option<unsafe extern "C" fn(*mut u8, *const u8, *const u8) -> c_int>,
    pub keygen: Option<unsafe extern "C" fn(public: *mut u8, pair: *mut u8, seed: *const u8)>,
    pub sign: Option<unsafe extern "C" fn(*mut u8, *const u8, usize, *const u8) -> c_int>,
    pub verify: Option<unsafe extern "C" fn(*const u8, usize, *const u8, *const u8) -> c_int>,
    pub bulk: Option<Bulk>,
}

impl BoringSsl {
    fn load(symbols: &Symbols) -> Result<BoringSsl, String> {
        // SAFETY: the fields have the types of openssl/curve25519.h.
        unsafe {
            Ok(BoringSsl {
                base: symbols.of(Op::X25519Base)?,
                shared: symbols.of(Op::X25519Shared)?,
                keygen: symbols.of(Op::Ed25519Keygen)?,
                sign: symbols.of(Op::Ed25519Sign)?,
                verify: symbols.of(Op::Ed25519Verify)?,
                bulk: Bulk::load(symbols),
            })
        }
    }
}

impl Foreign for BoringSsl {}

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
                _ => self.bulk.as_ref()?.bind(op, inputs),
            }
        }
    }
}
