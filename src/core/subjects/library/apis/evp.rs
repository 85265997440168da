//! OpenSSL's EVP API.
//!
//! Importing a private key makes OpenSSL derive the public one, a whole fixed-base multiplication.
//! So agreement, signing and verification get their keys and contexts beforehand. For the two
//! operations whose result is that public key, the import is the operation, allocation and all.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use super::boringssl::openssl_version;
use crate::ops::{Input, Op, Output};
use crate::subjects::library::family::{Family, Foreign};
use crate::subjects::library::provider;
use crate::subjects::library::symbols::{Owned, Ptr, Symbols, functions};
use crate::subjects::{Call, Implementation, each, each_prepared};

pub const FAMILY: Family = Family {
    names: &["openssl", "evp", "libressl"],
    title: "OpenSSL EVP API",
    functions: &[
        (Op::X25519Base, Functions::NAMES),
        (Op::X25519Shared, Functions::NAMES),
        (Op::Ed25519Keygen, Functions::NAMES),
        (Op::Ed25519Sign, Functions::NAMES),
        (Op::Ed25519Verify, Functions::NAMES),
    ],
    optional: &[&["OpenSSL_version"], provider::FUNCTIONS],
    // wolfSSL imitates a part of EVP, under a prefix.
    is_doubtful: |exports| exports.has("lib_version"),
    files: &["libcrypto.so"],
    load: |symbols| Ok(Box::new(Evp::load(symbols)?)),
    version: openssl_version,
};

// From openssl/evp.h and openssl/objects.h.
functions! {
    struct Functions {
        fn EVP_PKEY_new_raw_private_key(kind: c_int, engine: Ptr, *const u8, usize) -> Ptr;
        fn EVP_PKEY_new_raw_public_key(kind: c_int, engine: Ptr, *const u8, usize) -> Ptr;
        fn EVP_PKEY_get_raw_public_key(key: Ptr, *mut u8, *mut usize) -> c_int;
        fn EVP_PKEY_free(Ptr);
        fn EVP_PKEY_CTX_new(key: Ptr, engine: Ptr) -> Ptr;
        fn EVP_PKEY_CTX_free(Ptr);
        fn EVP_PKEY_derive_init(Ptr) -> c_int;
        fn EVP_PKEY_derive_set_peer(Ptr, peer: Ptr) -> c_int;
        fn EVP_PKEY_derive(Ptr, *mut u8, *mut usize) -> c_int;
        fn EVP_MD_CTX_new() -> Ptr;
        fn EVP_MD_CTX_free(Ptr);
        fn EVP_DigestSignInit(Ptr, *mut Ptr, *const c_void, engine: Ptr, key: Ptr) -> c_int;
        fn EVP_DigestSign(Ptr, signature: *mut u8, *mut usize, *const u8, usize) -> c_int;
        fn EVP_DigestVerifyInit(Ptr, *mut Ptr, *const c_void, engine: Ptr, key: Ptr) -> c_int;
        fn EVP_DigestVerify(Ptr, signature: *const u8, usize, *const u8, usize) -> c_int;
        fn OBJ_sn2nid(*const c_char) -> c_int;
    }
}

type Import = unsafe extern "C" fn(c_int, Ptr, *const u8, usize) -> Ptr;
type DigestInit = unsafe extern "C" fn(Ptr, *mut Ptr, *const c_void, Ptr, Ptr) -> c_int;

struct Evp {
    c: Functions,
    x25519: c_int,
    ed25519: c_int,
    /// In newer releases a context signs or verifies once and must then be initialised again.
    single_use: bool,
}

impl Evp {
    fn load(symbols: &Symbols) -> Result<Evp, String> {
        let c = Functions::find(symbols)?;
        // SAFETY: it reads a C string.
        let number = |name: &std::ffi::CStr| unsafe { (c.OBJ_sn2nid)(name.as_ptr()) };
        let mut evp = Evp {
            x25519: number(c"X25519"),
            ed25519: number(c"ED25519").max(number(c"Ed25519")),
            single_use: false,
            c,
        };
        let input = Input::new([1; 32], [0; 32]);
        if let Some(signer) = evp.signer(&input) {
            let signs = || evp.sign(&signer, &input, &mut [0; 64]);
            evp.single_use = signs() && !signs();
        }
        Ok(evp)
    }

    fn key(&self, import: Import, kind: c_int, bytes: &[u8; 32]) -> Option<Owned> {
        // SAFETY: it reads the given length, and gives a key.
        unsafe {
            let key = import(kind, null_mut(), bytes.as_ptr(), bytes.len());
            Owned::new(key, self.c.EVP_PKEY_free)
        }
    }

