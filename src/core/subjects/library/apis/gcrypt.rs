//! libgcrypt's API. Ed25519 takes S-expressions, which are built beforehand.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::ptr::{null, null_mut};

use crate::ops::{Input, Op, Output};
use crate::subjects::library::family::{Family, Foreign, never};
use crate::subjects::library::symbols::{Owned, Ptr, Symbols, functions, text};
use crate::subjects::{Call, Implementation, each, each_prepared, put_slice};

/// New in version 1.9.
const MULTIPLY: &[&str] = &["gcry_ecc_mul_point"];

pub const FAMILY: Family = Family {
    names: &["libgcrypt", "gcrypt"],
    title: "libgcrypt API",
    functions: &[
        (Op::X25519Base, MULTIPLY),
        (Op::X25519Shared, MULTIPLY),
        (Op::Ed25519Keygen, Functions::NAMES),
        (Op::Ed25519Sign, Functions::NAMES),
        (Op::Ed25519Verify, Functions::NAMES),
    ],
    optional: &[],
    is_doubtful: never,
    files: &["libgcrypt.so"],
    load: |symbols| Ok(Box::new(Gcrypt::load(symbols)?)),
    version: |symbols| {
        // SAFETY: given null, it returns its version as a C string.
        let number = unsafe { text((Functions::find(symbols).ok()?.gcry_check_version)(null()))? };
        Some(format!("libgcrypt {number}"))
    },
};

// From gcrypt.h.
functions! {
    struct Functions {
        fn gcry_pk_sign(signature: *mut Ptr, data: Ptr, key: Ptr) -> c_uint;
        fn gcry_pk_verify(signature: Ptr, data: Ptr, key: Ptr) -> c_uint;
        fn gcry_check_version(*const c_char) -> *const c_char;
        fn gcry_control(command: c_int, ...) -> c_uint;
        fn gcry_sexp_build_array(*mut Ptr, *mut usize, format: *const c_char, *mut Ptr) -> c_uint;
        fn gcry_sexp_find_token(list: Ptr, *const c_char, usize) -> Ptr;
        fn gcry_sexp_nth_data(list: Ptr, c_int, length: *mut usize) -> *const u8;
        fn gcry_sexp_release(Ptr);
        fn gcry_mpi_ec_new(*mut Ptr, key: Ptr, curve: *const c_char) -> c_uint;
        fn gcry_mpi_ec_get_mpi(name: *const c_char, context: Ptr, copy: c_int) -> Ptr;
        fn gcry_mpi_get_opaque(Ptr, bits: *mut c_uint) -> *const u8;
        fn gcry_mpi_release(Ptr);
        fn gcry_ctx_release(Ptr);
    }
}

const CURVE25519: c_int = 1;
const DISABLE_SECURE_MEMORY: c_int = 37;
const INITIALIZATION_FINISHED: c_int = 38;

/// A null point is the base point.
type Multiply = unsafe extern "C" fn(c_int, *mut u8, scalar: *const u8, point: *const u8) -> c_uint;

struct Gcrypt {
    c: Functions,
    multiply: Option<Multiply>,
}

impl Gcrypt {
    fn load(symbols: &Symbols) -> Result<Gcrypt, String> {
        let c = Functions::find(symbols)?;
        // SAFETY: this is the start-up that its manual prescribes, and the type is gcrypt.h's.
        unsafe {
            (c.gcry_check_version)(null());
            (c.gcry_control)(DISABLE_SECURE_MEMORY, 0);
            (c.gcry_control)(INITIALIZATION_FINISHED, 0);
            let multiply = symbols.of(Op::X25519Shared)?;
            Ok(Gcrypt { c, multiply })
        }
    }

    /// `format` has a `%b` for each of `values`.
    fn expression<const N: usize>(&self, format: &CStr, values: [&[u8]; N]) -> Option<Owned> {
        let mut values = values.map(|it| (it.len() as c_int, it.as_ptr()));
        let addresses = values.each_mut().map(|(length, bytes)| -> [Ptr; 2] {
            [(&raw mut *length).cast(), (&raw mut *bytes).cast()]
        });
        let (build, mut addresses) = (self.c.gcry_sexp_build_array, addresses);
        // SAFETY: each `%b` takes the addresses of a length and of a pointer to so many bytes.
        unsafe {
            Owned::made(self.c.gcry_sexp_release, |it| {
                build(
                    it,
                    null_mut(),
                    format.as_ptr(),
                    addresses.as_mut_ptr().cast(),
                ) == 0
            })
        }
    }

    fn message(&self, input: &Input) -> Option<Owned> {
        let format = c"(data (flags eddsa) (hash-algo sha512) (value %b))";
        self.expression(format, [&input.message])
    }

    fn seed(&self, input: &Input) -> Option<Owned> {
        let format = c"(private-key (ecc (curve Ed25519) (flags eddsa) (d %b)))";
        self.expression(format, [input.secret()])
    }

