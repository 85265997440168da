//! The providers of OpenSSL 3: loads one into a libcrypto, and tells which one does the work.
//!
//! A libcrypto also loads those that its configuration names, so every one is asked.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};

use serde::{Deserialize, Serialize};

use super::symbols::{Owned, Ptr, Symbols, functions, text};

/// One other than OpenSSL's default provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    /// What it calls itself, with its version.
    pub title: String,
    pub sha256: Option<String>,
}

pub const NOT_TAKEN: &str = "it takes no provider; give the libcrypto.so of OpenSSL 3 or later";

/// `OSSL_PARAM`.
#[repr(C)]
struct Param(*const c_char, c_uint, *mut *const c_char, usize, usize);

const UTF8_PTR: c_uint = 6;

// From openssl/provider.h and openssl/evp.h.
functions! {
    struct Functions {
        fn OSSL_PROVIDER_load(library_context: Ptr, *const c_char) -> Ptr;
        fn OSSL_PROVIDER_get0_name(Ptr) -> *const c_char;
        fn OSSL_PROVIDER_get0_dispatch(Ptr) -> *const c_void;
        fn OSSL_PROVIDER_get_params(Ptr, *mut Param) -> c_int;
        fn EVP_set_default_properties(library_context: Ptr, *const c_char) -> c_int;
        fn EVP_KEYEXCH_fetch(library_context: Ptr, *const c_char, *const c_char) -> Ptr;
        fn EVP_KEYEXCH_get0_provider(Ptr) -> Ptr;
        fn EVP_KEYEXCH_free(Ptr);
        fn EVP_SIGNATURE_fetch(library_context: Ptr, *const c_char, *const c_char) -> Ptr;
        fn EVP_SIGNATURE_get0_provider(Ptr) -> Ptr;
        fn EVP_SIGNATURE_free(Ptr);
    }
}

pub const FUNCTIONS: &[&str] = Functions::NAMES;

/// Loads the file, and has every algorithm that it offers taken from it.
pub fn load(symbols: &Symbols, file: &OsStr) -> Result<(), String> {
    let c = Functions::find(symbols).map_err(|_| NOT_TAKEN)?;
    let path = CString::new(file.as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: they read C strings, and null is the default context.
    let is_loaded = unsafe {
        !(c.OSSL_PROVIDER_load)(null_mut(), path.as_ptr()).is_null()
            && !(c.OSSL_PROVIDER_load)(null_mut(), c"default".as_ptr()).is_null()
            && (c.EVP_set_default_properties)(null_mut(), c"?provider!=default".as_ptr()) == 1
    };
    let file = file.display();
    match is_loaded {
        true if in_use(symbols).is_some() => Ok(()),
        true => Err(format!(
            "its provider {file} offers neither X25519 nor Ed25519; give one that does"
        )),
        false => Err(format!(
            "OpenSSL cannot load {file}; give a provider that is built for this machine"
        )),
    }
}

/// The provider of Ed25519, or else of X25519, unless both are the default one's.
pub fn in_use(symbols: &Symbols) -> Option<Provider> {
    let c = Functions::find(symbols).ok()?;
    // SAFETY: each object is paired with its own functions, and keeps its provider alive.
    unsafe {
        let signature = (c.EVP_SIGNATURE_fetch)(null_mut(), c"ED25519".as_ptr(), null());
        let exchange = (c.EVP_KEYEXCH_fetch)(null_mut(), c"X25519".as_ptr(), null());
        Owned::new(signature, c.EVP_SIGNATURE_free)
            .and_then(|it| describe(&c, (c.EVP_SIGNATURE_get0_provider)(it.get())))
            .or(Owned::new(exchange, c.EVP_KEYEXCH_free)
                .and_then(|it| describe(&c, (c.EVP_KEYEXCH_get0_provider)(it.get()))))
    }
}

/// # Safety
/// `provider` is an `OSSL_PROVIDER`.
unsafe fn describe(c: &Functions, provider: Ptr) -> Option<Provider> {
    let parameter = |name: &CStr| {
        let mut value = null();
        let end = Param(null(), 0, null_mut(), 0, 0);
        let mut list = [Param(name.as_ptr(), UTF8_PTR, &mut value, 0, 0), end];
        // SAFETY: the list is ended, and the provider points `value` at a C string or leaves it.
        unsafe {
            (c.OSSL_PROVIDER_get_params)(provider, list.as_mut_ptr());
            text(value)
        }
    };
    // SAFETY: the caller's promise. `dladdr` fills in the name of the file that holds the table.
    let file = unsafe {
        // This name may be a path, so it goes no further.
        if text((c.OSSL_PROVIDER_get0_name)(provider))? == "default" {
            return None;
        }
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr((c.OSSL_PROVIDER_get0_dispatch)(provider), &mut found);
        (!found.dli_fname.is_null()).then(|| CStr::from_ptr(found.dli_fname).to_bytes())
    };
    let name = parameter(c"name").unwrap_or("without a name".to_owned());
    let version = parameter(c"version").unwrap_or_default();
    Some(Provider {
        title: format!("{name} {version}").trim_end().to_owned(),
        sha256: file.and_then(|it| crate::digest::sha256(Path::new(OsStr::from_bytes(it))).ok()),
    })
}
