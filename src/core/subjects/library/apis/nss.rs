//! NSS's API, in `libnss3`. Keys go in as DER, and are imported into its software token beforehand.
//!
//! Older releases have no Ed25519, and no way to get the X25519 public key of a given secret. That
//! is therefore an agreement with the base point: the ladder that NSS's own key generation runs.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_uint, c_ulong};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use crate::ops::{Input, Op, Output};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::{Owned, Ptr, Symbols, functions};
use crate::subjects::{Call, Implementation, each, each_prepared, put_slice};

pub const FAMILY: Family = Family {
    names: &["nss"],
    title: "NSS API",
    functions: &[
        (Op::X25519Base, Nss::NAMES),
        (Op::X25519Shared, Nss::NAMES),
        (Op::Ed25519Keygen, Nss::NAMES),
        (Op::Ed25519Sign, Nss::NAMES),
        (Op::Ed25519Verify, Nss::NAMES),
    ],
    optional: &[&["NSS_GetVersion"]],
    is_doubtful: never,
    files: &["libnss3.so"],
    load: |symbols| {
        let nss = Nss::find(symbols)?;
        // SAFETY: it takes null for no folder.
        match unsafe { (nss.NSS_NoDB_Init)(null()) } {
            0 => Ok(Box::new(nss)),
            _ => Err("NSS_NoDB_Init failed; it needs libsoftokn3.so and libfreebl3.so".to_owned()),
        }
    },
    version: |symbols| {
        // SAFETY: nss.h declares it so.
        let number = unsafe { symbols.text_of("NSS_GetVersion")? };
        Some(format!("NSS {number}"))
    },
};

// From nss.h, pk11pub.h and keyhi.h. The last argument is often a context for password prompts.
functions! {
    struct Nss {
        fn PK11_PubDeriveWithKDF(
            own: Ptr, peer: Ptr, is_sender: c_int, Ptr, Ptr, mechanism: c_ulong, target: c_ulong,
            operation: c_ulong, size: c_int, kdf: c_ulong, Ptr, Ptr
        ) -> Ptr;
        fn NSS_NoDB_Init(*const c_char) -> c_int;
        fn PK11_GetInternalSlot() -> Ptr;
        fn PK11_FreeSlot(Ptr);
        fn PK11_ImportDERPrivateKeyInfoAndReturnKey(
            slot: Ptr, der: *const Item, nickname: Ptr, public: *const Item, is_permanent: c_int,
            is_private: c_int, usage: c_uint, key: *mut Ptr, Ptr
        ) -> c_int;
        fn SECKEY_DestroyPrivateKey(Ptr);
        fn SECKEY_ConvertToPublicKey(Ptr) -> Ptr;
        fn SECKEY_DecodeDERSubjectPublicKeyInfo(der: *const Item) -> Ptr;
        fn SECKEY_DestroySubjectPublicKeyInfo(Ptr);
        fn SECKEY_ExtractPublicKey(info: Ptr) -> Ptr;
        fn SECKEY_DestroyPublicKey(Ptr);
        fn PK11_ImportPublicKey(slot: Ptr, key: Ptr, is_permanent: c_int) -> c_ulong;
        fn PK11_ExtractKeyValue(Ptr) -> c_int;
        fn PK11_GetKeyData(Ptr) -> *const Item<'static>;
        fn PK11_FreeSymKey(Ptr);
        fn PK11_Sign(key: Ptr, signature: *mut Item, message: *const Item) -> c_int;
        fn PK11_Verify(key: Ptr, signature: *const Item, message: *const Item, Ptr) -> c_int;
    }
}

// From pkcs11t.h and certt.h.
const CKM_ECDH1_DERIVE: c_ulong = 0x1050;
const CKM_SHA512_HMAC: c_ulong = 0x271;
const CKA_DERIVE: c_ulong = 0x10c;
const CKD_NULL: c_ulong = 1;
const KU_ALL: c_uint = 0xfe;

const BASE_POINT: [u8; 32] = {
    let mut u = [0; 32];
    u[0] = 9;
    u
};

