//! Botan's C API, in versions 2.8 and later.
//!
//! Loading a private key derives the public one. So, as with OpenSSL, that is the operation where
//! the public key is the result, and is done beforehand everywhere else.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null;

use crate::ops::{Input, Op, Output};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::{Owned, Ptr, Symbols, functions};
use crate::subjects::{Call, Implementation, each, each_prepared, put_slice};

pub const FAMILY: Family = Family {
    names: &["botan"],
    title: "Botan API",
    functions: &[
        (Op::X25519Base, Botan::NAMES),
        (Op::X25519Shared, Botan::NAMES),
        (Op::Ed25519Keygen, Botan::NAMES),
        (Op::Ed25519Sign, Botan::NAMES),
        (Op::Ed25519Verify, Botan::NAMES),
    ],
    optional: &[Version::NAMES],
    is_doubtful: never,
    files: &["libbotan-"],
    load: |symbols| Ok(Box::new(Botan::find(symbols)?)),
    version: |symbols| {
        let c = Version::find(symbols).ok()?;
        let parts = [
            c.botan_version_major,
            c.botan_version_minor,
            c.botan_version_patch,
        ];
        // SAFETY: they take no arguments.
        let [major, minor, patch] = parts.map(|part| unsafe { part() });
        Some(format!("Botan {major}.{minor}.{patch}"))
    },
};

// From botan/ffi.h.
functions! {
    struct Botan {
        fn botan_privkey_load_x25519(*mut Ptr, secret: *const u8) -> c_int;
        fn botan_privkey_load_ed25519(*mut Ptr, seed: *const u8) -> c_int;
        fn botan_privkey_ed25519_get_privkey(key: Ptr, pair: *mut u8) -> c_int;
        fn botan_privkey_destroy(Ptr) -> c_int;
        fn botan_pubkey_load_ed25519(*mut Ptr, public: *const u8) -> c_int;
        fn botan_pubkey_destroy(Ptr) -> c_int;
        fn botan_pk_op_key_agreement_export_public(key: Ptr, *mut u8, *mut usize) -> c_int;
        fn botan_pk_op_key_agreement_create(*mut Ptr, key: Ptr, *const c_char, u32) -> c_int;
        fn botan_pk_op_key_agreement(
            Ptr, *mut u8, *mut usize, peer: *const u8, usize, salt: *const u8, usize
        ) -> c_int;
        fn botan_pk_op_key_agreement_destroy(Ptr) -> c_int;
        fn botan_pk_op_sign_create(*mut Ptr, key: Ptr, *const c_char, u32) -> c_int;
        fn botan_pk_op_sign_update(Ptr, message: *const u8, usize) -> c_int;
        fn botan_pk_op_sign_finish(Ptr, random: Ptr, signature: *mut u8, *mut usize) -> c_int;
        fn botan_pk_op_sign_destroy(Ptr) -> c_int;
        fn botan_pk_op_verify_create(*mut Ptr, key: Ptr, *const c_char, u32) -> c_int;
        fn botan_pk_op_verify_update(Ptr, message: *const u8, usize) -> c_int;
        fn botan_pk_op_verify_finish(Ptr, signature: *const u8, usize) -> c_int;
        fn botan_pk_op_verify_destroy(Ptr) -> c_int;
        fn botan_rng_init(*mut Ptr, kind: *const c_char) -> c_int;
        fn botan_rng_destroy(Ptr) -> c_int;
        fn botan_version_major() -> u32;
    }
}

functions! {
    struct Version {
        fn botan_version_major() -> u32;
        fn botan_version_minor() -> u32;
        fn botan_version_patch() -> u32;
    }
}

type Object = Owned<c_int>;
type Load = unsafe extern "C" fn(*mut Ptr, *const u8) -> c_int;
type Create = unsafe extern "C" fn(*mut Ptr, Ptr, *const c_char, u32) -> c_int;
type Destroy = unsafe extern "C" fn(Ptr) -> c_int;

/// An operation refers to its key, which is therefore freed second.
struct Operation {
    operation: Object,
    _key: Object,
}

impl Operation {
    /// # Safety
    /// `create` takes such a key, and `destroy` frees what it makes.
    unsafe fn new(key: Object, mode: &CStr, create: Create, destroy: Destroy) -> Option<Operation> {
        // SAFETY: the caller vouches for the functions, and the key is live.
        let operation =
            unsafe { Owned::made(destroy, |it| create(it, key.get(), mode.as_ptr(), 0) == 0)? };
        Some(Operation {
            operation,
            _key: key,
        })
    }
}

impl Botan {
    fn own_key(&self, load: Load, input: &Input) -> Option<Object> {
        let secret = input.secret().as_ptr();
        // SAFETY: it reads 32 bytes, and makes a private key.
        unsafe { Owned::made(self.botan_privkey_destroy, |it| load(it, secret) == 0) }
    }