    fn public_key(&self, seed: &Owned, _: &Input, out: &mut Output) -> bool {
        let c = &self.c;
        // SAFETY: the objects are live while they are used, and the number has the bits it says.
        let mut derive = || unsafe {
            let new = |it| (c.gcry_mpi_ec_new)(it, seed.get(), null()) == 0;
            let context = Owned::made(c.gcry_ctx_release, new)?;
            let point = (c.gcry_mpi_ec_get_mpi)(c"q@eddsa".as_ptr(), context.get(), 1);
            let (point, mut bits) = (Owned::new(point, c.gcry_mpi_release)?, 0);
            let bytes = (c.gcry_mpi_get_opaque)(point.get(), &mut bits);
            (bits == 256).then(|| put_slice(out, std::slice::from_raw_parts(bytes, 32)))
        };
        derive().is_some()
    }

    /// The message and the key.
    fn to_sign(&self, input: &Input) -> Option<[Owned; 2]> {
        let format = c"(private-key (ecc (curve Ed25519) (flags eddsa) (q %b) (d %b)))";
        let key = self.expression(format, [input.public(), input.secret()])?;
        Some([self.message(input)?, key])
    }

    fn sign(&self, [message, key]: &[Owned; 2], _: &Input, out: &mut Output) -> bool {
        let c = &self.c;
        // SAFETY: the objects are live while they are used, and the data has the length it says.
        let mut sign = || unsafe {
            let sign = |it| (c.gcry_pk_sign)(it, message.get(), key.get()) == 0;
            let signature = Owned::made(c.gcry_sexp_release, sign)?;
            for (name, half) in [c"r", c"s"].into_iter().zip(out.chunks_mut(32)) {
                let part = (c.gcry_sexp_find_token)(signature.get(), name.as_ptr(), 0);
                let (part, mut length) = (Owned::new(part, c.gcry_sexp_release)?, 0);
                let bytes = (c.gcry_sexp_nth_data)(part.get(), 1, &mut length);
                (length == 32)
                    .then(|| half.copy_from_slice(std::slice::from_raw_parts(bytes, 32)))?;
            }
            Some(())
        };
        sign().is_some()
    }

    /// The signature, the message and the key.
    fn to_verify(&self, input: &Input) -> Option<[Owned; 3]> {
        let (r, s) = input.signature.split_at(32);
        let signature = self.expression(c"(sig-val (eddsa (r %b) (s %b)))", [r, s])?;
        let format = c"(public-key (ecc (curve Ed25519) (flags eddsa) (q %b)))";
        let key = self.expression(format, [input.public()])?;
        Some([signature, self.message(input)?, key])
    }

    fn verify(&self, [signature, message, key]: &[Owned; 3], _: &Input, _: &mut Output) -> bool {
        // SAFETY: the expressions are live.
        unsafe { (self.c.gcry_pk_verify)(signature.get(), message.get(), key.get()) == 0 }
    }
}

impl Foreign for Gcrypt {
    /// The length of a whole S-expression must fit in 16 bits, or it aborts.
    fn longest_message(&self) -> Option<usize> {
        const AROUND_THE_MESSAGE: usize = 63;
        Some(usize::from(u16::MAX) - AROUND_THE_MESSAGE)
    }

    fn known_fault(&self) -> Option<&'static str> {
        Some("libgcrypt 1.10 and 1.12 accept an S of L or more, and abort on a key off the curve")
    }

    /// In FIPS mode it refuses these curves.
    fn is_built_with(&self, op: Op) -> bool {
        let op = match Op::X25519Exchange.includes(op) {
            true => Op::X25519Base,
            false => Op::Ed25519Keygen,
        };
        let inputs = [Input::new([1; 32], [0; 32])];
        let call = self.bind(op, &inputs);
        call.is_some_and(|mut call| call(0..1, &mut [[0; 64]]))
    }
}

impl Implementation for Gcrypt {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base | Op::X25519Shared => {
                let multiply = self.multiply?;
                each(inputs, move |it, out| {
                    let point = match op {
                        Op::X25519Base => null(),
                        _ => it.public().as_ptr(),
                    };
                    // SAFETY: the scalar, the point and the result have 32 bytes.
                    unsafe {
                        multiply(CURVE25519, out.as_mut_ptr(), it.secret().as_ptr(), point) == 0
                    }
                })
            }
            Op::Ed25519Keygen => each_prepared(self, inputs, Gcrypt::seed, Gcrypt::public_key),
            Op::Ed25519Sign => each_prepared(self, inputs, Gcrypt::to_sign, Gcrypt::sign),
            Op::Ed25519Verify => each_prepared(self, inputs, Gcrypt::to_verify, Gcrypt::verify),
            _ => None,
        }
    }
}
