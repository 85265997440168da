//! OpenSSL's EVP API.
//!
//! Importing a private key makes OpenSSL derive the public one, a whole fixed-base multiplication.
//! So agreement, signing and verification get their keys and contexts beforehand. For the two
//! operations whose result is that public key, the import is the operation, allocation and all.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{NonNull, null, null_mut};

use super::Symbols;
use super::api::Functions;
use crate::ops::Op;
use crate::ops::{Input, Output};
use crate::subjects::{Call, Implementation, each};

pub const FUNCTIONS: Functions = &[
    (Op::X25519Base, "EVP_PKEY_get_raw_public_key"),
    (Op::X25519Shared, "EVP_PKEY_derive"),
    (Op::Ed25519Keygen, "EVP_PKEY_get_raw_public_key"),
    (Op::Ed25519Sign, "EVP_DigestSign"),
    (Op::Ed25519Verify, "EVP_DigestVerify"),
];

type Ptr = *mut c_void;
type Free = unsafe extern "C" fn(Ptr);
type Import = unsafe extern "C" fn(kind: c_int, engine: Ptr, *const u8, usize) -> Ptr;
type Export = unsafe extern "C" fn(Ptr, *mut u8, *mut usize) -> c_int;
type DigestInit = unsafe extern "C" fn(Ptr, *mut Ptr, *const c_void, Ptr, key: Ptr) -> c_int;

pub struct Evp {
    x25519: c_int,
    ed25519: c_int,
    /// From 3.2 on, a context signs or verifies once and must then be initialised again.
    single_use: bool,
    import_private: Import,
    import_public: Import,
    export_public: Export,
    free_key: Free,
    new_agreement: unsafe extern "C" fn(key: Ptr, engine: Ptr) -> Ptr,
    free_agreement: Free,
    derive_init: unsafe extern "C" fn(Ptr) -> c_int,
    set_peer: unsafe extern "C" fn(Ptr, Ptr) -> c_int,
    derive: Export,
    new_digest: unsafe extern "C" fn() -> Ptr,
    free_digest: Free,
    sign_init: DigestInit,
    sign: unsafe extern "C" fn(Ptr, *mut u8, *mut usize, *const u8, usize) -> c_int,
    verify_init: DigestInit,
    verify: unsafe extern "C" fn(Ptr, *const u8, usize, *const u8, usize) -> c_int,
}

/// One of OpenSSL's objects.
struct Owned(NonNull<c_void>, Free);

impl Owned {
    fn new(object: Ptr, free: Free) -> Option<Owned> {
        Some(Owned(NonNull::new(object)?, free))
    }

    fn get(&self) -> Ptr {
        self.0.as_ptr()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the object was paired with the function that frees its kind.
        unsafe { self.1(self.get()) }
    }
}

impl Evp {
    pub(super) fn load(symbols: &Symbols) -> Result<Evp, String> {
        // SAFETY: the types are those of openssl/evp.h and openssl/objects.h.
        let mut evp = unsafe {
            let number: unsafe extern "C" fn(*const c_char) -> c_int =
                symbols.named("OBJ_sn2nid")?;
            Evp {
                x25519: number(c"X25519".as_ptr()),
                ed25519: number(c"ED25519".as_ptr()).max(number(c"Ed25519".as_ptr())),
                single_use: false,
                import_private: symbols.named("EVP_PKEY_new_raw_private_key")?,
                import_public: symbols.named("EVP_PKEY_new_raw_public_key")?,
                export_public: symbols.named("EVP_PKEY_get_raw_public_key")?,
                free_key: symbols.named("EVP_PKEY_free")?,
                new_agreement: symbols.named("EVP_PKEY_CTX_new")?,
                free_agreement: symbols.named("EVP_PKEY_CTX_free")?,
                derive_init: symbols.named("EVP_PKEY_derive_init")?,
                set_peer: symbols.named("EVP_PKEY_derive_set_peer")?,
                derive: symbols.named("EVP_PKEY_derive")?,
                new_digest: symbols.named("EVP_MD_CTX_new")?,
                free_digest: symbols.named("EVP_MD_CTX_free")?,
                sign_init: symbols.named("EVP_DigestSignInit")?,
                sign: symbols.named("EVP_DigestSign")?,
                verify_init: symbols.named("EVP_DigestVerifyInit")?,
                verify: symbols.named("EVP_DigestVerify")?,
            }
        };
        let input = Input::new([1; 32], [0; 32]);
        if let Some(signer) = evp.signer(&input) {
            let signs = || evp.sign(&signer, &input, &mut [0; 64]);
            evp.single_use = signs() && !signs();
        }
        Ok(evp)
    }

