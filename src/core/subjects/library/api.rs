//! Recognises a library's API, and its symbol prefix, from the functions that it defines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::apis::{FAMILIES, ROLES};
use super::family::{Exports, Family};
use crate::gather::gather;
use crate::ops::Op;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Api {
    /// An index into [`FAMILIES`] and then [`ROLES`].
    family: usize,
    pub prefix: String,
    /// The first function of each operation, without the prefix.
    functions: BTreeMap<Op, String>,
}

/// How a library is to be called.
#[derive(Clone, Copy)]
pub enum Calling<'a> {
    /// Through the API that is recognised, or else this one.
    Api(Option<&'static Family>),
    /// Only this symbol, as one of the [`ROLES`].
    Function(&'a str, &'static Family),
}

#[derive(Debug, thiserror::Error)]
pub enum Unrecognised {
    #[error(
        "it exports no function `{0}`; `nm` lists its symbols, and a static one must be made global"
    )]
    NoFunction(String),
    #[error(
        "it exports no X25519 or Ed25519 function of an API that `speed25519 list` shows; for any \
         other, `speed25519 adapter c -o DIR` writes a program to point at it and give to --exec"
    )]
    Unknown,
    #[error(
        "it has {function}, but other libraries give that name other arguments; if they are those \
         of the {}, add --api NAME={}, and otherwise use `speed25519 adapter c -o DIR`",
        .family.title,
        .family.names[0]
    )]
    Doubtful {
        function: String,
        family: &'static Family,
    },
    #[error(
        "it has no operation of the {}, whose first would need {}; drop --api to have the API \
         recognised",
        .0.title,
        .0.functions[0].1.join(", ")
    )]
    NotAsSaid(&'static Family),
}

impl Api {
    /// `all` are the functions that the library defines.
    pub fn of(all: &BTreeSet<String>, calling: Calling) -> Result<Api, Unrecognised> {
        match calling {
            Calling::Api(chosen) => Api::recognise(all, chosen),
            Calling::Function(prefix, _) if !all.contains(prefix) => {
                Err(Unrecognised::NoFunction(prefix.to_owned()))
            }
            Calling::Function(prefix, role) => {
                let index = families().position(|it| it.names == role.names);
                Ok(Api::with(
                    index.expect("it is a role"),
                    Exports { all, prefix },
                ))
            }
        }
    }

    /// The family and prefix that cover the most operations. Nothing is called on the strength of
    /// names that might take other arguments, unless the user has `chosen` their family.
    fn recognise(
        all: &BTreeSet<String>,
        chosen: Option<&'static Family>,
    ) -> Result<Api, Unrecognised> {
        let mut candidates = Api::candidates(all);
        if let Some(chosen) = chosen {
            let is_chosen = |api: &Api| api.family().names == chosen.names;
            let api = candidates.into_iter().find(is_chosen);
            return api.ok_or(Unrecognised::NotAsSaid(chosen));
        }
        let is_sure = |api: &Api| {
            let prefix = &api.prefix;
            !(api.family().is_doubtful)(&Exports { all, prefix })
        };
        if let Some(index) = candidates.iter().position(is_sure) {
            return Ok(candidates.swap_remove(index));
        }
        let doubtful = candidates.first().ok_or(Unrecognised::Unknown)?;
        let function = doubtful.functions.values().next_back();
        Err(Unrecognised::Doubtful {
            function: doubtful.prefix.clone() + function.expect("a candidate has an operation"),
            family: doubtful.family(),
        })
    }

    /// Every family and prefix that has an operation, the likeliest first.
    fn candidates(all: &BTreeSet<String>) -> Vec<Api> {
        let mut candidates = Vec::new();
        for (index, family) in FAMILIES.iter().enumerate() {
            let firsts = family.functions.iter().map(|(_, names)| names[0]);
            let prefixes: BTreeSet<_> = gather(
                firsts.flat_map(|name| all.iter().filter_map(move |it| it.strip_suffix(name))),
            );
            let with = |prefix| Api::with(index, Exports { all, prefix });
            candidates.extend(prefixes.into_iter().map(with));
        }
        candidates.retain(|api| !api.functions.is_empty());
        candidates.sort_by_key(|api| (Reverse(api.functions.len()), api.family, api.prefix.len()));
        candidates
    }

    fn with(family: usize, exports: Exports) -> Api {
        let functions = family_at(family).functions.iter();
        let found = functions.filter(|(_, names)| names.iter().all(|name| exports.has(name)));
        Api {
            family,
            prefix: exports.prefix.to_owned(),
            functions: gather(found.map(|(op, names)| (*op, names[0].into()))),
        }
    }

