//! wolfSSL's own API, wolfCrypt. Keys are imported beforehand.
//!
//! Two steps that RFC 7748 puts inside X25519 are left to wolfCrypt's caller, and so are done here:
//! clamping the secret, and ignoring the top bit of the peer's key.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr::NonNull;

use crate::ops::{Input, Op, Output};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::{Ptr, Symbols, functions};
use crate::subjects::{Call, Implementation, each, each_prepared};

pub const FAMILY: Family = Family {
    names: &["wolfssl", "wolfcrypt"],
    title: "wolfSSL API",
    functions: &[
        (Op::X25519Base, X25519::NAMES),
        (Op::X25519Shared, X25519::NAMES),
        (Op::Ed25519Keygen, Signing::NAMES),
        (Op::Ed25519Sign, Signing::NAMES),
        (Op::Ed25519Verify, Verifying::NAMES),
    ],
    optional: &[&["wolfCrypt_Init", "wolfSSL_lib_version"], Blinding::NAMES],
    is_doubtful: never,
    files: &["libwolfssl.so"],
    load: |symbols| Ok(Box::new(Wolf::load(symbols)?)),
    version: |symbols| {
        // SAFETY: wolfssl/ssl.h declares it so.
        let number = unsafe { symbols.text_of("wolfSSL_lib_version")? };
        Some(format!("wolfSSL {number}"))
    },
};

const LITTLE_ENDIAN: c_int = 0;

// From wolfssl/wolfcrypt/curve25519.h.
functions! {
    struct X25519 {
        fn wc_curve25519_make_pub(c_int, public: *mut u8, c_int, secret: *const u8) -> c_int;
        fn wc_curve25519_init(key: Ptr) -> c_int;
        fn wc_curve25519_free(key: Ptr);
        fn wc_curve25519_import_private_ex(*const u8, u32, key: Ptr, endian: c_int) -> c_int;
        fn wc_curve25519_import_public_ex(*const u8, u32, key: Ptr, endian: c_int) -> c_int;
        fn wc_curve25519_shared_secret_ex(own: Ptr, peer: Ptr, *mut u8, *mut u32, c_int) -> c_int;
    }
}

// Builds that blind the secret have the first two, and need a generator from random.h.
functions! {
    struct Blinding {
        fn wc_curve25519_make_pub_blind(c_int, *mut u8, c_int, *const u8, random: Ptr) -> c_int;
        fn wc_curve25519_set_rng(key: Ptr, random: Ptr) -> c_int;
        fn wc_InitRng(random: Ptr) -> c_int;
        fn wc_FreeRng(random: Ptr) -> c_int;
    }
}

// From wolfssl/wolfcrypt/ed25519.h. A build may leave out either half.
functions! {
    struct Signing {
        fn wc_ed25519_sign_msg(*const u8, u32, signature: *mut u8, *mut u32, key: Ptr) -> c_int;
        fn wc_ed25519_make_public(key: Ptr, public: *mut u8, u32) -> c_int;
        fn wc_ed25519_import_private_only(seed: *const u8, u32, key: Ptr) -> c_int;
        fn wc_ed25519_import_private_key(seed: *const u8, u32, *const u8, u32, key: Ptr) -> c_int;
        fn wc_ed25519_init(key: Ptr) -> c_int;
        fn wc_ed25519_free(key: Ptr);
    }
}

functions! {
    struct Verifying {
        fn wc_ed25519_verify_msg(*const u8, u32, *const u8, u32, *mut c_int, key: Ptr) -> c_int;
        fn wc_ed25519_import_public(*const u8, u32, key: Ptr) -> c_int;
        fn wc_ed25519_init(key: Ptr) -> c_int;
        fn wc_ed25519_free(key: Ptr);
    }
}

