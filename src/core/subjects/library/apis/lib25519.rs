//! lib25519's API. It makes Ed25519 keys only from its own randomness, so it has no keygen here.
#![allow(unsafe_code)]

use std::ffi::c_int;

use crate::ops::{Input, Op};
use crate::subjects::bulk::{at_once, column};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::Symbols;
use crate::subjects::{Call, Implementation, each, put_slice};

/// Takes the public key before the secret, unlike `nP`.
const DH: &str = "lib25519_dh_x25519";

pub const FAMILY: Family = Family {
    names: &["lib25519"],
    title: "lib25519 API",
    functions: &[
        (Op::X25519Base, &["lib25519_nG_montgomery25519"]),
        (Op::X25519Shared, &["lib25519_nP_montgomery25519"]),
        (Op::X25519Shared, &[DH]),
        (Op::Ed25519Sign, &["lib25519_sign_ed25519"]),
        (Op::Ed25519Verify, &["lib25519_sign_ed25519_open"]),
        (Op::X25519SharedBatch, &["lib25519_nPbatch_montgomery25519"]),
    ],
    optional: &[],
    is_doubtful: never,
    files: &["lib25519.so"],
    load: |symbols| Ok(Box::new(Lib25519::load(symbols)?)),
    version: |_| None,
};

/// Output, its length, input, its length, key. A signed message is the signature, then the message.
type Transform<R> = unsafe extern "C" fn(*mut u8, *mut i64, *const u8, i64, *const u8) -> R;

/// Results, secrets, points, and how many there are of each.
type Batch = unsafe extern "C" fn(*mut [u8; 32], *const [u8; 32], *const [u8; 32], i64);

struct Lib25519 {
    base: Option<unsafe extern "C" fn(public: *mut u8, secret: *const u8)>,
    shared: Option<unsafe extern "C" fn(*mut u8, *const u8, *const u8)>,
    public_first: bool,
    sign: Option<Transform<()>>,
    open: Option<Transform<c_int>>,
    batch: Option<Batch>,
}

impl Lib25519 {
    fn load(symbols: &Symbols) -> Result<Lib25519, String> {
        // SAFETY: the fields have the types of lib25519.h.
        unsafe {
            Ok(Lib25519 {
                base: symbols.of(Op::X25519Base)?,
                shared: symbols.of(Op::X25519Shared)?,
                public_first: symbols.api.function(Op::X25519Shared) == Some(DH),
                sign: symbols.of(Op::Ed25519Sign)?,
                open: symbols.of(Op::Ed25519Verify)?,
                batch: symbols.of(Op::X25519SharedBatch)?,
            })
        }
    }
}

impl Foreign for Lib25519 {}

impl Implementation for Lib25519 {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        let longest = inputs.iter().map(|input| input.message.len()).max();
        let buffer = || vec![0; 64 + longest.unwrap_or(0)];
        // SAFETY: keys have 32 bytes and pairs 64, and the buffers hold the longest signed message
        // or a whole batch.
        unsafe {
            match op {
                Op::X25519Base => self.base.and_then(|base| {
                    each(inputs, move |it, out| {
                        base(out.as_mut_ptr(), it.secret().as_ptr());
                        true
                    })
                }),
                Op::X25519Shared => self.shared.and_then(|shared| {
                    each(inputs, move |it, out| {
                        let (secret, public) = (it.secret().as_ptr(), it.public().as_ptr());
                        match self.public_first {
                            true => shared(out.as_mut_ptr(), public, secret),
                            false => shared(out.as_mut_ptr(), secret, public),
                        }
                        true
                    })
                }),
                Op::Ed25519Sign => self.sign.and_then(|sign| {
                    let mut signed = buffer();
                    each(inputs, move |it, out| {
                        let (message, length) = (it.message.as_ptr(), it.message.len() as i64);
                        sign(
                            signed.as_mut_ptr(),
                            &mut 0,
                            message,
                            length,
                            it.key_pair().as_ptr(),
                        );
                        put_slice(out, &signed[..64])
                    })
                }),
                Op::Ed25519Verify => self.open.and_then(|open| {
                    let (mut signed, mut opened) = (buffer(), buffer());
                    each(inputs, move |it, _| {
                        let length = 64 + it.message.len();
                        signed[..64].copy_from_slice(&it.signature);
                        signed[64..length].copy_from_slice(&it.message);
                        let (opened, public) = (opened.as_mut_ptr(), it.public().as_ptr());
                        open(opened, &mut 0, signed.as_ptr(), length as i64, public) == 0
                    })
                }),
                Op::X25519SharedBatch => self.batch.and_then(|batch| {
                    let secrets = column(inputs, |it| *it.secret());
                    let points = column(inputs, |it| *it.public());
                    at_once(inputs.len(), move |range, out: &mut [[u8; 32]]| {
                        let [secrets, points] =
                            [&secrets, &points].map(|it| it[range.clone()].as_ptr());
                        batch(out.as_mut_ptr(), secrets, points, out.len() as i64);
                        Some(true)
                    })
                }),
                _ => None,
            }
        }
    }
}
