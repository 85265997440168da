//! Mbed TLS through the PSA API, the only one that versions 2.28 to 4 share. It has no Ed25519.
//!
//! It may hold as few as 32 keys at once, so each call imports its key and destroys it. Importing
//! derives nothing.
#![allow(unsafe_code)]

use std::ffi::c_uint;

use crate::ops::{Input, Op, Output};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::{Ptr, Symbols, functions};
use crate::subjects::{Call, Implementation, each};

const VERSION: &str = "mbedtls_version_get_number";
/// From Mbed TLS 4 on, the cryptography is a project of its own with its own numbers.
const SPLIT_VERSION: &str = "tf_psa_crypto_version_get_number";
/// Only in a build with locks.
const MUTEX: &str = "mbedtls_mutex_lock";

pub const FAMILY: Family = Family {
    names: &["mbedtls", "psa"],
    title: "Mbed TLS PSA API",
    functions: &[
        (Op::X25519Base, Functions::NAMES),
        (Op::X25519Shared, Functions::NAMES),
    ],
    optional: &[&[VERSION, SPLIT_VERSION, MUTEX]],
    is_doubtful: never,
    files: &["libmbedcrypto.so"],
    load: |symbols| Ok(Box::new(Psa::load(symbols)?)),
    version: |symbols| {
        let named = |name, function| {
            let [major, minor, patch, _] = version(symbols, function)?;
            Some(format!("{name} {major}.{minor}.{patch}"))
        };
        named("Mbed TLS", VERSION).or_else(|| named("TF-PSA-Crypto", SPLIT_VERSION))
    },
};

// From psa/crypto.h.
functions! {
    struct Functions {
        fn psa_raw_key_agreement(u32, key: u32, *const u8, usize, *mut u8, usize, *mut usize) -> i32;
        fn psa_crypto_init() -> i32;
        fn psa_import_key(*const Attributes, *const u8, usize, key: *mut u32) -> i32;
        fn psa_export_public_key(key: u32, *mut u8, usize, *mut usize) -> i32;
        fn psa_destroy_key(key: u32) -> i32;
    }
}

// From psa/crypto_values.h.
const MONTGOMERY_KEY_PAIR: u16 = 0x7141;
const USAGE_DERIVE: u32 = 0x4000;
const ECDH: u32 = 0x0902_0000;

/// `psa_key_attributes_t`, whose setters are inline functions and so not in the library.
#[repr(C, align(8))]
struct Attributes {
    kind: u16,
    bits: u16,
    lifetime: u32,
    /// The usage and the algorithm, which version 3.6 moved in front of the key's id; then zeros.
    rest: [u32; 30],
}

fn version(symbols: &Symbols, function: &str) -> Option<[u8; 4]> {
    // SAFETY: the type is that of mbedtls/version.h and tf-psa-crypto/version.h.
    let number: c_uint = unsafe {
        symbols
            .named::<unsafe extern "C" fn() -> _>(function)
            .ok()?()
    };
    Some(number.to_be_bytes())
}

struct Psa {
    c: Functions,
    attributes: Attributes,
    is_thread_safe: bool,
}

impl Psa {
    fn load(symbols: &Symbols) -> Result<Psa, String> {
        let is_recent = match [VERSION, SPLIT_VERSION].map(|it| version(symbols, it)) {
            [Some(version), _] if version < [2, 28, 0, 0] => {
                return Err("it is older than Mbed TLS 2.28; use `speed25519 adapter c`".into());
            }
            [Some(version), _] => version >= [3, 6, 0, 0],
            [None, Some(_)] => true,
            [None, None] => {
                return Err(format!(
                    "it has no {VERSION} to tell the layout of its structs; build it with \
                     MBEDTLS_VERSION_C, or use `speed25519 adapter c`"
                ));
            }
        };
        let c = Functions::find(symbols)?;
        // SAFETY: it takes no arguments.
        if unsafe { (c.psa_crypto_init)() } != 0 {
            return Err("psa_crypto_init failed".to_owned());
        }
        let mut rest = [0; _];
        rest[usize::from(!is_recent)..][..2].copy_from_slice(&[USAGE_DERIVE, ECDH]);
        Ok(Psa {
            c,
            attributes: Attributes {
                kind: MONTGOMERY_KEY_PAIR,
                bits: 255,
                lifetime: 0,
                rest,
            },
            // SAFETY: the address is not used.
            is_thread_safe: is_recent && unsafe { symbols.named::<Ptr>(MUTEX) }.is_ok(),
        })
    }

    /// Whether the secret could be imported, and `work` then gave the status of success.
    fn with_key(&self, input: &Input, work: impl FnOnce(u32) -> i32) -> bool {
        let mut key = 0;
        // SAFETY: the attributes have this version's layout, and the secret the stated length.
        unsafe {
            (self.c.psa_import_key)(&self.attributes, input.secret().as_ptr(), 32, &mut key) == 0
                && (work(key) | (self.c.psa_destroy_key)(key)) == 0
        }
    }

    fn public_key(&self, input: &Input, out: &mut Output) -> bool {
        // SAFETY: the output has the stated room.
        self.with_key(input, |key| unsafe {
            (self.c.psa_export_public_key)(key, out.as_mut_ptr(), 32, &mut 0)
        })
    }

    fn agree(&self, input: &Input, out: &mut Output) -> bool {
        let (peer, out) = (input.public().as_ptr(), out.as_mut_ptr());
        // SAFETY: the buffers have the stated lengths.
        self.with_key(input, |key| unsafe {
            (self.c.psa_raw_key_agreement)(ECDH, key, peer, 32, out, 32, &mut 0)
        })
    }
}

impl Foreign for Psa {
    fn is_built_with(&self, _: Op) -> bool {
        self.with_key(&Input::new([1; 32], [0; 32]), |_| 0)
    }

    fn is_thread_safe(&self) -> bool {
        self.is_thread_safe
    }
}

impl Implementation for Psa {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, |it, out| self.public_key(it, out)),
            Op::X25519Shared => each(inputs, |it, out| self.agree(it, out)),
            _ => None,
        }
    }
}
