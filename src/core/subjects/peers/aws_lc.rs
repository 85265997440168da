//! AWS-LC, before and after its assembly. aws-lc-sys links both.
//!
//! The earlier C is only reachable below the public functions, as the `_nohw` routines. What those
//! leave to their caller (RFC 8032's hashing and clamping, the range of S, the zero check, wiping)
//! is done here with AWS-LC's own hash, so that the two generations differ in the curve code alone.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr::null;

use aws_lc_sys as lc;

use crate::ops::Op;
use crate::ops::{Input, Output};
use crate::subjects::library::BoringSsl;
use crate::subjects::{Call, Implementation, each};

/// The group's order, big-endian.
const ORDER: [u128; 2] = [1 << 124, 0x14de_f9de_a2f7_9cd6_5812_631a_5cf5_d3ed];

// `build.rs` compiles this without assertions, in place of the crate's own curve and hash code.
#[link(name = "aws_lc_release", kind = "static", modifiers = "+whole-archive")]
unsafe extern "C" {
    #[link_name = "aws_lc_0_48_0_x25519_public_from_private_nohw"]
    fn base_nohw(public: *mut u8, secret: *const u8);
    #[link_name = "aws_lc_0_48_0_x25519_scalar_mult_generic_nohw"]
    fn shared_nohw(shared: *mut u8, secret: *const u8, public: *const u8);
    #[link_name = "aws_lc_0_48_0_ed25519_public_key_from_hashed_seed_nohw"]
    fn keygen_nohw(public: *mut u8, expanded: *mut u8);
    #[link_name = "aws_lc_0_48_0_ed25519_sign_nohw"]
    fn sign_nohw(
        signature: *mut u8,
        nonce: *mut u8,
        scalar: *const u8,
        public: *const u8,
        message: *const u8,
        message_len: usize,
        domain: *const u8,
        domain_len: usize,
    );
    #[link_name = "aws_lc_0_48_0_ed25519_verify_nohw"]
    fn verify_nohw(
        computed_r: *mut u8,
        public: *const u8,
        r: *mut u8,
        s: *mut u8,
        message: *const u8,
        message_len: usize,
        domain: *const u8,
        domain_len: usize,
    ) -> c_int;
    /// Hashes up to four strings, one after another.
    #[link_name = "aws_lc_0_48_0_ed25519_sha512"]
    fn sha512_of_parts(
        digest: *mut u8,
        a: *const u8,
        a_len: usize,
        b: *const u8,
        b_len: usize,
        c: *const u8,
        c_len: usize,
        d: *const u8,
        d_len: usize,
    );
}

/// The public functions, called just as a `--lib` would be.
pub fn assembly() -> BoringSsl {
    BoringSsl {
        base: Some(lc::X25519_public_from_private),
        shared: Some(lc::X25519),
        keygen: Some(lc::ED25519_keypair_from_seed),
        sign: Some(lc::ED25519_sign),
        verify: Some(lc::ED25519_verify),
        bulk: None,
    }
}

pub struct EarlierC;

impl Implementation for EarlierC {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, base),
            Op::X25519Shared => each(inputs, shared),
            Op::Ed25519Keygen => each(inputs, keygen),
            Op::Ed25519Sign => each(inputs, sign),
            Op::Ed25519Verify => each(inputs, |input, _| verify(input)),
            _ => None,
        }
    }
}

fn base(input: &Input, out: &mut Output) -> bool {
    // SAFETY: it reads 32 bytes and writes 32.
    unsafe { base_nohw(out.as_mut_ptr(), input.secret().as_ptr()) };
    true
}

fn shared(input: &Input, out: &mut Output) -> bool {
    // SAFETY: it reads 32 bytes of each key and writes 32.
    unsafe {
        shared_nohw(
            out.as_mut_ptr(),
            input.secret().as_ptr(),
            input.public().as_ptr(),
        )
    };
    out[..32] != [0; 32]
}

fn keygen(input: &Input, out: &mut Output) -> bool {
    let mut expanded = Wiped::expand(input.secret());
    // SAFETY: it uses 64 bytes of the expanded key and writes 32.
    unsafe { keygen_nohw(out.as_mut_ptr(), expanded.0.as_mut_ptr()) };
    true
}

fn sign(input: &Input, out: &mut Output) -> bool {
    let expanded = Wiped::expand(input.secret());
    let (scalar, prefix) = expanded.0.split_at(32);
    let (message, length) = (input.message.as_ptr(), input.message.len());
    let mut nonce = Wiped([0; 64]);
    let nonce = nonce.0.as_mut_ptr();
    // SAFETY: the nonce and the signature have 64 bytes, the keys 32, and the rest their lengths.
    unsafe {
        sha512_of_parts(
            nonce,
            prefix.as_ptr(),
            32,
            message,
            length,
            null(),
            0,
            null(),
            0,
        );
        let (out, public) = (out.as_mut_ptr(), input.public().as_ptr());
        sign_nohw(
            out,
            nonce,
            scalar.as_ptr(),
            public,
            message,
            length,
            null(),
            0,
        );
    }
    true
}

fn verify(input: &Input) -> bool {
    let words = input.signature.as_chunks().0;
    if [words[3], words[2]].map(u128::from_le_bytes) >= ORDER {
        return false;
    }
    let mut signature = input.signature;
    let (r, s) = signature.split_at_mut(32);
    let (message, length) = (input.message.as_ptr(), input.message.len());
    let mut computed = [0; 32];
    // SAFETY: the key, the points and the scalar have 32 bytes, and the message its length.
    let decoded = unsafe {
        let (computed, public) = (computed.as_mut_ptr(), input.public().as_ptr());
        verify_nohw(
            computed,
            public,
            r.as_mut_ptr(),
            s.as_mut_ptr(),
            message,
            length,
            null(),
            0,
        )
    };
    decoded == 1 && computed == *r
}

/// A secret digest.
struct Wiped([u8; 64]);

impl Wiped {
    fn expand(seed: &[u8; 32]) -> Wiped {
        let mut digest = Wiped([0; 64]);
        // SAFETY: it reads the given length and writes 64 bytes.
        unsafe { lc::SHA512(seed.as_ptr(), seed.len(), digest.0.as_mut_ptr()) };
        digest.0[0] &= 0xf8;
        digest.0[31] = digest.0[31] & 0x7f | 0x40;
        digest
    }
}

impl Drop for Wiped {
    fn drop(&mut self) {
        // SAFETY: it writes the given length.
        unsafe { lc::OPENSSL_cleanse(self.0.as_mut_ptr().cast(), self.0.len()) };
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::path::Path;

    use crate::subjects::Peer;

    /// Text that the C compiler keeps for assertions in AWS-LC's field arithmetic and in its
    /// SHA-512. It is backwards, so that this test's own copy is not found.
    const ASSERTIONS: [&str; 2] = ["i_ef_tressa_", "0 == 8 % nel_dm"];

    fn found_in(path: &Path) -> [bool; 2] {
        let bytes = std::fs::read(path).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        ASSERTIONS.map(|it| text.contains(&String::from_iter(it.chars().rev())))
    }

    #[test]
    fn the_curve_and_hash_code_is_linked_without_its_assertions() {
        // The crate's own build has them, which shows that they would be found.
        let original = Path::new(env!("SPEED25519_AWS_LC_WITH_ASSERTIONS"));
        assert_eq!(found_in(original), [true; 2]);
        black_box(Peer::ALL.map(Peer::load));
        assert_eq!(found_in(&std::env::current_exe().unwrap()), [false; 2]);
    }
}