/// X25519 as every release names it: an elliptic-curve key on the curve 1.3.6.1.4.1.11591.15.1.
const X25519: &[u8] =
    b"\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x09\x2b\x06\x01\x04\x01\xda\x47\x0f\x01";
/// RFC 8410's 1.3.101.112.
const ED25519: &[u8] = b"\x06\x03\x2b\x65\x70";

/// `SECItem`.
#[repr(C)]
struct Item<'a> {
    kind: c_int,
    data: *const u8,
    length: c_uint,
    bytes: PhantomData<&'a [u8]>,
}

impl<'a> Item<'a> {
    fn of(bytes: &'a [u8]) -> Item<'a> {
        Item {
            kind: 0,
            data: bytes.as_ptr(),
            length: bytes.len() as c_uint,
            bytes: PhantomData,
        }
    }

    /// Copies out a key or a shared secret.
    ///
    /// # Safety
    /// The item's data is live.
    unsafe fn put(&self, out: &mut Output) -> bool {
        // SAFETY: the caller vouches for the data.
        self.length == 32 && put_slice(out, unsafe { std::slice::from_raw_parts(self.data, 32) })
    }
}

/// The start of `SECKEYPublicKey`, for a key on a curve.
#[repr(C)]
struct PublicKey {
    arena: Ptr,
    kind: c_int,
    slot: Ptr,
    id: c_ulong,
    parameters: Item<'static>,
    bits: c_int,
    value: Item<'static>,
}

const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
const OCTET_STRING: u8 = 0x04;
const SEQUENCE: u8 = 0x30;
const TAG_1: u8 = 0xa1;

/// A DER value of under 128 bytes.
fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let contents = parts.concat();
    [&[tag, contents.len() as u8], &contents[..]].concat()
}

impl Nss {
    fn slot(&self) -> Option<Owned> {
        // SAFETY: NSS has been started, and gives a reference to free.
        unsafe { Owned::new((self.PK11_GetInternalSlot)(), self.PK11_FreeSlot) }
    }

    /// Imports PKCS #8's `PrivateKeyInfo`.
    fn own_key(&self, algorithm: &[u8], key: &[u8], public: *const Item) -> Option<Owned> {
        let (algorithm, key) = (der(SEQUENCE, &[algorithm]), der(OCTET_STRING, &[key]));
        let info = der(SEQUENCE, &[&der(INTEGER, &[&[0]]), &algorithm, &key]);
        let (import, slot) = (self.PK11_ImportDERPrivateKeyInfoAndReturnKey, self.slot()?);
        let (info, none) = (&Item::of(&info), null_mut());
        // SAFETY: the slot and the items are live, and it makes a private key.
        unsafe {
            Owned::made(self.SECKEY_DestroyPrivateKey, |key| {
                import(slot.get(), info, none, public, 0, 0, KU_ALL, key, none) == 0
            })
        }
    }

    /// Decodes X.509's `SubjectPublicKeyInfo`.
    fn others_key(&self, algorithm: &[u8], key: &[u8; 32]) -> Option<Owned> {
        let (algorithm, key) = (der(SEQUENCE, &[algorithm]), der(BIT_STRING, &[&[0], key]));
        let info = der(SEQUENCE, &[&algorithm, &key]);
        // SAFETY: the objects are live, and each is paired with the function for its kind.
        unsafe {
            let info = (self.SECKEY_DecodeDERSubjectPublicKeyInfo)(&Item::of(&info));
            let info = Owned::new(info, self.SECKEY_DestroySubjectPublicKeyInfo)?;
            let key = (self.SECKEY_ExtractPublicKey)(info.get());
            Owned::new(key, self.SECKEY_DestroyPublicKey)
        }
    }

    /// Our own key and the peer's. Ours must come with a public half, which agreeing never reads.
    fn x25519_keys(&self, secret: &[u8; 32], peer: &[u8; 32]) -> Option<[Owned; 2]> {
        let (version, secret) = (der(INTEGER, &[&[1]]), der(OCTET_STRING, &[secret]));
        let public = der(TAG_1, &[&der(BIT_STRING, &[&[0], &BASE_POINT])]);
        let key = der(SEQUENCE, &[&version, &secret, &public]);
        let own = self.own_key(X25519, &key, &Item::of(&BASE_POINT))?;
        Some([own, self.others_key(X25519, peer)?])
    }