    fn key(&self, import: Import, kind: c_int, bytes: &[u8; 32]) -> Option<Owned> {
        // SAFETY: it reads the given length.
        let key = unsafe { import(kind, null_mut(), bytes.as_ptr(), bytes.len()) };
        Owned::new(key, self.free_key)
    }

    fn public_key(&self, kind: c_int, input: &Input, out: &mut Output) -> bool {
        let key = self.key(self.import_private, kind, input.secret());
        // SAFETY: the key is live, and the output has the stated room.
        key.is_some_and(
            |key| unsafe { (self.export_public)(key.get(), out.as_mut_ptr(), &mut 32) } == 1,
        )
    }

    fn agreement(&self, input: &Input) -> Option<Owned> {
        let own = self.key(self.import_private, self.x25519, input.secret())?;
        let peer = self.key(self.import_public, self.x25519, input.public())?;
        // SAFETY: the objects are live, and the context takes its own references to the keys.
        unsafe {
            let context = (self.new_agreement)(own.get(), null_mut());
            let context = Owned::new(context, self.free_agreement)?;
            let ready = (self.derive_init)(context.get()) == 1
                && (self.set_peer)(context.get(), peer.get()) == 1;
            ready.then_some(context)
        }
    }

    fn agree(&self, context: &Owned, _: &Input, out: &mut Output) -> bool {
        // SAFETY: the context is live, and the output has the stated room.
        unsafe { (self.derive)(context.get(), out.as_mut_ptr(), &mut 32) == 1 }
    }

    fn signer(&self, input: &Input) -> Option<Owned> {
        self.digest(self.sign_init, self.import_private, input.secret())
    }

    fn verifier(&self, input: &Input) -> Option<Owned> {
        self.digest(self.verify_init, self.import_public, input.public())
    }

    fn digest(&self, init: DigestInit, import: Import, key: &[u8; 32]) -> Option<Owned> {
        let key = self.key(import, self.ed25519, key)?;
        // SAFETY: the objects are live, and the context takes its own reference to the key.
        unsafe {
            let context = Owned::new((self.new_digest)(), self.free_digest)?;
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
        self.rearm(self.sign_init, context)
            // SAFETY: the context is live, and the buffers have the stated lengths.
            && unsafe { (self.sign)(context.get(), out.as_mut_ptr(), &mut 64, message, length) } == 1
    }

    fn verify(&self, context: &Owned, input: &Input, _: &mut Output) -> bool {
        let (message, length) = (input.message.as_ptr(), input.message.len());
        let signature = input.signature.as_ptr();
        self.rearm(self.verify_init, context)
            // SAFETY: the context is live, and the buffers have the stated lengths.
            && unsafe { (self.verify)(context.get(), signature, 64, message, length) } == 1
    }

    /// A call that uses a context made beforehand for each input.
    fn prepared<'a>(
        &'a self,
        inputs: &'a [Input],
        prepare: fn(&Evp, &Input) -> Option<Owned>,
        call: impl Fn(&Evp, &Owned, &Input, &mut Output) -> bool + 'a,
    ) -> Option<Call<'a>> {
        let with_context = |input| (input, prepare(self, input));
        let prepared: Vec<_> = inputs.iter().map(with_context).collect();
        each(prepared, move |(input, context), out| {
            let context = context.as_ref();
            context.is_some_and(|context| call(self, context, input, out))
        })
    }
}

impl Implementation for Evp {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, |it, out| self.public_key(self.x25519, it, out)),
            Op::X25519Shared => self.prepared(inputs, Evp::agreement, Evp::agree),
            Op::Ed25519Keygen => each(inputs, |it, out| self.public_key(self.ed25519, it, out)),
            Op::Ed25519Sign => self.prepared(inputs, Evp::signer, Evp::sign),
            Op::Ed25519Verify => self.prepared(inputs, Evp::verifier, Evp::verify),
            _ => None,
        }
    }
}