    fn x25519_public_key(&self, input: &Input, out: &mut Output) -> bool {
        let export = self.botan_pk_op_key_agreement_export_public;
        let key = self.own_key(self.botan_privkey_load_x25519, input);
        // SAFETY: the key is live, and the output has the stated room.
        key.is_some_and(|key| unsafe { export(key.get(), out.as_mut_ptr(), &mut 32) } == 0)
    }

    fn ed25519_public_key(&self, input: &Input, out: &mut Output) -> bool {
        let (export, mut pair) = (self.botan_privkey_ed25519_get_privkey, [0; 64]);
        let key = self.own_key(self.botan_privkey_load_ed25519, input);
        // SAFETY: the key is live, and it writes 64 bytes.
        key.is_some_and(|key| unsafe { export(key.get(), pair.as_mut_ptr()) } == 0)
            && put_slice(out, &pair[32..])
    }

    fn agreement(&self, input: &Input) -> Option<Operation> {
        let key = self.own_key(self.botan_privkey_load_x25519, input)?;
        let create = self.botan_pk_op_key_agreement_create;
        // SAFETY: both functions are for agreements.
        unsafe { Operation::new(key, c"Raw", create, self.botan_pk_op_key_agreement_destroy) }
    }

    fn agree(&self, it: &Operation, input: &Input, out: &mut Output) -> bool {
        let (agree, operation) = (self.botan_pk_op_key_agreement, it.operation.get());
        let (peer, out) = (input.public().as_ptr(), out.as_mut_ptr());
        // SAFETY: the operation is live, and the buffers have the stated lengths.
        unsafe { agree(operation, out, &mut 32, peer, 32, null(), 0) == 0 }
    }

    /// With the generator that Botan asks for, and that Ed25519 doesn't use.
    fn signer(&self, input: &Input) -> Option<(Operation, Object)> {
        let key = self.own_key(self.botan_privkey_load_ed25519, input)?;
        let (create, destroy) = (self.botan_pk_op_sign_create, self.botan_pk_op_sign_destroy);
        // SAFETY: each pair of functions is for one kind of object; null is the system's generator.
        unsafe {
            let init = |it| (self.botan_rng_init)(it, null()) == 0;
            Operation::new(key, c"Pure", create, destroy)
                .zip(Owned::made(self.botan_rng_destroy, init))
        }
    }

    fn sign(&self, (it, random): &(Operation, Object), input: &Input, out: &mut Output) -> bool {
        let (signer, message, out) = (it.operation.get(), &input.message, out.as_mut_ptr());
        // SAFETY: the objects are live, and the buffers have the stated lengths.
        unsafe {
            (self.botan_pk_op_sign_update)(signer, message.as_ptr(), message.len()) == 0
                && (self.botan_pk_op_sign_finish)(signer, random.get(), out, &mut 64) == 0
        }
    }

    fn verifier(&self, input: &Input) -> Option<Operation> {
        let create = self.botan_pk_op_verify_create;
        // SAFETY: it reads 32 bytes, and each pair of functions is for one kind of object.
        unsafe {
            let load = |it| (self.botan_pubkey_load_ed25519)(it, input.public().as_ptr()) == 0;
            let key = Owned::made(self.botan_pubkey_destroy, load)?;
            Operation::new(key, c"Pure", create, self.botan_pk_op_verify_destroy)
        }
    }

    fn verify(&self, it: &Operation, input: &Input, _: &mut Output) -> bool {
        let (verifier, message) = (it.operation.get(), &input.message);
        // SAFETY: the operation is live, and the buffers have the stated lengths.
        unsafe {
            (self.botan_pk_op_verify_update)(verifier, message.as_ptr(), message.len()) == 0
                && (self.botan_pk_op_verify_finish)(verifier, input.signature.as_ptr(), 64) == 0
        }
    }
}

impl Foreign for Botan {
    fn known_fault(&self) -> Option<&'static str> {
        // SAFETY: it takes no arguments.
        let major = unsafe { (self.botan_version_major)() };
        (major == 2).then_some("Botan 2.19 accepts an S of L or more")
    }

    fn is_built_with(&self, op: Op) -> bool {
        let load = match Op::X25519Exchange.includes(op) {
            true => self.botan_privkey_load_x25519,
            false => self.botan_privkey_load_ed25519,
        };
        self.own_key(load, &Input::new([1; 32], [0; 32])).is_some()
    }
}

impl Implementation for Botan {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, |it, out| self.x25519_public_key(it, out)),
            Op::X25519Shared => each_prepared(self, inputs, Botan::agreement, Botan::agree),
            Op::Ed25519Keygen => each(inputs, |it, out| self.ed25519_public_key(it, out)),
            Op::Ed25519Sign => each_prepared(self, inputs, Botan::signer, Botan::sign),
            Op::Ed25519Verify => each_prepared(self, inputs, Botan::verifier, Botan::verify),
            _ => None,
        }
    }
}