    pub fn family(&self) -> &'static Family {
        family_at(self.family)
    }

    pub fn is_one_function(&self) -> bool {
        self.family >= FAMILIES.len()
    }

    /// Every function that would be called if the library had it, with the prefix.
    pub fn symbols(&self) -> impl Iterator<Item = String> {
        let family = self.family();
        let needed = family.functions.iter().flat_map(|(_, names)| *names);
        let names = needed.chain(family.optional.iter().copied().flatten());
        names.map(|name| format!("{}{name}", self.prefix))
    }

    pub fn function(&self, op: Op) -> Option<&str> {
        self.functions.get(&op).map(String::as_str)
    }

    /// Leaves out operations that the library turns out to have been built without.
    pub fn keep(&mut self, ops: &[Op]) {
        self.functions.retain(|op, _| ops.contains(op));
    }
}

fn families() -> impl Iterator<Item = &'static Family> {
    FAMILIES.iter().chain(ROLES)
}

fn family_at(index: usize) -> &'static Family {
    families().nth(index).expect("an API has a family")
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.prefix.as_str() {
            "" => write!(f, "{}", self.family().title),
            symbol if self.is_one_function() => {
                write!(
                    f,
                    "{symbol} as a {}, with the cost of its call",
                    self.family().title
                )
            }
            prefix => write!(f, "{}, prefix {prefix}", self.family().title),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every function of the family called `name`.
    fn all_of(name: &str, prefix: &str) -> String {
        let family = FAMILIES.iter().find(|it| it.names[0] == name).unwrap();
        let names = family.functions.iter().flat_map(|(_, names)| *names);
        names.map(|name| format!("{prefix}{name} ")).collect()
    }

    fn api(symbols: &str, chosen: Option<&'static Family>) -> Result<Api, Unrecognised> {
        let all = symbols.split_whitespace().map(str::to_owned).collect();
        Api::recognise(&all, chosen)
    }

    fn recognised(symbols: &str) -> String {
        match api(symbols, None) {
            Ok(api) => api.to_string(),
            Err(Unrecognised::Doubtful { function, .. }) => format!("{function}?"),
            Err(_) => "unknown".to_owned(),
        }
    }

    #[test]
    fn each_family_is_told_from_the_others() {
        for family in FAMILIES {
            assert_eq!(recognised(&all_of(family.names[0], "")), family.title);
        }
    }

    #[test]
    fn the_prefix_is_the_one_that_explains_most() {
        let api = recognised("set_X25519 aws_1_X25519 aws_1_X25519_public_from_private");
        assert_eq!(api, "AWS-LC/BoringSSL API, prefix aws_1_");
        assert_eq!(recognised("inflate deflate"), "unknown");
    }

    #[test]
    fn evp_is_the_last_resort() {
        let (evp, own) = (all_of("openssl", ""), all_of("boringssl", ""));
        assert_eq!(recognised(&(evp + &own)), "AWS-LC/BoringSSL API");
    }

    #[test]
    fn borrowed_names_are_never_called_unless_the_user_says_so() {
        let libressl = "X25519 X25519_keypair ED25519_keypair ED25519_sign ED25519_verify";
        let openssl_1_1 = "X25519_public_from_private ED25519_public_from_private ED25519_sign";
        let wolfssl = "wolfSSL_ED25519_sign wolfSSL_ED25519_verify wolfSSL_lib_version";
        for (symbols, verdict) in [
            (libressl.to_owned(), "ED25519_verify?"),
            (all_of("openssl", "") + libressl, "OpenSSL EVP API"),
            (openssl_1_1.to_owned(), "ED25519_sign?"),
            (wolfssl.to_owned(), "wolfSSL_ED25519_verify?"),
            (all_of("wolfssl", "") + wolfssl, "wolfSSL API"),
            (
                all_of("openssl", "wolfSSL_") + "wolfSSL_lib_version",
                "wolfSSL_EVP_PKEY_new_raw_private_key?",
            ),
            ("set_X25519".to_owned(), "set_X25519?"),
            ("X25519 ED25519_sign".to_owned(), "AWS-LC/BoringSSL API"),
        ] {
            assert_eq!(recognised(&symbols), verdict, "{symbols}");
        }
        assert_eq!(api("my_X25519", Some(&FAMILIES[0])).unwrap().prefix, "my_");
        assert!(api("my_X25519", Some(&FAMILIES[1])).is_err());
    }

    #[test]
    fn monocypher_3_is_not_asked_to_sign_with_the_arguments_of_4() {
        let version_3 = "crypto_x25519 crypto_ed25519_public_key crypto_ed25519_sign";
        let api = api(version_3, None).unwrap();
        assert_eq!(Vec::from_iter(api.functions.keys()), [&Op::X25519Shared]);
    }
}