/// Room for one of wolfCrypt's structs. Their sizes depend on the build, and are some hundreds of
/// bytes.
#[repr(align(64))]
struct Room(#[expect(dead_code, reason = "only wolfCrypt reads it")] [u8; 8192]);

/// A struct that the caller allocates, and the function that ends its life.
struct Object<R = ()>(NonNull<Room>, unsafe extern "C" fn(Ptr) -> R);

impl<R> Object<R> {
    /// # Safety
    /// `init` and `free` are for one kind of struct.
    unsafe fn new(
        init: unsafe extern "C" fn(Ptr) -> c_int,
        free: unsafe extern "C" fn(Ptr) -> R,
    ) -> Option<Object<R>> {
        let object = Object(Box::leak(Box::new(Room([0; _]))).into(), free);
        // SAFETY: there is room for the struct.
        (unsafe { init(object.get()) } == 0).then_some(object)
    }

    fn get(&self) -> Ptr {
        self.0.as_ptr().cast()
    }
}

impl<R> Drop for Object<R> {
    fn drop(&mut self) {
        // SAFETY: the function is for this kind of struct, and the room came from a box.
        unsafe {
            self.1(self.get());
            drop(Box::from_raw(self.0.as_ptr()));
        }
    }
}

struct Wolf {
    x25519: Option<X25519>,
    blinding: Option<Blinding>,
    signing: Option<Signing>,
    verifying: Option<Verifying>,
}

impl Wolf {
    fn load(symbols: &Symbols) -> Result<Wolf, String> {
        // SAFETY: the type is that of wolfssl/wolfcrypt/wc_port.h.
        unsafe {
            if let Ok(init) = symbols.named::<unsafe extern "C" fn() -> c_int>("wolfCrypt_Init")
                && init() != 0
            {
                return Err("wolfCrypt_Init failed".to_owned());
            }
        }
        Ok(Wolf {
            x25519: X25519::find(symbols).ok(),
            blinding: Blinding::find(symbols).ok(),
            signing: Signing::find(symbols).ok(),
            verifying: Verifying::find(symbols).ok(),
        })
    }

    /// X25519 with a generator of its own, as two threads can't share one.
    fn curve(&self) -> Option<Curve<'_>> {
        // SAFETY: both functions are for a WC_RNG.
        let random = |c: &Blinding| unsafe { Object::new(c.wc_InitRng, c.wc_FreeRng) };
        Some(Curve {
            c: self.x25519.as_ref()?,
            blinding: self.blinding.as_ref().and_then(|c| Some((c, random(c)?))),
        })
    }
}

struct Curve<'a> {
    c: &'a X25519,
    blinding: Option<(&'a Blinding, Object<c_int>)>,
}

impl Curve<'_> {
    fn public_key(&self, input: &Input, out: &mut Output) -> bool {
        let mut secret = *input.secret();
        secret[0] &= 248;
        secret[31] = secret[31] & 127 | 64;
        let (public, secret) = (out.as_mut_ptr(), secret.as_ptr());
        // SAFETY: the buffers have the stated lengths, and the generator is live.
        0 == unsafe {
            match &self.blinding {
                Some((c, random)) => {
                    (c.wc_curve25519_make_pub_blind)(32, public, 32, secret, random.get())
                }
                None => (self.c.wc_curve25519_make_pub)(32, public, 32, secret),
            }
        }
    }

    /// Our own key and the peer's.
    fn keys(&self, input: &Input) -> Option<[Object; 2]> {
        let (c, secret, mut public) = (self.c, input.secret().as_ptr(), *input.public());
        public[31] &= 127;
        // SAFETY: the buffers have the stated lengths, and the objects are live.
        unsafe {
            let key = || Object::new(c.wc_curve25519_init, c.wc_curve25519_free);
            let (own, peer, public) = (key()?, key()?, public.as_ptr());
            let is_ready =
                (c.wc_curve25519_import_private_ex)(secret, 32, own.get(), LITTLE_ENDIAN) == 0
                    && (c.wc_curve25519_import_public_ex)(public, 32, peer.get(), LITTLE_ENDIAN)
                        == 0
                    && self
                        .blinding
                        .iter()
                        .all(|(c, random)| (c.wc_curve25519_set_rng)(own.get(), random.get()) == 0);
            is_ready.then_some([own, peer])
        }
    }

    fn agree(&self, [own, peer]: &[Object; 2], _: &Input, out: &mut Output) -> bool {
        let (agree, out) = (self.c.wc_curve25519_shared_secret_ex, out.as_mut_ptr());
        // SAFETY: the keys are live, and the output has the stated room.
        unsafe { agree(own.get(), peer.get(), out, &mut 32, LITTLE_ENDIAN) == 0 }
    }
}