    fn own_key(&self, kind: c_int, input: &Input) -> Option<Owned> {
        self.key(self.c.EVP_PKEY_new_raw_private_key, kind, input.secret())
    }

    fn others_key(&self, kind: c_int, input: &Input) -> Option<Owned> {
        self.key(self.c.EVP_PKEY_new_raw_public_key, kind, input.public())
    }

    fn public_key(&self, kind: c_int, input: &Input, out: &mut Output) -> bool {
        // SAFETY: the key is live, and the output has the stated room.
        self.own_key(kind, input).is_some_and(|key| unsafe {
            (self.c.EVP_PKEY_get_raw_public_key)(key.get(), out.as_mut_ptr(), &mut 32) == 1
        })
    }

    fn agreement(&self, input: &Input) -> Option<Owned> {
        let own = self.own_key(self.x25519, input)?;
        let peer = self.others_key(self.x25519, input)?;
        // SAFETY: the objects are live, and the context takes its own references to the keys.
        unsafe {
            let context = (self.c.EVP_PKEY_CTX_new)(own.get(), null_mut());
            let context = Owned::new(context, self.c.EVP_PKEY_CTX_free)?;
            let ready = (self.c.EVP_PKEY_derive_init)(context.get()) == 1
                && (self.c.EVP_PKEY_derive_set_peer)(context.get(), peer.get()) == 1;
            ready.then_some(context)
        }
    }

    fn agree(&self, context: &Owned, _: &Input, out: &mut Output) -> bool {
        // SAFETY: the context is live, and the output has the stated room.
        unsafe { (self.c.EVP_PKEY_derive)(context.get(), out.as_mut_ptr(), &mut 32) == 1 }
    }

    fn signer(&self, input: &Input) -> Option<Owned> {
        let key = self.own_key(self.ed25519, input)?;
        self.digest(self.c.EVP_DigestSignInit, key)
    }

    fn verifier(&self, input: &Input) -> Option<Owned> {
        let key = self.others_key(self.ed25519, input)?;
        self.digest(self.c.EVP_DigestVerifyInit, key)
    }

    fn digest(&self, init: DigestInit, key: Owned) -> Option<Owned> {
        // SAFETY: the objects are live, and the context takes its own reference to the key.
        unsafe {
            let context = Owned::new((self.c.EVP_MD_CTX_new)(), self.c.EVP_MD_CTX_free)?;
            (init(context.get(), null_mut(), null(), null_mut(), key.get()) == 1).then_some(context)
        }
    }

    fn rearm(&self, init: DigestInit, context: &Owned) -> bool {
        // SAFETY: the context is live, and keeps its key when given none.
        !self.single_use
            || unsafe { init(context.get(), null_mut(), null(), null_mut(), null_mut()) } == 1
    }

    fn sign(&self, context: &Owned, input: &Input, out: &mut Output) -> bool {
        let (message, length) = (input.message.as_ptr(), input.message.len());
        let sign = self.c.EVP_DigestSign;
        self.rearm(self.c.EVP_DigestSignInit, context)
            // SAFETY: the context is live, and the buffers have the stated lengths.
            && unsafe { sign(context.get(), out.as_mut_ptr(), &mut 64, message, length) } == 1
    }

    fn verify(&self, context: &Owned, input: &Input, _: &mut Output) -> bool {
        let (message, length) = (input.message.as_ptr(), input.message.len());
        let (verify, signature) = (self.c.EVP_DigestVerify, input.signature.as_ptr());
        self.rearm(self.c.EVP_DigestVerifyInit, context)
            // SAFETY: the context is live, and the buffers have the stated lengths.
            && unsafe { verify(context.get(), signature, 64, message, length) } == 1
    }
}

impl Foreign for Evp {
    fn is_built_with(&self, op: Op) -> bool {
        let kind = match Op::X25519Exchange.includes(op) {
            true => self.x25519,
            false => self.ed25519,
        };
        self.own_key(kind, &Input::new([1; 32], [0; 32])).is_some()
    }
}

impl Implementation for Evp {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, |it, out| self.public_key(self.x25519, it, out)),
            Op::X25519Shared => each_prepared(self, inputs, Evp::agreement, Evp::agree),
            Op::Ed25519Keygen => each(inputs, |it, out| self.public_key(self.ed25519, it, out)),
            Op::Ed25519Sign => each_prepared(self, inputs, Evp::signer, Evp::sign),
            Op::Ed25519Verify => each_prepared(self, inputs, Evp::verifier, Evp::verify),
            _ => None,
        }
    }
}
