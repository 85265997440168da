//! Recognises a library's API, and its symbol prefix, from the functions that it exports.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{boringssl, evp, lib25519, sodium};
use crate::ops::Op;

/// The function that does each operation. Where an operation has several, the last found counts.
pub type Functions = &'static [(Op, &'static str)];

/// In order of preference: AWS-LC has EVP too, which only adds overhead.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
)]
pub enum Family {
    #[strum(to_string = "AWS-LC/BoringSSL API")]
    BoringSsl,
    #[strum(to_string = "libsodium API")]
    Sodium,
    #[strum(to_string = "lib25519 API")]
    Lib25519,
    #[strum(to_string = "OpenSSL EVP API")]
    Evp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Api {
    pub family: Family,
    pub prefix: String,
    /// Without the prefix.
    functions: BTreeMap<Op, String>,
}

impl Api {
    /// The family and prefix that cover the most operations. LibreSSL, which has some of
    /// BoringSSL's names with other arguments, thereby goes through EVP.
    pub fn recognise(exported: &BTreeSet<String>) -> Option<Api> {
        let candidates = Family::iter().flat_map(|family| {
            let prefixes = exported.iter().flat_map(move |symbol| {
                let functions = family.functions().iter();
                functions.filter_map(|(_, name)| symbol.strip_suffix(name))
            });
            prefixes.map(move |prefix| Api::with(family, prefix, exported))
        });
        candidates.min_by_key(|api| (Reverse(api.functions.len()), api.family, api.prefix.len()))
    }

    fn with(family: Family, prefix: &str, exported: &BTreeSet<String>) -> Api {
        let functions = family.functions().iter();
        let found = functions.filter(|(_, name)| exported.contains(&format!("{prefix}{name}")));
        Api {
            family,
            prefix: prefix.to_owned(),
            functions: found.map(|&(op, name)| (op, name.to_owned())).collect(),
        }
    }

    /// The names of the operations' functions, with the prefix.
    pub fn symbols(&self) -> impl Iterator<Item = String> {
        self.functions
            .values()
            .map(|name| format!("{}{name}", self.prefix))
    }

    pub fn function(&self, op: Op) -> Option<&str> {
        self.functions.get(&op).map(String::as_str)
    }
}

impl Family {
    fn functions(self) -> Functions {
        match self {
            Family::BoringSsl => boringssl::FUNCTIONS,
            Family::Sodium => sodium::FUNCTIONS,
            Family::Lib25519 => lib25519::FUNCTIONS,
            Family::Evp => evp::FUNCTIONS,
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.prefix.as_str() {
            "" => write!(f, "{}", self.family),
            prefix => write!(f, "{}, prefix {prefix}", self.family),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVP: &str = "EVP_PKEY_get_raw_public_key EVP_PKEY_derive EVP_DigestSign EVP_DigestVerify";

    fn recognised(symbols: &str) -> Option<String> {
        let exported = symbols.split(' ').map(str::to_owned).collect();
        Api::recognise(&exported).map(|api| api.to_string())
    }

    #[test]
    fn the_prefix_is_the_one_that_explains_most() {
        let api = recognised("set_X25519 aws_1_X25519 aws_1_ED25519_sign");
        assert_eq!(api.unwrap(), "AWS-LC/BoringSSL API, prefix aws_1_");
        assert_eq!(recognised("inflate deflate"), None);
    }

    #[test]
    fn evp_is_the_last_resort() {
        let libressl = format!("{EVP} X25519 ED25519_sign ED25519_verify");
        assert_eq!(recognised(&libressl).unwrap(), "OpenSSL EVP API");
        let aws_lc = format!("{libressl} X25519_public_from_private ED25519_keypair_from_seed");
        assert_eq!(recognised(&aws_lc).unwrap(), "AWS-LC/BoringSSL API");
    }
}
