//! The APIs that libraries are called through, one file each.
//!
//! To add one, write its file and list it here.

pub mod boringssl;
mod botan;
mod bulk;
pub mod evp;
mod field;
mod gcrypt;
mod lib25519;
mod mbedtls;
mod monocypher;
mod nettle;
mod nss;
mod sodium;
mod wolfssl;

use super::family::Family;

/// In order of preference: AWS-LC and wolfSSL have EVP too, which only adds overhead.
pub const FAMILIES: &[Family] = &[
    boringssl::FAMILY,
    sodium::FAMILY,
    lib25519::FAMILY,
    wolfssl::FAMILY,
    nettle::FAMILY,
    monocypher::FAMILY,
    gcrypt::FAMILY,
    nss::FAMILY,
    botan::FAMILY,
    mbedtls::FAMILY,
    evp::FAMILY,
];

/// What a function that the user names can be.
pub const ROLES: &[Family] = &[field::MULTIPLICATION, field::SQUARING];

/// How the names of files start that are easily taken for the library, and the one that is.
pub const NEIGHBOURS: [(&str, &str); 6] = [
    ("libssl.", "libcrypto"),
    ("libnettle.", "libhogweed"),
    ("libgnutls.", "libhogweed"),
    ("libmbedtls.", "libmbedcrypto"),
    ("libfreebl", "libnss3"),
    ("libsoftokn3.", "libnss3"),
];