impl Signing {
    fn seeded(&self, input: &Input) -> Option<Object> {
        // SAFETY: the seed has the stated length, and the key is live.
        unsafe {
            let key = Object::new(self.wc_ed25519_init, self.wc_ed25519_free)?;
            let seed = input.secret().as_ptr();
            ((self.wc_ed25519_import_private_only)(seed, 32, key.get()) == 0).then_some(key)
        }
    }

    fn public_key(&self, key: &Object, _: &Input, out: &mut Output) -> bool {
        // SAFETY: the key is live, and the output has the stated room.
        unsafe { (self.wc_ed25519_make_public)(key.get(), out.as_mut_ptr(), 32) == 0 }
    }

    /// The public key is derived here, since wolfCrypt takes no other and `leak` gives another.
    fn key_pair(&self, input: &Input) -> Option<Object> {
        let (key, mut public) = (self.seeded(input)?, [0; 64]);
        let (import, seed) = (self.wc_ed25519_import_private_key, input.secret().as_ptr());
        let is_whole = self.public_key(&key, input, &mut public)
            // SAFETY: the buffers have the stated lengths, and the key is live.
            && unsafe { import(seed, 32, public.as_ptr(), 32, key.get()) } == 0;
        is_whole.then_some(key)
    }

    fn sign(&self, key: &Object, input: &Input, out: &mut Output) -> bool {
        let (message, length) = (input.message.as_ptr(), input.message.len() as u32);
        let sign = self.wc_ed25519_sign_msg;
        // SAFETY: the key is live, and the buffers have the stated lengths.
        unsafe { sign(message, length, out.as_mut_ptr(), &mut 64, key.get()) == 0 }
    }
}

impl Verifying {
    fn key(&self, input: &Input) -> Option<Object> {
        // SAFETY: the public key has the stated length, and the object is live.
        unsafe {
            let key = Object::new(self.wc_ed25519_init, self.wc_ed25519_free)?;
            let public = input.public().as_ptr();
            ((self.wc_ed25519_import_public)(public, 32, key.get()) == 0).then_some(key)
        }
    }

    fn verify(&self, key: &Object, input: &Input, _: &mut Output) -> bool {
        let (message, length) = (input.message.as_ptr(), input.message.len() as u32);
        let (verify, signature) = (self.wc_ed25519_verify_msg, input.signature.as_ptr());
        let mut is_valid = 0;
        // SAFETY: the key is live, and the buffers have the stated lengths.
        let status = unsafe { verify(signature, 64, message, length, &mut is_valid, key.get()) };
        status == 0 && is_valid == 1
    }
}

impl Foreign for Wolf {}

impl Implementation for Wolf {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        let (signing, verifying) = (self.signing.as_ref(), self.verifying.as_ref());
        match op {
            Op::X25519Base => {
                let curve = self.curve()?;
                each(inputs, move |it, out| curve.public_key(it, out))
            }
            Op::X25519Shared => {
                each_prepared(Box::new(self.curve()?), inputs, Curve::keys, Curve::agree)
            }
            Op::Ed25519Keygen => {
                each_prepared(signing?, inputs, Signing::seeded, Signing::public_key)
            }
            Op::Ed25519Sign => each_prepared(signing?, inputs, Signing::key_pair, Signing::sign),
            Op::Ed25519Verify => {
                each_prepared(verifying?, inputs, Verifying::key, Verifying::verify)
            }
            _ => None,
        }
    }
}