    fn agree(&self, [own, peer]: &[Owned; 2], _: &Input, out: &mut Output) -> bool {
        // SAFETY: the objects are live, and the secret owns its data.
        unsafe {
            let secret = (self.PK11_PubDeriveWithKDF)(
                own.get(),
                peer.get(),
                0,
                null_mut(),
                null_mut(),
                CKM_ECDH1_DERIVE,
                CKM_SHA512_HMAC,
                CKA_DERIVE,
                0,
                CKD_NULL,
                null_mut(),
                null_mut(),
            );
            Owned::new(secret, self.PK11_FreeSymKey).is_some_and(|secret| {
                (self.PK11_ExtractKeyValue)(secret.get()) == 0
                    && (*(self.PK11_GetKeyData)(secret.get())).put(out)
            })
        }
    }

    fn signing_key(&self, input: &Input) -> Option<Owned> {
        self.own_key(ED25519, &der(OCTET_STRING, &[input.secret()]), null())
    }

    /// The import derives the public key, so it is part of the operation.
    fn ed25519_public_key(&self, input: &Input, out: &mut Output) -> bool {
        // SAFETY: the keys are live, and a public key on a curve starts as `PublicKey` does.
        self.signing_key(input).is_some_and(|key| unsafe {
            let public = (self.SECKEY_ConvertToPublicKey)(key.get());
            Owned::new(public, self.SECKEY_DestroyPublicKey)
                .is_some_and(|public| (*public.get().cast::<PublicKey>()).value.put(out))
        })
    }

    fn sign(&self, key: &Owned, input: &Input, out: &mut Output) -> bool {
        let mut signature = Item {
            data: out.as_mut_ptr(),
            ..Item::of(&[0; 64])
        };
        // SAFETY: the key is live, and the items have their stated lengths.
        unsafe { (self.PK11_Sign)(key.get(), &mut signature, &Item::of(&input.message)) == 0 }
    }

    fn verifying_key(&self, input: &Input) -> Option<Owned> {
        let (key, slot) = (self.others_key(ED25519, input.public())?, self.slot()?);
        // SAFETY: the objects are live, and freeing the key takes it out of the token again.
        (unsafe { (self.PK11_ImportPublicKey)(slot.get(), key.get(), 0) } != 0).then_some(key)
    }

    fn verify(&self, key: &Owned, input: &Input, _: &mut Output) -> bool {
        let (signature, message) = (Item::of(&input.signature), Item::of(&input.message));
        // SAFETY: the key is live, and the items have their stated lengths.
        unsafe { (self.PK11_Verify)(key.get(), &signature, &message, null_mut()) == 0 }
    }
}

impl Foreign for Nss {
    fn is_built_with(&self, op: Op) -> bool {
        let input = &Input::new([1; 32], BASE_POINT);
        match op {
            Op::X25519Base | Op::X25519Shared => {
                self.x25519_keys(input.secret(), input.public()).is_some()
            }
            Op::Ed25519Keygen => self.ed25519_public_key(input, &mut [0; 64]),
            _ => self.signing_key(input).is_some(),
        }
    }
}

impl Implementation for Nss {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        let with_base = |nss: &Nss, it: &Input| nss.x25519_keys(it.secret(), &BASE_POINT);
        let with_peer = |nss: &Nss, it: &Input| nss.x25519_keys(it.secret(), it.public());
        match op {
            Op::X25519Base => each_prepared(self, inputs, with_base, Nss::agree),
            Op::X25519Shared => each_prepared(self, inputs, with_peer, Nss::agree),
            Op::Ed25519Keygen => each(inputs, |it, out| self.ed25519_public_key(it, out)),
            Op::Ed25519Sign => each_prepared(self, inputs, Nss::signing_key, Nss::sign),
            Op::Ed25519Verify => each_prepared(self, inputs, Nss::verifying_key, Nss::verify),
            _ => None,
        }
    }
}
